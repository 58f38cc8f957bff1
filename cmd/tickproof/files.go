package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/scenario"
)

// outputs are the files that a command writes.
type outputs struct {
	file, html string
	force      bool
}

func (o *outputs) register(cmd *cobra.Command, fileUsage string, html bool) {
	if fileUsage != "" {
		cmd.Flags().StringVarP(&o.file, "output", "o", "", fileUsage)
	}
	if html {
		cmd.Flags().StringVar(&o.html, "html", "", "draw the runs in this `file`, a page that works offline")
	}
	cmd.Flags().BoolVar(&o.force, "force", false, "overwrite an existing file")
}

var errOneFile = errors.New("-o and --html name the same file")

// check refuses before the work what would be refused after it. A report may
// replace a report, but no output may replace an input.
func (o *outputs) check(inputs ...string) error {
	if sameFile(o.file, o.html) {
		return errOneFile
	}
	for _, path := range []string{o.file, o.html} {
		if path == "" {
			continue
		}
		dir, _ := locate(path)
		if _, err := os.Stat(dir); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		info, err := os.Stat(path)
		if path == "-" || err == nil && info.IsDir() {
			return fmt.Errorf("cannot write %s: name a file", path)
		}
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if sameFile(path, input) {
				return fmt.Errorf("%s is the input; write to another file", path)
			}
		}
		if !o.force && (path != o.html || !isPage(path)) {
			return &existsError{path}
		}
	}
	return nil
}

// programFiles returns what may be the files of a command: the program, wherever it
// is found, and whatever its arguments name, such as a script.
func programFiles(argv ...string) (paths []string) {
	for _, arg := range argv {
		words, _ := shellquote.Split(arg) // as after sh -c; anything else is taken whole
		for _, word := range append(words, arg) {
			if found, err := exec.LookPath(word); err == nil {
				paths = append(paths, found)
			}
			paths = append(paths, word)
		}
	}
	return paths
}

func isPage(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // to read a pipe would be to wait for it
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	return bytes.Contains(head, []byte(`<meta name="generator" content="tickproof">`))
}

func (o *outputs) saveScenario(s scenario.Scenario) error {
	if o.file == "" {
		return nil
	}
	return writeWhole(o.file, s.Marshal(), o.force)
}

// saveFinding returns the file's path. If none was given, it takes a name that is
// free or holds the same finding.
func (o *outputs) saveFinding(s scenario.Scenario) (string, error) {
	if o.file != "" {
		return o.file, o.saveScenario(s)
	}
	data := s.Marshal()
	for n := 1; ; n++ {
		o.file = s.Name + ".toml"
		if n > 1 {
			o.file = fmt.Sprintf("%s-%d.toml", s.Name, n)
		}
		if sameFile(o.file, o.html) {
			continue
		}
		if old, _ := os.ReadFile(o.file); bytes.Equal(old, data) {
			return o.file, nil
		}
		if err := writeWhole(o.file, data, false); !errors.Is(err, fs.ErrExist) {
			return o.file, err
		}
	}
}

func (o *outputs) savePage(result *report.Result) error {
	if o.html == "" {
		return nil
	}
	if sameFile(o.file, o.html) { // where case is ignored, that shows only once one exists
		return errOneFile
	}
	page, err := result.Page()
	if err != nil {
		return err
	}
	return writeWhole(o.html, page, o.force || isPage(o.html))
}
