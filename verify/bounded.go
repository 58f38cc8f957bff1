package verify

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/text"
)

// bounded looks for one instant of New or Reset that can be zero for all the
// readings. Each reading narrows down where it can be.
type bounded struct {
	earliest, latest time.Duration
	unpromised
}

func (b *bounded) begin(zero *Reading) { b.earliest, b.latest = zero.Call, zero.Return }

func (b *bounded) check(r *Reading, t *terms) string {
	if !b.applies(r, t) {
		return ""
	}
	earliest, latest := arith.Sub(r.Call, r.Value), arith.Sub(r.Return, r.Value)
	late, early := arith.Sub(earliest, b.latest), arith.Sub(b.earliest, latest)
	if late > r.Bound {
		return fmt.Sprintf("it is %s behind true time, and the bound is %s", text.Duration(late), text.Duration(r.Bound))
	}
	if early > r.Bound {
		return fmt.Sprintf("it is %s ahead of true time, and the bound is %s", text.Duration(early), text.Duration(r.Bound))
	}
	b.earliest, b.latest = max(b.earliest, arith.Sub(earliest, r.Bound)), min(b.latest, arith.Add(latest, r.Bound))
	return ""
}

// unpromised remembers why a reading first had no bound.
type unpromised struct{ reason string }

func (u *unpromised) applies(r *Reading, t *terms) bool {
	if r.Bound == 0 && u.reason == "" {
		u.reason = cmp.Or(t.unbounded, fastPathFooled)
	}
	return r.Bound != 0
}

func (u *unpromised) waived(*terms) string { return u.reason }
