// A day of waits of a minute.
package main

import "time"

func main() {
	for range 1440 {
		time.Sleep(time.Minute)
	}
}
