package external_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const childFlag = "-act-as-timer"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == childFlag {
		act(os.Args[2:])
		os.Exit(0)
	}
	// Under the race detector, each child would sleep for a second as it exits.
	_ = os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
	os.Exit(m.Run())
}

var restartError = sync.OnceValue(func() error { return exec.Command(os.Args[0], childFlag).Run() })

// child returns the command of a timer that follows a script; see act.
func child(t *testing.T, script ...string) []string {
	if err := restartError(); err != nil {
		t.Skipf("the test binary cannot start itself here: %v", err)
	}
	return append([]string{os.Args[0], childFlag}, script...)
}

// act follows a script, each step of which is a verb and its text.
func act(script []string) {
	in := bufio.NewScanner(os.Stdin)
	hear := func() string {
		if !in.Scan() {
			os.Exit(0)
		}
		return in.Text()
	}
	for _, step := range script {
		switch verb, text, _ := strings.Cut(step, " "); verb {
		case "say":
			fmt.Println(text)
		case "mumble":
			fmt.Print(text)
		case "log":
			fmt.Fprintln(os.Stderr, text)
		case "hear":
			if heard := hear(); heard != text {
				panic(fmt.Sprintf("heard %q, not %q", heard, text))
			}
		case "nag":
			for {
				fmt.Println(text)
				hear()
			}
		case "flood":
			for {
				fmt.Print(text)
			}
		case "count": // shakes hands differently each time, with the size of a file
			info, err := os.Stat(text)
			must(err)
			must(os.Truncate(text, info.Size()+1))
			fmt.Printf("tickproof 1 steps=%d\n", info.Size())
		case "report":
			conn, err := net.Dial("tcp", text)
			must(err)
			defer conn.Close() //nolint:errcheck // only keeps it from being collected
		case "spawn":
			spawn(text)
		case "hush":
			must(os.Stdout.Close())
		case "hang":
			time.Sleep(time.Minute)
		case "exit":
			os.Exit(3) //nolint:gocritic // the connection ends with the process
		}
	}
}

// spawn leaves a child of its own hanging, once that has reported to the address.
func spawn(address string) {
	cmd := exec.Command(os.Args[0], childFlag, "report "+address, "say ready", "hang")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(err)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// A census sees processes end, on any platform: each holds a connection to it.
type census struct{ *net.TCPListener }

func newCensus(t *testing.T) census {
	child(t)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return census{listener}
}

// family begins a script with a process and its child, both counted.
func (c census) family(script ...string) []string {
	return append([]string{"report " + c.Addr().String(), "spawn " + c.Addr().String()}, script...)
}

func (c census) requireGone(t *testing.T, processes int) {
	deadline := time.Now().Add(20 * time.Second)
	require.NoError(t, c.SetDeadline(deadline))
	for range processes {
		conn, err := c.Accept()
		require.NoError(t, err)
		require.NoError(t, conn.SetDeadline(deadline))
		_, err = io.ReadAll(conn)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "a process is still running")
		require.NoError(t, conn.Close())
	}
}
