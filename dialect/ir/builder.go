package ir

import (
	"errors"
	"reflect"
	"slices"
)

// An OpState describes an op to create.
type OpState struct {
	Name     string
	Operands []Value
	// Types are the result types. If nil, they are inferred where the OpDef can.
	Types []Type
	// Attrs holds properties and discardable attributes alike. Nil values are left out.
	Attrs []NamedAttr
	// Regions give their blocks to the op's own regions, and are left empty.
	Regions    []Region
	Successors []Block
	// OperandGroups and ResultGroups count the values for each entry of the row. An op
	// with several variadic or optional groups needs them, or the property that they give.
	OperandGroups, ResultGroups []int

	// Props are the properties of an unregistered op: what its generic form has in <{...}>.
	Props []NamedAttr

	spareTypes []Type // which the parser keeps from op to op
}

// WholeProps names the one property of an unregistered op whose <...> holds no dictionary.
const WholeProps = ""

// Set adds an attribute.
func (s *OpState) Set(name string, value Attr) { s.Attrs = append(s.Attrs, NamedAttr{name, value}) }

// SetTypes makes a copy of types those of the results. Even none are not inferred.
func (s *OpState) SetTypes(types ...Type) {
	if s.spareTypes == nil {
		s.spareTypes = make([]Type, 0, len(types))
	}
	s.spareTypes = append(s.spareTypes[:0], types...)
	s.Types = s.spareTypes
}

// AddGroup appends the operands for the next entry of the row.
func (s *OpState) AddGroup(operands ...Value) {
	s.Operands, s.OperandGroups = append(s.Operands, operands...), append(s.OperandGroups, len(operands))
}

// A Builder creates ops at a point, one after another. It keeps its first
// error, so that a sequence of calls needs one check at its end.
type Builder struct {
	// At is where the next op goes.
	At InsertPoint
	// Loc is given to new ops.
	Loc Loc

	m   *Module
	err *error
}

// NewBuilder returns a builder at a point, which gives loc to the ops that it creates.
func NewBuilder(at InsertPoint, loc Loc) *Builder {
	return &Builder{At: at, Loc: loc, m: at.block.m, err: new(error)}
}

// In returns a builder at the end of block that shares b's location and error.
func (b *Builder) In(block Block) *Builder {
	return &Builder{At: AtEnd(block), Loc: b.Loc, m: b.m, err: b.err}
}

// Module is the module that b builds in.
func (b *Builder) Module() *Module { return b.m }

// Context is the context of b's module.
func (b *Builder) Context() *Context { return b.m.ctx }

// Err is the first failure of b, or of a builder that shares its error.
func (b *Builder) Err() error { return *b.err }

// Fail records err, unless it is nil or b has failed before.
func (b *Builder) Fail(err error) {
	if *b.err == nil && err != nil {
		*b.err = b.m.locate(b.Loc, "", err)
	}
}

// Create makes an op and inserts it. If the op is unknown or its types cannot be
// inferred, b fails, and Create returns a stand-in whose results have type none.
func (b *Builder) Create(s OpState) Op {
	c := b.m.ctx
	kind := c.kind(s.Name)
	switch {
	case kind == 0:
		b.Fail(errors.New(c.whyUnknown(s.Name)))
	case slices.ContainsFunc(s.Operands, func(v Value) bool { return v.m != b.m }):
		b.Fail(errors.New(s.Name + ": an operand is the zero Value, or belongs to another module"))
	case slices.ContainsFunc(s.Types, func(t Type) bool { return t == nil || reflect.ValueOf(t).IsNil() }):
		b.Fail(errors.New(s.Name + ": a result type is nil"))
	case slices.ContainsFunc(s.Attrs, func(a NamedAttr) bool { return a.Value != nil && reflect.ValueOf(a.Value).IsNil() }):
		b.Fail(errors.New(s.Name + ": an attribute is a nil pointer"))
	case s.Types == nil && c.defs[kind].needsTypes():
		b.Fail(errors.New(s.Name + ": the result type cannot be inferred, so it must be given"))
	default:
		if err := b.m.checkState(c.defs[kind], &s); err != nil {
			b.Fail(err)
			break
		}
		op := b.m.newOp(kind, &s, b.Loc)
		op.data().block = b.At.block.id // so that Infer can look up symbols
		err := op.addResults(s.Types)
		op.data().block = 0
		if err != nil {
			b.Fail(err)
			op.setResults(b.standIns(&s))
		}
		op.link(b.At)
		return op
	}
	return b.standIn(len(b.standIns(&s)))
}

func (b *Builder) standIn(results int) Op {
	return b.Create(OpState{Name: castName, Types: slices.Repeat([]Type{b.m.ctx.NoneType()}, results)})
}

