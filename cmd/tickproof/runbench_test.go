//go:build linux && amd64

package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// quickest runs the lines by turns, and returns each one's least figure.
func quickest(b *testing.B, figure func(line string) float64, lines ...string) []float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, len(lines))
	for b.Loop() {
		for i, line := range lines {
			least[i] = min(least[i], figure(line))
		}
	}
	b.ReportMetric(0, "ns/op")
	return least
}

func (h home) seconds(line string) float64 {
	start := time.Now()
	h.sh(0, line)
	return time.Since(start).Seconds()
}

// printed returns the last number that a line prints before some words.
func (h home) printed(words string) func(line string) float64 {
	return func(line string) float64 {
		stdout, _ := h.sh(0, line)
		matches := regexp.MustCompile(`([0-9.]+)`+words).FindAllStringSubmatch(stdout, -1)
		require.NotEmpty(h, matches, stdout)
		figure, err := strconv.ParseFloat(matches[len(matches)-1][1], 64)
		require.NoError(h, err)
		return figure
	}
}

func reportEach(b *testing.B, figures []float64, units ...string) {
	for i, unit := range units {
		b.ReportMetric(figures[i], unit)
	}
}

const fastCounter = "drift ppm=100"

func BenchmarkRunOnTheTestsOfEncodingJSON(b *testing.B) {
	h := withPrograms(b)
	h.build("go test -c -o json.test encoding/json")
	const there = `cd "$(go env GOROOT)/src/encoding/json" && `
	seconds := quickest(b, h.seconds, there+"json.test", there+runLine(anHourBack, "json.test"))
	reportEach(b, append(seconds, seconds[1]/seconds[0]), "s-bare", "s-faulted", "ratio")
}

func BenchmarkRunOnOneRead(b *testing.B) {
	h := withPrograms(b)
	h.build("gcc -O2 -o reads reads.c")
	each := quickest(b, h.printed("\n"), "./reads", "faketime -f -1h ./reads", runLine(anHourBack, "./reads"), runLine(fastCounter, "./reads"))
	reportEach(b, append(each, each[2]/each[0], each[2]/each[1]), "ns-bare", "ns-libfaketime", "ns-faulted", "ns-untouched", "of-bare", "of-libfaketime")
}

func BenchmarkRunOnOneCall(b *testing.B) {
	h := withPrograms(b)
	h.build("gcc -O2 -o calls calls.c")
	each := quickest(b, h.printed("\n"), "./calls stat", runLine(anHourBack, "./calls", "stat"), "./calls", runLine(fastCounter, "./calls"))
	reportEach(b, each, "ns-stat-bare", "ns-stat", "ns-wait-bare", "ns-wait")
}

// throughput compares a server under faults with the bare one. The script starts
// it through the function run, and prints a rate.
func throughput(b *testing.B, h home, script, words string, faults map[string]string) {
	lines, units := []string{"run() { \"$@\"; }; " + script}, []string{"per-s-bare"}
	for unit, fault := range faults {
		lines, units = append(lines, "run() { "+runLine(fault)+` "$@"; }; `+script), append(units, unit)
	}
	rate := h.printed(words)
	figures := quickest(b, func(line string) float64 { return 1 / rate(line) }, lines...)
	for i := range figures[1:] {
		figures[i+1] = figures[0] / figures[i+1]
	}
	figures[0] = 1 / figures[0]
	reportEach(b, figures, units...)
}

func BenchmarkRunOnRedis(b *testing.B) {
	const script = `host=127.1.$(($$ / 256 % 256)).$(($$ % 256))
		run redis-server --bind $host --protected-mode no --save "" >/dev/null &
		until redis-cli -h $host ping >/dev/null 2>&1; do sleep 0.05; done
		redis-benchmark -h $host -q -t get %s; redis-cli -h $host shutdown; wait`
	for name, load := range map[string]string{"50-clients": "-n 300000", "1-client": "-n 30000 -c 1"} {
		b.Run(name, func(b *testing.B) {
			faults := map[string]string{"of-bare": anHourBack, "of-bare-counter": fastCounter}
			throughput(b, withPrograms(b), strings.Replace(script, "%s", load, 1), " requests per second", faults)
		})
	}
}

func BenchmarkRunOnPostgreSQL(b *testing.B) {
	h := withPrograms(b)
	const setup = `PATH=$(echo /usr/lib/postgresql/*/bin):$PATH; export PGDATA=$PWD/data PGHOST=$PWD PGDATABASE=postgres; `
	const serve = `run postgres -k "$PWD" -c listen_addresses= 2>/dev/null & until pg_isready -q; do sleep 0.05; done; `
	const stop = `; pg_ctl --silent stop; wait`
	h.sh(0, setup+`initdb; run() { "$@"; }; `+serve+"pgbench -i"+stop)
	throughput(b, h, setup+serve+"pgbench -S -c 4 -T 3"+stop, ` \(without initial`, map[string]string{"of-bare": anHourBack})
}

func BenchmarkRunOnTenTimesAsMany(b *testing.B) {
	for _, what := range []string{"threads", "timers", "leaps"} {
		b.Run(what, func(b *testing.B) {
			h := withPrograms(b)
			h.build("gcc -O2 -pthread -o many many.c")
			line := func(n int) string {
				if what != "leaps" {
					return runLine(anHourBack, "./many", what, strconv.Itoa(n))
				}
				var file strings.Builder
				for read := range n {
					fmt.Fprintf(&file, "[[fault]]\nkind = 'leap'\nclock = 'wall'\nby = '-1s'\nread = %d\n", read+1)
				}
				name := fmt.Sprint(n, ".toml")
				require.NoError(b, os.WriteFile(filepath.Join(h.dir, name), []byte(file.String()), 0o644))
				return runLine(name, "./many", "reads", strconv.Itoa(n))
			}
			seconds := quickest(b, h.seconds, line(100), line(1000), line(10_000))
			reportEach(b, append(seconds, seconds[1]/seconds[0], seconds[2]/seconds[1]), "s-100", "s-1000", "s-10000", "times-to-1000", "times-to-10000")
		})
	}
}

func BenchmarkSkipIdleThroughADay(b *testing.B) {
	h := withPrograms(b)
	h.build("gcc -o day-c day.c && go build -o day-go day.go")
	h.buildCronDay()
	const skip = "tickproof run --skip-idle -- "
	seconds := quickest(b, h.seconds, skip+"./day-c", skip+"/usr/bin/python3 day.py", skip+"node day.js", skip+"./day-go", skip+"./cronday")
	reportEach(b, seconds, "s-C", "s-Python", "s-Node", "s-Go", "s-cron")
}

func BenchmarkSkipIdleInServers(b *testing.B) {
	h := withPrograms(b)
	h.build("javac Minutes.java")
	const skip, simulated = "tickproof run --skip-idle -- ", 600
	seconds := quickest(b, h.seconds, skip+"java -XX:-UsePerfData Minutes",
		skip+`sh -c 'redis-server --port 0 --unixsocket socket --save "" >/dev/null & sleep 600; kill $!; wait'`)
	reportEach(b, []float64{simulated / seconds[0], simulated / seconds[1]}, "times-JVM", "times-Redis")
}
