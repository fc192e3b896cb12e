package propagate

import (
	"encoding/binary"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A variant is the function that stands for all instances with equal shardings.
type variant struct {
	fn.FuncOp
	id       int
	instance *instance // the first of them
}

// variants sorts the instances into variants, and clones a function for each of
// its variants but one: the entry point, or else the first to be called.
func (g *graph) variants() []*variant {
	var all []*variant
	byContent := map[string]*variant{}
	// Callees come after their callers, but for shared ones, which have one variant anyway.
	for _, in := range slices.Backward(g.instances) {
		var key []byte
		if len(in.instances) > 1 {
			key = g.contentOf(in)
			in.variant = byContent[string(key)]
		}
		if in.variant == nil {
			in.variant = &variant{id: len(all)}
			all, byContent[string(key)] = append(all, in.variant), in.variant
		}
		in.variant.instance = in
	}
	for _, in := range g.instances {
		if in.entry {
			in.variant.FuncOp, in.variant.instance, in.taken = in.FuncOp, in, true
		}
	}
	for _, in := range g.instances {
		switch {
		case in.variant.Valid():
		case !in.taken:
			in.variant.FuncOp, in.taken = in.FuncOp, true
		default:
			in.variant.FuncOp = g.clone(in.body)
		}
	}
	return all
}

// contentOf spells all that would be written to the function of an instance.
func (g *graph) contentOf(in *instance) []byte {
	key := binary.AppendUvarint(nil, uint64(in.ID()))
	for _, at := range in.results {
		key = binary.AppendUvarint(key, uint64(idOf(g.shardings[at])))
	}
	for _, s := range g.shardings[in.base:][len(in.results):len(in.initial)] {
		key = binary.AppendUvarint(key, uint64(idOf(s)))
	}
	for _, callee := range in.callees {
		if len(callee.instances) > 1 {
			key = binary.AppendUvarint(key, uint64(callee.variant.id))
		}
	}
	return key
}

// clone adds a private copy of a function, whose values have the slots of their originals.
func (g *graph) clone(b *body) fn.FuncOp {
	name := b.FreshSymbolName(b.SymbolName())
	if !b.last.Valid() {
		b.last = b.Op
	}
	mapping := ir.Mapping{}
	f := fn.FuncOp{Op: ir.NewBuilder(ir.After(b.last), b.Loc()).Clone(b.Op, mapping)}
	f.SetAttr(ir.SymbolNameAttr, g.m.Context().StringAttr(name))
	f.SetPrivate()
	for original, v := range mapping {
		g.locals.set(v.ID(), g.locals.get(original.ID()))
	}
	b.last = f.Op
	return f
}
