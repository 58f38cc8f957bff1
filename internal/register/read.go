//go:build linux && (amd64 || arm64) && !purego

package register

// Read returns the counter. The processor may take it early or late.
func Read() uint64

// ReadInOrder returns the counter once all earlier instructions have run.
func ReadInOrder() uint64
