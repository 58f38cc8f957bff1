// Package timer measures time finely, never goes backwards, and stays within a
// stated distance of true time whatever the hardware does.
//
//	start := timer.Now()          // was time.Now()
//	elapsed := timer.Since(start) // was time.Since(start)
//
// [Now], [Since] and [Until] stand in for their namesakes in package time. They
// are safe for concurrent use, never wait for another goroutine, and do not
// allocate. A [Timer], from [Start], is cheaper still, and belongs to one goroutine.
//
// A machine has two clocks to measure by. The counter is fine and cheap, but on
// faulty hardware it leaps, stalls, drifts or differs between cores. The tick may
// be coarse, but is trusted: it is sound if it never steps back, and lags true
// time by at most its step. The timer checks one against the other, and each time
// that they disagree it makes a correction, which [Stats] counts.
//
// # Contract
//
//   - Monotonic, always: no reading is negative or below an earlier one, and no
//     read panics or waits for a clock.
//   - Bounded and live, while the tick is sound, whatever the counter does: a
//     reading is within Bound of true time. That is two steps of the tick and 5 µs,
//     and a little more with [Exact] or [FastPath].
//   - Smooth, while the counter is also honest to 500 ppm: any interval is right
//     within 0.2% + 2 counts + 2 µs, and there is no correction.
//   - Recovers, if reads are at most 1 ms apart and the tick's step is at most
//     20 ms: smooth again 3 s after a leap of the counter, within 1% 10 s after a
//     stall, and within 2% 10 s after its rate changes up to threefold.
//
// [FastPath], which Start and Now use, states its own exceptions.
//
// # A lying tick
//
// A tick that stalls or leaps forward looks like a faulty counter, so the timer
// follows it. A leap that both clocks share cannot be seen.
//
//  1. The timer does not stand still to wait out a jump of over 1 s.
//  2. A tick that reads lower is crossed by the counter. Beside an honest counter,
//     a dip that comes back in one piece leaves the reading within Bound and two
//     counts, however often it comes.
//  3. Spikes of the tick, and steps of both clocks, that are under 1 s and are
//     undone in one piece do not add up, but for the counter's drift.
//  4. Beyond that, each lie can cost its own size, and a bound or two.
//
// Points 2 and 3 are for one kind of fault at a time. The file docs/contract.md
// has their conditions, and the reason why the bound holds.
package timer
