package logformat

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

// A Role is what a column holds.
type Role int

// The roles. The first three are the clocks.
const (
	Wall Role = iota
	Tick
	Counter
	TickAfter
	Core
	roleCount

	clockCount      = TickAfter
	noRole     Role = -1
)

var roles = [roleCount]struct{ name, columnOption, bitsOption, unitOption string }{
	Wall:      {"wall clock", "WallColumn", "", "WallUnit"},
	Tick:      {"tick", "TickColumn", "TickBits", "TickUnit"},
	Counter:   {"counter", "CounterColumn", "CounterBits", "Frequency"},
	TickAfter: {"tick_after", "TickAfterColumn", "TickBits", "TickUnit"},
	Core:      {"core", "CoreColumn", "", ""},
}

// A rank decides between columns that could have one role. The lowest wins.
type rank int

const (
	native  rank = iota // a name for the counts of a counter or a tick, as such
	fine                // the finest monotonic clock of its language
	usual               // the usual name of a monotonic or a wall clock
	lesser              // a monotonic clock that is coarse, or cannot show a suspend
	vague               // the name is also used for other things, so the values must bear it out
	unnamed             // only its values say that it is a clock
)

// A meaning is what a column's name says.
type meaning struct {
	role  Role
	rank  rank
	clock string        // the name less its unit, which seconds and their fraction share
	unit  time.Duration // 0 if the name gives none
}

const maxNameBytes = 60

// The patterns are for names as fold leaves them.
const (
	namePrefix = `(?:clockgettime|clock|system|std|chrono|process|runtime|time|now|get|current|t)*`
	nameFiller = `(?:time|clock|now|stamp|tv|ts|value|since|epoch|bigint)*`
	nameUnit   = `(nanos?|nanoseconds?|ns|nsecs?|micros?|microseconds?|[uµμ]s|usecs?|millis?|milliseconds?|ms|msecs?|seconds?|secs?|s)`
)

func exactly(names string) *regexp.Regexp { return regexp.MustCompile(`^(` + names + `)()$`) }

func around(stems string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + namePrefix + `(?:` + stems + `)` + nameFiller + `)(?:(?:in)?` + nameUnit + `)?$`)
}

type term struct {
	pattern *regexp.Regexp
	meaning
}

// vocabulary is tried in order. It is slow to compile, and most importers read no log.
var vocabulary = sync.OnceValue(func() []term {
	return []term{
		{exactly(`counter|qpc(?:count|counter|ticks|value)?|(?:query)?performancecounter|perfcounter|quadpart|tsc|rdtscp?|cntvct(?:el0)?`), meaning{role: Counter}},
		{exactly(`ticks?(?:ms)?|tickbefore|(?:get|environment)?tickcount(?:ms|64)?|gtc|timegettime|tick64|gtc64`), meaning{role: Tick}},
		{exactly(`tickafter(?:ms)?|(?:get)?tickcountafter|gettickcount64after`), meaning{role: TickAfter}},
		{exactly(`core(?:id)?|cpu(?:id)?|processor(?:number)?|getcurrentprocessornumber|schedgetcpu`), meaning{role: Core}},

		{around(`nanotime|hrtime|elapsedrealtimenanos`), meaning{role: Counter, rank: fine, unit: time.Nanosecond}},
		{around(`performancenow|perfnow`), meaning{role: Counter, rank: fine, unit: time.Millisecond}},
		{around(`mono(?:tonic)?raw|uptimeraw|perf|perfcounter|performance|highres(?:olution)?|mach(?:absolute)?|counter|stopwatch(?:get)?(?:elapsed)?(?:ticks)?`), meaning{role: Counter, rank: fine}},
		{around(`mono(?:tonic)?|steady`), meaning{role: Counter, rank: usual}},
		{around(`boot|uptime|elapsedrealtime|machcontinuous|mono(?:tonic)?coarse`), meaning{role: Counter, rank: lesser}},
		{around(`elapsed|since(?:start)?`), meaning{role: Counter, rank: vague}},
		{regexp.MustCompile(`^()(nanos?)$`), meaning{role: Counter, rank: vague}},
		{around(`tick`), meaning{role: Tick, rank: usual}},

		{around(`wall|real|realtimecoarse|rt|unix|epoch|utc|timeofday|sys|system|datenow|instant|timetime|currenttime|datetime(?:offset)?(?:utc)?now(?:ticks)?|utcnow(?:ticks)?|filetime`), meaning{role: Wall, rank: usual}},
		{around(`time|date|timestamp|ts|now|t|tv|iso(?:8601)?|local|`), meaning{role: Wall, rank: vague}},
	}
})

// everyday matches the names that, in a program's message, are seldom a clock's.
var everyday = regexp.MustCompile(`(?i)^(counter|ticks?|perf|performance|boot|steady|cpu|core|processor|stopwatch)\b`)

// timeWord matches those vague names that are a clock's more often than not.
var timeWord = regexp.MustCompile(`time|date|^ts?$`)

// meaningOf knows the names that POSIX, Windows, C++, Java, .NET, Python, Go and
// JavaScript have for their clocks, and the short forms that people give them.
func meaningOf(name string) meaning {
	folded := fold(name)
	if folded == "" || len(folded) > maxNameBytes || unicode.IsDigit(rune(folded[0])) {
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
