//go:build linux && amd64

package ptrace

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A machine that is named outside any world has a socket, in a directory that only
// its user can enter. The place depends on no variable, so every shell finds it.
func socketDir() (string, error) {
	dir := fmt.Sprint("/tmp/tickproof-", os.Geteuid())
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("machines' names cannot be kept: %w", err)
	}
	var info unix.Stat_t
	if err := unix.Lstat(dir, &info); err != nil || info.Mode&(unix.S_IFMT|0o077) != unix.S_IFDIR || int(info.Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s keeps the names of your machines, but is not a directory of yours alone; remove it", dir)
	}
	return dir, nil
}

const socketSuffix = ".socket"

// listen takes the first machine's name, and serves requests until that machine ends.
func (t *tracer) listen() error {
	dir, err := socketDir()
	if err != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // which ends the lock
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	path := filepath.Join(dir, t.name+socketSuffix)
	if answers(path) {
		return fmt.Errorf("a machine named %s is running already", t.name)
	}
	_ = os.Remove(path) // which a killed tracer leaves
	listener, err := net.Listen("unix", path)
	if err != nil {
		return err
	}
	t.first.onEnd = func() { _ = listener.Close() }
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go t.serveConn(conn)
		}
	}()
	return nil
}

func answers(path string) bool {
	conn, err := net.Dial("unix", path)
	return err == nil && conn.Close() == nil
}

func (t *tracer) serveConn(conn net.Conn) {
	l := newLink(conn)
	request, err := l.receive()
	if err != nil {
		_ = conn.Close()
		return
	}
	t.requests <- func() {
		reply := t.answer(request, nil)
		go func() { _, _ = l.send(reply), conn.Close() }()
	}
	t.alarm.ringNow()
}

func askBySocket(request message) (message, error) {
	dir, err := socketDir()
	if err != nil {
		return message{}, err
	}
	conn, err := net.Dial("unix", filepath.Join(dir, request.Name+socketSuffix))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return message{}, errUnknown(request.Name, runningNames(dir))
	}
	if err != nil {
		return message{}, err
	}
	defer func() { _ = conn.Close() }()
	return newLink(conn).ask(request)
}

func runningNames(dir string) (names []string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*"+socketSuffix))
	for _, path := range paths {
		if answers(path) {
			names = append(names, strings.TrimSuffix(filepath.Base(path), socketSuffix))
		}
	}
	return names
}
