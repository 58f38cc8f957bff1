package trace

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

// A role is what a column holds.
type role int

const (
	counter role = iota
	tick
	tickAfter
	core
	wall
	roleCount

	noRole role = -1
)

var clockRoles = [...]role{counter, tick, wall}

var roles = [roleCount]struct{ name, columnOption, bitsOption, unitOption string }{
	counter:   {"counter", "CounterColumn", "CounterBits", "Frequency"},
	tick:      {"tick", "TickColumn", "TickBits", "TickUnit"},
	tickAfter: {"tick_after", "TickAfterColumn", "TickBits", "TickUnit"},
	core:      {"core", "CoreColumn", "", ""},
	wall:      {"wall clock", "WallColumn", "", "WallUnit"},
}

// A rank decides between columns that could have one role. The lowest wins.
type rank int

const (
	native rank = iota // a name for the counts of a counter or a tick, as such
	fine               // the finest monotonic clock of its language
	usual              // the usual name of a monotonic or a wall clock
	lesser             // a monotonic clock that is coarse, or cannot show a suspend
	vague              // the name is also used for other things, so the values must bear it out
)

// A meaning is what a column's name says.
type meaning struct {
	role  role
	rank  rank
	clock string        // the name less its unit, which seconds and their fraction share
	unit  time.Duration // 0 if the name gives none
}

// The patterns are for names as fold leaves them.
const (
	namePrefix = `(?:clockgettime|clock|system|std|chrono|process|runtime|time|now|get|current|t)*`
	nameFiller = `(?:time|clock|now|stamp|tv|ts|value|in|since|epoch|bigint)*`
	nameUnit   = `(nanos?|nanoseconds?|ns|nsecs?|micros?|microseconds?|[uµμ]s|usecs?|millis?|milliseconds?|ms|msecs?|seconds?|secs?|s)`
)

func exactly(names string) *regexp.Regexp { return regexp.MustCompile(`^(` + names + `)()$`) }

func around(stems string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + namePrefix + `(?:` + stems + `)` + nameFiller + `)` + nameUnit + `?$`)
}

type term struct {
	pattern *regexp.Regexp
	meaning
}

// vocabulary is tried in order. It is slow to compile, and most importers read no log.
var vocabulary = sync.OnceValue(func() []term {
	return []term{
		{exactly(`counter|qpc(?:count|counter|ticks|value)?|(?:query)?performancecounter|perfcounter|quadpart|tsc|rdtscp?|cntvct(?:el0)?`), meaning{role: counter}},
		{exactly(`ticks?(?:ms)?|tickbefore|(?:get)?tickcount(?:ms|64)?|gtc|timegettime|tick64|gtc64`), meaning{role: tick}},
		{exactly(`tickafter(?:ms)?|(?:get)?tickcountafter|gettickcount64after`), meaning{role: tickAfter}},
		{exactly(`core(?:id)?|cpu(?:id)?|processor(?:number)?|getcurrentprocessornumber|schedgetcpu`), meaning{role: core}},

		{around(`nanotime|hrtime|elapsedrealtimenanos`), meaning{role: counter, rank: fine, unit: time.Nanosecond}},
		{around(`performancenow|perfnow`), meaning{role: counter, rank: fine, unit: time.Millisecond}},
		{around(`mono(?:tonic)?raw|uptimeraw|perf|perfcounter|performance|highres(?:olution)?|mach(?:absolute)?|counter`), meaning{role: counter, rank: fine}},
		{around(`mono(?:tonic)?|steady`), meaning{role: counter, rank: usual}},
		{around(`boot|uptime|elapsedrealtime|machcontinuous|mono(?:tonic)?coarse`), meaning{role: counter, rank: lesser}},
		{around(`elapsed|since(?:start)?`), meaning{role: counter, rank: vague}},
		{regexp.MustCompile(`^()(nanos?)$`), meaning{role: counter, rank: vague}},
		{around(`tick`), meaning{role: tick, rank: usual}},

		{around(`wall|real|realtimecoarse|rt|unix|epoch|utc|timeofday|sys|system|datenow|instant|timetime|currenttime`), meaning{role: wall, rank: usual}},
		{around(`time|date|timestamp|ts|now|t|tv|iso(?:8601)?|local|`), meaning{role: wall, rank: vague}},
	}
})

// meaningOf knows the names that POSIX, Windows, C++, Java, Python, Go and
// JavaScript have for their clocks, and the short forms that people give them.
func meaningOf(name string) meaning {
	folded := fold(name)
	if folded == "" || len(folded) > maxQuoteBytes || unicode.IsDigit(rune(folded[0])) {
		return meaning{role: noRole}
	}
	for _, entry := range vocabulary() {
		if match := entry.pattern.FindStringSubmatch(folded); match != nil {
			m := entry.meaning
			if m.clock = match[1]; match[2] != "" {
				m.unit = unitNamed(match[2])
			}
			return m
		}
	}
	m := meaning{role: noRole}
	if match := unitAfterMark.FindStringSubmatch(strings.ToLower(name)); match != nil {
		m.clock, m.unit = fold(match[1]), unitNamed(match[2])
	}
	return m
}

// unitAfterMark finds the unit in any name, so long as it is set apart.
var unitAfterMark = regexp.MustCompile(`^(.*)[\W_]` + nameUnit + `\W*$`)

func unitNamed(name string) time.Duration {
	switch {
	case name[0] == 's':
		return time.Second
	case name[0] == 'n':
		return time.Nanosecond
	case strings.HasPrefix(name, "ms"), strings.HasPrefix(name, "milli"):
		return time.Millisecond
	}
	return time.Microsecond
}

// fold drops what varies between spellings of a name: case, spaces and punctuation.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
