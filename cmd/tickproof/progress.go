package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/hunt"
)

// progressLine returns functions that rewrite and clear one line of standard
// error, if that is a terminal. They are for one goroutine at a time.
func progressLine() (show func(line string), clearLine func()) {
	if !isTerminal(os.Stderr) {
		return func(string) {}, func() {}
	}
	widest := 0
	show = func(line string) {
		widest = max(widest, width(line))
		fmt.Fprint(os.Stderr, "\r", line, strings.Repeat(" ", widest-width(line)))
	}
	return show, func() {
		show("")
		fmt.Fprint(os.Stderr, "\r")
	}
}

// huntProgress shows each new stage at once, and a count a few times a second.
func huntProgress() (show func(p hunt.Progress, mostlyIdle bool), clearLine func()) {
	showLine, clearLine := progressLine()
	start := time.Now()
	var shown time.Time
	var stage string
	return func(p hunt.Progress, mostlyIdle bool) {
		if p.Stage != stage || time.Since(shown) >= 100*time.Millisecond {
			shown, stage = time.Now(), p.Stage
			showLine(describeProgress(p, time.Since(start), mostlyIdle))
		}
	}, clearLine
}

func describeProgress(p hunt.Progress, spent time.Duration, mostlyIdle bool) string {
	line := p.Stage
	if p.Runs > 0 {
		line += fmt.Sprintf(": %s in %v", count(p.Runs, "scenario"), spent.Round(time.Second))
	}
	if p.Left > 0 {
		line += fmt.Sprintf(", about %v left", max(time.Second, p.Left.Round(time.Second)))
	}
	if p.Left > 0 && mostlyIdle {
		line += "; --skip-idle may shorten that"
	}
	return line
}
