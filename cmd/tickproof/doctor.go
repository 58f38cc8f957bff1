package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/doctor"
)

type doctorCommand struct {
	out     *printer
	inject  injection
	options doctor.Options
}

func newDoctor(out *printer) *cobra.Command {
	c := &doctorCommand{out: out, options: doctor.Options{For: 3 * time.Second}}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Tell whether this machine's clocks are sound",
		Long: `Watch this machine's clocks on every core, and tell whether they can be trusted.

The exit status is 1 if they cannot, and 2 if the tick moved too little to tell.`,
		Example: `  tickproof doctor
  tickproof doctor --for 1m --json
  tickproof doctor --inject q274323`,
		Args: takes(0, "only flags"),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Flags().Changed("for")) },
	}
	c.inject.register(cmd)
	addDuration(cmd, &c.options.For, "for", "stop after this much real time")
	return cmd
}

func (c *doctorCommand) run(lengthGiven bool) error {
	ctx := interruptible()
	clocks, err := c.inject.open(&c.options.For, lengthGiven)
	if err != nil {
		return err
	}
	c.options.BeforeSample = clocks.beginRead
	report, err := doctor.Examine(ctx, clocks.Source, c.options)
	if err != nil {
		return err
	}
	if clocks.injected != "" {
		report.Notes = append(report.Notes, "The faults of "+clocks.injected+" were injected into the real clocks.")
	}
	if err := c.print(report); err != nil || report.Sound {
		return err
	}
	if !report.Judged {
		return errors.New("no verdict: the tick hardly moved; watch for longer, with --for")
	}
	return errBroken
}

func (c *doctorCommand) print(report doctor.Report) error {
	if c.out.json {
		return printJSON(c.out, report)
	}
	c.out.pairs(report.Facts())
	c.out.blank()
	for _, note := range report.Notes {
		c.out.paragraph(plain, "note: ", note)
	}
	for _, problem := range report.Problems {
		c.out.paragraph(bad, "problem: ", problem)
	}
	verdict := bad
	if report.Sound {
		verdict = good
	}
	c.out.paragraph(verdict, "verdict: ", report.Verdict)
	return nil
}
