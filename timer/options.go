package timer

// An Option changes how [New] or [NewClock] reads its source.
type Option func(*options)

type options struct {
	fast         bool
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

// FastPath skips the check against the tick while the counter has advanced since
// the previous read, and is less than [Window] past the last check. After 256
// reads it checks all the same. The bound grows by twice the window. A [Clock]
// knows no previous read, and has exceptions of its own.
//
// The exception to the contract: a counter that has lost more than two windows
// since the last check, yet still looks like that, gives a late reading. It may
// have stalled through an idle gap, or be crawling. The next checked read is
// within the bound again.
//
// After a correction the fast path stays off until the counter has behaved for
// 10 s. The option is ignored when pinning, and for counters under 56 bits.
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
// be safe for concurrent use.
func OnCorrection(f func(Correction)) Option { return func(o *options) { o.onCorrection = f } }
