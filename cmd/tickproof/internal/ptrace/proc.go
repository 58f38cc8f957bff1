//go:build linux && amd64

package ptrace

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

func procPath(id int, name string) string { return fmt.Sprintf("/proc/%d/%s", id, name) }

// A procFile is a file under /proc, with lines of the form "key: value".
type procFile string

// readProc returns one of a thread's files, or nothing.
func readProc(id int, name string) procFile {
	data, _ := os.ReadFile(procPath(id, name))
	return procFile(data)
}

func (f procFile) field(key string) string {
	rest, first := strings.CutPrefix(string(f), key+":")
	if !first {
		_, rest, _ = strings.Cut(rest, "\n"+key+":")
	}
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func (f procFile) number(key string) int {
	n, _ := strconv.Atoi(f.field(key))
	return n
}

// signals returns a set of signals from a thread's status.
func (f procFile) signals(key string) signalSet {
	set, _ := strconv.ParseUint(f.field(key), 16, 64)
	return signalSet(set)
}

// descriptors returns those that the process has open on a target that is wanted.
func (p *process) descriptors(wanted func(target string) bool) (fds []int) {
	entries, _ := os.ReadDir(procPath(p.pid, "fd"))
	for _, entry := range entries {
		if target, _ := os.Readlink(procPath(p.pid, "fd/"+entry.Name())); wanted(target) {
			fd, _ := strconv.Atoi(entry.Name())
			fds = append(fds, fd)
		}
	}
	return fds
}

// sharesNamespace reports whether a process is in the tracer's namespace of some kind.
func sharesNamespace(p *process, kind string) bool {
	theirs, _ := os.Readlink(procPath(p.pid, "ns/"+kind))
	ours, _ := os.Readlink("/proc/self/ns/" + kind)
	return theirs == ours
}
