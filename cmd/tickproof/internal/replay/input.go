// Package replay takes timers through whatever a user names: a scenario file, a
// scenario of the catalogue, one fault, or a trace. It sums up what each timer did.
package replay

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
)

// An Input is a scenario, or a trace and the faults named in it.
type Input struct {
	Scenario scenario.Scenario
	Trace    *Trace // nil for a scenario
}

// Open loads a scenario for timers, as [scenario.Load] does, or else a trace.
func Open(name string, opts trace.Options) (Input, error) {
	return open(name, opts, scenario.Scenario.Validate)
}

func open(name string, opts trace.Options, check func(scenario.Scenario) error) (Input, error) {
	s, err := scenario.Load(name, check)
	if !errors.Is(err, scenario.ErrOtherFile) {
		return Input{Scenario: s}, err
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return Input{}, fmt.Errorf("%s: a trace is read more than once, so it must be a file; save it first", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return Input{}, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return openTrace(file, name, opts)
}

// ForProgram loads scenarios or traces for a Linux program, and merges them.
func ForProgram(names []string, opts trace.Options) (scenario.Scenario, error) {
	var list []scenario.Scenario
	for _, name := range names {
		input, err := open(name, opts, func(s scenario.Scenario) error {
			return faultlist.Check(timeline.Process(s.Machine.Uptime, s.Machine.Date), s.Faults...)
		})
		if err != nil {
			return scenario.Scenario{}, err
		}
		list = append(list, input.Scenario)
	}
	s := scenario.Merge(list...)
	if onlyAboutTheDate(s) {
		s.Machine.Uptime = 0 // most have one in passing, for the sake of timers
	}
	return s, nil
}

func onlyAboutTheDate(s scenario.Scenario) bool {
	return (len(s.Faults) > 0 || !s.Machine.Date.IsZero()) && !slices.ContainsFunc(s.Faults, movesTheCounter)
}

// movesTheCounter goes by real time, in which a program's suspend is over at once.
func movesTheCounter(f faults.Fault) bool {
	if suspend, ok := f.(faults.Suspend); ok {
		return !suspend.CounterStops
	}
	return faultlist.Clock(f) != faults.Wall
}

func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
