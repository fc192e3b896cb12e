package hlosharding

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// GSPMD marks only the borders of a manual region, so its ops are found by
// following values: whatever depends on an entry, up to the exits. Values made
// from nothing, such as constants and partition ids, are copied in on demand.

// A region is the ops of a block that become one manual computation, each list in block order.
type region struct {
	entries, body, exits []ir.Op
	last                 ir.Op
}

// origin says what an op outside every region is computed from.
type origin int

const (
	fromGlobal  origin = iota + 1 // depends on an argument or on the result of a region
	fromNothing                   // may be copied into any number of regions
	fromOneRun                    // likewise made from nothing, but must not run twice
)

type regionFinder struct {
	depth   map[ir.Op]int // how many regions an op's results are in
	origins map[ir.Op]origin
	parents map[ir.Op]ir.Op // a union-find forest
}

func newRegionFinder() *regionFinder {
	return &regionFinder{map[ir.Op]int{}, map[ir.Op]origin{}, map[ir.Op]ir.Op{}}
}

func (f *regionFinder) root(op ir.Op) ir.Op {
	top := op
	for f.parents[top].Valid() {
		top = f.parents[top]
	}
	for op != top {
		next := f.parents[op]
		f.parents[op], op = top, next
	}
	return top
}

func (f *regionFinder) unite(a, b ir.Op) {
	if a, b = f.root(a), f.root(b); a != b {
		f.parents[a] = b
	}
}

// inputs lists op's operands and the outer values that its regions use.
func inputs(op ir.Op) []ir.Value {
	var values []ir.Value
	for inner := range op.Walk() {
		for _, v := range inner.Operands() {
			if inner == op || !op.Contains(v.Block().Parent()) {
				values = append(values, v)
			}
		}
	}
	return values
}

// isToken reports whether v holds no data, and so crosses borders unmarked.
func isToken(v ir.Value) bool { return v.Type().String() == "!stablehlo.token" }

func (f *regionFinder) origin(op ir.Op) origin {
	if !op.Valid() {
		return fromGlobal
	}
	if o := f.origins[op]; o != 0 {
		return o
	}
	f.origins[op] = fromGlobal
	if name := target(op); isBorder(name) || op.Name() == (sdy.ManualComputationOp{}).OpName() {
		return fromGlobal
	}
	values := inputs(op)
	if slices.ContainsFunc(values, func(v ir.Value) bool { return f.origin(v.Def()) == fromGlobal }) {
		return fromGlobal
	}
	o := fromNothing
	if op.NumResults() > 1 || op.HasEffects() {
		o = fromOneRun
	}
	for _, v := range values {
		if f.origin(v.Def()) == fromOneRun {
			o = fromOneRun
			f.unite(op, v.Def())
		}
	}
	f.origins[op] = o
	return o
}

// find returns the outermost manual regions of block.
func (f *regionFinder) find(block ir.Block) ([]*region, error) {
	type member struct {
		op          ir.Op
		entry, exit bool
	}
	var members []member
	for op := range block.Ops() {
		values, depth := inputs(op), 0
		for _, v := range values {
			if d := f.depth[v.Def()]; d > 0 && !isToken(v) {
				depth = max(depth, d)
				f.unite(op, v.Def())
			}
		}
		m := member{op: op}
		switch name := target(op); {
		case name == entryTarget:
			m.entry, f.depth[op] = depth == 0, depth+1
		case name == exitTarget:
			m.exit, f.depth[op] = depth <= 1, max(depth-1, 0)
		case depth == 0:
			continue
		case op.Is(ir.Terminator):
			return nil, op.Errorf("a per-device value leaves its block; pass it through @%s first", exitTarget)
		default:
			f.depth[op] = depth
		}
		for _, v := range values {
			if !m.entry && f.depth[v.Def()] == 0 && f.origin(v.Def()) == fromOneRun {
				f.unite(op, v.Def())
			}
		}
		members = append(members, m)
	}
	var regions []*region
	byRoot := map[ir.Op]*region{}
	for _, m := range members {
		r := byRoot[f.root(m.op)]
		if r == nil {
			r = &region{}
			byRoot[f.root(m.op)], regions = r, append(regions, r)
		}
		switch r.last = m.op; {
		case m.entry:
			r.entries = append(r.entries, m.op)
		case m.exit:
			r.exits = append(r.exits, m.op)
		default:
			r.body = append(r.body, m.op)
		}
	}
	return regions, nil
}
