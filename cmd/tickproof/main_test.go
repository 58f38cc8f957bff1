//go:build unix || windows

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(hearingSignals{m}, map[string]func(){"tickproof": main, "ticktimer": serveTickTimer})
}

// hearingSignals keeps the tests' programs from inheriting what nohup or a shell's & ignores.
type hearingSignals struct{ *testing.M }

func (m hearingSignals) Run() int {
	const hangUp = syscall.Signal(1) // which has no name under js
	for _, s := range []os.Signal{hangUp, os.Interrupt} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	return m.M.Run()
}

func TestScripts(t *testing.T) {
	if err := exec.CommandContext(t.Context(), "tickproof", "--version").Run(); err != nil {
		t.Skipf("this binary cannot start itself, as under an emulator: %v", err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "fits": fits, "json": validJSON, "await": await, "field": field,
		},
	})
}

// status N COMMAND... runs a command, and requires that exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d", got)
	}
}

// fits requires that the last output fits the page.
func fits(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		if width(strings.TrimRight(line, "\n")) > columns {
			ts.Fatalf("too wide: %s", line)
		}
	}
}

func validJSON(ts *testscript.TestScript, _ bool, _ []string) {
	if !json.Valid([]byte(ts.ReadFile("stdout"))) {
		ts.Fatalf("the output is not one JSON value")
	}
}

// field KEY NAME sets a variable to a string of the last output, which is JSON.
func field(ts *testscript.TestScript, _ bool, args []string) {
	var doc map[string]json.RawMessage
	var value string
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &doc))
	ts.Check(json.Unmarshal(doc[args[0]], &value))
	ts.Setenv(args[1], value)
}

// await FILE N waits until a file has that many lines.
func await(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[1])
	ts.Check(err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if data, _ := os.ReadFile(ts.MkAbs(args[0])); strings.Count(string(data), "\n") >= want {
			return
		}
	}
	ts.Fatalf("%s stays short", args[0])
}

// serveTickTimer speaks the line protocol for a timer that believes the tick. Its
// arguments spoil it: "deaf" reads no clock, "crash-at N" exits at that tick, and
// one with "nonsense" in it is sent as the answer to a read.
func serveTickTimer() {
	in, flaw := bufio.NewScanner(os.Stdin), strings.Join(os.Args[1:], " ")
	tick := func() int64 {
		if flaw == "deaf" {
			return 0
		}
		fmt.Println("tick")
		if in.Scan(); flaw == "crash-at "+in.Text() {
			os.Exit(3)
		}
		value, _ := strconv.ParseUint(in.Text(), 10, 64)
		return int64(value)
	}
	fmt.Println("tickproof 1 resolution=1ms")
	for start := int64(0); in.Scan(); {
		switch {
		case in.Text() != "read":
			start = tick()
			fmt.Println("ok")
		case strings.Contains(flaw, "nonsense"):
			fmt.Println(flaw)
		default:
			fmt.Println("elapsed", tick()-start)
		}
	}
}
