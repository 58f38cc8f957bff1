package main

import (
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // Windows has no database of its own

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/trace"
)

// traceFlags say what a log does not say of itself.
type traceFlags struct {
	options trace.Options
	flags   *pflag.FlagSet
	names   []string
}

func (f *traceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.flags = flags
	named := func(name string) string {
		f.names = append(f.names, name)
		return name
	}
	flags.Uint64Var(&f.options.Frequency, named("frequency"), 0, "a log's counts per second (default estimated)")
	flags.IntVar(&f.options.CounterBits, named("counter-bits"), 0, "the width of a log's counter (default 64)")
	flags.IntVar(&f.options.TickBits, named("tick-bits"), 0, "the width of a log's tick (default 32)")
	flags.Var(&tickUnitFlag{options: &f.options}, named("tick-unit"), "what one unit of a log's tick is worth (default 1ms)")
	addDuration(cmd, &f.options.TickStep, named("tick-step"), "the most by which a log's tick lags (default 16.625ms)")
	flags.Var(wholeUnitFlag{durationFlag{&f.options.WallUnit}}, named("wall-unit"), "what one unit of a log's wall clock is worth (default guessed)")
	addDuration(cmd, &f.options.WallStep, named("wall-step"), "the most by which a log's wall clock lags (default 16.625ms)")
	flags.StringVar(&f.options.WallColumn, named("wall-column"), "", "a log's wall clock: a column's `name` or number, two as sec+nsec, or none")
	flags.StringVar(&f.options.CounterColumn, named("counter-column"), "", "the `name` or number of its counter, or monotonic clock")
	flags.StringVar(&f.options.TickColumn, named("tick-column"), "", "the `name` or number of its tick")
	flags.StringVar(&f.options.TickAfterColumn, named("tick-after-column"), "", "the `name` or number of its tick after the counter")
	flags.StringVar(&f.options.CoreColumn, named("core-column"), "", "the `name` or number of its core column")
	flags.StringVar(&f.options.DateOrder, named("date-order"), "", "the `order` in a log's dates such as 01/02/2024: dmy, mdy or ymd")
	flags.Var(&zoneFlag{options: &f.options}, named("zone"), "the zone of a log's dates, as Europe/Berlin or +08:00 (default UTC)")
	flags.IntVar(&f.options.Year, named("year"), 0, "the year in which a log begins, if its dates have none (default 2025)")
}

// A zoneFlag takes a name from the time zone database, or an offset.
type zoneFlag struct {
	options *trace.Options
	text    string
}

func (*zoneFlag) Type() string     { return "zone" }
func (f *zoneFlag) String() string { return f.text }

func (f *zoneFlag) Set(name string) (err error) {
	f.text = name
	if offset, err := time.Parse("-07:00", name); err == nil {
		_, east := offset.Zone()
		f.options.Zone = time.FixedZone(name, east)
		return nil
	}
	if f.options.Zone, err = time.LoadLocation(name); err != nil {
		return errors.New("give a name from the time zone database, such as Europe/Berlin, or an offset such as +08:00")
	}
	return nil
}

// A tickUnitFlag keeps a fraction of a nanosecond.
type tickUnitFlag struct {
	options *trace.Options
	text    string
}

func (*tickUnitFlag) Type() string     { return "duration" }
func (f *tickUnitFlag) String() string { return f.text }

func (f *tickUnitFlag) Set(unit string) error {
	f.text = unit
	return f.options.SetTickUnit(unit)
}

// A wholeUnitFlag refuses a fraction of a nanosecond, which it would lose.
type wholeUnitFlag struct{ durationFlag }

func (f wholeUnitFlag) Set(unit string) error {
	if exact, err := text.ParseNanoseconds(unit); err == nil && !exact.IsInt() {
		return errors.New("it must be a whole number of nanoseconds")
	}
	return f.durationFlag.Set(unit)
}

// open reads a trace or a scenario, and refuses these flags for a scenario.
func (f *traceFlags) open(name string) (replay.Input, error) {
	given := ""
	for _, flag := range f.names {
		if !f.flags.Changed(flag) {
			continue
		}
		given = flag
		if f.flags.Lookup(flag).Value.String() == "0" {
			return replay.Input{}, fmt.Errorf("--%s must be above 0", flag)
		}
	}
	input, err := replay.Open(name, f.options)
	if err == nil && input.Trace == nil && given != "" {
		err = fmt.Errorf("--%s is for traces, but %s is a scenario; set its [machine] instead", given, name)
	}
	return input, err
}
