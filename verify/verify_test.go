package verify_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
	"github.com/tickproof/tickproof/verify"
)

const (
	us  = time.Microsecond
	ms  = time.Millisecond
	sec = time.Second
)

func builtin(name string) verify.Subject {
	sub, _ := verify.Builtin(name)
	return sub
}

// bent is a timer that knows true time, and reads some function of it.
type bent struct {
	src   source.Source
	start uint64
	bend  func(time.Duration) time.Duration
}

func (b *bent) Reset() { b.start = b.src.TickCount() }

func (b *bent) Elapsed() time.Duration { return b.bend(time.Duration(b.src.TickCount() - b.start)) }

func bending(bend func(time.Duration) time.Duration) verify.Subject {
	return verify.Subject{New: func(src source.Source) (verify.Timer, error) {
		return &bent{src, src.TickCount(), bend}, nil
	}}
}

// stepping is right until at, and off by so much from then on.
func stepping(at, by time.Duration) verify.Subject {
	return bending(func(t time.Duration) time.Duration {
		if t >= at {
			return t + by
		}
		return t
	})
}

func skewed(ppm time.Duration) verify.Subject {
	return bending(func(t time.Duration) time.Duration { return t + t*ppm/1e6 })
}

// exact has a bound of 5.002 µs, and 2.002 µs of slack in an interval.
func exact(length time.Duration, list ...faults.Fault) scenario.Scenario {
	return scenario.Scenario{Machine: source.Machine{Frequency: 1e9, TickPeriod: 1}, Reads: scenario.Reads{For: length}, Faults: list}
}

func result(t *testing.T, p verify.Property, sub verify.Subject, s scenario.Scenario) verify.Result {
	verdict, err := verify.Run(sub, s, nil)
	require.NoError(t, err)
	return verdict.Result(p)
}

func TestEachCheckTurnsAtItsLimit(t *testing.T) {
	frozenFor := func(length time.Duration) verify.Subject {
		sub := bending(func(t time.Duration) time.Duration { return min(t, max(5*ms, t-length)) })
		sub.Bound = 2 * ms
		return sub
	}
	leap, stall, rate := faults.Leap{At: sec, By: sec}, faults.Stall{At: sec, For: sec}, faults.Rate{At: sec, Factor: 3}
	for i, c := range []struct {
		property     verify.Property
		scenario     scenario.Scenario
		held, broken verify.Subject
	}{
		{verify.Monotonic, exact(sec), stepping(5*ms, -ms), stepping(5*ms, -ms-1)},
		{verify.Monotonic, exact(sec), stepping(0, -ms), stepping(0, -ms-1)},
		{verify.Bounded, exact(sec), stepping(5*ms, 5002), stepping(5*ms, 5003)},
		{verify.Bounded, exact(sec), stepping(5*ms, -5002), stepping(5*ms, -5003)},
		{verify.Live, exact(sec), frozenFor(4 * ms), frozenFor(5 * ms)},
		{verify.Smooth, exact(sec), stepping(5*ms, 3002), stepping(5*ms, 3003)},
		{verify.Smooth, exact(sec), stepping(5*ms, -3002), stepping(5*ms, -3003)},
		{verify.Smooth, exact(sec), skewed(1000), skewed(1003)},
		{verify.Smooth, exact(sec), skewed(-1000), skewed(-1003)},
		{verify.Smooth, exact(sec, faults.Drift{PPM: 500}), skewed(2000), skewed(2003)},
		{verify.Recovers, exact(5*sec, leap), stepping(4*sec, ms), stepping(4*sec+ms, ms)},
		{verify.Recovers, exact(5*sec, leap), skewed(2000), skewed(2003)},
		{verify.Recovers, exact(13*sec, stall), stepping(12*sec, ms), stepping(12*sec+ms, ms)},
		{verify.Recovers, exact(13*sec, stall), skewed(10_000), skewed(10_003)},
		{verify.Recovers, exact(12*sec, rate), stepping(11*sec, ms), stepping(11*sec+ms, ms)},
		{verify.Recovers, exact(12*sec, rate), skewed(-20_000), skewed(-20_003)},
	} {
		require.Equal(t, verify.Held, result(t, c.property, c.held, c.scenario).Status, "case %d", i)
		require.Equal(t, verify.Broken, result(t, c.property, c.broken, c.scenario).Status, "case %d", i)
	}
}

// Package judge tests each condition at its edge.
func TestWhatIsNotPromisedSaysWhy(t *testing.T) {
	s := exact(2*sec, faults.Leap{Clock: faults.Tick, At: sec, By: sec})
	require.Equal(t, verify.Result{Property: verify.Live, Status: verify.NotPromised, Detail: "the tick lied, which added up to 1s to the bound"},
		result(t, verify.Live, builtin("tickproof"), s))
}

func TestABreakBeforeTheTickLiesStillCounts(t *testing.T) {
	s := exact(2*sec, faults.Stall{Clock: faults.Tick, At: sec})
	require.Equal(t, verify.Broken, result(t, verify.Bounded, stepping(5*ms, ms), s).Status)
}

func TestAResetStartsAfresh(t *testing.T) {
	s := exact(2*sec, faults.Leap{At: 500 * ms, By: sec})
	s.Reads.Resets = []time.Duration{sec}
	var last verify.Reading
	verdict, err := verify.Run(builtin("clamp"), s, func(r verify.Reading) { last = r })
	require.NoError(t, err)
	require.Equal(t, verify.Reading{Index: 2000, Call: 2 * sec, Return: 2 * sec, Value: sec, Bound: 5002}, last)
	require.Equal(t, verify.Held, verdict.Result(verify.Monotonic).Status)
	require.EqualError(t, verdict.Err(), "bounded is broken at read 500, true time 500ms: it is 1s ahead of true time, and the bound is 5.002us")
}

