// Tickproof shows what timers and programs do when clocks misbehave.
//
// Usage:
//
//	tickproof verify            the catalogue of faults against timers, as a table
//	tickproof hunt              random scenarios, until one breaks a timer or a program
//	tickproof test              go test, built so that package time can be simulated
//	tickproof run -- COMMAND    a Linux program, under clock faults
//	tickproof inject NAME ...   more faults for a running machine; heal ends them
//	tickproof replay FILE       one scenario or trace, in detail
//	tickproof record            this machine's clocks, to a trace
//	tickproof doctor            are this machine's clocks sound?
//	tickproof list              scenarios, fault kinds and timers
//
// The exit status is 0 when every promise held, 1 when one was broken, and 2 for
// no verdict, bad usage or bad input. The commands test and run pass on the status
// of what they ran. Results go to standard output, progress to standard error.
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

func main() {
	out := &printer{Writer: bufio.NewWriter(os.Stdout), colour: wantsColour(os.Stdout)}
	cmd, err := newRoot(out).ExecuteC()
	exit := exitOf(cmd, cmp.Or(out.Flush(), err))
	if exit.cause != nil {
		warn(exit.cause.Error())
	}
	os.Exit(exit.status)
}

func newRoot(out *printer) *cobra.Command {
	root := &cobra.Command{
		Use:   "tickproof",
		Short: "Show what timers and programs do when clocks misbehave",
		Long: `Show what timers and programs do when clocks misbehave.

Exit status: 0 when every promise held, 1 when one was broken, 2 for no verdict, bad usage
or bad input. The commands test and run pass on the status of what they ran.`,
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
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprint(".FlagUsagesWrapped ", columns, " ")))
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("For a timer, in Go or any language:", newVerify(out), newHunt(out))
	group("For Go code that calls time.Now:", newTest())
	group("For any Linux program (see also hunt -- COMMAND):", withoutJSON(out, newRun(), newInject(out), newHeal())...)
	group("For a machine, or a log of its clocks:", newDoctor(out), newRecord(out), newReplay(out))
	root.AddCommand(newList(out))
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
	}
	return root
}

// withoutJSON keeps that flag out of the commands' help, and refuses it.
func withoutJSON(out *printer, commands ...*cobra.Command) []*cobra.Command {
	for _, cmd := range commands {
		cmd.Flags().BoolVar(&out.json, "json", false, "")
		cmd.Flags().Lookup("json").Hidden = true
		cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
			if out.json {
				return errors.New(cmd.Name() + " has no --json")
			}
			return nil
		}
	}
	return commands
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
