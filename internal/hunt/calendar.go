package hunt

import (
	"context"
	"errors"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/calendar"
	"github.com/tickproof/tickproof/internal/dice"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/scenario"
)

// calendarList tries each date and uptime from just after, which finds the most,
// then each from just before, and then across.
func (p *plan) calendarList() []scenario.Scenario {
	var after, before, across []scenario.Scenario
	lead := min(2*p.end, time.Minute).Truncate(time.Second) + 2*time.Second
	for _, d := range p.dates {
		if !d.Edge {
			after = append(after, told(p.onDate(d.At), d.What))
			continue
		}
		after = append(after, told(p.onDate(d.At), "just after "+d.What))
		before = append(before, told(p.onDate(d.At.Add(-lead)), "just before "+d.What))
		a := &p.targets[len(across)%len(p.targets)].wall
		gaps := []gap{a.midRun(p.end)}
		if strings.HasSuffix(d.What, "of a year") { // which is that of every shorter unit too
			gaps = a.some(2 * p.few)
		}
		for _, g := range gaps {
			across = append(across, p.across(d, a, g))
		}
	}
	// A healthy counter never leaps, so here the run's own time has to do the crossing.
	middle := p.targets[0].reading().longest(1)[0].middle()
	for _, u := range p.uptimes {
		if !u.Edge {
			after = append(after, told(p.atUptime(u.At), u.What))
			continue
		}
		after = append(after, told(p.atUptime(u.At+time.Second), "just after "+u.What))
		before = append(before, told(p.atUptime(u.At-lead), "just before "+u.What))
		if middle < u.At {
			across = append(across, told(p.atUptime(u.At-middle), "just before "+u.What+", which the run then passes"))
		}
	}
	return slices.DeleteFunc(slices.Concat(after, before, across), func(s scenario.Scenario) bool { return !p.datesFit(s) })
}

func told(s scenario.Scenario, what string) scenario.Scenario {
	s.Story = "That is " + what + "."
	return s
}

// across starts short of an edge, and passes it in a gap: by a leap, unless the
// gap's own length is sure to do that.
func (p *plan) across(d calendar.Date, a *aim, g gap) scenario.Scenario {
	what := "just before " + d.What + ", which comes between two reads"
	if p.cheap && !a.byRead && g.length() > 0 {
		return told(p.onDate(d.At.Add(-g.middle())), what)
	}
	short := (2 * g.from).Round(time.Second) + time.Second
	s := p.onDate(d.At.Add(-short))
	s.Faults = append(s.Faults, a.leap(g, short+time.Second))
	return told(s, what)
}

// randomOfCalendar draws an uptime, an edge to cross in any gap, or any date at all.
func (p *plan) randomOfCalendar(d dice.Dice) scenario.Scenario {
	if len(p.dates) == 0 || len(p.uptimes) > 0 && d.Sometimes(4) {
		return p.atUptime(d.Spread(time.Second, 3*year).Truncate(time.Second))
	}
	if date := dice.OneOf(d, p.dates...); date.Edge && d.Sometimes(2) {
		a := &p.targets[d(uint64(len(p.targets)))].wall
		return p.across(date, a, dice.OneOf(d, a.gaps...))
	}
	return p.onDate(p.date.Add(d.UpTo(10 * year)).Truncate(time.Second))
}

func (p *plan) atUptime(uptime time.Duration) scenario.Scenario {
	s := p.home
	s.Machine.Uptime = uptime
	return s
}

// onDate starts the program on a date. Named machines leap to it, and the rest keeps
// the date of the hunt, which is set so that the leaps lead to the same on any later day.
func (p *plan) onDate(date time.Time, names ...string) scenario.Scenario {
	s := p.home
	if !p.named() {
		s.Machine.Date = date.UTC()
		return s
	}
	s.Machine.Date = p.date.Truncate(time.Second).UTC()
	for _, t := range p.targets {
		by := date.Sub(s.Machine.Date)
		if by != 0 && (len(names) == 0 || slices.Contains(names, t.wall.on)) {
			s.Faults = append(s.Faults, faults.Leap{Clock: faults.Wall, By: by, On: t.wall.on})
		}
	}
	return s
}

func (p *plan) named() bool { return len(p.targets) > 0 && p.targets[0].wall.on != "" }

func (p *plan) isDated(s scenario.Scenario) bool { return !s.Machine.Date.Equal(p.home.Machine.Date) }

