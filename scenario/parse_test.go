package scenario_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	_ "github.com/tickproof/tickproof/internal/seeded"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

const (
	us  = time.Microsecond
	ms  = time.Millisecond
	sec = time.Second
)

func parse(file string) (scenario.Scenario, error) {
	return scenario.Parse(strings.NewReader(file), "s.toml")
}

func format1(tb testing.TB) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/format1.toml")
	require.NoError(tb, err)
	return string(data)
}

func TestFormat1OpensWhole(t *testing.T) {
	s, err := parse(format1(t))
	require.NoError(t, err)
	require.Equal(t, scenario.Scenario{
		Name: "everything", Story: "Every key of format 1.", Source: "made up",
		Machine: source.Machine{
			Frequency: 3579545, CounterBits: 32, TickBits: 31, TickPeriod: 15625 * us, TickUnit: 100,
			Uptime: (49*24 + 17) * time.Hour, CallCost: 25,
		},
		Reads: scenario.Reads{
			Every: ms, For: 30 * sec, Jitter: 200 * us, Seed: 7, Burst: 100, Idle: 50 * ms,
			At: []time.Duration{1500 * us, 31 * sec}, Resets: []time.Duration{20 * sec},
		},
		Faults: []faults.Fault{
			faults.Leap{Clock: faults.Both, At: sec, By: 4687 * ms, Every: 100 * ms, For: sec, Seed: 1},
			faults.Glitch{Clock: faults.Tick, At: 2 * sec, By: -699 * ms, Reads: 2, Call: 1, Every: 200 * ms, For: 2 * sec, Seed: 2},
			faults.Stall{At: 3 * sec, For: 3 * ms},
			faults.LateTicks{At: 4 * sec, For: 40 * ms},
			faults.Rate{Clock: faults.Tick, At: 5 * sec, For: 5 * ms, Factor: 0.5},
			faults.Drift{Clock: faults.Both, At: 6 * sec, For: 6 * sec, PPM: -83},
			faults.Reset{Clock: faults.Tick, At: 7 * sec},
			faults.Wrap{Clock: faults.Both, At: 8 * sec},
			faults.Migrate{At: 9 * sec, Every: 9 * ms, For: 9 * sec, Seed: 9, Offsets: []time.Duration{0, -59 * ms, 1600 * ms}, PPM: []int{0, 50, -50}, Allowed: []int{1, 2}},
			faults.RefusePin{At: 10 * sec, For: sec},
			faults.Suspend{At: 11 * sec, For: 2 * sec, CounterStops: true, TickStops: true},
			faults.Preempt{At: 14 * sec, By: 12 * ms, Reads: 3, Call: 1, Every: sec, For: 3 * sec, Seed: 12},
			faults.Slow{At: 15 * sec, For: sec, By: 13 * us},
		},
	}, s)
}

func TestFilesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := scenario.Random(rapid.Uint64().Draw(t, "seed"))
		s.Name, s.Story = rapid.String().Draw(t, "name"), "\x1b[2J \"quoted\" \\ \n"
		back, err := parse(string(s.Marshal()))
		require.NoError(t, err)
		require.Equal(t, s, back)

		var standard struct{ Name, Story string }
		require.NoError(t, toml.Unmarshal(s.Marshal(), &standard))
		require.Equal(t, [2]string{s.Name, s.Story}, [2]string{standard.Name, standard.Story})
	})
}

func TestOtherSpellingsMeanTheSame(t *testing.T) {
	const plain = "[machine]\nfrequency = 1000\n[[fault]]\nkind = \"rate\"\nfactor = 2.0\n"
	want, err := parse(plain)
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	for _, file := range []string{
		"\ufeff" + plain, utf16, strings.ReplaceAll(plain, "\n", "\r\n"),
		"machine.frequency = 1_000\nfault = [{kind = 'rate', factor = 2}]",
		"machine = { \"frequency\" = 0x3e8 } # hex\n[[ fault ]]\nfactor = 20e-1\nkind = \"rate\"",
	} {
		got, err := parse(file)
		require.NoError(t, err, file)
		require.Equal(t, want, got)
	}
}

