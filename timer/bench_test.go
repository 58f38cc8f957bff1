package timer_test

import (
	"testing"
	"time"

	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

func BenchmarkElapsed(b *testing.B) {
	b.Run("call=time.Since", func(b *testing.B) {
		start := time.Now()
		for b.Loop() {
			_ = time.Since(start)
		}
	})
	b.Run("call=Elapsed", func(b *testing.B) {
		t := timer.Start()
		for b.Loop() {
			t.Elapsed()
		}
	})
	b.Run("call=checked", func(b *testing.B) {
		t, err := timer.New(source.System())
		if err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			t.Elapsed()
		}
	})
	b.Run("call=counter", func(b *testing.B) {
		src := source.System()
		for b.Loop() {
			src.Counter()
		}
	})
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
	timer.Start()
	for b.Loop() {
		timer.Start()
	}
}
