package faults_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	_ "github.com/tickproof/tickproof/internal/seeded"
	"github.com/tickproof/tickproof/source"
)

const ms = time.Millisecond

// inject makes a machine on which both clocks count milliseconds from 1000, the
// tick in steps of 10.
func inject(t *testing.T, list ...faults.Fault) (*source.Fake, *faults.Source) {
	fake, err := source.NewFake(source.Machine{Frequency: 1000, CounterBits: 16, TickBits: 16, TickPeriod: 10 * ms, Uptime: time.Second})
	require.NoError(t, err)
	src, err := faults.Inject(fake, fake.Now, list...)
	require.NoError(t, err)
	return fake, src
}

func TestWhatTheClocksShow(t *testing.T) {
	honest := []uint64{1000, 1020, 1040, 1060, 1080, 1100}
	for _, c := range []struct {
		faults        []faults.Fault
		counter, tick []uint64 // every 20 ms
	}{
		{nil, honest, honest},
		{[]faults.Fault{faults.Leap{At: 40 * ms, By: 500 * ms}}, []uint64{1000, 1020, 1540, 1560, 1580, 1600}, honest},
		{[]faults.Fault{faults.Leap{Clock: faults.Tick, At: 41 * ms, By: -500 * ms}}, honest, []uint64{1000, 1020, 1040, 560, 580, 600}},
		{[]faults.Fault{faults.Leap{At: 20 * ms, By: ms, Every: 10 * ms, For: 50 * ms}}, []uint64{1000, 1021, 1043, 1065, 1085, 1105}, honest},
		{[]faults.Fault{faults.Glitch{At: 30 * ms, By: -7 * ms, Reads: 2}}, []uint64{1000, 1020, 1033, 1053, 1080, 1100}, honest},
		{[]faults.Fault{faults.Glitch{At: 30 * ms, By: -7 * ms, Call: 2}}, honest, honest},
		{[]faults.Fault{faults.Stall{Clock: faults.Both, At: 30 * ms, For: 40 * ms}}, []uint64{1000, 1020, 1030, 1030, 1040, 1060}, []uint64{1000, 1020, 1030, 1030, 1040, 1060}},
		{[]faults.Fault{faults.LateTicks{At: 30 * ms, For: 40 * ms}}, honest, []uint64{1000, 1020, 1030, 1030, 1080, 1100}},
		{[]faults.Fault{faults.Rate{At: 20 * ms, Factor: 3}, faults.Rate{At: 40 * ms, For: 40 * ms, Factor: 0.5}}, []uint64{1000, 1020, 1080, 1110, 1140, 1200}, honest},
		{[]faults.Fault{faults.Drift{PPM: -50_000}}, []uint64{1000, 1019, 1038, 1057, 1076, 1095}, honest},
		{[]faults.Fault{faults.Slew{PPM: -500_000}}, honest, []uint64{1000, 1010, 1020, 1030, 1040, 1050}},
		{[]faults.Fault{faults.Reset{Clock: faults.Both, At: 50 * ms}, faults.Leap{By: 9 * ms}}, []uint64{1000, 1029, 1049, 10, 30, 50}, []uint64{1000, 1020, 1040, 20, 40, 60}},
		{[]faults.Fault{faults.Wrap{At: 50 * ms}}, []uint64{65486, 65506, 65526, 10, 30, 50}, honest},
		{[]faults.Fault{faults.Migrate{At: 20 * ms, Every: 40 * ms, Offsets: []time.Duration{0, -59 * ms}}}, []uint64{1000, 961, 981, 1060, 1080, 1041}, honest},
		{[]faults.Fault{faults.Migrate{At: 40 * ms, PPM: []int{0, 100_000}}}, []uint64{1000, 1020, 1044, 1066, 1088, 1110}, honest},
		{[]faults.Fault{faults.Suspend{At: 30 * ms, For: 20 * ms, CounterStops: true}}, []uint64{1000, 1020, 1030, 1040, 1060, 1080}, []uint64{1000, 1020, 1050, 1060, 1080, 1100}},
		{[]faults.Fault{faults.Preempt{At: 30 * ms, By: 10 * ms}}, honest, []uint64{1000, 1020, 1050, 1060, 1080, 1100}},
		{[]faults.Fault{faults.Slow{At: 60 * ms, For: 25 * ms, By: 10 * ms}}, honest, []uint64{1000, 1020, 1040, 1070, 1090, 1100}},
	} {
		fake, src := inject(t, c.faults...)
		var counter, tick []uint64
		for at := time.Duration(0); at <= 100*ms; at += 20 * ms {
			fake.Advance(at - fake.Now())
			src.BeginRead()
			counter, tick = append(counter, src.Counter()), append(tick, src.TickCount())
		}
		require.Equal(t, c.counter, counter, "counter under %#v", c.faults)
		require.Equal(t, c.tick, tick, "tick under %#v", c.faults)
	}
}

