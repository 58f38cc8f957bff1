package timer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

// Each benchmark starts with the standard library's way, for benchstat -col /call.

func timeSince(b *testing.B) {
	start := time.Now()
	for b.Loop() {
		_ = time.Since(start)
	}
}

func elapsed(t *timer.Timer) func(*testing.B) {
	return func(b *testing.B) {
		for b.Loop() {
			t.Elapsed()
		}
	}
}

func pair(clock *timer.Clock) func(*testing.B) {
	return func(b *testing.B) {
		for b.Loop() {
			clock.Since(clock.Now())
		}
	}
}

func BenchmarkElapsed(b *testing.B) {
	b.Run("call=time", timeSince)
	b.Run("call=timer", elapsed(timer.Start()))
	b.Run("call=checked", elapsed(start(b, source.System())))
	b.Run("call=OS", elapsed(start(b, source.OS(), timer.FastPath())))
	if pinned, err := timer.New(source.System(), timer.PinLowest()); err == nil {
		b.Run("call=pinned", elapsed(pinned))
	}
}

func BenchmarkPair(b *testing.B) {
	b.Run("call=time", func(b *testing.B) {
		for b.Loop() {
			_ = time.Since(time.Now())
		}
	})
	b.Run("call=timer", func(b *testing.B) {
		for b.Loop() {
			timer.Since(timer.Now())
		}
	})
	checked, err := timer.NewClock(source.System())
	require.NoError(b, err)
	b.Run("call=checked", pair(checked))
}

func BenchmarkPairOnEveryCore(b *testing.B) {
	b.Run("call=time", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				_ = time.Since(time.Now())
			}
		})
	})
	b.Run("call=timer", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				timer.Since(timer.Now())
			}
		})
	})
}

func BenchmarkStart(b *testing.B) {
	b.Run("call=CPUClock", func(b *testing.B) {
		src := source.System()
		for b.Loop() {
			src.CPUClock()
		}
	})
	b.Run("call=timer", func(b *testing.B) {
		for b.Loop() {
			timer.Start()
		}
	})
}

// Run this alone, with -benchtime 1x: only a process's first call is slow.
func BenchmarkFirstCall(b *testing.B) {
	for b.Loop() {
		timer.Now()
		timer.Start()
	}
}
