package world

import (
	"container/heap"
	"time"
)

// An Alarm is one entry in the world's queue. It rings once.
type Alarm struct {
	machine *Machine
	// when returns the true time at which to ring or, if it is not sure, to ask
	// again. It is also asked again whenever the machine's timeline changes.
	when func() (at time.Duration, sure bool)
	ring func()

	at    time.Duration
	sure  bool
	order uint64 // settles ties: the first to be set rings first
	index int
}

func (m *Machine) alarm(when func() (time.Duration, bool), ring func()) *Alarm {
	q := &m.world.queue
	q.added++
	a := &Alarm{machine: m, when: when, ring: ring, order: q.added}
	a.at, a.sure = when()
	m.alarms[a] = struct{}{}
	heap.Push(q, a)
	return a
}

// Stop does nothing to an alarm that is nil, has rung or has been stopped.
func (a *Alarm) Stop() {
	if a != nil && a.index >= 0 {
		heap.Remove(&a.machine.world.queue, a.index)
		delete(a.machine.alarms, a)
	}
}

func (a *Alarm) retime() {
	a.at, a.sure = a.when()
	heap.Fix(&a.machine.world.queue, a.index)
}

// Ring rings the alarms that are due, which a read or a new alarm may have made them.
func (w *World) Ring() {
	for w.queue.next() <= w.now && w.queue.next() != Never {
		a := w.queue.alarms[0]
		if !a.sure {
			a.retime()
			continue
		}
		a.Stop()
		a.ring()
	}
}

// A queue is a heap of alarms, by true time.
type queue struct {
	alarms []*Alarm
	added  uint64
}

func (q *queue) next() time.Duration {
	if len(q.alarms) == 0 {
		return Never
	}
	return q.alarms[0].at
}

func (q *queue) Len() int { return len(q.alarms) }

func (q *queue) Less(i, j int) bool {
	a, b := q.alarms[i], q.alarms[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

func (q *queue) Swap(i, j int) {
	q.alarms[i], q.alarms[j] = q.alarms[j], q.alarms[i]
	q.alarms[i].index, q.alarms[j].index = i, j
}

func (q *queue) Push(x any) {
	a, _ := x.(*Alarm)
	a.index = len(q.alarms)
	q.alarms = append(q.alarms, a)
}

func (q *queue) Pop() any {
	last := len(q.alarms) - 1
	a := q.alarms[last]
	a.index, q.alarms[last] = -1, nil
	q.alarms = q.alarms[:last]
	return a
}
