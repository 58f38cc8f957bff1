//go:build linux && amd64

package ptrace

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/source"
)

// probeSteady reads by the vDSO and by the system call in turn, which must tell one story.
func probeSteady([]string) {
	var last time.Duration
	for end := time.Now().Add(300 * time.Millisecond); time.Now().Before(end); {
		var coarse syscall.Timeval
		must(0, syscall.Gettimeofday(&coarse)) // by the vDSO, as package time reads
		reads := []time.Duration{time.Duration(coarse.Nano()), time.Duration(time.Now().UnixNano()), show(unix.CLOCK_REALTIME)}
		last = last.Truncate(time.Microsecond)
		for i, read := range reads {
			expect(read >= last && (last == 0 || read < last+1000*time.Hour), "read %d went from %d to %d", i, last, read)
			last = read
		}
	}
}

func TestReadsInTheProcessAgreeWithTheTracers(t *testing.T) {
	for _, lines := range [][]string{
		{"leap clock=wall by=1h"},
		{"rate clock=wall factor=999.7", "stall clock=wall at=10ms for=10ms every=30ms"},
		{"rate clock=wall factor=0.001", "leap clock=wall every=20ms by=1s", "suspend at=50ms for=1h counter_stops=true"},
	} {
		probe(t, under(t, known, lines...), "steady")
	}
}

func probeIOURing([]string) {
	_, err := sys(unix.SYS_IO_URING_SETUP, 1, 0)
	expect(errors.Is(err, unix.EPERM), "io_uring_setup gave %v", err)
}

func TestIOURingIsSwitchedOffWithAWarning(t *testing.T) {
	s := under(t, source.Machine{}, "leap clock=wall by=1h")
	result, _ := probe(t, s, "uring")
	if assert.Len(t, result.Warnings, 1) {
		assert.Contains(t, result.Warnings[0], "--keep-real io_uring")
	}
	result, _ = run(t, Job{Argv: []string{must(os.Executable()), "probe", "uring"}, Scenario: s, Options: Options{RealIOURing: true}})
	assert.Empty(t, result.Warnings)
}
