package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/programhunt"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
)

// programHunt is hunt -- COMMAND.
type programHunt struct {
	timeout  time.Duration
	parallel int
	world    worldFlags
}

type programHuntJSON struct {
	resultJSON
	Command     []string         `json:"command"`
	Seed        uint64           `json:"seed"`
	Runs        int64            `json:"runs"`
	Judged      int64            `json:"judged"`
	Interrupted bool             `json:"interrupted"`
	Flaky       bool             `json:"flaky"`
	Healthy     time.Duration    `json:"healthy_ns"`
	Timeout     time.Duration    `json:"timeout_ns"`
	Chances     int              `json:"chance_failures"`
	Tried       map[string]int64 `json:"tried,omitempty"`
	LeftOut     []string         `json:"left_out,omitempty"`
	Failure     string           `json:"failure,omitempty"`
	Hung        bool             `json:"hung,omitempty"`
	LastLines   []string         `json:"last_lines,omitempty"`
	Scenario    string           `json:"scenario_toml,omitempty"`
	File        string           `json:"file,omitempty"`
	Replay      string           `json:"replay,omitempty"`
}

// register adds the flags that only a program's hunt takes.
func (p *programHunt) register(flags *pflag.FlagSet) {
	flags.Var(durationFlag{&p.timeout}, "timeout", "a program that runs longer has hung (default 1m at first, then 5 healthy runs, 1s at least)")
	flags.IntVar(&p.parallel, "parallel", 1, "run this many copies of the program at once")
	p.world.register(flags)
}

func (p *programHunt) run(c *huntCommand, argv []string) error {
	options, err := p.options(c)
	if err := cmp.Or(err, c.outputs.check(programFiles(argv...)...)); err != nil {
		return err
	}
	ctx := interruptible()
	show, clearProgress := huntProgress()
	options.Progress = show
	outcome, noVerdict := programhunt.Hunt(ctx, argv, options)
	clearProgress()

	doc := programHuntJSON{
		Command: argv, Seed: options.Seed, Runs: outcome.Runs, Judged: outcome.Judged, Interrupted: ctx.Err() != nil,
		Flaky: errors.Is(noVerdict, hunt.ErrFlaky), Healthy: outcome.Healthy, Timeout: outcome.Timeout,
		Chances: outcome.Chances, Tried: map[string]int64{}, LeftOut: outcome.LeftOut,
	}
	for _, c := range outcome.Tried {
		doc.Tried[c.Name] = c.N
	}
	if f, ok := errors.AsType[*programhunt.Failure](cmp.Or(outcome.Failure, noVerdict)); ok {
		doc.Failure, doc.Hung, doc.LastLines = f.How, f.Hung, f.LastLines
	}
	result := programResult(doc, outcome, noVerdict)
	var saveErr error
	if s := outcome.Scenario; s.Name != "" {
		var file string
		file, saveErr = c.outputs.saveFinding(s)
		if saveErr == nil {
			doc.File, doc.Replay = file, zoneToRepeat(s)+runCommandLine(file, uptimeToRepeat(s), argv, p.world.words()...)
		}
		doc.Scenario, result.Cases = string(s.Marshal()), []report.Case{{Scenario: s, Command: doc.Replay, File: doc.File}}
	}
	for _, warning := range outcome.Warnings {
		warn(warning)
	}
	doc.resultJSON = newResultJSON(result)
	if c.out.json {
		saveErr = cmp.Or(printJSON(c.out, doc), saveErr)
	} else {
		printFinding(c.out, result)
	}
	return cmp.Or(saveErr, finish(c.out, &c.outputs, result))
}

func (p *programHunt) options(c *huntCommand) (programhunt.Options, error) {
	world, err := p.world.options()
	if err != nil {
		return programhunt.Options{}, err
	}
	healthy := c.options.Choice.Apply(scenario.Scenario{})
	options := programhunt.Options{
		Budget: hunt.Budget{Seed: c.options.Seed, Runs: c.options.Runs, For: c.options.For, Workers: p.parallel},
		Faults: c.choice.faults, Machine: healthy.Machine, World: world, Timeout: p.timeout,
	}
	if _, err := ptrace.Touched(healthy); err != nil {
		return options, err
	}
	if p.parallel < 1 {
		return options, errors.New("--parallel must be above 0")
	}
	if err := options.Check(); err != nil {
		return options, fmt.Errorf("--faults: %w", err)
	}
	return options, checkProgramMachine(c.options.Choice)
}

// zoneToRepeat keeps the zone with a finding on a date, which may mean nothing in another.
func zoneToRepeat(s scenario.Scenario) string {
	if zone := os.Getenv("TZ"); zone != "" && !s.Machine.Date.IsZero() {
		return "TZ=" + commandLine(zone) + " "
	}
	return ""
}

// uptimeToRepeat returns the keys for --machine, since run passes over the uptime of
// a file that is about the date too.
func uptimeToRepeat(s scenario.Scenario) string {
	if s.Machine.Uptime == 0 || s.Machine.Date.IsZero() && len(s.Faults) == 0 {
		return ""
	}
	return "uptime=" + text.Duration(s.Machine.Uptime)
}

func runCommandLine(file, machine string, argv []string, flags ...string) string {
	words := []string{"tickproof", "run", "--inject", asArgument(file)}
	if machine != "" {
		words = append(words, "--machine", machine)
	}
	return commandLine(slices.Concat(words, flags, []string{"--"}, argv)...)
}

func printFinding(out *printer, result *report.Result) {
	printStatements(out, result.Summary)
	for _, found := range result.Cases {
		out.raw("\n" + string(found.Scenario.Marshal()) + "\n")
		if found.Command != "" {
			out.line(plain, "To replay it:")
			out.line(bold, "  "+found.Command)
		}
	}
}
