package diagnosis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tickproof/tickproof/internal/arith"
)

// A route is the moves from one core to another over which the counter agreed
// with the tick. Their order still shows skew that is too small for the tick.
type route struct {
	least            disagreement // the move over which the counter went least far
	moves, stepsBack int64
}

// order notes the step from last to p, if it is such a move.
func (cs *cores) order(last, p point, c *clocks) {
	if !isMove(last, p) || cs.get(last.Core).offset != cs.get(p.Core).offset || !c.agree(last, p) {
		return
	}
	if cs.routes == nil {
		cs.routes = map[[2]int]route{}
	}
	key := [2]int{last.Core, p.Core}
	r, known := cs.routes[key]
	if !known && len(cs.routes) == maxRoutes {
		return
	}
	if r.moves++; r.moves == 1 || counted(last, p) < r.least.counted() {
		r.least = disagreement{from: last, to: p}
	}
	if readsLower(last, p) {
		r.stepsBack++
	}
	cs.routes[key] = r
}

// maxRoutes is enough for any moves among 128 cores, or for a round of any number.
const maxRoutes = 1 << 14

// settle moves the cores' offsets until the counter steps back on no route. It
// returns the steps back that do not follow the cores: those seen just once on
// a route that was often taken.
func (cs *cores) settle(c *clocks) (chance []disagreement) {
	var routes []disagreement
	skewed := false
	for _, r := range slices.SortedFunc(maps.Values(cs.routes), func(a, b route) int { return cmp.Compare(a.least.to.row, b.least.to.row) }) {
		if r.stepsBack == 1 && r.moves > 2 {
			chance = append(chance, r.least)
			continue
		}
		routes, skewed = append(routes, r.least), skewed || r.stepsBack > 0
	}
	// Steps back all round a circle of cores would never settle.
	for round := 0; skewed && round < min(len(routes), 64); round++ {
		skewed = false
		for _, move := range routes {
			from, to := cs.get(move.from.Core), cs.get(move.to.Core)
			if step := counted(cs.level(move.from), cs.level(move.to)); step < 0 || step == 0 && readsLower(move.from, move.to) && from.offset == to.offset {
				to.offset, to.byOrder, skewed = arith.Add(to.offset, min(-1, step-c.leastGap)), true, true
			}
		}
	}
	return chance
}
