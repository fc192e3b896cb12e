package format

import "github.com/shardwright/shardwright/dialect/ir"

// A format is a compiled Format string.
type format struct {
	def      *ir.OpDef
	elements []element
	named    []string // the properties that the format spells, or implies
	notAttrs []string // what attr-dict leaves out
	// Whether the text tells the size of each group of operands, and of results, where that can be lost.
	countsOperands, countsResults bool
	// Which terms the format has, by slot.
	hasValues, hasTypes []bool
}

type elementKind int

const (
	literal elementKind = iota
	whitespace
	variable // a term on its own
	attrDict
	functionalType
	successors
	custom
	optional
	propDict
	oilist // its clauses are optional groups, in then
)

type element struct {
	kind  elementKind
	space bool   // whether a space is printed before it
	text  string // of a literal or whitespace; the keyword of attr-dict
	terms []term // for an optional group, its anchor; for a clause, all of its terms

	directive       Directive
	then, otherwise []element
}

type termKind int

const (
	operandTerm termKind = iota
	resultTerm
	propTerm
	regionTerm
)

// A term names a part of an op.
type term struct {
	kind     termKind
	name     string
	index    int  // in the OpDef's list of that kind; its length means all of them
	slot     int  // for operands and results: where a reading keeps them
	variadic bool // it may stand for any number
	optional bool // it stands for at most one
	flag     bool // it is a unit property that a keyword implies
	typeOf   bool // it stands for the types of the values
	attrKind *ir.AttrKind
}

// span says which operands, results or regions of op the term covers.
func (t *term) span(op ir.Op) (start, end int) {
	def := op.Def()
	switch {
	case t.kind == regionTerm && t.index == len(def.Regions):
		return 0, op.NumRegions()
	case t.kind == regionTerm && t.variadic:
		return t.index, op.NumRegions()
	case t.kind == regionTerm:
		return t.index, t.index + 1
	case t.kind == resultTerm && t.index == len(def.Results):
		return 0, op.NumResults()
	case t.kind == resultTerm:
		return op.ResultRange(t.index)
	case t.index == len(def.Operands):
		return 0, op.NumOperands()
	}
	return op.OperandRange(t.index)
}

func (t *term) value(op ir.Op, i int) ir.Value {
	if t.kind == resultTerm {
		return op.Result(i)
	}
	return op.Operand(i)
}

func (t *term) types(op ir.Op, types []ir.Type) []ir.Type {
	start, end := t.span(op)
	for i := start; i < end; i++ {
		types = append(types, t.value(op, i).Type())
	}
	return types
}

// present decides an optional group or a clause.
func (e *element) present(op ir.Op) bool {
	for i := range e.terms {
		if e.terms[i].present(op) {
			return true
		}
	}
	return false
}

func (t *term) present(op ir.Op) bool {
	if t.kind == propTerm {
		return !op.IsDefault(t.name)
	}
	start, end := t.span(op)
	return start < end && (t.kind != regionTerm || op.Region(start).NumBlocks() > 0)
}

// Slots number the operand groups, all operands, the result groups and all results.

func (f *format) allOperands() int { return len(f.def.Operands) }
func (f *format) firstResult() int { return f.allOperands() + 1 }
func (f *format) allResults() int  { return f.firstResult() + len(f.def.Results) }
