package explain

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
)

// maxListed bounds the lists of tensors in a report.
const maxListed = 100

// memory says where the peak of a timeline is, and what fills it. limit is 0 if there is none.
func (x *explainer) memory(timeline plan.Timeline, limit int64) Memory {
	m := Memory{Limit: limit, ByKind: []Holding{}, Live: []Holding{}, Timeline: []Moment{}}
	if limit > 0 {
		m.Fits = new(timeline.Peak <= limit)
	}
	if len(timeline.PeakAt) == 0 {
		return m
	}
	ops := opsByPosition(x.Plan)
	var t trace
	for i, at := range slices.Backward(timeline.PeakAt) {
		if op := ops[at]; i == len(timeline.PeakAt)-1 {
			m.Op, m.Place, t = x.input.siteOf(op).What, x.placeOf(op.Loc()), x.traceOf(op.Loc())
		} else {
			t = t.calledFrom(x.traceOf(op.Loc()), x.helperOf(op))
		}
	}
	m.Place, m.Backward = m.Place.with(t), t.backward

	type key struct {
		kind                 MemoryKind
		name, tensor, source string
	}
	index := map[key]int{}
	for _, b := range timeline.Largest() {
		h := x.holding(b)
		k := key{h.Kind, h.Name, h.Tensor, h.Source}
		if _, ok := index[k]; !ok {
			index[k], m.Live = len(m.Live), append(m.Live, h)
		}
		kind := slices.IndexFunc(m.ByKind, func(other Holding) bool { return other.Kind == h.Kind })
		if kind < 0 {
			kind, m.ByKind = len(m.ByKind), append(m.ByKind, Holding{Kind: h.Kind})
		}
		for _, sum := range []*Holding{&m.Live[index[k]], &m.ByKind[kind]} {
			sum.Count, sum.Bytes = sum.Count+1, sum.Bytes+b.Bytes
		}
	}
	largestFirst := func(a, b Holding) int { return cmp.Compare(b.Bytes, a.Bytes) }
	slices.SortStableFunc(m.Live, largestFirst)
	slices.SortStableFunc(m.ByKind, largestFirst)
	listed := map[MemoryKind]int{}
	m.Live = slices.DeleteFunc(m.Live, func(h Holding) bool { listed[h.Kind]++; return listed[h.Kind] > maxListed })
	m.Timeline = x.moments(timeline, ops)
	return m
}

// holding names a buffer, and leaves its size out.
func (x *explainer) holding(b plan.Buffer) Holding {
	v := &x.Values[b.Value]
	n := &x.Nodes[v.Node]
	h := Holding{Kind: Activations, Name: n.Op.Name(), Tensor: v.IR.Type().String()}
	if f := x.familyOf[v.Node]; f != nil && b.Copy == plan.Original {
		h.Kind, h.Name, h.Line = f.kind, f.String(), lineOf(x.m, v.IR.Loc())
		return h
	} else if def := v.IR.Def(); def.Valid() {
		h.Name = x.input.siteOf(def).What
		h.Place, _ = x.locate(def, ir.Value{}, x.Scopes[v.Scope].Func)
	} else {
		h.Name, h.Place = nameOf(n), x.placeOf(v.IR.Loc())
	}
	if b.Whole {
		h.Kind = Results
	} else if b.Copy != plan.Original && b.Bytes > pricing.TileBytes(v.IR.Type(), x.LayoutOf(b.Value)) {
		h.Kind = GatheredCopies
	}
	if f := x.argumentBehind(b.Value); f != nil && (h.Kind == GatheredCopies || n.Role == graph.Argument) {
		h.Name = f.String()
	} else if f != nil && f.kind != Inputs {
		h.Name += " of " + f.String()
	}
	return h
}

// moments cuts the entry point into stretches, and lists the fullest moment of each.
func (x *explainer) moments(timeline plan.Timeline, ops []ir.Op) (list []Moment) {
	const stretches = 200
	scopes := x.Funcs[x.entry].Scopes
	first, end := x.Scopes[scopes[0]].Start, x.Scopes[scopes[len(scopes)-1]].End+1
	step := (end - first + stretches - 1) / stretches
	for start := first; start < end; start += step {
		fullest := start
		for at := start; at < min(start+step, end); at++ {
			if timeline.At(at) > timeline.At(fullest) {
				fullest = at
			}
		}
		list = append(list, Moment{Bytes: timeline.At(fullest), Op: x.input.siteOf(ops[fullest]).What, Place: x.placeOf(ops[fullest].Loc())})
	}
	return list
}

// opsByPosition returns the op at each position of a plan, or the last one before it.
func opsByPosition(p *plan.Plan) []ir.Op {
	ops := make([]ir.Op, p.End+2)
	for _, s := range p.Scopes {
		if ops[s.Start] = s.Block.Parent(); s.Parent >= 0 {
			ops[s.OwnerAt], ops[s.OwnerEnd] = s.Block.Parent(), s.Block.Parent()
		}
	}
	for _, u := range p.Uses {
		ops[u.At] = u.Op
	}
	for i := range p.Nodes {
		if n := &p.Nodes[i]; n.Signature != nil {
			ops[n.At] = n.Op
		}
	}
	for _, f := range p.Funcs {
		for _, call := range f.Calls {
			ops[call.At] = call.Op
		}
	}
	last := p.Root
	for at, op := range ops {
		if op.Valid() {
			last = op
		}
		ops[at] = last
	}
	return ops
}

// largeReplicated lists the arguments of the entry point, and the results of the ops that it
// runs, that no axis splits and that take 1 MiB or a twentieth of a device's memory.
func (x *explainer) largeReplicated(memory int64) []Replicated {
	var values []graph.ValueID
	large := min(1<<20, memory/20)
	bytes := func(v graph.ValueID) int64 { return pricing.TileBytes(x.Values[v].IR.Type(), nil) }
	for i, v := range x.Values {
		id, t, n := graph.ValueID(i), v.IR.Tensor(), &x.Nodes[v.Node]
		if x.LayoutOf(id) == nil && t != nil && t.Rank() > 0 && x.Scopes[v.Scope].Mesh == nil && x.runs(v.Scope) > 0 &&
			(n.Role == graph.Compute || x.familyOf[v.Node] != nil) && bytes(id) >= large {
			values = append(values, id)
		}
	}
	slices.SortStableFunc(values, func(a, b graph.ValueID) int { return cmp.Compare(bytes(b), bytes(a)) })
	found := []Replicated{}
	for _, id := range values[:min(len(values), maxListed)] {
		v := &x.Values[id]
		found = append(found, Replicated{nameOf(&x.Nodes[v.Node]), v.IR.Type().String(), bytes(id), x.placeOf(v.IR.Loc())})
	}
	return found
}
