//go:build linux && amd64

package ptrace

import "golang.org/x/sys/unix"

// A timerfd can ask to be told when the date is set: it becomes readable, and the
// read fails with ECANCELED. The kernel knows nothing of our steps. So the tracer
// makes the timer readable, and until that has been read it watches the calls of
// every process that has the timer, to change the result.

func (t *tracer) awaitStep(m *machine, tm *timerFD) {
	tm.step = m.AtStep(func() {
		m.Consult(realtime.suffers)
		t.timerFDs.cancelled[tm] = struct{}{}
		t.timerFDs.untold = append(t.timerFDs.untold, tm)
		t.awaitStep(m, tm)
	})
}

func (t *tracer) tellCancelled() {
	untold := t.timerFDs.untold
	if len(untold) == 0 {
		return
	}
	t.timerFDs.untold = nil
	t.findTimerFDs()
	for _, tm := range untold {
		if _, stillOpen := t.timerFDs.cancelled[tm]; stillOpen {
			t.addTicks(tm, 1)
		}
	}
}

func (t *tracer) watchReads(p *process, watch bool) {
	if watch && !p.watchesReads {
		for _, th := range t.threads {
			if th.process == p {
				th.interrupt()
			}
		}
	}
	p.watchesReads = watch
}

// checkRead is for a thread that may have just read a cancelled timer, or closed it.
func (t *tracer) checkRead(th *thread) {
	const countSize = 8
	r := &th.regs
	fd := r.fd()
	switch call := r.call(); {
	case (call == unix.SYS_READ || call == unix.SYS_READV) && r.result() == countSize:
		_, tm, _ := t.timerFDInfo(th.tid, fd)
		if _, cancelled := t.timerFDs.cancelled[tm]; cancelled {
			t.uncancel(tm)
			buffer := r.arg(1)
			if call == unix.SYS_READV {
				load(th, r.arg(1), &buffer)
			}
			store(th, buffer, uint64(0)) // for a program that goes by the count alone
			r.fail(unix.ECANCELED)
			th.storeRegs()
		}
	case call == unix.SYS_CLOSE:
		for tm := range t.timerFDs.cancelled {
			if tm.holder == th.process && tm.fd == fd {
				t.findTimerFDs()
				return
			}
		}
	}
}

func (t *tracer) uncancel(tm *timerFD) {
	if _, cancelled := t.timerFDs.cancelled[tm]; !cancelled {
		return
	}
	delete(t.timerFDs.cancelled, tm)
	if len(t.timerFDs.cancelled) == 0 {
		for _, p := range t.processes {
			p.watchesReads = false
		}
	}
}
