package hunt

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/calendar"
	"github.com/tickproof/tickproof/internal/timeline"
)

// learn takes aim from two healthy runs.
func (h *programHunt) learn(ctx context.Context) error {
	h.enter("with no fault")
	h.watched, h.date = h.watch(), cmp.Or(h.home.Machine.Date, h.Date)
	first, err := h.passHealthy(ctx)
	if err != nil {
		return err
	}
	if !readsAny(first) {
		h.watched = everyClock
	}
	second, err := h.passHealthy(ctx)
	if err != nil {
		return err
	}
	if !readsAny(second) {
		return ErrNoReads
	}
	h.end, h.cheap, h.few, h.seesNewFiles = second.Length, h.Simulated, 4, second.SawNewFile
	if h.cheap {
		h.few = 16
	}
	h.varies = !h.Simulated || first.Length != second.Length || !slices.Equal(readsBeforeTheEnd(first), readsBeforeTheEnd(second))
	h.targets = targetsOf(first, second, h.varies)
	for _, t := range h.targets {
		if h.named() {
			h.Machines = append(h.Machines, t.wall.on)
		}
	}
	return nil
}

// readsBeforeTheEnd leaves out those that race with it, as a ticker's last may.
func readsBeforeTheEnd(o Outcome) []time.Duration {
	reads := o.Reads[""][timeline.Wall]
	n, _ := slices.BinarySearch(reads, o.Length)
	return reads[:n]
}

// readsAny leaves out the check of named machines, which is never faulted.
func readsAny(o Outcome) bool {
	for _, name := range faultedMachines(o) {
		if name == "" && o.SawNewFile {
			return true
		}
		for _, times := range o.Reads[name] {
			if len(times) > 0 {
				return true
			}
		}
	}
	return false
}

// isRead reports whether a clock is known to be read.
func (p *plan) isRead(c faults.Clock) bool {
	return c == faults.Wall && p.seesNewFiles || slices.ContainsFunc(p.targets, func(t target) bool { return t.aim(c).reads > 0 })
}

// mayBeRead is true of a counter that was not watched, too.
func (h *programHunt) mayBeRead(c faults.Clock) bool {
	return h.isRead(c) || c == faults.Counter && !slices.Contains(h.watched, timeline.Counter)
}

// makePlan settles what is to be tried.
func (h *programHunt) makePlan(ctx context.Context) error {
	h.chooseDrawers()
	if len(h.drawers) == 0 && !h.calendar {
		return errors.New("none of the chosen faults can be given to " + h.noun())
	}
	if h.calendar {
		h.openCalendar()
	}
	h.OutOfReach = len(h.dates)+len(h.uptimes) == 0 && !slices.ContainsFunc(h.drawers, func(d drawer) bool {
		return d.befallsMachine() || h.mayBeRead(d.clock)
	})
	if err := h.limitSuspends(ctx); err != nil {
		return err
	}
	h.list = h.fixedList()
	h.noteLimits()
	return nil
}

func (h *programHunt) openCalendar() {
	switch {
	case !h.Machine.Date.IsZero():
		h.leaveOut("the dates of the calendar, since a date was given")
	case !h.isRead(faults.Wall):
		h.leaveOut("the dates of the calendar, since it never read the date")
	default:
		h.dates = calendar.Dates(h.date, cmp.Or(h.Zone, time.UTC))
	}
	switch {
	case h.Simulated:
		h.leaveOut("uptimes, which Go code cannot see")
	case h.Machine.Uptime != 0:
		h.leaveOut("the uptimes of the calendar, since an uptime was given")
	default:
		h.uptimes = calendar.Uptimes()
	}
}

// limitSuspends allows a month, where that costs no time. A named machine's has to be
// waited out. In a simulation, the cost depends on what else runs meanwhile, so it is
// measured: a month of a peer's heartbeats may take minutes.
func (h *programHunt) limitSuspends(ctx context.Context) error {
	h.longestSuspend = month
	if h.named() {
		h.longestSuspend = min(month, max(time.Second, h.end.Round(time.Second)))
	}
	if !h.Simulated || !h.has(faults.Suspend{}) {
		return nil
	}
	a := h.targets[0].reading()
	for quick := max(time.Second, 4*min(h.end, month).Round(time.Second)); quick < month; quick *= 8 {
		r, slow := h.timeRun(ctx, h.suspend(a, a.gapAt(h.end/2), 8*quick))
		switch {
		case r.err != nil:
			h.search.Scenario = r.scenario
		case r.Failure != nil: // the fixed list will meet it
			h.longestSuspend = min(month, 8*quick)
		case slow:
			h.longestSuspend = quick
		default:
			continue
		}
		return r.err
	}
	return nil
}

// timeRun believes that a run is slow only if it is so three times, since the machine may be busy.
func (h *programHunt) timeRun(ctx context.Context, f faults.Fault) (r run, slow bool) {
	for range 3 {
		start := time.Now()
		r = h.search.try.run(ctx, h.with(f))
		if r.err != nil || r.Failure != nil || time.Since(start) < 20*ms+4*h.took {
			return r, false
		}
	}
	return r, true
}
