package replay

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/diagnosis"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
	"github.com/tickproof/tickproof/verify/diagnose"
)

// A Trace is a file that can be read once for each timer.
type Trace struct {
	diagnose.Report
	Header trace.Header

	path    string
	options trace.Options
}

// HasOneClock reports whether nothing in the trace can check its clock.
func (t *Trace) HasOneClock() bool {
	h := t.Header
	return h.NoCounter && h.NoTick || (h.NoCounter || h.NoTick) && !h.HasWall()
}

// Reference names the clock that timers are judged against.
func (t *Trace) Reference() string {
	clock := diagnosis.Trusted(t.Header)
	if clock == faults.Wall {
		return "wall clock"
	}
	return clock.String()
}

var capital = regexp.MustCompile(`[A-Z]`)

// flagFor returns the command's flag for a field of [trace.Options].
func flagFor(field string) string {
	return "-" + strings.ToLower(capital.ReplaceAllString(field, "-$0"))
}

func openTrace(r io.Reader, path string, opts trace.Options) (Input, error) {
	opts.OptionName = flagFor
	rows, err := trace.NewReader(r, path, opts)
	if err != nil {
		return Input{}, err
	}
	report, err := diagnose.Trace(rows)
	if err != nil {
		return Input{}, err
	}
	report.Scenario.Name, report.Scenario.Source = stem(path), "the trace "+filepath.Base(path)
	if hint := misdescribed(report, rows.Header()); hint != "" && opts.Warn != nil {
		opts.Warn(path + ": " + hint)
	}
	opts.Warn = nil // once is enough
	return Input{report.Scenario, &Trace{report, rows.Header(), path, opts}}, nil
}

// Run takes one timer through the input.
func (in Input) Run(sub verify.Subject, observe func(verify.Reading)) (verify.Verdict, error) {
	if in.Trace == nil {
		return verify.Run(sub, in.Scenario, observe)
	}
	file, err := os.Open(in.Trace.path)
	if err != nil {
		return verify.Verdict{}, err
	}
	defer func() { _ = file.Close() }() // it was only read
	rows, err := trace.NewReader(file, in.Trace.path, in.Trace.options)
	if err != nil {
		return verify.Verdict{}, err
	}
	return verify.RunTrace(sub, rows, observe)
}
