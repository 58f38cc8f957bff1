//go:build linux && amd64

package ptrace

import (
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/source"
)

// probeSmallWrites answers in two parts, as a simple HTTP server does, and with Nagle's algorithm on.
func probeSmallWrites([]string) {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	client, server := must(net.Dial("tcp", listener.Addr().String())), must(listener.AcceptTCP())
	must(0, errors.Join(server.SetNoDelay(false), client.SetDeadline(time.Now().Add(time.Hour))))
	for range 20 {
		must(client.Write([]byte("?")))
		must(server.Read(make([]byte, 1)))
		must(server.Write([]byte("a")))
		must(server.Write([]byte("b")))
		must(io.ReadFull(client, make([]byte, 2)))
	}
}

func TestNoSkipOvertakesASmallWrite(t *testing.T) {
	probeJob(t, Job{Options: Options{SkipIdle: true}}, "nagle")
}

// probeConnect waits for room at a listener that has none, and meets a signal that it ignores.
func probeConnect([]string) {
	signal.Ignore(unix.SIGUSR1)
	tid := alone(unix.SIGUSR1)
	socket := func() int { return must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)) }
	listener, second := socket(), socket()
	must(0, errors.Join(unix.Bind(listener, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}), unix.Listen(listener, 0)))
	address := must(unix.Getsockname(listener))
	must(0, unix.Connect(socket(), address))
	must(0, unix.SetsockoptTimeval(second, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &unix.Timeval{Usec: 200_000}))
	time.AfterFunc(50*time.Millisecond, func() { must(0, unix.Tgkill(os.Getpid(), tid, unix.SIGUSR1)) })
	err := unix.Connect(second, address)
	expect(!errors.Is(err, unix.EINTR), "it was interrupted")
}

func TestAnIgnoredSignalInterruptsNoConnect(t *testing.T) {
	probe(t, under(t, source.Machine{}, "leap clock=wall by=1s"), "connect")
}
