// Package retry is an example of code that sleeps. Its test injects a clock
// fault under testing/synctest, where the sleeps take no real time.
package retry

import "time"

// For calls try once a second, until it succeeds or the time is used up. It
// returns how many calls it made.
func For(limit time.Duration, now func() time.Time, try func() bool) (calls int) {
	for start := now(); now().Sub(start) < limit; time.Sleep(time.Second) {
		if calls++; try() {
			break
		}
	}
	return calls
}
