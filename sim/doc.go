// Package sim gives Go code a clock that goes wrong as real ones do, inside a
// [testing/synctest] bubble.
//
// A machine has two clocks, and a [time.Time] holds a reading of each. The wall
// clock gives the date, and is stepped and slewed on healthy machines. The counter
// gives the monotonic reading, and times every sleep. A [Clock] is one machine,
// whose two clocks suffer the faults of a scenario. The bubble's own time is true
// time, and any number of machines can share it.
//
// Hand a Clock to code that takes one. For code that calls package time, use
// [Clock.Install], or [Clock.Do] to put each part on a machine of its own. [Hunt]
// looks for the smallest fault that breaks a property:
//
//	sim.Hunt(t, func(c *sim.Clock) error {
//		start := c.Now().UnixNano()
//		c.Sleep(time.Second)
//		if c.Now().UnixNano() < start {
//			return errors.New("time went back")
//		}
//		return nil
//	})
//
// While a machine is suspended its timers do not fire, and a goroutine that reads
// its clock or starts a wait on it is held until it wakes. As with any sleep in a
// bubble, time cannot pass meanwhile if that goroutine holds a [sync.Mutex] for
// which another is waiting. A hunt sets such a scenario aside, and counts it.
package sim
