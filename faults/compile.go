package faults

import (
	"reflect"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/internal/timeline"
)

func init() { timeline.Compiler = compile }

func compile(m timeline.Machine, faults ...Fault) (*timeline.Timeline, error) {
	p := plan{Builder: timeline.NewBuilder(m)}
	var unseen []*Error
	for i, f := range faults {
		if f == nil {
			return nil, &Error{Index: i, Kind: "nil", Reason: "it is no fault"}
		}
		p.current, p.End = Error{Index: i, Kind: f.Kind()}, arith.Forever
		if e, ok := f.(endedFault); ok {
			f, p.End = e.Ended()
		}
		if p.suffers(field[string](f, "On")) {
			if limit := p.checkLimits(f); limit != nil {
				unseen = append(unseen, &Error{Index: i, Kind: f.Kind(), Reason: limit.Reason})
			}
			f.install(&p)
		}
		if p.err != nil {
			return nil, p.err
		}
	}
	if err := p.checkOverlap(); err != nil {
		return nil, err
	}
	if len(unseen) > 0 && len(unseen) == len(faults) {
		return nil, unseen[0]
	}
	return p.Build(), nil
}

// An endedFault is one that a running machine was healed of.
type endedFault interface {
	Ended() (f Fault, at time.Duration)
}

// field returns a field that several kinds have, or zero if f's kind does not.
func field[T any](f Fault, name string) (value T) {
	if v := reflect.Indirect(reflect.ValueOf(f)).FieldByName(name); v.IsValid() {
		value, _ = reflect.TypeAssert[T](v)
	}
	return value
}

// suffers reports whether a fault with this On is the machine's.
func (p *plan) suffers(on string) bool {
	if on == "" {
		return true
	}
	if err := text.CheckName(on); err != nil {
		p.refuse("on", "is wrong: "+err.Error())
	}
	if !p.HasNames {
		p.refuse("on", "is "+text.Quote(on)+", but only programs under run and hunt have named machines; leave it out")
	}
	return on == p.Name
}

// checkLimits refuses what the client cannot suffer, or returns the limit if the
// client just would not see it.
func (p *plan) checkLimits(f Fault) (unseen *timeline.Limit) {
	ofTheTick := field[Clock](f, "Clock") == Tick
	switch limit := p.Limit(f.Kind(), ofTheTick); {
	case limit == nil || limit.Unseen:
		return limit
	case limit.Tick && ofTheTick:
		p.refuse("clock", "is tick, but "+limit.Reason+"; write counter or wall")
	default:
		p.refuse("", limit.Reason)
	}
	return nil
}
