//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// stopSignals include a closed terminal, unless nohup has said to outlive it.
// Children are in process groups of their own, and would not hear of it.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
