package main

import (
	"html"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnInjectedFaultIsNotCalledTheMachines(t *testing.T) {
	t.Chdir(t.TempDir())
	for head, blamed := range map[string]bool{"": true, "# tickproof trace format 1\n# injected=mine\n": false} {
		writeLog(t, "leap.csv", head, 100, func(row int) int { return row*10_000 + row/50*5_000_000 })
		execute(t, "replay leap.csv --frequency 1000000 --html page.html")
		page, err := os.ReadFile("page.html")
		require.NoError(t, err)
		shown := html.UnescapeString(markup.ReplaceAllString(string(page), " "))
		if blamed {
			assert.Contains(t, shown, "shows 1 fault of the machine's clocks:")
		} else {
			assert.Contains(t, shown, "shows 1 fault:")
			assert.NotContains(t, shown, "of the machine's clocks")
		}
	}
}
