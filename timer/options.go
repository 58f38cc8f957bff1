package timer

import "github.com/tickproof/tickproof/source"

// An Option changes how [New] or [NewClock] reads its source.
type Option func(*options)

type options struct {
	fast, exact  bool
	pin          bool
	core         *int // nil for the lowest allowed
	onCorrection func(Correction)
}

func gather(opts []Option) options {
	var o options
	for _, apply := range opts {
		if apply != nil {
			apply(&o)
		}
	}
	return o
}

// usualOptions are those of Start and Now.
func usualOptions(src source.Source) Option {
	exact := src.Traits().CoarseTick()
	return func(o *options) { o.fast, o.exact = true, exact }
}

// Exact follows an honest counter to the count, and after a fault of the counter
// finds its way back to true time. Bound grows by one tick step.
//
// Without it, the timer may bend an honest counter by up to 0.1%, and stays up to
// a tick step off after a correction. Neither shows unless the tick is coarse.
func Exact() Option { return func(o *options) { o.exact = true } }

// FastPath makes most reads cheaper, by leaving out the full check of one clock
// against the other. Bound grows by twice [Window].
//
// Where the tick is coarse, a read within a millisecond of the last check only makes
// sure that the tick has not moved. Where it is fine, a read takes the tick alone, with
// two exceptions to the contract:
//
//   - In a burst of reads, a [Timer] takes the counter alone, for as long as that
//     has advanced and is within Window of the last check, and for at most 256
//     reads. A counter that has lost more than two windows, yet still looks like
//     that, gives a late reading. It may have stalled through an idle gap.
//   - On a source with a CostlyTick, such as the system's, a [Clock] records only
//     one reading in each Window, so that cores need not contend. If the tick itself
//     steps back by less than that, so does the Clock, as time.Now would.
//
// A step back of the tick is measured from the last check, up to 100 ms before. A
// Clock also asks for the date only once in 5 ms.
//
// The fast path stays off for 10 s after a correction, and after a step back of
// the tick until that is undone. The option is ignored when pinning, and for
// counters under 56 bits.
func FastPath() Option { return func(o *options) { o.fast = true } }

// PinLowest makes each read on the lowest core that the process may use. See
// [PinTo].
func PinLowest() Option { return func(o *options) { o.pin, o.core = true, nil } }

// PinTo makes each read on the given core, and then restores the thread's mask.
// It costs microseconds a read, and the contract holds without it: it only
// spares the corrections when cores disagree. The source must be a
// [source.Pinner] that allows the core. If a pin is refused later, the read
// goes ahead unpinned and [Stats] counts it.
func PinTo(core int) Option { return func(o *options) { o.pin, o.core = true, &core } }

// OnCorrection has f called for each correction, just before the read that made
// it returns. No lock is held: f may read the timer, and for a [Clock] it must
// be safe for concurrent use. Corrections that are made while f is running are
// only counted in [Stats].
func OnCorrection(f func(Correction)) Option { return func(o *options) { o.onCorrection = f } }
