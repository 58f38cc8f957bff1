package report

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/tickproof/tickproof/verify"
)

const (
	maxPoints = 1 << 15 // enough for every read of a scenario of the default length
	beside    = 20      // reads that are kept on each side of one that breaks a property
	maxResets = 200     // more marks than this would hide the chart
)

// A Curve is a timer's error over one run, in constant memory. A long run is
// thinned as it goes, but keeps its extremes. The zero value is ready to use.
type Curve struct {
	points []point
	shift  uint            // the points were last thinned in buckets of 2^shift ns
	resets []time.Duration // the first few
	breaks []int64         // the reads around these are never thinned away
}

// A point is the part of a reading that is drawn.
type point struct {
	read                  int64
	at, err, bound, value time.Duration
}

// Observe adds a reading. It is the function to give to [verify.Run].
func (c *Curve) Observe(r verify.Reading) {
	if r.Zero && len(c.points) > 0 && len(c.resets) < maxResets {
		c.resets = append(c.resets, r.Call)
	}
	if r.Breaks {
		c.breaks = append(c.breaks, r.Index)
	}
	if len(c.points) == maxPoints {
		c.thin(maxPoints / 2)
	}
	c.points = append(c.points, point{r.Index, r.Call, r.Error, r.Bound, r.Value})
}

// clone returns a curve that can be thinned without harm to c, which may be nil.
// It keeps the reads around these breaks, as around its own.
func (c *Curve) clone(breaks []int64) *Curve {
	if c == nil {
		return new(Curve)
	}
	breaks = slices.Concat(c.breaks, breaks)
	slices.Sort(breaks)
	return &Curve{slices.Clone(c.points), c.shift, c.resets, slices.Compact(breaks)}
}

// encode packs the points for assets/curve.js: five varints each, which say how
// far it is from what the points before it suggest. Most take one byte. The
// arithmetic wraps at both ends, so every duration arrives exactly.
func (c *Curve) encode() []byte {
	var packed []byte
	var last point
	var pace time.Duration // from one read to the next
	for _, p := range c.points {
		reads, gap, change := time.Duration(p.read-last.read), p.at-last.at, p.err-last.err
		for _, n := range [...]time.Duration{reads, gap - reads*pace, change, p.bound - last.bound, p.value - last.value - gap - change} {
			packed = binary.AppendVarint(packed, int64(n))
		}
		last = p
		if reads > 0 {
			pace = gap / reads
		}
	}
	return packed
}

// Drawn reports whether the curve has anything to show.
func (c *Curve) Drawn() bool { return len(c.points) > 0 }