func (m *Module) checkState(def *OpDef, s *OpState) error {
	given := func(a NamedAttr) bool { return a.Name == OperandSegmentsAttr }
	if s.OperandGroups != nil || s.ResultGroups != nil {
		if err := def.checkGroups(s); err != nil {
			return err
		}
	} else if def.segmented(def.Operands) && !slices.ContainsFunc(s.Attrs, given) {
		return errors.New(s.Name + ": nothing tells which operand belongs to which group; add them with OpState.AddGroup")
	}
	return m.checkOwners(s)
}

// needsTypes reports whether the op has a result whose type nothing infers.
func (d *OpDef) needsTypes() bool {
	return d.Infer == nil && d.Traits&SameTypes == 0 && slices.ContainsFunc(d.Results, func(r ValueDef) bool { return !r.varies() })
}

// standIns are enough types for callers to go on indexing the results of a failed op.
func (b *Builder) standIns(s *OpState) []Type {
	n := max(1, len(s.Types), len(s.Operands))
	if def := b.m.ctx.reg.Def(s.Name); def != nil {
		n = max(n, len(def.Results))
	}
	return slices.Repeat([]Type{b.m.ctx.NoneType()}, n)
}

// newOp makes an op that has no results yet and is in no block.
func (m *Module) newOp(kind int32, s *OpState, loc Loc) Op {
	op := m.allocOp()
	d := op.d
	d.kind, d.loc = kind, loc
	d.props, d.attrs = m.ctx.splitAttrs(m.ctx.defs[kind], s)
	op.linkOperands(s.Operands)
	op.addRegions(len(s.Regions))
	for i, r := range s.Regions {
		op.Region(i).TakeBlocks(r)
	}
	if len(s.Successors) > 0 {
		m.successors[op.d.id] = collect(0, len(s.Successors), func(i int) int32 { return s.Successors[i].id })
	}
	return op
}

// splitAttrs interns the properties and the discardable attributes of s.
func (c *Context) splitAttrs(def *OpDef, s *OpState) (propsID, attrsID int32) {
	if len(def.Props)+len(s.Props)+len(s.Attrs) == 0 {
		return c.empty.id, c.empty.id
	}
	var propRoom [6]NamedAttr
	var attrRoom [2]NamedAttr
	props, attrs := append(propRoom[:0], s.Props...), attrRoom[:0]
	for i := range def.Props {
		if p := &def.Props[i]; p.Default != "" && !p.Optional {
			props = append(props, NamedAttr{p.Name, c.defaultOf(p)})
		}
	}
	for _, a := range s.Attrs {
		if a.Value == nil {
			continue
		}
		if def.Prop(a.Name) != nil {
			props = append(props, a)
		} else {
			attrs = append(attrs, a)
		}
	}
	if s.OperandGroups != nil && def.segmented(def.Operands) {
		props = append(props, NamedAttr{OperandSegmentsAttr, c.CountsAttr(s.OperandGroups)})
	}
	if s.ResultGroups != nil && def.segmented(def.Results) {
		props = append(props, NamedAttr{ResultSegmentsAttr, c.CountsAttr(s.ResultGroups)})
	}
	propsID, attrsID = c.empty.id, c.empty.id
	if len(props) > 0 {
		propsID = c.DictAttr(props).id
	}
	if len(attrs) > 0 {
		attrsID = c.DictAttr(attrs).id
	}
	return propsID, attrsID
}

func (op Op) addRegions(n int) {
	if n == 0 {
		return
	}
	regions := span{op.m.regions.alloc(n), int32(n)}
	op.data().regions = regions
	for i := range n {
		op.m.regions.at(regions.at(i)).op = op.d.id
	}
}

// addResults gives a new op results of the given types, or of inferred ones for nil.
func (op Op) addResults(types []Type) (err error) {
	switch def := op.Def(); {
	case types != nil:
	case def.Infer != nil:
		if err := op.verifyInputs(); err != nil {
			return err
		}
		defer op.recoverHook(&err)
		if types, err = def.Infer(op); err != nil {
			return op.locate(err)
		}
	case def.Traits&SameTypes != 0 && op.NumOperands() > 0:
		types = slices.Repeat([]Type{op.Operand(0).Type()}, len(def.Results))
	}
	op.setResults(types)
	return nil
}

func (op Op) setResults(types []Type) {
	first := op.m.values.alloc(len(types))
	op.data().results = span{first, int32(len(types))}
	for i, t := range types {
		*op.m.values.at(first + int32(i)) = valueData{typ: op.m.typeID(op.d.loc, t), op: op.d.id, index: int32(i)}
	}
}
