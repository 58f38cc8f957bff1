//go:build linux && amd64

package ptrace

import (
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

// collect takes one report. An end is dealt with at once, and a stop is noted.
func (t *tracer) collect(options int) (got bool, err error) {
	info, err := peek(unix.P_ALL, 0, options)
	tid := int(info.pid)
	if err != nil || tid == 0 {
		return false, err
	}
	if status, ended := info.end(); ended {
		first := tid == t.first.pid && !t.firstEnded
		t.ended(tid, status)
		var used unix.Rusage
		_, _ = unix.Wait4(tid, nil, ownTracees|unix.WNOHANG, &used)
		if first {
			t.noteUsage(&used)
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
