package programhunt

import (
	"fmt"
	"strings"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/internal/text"
)

// A Failure is a run that did not exit with status 0.
type Failure struct { //nolint:errname // it is first of all a result
	How       string // as in "exited with status 1"
	Hung      bool
	LastLines []string // of its two streams together
}

func (f *Failure) Error() string { return "it " + f.How }

// howItFailed returns nothing for a run that passed.
func howItFailed(r ptrace.Result, job ptrace.Job) string {
	switch {
	case r.TimedOut && job.TrueTimeout > 0 && r.TrueLength >= job.TrueTimeout:
		return "was still running after " + text.Rounded(job.TrueTimeout) + " of simulated time"
	case r.TimedOut:
		return "was still running after " + text.Rounded(job.Timeout)
	case r.Signal != "":
		return "was ended by " + r.Signal
	case r.Status != 0:
		return fmt.Sprint("exited with status ", r.Status)
	}
	return ""
}

// A tail keeps the end of an output of any length.
type tail struct{ data []byte }

const tailLines, tailBytes = 15, 8 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(p), nil
}

func (t *tail) lines() []string {
	output := strings.TrimRight(strings.ReplaceAll(string(t.data), "\r\n", "\n"), "\n")
	if output == "" {
		return nil
	}
	lines := strings.Split(output, "\n")
	return lines[max(0, len(lines)-tailLines):]
}
