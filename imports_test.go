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

// mayImport lists what each package stands on, beside the standard library. An
// entry that ends in a slash stands for all that lies under it. Whatever timer
// reaches is kept to x/sys, and rapid and testify stay out of all that the
// command reaches.
var mayImport = map[string][]string{
	"internal/arith":     {},
	"internal/goruntime": {},
	"internal/register":  {},
	"internal/text":      {"internal/arith", "github.com/agnivade/levenshtein"},
	"internal/seeded":    {"pgregory.net/rapid"},
	"internal/textfile":  {"golang.org/x/text/"},
	"internal/hunt":      {"internal/", "source", "faults", "scenario"},
	"internal/diagnosis": {"internal/", "source", "faults", "trace", "scenario"},
	"internal/":          {"internal/", "source", "faults"},

	"source":     {"internal/arith", "internal/goruntime", "internal/register", "golang.org/x/sys/"},
	"timer":      {"internal/arith", "internal/goruntime", "internal/register", "source"},
	"timer/ogre": {"internal/arith", "source"},
	"faults":     {"internal/", "source"},
	"trace":      {"internal/", "source"},
	"scenario":   {"internal/", "source", "faults", "github.com/pelletier/go-toml/"},

	"verify":            harness,
	"verify/diagnose":   harness,
	"verify/external":   append([]string{"verify", "golang.org/x/sys/"}, harness...),
	"verify/verifytest": {"internal/", "verify", "scenario", "pgregory.net/rapid"},
	"sim/":              {"internal/", "sim/", "source", "faults", "scenario"},

	"cmd/": append([]string{
		"cmd/", "verify", "verify/diagnose", "verify/external", "golang.org/x/",
		"github.com/spf13/cobra", "github.com/spf13/pflag", "github.com/kballard/go-shellquote",
	}, harness...),
	mayUseC:     {},
	"examples/": {},
}

// mayUseC is the one package with C in it, which is built without that where there is no compiler.
const mayUseC = "cmd/tickproof/internal/inherited"

var harness = []string{"internal/", "source", "timer", "timer/ogre", "faults", "trace", "scenario"}

// Files are parsed, not built, so that every platform's imports are seen.
func TestImportsPointOneWay(t *testing.T) {
	used := map[string]bool{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || isOtherModule(name)) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		require.NoError(t, err)
		rule := ruleFor(path.Dir(name))
		used[rule] = true
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			assert.True(t, allowed(rule, imported), "%s may not import %s", name, imported)
		}
		return nil
	}))
	for rule := range mayImport {
		require.True(t, used[rule] || strings.HasSuffix(rule, "/"), "there is no package %s", rule)
	}
}

func TestTheImportRulesRefuse(t *testing.T) {
	for _, c := range [][2]string{
		{"internal/judge", module + "timer"},
		{"internal/timeline", module + "scenario"},
		{"internal/new", module + "trace"},
		{"verify", module + "cmd/tickproof/internal/report"},
		{"timer", "os"},
		{"source", "C"},
		{"sim", module + "verify"},
		{"cmd/tickproof", "pgregory.net/rapid"},
		{"sim", "k8s.io/utils/clock"},
	} {
		assert.False(t, allowed(ruleFor(c[0]), c[1]), "%s may import %s", c[0], c[1])
	}
}

func isOtherModule(dir string) bool {
	_, err := os.Stat(path.Join(dir, "go.mod"))
	return dir != "." && err == nil
}

func ruleFor(pkg string) string {
	if _, own := mayImport[pkg]; own {
		return pkg
	}
	top, _, _ := strings.Cut(pkg, "/")
	return top + "/"
}

func allowed(rule, imported string) bool {
	if host, _, _ := strings.Cut(imported, "/"); !strings.Contains(host, ".") {
		if imported == "C" {
			return rule == mayUseC
		}
		return rule != "timer" || imported != "os" && imported != "syscall"
	}
	imported = strings.TrimPrefix(imported, module)
	return slices.ContainsFunc(mayImport[rule], func(entry string) bool {
		return imported == entry || strings.HasSuffix(entry, "/") && strings.HasPrefix(imported+"/", entry)
	})
}
