//go:build windows

package source_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"

	"github.com/tickproof/tickproof/source"
)

// A tick that moved with the counter would be no witness against it.
func TestTheTickStandsStillWhileTheCounterMoves(t *testing.T) {
	src := source.OS()
	ticks, counts := map[uint64]bool{}, map[uint64]bool{}
	for len(counts) < 10_000 {
		ticks[src.TickCount()], counts[src.Counter()] = true, true
	}
	require.Less(t, len(ticks), len(counts)/10)
}

func TestTheTickIsTheTimeSinceBoot(t *testing.T) {
	before := windows.DurationSinceBoot()
	tick := time.Duration(source.OS().TickCount())
	after := windows.DurationSinceBoot()
	require.Greater(t, tick, before-time.Second)
	require.Less(t, tick, after+time.Second)
}
