//go:build linux && amd64

package ptrace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/source"
)

// alone locks the goroutine to a thread that no signal reaches but these.
func alone(signals ...unix.Signal) (tid int) {
	runtime.LockOSThread()
	must(0, unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{Val: [16]uint64{^uint64(setOf(signals...))}}, nil))
	return unix.Gettid()
}

// once makes a call, and not again if it is interrupted.
//
//go:uintptrescapes
func once(number uintptr, args ...uintptr) (int, error) {
	var a [6]uintptr
	copy(a[:], args)
	result, _, errno := unix.Syscall6(number, a[0], a[1], a[2], a[3], a[4], a[5])
	return int(result), errorOf(errno)
}

// waysToSleep each wait for a length of time on the counter.
func waysToSleep() map[string]func(time.Duration) error {
	dropResult := func(_ int, err error) error { return err }
	epoll := func(number uintptr) func(time.Duration) error {
		return func(d time.Duration) error {
			return dropResult(once(number, uintptr(must(unix.EpollCreate1(0))), uintptr(unsafe.Pointer(new(unix.EpollEvent))), 1, uintptr(d.Milliseconds())))
		}
	}
	ways := map[string]func(time.Duration) error{
		"nanosleep":       func(d time.Duration) error { return unix.Nanosleep(at(d), nil) },
		"clock_nanosleep": func(d time.Duration) error { return unix.ClockNanosleep(unix.CLOCK_REALTIME, 0, at(d), nil) },
		"poll":            func(d time.Duration) error { return dropResult(once(unix.SYS_POLL, 0, 0, uintptr(d.Milliseconds()))) },
		"ppoll":           func(d time.Duration) error { return dropResult(unix.Ppoll(nil, at(d), nil)) },
		"pselect6":        func(d time.Duration) error { return dropResult(unix.Pselect(0, nil, nil, nil, at(d), nil)) },
		"select": func(d time.Duration) error {
			left := unix.NsecToTimeval(int64(d))
			_, err := once(unix.SYS_SELECT, 0, 0, 0, 0, uintptr(unsafe.Pointer(&left)))
			expect(err != nil || left == unix.Timeval{}, "select has %v left", left)
			return err
		},
		"epoll_wait": epoll(unix.SYS_EPOLL_WAIT), "epoll_pwait": epoll(unix.SYS_EPOLL_PWAIT),
		"epoll_pwait2": func(d time.Duration) error {
			return dropResult(once(unix.SYS_EPOLL_PWAIT2, uintptr(must(unix.EpollCreate1(0))), uintptr(unsafe.Pointer(new(unix.EpollEvent))), 1, uintptr(unsafe.Pointer(at(d)))))
		},
		"futex": func(d time.Duration) error {
			return dropResult(once(unix.SYS_FUTEX, uintptr(unsafe.Pointer(new(uint32))), futexWait, 0, uintptr(unsafe.Pointer(at(d)))))
		},
		"rt_sigtimedwait": func(d time.Duration) error {
			return dropResult(once(unix.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(new(setOf(41)))), 0, uintptr(unsafe.Pointer(at(d))), 8))
		},
		"semtimedop": func(d time.Duration) error {
			id := must(sys(unix.SYS_SEMGET, unix.IPC_PRIVATE, 1, 0o600))
			defer func() { must(sys(unix.SYS_SEMCTL, id, 0, unix.IPC_RMID)) }()
			return dropResult(once(unix.SYS_SEMTIMEDOP, id, uintptr(unsafe.Pointer(&[3]int16{0, -1, 0})), 1, uintptr(unsafe.Pointer(at(d)))))
		},
	}
	for name, create := range probeTimers {
		ways[name] = func(d time.Duration) error {
			timer := create(unix.CLOCK_REALTIME)
			must(timer.set(0, d, 0))
			_, err := timer.expiries(never)
			return err
		}
	}
	return ways
}

