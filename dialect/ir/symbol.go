package ir

import (
	"slices"
	"strconv"
)

// SymbolNameAttr is the property that names a [Symbol] op.
const SymbolNameAttr = "sym_name"

// The module indexes symbols as they are linked and renamed, so a look-up never walks a block.
type symbolKey struct {
	block int32
	name  string
}

// SymbolName is the name of a [Symbol] op, and "" for any other.
func (op Op) SymbolName() string {
	if op.Is(Symbol | Unregistered) {
		if name := AttrOf[*StringAttr](op, SymbolNameAttr); name != nil {
			return name.value
		}
	}
	return ""
}

func (op Op) symbolKey() (symbolKey, bool) {
	key := symbolKey{op.data().block, op.SymbolName()}
	return key, key.block != 0 && key.name != ""
}

func (op Op) indexSymbol() {
	if key, ok := op.symbolKey(); ok {
		op.m.symbols[key] = append(op.m.symbols[key], op.id)
	}
}

func (op Op) unindexSymbol() {
	if key, ok := op.symbolKey(); ok {
		op.m.symbols[key] = slices.DeleteFunc(slices.Clone(op.m.symbols[key]), func(id int32) bool { return id == op.id })
	}
}

// LookupSymbol finds a symbol in the nearest [SymbolTable] that is op or holds
// it. It returns the zero Op if there is none.
func (op Op) LookupSymbol(name string) Op {
	for op.Valid() && !op.Is(SymbolTable) {
		op = op.Parent()
	}
	if !op.Valid() || op.NumRegions() == 0 {
		return Op{}
	}
	if ids := op.m.symbols[symbolKey{op.Region(0).Entry().id, name}]; len(ids) > 0 {
		return Op{op.m, ids[0]}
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
