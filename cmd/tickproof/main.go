// Tickproof shows whether a timer keeps its promises when clocks misbehave.
//
// Usage:
//
//	tickproof verify        the catalogue of faults against timers, as a table
//	tickproof hunt          random scenarios, until one breaks a timer
//	tickproof replay FILE   one scenario or trace, in detail
//	tickproof record        this machine's clocks, to a trace
//	tickproof doctor        are this machine's clocks sound?
//	tickproof list          scenarios, fault kinds and timers
//
// The exit status is 0 when every promise held, 1 when one was broken, and 2 for
// bad usage or input. Results go to standard output, progress to standard error.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/internal/text"
)

// errBroken ends a command whose output has already said what was broken.
var errBroken = errors.New("a promise was broken")

func main() {
	out := &printer{Writer: bufio.NewWriter(os.Stdout), colour: wantsColour(os.Stdout)}
	err := newRoot(out).Execute()
	switch err = cmp.Or(out.Flush(), err); {
	case errors.Is(err, errBroken):
		os.Exit(1)
	case err != nil:
		warn(strings.Replace(err.Error(), "no verdict: ", "", 1))
		os.Exit(2)
	}
}

func newRoot(out *printer) *cobra.Command {
	root := &cobra.Command{
		Use:   "tickproof",
		Short: "Show whether a timer keeps its promises when clocks misbehave",
		Long: `Show whether a timer keeps its promises when clocks misbehave.

Exit status: 0 when every promise held, 1 when one was broken, 2 for bad usage or input.`,
		Example: `  tickproof verify
  tickproof hunt --timer ogre
  tickproof replay q274323 --timer tickproof,clamp
  tickproof doctor`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&out.json, "json", false, "print JSON, for machines")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.PersistentPreRunE = refuseEmptyFlags
	cobra.EnableCommandSorting = false
	root.AddCommand(newVerify(out), newHunt(out), newReplay(out), newRecord(out), newDoctor(out), newList(out))
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// warn writes to standard error. The message may quote a user's file.
func warn(message string) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(message, "\t", "  ")), "\n")
	for i, line := range lines {
		lines[i] = text.Safe(line)
	}
	fmt.Fprintln(os.Stderr, "tickproof:", strings.Join(lines, "\n"))
}

// interruptible returns a context that the first Ctrl-C cancels, so that a
// command can keep what it has. A second one ends the program.
func interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	context.AfterFunc(ctx, stop)
	return ctx
}
