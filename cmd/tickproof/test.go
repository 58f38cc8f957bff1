package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/overlay"
	"github.com/tickproof/tickproof/internal/timepatch"
)

func newTest() *cobra.Command {
	return &cobra.Command{
		Use:   "test [go test's arguments]",
		Short: "Run go test, built so that package time can follow simulated machines",
		Long: `Run go test, built so that package time can follow simulated machines.

A test that calls Install or Do on a clock of package sim then makes time.Now, sleeps,
timers, tickers and contexts suffer that clock's faults, in its own synctest bubble only.
Other tests run as ever: to put a whole existing suite through faults, use hunt.

The arguments, the output and the exit status are those of go test. Nothing in the Go
installation is changed. The first run compiles the standard library again.`,
		Example: `  tickproof test ./...
  tickproof test -race -run TestExpiry ./cache`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && (args[0] == "-h" || args[0] == "--help") {
				return cmd.Help()
			}
			return goTest(args, cmd.ErrOrStderr())
		},
	}
}

const nothingInjected = `tickproof: no test called Install or Do on a sim.Clock, so nothing was injected into package time.
To put an existing suite through clock faults, on Linux:
    go test -c -o suite.test && tickproof hunt -- ./suite.test
`

func goTest(args []string, stderr io.Writer) error {
	// We outlive a signal, to remove the patch once go has done with it.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, stopSignals()...)

	scratch, err := os.MkdirTemp("", "tickproof-test-")
	if err == nil {
		scratch, err = filepath.Abs(scratch)
	}
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is only scratch

	cmd, err := overlay.GoTest(scratch, args)
	if err != nil {
		return err
	}
	witness := filepath.Join(scratch, "used")
	cmd.Env = append(cmd.Env, timepatch.WitnessVariable+"="+witness)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // on Windows this fails, and the console has told go already
		}
	}()
	err = cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return &exitError{status: exit.ExitCode()}
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(witness); err != nil && overlay.RunsTests(args) {
		_, _ = io.WriteString(stderr, nothingInjected) // the status stays go's
	}
	return nil
}
