// Package ptrace runs Linux programs on the machines of a [world.World]. [Exec] is
// for tickproof run, and replaces this process with the program. [Run] is for a
// hunt, and runs the program as a child.
//
// One thread, the tracer, serves every thread of every machine through ptrace, the
// interface that debuggers use (tracer.go). A seccomp filter stops just the system
// calls that concern a clock which the machine's faults can move (rules.go).
//
// # Reads
//
// A program reads its clocks through the vDSO, a library of the kernel's that makes
// no system call. At each exec its symbols are pointed at a routine of ours (vdso.go),
// which works a clock out from the straight line that the tracer has published on a
// shared page (page.go). Where there is no such line, the routine asks (reads.go).
//
// # Waits
//
// The tracer keeps the time. The kernel is told to wait for ever, and the deadline
// goes in the world's queue. When that comes, the thread is interrupted, and makes
// its call again with no time left (waits.go). Timers likewise stay disarmed in the
// kernel, and the tracer delivers their expiries (timerfd.go, posixtimer.go, itimer.go).
// So a step, a skip (idle.go) or a new fault needs nothing but a change to the queue.
//
// Being traced interrupts calls that nothing would have interrupted. They are made
// to go on (goon.go).
//
// # Processes
//
// This executable is started again, under other names, in three roles (launch.go).
// The launcher becomes the program of a Run. The tracer of an Exec has a process to
// itself, and the starter starts it, so that it is not the program's child
// (detached.go). An init function takes up the role, so any binary that imports
// the package can serve. Another tickproof reaches the tracer by a system call from
// within its world, and by a socket from outside (request.go, socket.go).
package ptrace