func TestWithoutBeginReadEachCounterCallIsARead(t *testing.T) {
	_, src := inject(t, faults.Glitch{By: 5 * ms, Reads: 2})
	require.Equal(t, []uint64{1005, 1005, 1000}, []uint64{src.Counter(), src.Counter(), src.Counter()})
}

func TestRandomLeapsDependOnTheSeedAlone(t *testing.T) {
	run := func(seed int64, every time.Duration) (values []uint64) {
		fake, src := inject(t, faults.Leap{By: 100 * ms, Every: 50 * ms, Seed: seed})
		for fake.Now() < time.Second {
			fake.Advance(every)
			if value := src.Counter(); fake.Now()%(20*ms) == 0 {
				values = append(values, value)
			}
		}
		return values
	}
	require.Equal(t, run(1, 20*ms), run(1, ms))
	require.NotEqual(t, run(1, 20*ms), run(2, 20*ms))
	require.EqualValues(t, 2000+20*100, run(1, 20*ms)[49], "one leap in each period")
}

func TestAChangeOfPaceNeverStepsAClockBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		instant := rapid.Map(rapid.Int64Range(1, int64(100*ms)), func(n int64) time.Duration { return time.Duration(n) })
		fake, err := source.NewFake(source.Machine{Frequency: 32768, Uptime: instant.Draw(t, "uptime")})
		require.NoError(t, err)
		src, err := faults.Inject(fake, fake.Now,
			faults.Drift{Clock: faults.Both, PPM: -rapid.IntRange(1, 500_000).Draw(t, "ppm")},
			faults.Stall{Clock: faults.Both, At: instant.Draw(t, "at"), For: instant.Draw(t, "for")},
			faults.LateTicks{At: instant.Draw(t, "at"), For: instant.Draw(t, "for")})
		require.NoError(t, err)
		var counter, tick uint64
		for ; fake.Now() < 200*ms; fake.Advance(17 * time.Microsecond) {
			nextCounter, nextTick := src.Counter(), src.TickCount()
			if nextCounter < counter || nextTick < tick {
				t.Fatalf("at %v the clocks went from %d and %d to %d and %d", fake.Now(), counter, tick, nextCounter, nextTick)
			}
			counter, tick = nextCounter, nextTick
		}
	})
}

func TestPinning(t *testing.T) {
	fake, src := inject(t,
		faults.Migrate{At: 10 * ms, Offsets: []time.Duration{0, 100 * ms, 200 * ms}, Allowed: []int{1, 2}},
		faults.RefusePin{At: 20 * ms})
	require.Equal(t, source.Cores(1, 2), src.AllowedCores())
	_, err := src.Pin(0)
	require.ErrorContains(t, err, "may not use")

	previous, err := src.Pin(1)
	require.NoError(t, err)
	fake.Advance(10 * ms)
	require.EqualValues(t, 1110, src.Counter(), "the pin stops the migration")
	inner, err := src.Pin(2)
	require.NoError(t, err)
	require.NoError(t, src.Unpin(inner))
	require.EqualValues(t, 1110, src.Counter(), "pins nest")
	require.NoError(t, src.Unpin(previous))
	require.EqualValues(t, 1210, src.Counter())

	fake.Advance(10 * ms)
	_, err = src.Pin(1)
	require.ErrorContains(t, err, "refused")
	require.EqualValues(t, 1220, src.Counter())
}

