package propagate

import (
	"context"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A graph is the whole program with its calls expanded, so that each call of a
// function can be sharded in its own way.
type graph struct {
	*program
	nodeList
	exits     nodeList        // from the values that entry points return to their results
	shardings []*sdy.Sharding // by slot
	instances []*instance     // in order of their slots
	// shareAll gives each function one instance for all its calls, where expanding
	// them, which can be exponential in the program, would pass [ir.MaxExpansion].
	shareAll bool

	tied    []bool // by slot: whether ties has it
	ties    map[slot]*tie
	members [][]slot // by group

	// The nodes of slot s are around[starts[s]:starts[s+1]]: the one that defines
	// it, then those that use it, from the last to the first. Exits are numbered after the nodes.
	starts, around []int32

	cutOff []cutOff
	// hasLooseShardings is set if the module has shardings that belong to no slot.
	hasLooseShardings bool

	solver
	trace *trace // nil unless provenance is asked for
}

// A tie is what else happens when the sharding of a slot changes.
type tie struct {
	inert    bool
	boundary *boundary
	group    int // or -1
}

// An instance is a function in one place of the call tree.
type instance struct {
	*body
	base    slot
	entry   bool
	callees []*instance // by call, in program order
	// results are the slots of the function's results, which may be the call's own.
	results []slot
	variant *variant
}

func (p *program) buildGraph(ctx context.Context) (*graph, error) {
	p.locals = make(table[slot], p.m.NumValueIDs())
	var bodies []*body
	declares := false
	for f := range fn.Funcs(p.m) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if f.Entry().Valid() {
			bodies = append(bodies, p.bodyOf(f))
		} else {
			declares = true
		}
	}
	called := map[*body]bool{}
	for _, b := range bodies {
		for _, l := range b.links {
			called[l.callee] = true
		}
	}
	isRoot := func(b *body) bool { return b.Public() || !called[b] || p.referenced[b.SymbolName()] }
	var plain, room graphSize
	for _, b := range bodies {
		if plain = plain.plus(b.own()); isRoot(b) {
			room = room.plus(b.size)
		}
	}
	shareAll := room.slots+room.slotRefs-plain.slots-plain.slotRefs > ir.MaxExpansion
	if shareAll {
		room = plain
	}
	g := &graph{
		program: p, ties: map[slot]*tie{}, members: make([][]slot, p.numGroups),
		nodeList: newNodeList(room), shardings: make([]*sdy.Sharding, 0, room.slots),
		shareAll: shareAll, hasLooseShardings: declares,
	}
	for _, b := range bodies {
		if isRoot(b) {
			g.enter(b)
		}
	}
	for _, b := range bodies {
		if len(b.instances) == 0 { // private functions that only call each other
			g.enter(b)
		}
	}
	g.index()
	return g, nil
}

func (g *graph) isShared(b *body) bool { return b.recursive || g.shareAll }

// enter instantiates b as an entry point.
func (g *graph) enter(b *body) {
	if g.isShared(b) && len(b.instances) > 0 {
		b.instances[0].entry = true
		return
	}
	in := g.allocate(b)
	in.entry = true
	g.expand(in)
}

// allocate adds the slots of a new instance.
func (g *graph) allocate(b *body) *instance {
	in := &instance{body: b, base: slot(len(g.shardings))}
	b.instances, g.instances = append(b.instances, in), append(g.instances, in)
	g.shardings = append(g.shardings, b.initial...)
	for i := range b.Type().Results() {
		in.results = append(in.results, in.base+slot(i))
	}
	for _, s := range b.inert {
		if !isScalar(b.values[s]) {
			g.tie(in.base + s).inert = true
		}
	}
	for _, t := range b.boundaries {
		t.outside, t.inside, t.extra = t.outside+in.base, t.inside+in.base, t.extra+in.base
		g.tie(t.outside).boundary, g.tie(t.inside).boundary = &t, &t
	}
	for _, m := range b.members {
		g.tie(in.base + m.slot).group = m.group
		g.members[m.group] = append(g.members[m.group], in.base+m.slot)
	}
	return in
}

func (g *graph) tie(s slot) *tie {
	if g.ties[s] == nil {
		g.ties[s] = &tie{group: -1}
	}
	return g.ties[s]
}

func (g *graph) slotIn(in *instance, v ir.Value) slot { return in.base + g.locals.get(v.ID()) }

// expand adds the nodes of an instance, with those of its callees in their places.
func (g *graph) expand(in *instance) {
	next := 0
	copyUpTo := func(end int) {
		for ; next < end; next++ {
			nd := in.nodes[next]
			slots := in.slotsOf(&nd)
			nd.first = int32(len(g.slots))
			g.nodes = append(g.nodes, nd)
			for _, s := range slots {
				g.slots = append(g.slots, in.base+s)
			}
		}
	}
	for _, l := range in.links {
		copyUpTo(l.before)
		if l.callee != nil {
			in.callees = append(in.callees, g.call(in, l))
			continue
		}
		into := &g.nodeList
		if in.entry && !g.isShared(in.body) {
			into = &g.exits
		}
		for i, v := range l.op.Operands() {
			into.add(g.identity(v.Type(), 1), l.op, copyClass, g.slotIn(in, v), in.results[i])
		}
	}
	copyUpTo(len(in.nodes))
}

// call ties the operands and results of a call to an instance of its callee.
func (g *graph) call(caller *instance, l link) *instance {
	shared := g.isShared(l.callee)
	fresh := !shared || len(l.callee.instances) == 0
	if fresh {
		g.allocate(l.callee)
	}
	in := l.callee.instances[len(l.callee.instances)-1]
	for i, v := range l.op.Operands() {
		g.add(g.identity(v.Type(), 1), l.op, copyClass, g.slotIn(caller, v), in.base+in.argument(i))
	}
	for i := 0; i < len(in.results) && !shared; i++ {
		in.results[i] = g.slotIn(caller, l.op.Result(i))
	}
	if fresh {
		g.expand(in)
	}
	for i := 0; i < len(in.results) && shared; i++ {
		v := l.op.Result(i)
		g.add(g.identity(v.Type(), 1), l.op, copyClass, in.results[i], g.slotIn(caller, v))
	}
	return in
}

// index lists the nodes around each slot.
func (g *graph) index() {
	g.tied = make([]bool, len(g.shardings))
	for s := range g.ties {
		g.tied[s] = true
	}
	g.starts, g.around = make([]int32, len(g.shardings)+1), make([]int32, len(g.slots)+len(g.exits.slots))
	for _, slots := range [][]slot{g.slots, g.exits.slots} {
		for _, s := range slots {
			g.starts[s]++
		}
	}
	for s := range g.shardings {
		g.starts[s+1] += g.starts[s]
	}
	// Each list fills from its end, which leaves its start in starts.
	place := func(n int, slots []slot) {
		for _, s := range slots {
			g.starts[s]--
			g.around[g.starts[s]] = int32(n)
		}
	}
	for i := range g.exits.nodes {
		place(len(g.nodes)+i, g.exits.slotsOf(&g.exits.nodes[i]))
	}
	for n := range g.nodes {
		place(n, g.slotsOf(&g.nodes[n])[:g.nodes[n].rule.NumOperands()])
	}
	for n := range g.nodes {
		place(n, g.slotsOf(&g.nodes[n])[g.nodes[n].rule.NumOperands():])
	}
}
