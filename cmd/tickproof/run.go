package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

// As a shell has them.
const (
	statusNotExecutable = 126
	statusNotFound      = 127
)

type runCommand struct {
	inject []string
	name   string
	choice choiceFlags
	world  worldFlags
}

func newRun() *cobra.Command {
	c := &runCommand{}
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a program under clock faults",
		Long: `Run a program, unedited, on a machine that suffers the faults of a scenario. Its threads and
children see them too, and nothing else does. This needs linux/amd64, but no privileges.
A run inside a run or a hunt starts another machine, which shares true time with the first.

The exit status is the program's. It is 125 if tickproof failed, 126 if the program could
not be executed, and 127 if it was not found.`,
		Example: `  tickproof run --inject 'leap clock=wall at=2s by=-1h' -- ./server
  tickproof run --inject seed-1-run-4.toml -- make test
  tickproof run --date 2038-02-01 -- ./server
  tickproof run --skip-idle -- sleep 1d
  tickproof run --name db -- ./server
  go test -count=1 -exec "tickproof run --inject $PWD/step.toml --" ./...`,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringArrayVar(&c.inject, "inject", nil, "the `scenario`: a file, a name from the catalogue, or one fault on one line; repeat it to add faults")
	cmd.Flags().StringVar(&c.choice.machine, "machine", "", "set the machine's date or uptime, by `keys` as in uptime=49d")
	cmd.Flags().StringVar(&c.name, "name", "", "give the machine a `name`, for inject, heal and a fault's key on")
	c.choice.registerDate(cmd)
	c.world.register(cmd.Flags())
	complete(cmd, "inject", completeScenarios)
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		if len(argv) == 0 || len(c.inject) == 0 && !c.choice.setsMachine() && c.name == "" && !c.world.skipIdle {
			return errUsage(cmd, "a scenario and a command, as in run --inject 'leap clock=wall by=-1h' -- date")
		}
		return c.run(argv)
	}
	return cmd
}

func (c *runCommand) run(argv []string) error {
	if c.name != "" {
		if err := text.CheckName(c.name); err != nil {
			return fmt.Errorf("--name: %w", err)
		}
	}
	options, err := c.world.options()
	if err != nil {
		return err
	}
	s, err := scenarioForRun(c.inject, c.choice)
	if err != nil {
		return err
	}
	err = ptrace.Exec(c.name, s, options, argv)
	switch _, refused := errors.AsType[*faults.Error](err); {
	case errors.Is(err, ptrace.ErrNotFound):
		return &exitError{statusNotFound, err}
	case errors.Is(err, ptrace.ErrNotExecutable):
		return &exitError{statusNotExecutable, err}
	case refused:
		return fmt.Errorf("%s: %w", strings.Join(c.inject, ", "), err)
	}
	return err
}

func scenarioForRun(inject []string, flags choiceFlags) (scenario.Scenario, error) {
	s, err := replay.ForProgram(inject, trace.Options{Warn: warn})
	if err != nil {
		return s, err
	}
	choice, err := flags.parse()
	return choice.Apply(s), cmp.Or(err, checkProgramMachine(choice))
}

// checkProgramMachine refuses keys that would do nothing. In a file they are
// passed over, since the same file may be meant for timers too.
func checkProgramMachine(choice scenario.Choice) error {
	if m := choice.Apply(scenario.Scenario{}).Machine; m != (source.Machine{Date: m.Date, Uptime: m.Uptime}) {
		return errors.New("--machine can set only the date and the uptime of a real program's machine")
	}
	return nil
}

// worldFlags are those that run and a program's hunt share.
type worldFlags struct {
	keepReal []string
	skipIdle bool
}

func (f *worldFlags) register(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.keepReal, "keep-real", nil, "a `list` of what keeps the real clocks: file-times, io_uring")
	flags.BoolVar(&f.skipIdle, "skip-idle", false, "jump to the next deadline when every thread is waiting; a process outside is not waited for")
}

func (f *worldFlags) options() (ptrace.Options, error) {
	options := ptrace.Options{SkipIdle: f.skipIdle}
	for _, name := range f.keepReal {
		switch strings.TrimSpace(name) {
		case "file-times":
			options.RealFileTimes = true
		case "io_uring":
			options.RealIOURing = true
		default:
			return options, fmt.Errorf("--keep-real takes file-times and io_uring, not %s", text.Quote(name))
		}
	}
	return options, nil
}

// words returns the flags again, for a command line that repeats a run.
func (f *worldFlags) words() (words []string) {
	if len(f.keepReal) > 0 {
		words = append(words, "--keep-real", strings.Join(f.keepReal, ","))
	}
	if f.skipIdle {
		words = append(words, "--skip-idle")
	}
	return words
}
