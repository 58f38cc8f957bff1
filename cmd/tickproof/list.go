package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

func newList(out *printer) *cobra.Command {
	return &cobra.Command{
		Use:       "list [scenarios|faults|timers]",
		Short:     "List the scenarios, the kinds of fault and the timers",
		Example:   "  tickproof list\n  tickproof list faults --json",
		ValidArgs: []cobra.Completion{"scenarios", "faults", "timers"},
		Args: func(cmd *cobra.Command, topics []string) error {
			if cobra.OnlyValidArgs(cmd, topics) != nil {
				return errors.New("list takes scenarios, faults or timers")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, topics []string) error {
			doc := gatherList(func(topic string) bool { return len(topics) == 0 || slices.Contains(topics, topic) })
			if out.json {
				return printJSON(out, doc)
			}
			printList(out, doc)
			return nil
		},
	}
}

func gatherList(wanted func(topic string) bool) (doc listJSON) {
	if wanted("scenarios") {
		for _, s := range scenario.Catalogue() {
			doc.Scenarios = append(doc.Scenarios, entryJSON{Name: s.Name, Summary: s.Story, Source: s.Source})
		}
	}
	if wanted("faults") {
		for _, kind := range faults.Kinds() {
			doc.Faults = append(doc.Faults, entryJSON{Name: kind.Zero.Kind(), Summary: kind.Summary, Keys: faultlist.Keys(kind.Zero)})
		}
	}
	if wanted("timers") {
		for _, sub := range verify.Builtins() {
			doc.Timers = append(doc.Timers, entryJSON{Name: sub.Name, Summary: sub.Summary})
		}
	}
	return doc
}

func printList(out *printer, doc listJSON) {
	printed := false
	section := func(heading string, entries []entryJSON) {
		if len(entries) == 0 {
			return
		}
		var rows [][2]string
		for _, e := range entries {
			if aside := e.Source + strings.Join(e.Keys, ", "); aside != "" {
				e.Summary += " [" + aside + "]"
			}
			rows = append(rows, [2]string{"  " + e.Name, e.Summary})
		}
		if printed {
			out.blank()
		}
		out.line(bold, heading)
		out.pairs(rows)
		printed = true
	}
	section("Scenarios, with their sources", doc.Scenarios)
	section("Kinds of fault, with their keys", doc.Faults)
	section("Timers", doc.Timers)
}
