package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
)

type verifyCommand struct {
	out     *printer
	timers  timerFlags
	choice  choiceFlags
	outputs outputs
}

func newVerify(out *printer) *cobra.Command {
	c := &verifyCommand{out: out}
	cmd := &cobra.Command{
		Use:   "verify [SCENARIO...]",
		Short: "Run timers through the catalogue of clock faults",
		Long: `Run timers through the catalogue of clock faults, or through the scenarios named.

With neither --timer nor --exec, the baselines are shown beside our timer for contrast,
and do not decide the exit status.`,
		Example: `  tickproof verify
  tickproof verify q274323 mine.toml --timer ogre,tickproof-fast --html report.html
  tickproof verify --exec ./mytimer --faults honest --machine uptime=49d
  tickproof verify --exec ./mytimer --properties monotonic,bounded --bound 120ms`,
		ValidArgsFunction: completeScenarios,
		RunE:              c.run,
	}
	c.timers.register(cmd)
	c.choice.register(cmd)
	c.outputs.register(cmd, "", true)
	return cmd
}

func (c *verifyCommand) run(cmd *cobra.Command, names []string) error {
	inputs, err := c.open(names)
	if err = cmp.Or(err, c.outputs.check(names...)); err != nil {
		return err
	}
	ctx := c.timers.context()
	baselines := []string{"ogre", "naive", "clamp"}
	timers, err := c.timers.choose(ctx, baselines...)
	if err != nil {
		return err
	}
	result := &report.Result{Title: "tickproof verify", Warnings: c.out.warnings}
	offered := len(inputs)
	if inputs, err = c.narrow(inputs, timers, len(names) == 0); err != nil {
		return err
	}
	flags := givenFlags(cmd, "faults")
	if !c.timers.given() {
		flags = append(flags, "--timer", "tickproof,"+strings.Join(baselines, ","))
	}
	for _, input := range inputs {
		if ctx.Err() != nil {
			break
		}
		done := runAll(ctx, input.Input, timers, detail{curves: c.outputs.html != ""})
		done.Command = replayLine(input.name, flags)
		result.Cases = append(result.Cases, done)
	}
	sayTimers(result, timers)
	if len(result.Cases) < len(inputs) {
		result.Say(report.NoVerdict, fmt.Sprintf("It was interrupted after %d of %s.", len(result.Cases), count(int64(len(inputs)), "scenario")))
	}
	if len(c.choice.faults) > 0 {
		result.Say(report.Remark, fmt.Sprintf("--faults %s chose %d of %s.", strings.Join(c.choice.faults, ","), len(inputs), count(int64(offered), "scenario")))
	} else if left := int64(offered - len(inputs)); left > 0 {
		result.Say(report.Remark, "This leaves out "+count(left, "scenario")+" of the wall clock, which no timer here reads.")
	}
	sayWhatNext(result, timers)
	return cmp.Or(c.print(result), finish(c.out, &c.outputs, result))
}

// A namedInput keeps the name by which it can be opened again.
type namedInput struct {
	replay.Input
	name string
}

func (c *verifyCommand) open(names []string) ([]namedInput, error) {
	var inputs []namedInput
	for _, name := range names {
		input, err := replay.Open(name, trace.Options{Warn: c.out.warn})
		if err != nil {
			return nil, err
		}
		if input.Trace != nil {
			return nil, fmt.Errorf("%s is a trace; give it to tickproof replay", name)
		}
		inputs = append(inputs, namedInput{input, name})
	}
	if len(names) == 0 {
		for _, s := range scenario.Catalogue() {
			inputs = append(inputs, namedInput{replay.Input{Scenario: s}, s.Name})
		}
	}
	return inputs, nil
}

// narrow keeps the scenarios that are wanted, and puts them on the machine that is.
func (c *verifyCommand) narrow(inputs []namedInput, timers []chosen, catalogue bool) ([]namedInput, error) {
	choice, err := c.choice.parse()
	if err != nil {
		return nil, err
	}
	for i := range inputs {
		inputs[i].Scenario = choice.Apply(inputs[i].Scenario)
	}
	if len(c.choice.faults) == 0 {
		if catalogue && !slices.ContainsFunc(timers, chosen.mayReadWall) {
			inputs = slices.DeleteFunc(inputs, func(in namedInput) bool { return touchesOnlyWall(in.Scenario) })
		}
		return inputs, nil
	}
	inputs = slices.DeleteFunc(inputs, func(in namedInput) bool { return !choice.Without().Admits(in.Scenario) })
	// The catalogue's healthy scenarios fit every choice, and would pass for a test of it.
	if !slices.ContainsFunc(inputs, func(in namedInput) bool { return !catalogue || len(in.Scenario.Faults) > 0 }) {
		return nil, fmt.Errorf("no scenario here has only the faults %s; tickproof hunt can make some up", strings.Join(c.choice.faults, ","))
	}
	return inputs, nil
}

func (t chosen) mayReadWall() bool {
	unread, err := t.Unread()
	return err != nil || !slices.Contains(unread, faults.Wall)
}

func touchesOnlyWall(s scenario.Scenario) bool {
	matters := func(f faults.Fault) bool {
		return scenario.Choice{}.Without(faults.Wall).Admits(scenario.Scenario{Faults: []faults.Fault{f}})
	}
	return len(s.Faults) > 0 && !slices.ContainsFunc(s.Faults, matters)
}

// sayWhatNext leads on from the promises that were broken.
func sayWhatNext(result *report.Result, timers []chosen) {
	first := ""
	for i, timer := range timers {
		broken, alike := tallyOf(result.Cases, i).broken, 0
		if timer.baseline || len(broken) == 0 {
			continue
		}
		first = cmp.Or(first, broken[0].Command)
		for _, c := range broken {
			if failsLikeNaive(timer, c.Scenario, c.Runs[i].Verdict.Err()) {
				alike++
			}
		}
		if alike > 0 {
			result.Say(report.Remark, fmt.Sprintf("naive, which only reads the counter, fails in the same way as %s in %s. %s",
				timer.Name, count(int64(alike), "scenario"), tryHonest))
		}
	}
	if first != "" {
		result.Say(report.Remark, "To see the first in detail:\n  "+first)
	}
}

func (c *verifyCommand) print(result *report.Result) error {
	if c.out.json {
		return printJSON(c.out, newVerifyJSON(result))
	}
	printVerdicts(c.out, result.Cases)
	printStatements(c.out, result.Summary)
	return nil
}
