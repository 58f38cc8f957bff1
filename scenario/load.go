package scenario

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/internal/textfile"
)

// ErrOtherFile is the error of [Load] for a file that neither ends in .toml nor
// looks like a scenario. It may be a trace.
var ErrOtherFile = errors.New("the file is no scenario")

// Load returns the scenario in the file of that name. If there is no such file,
// the name is one fault as [ParseLine] takes it, or a scenario of the catalogue.
//
// A program does its own reading, so Load does not hold the faults to the reads.
// For a timer, give [Scenario.Validate] as a check: the error of a check gains
// the line of the file that it is about.
func Load(name string, checks ...func(Scenario) error) (Scenario, error) {
	check := func(s Scenario) error {
		for _, check := range checks {
			if err := check(s); err != nil {
				return err
			}
		}
		return s.validateForAnyone()
	}
	// A fault's line may be too long for a file's name, or hold what no name may.
	switch info, err := os.Stat(name); {
	case (err != nil || info.IsDir()) && isLine(name):
		return parseLine(name, check)
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir():
		return loadNamed(name, check)
	}
	return loadFile(name, check)
}

func loadNamed(name string, check func(Scenario) error) (Scenario, error) {
	var names []string
	for _, s := range Catalogue() {
		names = append(names, s.Name)
		if s.Name != name {
			continue
		}
		if err := check(s); err != nil {
			return Scenario{}, fmt.Errorf("%s: %w", name, err)
		}
		return s, nil
	}
	if strings.ContainsAny(name, `./\`) {
		return Scenario{}, fmt.Errorf("there is no file %q", name)
	}
	return Scenario{}, fmt.Errorf("%q is neither a file nor in the catalogue; %s", name, text.Suggest(name, names))
}

var scenarioLine = regexp.MustCompile(`(?m)^\s*(\[\[?\s*(fault|machine|reads)|(story|fault|machine\.\w+|reads\.\w+)\s*=)`)

func loadFile(name string, check func(Scenario) error) (Scenario, error) {
	file, err := os.Open(name)
	if err != nil {
		return Scenario{}, err
	}
	defer func() { _ = file.Close() }() // it was only read

	decoded := textfile.NewReader(file)
	head, err := io.ReadAll(io.LimitReader(decoded, 64<<10))
	if err != nil {
		return Scenario{}, err
	}
	extension := filepath.Ext(name)
	if !strings.EqualFold(extension, ".toml") && !scenarioLine.Match(head) {
		return Scenario{}, fmt.Errorf("%s: %w", text.Safe(name), ErrOtherFile)
	}
	s, err := parse(io.MultiReader(bytes.NewReader(head), decoded), name, check)
	if err != nil {
		return Scenario{}, err
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(name), extension))
	return s, nil
}

// Merge returns a program's scenario with the faults of them all. The first to
// set the date decides it, and likewise the uptime. The rest is for timers, and
// is left out.
func Merge(list ...Scenario) (merged Scenario) {
	m := &merged.Machine
	for _, s := range list {
		m.Date, m.Uptime = cmp.Or(m.Date, s.Machine.Date), cmp.Or(m.Uptime, s.Machine.Uptime)
		merged.Faults = append(merged.Faults, s.Faults...)
	}
	return merged
}
