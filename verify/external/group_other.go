//go:build !unix && !windows

package external

import "os/exec"

// startGroup starts cmd, on a platform that cannot follow its children.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	return func() {}, cmd.Start()
}
