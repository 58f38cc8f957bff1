package overlay

import (
	_ "embed"
	"fmt"
	"strings"
)

// knownVersions are those on which the patch is tested.
const knownVersions = "Go 1.26 or 1.27"

var (
	//go:embed time.go.txt
	addedToTime string
	//go:embed runtime.go.txt
	addedToRuntime string
)

// A landmark is text that a file of Go's source must hold, exactly so many times.
type landmark struct {
	text  string
	times int
	// What replaces it, with § for the text itself. It stays on its line, so that
	// stack traces stay right.
	becomes string
}

const (
	onMachine   = "if m := tickproofCurrent(); m != nil"
	whenRouted  = "if t.tickproof != nil"
	timersField = "tickproof tickproofTimer; §"
)

var landmarks = []struct {
	file string
	list []landmark
}{
	// Package time asks the caller's machine.
	{"time/time.go", []landmark{
		{"func Now() Time {", 1, "§ return tickproofNow() }; func tickproofTrueNow() Time {"},
		{"&& !runtimeIsBubbled()", 2, "§"}, // in a bubble, Since and Until take no short cut past Now
	}},
	{"time/sleep.go", []landmark{
		{"func Sleep(d Duration)", 1, "§ { tickproofSleep(d) }"},
		{"func NewTimer(d Duration) *Timer {", 1, "§ " + onMachine + " { return tickproofNewTimer(m, d) }"},
		{"func AfterFunc(d Duration, f func()) *Timer {", 1, "§ " + onMachine + " { return tickproofAfterFunc(m, d, f) }"},
		{"return stopTimer(t)", 1, whenRouted + " { return t.tickproof.Stop() }; §"},
		{"return resetTimer(t, w, 0)", 1, whenRouted + " { return t.tickproof.Start(d, 0) }; §"},
		{"Now().Add(Duration(-delta))", 1, "tickproofStamp(delta)"},
		{"initTimer bool", 1, timersField},
		{"return NewTimer(d).C", 1, "§"},
		{"newTimer(when(d), 0, sendTime, c, syncTimer(c))", 1, "§"},
	}},
	{"time/tick.go", []landmark{
		{"c := make(chan Time, 1)", 1, onMachine + " { return tickproofNewTicker(m, d) }; §"},
		{"stopTimer((*Timer)(unsafe.Pointer(t)))", 1, whenRouted + " { t.tickproof.Stop(); return }; §"},
		{"resetTimer((*Timer)(unsafe.Pointer(t)), when(d), int64(d))", 1, whenRouted + " { t.tickproof.Start(d, d); return }; §"},
		{"initTicker bool", 1, timersField},
		{"return NewTicker(d).C", 1, "§"},
	}},
	{"runtime/time.go", []landmark{
		{"//go:linkname timeSleep time.Sleep", 1, "//go:linkname timeSleep time.tickproofTrueSleep"},
		{"init bool\n\ttimer\n", 1, "_ interface{ Stop() bool }; §"}, // the runtime's layout of a Timer and a Ticker
	}},

	// A goroutine has a machine, and a bubble has one for the rest.
	{"runtime/runtime2.go", []landmark{{"bubble  *synctestBubble", 1, "§; tickproof tickproofHost"}}},
	{"runtime/proc.go", []landmark{
		{"newg.bubble = callergp.bubble", 1, "§; newg.tickproof = callergp.tickproof"},
		{"gp.bubble = nil", 1, "§; gp.tickproof = nil"},
	}},
	{"runtime/synctest.go", []landmark{{"timers  timers", 1, "§; tickproof unsafe.Pointer"}}},
	{"internal/synctest/synctest.go", []landmark{
		{"func Acquire() *Bubble", 1, "§"},
		{"func (b *Bubble) Release()", 1, "§"},
		{"func (b *Bubble) Run(f func())", 1, "§"},
	}},

	// These are the waits from which another machine can wake a goroutine.
	{"runtime/chan.go", []landmark{{"releaseSudog(mysg)", 2, "§; tickproofWoken()"}}},
	{"runtime/select.go", []landmark{{"return casi, recvOK", 1, "tickproofWoken(); §"}}},
	{"runtime/sema.go", []landmark{
		{"semacquire1(addr, false, semaBlockProfile, 0, reason)", 1, "§; tickproofWoken()"},
		{"func notifyListWait(l *notifyList, t uint32) {", 1, "§ defer tickproofWoken()"},
	}},
	// A pipe's writer waits for the reader's receipt, and has no deadline for that.
	{"net/pipe.go", []landmark{{"func (p *pipe) Read(b []byte) (int, error) {", 1, "§ defer time.Sunday.TickproofUnbroken()()"}}},
}

// patch returns the files to replace or add, by their paths below GOROOT/src.
func patch(read func(file string) ([]byte, error)) (map[string]string, error) {
	files := map[string]string{"time/tickproof.go": addedToTime, "runtime/tickproof.go": addedToRuntime}
	for _, f := range landmarks {
		source, err := read(f.file)
		if err != nil {
			return nil, err
		}
		var changes []string
		for _, l := range f.list {
			if found := strings.Count(string(source), l.text); found != l.times {
				return nil, fmt.Errorf("%s should have %d of %q, and has %d", f.file, l.times, l.text, found)
			}
			changes = append(changes, l.text, strings.ReplaceAll(l.becomes, "§", l.text))
		}
		files[f.file] = strings.NewReplacer(changes...).Replace(string(source))
	}
	return files, nil
}
