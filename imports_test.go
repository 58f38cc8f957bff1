package tickproof_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/tickproof/tickproof/"

// mayImport lists what each package stands on, beside the standard library.
// Whatever timer reaches is kept to x/sys, and rapid and testify stay out of all
// that the command reaches.
var mayImport = map[string][]string{
	"internal/arith":     {},
	"internal/goruntime": {},
	"internal/text":      {"internal/arith", "github.com/agnivade/levenshtein"},
	"internal/harm":      {"internal/arith", "source"},
	"internal/seeded":    {"pgregory.net/rapid"},

	"source":     {"internal/arith", "internal/goruntime", "golang.org/x/sys"},
	"timer":      {"internal/arith", "internal/goruntime", "source"},
	"timer/ogre": {"internal/arith", "source"},
	"faults":     {"internal/arith", "internal/harm", "source"},
	"trace":      {"internal/arith", "source", "golang.org/x/text"},
	"scenario":   {"internal/arith", "internal/text", "source", "faults", "github.com/pelletier/go-toml", "golang.org/x/text"},

	"verify":            harness,
	"verify/diagnose":   harness,
	"verify/external":   append([]string{"verify", "golang.org/x/sys"}, harness...),
	"verify/verifytest": {"verify", "scenario", "pgregory.net/rapid"},

	"internal/doctor":  onTop,
	"internal/picture": onTop,
	"internal/replay":  onTop,
	"internal/report":  onTop,
	"cmd/tickproof": append([]string{
		"verify/external", "internal/doctor", "internal/replay", "internal/report",
		"github.com/spf13/cobra", "github.com/spf13/pflag", "github.com/kballard/go-shellquote", "golang.org/x/term",
	}, onTop...),
}

var (
	harness = []string{"internal/arith", "internal/harm", "internal/text", "source", "timer", "timer/ogre", "faults", "trace", "scenario"}
	onTop   = append([]string{"verify", "verify/diagnose"}, harness...)
)

// Files are parsed, not built, so that every platform's imports are seen.
func TestImportsPointOneWay(t *testing.T) {
	seen := map[string]bool{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		require.NoError(t, err)
		pkg := path.Dir(name)
		seen[pkg] = true
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			assert.True(t, allowed(pkg, imported), "%s may not import %s", name, imported)
		}
		return nil
	}))
	for pkg := range mayImport {
		require.True(t, seen[pkg], "there is no package %s", pkg)
	}
}

func allowed(pkg, imported string) bool {
	if ours, ok := strings.CutPrefix(imported, module); ok {
		return slices.Contains(mayImport[pkg], ours)
	}
	if host, _, _ := strings.Cut(imported, "/"); strings.Contains(host, ".") {
		return slices.ContainsFunc(mayImport[pkg], func(m string) bool { return strings.HasPrefix(imported+"/", m+"/") })
	}
	return imported != "C" && (pkg != "timer" || imported != "os" && imported != "syscall")
}
