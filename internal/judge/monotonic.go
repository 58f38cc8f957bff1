package judge

import (
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/text"
)

type monotonic struct{}

func (*monotonic) begin(*Reading) {}

func (*monotonic) check(r *Reading, t *Terms) string {
	if r.Value >= t.highest {
		return ""
	}
	return wentBack(t.highest, r.Value)
}

func wentBack(from, to time.Duration) string {
	return fmt.Sprintf("it went back %s, from %s to %s", text.Rounded(arith.Sub(from, to)), text.Duration(from), text.Duration(to))
}

func (*monotonic) waived(*Terms) string { return "" }
