package main

import (
	"context"
	"strings"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/verify"
)

// detail is what runs keep beside their verdicts. Each costs time at every read.
type detail struct{ timelines, curves bool }

// runAll takes each timer through the input. A run that gives no verdict keeps its
// cause, and does not stop the others; cancelling ctx does.
func runAll(ctx context.Context, input replay.Input, timers []chosen, keep detail) report.Case {
	c := newCase(input)
	for _, timer := range timers {
		run := report.Run{Timer: timer.Name, Baseline: timer.baseline}
		verdict, err := verify.Verdict{}, ctx.Err()
		observe := attach(&run, input, keep)
		if err == nil {
			verdict, err = input.Follow(timer.Subject, observe)
		}
		switch {
		case err == nil:
			run.Verdict = verdict
		case ctx.Err() != nil:
			run.NoVerdict = "it was interrupted"
		default:
			run.NoVerdict = causeOf(err)
		}
		c.Runs = append(c.Runs, run)
	}
	if keep.curves && len(timers) > 0 && ctx.Err() == nil {
		c.Clocks = report.WatchClocks(input)
	}
	return c
}

// attach gives a run what it is to keep, and returns the function that fills that in, or nil.
func attach(run *report.Run, input replay.Input, keep detail) func(verify.Reading) {
	if keep == (detail{}) {
		return nil
	}
	if keep.timelines {
		run.Timeline = input.NewTimeline()
	}
	if keep.curves {
		run.Curve = new(report.Curve)
	}
	return func(r verify.Reading) {
		if keep.timelines {
			run.Timeline.Observe(r)
		}
		if keep.curves {
			run.Curve.Observe(r)
		}
	}
}

// causeOf returns why there is no verdict, without saying that there is none.
func causeOf(err error) string {
	return strings.Replace(err.Error(), verify.ErrNoVerdict.Error()+": ", "", 1)
}
