package propagate

import "github.com/shardwright/shardwright/sdy"

// A mode says what one visit of a node may do.
type mode uint8

const (
	forward  = mode(sdy.Forward)
	backward = mode(sdy.Backward)
	both     = forward | backward
	// passThroughOnly leaves out the factors whose split needs communication.
	passThroughOnly mode = 1 << 2
	// elementwise nodes give an operand only what their result takes as well.
	elementwise mode = 1 << 3
)

// A class is a row of the schedule.
type class uint8

const (
	otherClass class = iota
	elementwiseClass
	forkedElementwiseClass
	copyClass
	forkedCopyClass
	dynamicSliceClass
	forkedDynamicSliceClass
	broadcastClass
	closedBarrierClass // and, by [sdy.Direction], the two after it
	forwardBarrierClass
	backwardBarrierClass
	numClasses
)

// numPhases counts the op priorities. Each runs to a fixed point before the next.
const numPhases = 5

// modesIn returns the mode of each class in a phase.
//
// Ops that pass data through go first, as they are cheap only if both sides agree.
// One whose operand has other uses, which may disagree, waits a phase. Then come the
// other ops, their free factors ahead of those that communicate. A broadcast's operand
// reaches its result last: it is the smaller, and so the cheaper to reshard.
func modesIn(phase int) (modes [numClasses]mode) {
	const e, pass = elementwise, passThroughOnly
	schedule := [numClasses][numPhases]mode{
		elementwiseClass:        {e | both, e | both, e | both, e | both, e | both},
		forkedElementwiseClass:  {0, e | both, e | both, e | both, e | both},
		copyClass:               {both, both, both, both, both},
		forkedCopyClass:         {0, both, both, both, both},
		dynamicSliceClass:       {forward, forward, both, both, both},
		forkedDynamicSliceClass: {0, forward, both, both, both},
		otherClass:              {0, 0, pass | both, both, both},
		broadcastClass:          {0, 0, backward, backward, both},
		forwardBarrierClass:     {forward, forward, forward, forward, forward},
		backwardBarrierClass:    {backward, backward, backward, backward, backward},
	}
	for c := range modes {
		modes[c] = schedule[c][phase]
	}
	return modes
}

// classOf returns the class of an op, which is forked if an operand has other uses.
func classOf(kind opKind, forked bool) class {
	var c class
	switch kind {
	case elementwiseOp, constraintOp:
		c = elementwiseClass
	case reshapeOp, transposeOp:
		c = copyClass
	case dynamicSliceOp:
		c = dynamicSliceClass
	case broadcastOp:
		return broadcastClass
	default:
		return otherClass
	}
	if forked {
		c++
	}
	return c
}

func barrierClass(allowed sdy.Direction) class { return closedBarrierClass + class(allowed) }
