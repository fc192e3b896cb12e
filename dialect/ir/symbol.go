package ir

import (
	"slices"
	"strconv"
)

// SymbolNameAttr is the property that names a [Symbol] op.
const SymbolNameAttr = "sym_name"

// SymbolName is the name of a [Symbol] op, and "" for any other.
func (op Op) SymbolName() string {
	if op.Is(Symbol | Unregistered) {
		if name := AttrOf[*StringAttr](op, SymbolNameAttr); name != nil {
			return name.value
		}
	}
	return ""
}

func (op Op) indexSymbol() {
	if name := op.SymbolName(); name != "" && op.Block().Valid() {
		b := op.Block().data()
		if b.symbols == nil {
			b.symbols = map[string][]int32{}
		}
		b.symbols[name] = append(slices.Clip(b.symbols[name]), op.d.id)
	}
}

func (op Op) unindexSymbol() {
	if name := op.SymbolName(); name != "" && op.Block().Valid() {
		symbols := op.Block().data().symbols
		symbols[name] = slices.DeleteFunc(slices.Clone(symbols[name]), func(id int32) bool { return id == op.d.id })
	}
}

// LookupSymbol finds a symbol in the nearest [SymbolTable] that is op or holds
// it, or in an unregistered op on the way there, which may be one. It returns the
// zero Op if there is none.
func (op Op) LookupSymbol(name string) Op {
	if !op.Valid() {
		return Op{}
	}
	for m, d := op.m, op.data(); d.kind != 0; d = m.ops.at(m.parentOf(d)) {
		traits := m.ctx.defs[d.kind].Traits
		if traits&(SymbolTable|Unregistered) != 0 && d.regions.n > 0 {
			if blocks := m.regions.at(d.regions.first).blocks; len(blocks) > 0 {
				if ids := m.blocks.at(blocks[0]).symbols[name]; len(ids) > 0 {
					return m.op(ids[0])
				}
			}
		}
		if traits&SymbolTable != 0 {
			break
		}
	}
	return Op{}
}

// FreshSymbolName returns base if LookupSymbol does not find it, and else one
// of base_0, base_1, ... that it does not find.
func (op Op) FreshSymbolName(base string) string {
	numbered := func(i int) string { return base + "_" + strconv.Itoa(i) }
	if !op.LookupSymbol(base).Valid() {
		return base
	}
	// Names are mostly taken in order, so a search by halves keeps many clones of one symbol cheap.
	taken, free := -1, 0
	for op.LookupSymbol(numbered(free)).Valid() {
		taken, free = free, 2*free+1
	}
	for free-taken > 1 {
		if mid := (taken + free) / 2; op.LookupSymbol(numbered(mid)).Valid() {
			taken = mid
		} else {
			free = mid
		}
	}
	return numbered(free)
}
