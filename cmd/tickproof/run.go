package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

// As a shell has them.
const (
	statusNotExecutable = 126
	statusNotFound      = 127
)

func newRun(out *printer) *cobra.Command {
	var inject []string
	var choice choiceFlags
	cmd := &cobra.Command{
		Use:   "run --inject SCENARIO -- COMMAND...",
		Short: "Run a program under clock faults",
		Long: `Run a program, unedited, under the faults of a scenario. Its threads and children see them
too, and nothing else does. This needs linux/amd64, but no privileges.

The exit status is the program's. It is 125 if tickproof failed, 126 if the program could
not be executed, and 127 if it was not found.`,
		Example: `  tickproof run --inject 'leap clock=wall at=2s by=-1h' -- ./server
  tickproof run --inject seed-1-run-4.toml -- make test
  tickproof run --machine date=2038-01-19T03:14:00Z -- ./server
  go test -count=1 -exec "tickproof run --inject $PWD/step.toml --" ./...`,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringArrayVar(&inject, "inject", nil, "the `scenario`: a file, a name from the catalogue, or one fault on one line; repeat it to add faults")
	cmd.Flags().StringVar(&choice.machine, "machine", "", "set the machine's date or uptime, by `keys` as in uptime=49d")
	complete(cmd, "inject", completeScenarios)
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		switch {
		case len(argv) == 0 || len(inject) == 0 && choice.machine == "":
			return errUsage(cmd, "a scenario and a command, as in run --inject 'leap clock=wall by=-1h' -- date")
		case out.json:
			return errors.New("run has no --json: the output is the program's")
		}
		s, err := scenarioForRun(inject, choice)
		if err != nil {
			return err
		}
		err = ptrace.Exec(s, argv)
		switch _, refused := errors.AsType[*faults.Error](err); {
		case errors.Is(err, ptrace.ErrNotFound):
			return &exitError{statusNotFound, err}
		case errors.Is(err, ptrace.ErrNotExecutable):
			return &exitError{statusNotExecutable, err}
		case refused:
			return fmt.Errorf("%s: %w", strings.Join(inject, ", "), err)
		}
		return err
	}
	return cmd
}

func scenarioForRun(inject []string, flags choiceFlags) (s scenario.Scenario, err error) {
	for _, name := range inject {
		input, err := replay.Open(name, trace.Options{Warn: warn})
		if err != nil {
			return s, err
		}
		m := input.Scenario.Machine
		s.Machine = source.Machine{Date: cmp.Or(s.Machine.Date, m.Date), Uptime: cmp.Or(s.Machine.Uptime, m.Uptime)}
		s.Faults = append(s.Faults, input.Scenario.Faults...)
	}
	choice, err := flags.parse()
	return choice.Apply(withoutIdleUptime(s)), cmp.Or(err, checkProgramMachine(choice))
}

// withoutIdleUptime leaves the counter alone in a scenario about the date. Most
// have an uptime in passing, and to honour it would stop every read of the counter.
func withoutIdleUptime(s scenario.Scenario) scenario.Scenario {
	aboutDate := s
	aboutDate.Machine.Uptime = 0
	if touched, _ := ptrace.Touched(aboutDate); len(touched) > 0 && !slices.Contains(touched, timeline.Counter) {
		return aboutDate
	}
	return s
}

// checkProgramMachine refuses keys that would do nothing. In a file they are
// passed over, since the same file may be meant for timers too.
func checkProgramMachine(choice scenario.Choice) error {
	if m := choice.Apply(scenario.Scenario{}).Machine; m != (source.Machine{Date: m.Date, Uptime: m.Uptime}) {
		return errors.New("--machine can set only the date and the uptime of a real program's machine")
	}
	return nil
}
