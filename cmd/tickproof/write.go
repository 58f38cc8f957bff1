package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
)

// An existsError refuses to overwrite a file.
type existsError struct{ path string }

func (e *existsError) Error() string {
	return e.path + " exists; choose another name, or add --force to overwrite it"
}

func (e *existsError) Unwrap() error { return fs.ErrExist }

// locate returns the directory, with its last separator, and the name of the file
// that a write to path would reach. It follows a link even to a file that is not
// there yet. It cleans nothing, since ".." after a link is not where it seems.
func locate(path string) (dir, name string) {
	const mostLinks = 40
	for range mostLinks {
		dir, name = filepath.Split(path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + target
		}
	}
	return cmp.Or(dir, "."+string(filepath.Separator)), name
}

// sameFile reports whether two paths lead to one file, which need not exist yet.
func sameFile(a, b string) bool {
	same := func(a, b string) bool {
		infoA, errA := os.Stat(a)
		infoB, errB := os.Stat(b)
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	dirA, nameA := locate(a)
	dirB, nameB := locate(b)
	return same(a, b) || nameA != "" && nameA == nameB && same(dirA, dirB)
}

// create opens a file to be written bit by bit. A device or a pipe holds nothing to lose.
func create(path string, force bool) (*os.File, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if info, err := os.Stat(path); force || err == nil && !info.Mode().IsRegular() {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(path, flags, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, &existsError{path}
	}
	return file, err
}

// writeWhole leaves at path either all of data or what was there before, whatever
// fails and whoever else writes there. It keeps a link, and a file's permissions.
func writeWhole(path string, data []byte, overwrite bool) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	// Ctrl-C would leave the draft behind. Nothing is lost by passing over it, since files are written last.
	held := make(chan os.Signal, 1)
	signal.Notify(held, stopSignals()...)
	defer signal.Stop(held)

	dir, name := locate(path)
	draft := dir + ".tickproof-" + rand.Text()
	defer func() { _ = os.Remove(draft) }() // it is gone already, if it was renamed

	err = writeDraft(draft, data, old)
	if err == nil && overwrite {
		err = os.Rename(draft, dir+name)
	} else if err == nil {
		err = renameIfFree(draft, dir+name)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrExist):
		return &existsError{path}
	}
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err)) // without the draft's name
}

// writeDraft makes a new file with the permissions of old, which may be nil.
func writeDraft(path string, data []byte, old fs.FileInfo) error {
	file, err := create(path, false)
	if err != nil {
		return err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have none
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), file.Close())
}
