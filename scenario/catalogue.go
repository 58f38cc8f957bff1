package scenario

import (
	"bytes"
	"embed"
)

//go:embed catalogue/*.toml
var catalogue embed.FS

// Catalogue returns the built-in scenarios: a healthy machine, the faults that
// have been reported from the field, and the limits of the timer's fast path.
func Catalogue() []Scenario {
	entries, _ := catalogue.ReadDir("catalogue")
	all := make([]Scenario, len(entries))
	for i, entry := range entries {
		data, err := catalogue.ReadFile("catalogue/" + entry.Name())
		if err == nil {
			all[i], err = Parse(bytes.NewReader(data), entry.Name())
		}
		if err != nil {
			panic(err) // the files are compiled in, and tested
		}
	}
	return all
}

// Named returns the scenario of the catalogue that has this name.
func Named(name string) (Scenario, bool) {
	for _, s := range Catalogue() {
		if s.Name == name {
			return s, true
		}
	}
	return Scenario{}, false
}
