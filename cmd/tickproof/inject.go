package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
)

func newInject(out *printer) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inject NAME FAULT...",
		Short: "Add faults to a machine that is running",
		Long: `Add faults to the machine that run --name NAME started. Each FAULT is one fault on one line, a
scenario file or a name from the catalogue. Its at counts from now.

It returns once they are in force, and prints each as it was placed, in the form of run --inject.`,
		Example: `  tickproof inject db 'leap clock=wall by=-1h'
  tickproof inject db 'suspend for=10s'`,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) < 2 {
			return errUsage(cmd, "a machine's name and a fault, as in inject db 'leap clock=wall by=-1h'")
		}
		name := args[0]
		s, err := faultsToInject(name, args[1:])
		if err != nil {
			return err
		}
		placed, err := ptrace.Inject(name, s)
		if err != nil {
			return err
		}
		for _, line := range placed {
			out.raw(line + "\n")
		}
		return nil
	}
	return cmd
}

func faultsToInject(name string, sources []string) (scenario.Scenario, error) {
	if err := text.CheckName(name); err != nil {
		return scenario.Scenario{}, err
	}
	s, err := replay.ForProgram(sources, trace.Options{Warn: warn})
	switch {
	case err != nil:
		return s, err
	case len(s.Faults) == 0:
		return s, errors.New("there is no fault to inject; a running machine's date is changed by a leap")
	case !s.Machine.Date.IsZero() || s.Machine.Uptime != 0:
		warn("the scenario's date and uptime are passed over, since the machine is running")
	}
	return s, nil
}

func newHeal() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "heal NAME",
		Short: "End the faults of a machine that is running",
		Long: `End the faults of the machine that run --name NAME started, and step its date to the true one.
Its counter goes on from where it is.`,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errUsage(cmd, "a machine's name, as in heal db")
		}
		if err := text.CheckName(args[0]); err != nil {
			return err
		}
		return ptrace.Heal(args[0])
	}
	return cmd
}
