package trace_test

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

const formatLine = "# tickproof trace format 1\n"

var tenMHz = trace.Options{Frequency: 10_000_000}

// contents is all that a reader made of a file.
type contents struct {
	header   trace.Header
	samples  []trace.Sample
	warnings []string
}

func readAll(in io.Reader, opts trace.Options) (c contents, err error) {
	opts.Warn = func(warning string) { c.warnings = append(c.warnings, warning) }
	r, err := trace.NewReader(in, "log", opts)
	if err != nil {
		return c, err
	}
	c.header = r.Header()
	for {
		s, err := r.Read()
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err != nil {
			return c, err
		}
		c.samples = append(c.samples, s)
	}
}

func mustRead(t require.TestingT, text string, opts trace.Options) contents {
	c, err := readAll(strings.NewReader(text), opts)
	require.NoError(t, err)
	return c
}

func bare(counter, tick uint64) trace.Sample {
	return trace.Sample{Counter: counter, Tick: tick, TickAfter: tick, Core: trace.NoCore}
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func format1(t require.TestingT) string {
	text, err := os.ReadFile("testdata/format1.csv")
	require.NoError(t, err)
	return string(text)
}

// Users keep their traces. This file must open whole in every later release:
// change neither it nor what is expected of it.
func TestFormat1OpensWhole(t *testing.T) {
	assert.Equal(t, contents{
		header: trace.Header{Frequency: 3579545, Injected: "q274323", Traits: source.Traits{
			CounterBits: 48, TickBits: 32, TickUnit: 500 * time.Microsecond, TickStep: 16625 * time.Microsecond,
			CostlyTick: true, Name: "PM timer, 3.58 MHz", Reason: "the \"TSC\" drifts; see C:\\logs\nµ",
		}},
		samples: []trace.Sample{
			{Counter: 1<<48 - 1, Tick: 1<<32 - 1, TickAfter: 1<<32 - 1, Core: trace.NoCore},
			{Counter: 3578, Tick: 1<<32 - 1, TickAfter: 30, Core: 0},
			{Counter: 16780794, Tick: 30, TickAfter: 30, Core: 1023},
		},
	}, mustRead(t, format1(t), trace.Options{}))
}

func TestOurTraceSurvivesASpreadsheet(t *testing.T) {
	want := mustRead(t, format1(t), trace.Options{})
	for _, separator := range []string{",", ";", "\t"} {
		for _, quote := range []string{"", `"`} {
			var saved string
			for line := range strings.Lines(format1(t)) {
				cells := make([]string, 5)
				copy(cells, strings.Split(strings.TrimSpace(line), ","))
				saved += quote + strings.Join(cells, quote+separator+quote) + quote + "\r\n"
			}
			assert.Equal(t, want, mustRead(t, saved, trace.Options{}), saved)
		}
	}
}

const clean = "counter,tick\n1000000,16\n2000000,31\n"

// untidy holds files that all mean the same as clean.
var untidy = map[string]string{
	"semicolons":        strings.ReplaceAll(clean, ",", ";"),
	"tabs":              strings.ReplaceAll(clean, ",", "\t"),
	"bars":              "| counter | tick |\n|---|---|\n| 1000000 | 16 |\n| 2000000 | 31 |\n",
	"aligned":           "  counter  tick\n  -------  ----\n  1000000    16 \n2000000\t\t31\n",
	"aligned with tabs": "counter\t\ttick\n1000000\t16\n2000000\t31\n",
	"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":                strings.ReplaceAll(clean, "\n", "\r"),
	"BOM":               "\ufeff" + clean,
	"UTF-16LE":          inUTF16("\ufeff"+clean, binary.LittleEndian),
	"UTF-16BE":          inUTF16("\ufeff"+clean, binary.BigEndian),
	"title and year":    "QPC log\n2011\n" + clean,
	"title":             "sep=,\n\"Bob's log\n2011-03-04\n\n" + clean,
	"title with clocks": "QPC and GetTickCount log\nof 3 March\n" + clean,
	"comments":          "# counter and tick\ncounter,tick\n// counter tick\n1000000,16\n# x=1\n2000000,31\n",
	"commented header":  "# counter tick\n1000000 16\n2000000 31\n",
	"empty rows":        "\n,\ncounter,tick\n\n1000000,16\n,\n \n2000000,31\n\n\x1a",
	"usual names":       "GetTickCount(), qpc\n16, 1000000\n31, 2000000\n",
	"extra columns":     "n,Note,RDTSC,Tick (ms),\n1,\"a, \"\"b\"\"\",1000000,16,\n2,caf\xe9,2000000,31\n",
	"note after spaces": "counter tick note\n1000000 16 level one\n2000000 31 end\n",
	"quoted":            "\"counter\",\"tick\"\n\"1000000\",\"16\"\n\"2000000\",\"31\"",
	"hexadecimal":       "counter,tick\n0xF4240,0X10\n0x001e8480,0x1f\n",
	"signs and zeros":   "counter,tick\n+1000000,016\n2000000.00,31.0\n",
	"thousands":         "counter;tick\n1.000.000;'16\n2 000 000;=\"31\"\n",
	"exact exponents":   "counter;tick\n1.000000E+06;1,6e+01\n2000000;31\n",
	"empty core":        "counter,tick,cpu\n1000000,16,\n2000000,31,-1\n",
}

func TestUntidyFilesReadAsCleanOnes(t *testing.T) {
	want := contents{
		header: trace.Header{Frequency: 10_000_000, Traits: source.Traits{
			CounterBits: 64, TickBits: 32, TickUnit: time.Millisecond, TickStep: 16625 * time.Microsecond,
		}},
		samples: []trace.Sample{bare(1000000, 16), bare(2000000, 31)},
	}
	for name, text := range untidy {
		t.Run(name, func(t *testing.T) {
			got, err := readAll(iotest.OneByteReader(strings.NewReader(text)), tenMHz)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
}

func TestSignedValuesAreTwosComplement(t *testing.T) {
	got := mustRead(t, "QPC,GetTickCount\n-1,-2147483648\n", tenMHz)
	assert.Equal(t, []trace.Sample{bare(1<<64-1, 1<<31)}, got.samples)
}

func TestGetTickCount64IsWide(t *testing.T) {
	got := mustRead(t, "QPC,GetTickCount64\n1,4294967296\n", tenMHz)
	assert.Equal(t, 64, got.header.Traits.TickBits)
}

func TestNamedColumns(t *testing.T) {
	opts := tenMHz
	opts.CounterColumn, opts.TickColumn, opts.TickAfterColumn, opts.CoreColumn = "ticks", "T 0", "t1", "#"
	got := mustRead(t, "counter,ticks,t0,t1,#\n1,2,3,4,5\n", opts)
	assert.Equal(t, []trace.Sample{{Counter: 2, Tick: 3, TickAfter: 4, Core: 5}}, got.samples)
}

func TestOptionsOverrideTheHeader(t *testing.T) {
	got := mustRead(t, format1(t), trace.Options{Frequency: 5, CounterBits: 48, TickUnit: time.Millisecond})
	assert.EqualValues(t, 5, got.header.Frequency)
	assert.Equal(t, time.Millisecond, got.header.Traits.TickUnit)
	assert.Equal(t, []string{
		"log: Options.Frequency 5 overrides the trace's own 3579545",
		"log: Options.TickUnit 1ms overrides the trace's own 500us",
	}, got.warnings)
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]trace.Options{
		"Options.CounterBits is 65":          {CounterBits: 65},
		"Options.TickBits is -1":             {TickBits: -1},
		"Options.TickStep is -1s":            {TickStep: -time.Second},
		"(1s); set Options.TickStep":         {TickUnit: time.Second},
		`Options.DateOrder is "ydm"`:         {DateOrder: "ydm"},
		"Options.Year is 25":                 {Year: 25},
		`no column "x" in`:                   {CoreColumn: "x"},
		"is named for two purposes":          {CounterColumn: "tick", TickColumn: "tick"},
		"its width with Options.CounterBits": {CounterBits: 8},
	} {
		_, err := readAll(strings.NewReader(clean), opts)
		assert.ErrorContains(t, err, want)
	}
}

var refused = []struct{ text, want string }{
	{"", "log: the file has no rows"},
	{"counter,tick\n", "log: the file has no rows"},
	{"counter,tick\n12,0x", "log: the file has no rows but those that are cut short"},
	{"1,2\n3,4\n", `log:1: found no clock in "1,2" or below it; put a header`},
	{"QPC,rdtsc,tick\n1,2,3\n", `log:1: columns 1 ("QPC") and 2 ("rdtsc") could both be the counter`},
	{"counter,tick\r\n\r\n1,4294967296\r\n", `log:3: the tick "4294967296" does not fit in 32 bits; give its width with Options.TickBits`},
	{"counter,tick\n1,-2147483649\n", "Options.TickBits"},
	{"counter,tick\n18446744073709551616,1\n", "does not fit in 64 bits"},
	{"counter,tick\n1.09951E+12,1\n", `log:2: the counter "1.09951E+12" has been rounded by a spreadsheet`},
	{"tick;counter\n1;1,09951E+12", "rounded by a spreadsheet"},
	{"counter,tick\n1,09951E+12,1\n", "rounded by a spreadsheet"},
	{"counter,tick\n1.09951e+12,1\n", "rounded by a spreadsheet"},
	{"counter,tick\n1E+12,1\n", "rounded by a spreadsheet"},
	{"counter,tick\n1,1.000\n", "may be a fraction"},
	{"counter,tick\n1,2.5\n", "is not a whole number"},
	{"counter,tick\n1,\x1b[2J\n", `the tick "\x1b[2J" is not`},
	{"counter,tick\n1," + strings.Repeat("x", 999) + "\n", `xxx"... is not`},
	{"counter,tick\n1a,2b\n3,4\n", `log:2: "1a,2b" is not a row of numbers`},
	{"counter,tick\n1,234,567,8\n", "log:2: the row has 4 columns and the header has 2"},
	{"frame id counter tick note\n1 2 3 4\n1 2 3 4\n", "log:2: the row is cut short"},
	{clean + "#N/A,47\n", `log:4: the counter "#N/A" is not`},
	{clean + "3\n4,5\n", "log:4: the row is cut short"},
	{clean + "3,\"4\n5,6\n", "log:4: a quote is not closed"},
	{clean + clean, "log:4: the header is repeated"},
	{clean + formatLine, "log:4: \"# tickproof trace format 1\" is among the rows"},
	{formatLine + clean + "# tick_bits=8\n", "is among the rows"},
	{"counter,tick,core\n1,2,1024\n", "Options.CoreColumn"},
	{"# tickproof trace format 2\n" + clean, `log:1: the trace is in format "2", and this release reads format 1`},
	{formatLine + "# frequncy=1\n" + clean, `log:2: unknown setting "frequncy"`},
	{formatLine + "# frequency=0\n" + clean, `log:2: frequency is "0"`},
	{formatLine + "# tick_step=16\n" + clean, "such as 1ms"},
	{formatLine + "# tick_bits=8\n# tick_bits=8\n" + clean, "log:3: tick_bits is set twice"},
	{"PK\x03\x04\x14\x00", "save a workbook as CSV"},
	{"\x1f\x8b\x08\x00", "unpack an archive"},
	{inUTF16(clean, binary.LittleEndian), "save UTF-16 with a byte-order mark"},
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range refused {
		_, err := readAll(strings.NewReader(c.text), tenMHz)
		assert.ErrorContains(t, err, c.want, "%q", c.text)
	}
}

func TestWhatIsSkippedIsReported(t *testing.T) {
	for text, want := range map[string]string{
		"# frequency=5\n" + clean:               "log:1: this frequency is ignored",
		formatLine + "# frequency: 5\n" + clean: `log:2: "# frequency: 5" is taken as a comment`,
		"counter,tick\ncounts,ms\n1,2\n":        `log:2: "counts,ms" holds no numbers`,
	} {
		got := mustRead(t, text, tenMHz)
		require.Len(t, got.warnings, 1, text)
		assert.Contains(t, got.warnings[0], want)
	}
}

func TestLastLine(t *testing.T) {
	const kept, dropped = "is kept", "is dropped"
	for _, c := range []struct {
		text    string
		rows    int
		warning string
	}{
		{clean + "3000000,47", 3, kept},
		{clean + "3000000,47 ", 3, ""},
		{clean + "3000000,4", 2, dropped},
		{clean + "3000000,10", 2, dropped},
		{clean + "3000000,", 2, dropped},
		{clean + "3000000,0x", 2, dropped},
		{clean + "3000000,\"47", 2, dropped},
		{clean + "3000000,4\x00\x00", 2, dropped},
		{clean + "3000", 2, dropped},
		{clean + "3000\n\n", 2, dropped},
		{inUTF16("\ufeff"+clean+"3000000,47", binary.LittleEndian) + "1", 2, dropped},
		{"tick,counter\n1,-1234\n2,-12", 1, dropped},
		{"counter,tick,note\n1,2,a\n3,4,cu", 2, ""},
		{"counter,tick,tick_after\n1,99,99\n2,990,99", 1, dropped},
		{"counter,tick,core\n1,2,0\n3,4,1", 2, kept},
		{"counter,tick,core\n1,2,9\n3,4,1", 1, dropped},
		{"counter,tick,core\n1,2,9\n3,4,", 1, dropped},
	} {
		got := mustRead(t, c.text, tenMHz)
		assert.Len(t, got.samples, c.rows, "%q", c.text)
		assert.Equal(t, c.warning == "", len(got.warnings) == 0, "%q", c.text)
		assert.Contains(t, strings.Join(got.warnings, ""), c.warning, "%q", c.text)
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestLimits(t *testing.T) {
	for want, in := range map[string]io.Reader{
		"log:1: the line is over the limit of 65536 bytes":   endless("counter tick"),
		"log:1002: no header and first row within the limit": endless("\n"),
		"lines and 1048576 bytes":                            endless("#" + strings.Repeat("-", 2000) + "\n"),
		"log:1: the line is over the limit of 1024 columns":  strings.NewReader(strings.Repeat("x,", 1023) + clean),
	} {
		_, err := readAll(in, tenMHz)
		assert.ErrorContains(t, err, want)
	}
	assert.Len(t, mustRead(t, strings.Repeat("title\n", 1000)+clean, tenMHz).samples, 2)
}

func TestAFailedReadIsNotACutLine(t *testing.T) {
	_, err := readAll(io.MultiReader(strings.NewReader(clean+"3000"), iotest.ErrReader(io.ErrClosedPipe)), tenMHz)
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}

func endlessReader(t require.TestingT) *trace.Reader {
	rows := io.MultiReader(strings.NewReader("counter,tick,tick_after,core\n"), endless("1099511627776,109951162,109951162,1\n"))
	r, err := trace.NewReader(rows, "log", tenMHz)
	require.NoError(t, err)
	return r
}

func TestReadDoesNotAllocate(t *testing.T) {
	r := endlessReader(t)
	var err error
	assert.Zero(t, testing.AllocsPerRun(1000, func() { _, err = r.Read() }))
	assert.NoError(t, err)
}

func BenchmarkRead(b *testing.B) {
	r := endlessReader(b)
	for b.Loop() {
		if _, err := r.Read(); err != nil {
			b.Fatal(err)
		}
	}
}

// Whatever opens can be written again and means the same; whatever does not has
// a short message that is safe to print.
func FuzzReader(f *testing.F) {
	f.Add(format1(f), false)
	f.Add("QPC,tick\n0,0\n50,50\n100,100\n150,150\n200,200\n", false)
	for _, text := range untidy {
		f.Add(text, true)
	}
	for _, c := range refused {
		f.Add(c.text, true)
	}
	for _, text := range leapSecondLogs {
		f.Add(text, false)
	}
	f.Fuzz(func(t *testing.T, text string, frequencyGiven bool) {
		var opts trace.Options
		if frequencyGiven {
			opts = tenMHz
		}
		got, err := readAll(strings.NewReader(text), opts)
		if err != nil {
			got.warnings = append(got.warnings, err.Error())
		}
		for _, message := range got.warnings {
			require.Regexp(t, `^log(:\d+)?: \PC+$`, message)
			require.Less(t, len(message), 1000)
		}
		if err == nil && len(text) < 4000 { // escaping can take a longer text past the writer's limit
			got.warnings = nil
			for i := range got.samples {
				got.samples[i].Stepped = 0
			}
			require.Equal(t, got, mustRead(t, write(t, got.header, got.samples), trace.Options{}))
		}
	})
}
