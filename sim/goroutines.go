package sim

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A goroutine is one entry of the runtime's stack dump.
type goroutine struct {
	state  string // such as "chan receive (durable)"
	frames string // two lines each, the innermost first
}

var (
	bubbleInHeader = regexp.MustCompile(`, synctest bubble \d+`)
	frameInDump    = regexp.MustCompile(`(?m)^(created by )?(\S+?)(?:\([^()]*\)| in goroutine \d+)?\n\t(.*?)(?: \+0x.*)?$`)
)

// bubbleName returns the words by which a stack dump marks the caller's bubble.
func bubbleName() string {
	var header [128]byte
	return string(bubbleInHeader.Find(header[:runtime.Stack(header[:], false)]))
}

// goroutinesOf stops the world, and takes time for each goroutine in the process.
func goroutinesOf(bubble string) (list []goroutine) {
	dump := make([]byte, 1024*(runtime.NumGoroutine()+64))
	for runtime.Stack(dump, true) == len(dump) {
		dump = make([]byte, 4*len(dump))
	}
	for entry := range strings.SplitSeq(strings.TrimRight(string(dump), "\x00"), "\n\n") {
		header, frames, _ := strings.Cut(entry, "\n")
		if strings.Contains(header, bubble) && bubbleInHeader.FindString(header) == bubble {
			_, state, _ := strings.Cut(header, "[")
			state, _, _ = strings.Cut(state, ",")
			list = append(list, goroutine{state, frames})
		}
	}
	return list
}

func (g goroutine) waitsForMutex() bool {
	return strings.HasPrefix(g.state, "sync.Mutex.") || strings.HasPrefix(g.state, "sync.RWMutex.")
}

// jammed reports whether only a wait for a mutex keeps a bubble's time from passing.
func jammed(list []goroutine) bool {
	busy := func(g goroutine) bool { return !g.waitsForMutex() && !strings.Contains(g.state, "(durable)") }
	return slices.ContainsFunc(list, goroutine.waitsForMutex) && !slices.ContainsFunc(list, busy)
}

// mayWaitForTime reports whether a goroutine of the code under test could be woken by a timer.
func (g goroutine) mayWaitForTime() bool {
	return !strings.HasPrefix(g.state, "sync.") && g.where() != ""
}

// plumbing matches the functions that say nothing of where the code under test is.
var plumbing = regexp.MustCompile(`^(runtime|time|sync|testing|testing/synctest|internal/\w+|\S+/tickproof/sim)\.`)

// where returns the frames of the code under test.
func (g goroutine) where() string {
	var lines strings.Builder
	for _, frame := range frameInDump.FindAllStringSubmatch(g.frames, -1) {
		if !plumbing.MatchString(frame[2]) {
			fmt.Fprintf(&lines, "\n    %s%s\n        %s", frame[1], frame[2], frame[3])
		}
	}
	return lines.String()
}

// describe says where each goroutine is, and counts those that are alike.
func describe(list []goroutine) string {
	var kinds []string
	count := map[string]int{}
	for _, g := range list {
		where := g.where()
		if where == "" {
			continue
		}
		kind := "[" + strings.TrimSuffix(g.state, " (durable)") + "]:" + where
		if count[kind] == 0 {
			kinds = append(kinds, kind)
		}
		count[kind]++
	}
	slices.Sort(kinds)
	for i, kind := range kinds {
		kinds[i] = "goroutine " + kind
		if count[kind] > 1 {
			kinds[i] = fmt.Sprintf("%d goroutines %s", count[kind], kind)
		}
	}
	return strings.Join(kinds, "\n")
}
