//go:build linux && amd64

package ptrace

import (
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/timeline"
)

const (
	pageSize    = 4096
	routineSize = 1024 // more than it needs
	clockIDs    = unix.CLOCK_TAI + 1

	// The routine asks by a clock_gettime with no buffer and this third argument, and
	// gets nanoseconds as the result. That works where the tracer may not write to memory.
	askCall = unix.SYS_CLOCK_GETTIME
	magic   = 0x7469636b
)

// A page is shared by the tracer with a machine's processes, which cannot write to it.
type page struct {
	version  atomic.Uint64 // odd while the pieces are being changed
	followed uint64        // a bit for each clock's number
	pieces   [clockIDs]piece
	_        [pageSize - routineSize - 16 - clockIDs*unsafe.Sizeof(piece{})]byte
	routine  [routineSize]byte
}

// A piece is a [world.Piece], by the kernel's CLOCK_MONOTONIC.
type piece struct {
	from, length, value time.Duration
	speed               timeline.Speed
}

// A segment holds a page. It is System V's kind of shared memory, which a process
// can map by one call, with no descriptor and whatever its user or its root.
type segment struct {
	*page
	id     int
	memory []byte
}

func newSegment() (*segment, error) {
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, pageSize, 0o755)
	if err != nil {
		return nil, fmt.Errorf("cannot share a page with the program: %w", err)
	}
	memory, err := unix.SysvShmAttach(id, 0, 0)
	_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) // so it goes with its last user
	if err != nil {
		return nil, fmt.Errorf("cannot share a page with the program: %w", err)
	}
	s := &segment{(*page)(unsafe.Pointer(&memory[0])), id, memory}
	s.routine = *routineCode()
	return s, nil
}

func (s *segment) close() { _ = unix.SysvShmDetach(s.memory) }

// withdraw makes every read ask, until the next publish. It comes before the
// tracer reads the time at which a change is to begin, so no read can overshoot that.
func (p *page) withdraw() { p.version.Or(1) }

// publish gives the machine's processes the lines that its clocks follow from now.
func (t *tracer) publish(m *machine) {
	if m.segment == nil {
		return
	}
	m.segment.withdraw()
	for _, c := range m.clocks {
		line := m.Piece(c.suffers)
		if t.watches(c) {
			line.Until = line.From
		}
		m.segment.pieces[c.id] = piece{t.start + line.From, line.Until - line.From, line.Value + t.ahead(c), line.Speed}
	}
	m.segment.version.Add(1)
}
