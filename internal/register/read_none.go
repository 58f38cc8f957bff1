//go:build !linux || !(amd64 || arm64) || purego

package register

// Read is out of reach here, since no source embeds Mark.
func Read() uint64 { panic("register: this build has no hardware counter") }