// probeSleeps sleeps in every way at once, and a signal that it ignores comes three
// quarters of the way through. Each sleep must last its length, and not start over.
func probeSleeps(args []string) {
	length := must(time.ParseDuration(args[0]))
	signal.Ignore(unix.SIGUSR1)
	var sleeps sync.WaitGroup
	for name, sleep := range waysToSleep() {
		sleeps.Go(func() {
			tid := alone(unix.SIGUSR1)
			start := show(unix.CLOCK_MONOTONIC)
			time.AfterFunc(length*3/4, func() { _ = unix.Tgkill(os.Getpid(), tid, unix.SIGUSR1) })
			err := sleep(length)
			if errors.Is(err, unix.ENOSYS) { // an older kernel
				return
			}
			took := show(unix.CLOCK_MONOTONIC) - start
			expect(err == nil || errors.Is(err, unix.ETIMEDOUT) || errors.Is(err, unix.EAGAIN), "%s: %v", name, err)
			expect(took >= length && took < length*7/4, "%s took %v", name, took)
		})
	}
	sleeps.Wait()
}

func TestSleepsGoByTheCounterAndNeverStartOver(t *testing.T) {
	for line, length := range map[string]string{"rate factor=1000": "30m", "leap clock=wall every=100ms by=1h": "2s"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			probe(t, under(t, source.Machine{}, line), "sleeps", length)
		})
	}
}

// probeHandled has a signal with a handler end each sleep, and tell the time left.
func probeHandled([]string) {
	signal.Notify(make(chan os.Signal, 1), unix.SIGUSR1)
	tid := alone(unix.SIGUSR1)
	go func() {
		for range time.Tick(time.Minute) {
			must(0, unix.Tgkill(os.Getpid(), tid, unix.SIGUSR1))
		}
	}()
	for name, sleep := range waysToSleep() {
		if probeTimers[name] == nil {
			err := sleep(10 * time.Hour)
			expect(errors.Is(err, unix.EINTR) || errors.Is(err, unix.ENOSYS), "%s: %v", name, err)
		}
	}
	var left unix.Timespec
	err := unix.Nanosleep(at(10*time.Hour), &left)
	expect(errors.Is(err, unix.EINTR) && left.Sec > 9*3600 && left.Sec < 10*3600, "%v, with %d s left", err, left.Sec)
}

func TestAHandledSignalStillEndsASleep(t *testing.T) {
	probe(t, under(t, source.Machine{}, "rate factor=1000"), "handled")
}

func probeAlarms([]string) {
	alarms := make(chan os.Signal, 1)
	signal.Notify(alarms, unix.SIGALRM)
	start := time.Now()
	must(sys(unix.SYS_ALARM, 36000))
	left := must(sys(unix.SYS_ALARM, 100))
	expect(left > 30000 && left <= 36000, "the first alarm had %d s left", left)
	<-alarms
	expect(time.Since(start) >= 100*time.Second, "the alarm came after %v", time.Since(start))

	beat := unix.MakeItimerval(time.Minute, time.Minute)
	must(unix.Setitimer(unix.ItimerReal, beat))
	<-alarms
	<-alarms
	expect(time.Since(start) >= 220*time.Second, "two beats had come after %v", time.Since(start))
	expect(must(unix.Getitimer(unix.ItimerReal)).Interval == beat.Interval, "the interval is lost")
}

func TestAlarmsGoByTheCounter(t *testing.T) {
	probe(t, under(t, source.Machine{}, "rate factor=1000"), "alarms")
}

// probeTransfers moves more than a socket holds by one call of each kind, while
// signals that it ignores keep coming.
func probeTransfers([]string) {
	signal.Ignore(unix.SIGUSR1)
	tid := alone(unix.SIGUSR1)
	data := make([]byte, 2<<20)
	for i := range data {
		data[i] = byte(i % 251)
	}
	thirds := func(b []byte) [][]byte { return [][]byte{b[:300_000], nil, b[300_000:700_001], b[700_001:]} }
	file := must(unix.MemfdCreate("data", 0))
	must(unix.Write(file, data))
	got := make([]byte, len(data))
	for name, move := range map[string]func(fd int) (int, error){
		"write":    func(fd int) (int, error) { return unix.Write(fd, data) },
		"writev":   func(fd int) (int, error) { return unix.Writev(fd, thirds(data)) },
		"sendmsg":  func(fd int) (int, error) { return unix.SendmsgBuffers(fd, thirds(data), nil, nil, 0) },
		"sendfile": func(fd int) (int, error) { return unix.Sendfile(fd, file, new(int64), len(data)) },
		"sendto": func(fd int) (int, error) {
			return once(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
		},
		"recvfrom": func(fd int) (int, error) {
			n, _, err := unix.Recvfrom(fd, got, unix.MSG_WAITALL)
			return n, err
		},
		"recvmsg": func(fd int) (int, error) {
			n, _, _, _, err := unix.RecvmsgBuffers(fd, thirds(got), nil, unix.MSG_WAITALL)
			return n, err
		},
	} {
		ends := must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0))
		clear(got)
		var peer sync.WaitGroup
		peer.Go(func() {
			const piece = 64 << 10
			other := os.NewFile(uintptr(ends[1]), name)
			for done := 0; done < len(data); done += piece {
				time.Sleep(time.Millisecond)
				must(0, unix.Tgkill(os.Getpid(), tid, unix.SIGUSR1))
				if name[:4] == "recv" {
					must(other.Write(data[done : done+piece]))
				} else {
					must(io.ReadFull(other, got[done:done+piece]))
				}
			}
		})
		n := must(move(ends[0]))
		expect(n == len(data), "%s moved %d bytes", name, n)
		peer.Wait()
		expect(bytes.Equal(got, data), "%s moved the wrong bytes", name)
	}
}

