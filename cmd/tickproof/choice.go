package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
)

// choiceFlags say which faults are wanted, and on what machine.
type choiceFlags struct {
	faults  []string
	machine string
	date    dateFlag
}

func (f *choiceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.faults, "faults", nil, "a `list` of kinds of fault, clocks, or the sets honest, wall, calendar and all")
	names := []string{"honest", "wall", "calendar", "all", "counter", "tick"}
	for _, kind := range faults.Kinds() {
		names = append(names, kind.Zero.Kind())
	}
	complete(cmd, "faults", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	f.registerMachine(cmd)
}

func (f *choiceFlags) registerMachine(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.machine, "machine", "", "override `keys` of the machine, as in 'uptime=49d call_cost=25ns'")
}

// registerDate adds --date, which is short for the date in --machine.
func (f *choiceFlags) registerDate(cmd *cobra.Command) {
	cmd.Flags().Var(&f.date, "date", "start the machine on this `date`: 2028-02-29, '2028-02-29 12:00' (local time), @2147483640, +3y or -90d")
	complete(cmd, "date", cobra.NoFileCompletions)
}

// setsMachine reports whether --machine or --date was given.
func (f *choiceFlags) setsMachine() bool { return f.machine != "" || !f.date.IsZero() }

// parse tries the flags one by one, so that an error can name its own.
func (f *choiceFlags) parse() (scenario.Choice, error) {
	if _, err := scenario.Choose(f.faults, ""); err != nil {
		return scenario.Choice{}, fmt.Errorf("--faults: %w", err)
	}
	choice, err := scenario.Choose(f.faults, f.machine)
	if err != nil {
		return scenario.Choice{}, fmt.Errorf("--machine: %w", err)
	}
	if f.date.IsZero() {
		return choice, nil
	}
	if !choice.Apply(scenario.Scenario{}).Machine.Date.IsZero() {
		return scenario.Choice{}, errors.New("--date and --machine both set the date; leave out one of them")
	}
	choice, err = scenario.Choose(f.faults, "date="+f.date.String()+" "+f.machine)
	if err != nil {
		return scenario.Choice{}, fmt.Errorf("--date: %w", err)
	}
	return choice, nil
}

// A dateFlag is spelt back in UTC, so that a command line that repeats it means
// the same on another day and in another zone.
type dateFlag struct{ time.Time }

func (*dateFlag) Type() string { return "date" }

func (f *dateFlag) String() string {
	if f.IsZero() {
		return ""
	}
	return f.UTC().Format(time.RFC3339Nano)
}

func (f *dateFlag) Set(s string) (err error) {
	f.Time, err = text.ParseDate(s, time.Now().Truncate(time.Second).In(text.LocalZone()))
	return err
}
