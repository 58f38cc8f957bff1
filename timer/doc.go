// Package timer measures time as finely as the hardware counter does, never
// goes backwards, and stays within a stated distance of true time whatever the
// counter does. It reads the counter and checks it against the tick.
//
// [Now], [Since] and [Until] stand in for their namesakes in package time, and
// are safe for concurrent use. They differ from the standard clock by up to
// Default().Bound(), so swap Now and Since together, and keep time.Now for
// deadlines. A [Timer] is cheaper still, and belongs to one goroutine.
//
// # Contract
//
// G is the source's TickStep. A read can be preempted, so its true time is any
// instant between its call and its return.
//
//   - Monotonic: always. No reading is negative or below an earlier one, and no
//     read panics or waits for a clock.
//   - Bounded and live: while the tick is sound, whatever the counter does.
//     A reading is within Bound, 2G + 5 µs, of true elapsed time. Errors do not
//     add up over faults.
//   - Smooth: while the counter is also honest to 500 ppm, and takes at least 4G
//     to wrap. Any interval is right within 0.2% + 2 counts + 2 µs (0.1% with no
//     drift), and no correction is reported.
//   - Recovers: with a regular tick of up to 20 ms and reads at most 1 ms apart.
//     Smooth again 3 s after a leap or glitch, within 1% 10 s after a stall, and
//     within 2% 10 s after the counter's rate changes to between 1/3 and 3 times.
//
// # Exceptions
//
// When the tick steps back, an honest counter carries the timer across. A tick
// that stalls or leaps forward cannot be told from a faulty counter: the timer
// follows the tick, and reports that the clocks disagreed. A fault that both
// clocks share cannot be seen at all. [FastPath] and [Clock] state the exceptions
// of the fast path, which Start and Now use except on Windows.
package timer
