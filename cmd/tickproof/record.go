package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/trace"
)

type recordCommand struct {
	out     *printer
	outputs outputs
	inject  injection
	options trace.RecordOptions
}

func newRecord(out *printer) *cobra.Command {
	c := &recordCommand{out: out, options: trace.RecordOptions{For: 10 * time.Second, Every: time.Millisecond}}
	cmd := &cobra.Command{
		Use:   "record -o FILE",
		Short: "Record this machine's clocks to a trace",
		Long: `Record this machine's clocks to a trace, for tickproof replay.

The trace is written as it goes, so it is readable however the recording ends.`,
		Example: `  tickproof record -o machine.csv --for 10m --hop-cores
  tickproof record -o leap.csv --inject q274323`,
		Args: takes(0, "only flags, as in record -o FILE"),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Flags().Changed("for")) },
	}
	c.outputs.register(cmd, "the `file` to write", false)
	c.inject.register(cmd)
	addDuration(cmd, &c.options.For, "for", "stop after this much real time")
	addDuration(cmd, &c.options.Every, "every", "the time between samples")
	cmd.Flags().BoolVar(&c.options.HopCores, "hop-cores", false, "take each sample on the next core")
	return cmd
}

func (c *recordCommand) run(lengthGiven bool) error {
	path := c.outputs.file
	if path == "" {
		return errors.New("record needs a file to write; add -o FILE")
	}
	if err := c.outputs.check(c.inject.name); err != nil {
		return err
	}
	ctx := interruptible()
	clocks, err := c.inject.open(&c.options.For, lengthGiven)
	if err != nil {
		return err
	}
	c.options.Injected, c.options.BeforeSample = clocks.injected, clocks.beginRead
	if isTerminal(os.Stderr) {
		warn("recording for " + text.Duration(c.options.For) + "; Ctrl-C stops sooner")
	}
	file := &lazyFile{path: path, force: c.outputs.force}
	rows, err := trace.Record(ctx, file, clocks.Source, c.options)
	if err = cmp.Or(err, file.Close()); err != nil {
		return fmt.Errorf("%w (after %s)", err, count(rows, "row"))
	}
	if c.out.json {
		return printJSON(c.out, recordJSON{path, rows})
	}
	warn(fmt.Sprintf("recorded %s to %s", count(rows, "row"), path)) // the trace may be on standard output
	return nil
}

// A lazyFile is created by its first write, so that a recording that cannot
// start neither leaves a file nor empties one.
type lazyFile struct {
	path  string
	force bool
	file  *os.File
}

func (f *lazyFile) Write(p []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = create(f.path, f.force); err != nil {
			return 0, err
		}
	}
	return f.file.Write(p)
}

func (f *lazyFile) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