// undated is the inverse of onDate: it returns the date of s, and s without it.
func (p *plan) undated(s scenario.Scenario) (time.Time, scenario.Scenario) {
	date, rest := s.Machine.Date, p.with()
	rest.Name, rest.Machine.Uptime = s.Name, s.Machine.Uptime
	for _, f := range s.Faults {
		if leap, ok := f.(faults.Leap); ok && leap.On != "" && leap.At == 0 && leap.Read == 0 {
			date = s.Machine.Date.Add(leap.By)
		} else {
			rest.Faults = append(rest.Faults, f)
		}
	}
	return date, rest
}

var (
	errDateAlone = errors.New("it fails on the date that they lead to even with no fault, which is for the set calendar")
	errStepAlone = errors.New("it fails at their small step on any date, which is for the set wall")
)

// attribute tells a failure of the date from one of the step that led there, since a
// user may have chosen only one of them. It returns the failure to go on with, or
// else why there is none.
func (h *programHunt) attribute(ctx context.Context, failed run) (_ run, setAside error) {
	s := failed.scenario
	if h.isDated(s) {
		_, step := h.undated(s)
		if len(step.Faults) > 0 && !h.admits(step) && h.search.try.run(ctx, step).failsLike(failed) {
			return failed, errStepAlone
		}
		return failed, nil
	}
	var move time.Duration
	for _, f := range s.Faults {
		move += moveOf(f)
	}
	dated := h.onDate(h.date.Add(move).Truncate(time.Second), faultlist.Names(s.Faults)...)
	dated.Name = s.Name
	if move.Abs() <= day || !h.isDated(dated) || !h.datesFit(dated) {
		return failed, nil
	}
	switch r := h.search.try.run(ctx, dated); {
	case !r.failsLike(failed):
		return failed, nil
	case h.calendar:
		return r, nil
	}
	return failed, errDateAlone
}

// shrinkMachine leaves out the date and the uptime, if the failure needs neither.
func (p *plan) shrinkMachine(sh *shrinker) {
	if p.isDated(sh.best.scenario) {
		sh.keep(func(s *scenario.Scenario) { _, *s = p.undated(*s) })
	}
	if sh.best.scenario.Machine.Uptime != p.home.Machine.Uptime {
		sh.keep(func(s *scenario.Scenario) { s.Machine.Uptime = p.home.Machine.Uptime })
	}
}

// firstFailingDay looks for the day from which a failure lasts, as with a certificate
// that runs out. It returns a run that starts late on that day.
func (p *plan) firstFailingDay(sh *shrinker) (first run, midnight time.Time, lasts bool) {
	date, rest := p.undated(sh.best.scenario)
	if len(rest.Faults) > 0 || date.Before(p.date) {
		return first, midnight, false
	}
	failsOn := func(date time.Time) bool {
		s := p.onDate(date, faultlist.Names(sh.best.scenario.Faults)...)
		s.Name, s.Machine.Uptime = rest.Name, rest.Machine.Uptime
		r, fails := sh.fails(s)
		if fails {
			first = r
		}
		return fails
	}
	// These fall in other seasons, on other days of the week, and at other times of day.
	for _, later := range []time.Duration{5*year + 291*day + 7*time.Hour, 170*day + 15*time.Hour, 41 * day} {
		if !failsOn(date.Add(later)) {
			return first, midnight, false
		}
	}
	today := p.date.UTC().Truncate(day)
	evening := func(n int) time.Time {
		return today.AddDate(0, 0, n+1).Add(-time.Minute - min(p.end, time.Hour).Round(time.Minute))
	}
	n := sort.Search(int(date.Sub(today)/day)+41, func(n int) bool { return failsOn(evening(n)) })
	return first, today.AddDate(0, 0, n), sh.ctx.Err() == nil
}

// tellDate gives a finding on a date the story that fits it.
func (h *programHunt) tellDate(sh *shrinker, story string) {
	first, midnight, lasts := h.firstFailingDay(sh)
	if lasts {
		date, _ := h.undated(sh.best.scenario)
		if !h.onGivenMachine && !date.Truncate(day).Equal(midnight) {
			sh.best, story = first, ""
		}
		story += " From " + midnight.Format("2 January 2006") + " (UTC) on, it fails on every date that was tried."
	}
	sh.best.scenario.Story = strings.TrimSpace(story)
}
