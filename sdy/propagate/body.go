package propagate

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// A slot is the index of something that has a sharding: a value, a function's
// result, or one side of a manual computation's boundary.
type slot int32

// A node is an op, or a data-flow edge, that carries axes between slots.
type node struct {
	rule  *form
	op    ir.Op
	first int32 // where its slots start in the list of all nodes' slots
	class class
}

// A nodeList has nodes in program order.
type nodeList struct {
	nodes []node
	slots []slot
}

// A graphSize measures a graph, so that its lists need not grow.
type graphSize struct{ slots, nodes, slotRefs int }

// plus saturates, as calls can multiply a size without bound.
func (e graphSize) plus(o graphSize) graphSize {
	const most = 1 << 29
	return graphSize{min(e.slots+o.slots, most), min(e.nodes+o.nodes, most), min(e.slotRefs+o.slotRefs, most)}
}

func newNodeList(room graphSize) nodeList {
	return nodeList{make([]node, 0, room.nodes), make([]slot, 0, room.slotRefs)}
}

func (n *nodeList) add(r *form, op ir.Op, c class, slots ...slot) {
	if r != nil && r.NumFactors() > 0 {
		n.nodes = append(n.nodes, node{r, op, int32(len(n.slots)), c})
		n.slots = append(n.slots, slots...)
	}
}

func (n *nodeList) slotsOf(nd *node) []slot { return n.slots[nd.first:][:nd.rule.NumTensors()] }

// A body is the graph of one function, which each call instantiates.
// Its slots start with the function's results, and then its arguments.
type body struct {
	fn.FuncOp
	nodeList
	initial    []*sdy.Sharding // by slot
	values     []ir.Value      // by slot; zero for the function's results
	links      []link
	boundaries []boundary
	members    []member
	inert      []slot // arguments of regions that cannot hold a sharding

	size      graphSize // with a copy of each callee for each call
	visiting  bool      // on the stack of bodyOf
	recursive bool
	instances []*instance

	taken bool  // a variant has the function itself
	last  ir.Op // the latest clone
}

// A link is a call or a return, whose edges depend on the instance.
type link struct {
	op     ir.Op
	before int   // the node that follows it
	callee *body // nil for a return
}

// A boundary has the two views of one sharding of a manual computation.
type boundary struct {
	op              sdy.ManualComputationOp
	outside, inside slot
	extra           slot // the one of the two that is no value's own
}

type member struct {
	slot  slot
	group int
}

func (b *body) own() graphSize { return graphSize{len(b.initial), len(b.nodes), len(b.slots)} }

func (b *body) argument(i int) slot { return slot(len(b.Type().Results()) + i) }

func (b *body) newSlot(v ir.Value, s *sdy.Sharding) slot {
	b.initial, b.values = append(b.initial, s), append(b.values, v)
	return slot(len(b.initial) - 1)
}

// A scanner builds a body.
type scanner struct {
	*program
	*body
	scratch []slot
}

// bodyOf returns the body of f, which is no declaration.
func (p *program) bodyOf(f fn.FuncOp) *body {
	if b := p.bodies.get(f.ID()); b != nil {
		b.recursive = b.recursive || b.visiting
		return b
	}
	room := p.estimates[f.Op]
	room.slots += room.slots / 8 // for the arguments of regions
	b := &body{
		FuncOp: f, visiting: true, nodeList: newNodeList(room),
		initial: make([]*sdy.Sharding, 0, room.slots), values: make([]ir.Value, 0, room.slots),
	}
	p.bodies.set(f.ID(), b)
	for i := range f.Type().Results() {
		b.newSlot(ir.Value{}, sdy.FuncResultSharding(f.Op, i))
	}
	s := scanner{program: p, body: b}
	s.regions(f.Op)
	b.size, b.visiting = b.size.plus(b.own()), false
	return b
}

func (s *scanner) slotOf(v ir.Value) slot { return s.locals.get(v.ID()) }

func (s *scanner) define(v ir.Value) slot { return s.defineAs(v, s.program.initial(v)) }

func (s *scanner) defineAs(v ir.Value, initial *sdy.Sharding) slot {
	at := s.newSlot(v, initial)
	s.locals.set(v.ID(), at)
	if s.numGroups > 0 {
		if group, ok := s.groupOf[v]; ok {
			s.members = append(s.members, member{at, group})
		}
	}
	return at
}

func (s *scanner) regions(op ir.Op) {
	for r := range op.NumRegions() {
		for i := range op.Region(r).NumBlocks() {
			block := op.Region(r).Block(i)
			s.arguments(op, block, i == 0)
			for inner := range block.Ops() {
				s.scan(inner)
			}
		}
	}
}

