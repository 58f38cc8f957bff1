package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

// BenchmarkReplay does what the command does with a log: it names the faults, and
// takes a timer through it. The shapes hold the same clocks.
func BenchmarkReplay(b *testing.B) {
	const rows = 100_000
	timer, _ := verify.Builtin("tickproof")
	for _, shape := range []struct{ name, header, row string }{
		{"CSV", "wall,monotonic\n", "%.3[2]f,%.6[3]f\n"},
		{"JSON", "", `{"time":"%[4]s","level":"INFO","msg":"request %[5]x served","status":200,"monotonic":%.6[3]f}` + "\n"},
		{"program", "", "%[1]s INFO [worker-3] request %[5]x served, status 200, monotonic=%.6[3]f\n"},
	} {
		text := new(strings.Builder)
		text.WriteString(shape.header)
		for i := range time.Duration(rows) {
			wall := time.Unix(1700000000, 0).Add(i * 10 * time.Millisecond).UTC()
			fmt.Fprintf(text, shape.row, wall.Format("2006-01-02 15:04:05,000"), float64(wall.UnixMilli())/1000, 500+float64(i)/100, wall.Format(time.RFC3339Nano), uint32(i*2654435761))
		}
		path := filepath.Join(b.TempDir(), "clocks.log")
		require.NoError(b, os.WriteFile(path, []byte(text.String()), 0o600))
		b.Run(shape.name, func(b *testing.B) {
			for b.Loop() {
				input, err := Open(path, trace.Options{})
				require.NoError(b, err)
				require.Empty(b, input.Scenario.Faults)
				require.False(b, input.Trace.HasOneClock())
				verdict, err := input.Run(timer, nil)
				require.NoError(b, err)
				require.EqualValues(b, rows, verdict.Reads)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
