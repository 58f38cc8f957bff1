package hunt

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func breaksOn(bad func(time.Time) bool) model {
	return func(w *world) error { return failIf(bad(w.date())) }
}

func TestAFindingSaysWhatIsSpecialAboutItsMoment(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for want, m := range map[string]model{
		"29 February":                   breaksOn(func(d time.Time) bool { return d.AddDate(1, 0, 0).Month() != d.Month() }),
		"week belongs to the next year": breaksOn(func(d time.Time) bool { year, _ := d.ISOWeek(); return year > d.Year() }),
		"day 366":                       breaksOn(func(d time.Time) bool { return d.YearDay() > 365 }),
		"no battery":                    breaksOn(func(d time.Time) bool { return d.Year() == 1970 }),
		"signed 32-bit number. From 19 January 2038 (UTC) on": breaksOn(func(d time.Time) bool { return d.Unix() >= 1<<31 }),
		"a day of over 24 hours": breaksOn(func(d time.Time) bool {
			d = d.In(berlin)
			return time.Date(d.Year(), d.Month(), d.Day(), 24, 0, 0, 0, berlin).Add(-24*time.Hour).Hour() == 1
		}),
		"the end of a year, which comes between two reads": func(w *world) error {
			for range 3 {
				w.date()
			}
			year, second := w.date().In(berlin), w.date().In(berlin)
			return failIf(year.Year() != second.Year() && second.Sub(year).Abs() < time.Minute)
		},
		"just after the uptime at which milliseconds outgrow a signed": func(w *world) error { return failIf(int32(w.uptime().Milliseconds()) < 0) },
		"outgrow an unsigned 32-bit number, which the run then passes": func(w *world) error {
			start := uint32(w.uptime().Milliseconds())
			w.sleep(50 * ms)
			return failIf(uint32(w.uptime().Milliseconds()) < start)
		},
		"booted": func(w *world) error { return failIf(w.uptime() < time.Minute) },
	} {
		p := m.program()
		p.Zone = berlin
		found := mustHunt(t, p, 1)
		assert.Contains(t, found.Scenario.Story, want)
		assert.True(t, found.OnCalendar, want)
		o, _ := m.try(t.Context(), found.Scenario, nil)
		assert.Error(t, o.Failure, want)
	}
}

func TestACertificateIsDatedToTheDay(t *testing.T) {
	for _, after := range []time.Duration{3 * day, 20 * day, 90 * day, 3 * year, 15 * year} {
		for _, hour := range []time.Duration{0, 13 * time.Hour} {
			expiry := today.Add(after).Truncate(day).Add(hour)
			checks := model(func(w *world) error { return failIf(!w.date().Add(w.elapsed(ms)).Before(expiry)) })
			found := mustHunt(t, checks.program(), 1)
			assert.Equal(t, "From "+expiry.Format("2 January 2006")+" (UTC) on, it fails on every date that was tried.", found.Scenario.Story)
			assert.Empty(t, found.Scenario.Faults)
		}
	}
}

func TestEachSetLooksPastTheOther(t *testing.T) {
	expires := breaksOn(func(d time.Time) bool { return d.After(today.Add(90 * day)) })
	passed := mustHunt(t, expires.program("wall"), 1)
	require.NoError(t, passed.Failure)
	assert.Contains(t, strings.Join(passed.Coverage(), " "), "which is for the set calendar")

	hurries := model(func(w *world) error { return failIf(w.elapsed(ms) > time.Second) })
	passed = mustHunt(t, hurries.program("calendar"), 1)
	require.NoError(t, passed.Failure)
	assert.Contains(t, strings.Join(passed.Coverage(), " "), "which is for the set wall")
}

func TestAGivenMachineCanBeTheFinding(t *testing.T) {
	p := breaksOn(func(d time.Time) bool { return d.Year() > 2030 }).program()
	p.Machine.Date, p.Machine.Uptime = today.AddDate(9, 0, 0), time.Minute
	found := mustHunt(t, p, 1)
	require.Error(t, found.Failure)
	assert.Equal(t, p.Machine.Date, found.Scenario.Machine.Date)
	assert.Zero(t, found.Scenario.Machine.Uptime)
	assert.Contains(t, found.Scenario.Story, "From 1 January 2031")
	assert.False(t, found.OnCalendar)

	p.Try = breaksOn(func(time.Time) bool { return true }).try
	_, err := p.Hunt(t.Context(), Budget{})
	assert.EqualError(t, err, "it fails with no fault: it broke")

	p.Try, p.Faults = sound.try, []string{"calendar"}
	passed := mustHunt(t, p, 1)
	assert.Positive(t, passed.Judged, "a run that only sets a date has tested something")
	assert.Contains(t, passed.LeftOut, "the dates of the calendar, since a date was given")
}

func TestAFindingRepeatsAtAnyTimeOfDay(t *testing.T) {
	for unit, want := range map[time.Duration]string{time.Second: "2s", time.Minute: "2m", time.Hour: "2h", day: "2d"} {
		coarse := model(func(w *world) error {
			start := w.date()
			w.sleep(20 * ms)
			return failIf(w.date().Truncate(unit).Before(start.Truncate(unit)))
		})
		assert.Equal(t, []string{"leap clock=wall by=-" + want + " read=2"}, finding(t, coarse.program("wall", "leap"), 1))
	}
}
