package trace

import (
	"cmp"
	"time"

	"github.com/tickproof/tickproof/internal/logformat"
)

// A bare log's clocks may be those of Windows, which move every 15.625 ms and
// are rounded down to a whole millisecond.
const bareStep = 15625*time.Microsecond + time.Millisecond

// withDefaults fills in all that neither the file nor the options say, but for a
// frequency that has to be estimated.
func withDefaults(h Header, clocks [3]logformat.Clock, format1 bool) Header {
	t, counter, tick, wall := &h.Traits, clocks[logformat.Counter], clocks[logformat.Tick], clocks[logformat.Wall]
	h.NoCounter, h.NoTick = !counter.Present, !tick.Present
	switch {
	case counter.Times || h.NoCounter:
		h.Frequency = uint64(time.Second)
	case h.Frequency == 0 && counter.Unit != 0:
		h.Frequency = uint64(time.Second / counter.Unit)
	}
	if tick.Times || h.NoTick {
		t.TickUnit = time.Nanosecond
	}
	t.TickUnit = cmp.Or(t.TickUnit, tick.Unit)
	t.CounterBits, t.TickBits = cmp.Or(t.CounterBits, 64), cmp.Or(t.TickBits, tick.Bits, 64)
	t.TickStep = cmp.Or(t.TickStep, max(bareStep, tick.Resolution+counter.Resolution))
	switch {
	case !wall.Present:
		h.WallStep = 0
	case format1:
		h.WallStep = cmp.Or(h.WallStep, t.TickStep)
	default:
		h.WallStep = cmp.Or(h.WallStep, max(bareStep, wall.Resolution+counter.Resolution))
	}
	return h
}
