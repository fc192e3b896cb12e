package reshard

import (
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A Reason is a kind of [Cause].
type Reason int

const (
	// ForOperand: the op is cheapest with this operand sharded otherwise.
	ForOperand Reason = iota
	// ForConstraint: the op is a constraint, a reshard or an sdy collective.
	ForConstraint
	// ForBoundary: a signature, a loop, a branch or a manual computation fixes the sharding.
	ForBoundary
	// ForNoRule: the op has no sharding rule, and runs replicated.
	ForNoRule
	// ForPartial: the op's own result is partial, and is combined at once.
	ForPartial
	// ForHalo: the op needs data from other shards of its operands.
	ForHalo
)

// A Cause says why data moves. Its ops and values are those of the module as it
// was before planning, so they may have been erased since; their IDs still hold.
type Cause struct {
	Reason Reason
	// Op needs the data, as its operand with the given index.
	Op      ir.Op
	OpName  string
	Loc     ir.Loc
	Operand int
	// Value is what moves, and Producer and ProducerLoc say where it comes from.
	// The name is "" for an argument.
	Value       ir.Value
	Type        ir.Type
	Producer    string
	ProducerLoc ir.Loc
	// From and To are nil where the value is replicated. If From is unreduced, the
	// producer left partial results.
	From, To *sdy.Sharding
	// Peers are the op's results and other operands, whose shardings led to To.
	Peers []ir.Value
}

// A Trace maps the locations of emitted collectives to their causes. To that
// end the partitioner gives each its own location, around the op's.
type Trace struct {
	causes map[ir.Loc]Cause
}

// Cause returns why the collective at loc exists. A StableHLO collective that the user wrote has none.
func (t *Trace) Cause(loc ir.Loc) (Cause, bool) {
	c, ok := t.causes[loc]
	return c, ok
}

// A demand is an operand's need of a layout.
type demand struct {
	reason  Reason
	op      ir.Op
	operand int
}

// locate returns the location for the ops that meet d by moving v.
func (p *planner) locate(d demand, v ir.Value, from, to *layout) ir.Loc {
	t, loc := p.opts.Trace, d.op.Loc()
	if t == nil {
		return loc
	}
	c := Cause{
		Reason: d.reason, Op: d.op, OpName: d.op.Name(), Loc: loc, Operand: d.operand,
		Value: v, Type: v.Type(), Producer: v.Def().Name(), ProducerLoc: v.Loc(),
		From: from.spelling(), To: to.spelling(), Peers: d.op.Results(),
	}
	for i, operand := range d.op.Operands() {
		if i != d.operand {
			c.Peers = append(c.Peers, p.original(operand))
		}
	}
	if t.causes == nil {
		t.causes = map[ir.Loc]Cause{}
	}
	loc = loc.With(p.m.Context().NameLoc("cause "+strconv.Itoa(len(t.causes)), p.m.Written(loc)))
	t.causes[loc] = c
	return loc
}
