package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

const (
	// minPoints is more than one bucket can keep, with the latest reads, so thinning to it ends.
	minPoints = 32 + beside
	// grain is the largest step that is only the rounding of a reading.
	grain = 2 * time.Microsecond
)

// thin drops points until no more than limit are left, besides those around the breaks.
//
// It cuts true time into buckets and keeps the extremes of each, doubling their
// width until that is enough. An extreme of a wide bucket is one of a narrow
// bucket too, so none has been lost to an earlier round. Empty buckets cost
// nothing, so bursts of reads days apart keep their detail.
func (c *Curve) thin(limit int) {
	limit = max(limit, minPoints) + len(c.breaks)*(2*beside+1)
	for len(c.points) > limit {
		c.keepExtremes()
		if len(c.points) > limit {
			c.shift++
		}
	}
}

// keepExtremes is one round of thinning.
func (c *Curve) keepExtremes() {
	points, keep := c.points, make([]bool, len(c.points))
	bucket := func(i int) uint64 { return uint64(points[i].at) >> c.shift }
	for from, to := 0, 1; from < len(points); to++ {
		if to < len(points) && bucket(to) == bucket(from) {
			continue
		}
		markBucket(keep, points, from, to)
		// The line across an idle gap must join the reads on either side of it.
		if from == 0 || bucket(from) > bucket(from-1)+1 {
			keep[max(from-1, 0)], keep[from] = true, true
		}
		from = to
	}
	markAround(keep, len(points)-1) // the next read may be a break
	for _, read := range c.breaks {
		if i, found := slices.BinarySearchFunc(points, read, func(p point, read int64) int { return cmp.Compare(p.read, read) }); found {
			markAround(keep, i)
		}
	}

	c.points = points[:0]
	for i, p := range points {
		if keep[i] {
			c.points = append(c.points, p)
		}
	}
}

func markAround(keep []bool, centre int) {
	for i := max(0, centre-beside); i <= min(centre+beside, len(keep)-1); i++ {
		keep[i] = true
	}
}

// markBucket marks the lowest and highest of points[from:to]. It marks both ends
// of the steepest rise and fall as well, so that a leap stays upright and a spike
// one read wide at any zoom, and of the last changes that widened and narrowed the band.
func markBucket(keep []bool, points []point, from, to int) {
	low, high := from, from
	var rise, fall, widened, narrowed int // each ends at this index; 0 is none
	steepestRise, steepestFall := grain, -grain
	for i := from; i < to; i++ {
		p, before := &points[i], &points[max(i-1, 0)]
		if p.err < points[low].err {
			low = i
		}
		if p.err > points[high].err {
			high = i
		}
		if p.bound > before.bound {
			widened = i
		} else if p.bound < before.bound {
			narrowed = i
		}
		if p.read-before.read > 1 {
			continue // the reads between them are gone: this is no step
		}
		if step := arith.Sub(p.err, before.err); step > steepestRise {
			rise, steepestRise = i, step
		} else if step < steepestFall {
			fall, steepestFall = i, step
		}
	}
	keep[low], keep[high] = true, true
	for _, end := range [...]int{rise, fall, widened, narrowed} {
		if end > 0 {
			keep[end-1], keep[end] = true, true
		}
	}
}

// fit thins the longest curves until all of them encode to about so many bytes.
func fit(curves []*Curve, bytes int) {
	for limit := maxPoints; limit >= minPoints; limit -= limit / 4 {
		size := 0
		for _, c := range curves {
			c.thin(limit)
			size += len(c.encode())
		}
		if size <= bytes {
			return
		}
	}
}