func TestAnIgnoredSignalCutsNoTransferShort(t *testing.T) {
	probe(t, under(t, source.Machine{}, "leap clock=wall by=1s"), "transfers")
}

// probeDay prints what a day of hourly sleeps took, by each clock.
func probeDay([]string) {
	start := time.Now()
	for range 24 {
		time.Sleep(time.Hour)
	}
	fmt.Println(time.Since(start).Round(time.Minute), time.Since(start.Round(0)).Round(time.Minute))
}

func TestIdleTimeIsSkippedWithItsFaults(t *testing.T) {
	result, output := probeJob(t, Job{Scenario: under(t, known, "leap clock=wall at=90m by=-3h"), Options: Options{SkipIdle: true}}, "day")
	assert.Equal(t, "24h0m0s 21h0m0s\n", output)
	assert.InDelta(t, 24*time.Hour, result.TrueLength, float64(time.Minute))
}

func TestEveryKindOfSleepIsSkipped(t *testing.T) {
	probeJob(t, Job{Options: Options{SkipIdle: true}}, "sleeps", "10m")
}

// probeBusy works while an hour's sleep is under way, handing the work to and fro.
func probeBusy([]string) {
	start := time.Now()
	go time.Sleep(time.Hour)
	there, back := must(unix.Eventfd(0, 0)), must(unix.Eventfd(0, 0))
	pass := func(from, to int) {
		word := make([]byte, 8)
		must(sys(unix.SYS_READ, uintptr(from), uintptr(unsafe.Pointer(&word[0])), 8))
		must(unix.Write(to, word))
	}
	go func() {
		for {
			pass(there, back)
		}
	}()
	must(unix.Write(there, []byte{1, 0, 0, 0, 0, 0, 0, 0}))
	for range 20_000 {
		pass(back, there)
	}
	expect(time.Since(start) < 30*time.Minute, "time was skipped while a thread could run")
}

func TestNoTimeIsSkippedWhileAThreadCanRun(t *testing.T) {
	probeJob(t, Job{Options: Options{SkipIdle: true}}, "busy")
}

func TestARunIsLimitedInTrueTimeToo(t *testing.T) {
	result, _ := run(t, Job{Argv: []string{"sleep", "100000"}, Options: Options{SkipIdle: true}, TrueTimeout: time.Hour})
	assert.True(t, result.TimedOut)
}

func TestNoSkipPassesAParentThatIsAboutToWake(t *testing.T) {
	for range 50 {
		job := Job{Argv: []string{"sh", "-c", "sleep 10000 & sleep 60; sleep 60; kill $!"}, Options: Options{SkipIdle: true}}
		result, _ := run(t, job)
		require.Less(t, result.TrueLength, 1000*time.Second)
	}
}

func TestWithNoDeadlineAheadTimeIsNotSkipped(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, unix.Mkfifo(fifo, 0o600))
	result, _ := run(t, Job{Argv: []string{"cat", fifo}, Options: Options{SkipIdle: true}, Timeout: 300 * time.Millisecond, TrueTimeout: time.Hour})
	assert.Equal(t, result.Length.Round(time.Minute), result.TrueLength.Round(time.Minute))
	assert.Greater(t, result.Idle, result.Length/2, "the tracer has spun")
}
