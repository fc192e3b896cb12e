// Package format compiles the Format string of an [ir.OpDef] into its Parse and
// Print hooks, so that one line states both directions of an op's syntax.
//
// The language is that of MLIR's assembly formats:
//
//	`(` `to`                 punctuation or a keyword; ` ` forces a space and `` forbids one
//	$name                    an operand group, a property in its short form, or a region
//	qualified($name)         a property in its full form
//	operands, regions        all of them
//	successors               all the blocks that the op may branch to
//	attr-dict                the attributes that appear nowhere else; required
//	attr-dict-with-keyword   the same after the word "attributes"
//	prop-dict                <{...}> with the properties that appear nowhere else
//	type(X)                  the types of X: a $name, operands or results
//	functional-type(X, Y)    (types of X) -> types of Y
//	custom<Name>(A, B)       a [Directive] on variables and type(...) terms
//	(`to` $name^)?           a group that is present if its ^ anchor is
//	(`to` $name^):(`none`)?  the same, with what stands there otherwise
//	oilist(`a` $x | `b` $y)  clauses in any order, each at most once
//
// A property that can only be a unit has no text of its own after the keyword of a group or clause.
// Operands whose type is left out take that of their value, or the op's one type
// under [ir.SameTypes]. Result types that are left out are inferred.
package format

import (
	"fmt"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Directive is syntax that a format cannot state.
type Directive struct {
	// Parse fills one slot for each argument of the directive.
	Parse func(p *ir.Parser, slots []Slot)
	Print func(p *ir.Printer, args Args)
}

// A Slot receives what a directive reads for one argument. Only the field that
// fits the argument counts. The slices arrive empty, to be appended to.
type Slot struct {
	Attr     ir.Attr // nil leaves the property out
	Operands []ir.OperandRef
	Types    []ir.Type
	Regions  []ir.Region
}

// Args are the arguments of a directive, in the op being printed.
type Args struct {
	Op    ir.Op
	terms []term
}

// Len counts the arguments.
func (a Args) Len() int { return len(a.terms) }

// Attr is the property that argument i names, or nil.
func (a Args) Attr(i int) ir.Attr { return a.Op.Props().Get(a.terms[i].name) }

// Values are the operands or results that argument i names, or whose types it does.
func (a Args) Values(i int) []ir.Value {
	start, end := a.terms[i].span(a.Op)
	values := make([]ir.Value, 0, end-start)
	for k := start; k < end; k++ {
		values = append(values, a.terms[i].value(a.Op, k))
	}
	return values
}

// Types are the types of Values(i).
func (a Args) Types(i int) []ir.Type { return a.terms[i].types(a.Op, nil) }

// Type is the first of Types(i).
func (a Args) Type(i int) ir.Type {
	start, _ := a.terms[i].span(a.Op)
	return a.terms[i].value(a.Op, start).Type()
}

// Region is the region that argument i names.
func (a Args) Region(i int) ir.Region { return a.Op.Region(a.terms[i].index) }

// Compile sets the Parse and Print hooks of each def that has a Format. It
// refuses a format that is malformed, or that could not say all that an op holds.
func Compile(defs []*ir.OpDef, directives map[string]Directive) error {
	pool := newPool()
	for _, def := range defs {
		if def.Format == "" {
			continue
		}
		f, err := compile(def, directives)
		if err != nil {
			return fmt.Errorf("the format of %s: %w", def.Name, err)
		}
		setHooks(def, pool, func() *format { return f })
	}
	return nil
}

// OnDemand is like [MustCompile], but leaves each format until an op needs it, so a
// malformed one shows only then. That spares a large dialect most of its start-up time.
func OnDemand(defs []*ir.OpDef, directives map[string]Directive) []*ir.OpDef {
	pool := newPool()
	for _, def := range defs {
		if def.Format != "" {
			setHooks(def, pool, sync.OnceValue(func() *format {
				f, err := compile(def, directives)
				if err != nil {
					panic(fmt.Errorf("the format of %s: %w", def.Name, err))
				}
				return f
			}))
		}
	}
	return defs
}

func newPool() *sync.Pool { return &sync.Pool{New: func() any { return new(reading) }} }

func setHooks(def *ir.OpDef, pool *sync.Pool, compiled func() *format) {
	def.Parse = func(p *ir.Parser, s *ir.OpState) {
		r := pool.Get().(*reading)
		r.read(compiled(), p, s)
		pool.Put(r)
	}
	def.Print = func(p *ir.Printer, op ir.Op) {
		f := compiled()
		f.print(p, op, f.elements)
	}
}

// MustCompile is [Compile] for tables that are fixed in the program. It returns defs.
func MustCompile(defs []*ir.OpDef, directives map[string]Directive) []*ir.OpDef {
	if err := Compile(defs, directives); err != nil {
		panic(err)
	}
	return defs
}
