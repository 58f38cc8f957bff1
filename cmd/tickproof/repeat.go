package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickproof/tickproof/internal/text"
)

// givenFlags returns the flags that cmd was given, as arguments again. It leaves
// out those named, and those that only say where the results go.
func givenFlags(cmd *cobra.Command, except ...string) (args []string) {
	except = append(except, "json", "html", "output", "force")
	cmd.Flags().SortFlags = false // keep the user's order
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
			if f.Value.Type() == "stringSlice" {
				values = []string{strings.Join(values, ",")}
			}
		}
		for _, value := range values {
			switch {
			case slices.Contains(except, f.Name):
			case f.NoOptDefVal != "":
				args = append(args, "--"+f.Name+"="+value)
			default:
				args = append(args, "--"+f.Name, value)
			}
		}
	})
	return args
}

func replayLine(name string, flags []string) string {
	return commandLine(append([]string{"tickproof", "replay", asArgument(name)}, flags...)...)
}

// commandLine returns a command that is safe to print, and that a shell reads back
// as the same words.
func commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellquote.Join(word)
		switch {
		case text.Safe(word) != word:
			quoted[i] = "$'" + escapeBytes(word) + "'"
		case strings.HasPrefix(quoted[i], "#"):
			quoted[i] = `\` + quoted[i]
		}
	}
	return strings.Join(quoted, " ")
}

func escapeBytes(word string) string {
	var b strings.Builder
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// asArgument keeps a path from being taken for a flag.
func asArgument(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
