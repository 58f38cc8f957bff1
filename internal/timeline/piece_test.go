package timeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
)

func TestAPieceIsWhatTheClockShows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := tinyMachine(t)
		if rapid.Bool().Draw(t, "healed") {
			list = faultlist.End(list, instant(t, 0, 100))
		}
		tl := compile(t, list...)
		for c := range timeline.Clock(tl.Clocks()) {
			from := instant(t, 0, 100)
			p := tl.Piece(c, from)
			require.Greater(t, p.Until, from)
			for at := from; at < min(p.Until, 150); at++ {
				require.Equal(t, tl.Shows(c, at), p.At(at), "clock %d at %v, by %+v", c, at, p)
			}
			if last := min(p.Until-1, time.Hour); last > from {
				require.Equal(t, tl.Shows(c, last), p.At(last))
			}
		}
	})
}

func TestAPieceLastsUntilSomethingHappens(t *testing.T) {
	tl := compile(t,
		faults.Leap{At: 2 * sec, By: time.Hour}, faults.Rate{At: 3 * sec, For: 4 * sec, Factor: 2}, faults.Stall{At: 4 * sec, For: sec},
		faults.Leap{Clock: faults.Wall, At: sec, By: sec})
	var pieces []timeline.Piece
	for at := time.Duration(0); at != arith.Forever; at = pieces[len(pieces)-1].Until {
		pieces = append(pieces, tl.Piece(timeline.Counter, at))
	}
	const once, twice = timeline.TrueSpeed, 2 * timeline.TrueSpeed
	require.Equal(t, []timeline.Piece{
		{From: 0, Until: 2 * sec, Shows: 0, Speed: once},
		{From: 2 * sec, Until: 3 * sec, Shows: time.Hour + 2*sec, Speed: once},
		{From: 3 * sec, Until: 4 * sec, Shows: time.Hour + 3*sec, Speed: twice},
		{From: 4 * sec, Until: 5 * sec, Shows: time.Hour + 5*sec},
		{From: 5 * sec, Until: 7 * sec, Shows: time.Hour + 5*sec, Speed: twice},
		{From: 7 * sec, Until: arith.Forever, Shows: time.Hour + 9*sec, Speed: once},
	}, pieces)
}
