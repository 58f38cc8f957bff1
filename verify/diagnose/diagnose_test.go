package diagnose_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify/diagnose"
)

// record simulates s into a trace. Given cores, it visits them in turn, for so
// many rows each.
func record(t require.TestingT, s scenario.Scenario, cores []int, stay int) *bytes.Buffer {
	fake, src, err := s.Build()
	require.NoError(t, err)
	var file bytes.Buffer
	w, err := trace.NewWriter(&file, trace.Header{Frequency: src.Frequency(), Traits: src.Traits()})
	require.NoError(t, err)

	row := 0
	take := func() {
		core := trace.NoCore
		if len(cores) > 0 {
			core = cores[row/stay%len(cores)]
			_, err = src.Pin(core)
		}
		src.BeginRead()
		if err == nil {
			err = w.Write(trace.Sample{Tick: src.TickCount(), Counter: src.Counter(), TickAfter: src.TickCount(), Core: core})
		}
		row++
	}
	take()
	for step := range s.Steps(fake.Now) {
		fake.Advance(step.At - fake.Now())
		if take(); err != nil {
			break
		}
	}
	require.NoError(t, err)
	require.NoError(t, w.Flush())
	return &file
}

// analyse also checks what every report promises.
func analyse(t require.TestingT, file *bytes.Buffer) diagnose.Report {
	rows, err := trace.NewReader(file, "trace", trace.Options{})
	require.NoError(t, err)
	r, err := diagnose.Trace(rows)
	require.NoError(t, err)

	require.NoError(t, r.Scenario.Validate())
	saved, err := scenario.Parse(bytes.NewReader(r.Scenario.Marshal()), "saved")
	require.NoError(t, err)
	require.Equal(t, r.Scenario, saved)
	fake, err := source.NewFake(saved.Machine)
	require.NoError(t, err)
	require.Equal(t, rows.Header().Traits.TickStep, fake.Traits().TickStep)
	return r
}

func describe(s scenario.Scenario) []string {
	var lines []string
	for _, f := range s.Faults {
		lines = append(lines, scenario.Describe(f))
	}
	return lines
}

func TestShow(t *testing.T) {
	for _, s := range scenario.Catalogue() {
		r := analyse(t, record(t, s, nil, 0))
		d := describe(r.Scenario)
		t.Logf("%s %d %v %v\n%q", s.Name, len(d), r.Length, r.Scenario.Reads, d[:min(len(d), 7)])
	}
}