func (s *scanner) arguments(op ir.Op, block ir.Block, entry bool) {
	for i := range block.NumArgs() {
		switch arg, kind := block.Arg(i), s.ops.of(op); {
		case kind == whileOp:
			s.locals.set(arg.ID(), s.slotOf(op.Result(i)))
		case kind == manualOp:
			s.enterManual(sdy.ManualComputationOp{Op: op}, arg)
		case kind == edgeOp:
			s.edge(op, s.define(arg), op.Operand(i))
		case kind == plainOp && s.rules.Holder(arg) != arg:
			s.locals.set(arg.ID(), s.slotOf(s.rules.Holder(arg)))
		case op == s.Op && entry:
			s.define(arg)
		default:
			s.inert = append(s.inert, s.define(arg))
		}
	}
}

func (s *scanner) scan(op ir.Op) {
	*s.at = op
	for i := range op.NumResults() {
		s.define(op.Result(i))
	}
	kind := s.ops.of(op)
	if kind == plainOp && s.rules.Record(op).Edges != nil {
		kind = edgeOp
	}
	switch kind {
	case whileOp, edgeOp:
		s.regions(op)
		for _, edge := range s.rules.Edges(op) {
			if target := edge.Targets[0]; target.Def() == op {
				sources := make([]ir.Value, len(edge.Sources))
				for i, use := range edge.Sources {
					sources[i] = use.Op.Operand(use.Index)
				}
				s.edge(op, s.slotOf(target), sources...)
			}
		}
	case manualOp:
		s.regions(op)
		s.leaveManual(sdy.ManualComputationOp{Op: op})
	case callOp:
		if f := (fn.CallOp{Op: op}).Callee(); f.Entry().Valid() {
			callee := s.bodyOf(f)
			s.links = append(s.links, link{op, len(s.nodes), callee})
			n := op.NumOperands() + op.NumResults()
			s.size = s.size.plus(callee.size).plus(graphSize{0, n, 2 * n})
		}
	case returnOp:
		if op.Parent() == s.Op {
			s.links = append(s.links, link{op: op, before: len(s.nodes)})
		}
	case markerOp:
		s.edge(op, s.slotOf(op.Result(0)), op.Operand(0))
	case barrierOp:
		c := barrierClass(sdy.PropagationBarrierOp{Op: op}.Allowed())
		s.add(s.identity(op.Result(0).Type(), 1), op, c, s.slotOf(op.Operand(0)), s.slotOf(op.Result(0)))
	default:
		s.compute(op, kind)
		s.regions(op)
	}
}

// compute adds the node of an op that has a rule.
func (s *scanner) compute(op ir.Op, kind opKind) {
	if op.NumOperands() == 0 || op.NumResults() == 0 {
		return
	}
	slots, forked := s.scratch[:0], false
	for i := range op.NumOperands() {
		x := op.Operand(i)
		slots, forked = append(slots, s.slotOf(x)), forked || isForked(x)
	}
	for i := range op.NumResults() {
		slots = append(slots, s.slotOf(op.Result(i)))
	}
	s.scratch = slots
	if call, ok := ir.As[stablehlo.CustomCallOp](op); kind == referringOp && ok {
		switch call.CallTargetName() {
		case "MoveToHost", "MoveToDevice", "annotate_device_placement":
			kind = reshapeOp // moves data as it is
		}
	}
	s.add(s.ruleOf(op), op, classOf(kind, forked), slots...)
}

// isForked reports whether v has uses that may want different shardings of it.
func isForked(v ir.Value) bool { return !v.HasOneUse() && !isScalar(v) }

// edge ties target to the values that it is a copy of.
func (s *scanner) edge(op ir.Op, target slot, sources ...ir.Value) {
	slots := s.scratch[:0]
	for _, v := range sources {
		slots = append(slots, s.slotOf(v))
	}
	s.scratch = append(slots, target)
	s.add(s.identity(sources[0].Type(), len(sources)), op, copyClass, s.scratch...)
}

func (s *scanner) enterManual(op sdy.ManualComputationOp, arg ir.Value) {
	outer := withManualAxes(op, op.InShardings()[arg.Index()])
	if inner := s.overrides.get(arg.ID()); inner != nil {
		outer = op.Outside(outer, inner.sharding)
	}
	outside := s.newSlot(arg, outer)
	t := boundary{op, outside, s.defineAs(arg, op.Inside(outer)), outside}
	s.boundaries = append(s.boundaries, t)
	s.edge(op.Op, t.outside, op.Operand(arg.Index()))
}

func (s *scanner) leaveManual(op sdy.ManualComputationOp) {
	for i, result := range op.Results() {
		outside := s.slotOf(result)
		outer := withManualAxes(op, s.body.initial[outside])
		s.body.initial[outside] = outer
		inside := s.newSlot(result, op.Inside(outer))
		t := boundary{op, outside, inside, inside}
		s.boundaries = append(s.boundaries, t)
		s.edge(op.Op, t.inside, op.Body().Entry().Last().Operand(i))
	}
}
