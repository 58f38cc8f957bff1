package report

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/verify"
)

func byError(a, b point) int { return cmp.Compare(a.err, b.err) }
func byRead(a, b point) int  { return cmp.Compare(a.read, b.read) }

func TestThinningKeepsTheExtremesOfEveryBucket(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c Curve
		var all []point
		var at time.Duration
		limit := rapid.IntRange(minPoints, 100).Draw(t, "limit")
		for i, err := range rapid.SliceOfN(rapid.Int64(), 101, 400).Draw(t, "errors") {
			at += time.Duration(rapid.Int64Range(0, 1<<54).Draw(t, "gap"))
			c.Observe(verify.Reading{Index: int64(i), Call: at, Error: time.Duration(err)})
			all = append(all, c.points[len(c.points)-1])
			c.thin(limit)
		}

		require.LessOrEqual(t, len(c.points), limit)
		require.True(t, slices.IsSortedFunc(c.points, byRead))
		require.Equal(t, all[0], c.points[0])
		require.Equal(t, all[len(all)-1], c.points[len(c.points)-1])
		for _, p := range all {
			bucket := slices.DeleteFunc(slices.Clone(c.points), func(q point) bool { return q.at>>c.shift != p.at>>c.shift })
			require.LessOrEqual(t, slices.MinFunc(bucket, byError).err, p.err)
			require.GreaterOrEqual(t, slices.MaxFunc(bucket, byError).err, p.err)
		}
	})
}

func reads(c *Curve) []int64 {
	var reads []int64
	for _, p := range c.points {
		reads = append(reads, p.read)
	}
	return reads
}

func TestSpikeStaysOneReadWide(t *testing.T) {
	c := longRun().Runs[0].Curve.clone(nil)
	c.thin(minPoints)
	spike := slices.MaxFunc(c.points, byError)
	assert.Equal(t, 3*time.Second, spike.err)
	assert.Subset(t, reads(c), []int64{spike.read - 1, spike.read + 1})
}

func TestThinningKeepsEdges(t *testing.T) {
	const edge = 54_321
	for name, change := range map[string]func(*verify.Reading){
		"a leap":                func(r *verify.Reading) { r.Error += time.Second },
		"a step back":           func(r *verify.Reading) { r.Error -= 50 * time.Microsecond },
		"the end of a promise":  func(r *verify.Reading) { r.Bound = 0 },
		"a broken promise":      func(r *verify.Reading) { r.Breaks = r.Index == edge },
		"a wider promise":       func(r *verify.Reading) { r.Bound *= 2 },
		"an idle gap of a year": func(r *verify.Reading) { r.Call += 365 * 24 * time.Hour },
	} {
		var c Curve
		for i := range int64(100_000) {
			r := verify.Reading{Index: i, Call: time.Duration(i) * time.Millisecond, Error: time.Duration(i) * 100, Bound: time.Second}
			if i >= edge {
				change(&r)
			}
			c.Observe(r)
		}
		c.thin(100)
		assert.Subset(t, reads(&c), []int64{edge - 1, edge}, name)
		assert.Greater(t, len(c.points), 40, name)
	}
}

func TestFrozenTimeIsThinnedToo(t *testing.T) {
	var c Curve
	for i := range int64(3 * maxPoints) {
		c.Observe(verify.Reading{Index: i, Zero: true, Error: time.Duration(i % 1000)})
	}
	assert.LessOrEqual(t, len(c.points), maxPoints)
	assert.Len(t, c.resets, maxResets)
}

func TestThinningKeepsTheReadsAroundABreak(t *testing.T) {
	for _, broken := range []int64{500, maxPoints - 1, maxPoints, maxPoints + 3} {
		var c Curve
		for i := range int64(3 * maxPoints) {
			c.Observe(verify.Reading{Index: i, Call: time.Duration(i) * time.Millisecond, Breaks: i == broken})
		}
		c.thin(minPoints)
		assert.Subset(t, reads(&c), around(broken), broken)
	}
}

func around(read int64) (reads []int64) {
	for i := max(0, read-20); i <= read+20; i++ {
		reads = append(reads, i)
	}
	return reads
}

func TestEveryCurveOfACaseKeepsTheReadsAroundABreak(t *testing.T) {
	c := simulate(t, named("leap", faults.Leap{At: 5 * time.Second, By: time.Second}), "naive", "tickproof")
	s := newPage(&Result{Cases: []Case{c}}).Sections[0]
	for _, curve := range []*Curve{s.Clocks.Counter, s.Figures[0].Curve, s.Figures[1].Curve} {
		curve.thin(minPoints)
		assert.Subset(t, reads(curve), around(5000))
		assert.Less(t, len(curve.points), 100)
	}
}
