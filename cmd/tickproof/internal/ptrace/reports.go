//go:build linux && amd64

package ptrace

import (
	"maps"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A childInfo is the siginfo_t that waitid fills.
type childInfo struct {
	_, _, code, _, pid, _, status int32
	_                             [100]byte
}

const ownTracees = unix.WALL | unix.WNOTHREAD

// peek reports on a thread that has stopped or ended, but leaves it to be waited for.
func peek(which, id, options int) (info childInfo, err error) {
	err = unix.Waitid(which, id, (*unix.Siginfo)(unsafe.Pointer(&info)), options|ownTracees|unix.WEXITED|unix.WNOWAIT, nil)
	return info, err
}

// end returns how the thread ended, if it has.
func (info *childInfo) end() (status unix.WaitStatus, ended bool) {
	const exited, killed, dumped = 1, 2, 3 // CLD_EXITED and so on
	if info.code == exited {
		return unix.WaitStatus(info.status << 8), true
	}
	return unix.WaitStatus(info.status), info.code == killed || info.code == dumped
}

// collectAll takes every report, so that all who are stopped are served in turn:
// the kernel would favour the same few.
func (t *tracer) collectAll(block bool) error {
	if t.collectLikely() {
		return nil
	}
	options := unix.WNOHANG
	if block {
		options = 0
	}
	for n := 0; n < burst || !t.isCrowded(); n++ {
		if got, err := t.collect(unix.P_ALL, 0, options); !got {
			return err
		}
		options = unix.WNOHANG
	}
	t.collectEach(maps.Keys(t.threads))
	return nil
}

// collect takes one report. An end is dealt with at once, and a stop is noted.
func (t *tracer) collect(which, id, options int) (got bool, err error) {
	info, err := peek(which, id, options)
	tid := int(info.pid)
	if err != nil || tid == 0 {
		return false, err
	}
	if status, ended := info.end(); ended {
		var used *unix.Rusage // for no other, since the kernel adds up every thread's
		if tid == t.first.pid && !t.firstEnded {
			used = &unix.Rusage{}
		}
		t.ended(tid, status)
		_, _ = unix.Wait4(tid, nil, ownTracees|unix.WNOHANG, used)
		if used != nil {
			t.noteUsage(used)
		}
		return true, nil
	}
	if status, stopped := takeStop(tid); stopped {
		t.stops[tid] = status
	}
	return true, nil
}

// takeStop leaves a thread's end to be reported, even if it was killed just now.
func takeStop(tid int) (status unix.WaitStatus, stopped bool) {
	var info childInfo
	_ = unix.Waitid(unix.P_PID, tid, (*unix.Siginfo)(unsafe.Pointer(&info)), ownTracees|unix.WSTOPPED|unix.WNOHANG, nil)
	return unix.WaitStatus(info.status<<8 | 0x7f), int(info.pid) == tid
}
