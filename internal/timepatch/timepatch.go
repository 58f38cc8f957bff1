// Package timepatch reaches what tickproof test adds to package time, by which a
// goroutine in a synctest bubble can have a simulated machine's clocks.
//
// It builds without the patch too. Every goroutine then keeps true time, and only
// [Install], [Door] and [Gate] may not be called.
package timepatch

import (
	"os"
	"sync"
	"time"
)

// These are aliases, because the patch declares the same types and cannot import ours.
type (
	// A Host is what a goroutine runs on. If it is not a [Machine], it has true time.
	Host = interface {
		// Hold is called when a goroutine wakes, and returns once it may run.
		Hold()
	}

	// A Machine answers the calls of package time.
	Machine = interface {
		Host
		Now() time.Time
		// Stamp returns what the machine showed at a true time. It may not block.
		Stamp(trueTime time.Time) time.Time
		Sleep(time.Duration)
		NewTimer() (<-chan time.Time, Timer)
		AfterFunc(func()) Timer
	}

	// A Timer stands behind a time.Timer or a time.Ticker. It begins stopped.
	Timer = interface {
		Start(d, period time.Duration) (wasPending bool)
		Stop() (wasPending bool)
	}
)

type additions interface {
	TickproofTrueNow() time.Time
	TickproofCurrent() Machine
	TickproofOwn() Host
	TickproofSetOwn(Host)
	TickproofInstall(Machine) bool
	TickproofDoor() func(func())
	TickproofGate(func() time.Time) *time.Timer
}

var patch, _ = any(time.Sunday).(additions)

// Applied reports whether this build has the patch.
func Applied() bool { return patch != nil }

// TrueTime is the host of a goroutine that no installed machine reaches.
var TrueTime Host = trueTime{}

type trueTime struct{}

func (trueTime) Hold() {}

// TrueNow is [time.Now] by true time.
func TrueNow() time.Time {
	if patch == nil {
		return time.Now()
	}
	return patch.TickproofTrueNow()
}

// TrueAfterFunc is [time.AfterFunc] by true time. f has no host of its own.
func TrueAfterFunc(d time.Duration, f func()) *time.Timer {
	defer Move(Move(TrueTime))
	return time.AfterFunc(d, f)
}

// Current returns the machine that package time shows the caller, or nil for true time.
func Current() Machine {
	if patch == nil {
		return nil
	}
	return patch.TickproofCurrent()
}

// Own returns the caller's host. It is nil if the caller has the installed machine.
func Own() Host {
	if patch == nil {
		return nil
	}
	return patch.TickproofOwn()
}

// Move gives a host to the caller, and to the goroutines that it starts from now on.
func Move(to Host) (from Host) {
	if patch == nil {
		return nil
	}
	from = patch.TickproofOwn()
	patch.TickproofSetOwn(to)
	return from
}

// Install gives m to the goroutines of this bubble that have no host. It reports
// false if the bubble has one already.
func Install(m Machine) bool { return patch.TickproofInstall(m) }

// Door returns a way for a goroutine outside the caller's bubble to call a function
// inside it. That function may not block.
func Door() (enter func(f func())) { return patch.TickproofDoor() }

// Gate returns a stopped timer of true time, which sends what value returns. Go
// puts a timer's send off until someone tries to receive, so value learns of that.
// It may not block.
func Gate(value func() time.Time) *time.Timer { return patch.TickproofGate(value) }

// WitnessVariable names the file by which tickproof test learns that a test used the patch.
const WitnessVariable = "TICKPROOF_TEST_WITNESS"

// Witness makes that file. Its name differs for each run, and go test notes which
// variables a test reads, so such a test never has its result from the cache.
var Witness = sync.OnceFunc(func() {
	if name := os.Getenv(WitnessVariable); name != "" {
		_ = os.WriteFile(name, nil, 0o600) // under -exec the test may be on another machine
	}
})
