// Package replay takes timers through whatever a user names: a scenario file, a
// scenario of the catalogue, one fault, or a trace. It sums up what each timer did.
package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
)

// An Input is a scenario, or a trace and the faults named in it.
type Input struct {
	Scenario scenario.Scenario
	Trace    *Trace // nil for a scenario
}

// Open reads the file of that name. If there is none, the name is one fault in
// the form "leap at=2s by=-1s", or else a scenario of the catalogue.
func Open(name string, opts trace.Options) (Input, error) {
	// A fault's line may be too long for a file's name, or hold what no name may.
	switch info, err := os.Stat(name); {
	case (err != nil || info.IsDir()) && scenario.IsLine(name):
		s, err := scenario.ParseLine(name)
		return Input{Scenario: s}, err
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir():
		return fromCatalogue(name)
	}
	file, err := os.Open(name)
	if err != nil {
		return Input{}, err
	}
	defer func() { _ = file.Close() }() // it was only read

	head, err := io.ReadAll(io.LimitReader(file, 64<<10))
	if err != nil {
		return Input{}, err
	}
	whole := io.MultiReader(bytes.NewReader(head), file)
	if strings.EqualFold(filepath.Ext(name), ".toml") || looksLikeScenario(head) {
		s, err := scenario.Parse(whole, name)
		if s.Name == "" {
			s.Name = stem(name)
		}
		return Input{Scenario: s}, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return Input{}, fmt.Errorf("%s: a trace is read more than once, so it must be a file; save it first", name)
	}
	return openTrace(whole, name, opts)
}

func fromCatalogue(name string) (Input, error) {
	if s, ok := scenario.Named(name); ok {
		return Input{Scenario: s}, nil
	}
	var names []string
	for _, s := range scenario.Catalogue() {
		names = append(names, s.Name)
	}
	if strings.ContainsAny(name, `./\`) {
		return Input{}, fmt.Errorf("there is no file %q", name)
	}
	return Input{}, fmt.Errorf("%q is neither a file nor in the catalogue; %s", name, text.Suggest(name, names))
}

var scenarioLine = regexp.MustCompile(`(?m)^\s*(\[\[?\s*(fault|machine|reads)|(story|fault|machine\.\w+|reads\.\w+)\s*=)`)

// looksLikeScenario drops zero bytes and byte-order marks, to see through UTF-16.
func looksLikeScenario(head []byte) bool {
	return scenarioLine.Match(bytes.TrimLeft(bytes.ReplaceAll(head, []byte{0}, nil), "\ufeff\xff\xfe"))
}

func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
