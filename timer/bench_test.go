package timer_test

import (
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

func standardSince() func() {
	start := time.Now()
	return func() { _ = time.Since(start) }
}

func standardPair() { _ = time.Since(time.Now()) }
func ourPair()      { timer.Since(timer.Now()) }

func elapsed(t *timer.Timer) func() { return func() { t.Elapsed() } }

// at24MHz is the system's source with a counter that steps as seldom as Apple's.
type at24MHz struct {
	goruntime.Clocks
	system
	scale uint64 // times 2^32
}

type system struct{ source.Source } // a level down, so that Clocks gives the tick

func (s *at24MHz) Frequency() uint64 { return 24e6 }

func (s *at24MHz) Counter() uint64 {
	count := s.Source.Counter()
	return count>>32*s.scale + count&math.MaxUint32*s.scale>>32
}

func coarseCounter() source.Source {
	return &at24MHz{goruntime.Clocks{}, system{source.System()}, 24e6 << 32 / source.System().Frequency()}
}

func BenchmarkElapsed(b *testing.B) {
	b.Run("call=timer", atEachGap(standardSince(), elapsed(timer.Start())))
	b.Run("call=24MHz", atEachGap(standardSince(), elapsed(start(b, coarseCounter(), timer.FastPath()))))
	b.Run("call=checked", atEachGap(standardSince(), elapsed(start(b, source.System()))))
}

// No timer that reads the counter at each call can cost less than this.
func BenchmarkElapsedFloor(b *testing.B) {
	src := source.System()
	compare(b, standardSince(), func() { src.Counter() }, inALoop)
}

func BenchmarkPair(b *testing.B) {
	coarse, err := timer.NewClock(coarseCounter(), timer.FastPath())
	require.NoError(b, err)
	b.Run("call=timer", atEachGap(standardPair, ourPair))
	b.Run("call=24MHz", atEachGap(standardPair, func() { coarse.Since(coarse.Now()) }))
}

// On Windows, the counter is one bare call of QueryPerformanceCounter.
func BenchmarkAgainstTheCounter(b *testing.B) {
	src, zero := source.System(), timer.Now()
	bare := func() { src.Counter() }
	b.Run("call=Elapsed", atEachGap(bare, elapsed(timer.Start())))
	b.Run("call=Now", atEachGap(bare, func() { timer.Now() }))
	b.Run("call=Since", atEachGap(bare, func() { timer.Since(zero) }))
}

func atEachGap(standard, ours func()) func(*testing.B) {
	return func(b *testing.B) {
		b.Run("gap=0", func(b *testing.B) { compare(b, standard, ours, inALoop) })
		for _, gap := range []time.Duration{us, 10 * us, 100 * us, 2 * ms} {
			b.Run("gap="+gap.String(), func(b *testing.B) { compare(b, standard, ours, apart(gap)) })
		}
	}
}

// compare takes turns between the two calls, and reports the median of the rounds,
// so that a noisy machine disturbs both alike.
func compare(b *testing.B, standard, ours func(), cost func(call func()) float64) {
	var theirs, mine, ratios []float64
	for b.Loop() {
		s, o := cost(standard), cost(ours)
		theirs, mine, ratios = append(theirs, s), append(mine, o), append(ratios, o/s)
	}
	b.ReportMetric(quantile(mine, 0.5), "ns/op")
	b.ReportMetric(quantile(theirs, 0.5), "standard-ns/op")
	b.ReportMetric(quantile(ratios, 0.5), "ratio")
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)))]
}

// stopwatch returns nanoseconds, which time.Since is too coarse for on Windows.
func stopwatch() func() float64 {
	src := source.OS()
	zero, scale := src.Counter(), 1e9/float64(src.Frequency())
	return func() float64 { return float64(src.Counter()-zero) * scale }
}

func inALoop(call func()) float64 {
	const calls = 20_000
	now := stopwatch()
	for range calls {
		call()
	}
	return now() / calls
}

// apart times each call by itself, after a busy gap. It takes off the time of an
// empty call, and leaves out those that the system interrupted.
func apart(gap time.Duration) func(call func()) float64 {
	return func(call func()) float64 {
		const interrupted = 10_000
		now := stopwatch()
		var sum, count float64
		for range max(10, min(1000, 10*ms/gap)) {
			for due := now() + float64(gap); now() < due; {
				runtime.KeepAlive(due)
			}
			first, second := now(), now()
			call()
			if third := now(); third-first < interrupted {
				sum, count = sum+(third-second)-(second-first), count+1
			}
		}
		return sum / count
	}
}

func BenchmarkPairOnEveryCore(b *testing.B) {
	compare(b, standardPair, ourPair, func(call func()) float64 {
		costs := make([]float64, runtime.GOMAXPROCS(0))
		var cores sync.WaitGroup
		for i := range costs {
			cores.Go(func() { costs[i] = inALoop(call) })
		}
		cores.Wait()
		return quantile(costs, 0.5)
	})
}

// The handlers take turns between the two pairs, under 256 busy clients.
func BenchmarkInAnHTTPHandler(b *testing.B) {
	now := stopwatch()
	var mu sync.Mutex
	var costs [2][]float64
	var turn atomic.Uint32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		which := turn.Add(1) % 2
		before := now()
		[...]func(){standardPair, ourPair}[which]()
		took := now() - before
		mu.Lock()
		defer mu.Unlock()
		costs[which] = append(costs[which], took)
	}))
	defer server.Close()
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	defer client.CloseIdleConnections()

	b.SetParallelism(max(1, 256/runtime.GOMAXPROCS(0)))
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			response, err := client.Get(server.URL)
			if err != nil {
				b.Error(err)
				return
			}
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
	})
	for which, name := range []string{"standard-", ""} {
		if len(costs[which]) > 0 {
			b.ReportMetric(quantile(costs[which], 0.5), name+"p50-ns")
			b.ReportMetric(quantile(costs[which], 0.999), name+"p99.9-ns")
		}
	}
}

func BenchmarkPinned(b *testing.B) {
	pinned, err := timer.New(source.System(), timer.PinLowest())
	if err != nil {
		b.Skip(err)
	}
	for b.Loop() {
		pinned.Elapsed()
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		timer.Start()
	}
}

// Run this alone, with -benchtime 1x: only a process's first call is slow.
func BenchmarkFirstCall(b *testing.B) {
	for b.Loop() {
		timer.Now()
		timer.Start()
	}
}