func TestMistakesNameTheLineAndTheMend(t *testing.T) {
	const leap = "[[fault]]\nkind = \"leap\"\nby = \"1s\"\n"
	for file, want := range map[string]string{
		"":                                          "s.toml:1: the file is empty",
		"\nformat = 2\nnew = 1":                     "s.toml:2: format 2 is newer than this tickproof",
		"format = 2\n???":                           "s.toml:1: format 2 is newer",
		"format = 0":                                "s.toml:1: there is no format 0",
		"[[faults]]":                                `s.toml:1: unknown key "faults"; did you mean "fault"?`,
		"[fault]\nkind = \"leap\"":                  "s.toml:1: fault must be a list; start each fault with [[fault]]",
		"[[machine]]":                               "s.toml:1: machine must be a table; start it with [machine]",
		"[[fault]]\nkind = \"laep\"":                `s.toml:2: unknown kind "laep"; did you mean "leap"?`,
		leap + "[[fault]]\nat = \"1s\"":             "s.toml:4: the fault has no kind",
		leap + "evry = \"1s\"":                      `s.toml:4: unknown key "evry"; did you mean "every"?`,
		leap + "factor = 2":                         `s.toml:4: unknown key "factor"; choose from clock, at, by`,
		leap + "at = 5":                             `s.toml:4: at: "5" has no unit; write "5s"`,
		leap + "at = \"5\"":                         `s.toml:4: at: "5" has no unit`,
		leap + "at = 5s":                            `s.toml:4: this is not TOML`,
		leap + "at = [\"5s\"]":                      "s.toml:4: at must be a single value",
		leap + "by = \"2s\"":                        `s.toml:4: "by" is given twice`,
		leap + "clock = \"tsc\"":                    `s.toml:4: clock: "tsc" is no clock`,
		leap + "\n\nat = \"-1s\"":                   "s.toml:6: fault 1 (leap): at is -1s",
		leap + "for = \"0s\"":                       "s.toml:4: for may not be 0",
		leap + "[[fault]]\nkind = \"leap\"":         "s.toml:4: fault 2 (leap): by is 0s",
		leap + "at = \"9s\"\n[reads]\nfor = \"1s\"": "s.toml:4: fault 1 (leap): at is 9s, but the reads end at 1s",
		"[machine]\nfrequency = 0":                  "s.toml:2: frequency may not be 0",
		"[machine]\nfrequency = -1":                 `s.toml:2: frequency: "-1" is out of range`,
		"[machine]\nfrequency = 1e9":                "must be a whole number",
		"[machine]\nfrequency = \"1000\"":           "must be a whole number, without quotes",
		"[machine]\ntick_bits = 32\ncounter_bits = 65\nuptime = \"1h\"": "s.toml:3: machine: the counter's width is 65 bits",
		"[reads]\nat = [\n\"1s\",\n\"2\"]":                              `s.toml:4: at: "2" has no unit`,
		"[reads]\nat = [\"2s\", \"1s\"]":                                "s.toml:2: reads: at must be in order",
		"[reads]\nidle = \"1s\"":                                        "s.toml:1: reads: burst must say",
		"[reads]\nevery = \"1ns\"":                                      "more than the limit of 1000000000 reads",
		"name = \"\\u001b\"\n\"\\u001b\" = 1":                           `s.toml:2: unknown key "\x1b"`,
		"a = " + strings.Repeat("[", 20) + strings.Repeat("]", 20):      "over the limit of 8 levels",
		"# " + strings.Repeat("x", 70_000):                              "s.toml:1: the line is over the limit",
		strings.Repeat("#\n", 3<<20):                                    "the file is over the limit",
		strings.Repeat(leap, 10_001):                                    "10001 of them are over the limit of 10000",
	} {
		_, err := parse(file)
		require.ErrorContains(t, err, want, "%.80q", file)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(format1(f)))
	f.Add([]byte("machine.frequency = 1_000\nfault = [{kind = 'rate', factor = 2}]\n[[a.b]]\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := scenario.Parse(bytes.NewReader(file), "s.toml")
		if err != nil {
			require.Regexp(t, `^s\.toml:\d+: [^\x00-\x1f]+$`, err.Error())
			return
		}
		back, err := parse(string(s.Marshal()))
		require.NoError(t, err)
		require.Equal(t, s, back)
	})
}

func ExampleParse() {
	s, err := scenario.Parse(strings.NewReader(`
[[fault]]
kind = "leap"
at = "5s"
by = "4.687s"
`), "example.toml")
	if err != nil {
		panic(err)
	}
	fmt.Println(scenario.Describe(s.Faults[0]), "in a run of", s.End())
	// Output: leap at=5s by=4.687s in a run of 20s
}