func TestMistakesAreNamed(t *testing.T) {
	two := []time.Duration{0, ms}
	for want, list := range map[string][]faults.Fault{
		"fault 1 (leap): at is -1ms":          {faults.Leap{At: -ms, By: ms}},
		"fault 2 (leap): by is 0s":            {faults.Reset{}, faults.Leap{}},
		"would not move the tick":             {faults.Glitch{Clock: faults.Tick, By: 1000}},
		"for says how long the fault repeats": {faults.Glitch{By: ms, For: ms}},
		"seed scatters":                       {faults.Leap{By: ms, Seed: 1}},
		"clock is Clock(7)":                   {faults.Stall{Clock: 7}},
		"factor is NaN":                       {faults.Rate{Factor: math.NaN()}},
		"ppm is 0":                            {faults.Drift{}},
		"which is no slew":                    {faults.Slew{}},
		`on is "n1", but only programs`:       {faults.Reset{On: "n1"}},
		"ppm is 600000":                       {faults.Drift{PPM: 600_000}},
		"reads may not be negative":           {faults.Glitch{By: ms, Reads: -1}},
		"has a wrap already":                  {faults.Wrap{}, faults.Wrap{Clock: faults.Both}},
		"from 2 to 1024 cores":                {faults.Migrate{}},
		"ppm lists 3 cores":                   {faults.Migrate{Offsets: two, PPM: []int{0, 0, 0}}},
		"allowed names core 2":                {faults.Migrate{Offsets: two, Allowed: []int{2}}},
		"has its cores already":               {faults.Migrate{Offsets: two}, faults.Migrate{Offsets: two}},
		"(suspend): for is 0s":                {faults.Suspend{}},
		"(stall): every is 1ms, so for":       {faults.Stall{For: ms, Every: ms}},
		"(wrap): clock is wall":               {faults.Wrap{Clock: faults.Wall}},
		"read may not be negative":            {faults.Leap{By: ms, Read: -1}},
		"fault 1 (nil)":                       {nil},
	} {
		fake, _ := inject(t)
		_, err := faults.Inject(fake, fake.Now, list...)
		require.ErrorContains(t, err, want)
	}
}

func TestFaultsThatMakeTimePassAreRefusedOnARealSource(t *testing.T) {
	for _, f := range []faults.Fault{faults.Suspend{For: ms}, faults.Preempt{By: ms}, faults.Slow{By: ms}} {
		_, err := faults.Inject(source.System(), func() time.Duration { return 0 }, f)
		require.ErrorContains(t, err, "("+f.Kind()+"): it makes time pass")
	}
}

func TestEveryKindStartsAtItsAt(t *testing.T) {
	for _, kind := range faults.Kinds() {
		v := reflect.New(reflect.TypeOf(kind.Zero)).Elem()
		v.FieldByName("At").SetInt(42)
		f, _ := reflect.TypeAssert[faults.Fault](v)
		from, to := f.Span()
		require.EqualValues(t, 42, from, f.Kind())
		require.GreaterOrEqual(t, to, from, f.Kind())
	}
}

func ExampleInject() {
	fake, _ := source.NewFake(source.Machine{Frequency: 1000})
	src, err := faults.Inject(fake, fake.Now,
		faults.Leap{At: 2 * time.Second, By: 4687 * time.Millisecond},
		faults.Stall{At: 3 * time.Second},
	)
	if err != nil {
		panic(err)
	}
	for range 4 {
		fake.Advance(time.Second)
		fmt.Println("counter", src.Counter(), "tick", src.TickCount())
	}
	// Output:
	// counter 1000 tick 1000
	// counter 6687 tick 2000
	// counter 7687 tick 3000
	// counter 7687 tick 4000
}

func TestTheWallClockIsApartFromTheOthers(t *testing.T) {
	fake, src := inject(t,
		faults.Leap{Clock: faults.Wall, At: 10 * ms, By: -time.Second}, faults.Rate{Clock: faults.Wall, At: 20 * ms, Factor: 2},
		faults.Glitch{Clock: faults.Wall, At: 30 * ms, By: time.Hour}, faults.Leap{Clock: faults.Both, At: 35 * ms, By: time.Second})
	start := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	var shown []time.Duration
	var counters []uint64
	for range 5 {
		src.BeginRead()
		shown, counters = append(shown, src.Date().Sub(start)), append(counters, src.Counter())
		fake.Advance(10 * ms)
	}
	require.Equal(t, []time.Duration{0, -990 * ms, -980 * ms, time.Hour - 960*ms, -940 * ms}, shown)
	require.Equal(t, []uint64{1000, 1010, 1020, 1030, 2040}, counters)
}

func TestAtMostAThousandChangesOfPaceOverlap(t *testing.T) {
	var list []faults.Fault
	for i := range time.Duration(1500) {
		list = append(list, faults.Drift{At: i * ms, For: 1000 * ms, PPM: 1})
	}
	fake, _ := inject(t, list...)
	_, err := faults.Inject(fake, fake.Now, append(list, faults.Slew{At: 1200 * ms, PPM: 1})...)
	require.ErrorContains(t, err, "fault 1501 (slew): it is past the limit of 1000")
}
