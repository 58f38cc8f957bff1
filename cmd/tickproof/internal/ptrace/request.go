//go:build linux && amd64

package ptrace

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
)

// Inject adds the faults of s to a running machine, counted from now. It returns
// once they are in force, with each as it was placed.
func Inject(name string, s scenario.Scenario) (placed []string, err error) {
	reply, err := ask(message{Verb: inject, Name: name, Scenario: s})
	return reply.Placed, err
}

// Heal ends a running machine's faults, and steps its date to the true one.
func Heal(name string) error {
	_, err := ask(message{Verb: heal, Name: name})
	return err
}

func ask(request message) (message, error) {
	if inWorld() {
		return askOwnTracer(request)
	}
	return askBySocket(request)
}

// A process in a world reaches its tracer by a prctl that the kernel does not know.
// So it needs no file or variable, and can reach no other world.
func callTracer(buffer []byte, used int) (size int, err error) {
	n, _, errno := unix.Syscall6(unix.SYS_PRCTL, magic, uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(used), uintptr(len(buffer)), 0, 0)
	runtime.KeepAlive(buffer)
	return int(n), errorOf(errno)
}

func inWorld() bool {
	_, err := callTracer(nil, 0)
	return err == nil
}

const longestRequest = 64 << 20

func askOwnTracer(request message) (message, error) {
	var stream bytes.Buffer
	if err := newLink(&stream).send(request); err != nil {
		return message{}, err
	}
	const perFault, spare = 256, 4096
	buffer := make([]byte, stream.Len()+perFault*len(request.Scenario.Faults)+spare)
	n, err := callTracer(buffer, copy(buffer, stream.Bytes()))
	if err != nil {
		return message{}, fmt.Errorf("the tracer of this world could not be asked: %w", err)
	}
	return newLink(bytes.NewBuffer(buffer[:n])).receive()
}

// serveRequest is the other end of callTracer.
func (t *tracer) serveRequest(th *thread) {
	address, used, room := th.regs.arg(1), th.regs.arg(2), th.regs.arg(3)
	if used == 0 {
		th.answer(0)
		return
	}
	data := make([]byte, min(used, longestRequest))
	if !th.read(address, data) {
		return
	}
	request, err := newLink(bytes.NewBuffer(data)).receive()
	if err != nil {
		return
	}
	var reply bytes.Buffer
	if newLink(&reply).send(t.answer(request, th.process)) == nil && uint64(reply.Len()) <= room && th.write(address, reply.Bytes()) {
		th.answer(int64(reply.Len()))
	}
}

// answer takes a request from a process, or with nil from outside the world.
func (t *tracer) answer(request message, from *process) (reply message) {
	var err error
	if request.Verb == start && from != nil {
		reply.Plan, err = t.startMachine(request, from)
	} else {
		reply.Placed, err = t.change(request)
	}
	if err != nil {
		return failure(err)
	}
	return reply
}

// startMachine makes the machine to which a process's next exec takes it.
func (t *tracer) startMachine(request message, p *process) (plan, error) {
	options, worlds := request.Options, t.job.Options
	if options.SkipIdle && !worlds.SkipIdle {
		return plan{}, errors.New("--skip-idle is for a whole world; give it to the outermost run or hunt")
	}
	options = Options{options.RealFileTimes || worlds.RealFileTimes, options.RealIOURing || worlds.RealIOURing, worlds.SkipIdle}
	planned, err := t.planFor(request.Name, request.Scenario, options)
	if err != nil {
		return plan{}, err
	}
	clocks, err := t.world.Start(request.Name, request.Scenario)
	if err != nil {
		return plan{}, err
	}
	m, err := t.newMachine(planned, p.pid)
	if err != nil {
		clocks.End()
		return plan{}, err
	}
	t.attach(m, clocks)
	p.next = m
	m.processes++
	return planned, nil
}

// change serves inject and heal.
func (t *tracer) change(request message) (placed []string, err error) {
	i := slices.IndexFunc(t.machines, func(m *machine) bool { return m.Name == request.Name && m.Name != "" })
	if i < 0 {
		return nil, t.unknown(request.Name)
	}
	m := t.machines[i]
	m.segment.withdraw()
	defer t.publish(m)
	t.advance()
	defer t.settle()
	if request.Verb == heal {
		return nil, m.Heal()
	}
	list, err := m.Inject(request.Scenario.Faults)
	for _, f := range list {
		placed = append(placed, scenario.Describe(f))
	}
	return placed, err
}

func (t *tracer) unknown(name string) error {
	if t.result.Machines[name] != nil {
		return fmt.Errorf("the machine %s has ended", name)
	}
	return errUnknown(name, slices.Sorted(maps.Keys(t.result.Machines)))
}

func errUnknown(name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("no machine is named %s; start one with tickproof run --name %[1]s", name)
	}
	return fmt.Errorf("no machine is named %s; %s", name, text.Suggest(name, known))
}