func TestZeroIsOneInstantOfNew(t *testing.T) {
	s := exact(sec, faults.Slow{For: 1, By: 500 * us})
	require.Equal(t, verify.Held, result(t, verify.Bounded, stepping(0, -500*us), s).Status)
	require.Equal(t, verify.Broken, result(t, verify.Bounded, stepping(5*ms, -500*us), s).Status)
}

func TestAMillisecondTimerIsNotFailedForItsResolutionOrItsWidth(t *testing.T) {
	const wrap = 256 * ms
	sub := bending(func(t time.Duration) time.Duration { return t.Truncate(ms) % wrap })
	s := exact(sec)
	s.Reads.Every = 70 * us
	require.Error(t, sub.Check(s))
	sub.Resolution = ms
	require.ErrorContains(t, sub.Check(s), "monotonic")
	sub.Wrap = wrap
	require.NoError(t, sub.Check(s))
}

func TestTheFastPathIsExcusedOnlyIfDeclared(t *testing.T) {
	for _, name := range []string{"idle-stall", "crawl"} {
		s, _ := scenario.Named(name)
		fast := builtin("tickproof-fast")
		require.Equal(t, "the counter fooled the fast path", result(t, verify.Bounded, fast, s).Detail)
		fast.Window = 0
		require.Equal(t, verify.Broken, result(t, verify.Bounded, fast, s).Status)
	}
}

type jumpy struct {
	bent
	reads int64
}

func (j *jumpy) Corrections() int64 { j.reads++; return j.reads / 10 }

func TestACorrectionOfHonestClocksIsNotSmooth(t *testing.T) {
	sub := verify.Subject{New: func(src source.Source) (verify.Timer, error) {
		return &jumpy{bent: bent{src: src, bend: func(t time.Duration) time.Duration { return t }}}, nil
	}}
	require.ErrorContains(t, sub.Check(exact(sec)), "smooth is broken at read 9, true time 9ms: it reported a correction")
}

func TestTheCorrectionsOfPackageTimerAreCounted(t *testing.T) {
	sub := verify.Subject{New: func(src source.Source) (verify.Timer, error) { return timer.New(src) }}
	verdict, err := verify.Run(sub, exact(sec, faults.Leap{By: sec}), nil)
	require.NoError(t, err)
	require.EqualValues(t, 1, verdict.Corrections, "even of a leap at 0")
}

func TestAPanicBreaksMonotonic(t *testing.T) {
	panics := bending(func(t time.Duration) time.Duration { return t + 0/(5*ms-t) })
	require.ErrorContains(t, panics.Check(exact(sec)), "monotonic is broken at read 5, true time 5ms: the timer panicked: runtime error")
	require.Equal(t, verify.NotPromised, result(t, verify.Bounded, panics, exact(sec)).Status)

	require.PanicsWithValue(t, "observer", func() {
		_, _ = verify.Run(builtin("naive"), exact(sec), func(verify.Reading) { panic("observer") })
	})
}

func TestBadInputGivesNoVerdict(t *testing.T) {
	refuses := verify.Subject{New: func(source.Source) (verify.Timer, error) { return nil, errors.New("no thanks") }}
	misspelt := builtin("naive")
	misspelt.Properties = []verify.Property{"bonded"}
	for want, err := range map[string]error{
		"no thanks":         refuses.Check(exact(sec)),
		`property "bonded"`: misspelt.Check(exact(sec)),
		"reads end at 1s":   builtin("naive").Check(exact(sec, faults.Reset{At: 2 * sec})),
		"past 292 years":    builtin("naive").Check(exact(sec, faults.Suspend{For: 1<<63 - 1})),
	} {
		require.ErrorIs(t, err, verify.ErrNoVerdict)
		require.ErrorContains(t, err, want)
	}
}

func TestOurTimerKeepsItsPromisesInTheCatalogue(t *testing.T) {
	for _, s := range scenario.Catalogue() {
		for _, name := range []string{"tickproof", "tickproof-fast", "tickproof-pinned"} {
			require.NoError(t, builtin(name).Check(s), "%s in %s", name, s.Name)
		}
	}
}

func TestMemoryDoesNotGrowWithTheRun(t *testing.T) {
	allocations := func(length time.Duration) float64 {
		s := exact(length, faults.Leap{By: ms, Every: 10 * ms}, faults.Glitch{By: ms, Every: 7 * ms})
		once := func() float64 {
			return testing.AllocsPerRun(1, func() { require.NoError(t, builtin("tickproof").Check(s)) })
		}
		// A busy machine can pause New, which looks like a sleep, and the run is then set up twice.
		return min(once(), once(), once())
	}
	require.InDelta(t, allocations(100*ms), allocations(50*sec), 5)
}

func ExampleRun() {
	ogre, _ := verify.Builtin("ogre")
	s, _ := scenario.Named("dual-core-drift")
	verdict, err := verify.Run(ogre, s, nil)
	if err != nil {
		panic(err)
	}
	for _, result := range verdict.Results {
		fmt.Printf("%s: %s\n", result.Property, result.Status)
	}
	// Output:
	// monotonic: broken
	// bounded: held
	// live: held
	// smooth: not promised
	// recovers: held
}
