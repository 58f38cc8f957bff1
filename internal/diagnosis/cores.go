package diagnosis

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

// cores measures how far the cores' counters are apart, at the moves from one
// to another.
type cores struct {
	all                 [1 + source.MaxCores]*core // the first is trace.NoCore
	moves               int64
	firstMove, lastMove point
	routes              map[[2]int]route // by the cores from and to
}

type core struct {
	band    band
	placed  bool          // it has an offset
	from    int           // the core that it was first reached from, or its own number
	offset  time.Duration // ahead of the first core
	byOrder bool          // the offset is from the order of the rows, which the tick does not blur
	span    time.Duration // of the move that gave the offset; the shorter the better
}

func (cs *cores) get(n int) *core {
	if cs.all[1+n] == nil {
		cs.all[1+n] = new(core)
	}
	return cs.all[1+n]
}

// level takes its core's offset out of p.
func (cs *cores) level(p point) point {
	p.coreOffset = cs.get(p.Core).offset
	return p
}

// skewLeft is how much skew there may still be between two levelled points.
func (c *clocks) skewLeft(a, b point) time.Duration {
	if a.Core == b.Core {
		return 0
	}
	return c.slack
}

func isMove(from, to point) bool {
	return from.Core != to.Core && from.Core != trace.NoCore && to.Core != trace.NoCore
}

// visit notes the step from last to p. A move can hide a fault, unless p is
// confirmed by an earlier row of its own core.
func (cs *cores) visit(last, p point, confirmed bool, c *clocks) {
	here := cs.get(p.Core)
	if !isMove(last, p) {
		if !here.placed {
			here.placed, here.from = true, p.Core
		}
		return
	}
	if cs.moves++; cs.moves == 1 {
		cs.firstMove = p
	}
	cs.lastMove = p

	// Measuring each core from just one other keeps errors from going round.
	switch span := p.latest - last.tick; {
	case !here.placed:
		here.placed, here.from, here.span = true, last.Core, arith.Forever
	case confirmed && here.from == last.Core && span < here.span:
		here.span = span
	default:
		return
	}
	here.offset = cs.get(last.Core).offset
	if !p.wrapsUnknown && !c.agree(last, p) {
		p.at = c.likelyTime(last, p)
		here.offset = arith.Add(here.offset, disagreement{from: last, to: p}.gain())
	}
}

// migrate returns the cores as a fault, less its start, if their counters disagree.
func (cs *cores) migrate(c *clocks) (m faults.Migrate, ok bool) {
	for n, core := range cs.all[1:] {
		if core != nil {
			m.Allowed = append(m.Allowed, n)
			m.Offsets = append(m.Offsets, make([]time.Duration, n-len(m.Offsets))...)
			lowest := cs.get(m.Allowed[0])
			offset := arith.Sub(core.offset, lowest.offset)
			if offset != 0 && !core.byOrder && !lowest.byOrder {
				offset = c.roundSize(offset)
			}
			m.Offsets = append(m.Offsets, offset)
		}
	}
	if len(m.Allowed) == len(m.Offsets) {
		m.Allowed = nil
	}
	if length := cs.lastMove.at - cs.firstMove.at; cs.moves > 1 {
		m.Every = max(1, threeFigures(length/time.Duration(cs.moves-1)))
		m.For = c.round(max(0, length)) + m.Every
	}
	return m, slices.ContainsFunc(m.Offsets, func(offset time.Duration) bool { return offset != 0 })
}
