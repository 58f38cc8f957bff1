//go:build linux && amd64

package ptrace

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/arith"
)

// load fills a value that holds no pointer from the thread's memory.
func load[T any](th *thread, address uint64, value *T) bool { return th.read(address, bytesOf(value)) }

func store[T any](th *thread, address uint64, value T) bool {
	return th.write(address, bytesOf(&value))
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func (th *thread) read(address uint64, data []byte) bool {
	return th.transfer(unix.ProcessVMReadv, address, data)
}

func (th *thread) write(address uint64, data []byte) bool {
	return th.transfer(unix.ProcessVMWritev, address, data)
}

func (th *thread) transfer(call func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), address uint64, data []byte) bool {
	ours := []unix.Iovec{{Base: unsafe.SliceData(data), Len: uint64(len(data))}}
	n, err := call(th.tid, ours, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	th.process.sealed = th.process.sealed || err == unix.EPERM //nolint:errorlint // a bare errno
	return n == len(data)
}

// A timePair is a struct timespec or a struct timeval: seconds, and parts of one.
type timePair struct{ seconds, parts int64 }

func pairOf(d, part time.Duration) timePair {
	return timePair{int64(d / time.Second), int64(d % time.Second / part)}
}

// duration saturates. A pair that is not valid is for the kernel to refuse.
func (p timePair) duration(part time.Duration) (d time.Duration, valid bool) {
	valid = p.seconds >= 0 && p.parts >= 0 && p.parts < int64(time.Second/part)
	return arith.Add(arith.Times(uint64(p.seconds), time.Second), arith.Times(uint64(p.parts), part)), valid
}

// A setting is a struct itimerspec or a struct itimerval.
type setting struct{ interval, value timePair }

func settingOf(value, interval, part time.Duration) setting {
	return setting{pairOf(interval, part), pairOf(arith.Add(value, part-1), part)}
}

func (th *thread) loadSetting(address uint64, part time.Duration) (value, interval time.Duration, valid bool) {
	var s setting
	loaded := load(th, address, &s)
	value, validValue := s.value.duration(part)
	interval, validInterval := s.interval.duration(part)
	return value, interval, loaded && validValue && validInterval
}
