package timeline

import (
	"math/bits"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Piece is a stretch of true time over which a clock runs in a straight line.
type Piece struct {
	From, Until time.Duration // Until is [arith.Forever] if nothing more happens
	Shows       time.Duration // at From
	Fraction    int64         // and so many billionths of a nanosecond more
	Speed       Speed
}

// Piece returns the line that [Timeline.Shows] follows from t until the clock's
// next jump, change of pace, stop or hold. A suspend that the clock counts does
// not bend it: see [Timeline.Asleep].
func (tl *Timeline) Piece(c Clock, t time.Duration) Piece {
	k := &tl.clocks[c]
	jumped, next := k.jumps.sum(t)
	return k.piece(t, jumped, next)
}

func (k *clock) piece(t time.Duration, jumped uint64, nextJump time.Duration) Piece {
	p := k.curve.piece(t)
	p.Until = min(p.Until, k.holds.nextStart(t))
	if hold, held := k.heldAt(t); held {
		p = Piece{From: t, Until: hold.To}
		p.Shows, _ = k.curve.at(hold.From)
	}
	p.Shows, p.Until = arith.Add(p.Shows, k.Duration(jumped)), min(p.Until, nextJump)
	return p
}

// At returns what the clock shows at a true time within the piece.
func (p Piece) At(t time.Duration) time.Duration {
	carried := (p.Fraction + p.Speed.fraction(t-p.From)) / int64(TrueSpeed)
	return arith.Add(p.Shows, arith.Add(p.Speed.Over(t-p.From), time.Duration(carried)))
}

// fraction returns what Over rounds away, in billionths of a nanosecond.
func (s Speed) fraction(d time.Duration) int64 {
	hi, lo := bits.Mul64(uint64(d), uint64(s))
	return int64(bits.Rem64(hi, lo, uint64(TrueSpeed)))
}

func (c *curve) piece(t time.Duration) Piece {
	p := Piece{From: t, Until: arith.Forever}
	p.Shows, p.Speed = c.at(t)
	if len(c.segments) == 0 {
		return p
	}
	i := c.find(t)
	if i+1 < len(c.segments) {
		p.Until = c.segments[i+1].from
	}
	running, _ := c.running(c.segments[i].from, t)
	p.Fraction = c.segments[i].speed.fraction(running)
	for _, stop := range c.stops {
		p.Until = min(p.Until, stop.startAfter(t))
		if s := stop.around(t); s.has(t) {
			p.Until = min(p.Until, s.To)
		}
	}
	return p
}
