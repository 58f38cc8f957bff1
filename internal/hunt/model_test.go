package hunt

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

var today = time.Date(2027, time.March, 10, 14, 25, 7, 0, time.UTC)

// A model stands for a program, with no real time in it.
type model func(w *world) error

// A world is one run of a model.
type world struct {
	scenario.Scenario
	now     time.Duration
	readers map[string]*timeline.Reader
	watch   []timeline.Clock
	reads   map[string]Reads
}

func (w *world) sleep(d time.Duration) { w.now += d }

func (w *world) read(machine string, c timeline.Clock) time.Duration {
	if w.readers[machine] == nil {
		m := timeline.Process(time.Hour, today)
		m.Name = machine
		tl, err := faultlist.Compile(m, w.Faults...)
		if err != nil {
			panic(err)
		}
		w.readers[machine], w.reads[machine] = tl.NewReader(), Reads{}
	}
	w.now = w.readers[machine].Awake(w.now)
	if slices.Contains(w.watch, c) {
		w.reads[machine][c] = append(w.reads[machine][c], w.now)
	}
	return w.readers[machine].Read(c, w.now)
}

func (w *world) dateOn(machine string) time.Time {
	return cmp.Or(w.Machine.Date, today).Add(w.read(machine, timeline.Wall))
}

func (w *world) date() time.Time { return w.dateOn("") }

func (w *world) uptime() time.Duration {
	return cmp.Or(w.Machine.Uptime, time.Hour) + w.read("", timeline.Counter)
}

// elapsed times a sleep by the date.
func (w *world) elapsed(d time.Duration) time.Duration {
	start := w.date()
	w.sleep(d)
	return w.date().Sub(start)
}

var errHung = errors.New("it hung")

func (m model) try(ctx context.Context, s scenario.Scenario, watch []timeline.Clock) (Outcome, error) {
	w := &world{Scenario: s, now: ms, readers: map[string]*timeline.Reader{}, watch: watch, reads: map[string]Reads{}}
	err := m(w)
	o := Outcome{Failure: err, Hung: errors.Is(err, errHung), Length: w.now + ms, Reads: w.reads}
	if err != nil {
		o.Way = err.Error()
	}
	for _, r := range w.readers {
		o.Judged = o.Judged || r.Faulted() || r.Asleep(0) < w.now
	}
	return o, ctx.Err()
}

func (m model) program(faults ...string) Program {
	return Program{Try: m.try, Suffers: timeline.Process(0, today), Date: today, Faults: faults}
}

func (m model) simulated(faults ...string) Program {
	p := m.program(faults...)
	p.Simulated = true
	return p
}

func failIf(broken bool) error {
	if broken {
		return errors.New("it broke")
	}
	return nil
}

var (
	stopwatch model = func(w *world) error { return failIf(w.elapsed(20*ms) < 0) }
	sound     model = func(w *world) error { w.elapsed(20 * ms); return nil }
)

func mustHunt(t *testing.T, p Program, seed uint64) Report {
	t.Helper()
	report, err := p.Hunt(t.Context(), Budget{Seed: seed, Runs: 1000})
	require.NoError(t, err, "seed %d", seed)
	return report
}

// finding returns the faults of a finding, each in a line.
func finding(t *testing.T, p Program, seed uint64) (lines []string) {
	t.Helper()
	report := mustHunt(t, p, seed)
	require.Error(t, report.Failure, "seed %d", seed)
	for _, f := range report.Scenario.Faults {
		lines = append(lines, scenario.Describe(f))
	}
	return lines
}
