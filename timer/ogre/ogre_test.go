package ogre_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer/ogre"
)

type scripted struct{ frequency, counter, tick uint64 }

func (s *scripted) Counter() uint64       { return s.counter }
func (s *scripted) Frequency() uint64     { return s.frequency }
func (s *scripted) TickCount() uint64     { return s.tick }
func (*scripted) CPUClock() time.Duration { return 0 }
func (*scripted) Traits() source.Traits {
	return source.Traits{CounterBits: 64, TickBits: 32, TickUnit: time.Millisecond, TickStep: 17 * time.Millisecond}
}

// The vectors were measured from Ogre v1-7-0's own timer, compiled with a 32-bit
// long and wrapping signed arithmetic, and fed scripted clocks.
func TestVectors(t *testing.T) {
	file, err := os.Open("testdata/vectors.csv")
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 541)

	number := func(s string) uint64 {
		n, err := strconv.ParseUint(s, 10, 64)
		require.NoError(t, err)
		return n
	}
	src := new(scripted)
	var timer *ogre.Timer
	for _, row := range rows[1:] {
		*src = scripted{number(row[2]), number(row[3]), number(row[4])}
		switch row[1] {
		case "new":
			timer = ogre.New(src)
		case "reset":
			timer.Reset()
		case "ms":
			require.EqualValues(t, number(row[5]), timer.Milliseconds(), "%v", row)
		case "us":
			require.EqualValues(t, number(row[5]), timer.Microseconds(), "%v", row)
		default:
			t.Fatalf("unknown call in %v", row)
		}
	}
}

func TestAffinityMask(t *testing.T) {
	fake, err := source.NewFake(source.Machine{})
	require.NoError(t, err)
	offsets := []time.Duration{0, 10 * time.Millisecond, 30 * time.Millisecond}
	src, err := faults.Inject(fake, fake.Now, faults.Migrate{Offsets: offsets, Allowed: []int{1, 2}})
	require.NoError(t, err)
	timer := ogre.New(src)

	const key = "QueryAffinityMask"
	require.False(t, timer.SetOption("affinity", 2))
	require.False(t, timer.SetOption(key, 1), "core 0 is not allowed")
	require.False(t, timer.SetOption(key, 6), "two cores")
	require.False(t, timer.SetOption(key, -4))
	require.False(t, timer.SetOption(key, "4"))
	require.False(t, timer.SetOption(key, nil))
	require.Zero(t, timer.Milliseconds(), "it stays on core 1, though the thread is on core 2")

	require.True(t, timer.SetOption(key, uint8(4)))
	require.EqualValues(t, 20, timer.Milliseconds())

	require.True(t, timer.SetOption(key, int64(0)))
	timer.Reset()
	require.True(t, timer.SetOption(key, uintptr(4)))
	require.EqualValues(t, 20, timer.Milliseconds(), "the reset chose core 1 again")
}

func TestATickOfAnotherWidthOrUnitIsNotHeldAgainstIt(t *testing.T) {
	for _, m := range []source.Machine{{TickBits: 16}, {TickPeriod: 1}} {
		fake, err := source.NewFake(m)
		require.NoError(t, err)
		src, err := faults.Inject(fake, fake.Now, faults.Wrap{Clock: faults.Tick, At: time.Second})
		require.NoError(t, err)
		timer := ogre.New(src)
		fake.Advance(2 * time.Second)
		require.EqualValues(t, 2000, timer.Milliseconds())
	}
}

func TestCPUPassesThroughAFloat(t *testing.T) {
	fake, err := source.NewFake(source.Machine{})
	require.NoError(t, err)
	fake.Work(time.Hour)
	timer := ogre.New(fake)
	fake.Advance(time.Hour)
	fake.Work((1<<24 + 1) * time.Microsecond)
	require.EqualValues(t, 1<<24, timer.MicrosecondsCPU())
	require.EqualValues(t, 16777, timer.MillisecondsCPU())
}

func Example() {
	fake, _ := source.NewFake(source.Machine{Frequency: 3_579_545})
	src, _ := faults.Inject(fake, fake.Now, faults.Leap{At: time.Second, By: 80 * time.Millisecond})
	timer := ogre.New(src)
	fake.Advance(time.Minute)
	fmt.Println(timer.Milliseconds()) // a leap under 100 ms stays for good
	// Output: 60079
}
