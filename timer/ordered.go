package timer

import "github.com/tickproof/tickproof/source"

// An orderedSource makes every counter read keep its place, so that none can
// slip ahead of the lock or the message that it is meant to follow.
type orderedSource struct {
	source.Source
	source.Orderer
}

func (s orderedSource) Counter() uint64 { return s.OrderedCounter() }

type alreadyOrdered struct{ source.Source }

func (s alreadyOrdered) OrderedCounter() uint64 { return s.Counter() }

func inOrder(src source.Source) orderedSource {
	if orderer, ok := src.(source.Orderer); ok {
		return orderedSource{src, orderer}
	}
	return orderedSource{src, alreadyOrdered{src}}
}
