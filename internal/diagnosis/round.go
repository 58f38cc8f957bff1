package diagnosis

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/source"
)

// Faults are for people to read, so they carry no more figures than the trace
// supports. Rounding never makes one invalid.

// powerOfTen returns the highest that is no more than d, or 1.
func powerOfTen(d time.Duration) time.Duration {
	power := time.Duration(1)
	for power <= d/10 {
		power *= 10
	}
	return power
}

func threeFigures(d time.Duration) time.Duration { return d.Round(powerOfTen(d / 100)) }

func (c *clocks) round(d time.Duration) time.Duration { return d.Round(c.timeUnit) }

// length is never 0, which would mean for good.
func (c *clocks) length(d time.Duration) time.Duration { return max(1, c.round(min(d, horizon))) }

// roundSize keeps every figure where the rows that agree do so exactly.
func (c *clocks) roundSize(by time.Duration) time.Duration {
	return withSign(max(1, by.Abs().Round(min(c.timeUnit, powerOfTen(2*c.tickLag)))), by)
}

// moving makes a size enough to move a clock of the machine m.
func moving(m source.Machine, clock faults.Clock, by time.Duration) time.Duration {
	size := max(1, by.Abs())
	switch clock {
	case faults.Counter:
		frequency := m.Frequency
		oneCount := time.Duration((uint64(time.Second) + frequency - 1) / frequency)
		if size = max(size, oneCount); arith.Counts(size, frequency) == 0 {
			size -= oneCount // it was a whole number of 64-bit wraps
		}
	case faults.Tick:
		size = max(size, m.TickUnit)
	default:
	}
	return withSign(size, by)
}

func withSign(size, of time.Duration) time.Duration {
	if of < 0 {
		return -size
	}
	return size
}

// factor returns the speed of l as the Factor of a Rate.
func (c *clocks) factor(l *line) float64 {
	doubt := time.Duration(speed(c.slack/4, l.passed()))
	offBy := time.Duration(l.speed() - honest).Abs()
	unit := powerOfTen(max(1000, min(doubt, offBy/20, time.Duration(l.speed()/20))))
	rounded := timeline.Speed(time.Duration(l.speed()).Round(unit))
	return float64(max(honest/1000, min(rounded, topSpeed))) / float64(honest)
}
