package faultlist_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
)

const sec = time.Second

var (
	process = timeline.Process(time.Hour, time.Unix(1e9, 0))
	bubble  = timeline.Bubble(time.Hour, time.Unix(1e9, 0))

	step = faults.Leap{Clock: faults.Wall, By: sec}
)

func TestWhatAProcessCannotSuffer(t *testing.T) {
	for want, f := range map[string]faults.Fault{
		"fault 2 (wrap): a real program cannot be given this kind":         faults.Wrap{},
		"fault 2 (late-ticks): a Linux program has no tick":                faults.LateTicks{},
		"fault 2 (stall): clock is tick, but a Linux program has no tick;": faults.Stall{Clock: faults.Tick},
		"fault 2 (glitch): call is over 1":                                 faults.Glitch{By: sec, Call: 2},
		"fault 2 (suspend): every leaves the program under 1ms":            faults.Suspend{For: sec, Every: sec + 1},
		"fault 2 (slow): a real program cannot":                            faults.Slow{By: sec, On: "n1"},
	} {
		require.ErrorContains(t, faultlist.Check(process, step, f), want)
	}
	require.NoError(t, faultlist.Check(process, faults.Stall{Clock: faults.Both}, faults.Slew{PPM: 500}))
}

func TestABubblePassesOverWhatItCannotSee(t *testing.T) {
	require.NoError(t, faultlist.Check(bubble, faults.LateTicks{}, step))
	require.ErrorContains(t, faultlist.Check(bubble, faults.LateTicks{}, faults.Wrap{}), "fault 1 (late-ticks): it moves neither")
	require.ErrorContains(t, faultlist.Check(bubble, step, faults.Slow{By: sec}), "fault 2 (slow): it happens between")
	require.ErrorContains(t, faultlist.Check(bubble, faults.Reset{On: "n1"}), `on is "n1", but only programs under run and hunt`)
}

func TestWhyNot(t *testing.T) {
	require.Empty(t, faultlist.WhyNot(process, "leap", faults.Wall))
	require.Equal(t, "a Linux program has no tick", faultlist.WhyNot(process, "leap", faults.Tick))
	require.Contains(t, faultlist.WhyNot(bubble, "wrap", faults.Counter), "would see nothing")

	refusal := faultlist.WhyNot(process, "migrate", faults.Counter)
	for _, kind := range faults.Kinds() {
		if name := kind.Zero.Kind(); faultlist.WhyNot(process, name, faults.Counter) == "" {
			require.Contains(t, refusal, " "+name, "the refusal lists the kinds that will do")
		}
	}
}

func TestAMachineSuffersItsOwnFaultsAndThoseOnNone(t *testing.T) {
	list := []faults.Fault{faultlist.PutOn("n2", step), step, faults.Leap{Clock: faults.Wall, By: 10 * sec, On: "n1"}, faultlist.PutOn("n2", step)}
	require.Equal(t, []string{"n1", "n2"}, faultlist.Names(list))
	require.Equal(t, list[1:3], faultlist.For("n1", list))
	for name, ahead := range map[string]time.Duration{"": sec, "n1": 11 * sec, "n2": 3 * sec, "n3": sec} {
		m := process
		m.Name = name
		tl, err := faultlist.Compile(m, list...)
		require.NoError(t, err)
		require.Equal(t, sec+ahead, tl.Shows(timeline.Wall, sec), name)
	}
}

func TestEveryKindCanBeNamedAndPutOff(t *testing.T) {
	for _, kind := range faults.Kinds() {
		f := faultlist.Later(faultlist.Later(faultlist.PutOn("n1", kind.Zero), sec, nil), 2*sec, nil)
		from, _ := f.Span()
		require.Equal(t, 3*sec, from)
		require.Equal(t, "n1", faultlist.On(f))
		require.Empty(t, faultlist.End([]faults.Fault{f}, 2*sec))
	}
}

func TestALeapThatIsAddedCountsItsReadsFromNow(t *testing.T) {
	tl, err := faultlist.Compile(process)
	require.NoError(t, err)
	r := tl.NewReader()
	r.Read(timeline.Wall, 0)
	r.Read(timeline.Wall, 0)
	r.Read(timeline.Counter, 0)
	require.Equal(t, faults.Leap{Clock: faults.Wall, Read: 5, At: sec}, faultlist.Later(faults.Leap{Clock: faults.Wall, Read: 3, At: sec}, time.Hour, r))
}
