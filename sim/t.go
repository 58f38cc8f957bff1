package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// T returns the T of this run of a property, for assertions and for Cleanup. A
// failure on it is a finding, and is shrunk as a returned error is. What is logged
// to it is shown only with a failure, and a Skip sets the scenario aside. Cleanups
// run inside the run's bubble, once the property has ended.
//
// It panics unless [Hunt] made the clock.
func (c *Clock) T() testing.TB {
	if c.t == nil {
		panic("sim: only the clock that Hunt gives to a property has a T")
	}
	return c.t
}

// A runT keeps to itself what would fail, skip or outlive the test.
type runT struct {
	testing.TB // the bubble's
	ctx        context.Context
	cancel     context.CancelFunc

	mu              sync.Mutex
	log             strings.Builder
	failed, skipped bool
	helpers         map[uintptr]bool // where Helper was called
	cleanups        []func()
}

func newRunT(t *testing.T) *runT {
	ctx, cancel := context.WithCancel(t.Context())
	return &runT{TB: t, ctx: ctx, cancel: cancel, helpers: map[uintptr]bool{}}
}

func (t *runT) Log(args ...any)                 { t.note(fmt.Sprintln(args...)) }
func (t *runT) Logf(format string, args ...any) { t.note(fmt.Sprintf(format, args...)) }

func (t *runT) Error(args ...any)                 { t.note(fmt.Sprintln(args...)); t.Fail() }
func (t *runT) Errorf(format string, args ...any) { t.note(fmt.Sprintf(format, args...)); t.Fail() }

func (t *runT) Fatal(args ...any)                 { t.note(fmt.Sprintln(args...)); t.FailNow() }
func (t *runT) Fatalf(format string, args ...any) { t.note(fmt.Sprintf(format, args...)); t.FailNow() }

func (t *runT) Skip(args ...any)                 { t.note(fmt.Sprintln(args...)); t.SkipNow() }
func (t *runT) Skipf(format string, args ...any) { t.note(fmt.Sprintf(format, args...)); t.SkipNow() }

func (t *runT) Fail()    { t.set(&t.failed) }
func (t *runT) FailNow() { t.set(&t.failed); runtime.Goexit() }
func (t *runT) SkipNow() { t.set(&t.skipped); runtime.Goexit() }

func (t *runT) Failed() bool  { return t.get(&t.failed) }
func (t *runT) Skipped() bool { return t.get(&t.skipped) }

func (t *runT) Context() context.Context { return t.ctx }
func (t *runT) Output() io.Writer        { return output{t} }

func (t *runT) set(flag *bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*flag = true
}

func (t *runT) get(flag *bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *flag
}

func (t *runT) Helper() {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	t.mu.Lock()
	defer t.mu.Unlock()
	t.helpers[pc[0]] = true
}

// note logs a message, at the first caller of its own caller that is not a helper.
func (t *runT) note(message string) {
	var pcs [50]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	t.mu.Lock()
	defer t.mu.Unlock()
	helpers := map[string]bool{}
	for pc := range t.helpers {
		helper, _ := runtime.CallersFrames([]uintptr{pc}).Next()
		helpers[helper.Function] = true
	}
	at, more := frames.Next()
	for more && helpers[at.Function] {
		at, more = frames.Next()
	}
	fmt.Fprintf(&t.log, "%s:%d: %s\n", filepath.Base(at.File), at.Line, strings.TrimSuffix(message, "\n"))
}

type output struct{ t *runT }

func (o output) Write(p []byte) (int, error) {
	o.t.mu.Lock()
	defer o.t.mu.Unlock()
	return o.t.log.Write(p)
}

// ourFrames matches the end of a trace by testify, which goes on past the property.
var ourFrames = regexp.MustCompile(`(\n.*/sim/trial\.go:\d+)+\n.*/runtime/asm_\w+\.s:\d+`)

// logged returns the log as an error, or nil if it is empty.
func (t *runT) logged() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.log.Len() == 0 {
		return nil
	}
	return errors.New(ourFrames.ReplaceAllString(strings.TrimSuffix(t.log.String(), "\n"), ""))
}

func (t *runT) Cleanup(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, f)
}

// nextCleanup takes the latest cleanup that has yet to run, or returns nil.
func (t *runT) nextCleanup() func() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.cleanups) == 0 {
		return nil
	}
	last := len(t.cleanups) - 1
	f := t.cleanups[last]
	t.cleanups = t.cleanups[:last]
	return f
}
