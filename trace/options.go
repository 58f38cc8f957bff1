package trace

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/logformat"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
)

// Options say what a file does not. A field that is not zero overrides the
// file's own header, with a warning if the two differ.
type Options struct {
	Frequency             uint64        // default: from the column's unit, or estimated from the first rows
	CounterBits, TickBits int           // default 64 and 32, or 64 for a GetTickCount64 column
	TickUnit, TickStep    time.Duration // default 1 ms and 16.625 ms
	WallUnit, WallStep    time.Duration // default: from the column's name or values, and 16.625 ms

	// The columns, where their names are not among the usual ones. Each is a name,
	// a number from 1, or two of those with + between, for seconds and their fraction
	// or a day and its time. With "none", the log is read without that column.
	CounterColumn, TickColumn, TickAfterColumn, CoreColumn, WallColumn string

	// What a log's dates leave unsaid.
	DateOrder string         // "dmy", "mdy" or "ymd", for a date such as 01/02/2024; default: the one that fits every date
	Zone      *time.Location // default UTC
	Year      int            // of the first row; default 2025

	Warn func(string) // nil drops warnings

	// OptionName says what messages call a field of Options, such as "TickBits".
	// If it is nil, they say "Options.TickBits".
	OptionName func(field string) string

	exactTickUnit *big.Rat // in nanoseconds, if that is no whole number
}

// SetTickUnit sets the tick's unit from text such as "69.841ns". Unlike the
// field TickUnit, it keeps a fraction of a nanosecond. The reader then gives the
// tick in nanoseconds.
func (o *Options) SetTickUnit(unit string) (err error) {
	o.TickUnit, o.exactTickUnit, err = parseUnit(unit)
	return err
}

// parseUnit returns a whole number of nanoseconds, or else 1 ns and the exact number.
func parseUnit(unit string) (whole time.Duration, exact *big.Rat, err error) {
	if exact, err = text.ParseNanoseconds(unit); err != nil {
		return 0, nil, err
	}
	switch {
	case exact.Sign() <= 0:
		return 0, nil, fmt.Errorf("the unit %s is not above 0", text.Quote(unit))
	case exact.IsInt():
		return time.Duration(exact.Num().Int64()), nil, nil
	case !exact.Num().IsUint64() || !exact.Denom().IsUint64():
		return 0, nil, fmt.Errorf("the unit %s has too many digits", text.Quote(unit))
	}
	return time.Nanosecond, exact, nil
}

func (o *Options) name(field string) string {
	if o.OptionName == nil {
		return "Options." + field
	}
	return o.OptionName(field)
}

func (o *Options) warn(warning string) {
	if o.Warn != nil {
		o.Warn(warning)
	}
}

func (o *Options) forLog(p *preamble) logformat.Options {
	return logformat.Options{
		Columns: [...]string{
			logformat.Wall: o.WallColumn, logformat.Tick: o.TickColumn, logformat.Counter: o.CounterColumn,
			logformat.TickAfter: o.TickAfterColumn, logformat.Core: o.CoreColumn,
		},
		Counts: o.Frequency != 0, DateOrder: o.DateOrder, Zone: o.Zone, Year: o.Year,
		Warn: o.warn, Name: o.name, Comment: p.add,
	}
}

// check refuses the options that no setting of a trace stands for.
func (o *Options) check() error {
	switch {
	case o.WallUnit < 0:
		return fmt.Errorf("%s is %v; give %s", o.name("WallUnit"), o.WallUnit, wantDuration)
	case !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, o.DateOrder):
		return fmt.Errorf("%s is %s; give dmy, mdy or ymd", o.name("DateOrder"), text.Quote(o.DateOrder))
	case o.Year != 0 && (o.Year < 1000 || o.Year > 9999):
		return fmt.Errorf("%s is %d; give four digits", o.name("Year"), o.Year)
	}
	return nil
}

// override returns what a file says of itself, under the options.
func (o *Options) override(file settings, name string) (settings, error) {
	given := settings{Header{Frequency: o.Frequency, WallStep: o.WallStep, Traits: source.Traits{
		CounterBits: o.CounterBits, TickBits: o.TickBits, TickUnit: o.TickUnit, TickStep: o.TickStep,
	}}, o.exactTickUnit}
	own := file.list()
	for i, s := range given.list() {
		value, old := s.get(), own[i].get()
		if value == "" || value == old {
			continue
		}
		if own[i].set(value) != nil {
			return file, fmt.Errorf("%s: %s is %s; give %s", name, o.name(s.option), value, s.want)
		}
		if old != "" {
			o.warn(fmt.Sprintf("%s: %s %s overrides the trace's own %s", name, o.name(s.option), value, old))
		}
	}
	return file, nil
}
