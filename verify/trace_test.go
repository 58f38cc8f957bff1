package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

func runTrace(t *testing.T, timer, log string) (verify.Verdict, error) {
	rows, err := trace.NewReader(strings.NewReader(log), "log", trace.Options{Frequency: 1000})
	require.NoError(t, err)
	return verify.RunTrace(builtin(timer), rows, nil)
}

func statuses(v verify.Verdict) (all []verify.Status) {
	for _, r := range v.Results {
		all = append(all, r.Status)
	}
	return all
}

func TestTracesAreJudgedAgainstTheirTick(t *testing.T) {
	const (
		held, broken, waived = verify.Held, verify.Broken, verify.NotPromised

		leap      = "counter,tick\n0,4294967290\n16,10\n4719,26\n4735,42\n"
		preempted = "counter,tick,tick_after\n0,0,0\n516,16,516\n532,532,532\n"
		tickBack  = "counter,tick\n0,5000\n16,5016\n32,0\n48,16\n"
	)
	for _, c := range []struct {
		timer, log string
		want       []verify.Status
	}{
		{"tickproof", leap, []verify.Status{held, held, held, waived, waived}},
		{"tickproof-pinned", leap, []verify.Status{held, held, held, waived, waived}},
		{"naive", leap, []verify.Status{held, broken, held, waived, waived}},
		{"naive", preempted, []verify.Status{held, held, held, waived, waived}},
		{"tickproof", preempted, []verify.Status{held, held, held, waived, waived}},
		{"tickproof", tickBack, []verify.Status{held, waived, waived, waived, waived}},
	} {
		verdict, err := runTrace(t, c.timer, c.log)
		require.NoError(t, err)
		require.Equal(t, c.want, statuses(verdict), "%s on %q", c.timer, c.log)
		require.EqualValues(t, strings.Count(c.log, "\n")-1, verdict.Reads)
	}
}

func TestAPreemptedRowIsNoCorrection(t *testing.T) {
	verdict, err := runTrace(t, "tickproof", "counter,tick,tick_after\n300,0,400\n416,416,416\n700,432,900\n916,916,916\n")
	require.NoError(t, err)
	require.Zero(t, verdict.Corrections)
}

func TestADamagedTraceGivesNoVerdict(t *testing.T) {
	_, err := runTrace(t, "naive", "counter,tick\n0,0\n1,1\nx,2\n3,3\n")
	require.ErrorIs(t, err, verify.ErrNoVerdict)
	require.ErrorContains(t, err, "log:4")
}
