package external_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

func TestTimesOfVersion2(t *testing.T) {
	const ms = time.Millisecond
	suspend := faults.Suspend{At: ms, For: 5 * ms, CounterStops: true}
	for name, tc := range map[string]struct {
		machine                source.Machine
		fault                  faults.Fault
		request, atNew, atRead string
	}{
		"a count is rounded down":  {source.Machine{Frequency: 32768}, nil, "monotonic", "0 0", "0 19989013"},
		"a wrap does not show":     {source.Machine{Frequency: 1000, CounterBits: 8, Uptime: 250 * ms}, nil, "monotonic", "0 250000000", "0 270000000"},
		"a step back does":         {source.Machine{}, faults.Leap{At: ms, By: -time.Second}, "monotonic", "0 0", "-1 20000000"},
		"monotonic misses a sleep": {source.Machine{}, suspend, "monotonic", "0 0", "0 15000000"},
		"boottime counts it":       {source.Machine{}, suspend, "boottime", "0 0", "0 20000000"},
		"but not twice":            {source.Machine{}, faults.Suspend{At: ms, For: 5 * ms}, "boottime", "0 0", "0 20000000"},
		"the date steps": {
			source.Machine{Date: time.Unix(1e9, 5)}, faults.Leap{Clock: faults.Wall, At: ms, By: -time.Second},
			"date", "1000000000 5", "999999999 20000005",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := oneRead
			if s.Machine = tc.machine; tc.fault != nil {
				s.Faults = []faults.Fault{tc.fault}
			}
			ask := "say " + tc.request
			run(t, subject(t, child(t, hello2, "hear new", ask, "hear "+tc.atNew, "say ok", "hear read", ask, "hear "+tc.atRead, "say elapsed 0")), s)
		})
	}
}

func TestSleepWhileStarting(t *testing.T) {
	run(t, subject(t, child(t, hello2, "hear new", "say sleep 1500", "hear ok", "say counter", "hear 15", "say ok",
		"hear read", "say counter", "hear 200000", "say elapsed 0")), oneRead)
}

func TestATraceHasNoDate(t *testing.T) {
	rows, err := trace.NewReader(strings.NewReader("counter,tick\n0,0\n16,16\n"), "log.csv", trace.Options{Frequency: 1000})
	require.NoError(t, err)
	_, err = verify.RunTrace(subject(t, child(t, hello2, "hear new", "say date", "hear nothing")), rows, nil)
	assert.ErrorIs(t, err, verify.ErrNoVerdict)
	assert.ErrorContains(t, err, "this trace has no wall clock")
}
