// Package overlay prepares a go test in which package time can follow simulated
// machines. It patches a copy of the user's own Go source, which go's -overlay flag
// then stands in for the original, so the installation is never written to.
package overlay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// GoTest returns the command that runs go test with args, and the patch. It keeps
// what that needs in scratch, an empty directory given by its absolute path.
func GoTest(scratch string, args []string) (*exec.Cmd, error) {
	a, err := parse(args)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return nil, err
	}
	t, err := findToolchain(dir)
	if err != nil {
		return nil, err
	}
	if t.downloaded() {
		if err := t.linkAs(filepath.Join(scratch, "go")); err != nil {
			return nil, err
		}
	}
	o, err := load(dir, cmp.Or(a.overlay, overlayIn(t.GOFLAGS)))
	if err != nil {
		return nil, err
	}
	file, err := o.addPatch(t, scratch)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(t.command, append([]string{"test", "-overlay", file}, a.rest...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), t.env...)
	return cmd, nil
}

// An overlay is the file that go's flag takes. Its paths here are absolute.
type overlay struct {
	Replace map[string]string
}

// load reads the user's own overlay, if there is one, since go takes only one.
func load(dir, file string) (overlay, error) {
	o := overlay{map[string]string{}}
	if file == "" {
		return o, nil
	}
	var theirs overlay
	data, err := os.ReadFile(absolute(dir, file))
	if err == nil {
		err = json.Unmarshal(data, &theirs)
	}
	if err != nil {
		return o, fmt.Errorf("the overlay %s: %w", file, err)
	}
	for from, to := range theirs.Replace {
		o.Replace[absolute(dir, from)] = absolute(dir, to)
	}
	return o, nil
}

// absolute keeps an empty path, with which an overlay deletes a file.
func absolute(dir, file string) string {
	switch {
	case file == "":
		return ""
	case filepath.IsAbs(file):
		return filepath.Clean(file)
	}
	return filepath.Join(dir, file)
}

// addPatch patches Go's source as the overlay shows it, and writes an overlay that holds both.
func (o overlay) addPatch(t toolchain, scratch string) (file string, err error) {
	source := func(name string) string { return filepath.Join(t.GOROOT, "src", name) }
	patched, err := patch(func(name string) ([]byte, error) {
		return os.ReadFile(cmp.Or(o.Replace[source(name)], source(name)))
	})
	if err != nil {
		return "", fmt.Errorf("the source of %s is not as expected, so no test was run: %w\n"+
			"Use %s, or a later release of tickproof", t.GOVERSION, err, knownVersions)
	}
	for name, text := range patched {
		copied := filepath.Join(scratch, strings.ReplaceAll(name, "/", "_"))
		if err := os.WriteFile(copied, []byte(text), 0o600); err != nil {
			return "", err
		}
		o.Replace[source(name)] = copied
	}
	data, err := json.Marshal(o)
	if err != nil {
		return "", err
	}
	file = filepath.Join(scratch, "overlay.json")
	return file, os.WriteFile(file, data, 0o600)
}
