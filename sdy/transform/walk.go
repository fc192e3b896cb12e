package transform

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// eachModule calls visit on root and on each module nested in it. A mesh's name
// has meaning in one module only, so they are transformed one at a time.
func eachModule(root ir.Op, visit func(module ir.Op)) {
	for op := range root.Walk() {
		if op.Is(ir.SymbolTable) {
			visit(op)
		}
	}
}

// eachOp calls visit on the ops nested in parent, outer ones first, without
// entering other modules. visit may erase the op that it is given.
func eachOp(parent ir.Op, visit func(ir.Op)) {
	for i := range parent.NumRegions() {
		region := parent.Region(i)
		for b := range region.NumBlocks() {
			for op := range region.Block(b).Ops() {
				if op.Is(ir.SymbolTable) {
					continue
				}
				if visit(op); op.Valid() {
					eachOp(op, visit)
				}
			}
		}
	}
}

// An attrMapper replaces attributes wherever they are nested. It maps each
// distinct attribute once, so an op costs two look-ups in a slice.
type attrMapper struct {
	ctx *ir.Context
	// leaf maps what is not a dictionary or a list.
	leaf func(ir.Attr) ir.Attr
	done []ir.Attr // by ID
}

// mapAttrs applies leaf to the attributes and properties of the ops of a module.
func mapAttrs(module ir.Op, leaf func(ir.Attr) ir.Attr) {
	m := attrMapper{ctx: module.Context(), leaf: leaf}
	eachOp(module, m.op)
}

// mapShardings replaces each sharding in a module by f's result.
func mapShardings(module ir.Op, f func(*sdy.Sharding) *sdy.Sharding) {
	mapAttrs(module, func(a ir.Attr) ir.Attr {
		if s, ok := a.(*sdy.Sharding); ok {
			return f(s)
		}
		return a
	})
}

func (m *attrMapper) op(op ir.Op) {
	if old := op.Props(); m.attr(old) != ir.Attr(old) {
		for _, e := range old.Entries() {
			op.SetAttr(e.Name, m.attr(e.Value))
		}
	}
	if mapped := m.attr(op.Attrs()).(*ir.DictAttr); mapped != op.Attrs() {
		op.SetAttrs(mapped)
	}
}

func (m *attrMapper) attr(a ir.Attr) ir.Attr {
	id := a.ID()
	if id >= len(m.done) {
		m.done = append(m.done, make([]ir.Attr, id+1-len(m.done))...)
	}
	if m.done[id] == nil {
		mapped := m.rebuild(a)
		m.done[id] = mapped
	}
	return m.done[id]
}

func (m *attrMapper) rebuild(a ir.Attr) ir.Attr {
	switch a := a.(type) {
	case *ir.DictAttr:
		if entries, changed := mapList(a.Entries(), func(e ir.NamedAttr) ir.NamedAttr {
			return ir.NamedAttr{Name: e.Name, Value: m.attr(e.Value)}
		}); changed {
			return m.ctx.DictAttr(entries)
		}
	case *ir.ArrayAttr:
		if elems, changed := mapList(a.Elems(), m.attr); changed {
			return m.ctx.ArrayAttr(elems)
		}
	case *sdy.PerValue:
		if list, changed := mapList(a.Shardings(), func(s *sdy.Sharding) *sdy.Sharding { return m.attr(s).(*sdy.Sharding) }); changed {
			return sdy.NewPerValue(m.ctx, list)
		}
	default:
		return m.leaf(a)
	}
	return a
}

// mapList returns f of each item. It allocates only if one changes.
func mapList[T comparable](items []T, f func(T) T) (mapped []T, changed bool) {
	mapped = items
	for i, item := range items {
		if to := f(item); to != item {
			if !changed {
				mapped, changed = append([]T(nil), items...), true
			}
			mapped[i] = to
		}
	}
	return mapped, changed
}
