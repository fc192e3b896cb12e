package compare

import (
	"container/heap"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// The strength of a value says how many times over a fault in it would pass the
// tolerance of some compared value. A result that may differ by 1e-9 of its size has a
// strength of 1e9, and an operand has that of its op times its gain (probe.go), along
// the best path. As no gain is above 1, Dijkstra's algorithm finds those paths.
const (
	exact  = 1e18 // the strength of an integer result
	enough = 8    // for a value to count as tested
	// hidden stands for a gain of 0 that other arguments might raise. A value keeps
	// that much strength, and so stays live, unless constants cut it off.
	hidden = 1e-200
)

// A seenValue is a value of the per-device program that a round has compared.
type seenValue struct {
	value    ir.Value
	strength float64 // 0 if no element is finite
	varies   bool    // its counterpart is computed from the arguments
}

// A coverage adds up what the rounds have tested in the per-device program.
type coverage struct {
	flow    *flow
	status  map[int]status      // by op id
	entered map[int]bool        // by block id
	sizes   map[sizeKey]float64 // of what the collectives yield in f32
	rounds  int
	written int // the ids of ops that a widened copy adds start here
	// Of the compared values, there is one; one comes from the arguments; one was finite; and one finite one depended on them.
	compared, varies, finite, depends bool
}

type sizeKey struct {
	op    int
	style style
}

type status uint8

const (
	unused   status = iota // it has not run, or nothing compared comes from it
	untested               // these arguments hid it
	faint                  // a wider type might show it
	idle                   // a collective that would have shown, but had only zeros to move, as a halo of padding does
	glimpsed               // tested, but only through an op that keeps few of its elements, such as a maximum
	tested
)

func newCoverage(local fn.FuncOp) *coverage {
	return &coverage{flow: newFlow(local), written: local.Module().NumOpIDs(), status: map[int]status{}, entered: map[int]bool{}, sizes: map[sizeKey]float64{}}
}

// A call is the chain of calls in which a value is computed. A function that
// serves two callers passes on only the strength of each to its own operands.
type call struct {
	op     ir.Op
	caller *call
}

type place struct {
	value ir.Value
	in    *call // nil for the entry function, or for any chain
	few   bool  // the path goes through an op that keeps few elements
}

type reach struct {
	place
	strength float64
}

// A reachHeap has the strongest on top.
type reachHeap []reach

func (h reachHeap) Len() int           { return len(h) }
func (h reachHeap) Less(i, j int) bool { return h[i].strength > h[j].strength }
func (h reachHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *reachHeap) Push(x any)        { *h = append(*h, x.(reach)) }
func (h *reachHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// add takes in one round, which ran a copy of the program that may have more ops.
func (c *coverage) add(t trial, ps *probes, seen []seenValue) {
	f := ps.flow
	c.rounds++
	for id := range ps.entered {
		if ps.entered[id].Load() {
			c.entered[id] = true
		}
	}
	if !ps.measure {
		return
	}
	var work reachHeap
	for _, s := range seen {
		c.compared, c.varies, c.finite = true, c.varies || s.varies, c.finite || s.strength > 0
		heap.Push(&work, reach{place{value: s.value}, max(s.strength, hidden)})
	}
	done, calls := map[place]bool{}, map[call]*call{}
	for len(work) > 0 {
		r := heap.Pop(&work).(reach)
		if done[r.place] || done[place{r.value, r.in, false}] || isEmpty(r.value) {
			continue
		}
		done[r.place] = true
		op := ownerOf(r.value)
		c.depends = c.depends || r.strength > hidden && (f.isArgument(r.value) || isInput(op))
		if r.value.Def().Valid() && op.ID() < c.written && ps.ops[op.ID()].ran {
			c.status[op.ID()] = max(c.status[op.ID()], statusOf(f, op, ps.ops[op.ID()], r))
		}

		var sources []ir.Value
		next := r
		next.few = r.few || keepsFew(op) && r.value.Index() == 0
		switch callee := calleeOf(op); {
		case callee.Valid():
			link := call{op, r.in}
			if calls[link] == nil && len(calls) < len(f.ops)+1024 { // a recursion has chains without end
				calls[link] = &link
			}
			next.in, sources = calls[link], f.sources(r.value)
		case r.in != nil && op.Name() == "func.func":
			next.in, sources = r.in.caller, []ir.Value{r.in.op.Operand(r.value.Index())}
		default:
			sources = ps.withoutUnreached(op, r.value, f.sources(r.value))
		}
		for i, source := range sources {
			next.value, next.strength = source, r.strength
			if r.value.Def().Valid() && r.value.Index() == 0 && i < op.NumOperands() && !isControl(op) {
				next.strength = ps.through(op, i, r.strength)
			}
			if next.strength > 0 && !done[next.place] {
				heap.Push(&work, next)
			}
		}
	}
	c.findZeros(t, ps)
}

// findZeros takes a collective to be idle if what it yields shrinks with the rounding, from f32
// to f64. That is zero in exact arithmetic, as the gradient of a bias before a normalization is.
func (c *coverage) findZeros(t trial, ps *probes) {
	for _, op := range c.flow.ops {
		p, key := ps.ops[op.ID()], sizeKey{op.ID(), t.style}
		switch {
		case !p.collective || t.outside:
		case t.precision != double:
			c.sizes[key] = p.size
		case p.size < 1e-6*c.sizes[key] && c.status[op.ID()] != unused:
			c.status[op.ID()] = max(c.status[op.ID()], idle)
		}
	}
}

func statusOf(f *flow, op ir.Op, p *probe, r reach) status {
	switch {
	case r.strength <= hidden:
		return untested
	case r.strength < enough:
		return faint
	case p.collective && !p.busy && f.varies(op.Result(0)):
		return idle
	case r.few && f.varies(op.Result(0)):
		return glimpsed
	}
	return tested
}

// keepsFew reports whether the results of op depend, for given operands, on only a few of their elements.
func keepsFew(op ir.Op) bool {
	return op.Name() == "chlo.top_k" || op.Name() == "stablehlo.reduce" && !isSum(op)
}

// withoutUnreached drops, from the sources of a value of op, what a region yields that never ran.
func (ps *probes) withoutUnreached(op ir.Op, v ir.Value, sources []ir.Value) []ir.Value {
	ran := func(region int) bool { return ps.entered[op.Region(region).Entry().ID()].Load() }
	switch op.Name() {
	case "stablehlo.while":
		if !ran(1) {
			return slices.Delete(sources, 1, 2)
		}
	case "stablehlo.if", "stablehlo.case":
		for region := op.NumRegions() - 1; region >= 0; region-- {
			if !ran(region) {
				sources = slices.Delete(sources, region+1, region+2)
			}
		}
	}
	return sources
}

// through returns the strength of operand i of an op with the given strength.
func (ps *probes) through(op ir.Op, i int, strength float64) float64 {
	gains := ps.ops[op.ID()].gains
	if gains != nil && gains[i] == 0 && ps.cutOff(op, i) {
		return 0
	} else if gains != nil {
		strength *= gains[i]
	}
	if t := op.Operand(i).Tensor(); t != nil && t.Static() && jumps(op) && interp.StorageOf(t).IsFloat() {
		// However exactly its result is compared, a small change tips only a small share of the elements.
		strength = min(strength, 16*enough*float64(t.NumElements()))
	}
	return max(strength, hidden)
}

// cutOff reports whether constants alone decide how much of operand i gets through op.
func (ps *probes) cutOff(op ir.Op, i int) bool {
	switch strings.TrimPrefix(op.Name(), "stablehlo.") {
	case "select":
		return !ps.flow.varies(op.Operand(0))
	case "scatter":
		return !ps.flow.varies(op.Operand(op.NumResults())) && !slices.ContainsFunc(ps.ops[op.ID()].gains, func(g float64) bool { return g > 0 && g < 1 })
	case "multiply", "and", "or", "dot", "dot_general", "convolution", "gather", "dynamic_slice":
		for other, v := range op.Operands() {
			if other != i && ps.flow.varies(v) {
				return false
			}
		}
		return true
	}
	return false
}

// informative reports whether some compared value was finite and, unless the program ignores its arguments, depended on them.
func (c *coverage) informative() bool { return !c.compared || c.depends || c.finite && !c.varies }

// blocks reports whether op keeps the verdict from being "equal".
func (c *coverage) blocks(op ir.Op) bool {
	s := c.status[op.ID()]
	return (s == untested || s == faint) && isCollective(op)
}

func (c *coverage) conclusive() bool {
	return c.informative() && !slices.ContainsFunc(c.flow.ops, c.blocks)
}

// needsPrecision reports whether a collective, or a sum that might lack one, moved a compared value too little.
func (c *coverage) needsPrecision() bool {
	return slices.ContainsFunc(c.untested(), func(op ir.Op) bool { return c.status[op.ID()] == faint && (isCollective(op) || isSum(op)) })
}

func (c *coverage) has(s status) bool {
	return slices.ContainsFunc(c.flow.ops, func(op ir.Op) bool { return c.status[op.ID()] == s })
}

func (c *coverage) complete() bool {
	return c.rounds > 0 && c.informative() && len(c.untested()) == 0 && len(c.unreached()) == 0
}

// untested lists the live ops that work on the arguments or move data, and in which a fault would not have shown.
func (c *coverage) untested() (ops []ir.Op) {
	for _, op := range c.flow.ops {
		if s := c.status[op.ID()]; s != unused && s < glimpsed && (isCollective(op) || c.flow.varies(op.Result(0)) && !isControl(op)) {
			ops = append(ops, op)
		}
	}
	return ops
}

// isControl reports whether op only runs other ops.
func isControl(op ir.Op) bool {
	switch op.Name() {
	case "func.call", "stablehlo.composite", "stablehlo.while", "stablehlo.if", "stablehlo.case", "sdy.manual_computation", "sdy.named_computation":
		return true
	}
	return false
}

// unreached lists the outermost branches and loop bodies that have not run.
func (c *coverage) unreached() (regions []ir.Region) {
	for _, op := range c.flow.ops {
		name := op.Name()
		if name != "stablehlo.if" && name != "stablehlo.case" && name != "stablehlo.while" || !c.entered[op.Block().ID()] {
			continue
		}
		for i, r := range op.Regions() {
			if !c.entered[r.Entry().ID()] && (name != "stablehlo.while" || i == 1) {
				regions = append(regions, r)
			}
		}
	}
	return regions
}
