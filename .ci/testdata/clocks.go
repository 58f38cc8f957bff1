// Clocks shows what the clocks of a scenario or a trace read. The script compat-test
// builds it against each release and this tree, so it uses only names that all have.
//
//	clocks save DIR      writes the catalogue and generated scenarios into DIR
//	clocks calls FILE    prints each call of a clock
//	clocks sums FILE...  prints a checksum of those calls for each file
package main

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

const generated = 3000

func main() {
	log.SetFlags(0)
	out := bufio.NewWriter(os.Stdout)
	switch verb, paths := os.Args[1], os.Args[2:]; verb {
	case "save":
		for _, s := range scenario.Catalogue() {
			check(os.WriteFile(filepath.Join(paths[0], s.Name+".toml"), s.Marshal(), 0o666))
		}
		for seed := range uint64(generated) {
			name := fmt.Sprintf("seed-%d.toml", seed)
			check(os.WriteFile(filepath.Join(paths[0], name), scenario.Random(seed).Marshal(), 0o666))
		}
	case "calls":
		printCalls(out, paths[0])
	case "sums":
		for _, path := range paths {
			sum := sha256.New()
			printCalls(sum, path)
			fmt.Fprintf(out, "%x %s\n", sum.Sum(nil), path)
		}
	}
	check(out.Flush())
}

func printCalls(w io.Writer, path string) {
	file, err := os.Open(path)
	check(err)
	defer file.Close()
	if filepath.Ext(path) == ".csv" {
		printTrace(w, file)
	} else {
		printScenario(w, file)
	}
}

func printTrace(w io.Writer, file *os.File) {
	rows, err := trace.NewReader(file, file.Name(), trace.Options{})
	check(err)
	fmt.Fprintln(w, rows.Header().Frequency, rows.Header().Traits)
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		fmt.Fprintln(w, row.Counter, row.Tick, row.TickAfter, row.Core)
	}
}

// printScenario runs it in each of the ways that a program can.
func printScenario(w io.Writer, file *os.File) {
	s, err := scenario.Parse(file, file.Name())
	check(err)

	for _, announceReads := range []bool{true, false} {
		fmt.Fprintln(w, "built, with BeginRead:", announceReads)
		fake, faulty, err := s.Build()
		check(err)
		r := newReader(w, faulty)
		for step := range s.Steps(fake.Now) {
			fake.Advance(step.At - fake.Now())
			if announceReads {
				faulty.BeginRead()
			}
			r.Elapsed()
			fmt.Fprintln(w, "true time", int64(fake.Now()))
		}
	}

	fmt.Fprintln(w, "under verify")
	var calls bytes.Buffer
	subject := verify.Subject{New: func(src source.Source) (verify.Timer, error) {
		calls.Reset() // on a busy machine, a timer may be started twice
		return newReader(&calls, src), nil
	}}
	_, _ = verify.Run(subject, s, nil) // a verdict may be corrected; the clocks may not change
	_, _ = calls.WriteTo(w)
}

// A reader is a timer that only prints what the clocks show.
type reader struct {
	w     io.Writer
	src   source.Source
	reads int
}

func newReader(w io.Writer, src source.Source) *reader {
	fmt.Fprintln(w, "frequency", src.Frequency(), "tick step", src.Traits().TickStep)
	r := &reader{w: w, src: src}
	r.Reset()
	return r
}

func (r *reader) Reset() { r.call("ct") }

// Elapsed varies its calls, because some faults go by their number and order.
func (r *reader) Elapsed() time.Duration {
	orders := []string{"ct", "tct", "c", "ctc", "t", "pct", "cctt"}
	r.reads++
	r.call(orders[r.reads%len(orders)])
	return 0
}

// call reads the counter for each c and the tick for each t. After a p, it is pinned.
func (r *reader) call(order string) {
	for _, letter := range order {
		switch letter {
		case 'c':
			fmt.Fprintln(r.w, "read", r.reads, "counter", r.src.Counter())
		case 't':
			fmt.Fprintln(r.w, "read", r.reads, "tick", r.src.TickCount())
		case 'p':
			pinner := r.src.(source.Pinner)
			previous, err := pinner.Pin(pinner.AllowedCores().Lowest())
			fmt.Fprintln(r.w, "read", r.reads, "pinned", err == nil)
			if err == nil {
				defer func() { check(pinner.Unpin(previous)) }()
			}
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
