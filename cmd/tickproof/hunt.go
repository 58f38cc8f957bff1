package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

type huntCommand struct {
	out     *printer
	timers  timerFlags
	choice  choiceFlags
	outputs outputs
	options verify.HuntOptions
	program programHunt
}

func newHunt(out *printer) *cobra.Command {
	c := &huntCommand{out: out}
	cmd := &cobra.Command{
		Use:   "hunt [-- COMMAND...]",
		Short: "Draw random scenarios until one breaks a timer or a program",
		Long: `Draw random scenarios, on all cores, until one breaks the timer. Shrink it, save it,
and print the command that replays it. Ctrl-C keeps what has been found.

Faults are drawn from the set all, for the clocks that the timer reads. A program after -- gets
the sets wall and calendar, a fixed list first, and a scenario breaks it if it makes it fail.

For a timer, a seed gives the same result on every platform and any number of cores.`,
		Example: `  tickproof hunt --timer ogre
  tickproof hunt --exec ./mytimer --faults honest
  tickproof hunt --exec ./mytimer --properties monotonic -o backwards.toml
  tickproof hunt --seed 7 --runs 1000000
  tickproof hunt -- ./mytests
  tickproof hunt --date +3y --faults wall -- ./mytests`,
	}
	c.timers.register(cmd)
	forTimers := flagsOf(cmd)
	forPrograms := pflag.NewFlagSet("", pflag.ContinueOnError)
	c.program.register(forPrograms)
	cmd.Flags().AddFlagSet(forPrograms)
	cmd.RunE = func(cmd *cobra.Command, argv []string) (err error) {
		if c.options.Choice, err = c.choice.parse(); err != nil {
			return err
		}
		switch dash := cmd.ArgsLenAtDash(); {
		case cmd.Flags().Changed("runs") && c.options.Runs <= 0:
			return errors.New("--runs must be above 0")
		case dash == 0 && len(argv) > 0:
			if err := refuse(forTimers, "is for timers, not for a program after --"); err != nil {
				return err
			}
			return c.program.run(c, argv)
		case dash < 0 && len(argv) == 0:
			if err := refuse(forPrograms, "is for a program; name one after --"); err != nil {
				return err
			}
			return c.run(cmd)
		}
		return errUsage(cmd, "only flags, as in hunt --timer ogre, or a program after --")
	}
	c.choice.register(cmd)
	c.choice.registerDate(cmd)
	c.outputs.register(cmd, "save the scenario to this `file` (default seed-N-run-M.toml)", true)
	cmd.Flags().Uint64Var(&c.options.Seed, "seed", 1, "which scenarios to draw")
	cmd.Flags().Int64Var(&c.options.Runs, "runs", 0, "stop after this many scenarios")
	addDuration(cmd, &c.options.For, "for", "stop after this much real time (default 10s without --runs, or what a program's fixed list takes)")
	return cmd
}

func (c *huntCommand) run(cmd *cobra.Command) error {
	if len(c.timers.names)+len(c.timers.commands) > 1 {
		return errors.New("hunt takes one timer at a time")
	}
	if err := c.outputs.check(programFiles(c.timers.commands...)...); err != nil {
		return err
	}
	ctx := interruptible()
	timers, err := c.timers.choose(ctx)
	if err != nil {
		return err
	}
	if c.options.Runs == 0 && c.options.For == 0 {
		c.options.For = 10 * time.Second
	}
	show, clearProgress := huntProgress()
	start, budget := time.Now(), hunt.Budget{Runs: c.options.Runs, For: c.options.For}
	c.options.Progress = func(runs int64) {
		show(hunt.Progress{Stage: "hunting", Runs: runs, Left: budget.Left(runs, time.Since(start))}, false)
	}
	found, err := timers[0].Hunt(ctx, c.options)
	clearProgress()

	h := timerHunt{timer: timers[0], seed: c.options.Seed, found: found, noVerdict: err, interrupted: ctx.Err() != nil}
	if found.Failure == nil && err == nil && !h.interrupted && len(c.choice.faults) == 0 {
		h.unread, _ = timers[0].Unread() // without them, the remark is only shorter
	}
	result := h.result()
	var saveErr error
	if h.hasScenario() {
		if h.file, saveErr = c.outputs.saveFinding(found.Scenario); saveErr != nil {
			h.file = ""
		}
		result.Cases = []report.Case{c.rerun(found.Scenario)}
		if h.file != "" {
			result.Cases[0].File = h.file
			result.Cases[0].Command = replayLine(h.file, givenFlags(cmd, "seed", "runs", "for", "faults", "machine", "date"))
		}
	}
	return cmp.Or(c.print(result, h), saveErr, finish(c.out, &c.outputs, result))
}

// rerun draws the finding, if there is to be a page. It chooses the timer again,
// since a Ctrl-C has stopped the first.
func (c *huntCommand) rerun(s scenario.Scenario) report.Case {
	input := replay.Input{Scenario: s}
	if c.outputs.html == "" {
		return newCase(input)
	}
	ctx := c.timers.context()
	timers, err := c.timers.choose(ctx)
	if err != nil {
		warn("the page has no chart: " + err.Error())
	}
	return runAll(ctx, input, timers, detail{curves: true})
}

func (c *huntCommand) print(result *report.Result, h timerHunt) error {
	if c.out.json {
		return printJSON(c.out, newHuntJSON(result, h))
	}
	printFinding(c.out, result)
	return nil
}
