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
// However many faults come and go again, on either clock or on both, the error
// stays within the largest of them plus Bound, but for the exceptions below.
//
// # Exceptions
//
// When the tick steps back, an honest counter carries the timer across. A tick
// that stalls or leaps forward cannot be told from a faulty counter: the timer
// follows the tick, and reports that the clocks disagreed. A leap forward that both
// clocks share cannot be seen at all. [FastPath], which Start and Now use, states
// its own exceptions.
//
// Errors can add up where the tick leaps by so little that drift could explain it, or
// steps back beside a counter that drifts or lies, or a read is preempted. A fault of over
// half the counter's wrap can cost a wrap more. A step back of both clocks that passes for a
// reset can cost its size once. The file docs/contract.md lists every exception.
package timer
