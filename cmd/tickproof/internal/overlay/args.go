package overlay

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// arguments are those of go test, without the two flags that matter here.
type arguments struct {
	dir     string // -C
	overlay string
	rest    []string
}

func parse(args []string) (a arguments, err error) {
	for i := 0; i < len(args); i++ {
		flag, value, hasValue := strings.Cut(args[i], "=")
		var target *string
		switch flag {
		case "-C", "--C":
			target = &a.dir
		case "-overlay", "--overlay":
			target = &a.overlay
		case "-args", "--args", "--": // what follows is for the test binary
			a.rest = append(a.rest, args[i:]...)
			return a, nil
		default:
			a.rest = append(a.rest, args[i])
			continue
		}
		if !hasValue {
			if i++; i == len(args) {
				return a, errors.New(flag + " needs a value")
			}
			value = args[i]
		}
		*target = value
	}
	return a, nil
}

// RunsTests reports whether go test runs any with these arguments, as it does not
// when it only builds or lists them.
func RunsTests(args []string) bool {
	for _, arg := range args {
		switch flag, value, _ := strings.Cut(arg, "="); flag {
		case "-args", "--args", "--":
			return true
		case "-c", "--c", "-n", "--n", "-list", "--list":
			if value != "false" {
				return false
			}
		}
	}
	return true
}

var goflag = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// overlayIn returns the overlay that GOFLAGS names, if any.
func overlayIn(goflags string) string {
	var flags []string
	for _, match := range goflag.FindAllStringSubmatch(goflags, -1) {
		flags = append(flags, cmp.Or(match[1:]...))
	}
	a, _ := parse(flags) // go itself reports a bad GOFLAGS
	return a.overlay
}
