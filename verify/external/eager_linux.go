package external

import (
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// eagerTries is enough to outlast a timer's usual reply.
const eagerTries = 100

// An eagerReader tries a pipe for a moment before it sleeps on it. A timer
// replies in microseconds, and waking a core that has gone idle takes longer.
type eagerReader struct {
	pipe *os.File // non-blocking, as os.Pipe makes them
	raw  syscall.RawConn
}

func eager(pipe *os.File) io.Reader {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return pipe
	}
	return eagerReader{pipe, raw}
}

func (r eagerReader) Read(p []byte) (n int, err error) {
	// Whatever is not data, the ordinary read below meets again and reports.
	_ = r.raw.Control(func(fd uintptr) {
		for range eagerTries {
			if n, _ = unix.Read(int(fd), p); n >= 0 {
				return
			}
			_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // the timer may need this core
		}
	})
	if n > 0 {
		return n, nil
	}
	return r.pipe.Read(p)
}
