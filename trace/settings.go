package trace

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/logformat"
	"github.com/tickproof/tickproof/internal/text"
)

const (
	format     = "1"
	formatLine = "# tickproof trace format " + format
)

// The patterns allow for the quotes and empty cells that a spreadsheet adds.
var (
	formatPattern  = regexp.MustCompile(`(?i)^[\s",;|]*#[\s",;|]*tickproof\W+trace\W+format\b[\s",;|]*(.*?)[\s",;|]*$`)
	settingPattern = regexp.MustCompile(`^[\s",;|]*#[\s",;|]*(\w+)\s*=\s*(.*?)[\s",;|]*$`)
)

const wantDuration = "a duration above 0, such as 1ms"

// settings are all that the # lines can say.
type settings struct {
	Header
	exactTickUnit *big.Rat // in nanoseconds, if that is no whole number
}

// A setting is one "# key=value" line, bound to its field.
type setting struct {
	key, option, want string
	get               func() string // "" for the zero value
	set               func(string) error
}

func (h *settings) list() []setting {
	const bits, text = "a width from 1 to 64", `text with \ written as \\`
	t := &h.Traits
	return []setting{
		bind("frequency", "Frequency", "a whole number of counts per second, above 0", &h.Frequency, formatFrequency, parseFrequency),
		bind("counter_bits", "CounterBits", bits, &t.CounterBits, strconv.Itoa, parseBits),
		bind("tick_bits", "TickBits", bits, &t.TickBits, strconv.Itoa, parseBits),
		{"tick_unit", "TickUnit", wantDuration, h.tickUnit, h.setTickUnit},
		bind("tick_step", "TickStep", wantDuration, &t.TickStep, formatDuration, parseDuration),
		bind("wall_step", "WallStep", wantDuration, &h.WallStep, formatDuration, parseDuration),
		bind("costly_tick", "", "true or false", &t.CostlyTick, strconv.FormatBool, strconv.ParseBool),
		bind("source", "", text, &t.Name, escape, unescape),
		bind("reason", "", text, &t.Reason, escape, unescape),
		bind("injected", "", text, &h.Injected, escape, unescape),
	}
}

func (h *settings) tickUnit() string {
	if h.exactTickUnit != nil {
		places, _ := h.exactTickUnit.FloatPrec()
		return h.exactTickUnit.FloatString(places) + "ns"
	}
	if h.Traits.TickUnit == 0 {
		return ""
	}
	return formatDuration(h.Traits.TickUnit)
}

func (h *settings) setTickUnit(text string) (err error) {
	h.Traits.TickUnit, h.exactTickUnit, err = parseUnit(text)
	return err
}

func bind[T comparable](key, option, want string, field *T, format func(T) string, parse func(string) (T, error)) setting {
	get := func() string {
		var zero T
		if *field == zero {
			return ""
		}
		return format(*field)
	}
	set := func(text string) (err error) {
		*field, err = parse(text)
		return err
	}
	return setting{key, option, want, get, set}
}

// formatHeader returns the # lines of a trace.
func formatHeader(h Header) ([]byte, error) {
	text := []byte(formatLine + "\n")
	if h.WallStep == h.Traits.TickStep {
		h.WallStep = 0 // the default, and a reader that does not know the setting can still open the trace
	}
	for _, s := range (&settings{Header: h}).list() {
		value := s.get()
		if len(value) > logformat.MaxLineBytes/2 {
			return nil, fmt.Errorf("the header's %s takes %d bytes, over the limit of %d", s.key, len(value), logformat.MaxLineBytes/2)
		}
		if value != "" {
			text = fmt.Appendf(text, "# %s=%s\n", s.key, value)
		}
	}
	return text, nil
}

// A preamble gathers the # lines of a trace.
type preamble struct {
	settings
	ours bool // the format line has been seen
	seen []string
}

// add takes a comment. Those above the rows may be settings.
func (p *preamble) add(comment []byte, amongRows bool) (warning string, err error) {
	version := formatPattern.FindSubmatch(comment)
	key, value := "", ""
	if match := settingPattern.FindSubmatch(comment); match != nil {
		key, value = strings.ToLower(string(match[1])), string(match[2])
	}
	settings := p.list()
	i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
	switch {
	case amongRows && (version != nil || p.ours && i >= 0):
		return "", fmt.Errorf("%s is among the rows; keep one trace in a file, with its # lines on top", text.Quote(comment))
	case amongRows:
	case version != nil && string(version[1]) != format:
		return "", fmt.Errorf("the trace is in format %s, and this release reads format %s; upgrade tickproof", text.Quote(version[1]), format)
	case version != nil:
		p.ours = true
	case !p.ours && i >= 0:
		return fmt.Sprintf("this %s is ignored; to have it count, put the line %q above it", key, formatLine), nil
	case !p.ours:
	case key == "":
		return text.Quote(comment) + ` is taken as a comment; a setting is written as "# key=value"`, nil
	case i < 0:
		return "", fmt.Errorf("unknown setting %s; remove it, or use one of %s", text.Quote(key), keys(settings))
	case slices.Contains(p.seen, key):
		return "", fmt.Errorf("%s is set twice; remove one", key)
	case settings[i].set(value) != nil:
		return "", fmt.Errorf("%s is %s; write %s", key, text.Quote(value), settings[i].want)
	default:
		p.seen = append(p.seen, key)
	}
	return "", nil
}

func keys(settings []setting) string {
	var all []string
	for _, s := range settings {
		all = append(all, s.key)
	}
	return strings.Join(all, ", ")
}

func formatFrequency(frequency uint64) string { return strconv.FormatUint(frequency, 10) }

func parseFrequency(text string) (uint64, error) {
	frequency, err := strconv.ParseUint(text, 10, 64)
	if err != nil || frequency == 0 {
		return 0, errors.New("not a frequency")
	}
	return frequency, nil
}

func parseBits(text string) (int, error) {
	bits, err := strconv.Atoi(text)
	if err != nil || bits < 1 || bits > 64 {
		return 0, errors.New("not a width")
	}
	return bits, nil
}

// formatDuration keeps to ASCII, which survives any editor's choice of encoding.
func formatDuration(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("not a duration above 0")
	}
	return d, nil
}

var separatorEscaper = strings.NewReplacer(`\\`, `\\`, `\"`, `\x22`, `,`, `\x2c`, `;`, `\x3b`, `|`, `\x7c`)

// escape returns text as the inside of a Go string literal, in ASCII and with
// nothing that a spreadsheet would split at or a reader would trim.
func escape(text string) string {
	text = strconv.QuoteToASCII(text)
	text = separatorEscaper.Replace(text[1 : len(text)-1])
	if rest, ok := strings.CutPrefix(text, " "); ok {
		text = `\x20` + rest
	}
	if rest, ok := strings.CutSuffix(text, " "); ok {
		text = rest + `\x20`
	}
	return text
}

func unescape(text string) (string, error) { return strconv.Unquote(`"` + text + `"`) }
