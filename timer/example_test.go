package timer_test

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

func Example() {
	start := timer.Now()
	time.Sleep(100 * time.Millisecond)
	fmt.Println(timer.Since(start) > 0)
	// Output: true
}

func ExampleStart() {
	frame := timer.Start()
	for range 3 {
		time.Sleep(time.Millisecond) // draw
		fmt.Println(frame.Elapsed() >= 0)
		frame.Reset()
	}
	// Output:
	// true
	// true
	// true
}

// This machine's own counter leaps as in KB Q274323, and the timer takes it out.
func ExampleNew_realLeap() {
	var trueTime time.Duration // all that the fault needs to know of it
	src, err := faults.Inject(source.System(), func() time.Duration { return trueTime },
		faults.Leap{At: 1, By: 4687 * time.Millisecond})
	if err != nil {
		panic(err)
	}
	t, err := timer.New(src)
	if err != nil {
		panic(err)
	}
	start := time.Now()
	trueTime = 1
	fmt.Println("wrong by", (t.Elapsed() - time.Since(start)).Truncate(4*time.Second))
	fmt.Println("corrected by", t.Stats().CounterAhead.Largest.Round(time.Second))
	// Output:
	// wrong by 0s
	// corrected by 5s
}

func ExampleOnCorrection() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{} // so that the output is the same each time
			}
			return a
		},
	}))
	fake, _ := source.NewFake(source.Machine{TickPeriod: time.Millisecond})
	src, _ := faults.Inject(fake, fake.Now, faults.Leap{At: time.Second, By: 4687 * time.Millisecond})

	clock, err := timer.NewClock(src, timer.OnCorrection(func(c timer.Correction) {
		logger.Warn("the clocks disagreed", "kind", c.Kind, "size", c.Size, "at", c.At)
	}))
	if err != nil {
		panic(err)
	}
	start := clock.Now()
	fake.Advance(2 * time.Second)
	fmt.Println(clock.Since(start))
	// Output:
	// level=WARN msg="the clocks disagreed" kind="counter ahead" size=4.687s at=2s
	// 2s
}

func ExampleDefault() {
	stats := timer.Default().Stats()
	fmt.Printf("%s, because %s; %d corrections\n", stats.Source, stats.Reason, stats.Corrections())
}
