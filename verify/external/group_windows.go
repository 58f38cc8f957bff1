package external

import (
	"cmp"
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Package exec keeps no handle of the first thread, which ResumeThread needs.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// startGroup starts cmd in a job of its own. Call kill once, after Wait.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("creating its job: %w", err)
	}
	kill = func() { _ = windows.CloseHandle(job) }

	// Suspended, it can start nothing before it is in the job. In its own
	// group, it leaves Ctrl-C to us, as on Unix.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	handleErr := cmd.Process.WithHandle(func(process uintptr) { err = resumeIn(job, windows.Handle(process)) })
	if err = cmp.Or(handleErr, err); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		kill()
		return nil, fmt.Errorf("putting it in a job: %w", err)
	}
	return kill, nil
}

// resumeIn lets a suspended process run for as long as the job's handle is open.
func resumeIn(job, process windows.Handle) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if err := setLimits(job, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// setLimits exists for its directive: x/sys takes the limits as a uintptr, which
// would go stale if they were on a stack that moved.
//
//go:uintptrescapes
func setLimits(job windows.Handle, limits uintptr, size uint32) error {
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, limits, size)
	return err
}
