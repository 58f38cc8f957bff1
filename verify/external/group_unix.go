//go:build unix

package external

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a process group of its own. Call kill straight after
// Wait, before the group's number can be used again.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, nil
}
