package diagnose_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify/diagnose"
)

func ExampleTrace() {
	// A game's log of QueryPerformanceCounter and GetTickCount, one row a frame.
	const frames = `QPC,GetTickCount
10000000,1000
10160000,1016
10320000,1032
57350000,1048
57510000,1064
57670000,1080
`
	rows, err := trace.NewReader(strings.NewReader(frames), "game.log", trace.Options{Frequency: 10_000_000})
	if err != nil {
		log.Fatal(err)
	}
	report, err := diagnose.Trace(rows)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Rows, "rows in", report.Length)
	for _, f := range report.Scenario.Faults {
		fmt.Println(scenario.Describe(f))
	}
	// Output:
	// 6 rows in 80ms
	// leap at=48ms by=4.687s
}
