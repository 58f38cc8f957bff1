package timeline

import (
	"container/heap"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// An agenda gives out things in the order in which they fall due.
type agenda[T any] struct{ entries entries[T] }

// add forgets a thing that is never due.
func (a *agenda[T]) add(due time.Duration, thing T) {
	if due != arith.Forever {
		a.entries = append(a.entries, entry[T]{due, thing})
		heap.Fix(&a.entries, len(a.entries)-1)
	}
}

func (a *agenda[T]) next() time.Duration {
	if len(a.entries) == 0 {
		return arith.Forever
	}
	return a.entries[0].due
}

// take removes a thing that is due by t, if there is one.
func (a *agenda[T]) take(t time.Duration) (thing T, ok bool) {
	if len(a.entries) == 0 || a.entries[0].due > t {
		return thing, false
	}
	thing = a.entries[0].thing
	heap.Pop(&a.entries)
	return thing, true
}

type entry[T any] struct {
	due   time.Duration
	thing T
}

// entries are a heap. No entry goes through Push or Pop, where it would be allocated.
type entries[T any] []entry[T]

func (e entries[T]) Len() int           { return len(e) }
func (e entries[T]) Less(i, j int) bool { return e[i].due < e[j].due }
func (e entries[T]) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *entries[T]) Push(any)          { panic("timeline: use agenda.add") }

func (e *entries[T]) Pop() any {
	*e = (*e)[:len(*e)-1]
	return nil
}
