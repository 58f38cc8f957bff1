package text

import (
	"fmt"
	"regexp"
)

var machineName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,31}$`)

// CheckName says why a machine cannot have this name. One that it can have is safe
// as a file's name, a shell's word and a value in a one-line fault.
func CheckName(name string) error {
	if machineName.MatchString(name) {
		return nil
	}
	return fmt.Errorf("%s is no name for a machine; write up to 32 letters, digits, dots, hyphens and underscores, with a letter or a digit first", Quote(name))
}
