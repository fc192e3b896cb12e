// Package arith is MLIR's arith dialect: arithmetic on integers and floats, and on
// tensors and vectors of them. It uses only the public API of the engine.
//
// Integers have no sign; each op says how it reads them. Folds are exact: they leave
// what is undefined, such as a division by zero, and never use a fast-math flag.
package arith

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

//go:generate go tool opgen --rare=overflowFlags,fastmath,roundingmode,isExact,nonNeg --names=addi=AddI,subi=SubI,muli=MulI,divsi=DivSI,divui=DivUI,ceildivsi=CeilDivSI,ceildivui=CeilDivUI,floordivsi=FloorDivSI,remsi=RemSI,remui=RemUI,andi=AndI,ori=OrI,xori=XorI,shli=ShlI,shrsi=ShrSI,shrui=ShrUI,maxsi=MaxSI,maxui=MaxUI,minsi=MinSI,minui=MinUI,cmpi=CmpI --names=addui_extended=AddUIExtended,subui_extended=SubUIExtended,mulsi_extended=MulSIExtended,mului_extended=MulUIExtended --names=addf=AddF,subf=SubF,mulf=MulF,divf=DivF,remf=RemF,negf=NegF,maximumf=MaximumF,minimumf=MinimumF,maxnumf=MaxNumF,minnumf=MinNumF,cmpf=CmpF --names=extsi=ExtSI,extui=ExtUI,extf=ExtF,trunci=TruncI,truncf=TruncF,convertf=ConvertF,sitofp=SIToFP,uitofp=UIToFP,fptosi=FPToSI,fptoui=FPToUI,index_castui=IndexCastUI,scaling_extf=ScalingExtF,scaling_truncf=ScalingTruncF Dialect()

const prefix = "arith."

// Dialect returns the arith dialect.
func Dialect() *ir.Dialect {
	ops := slices.Concat(integerOps(), floatOps(), castOps(), otherOps())
	for _, def := range ops {
		def.Name = prefix + def.Name
		def.Traits |= ir.Pure | ir.Standalone
		if def.Traits&ir.ConstantLike == 0 {
			def.Traits |= ir.Elementwise
		}
	}
	return &ir.Dialect{
		Name: "arith", Ops: format.OnDemand(ops, directives()), ParseAttr: parseAttr, Constant: materialize,
		Extensions: []ir.Extension{rewrite.Canonicalizations(patterns), encoding(ops)},
	}
}

// like is the kind of some scalars, and of the tensors and vectors of them.
func like(name string, scalar func(ir.Type) bool) *ir.TypeKind {
	return &ir.TypeKind{Name: name + ", or a tensor or vector of them", Match: func(t ir.Type) bool {
		_, memref := t.(*ir.MemRefType)
		return !memref && scalar(ir.ElemOf(t))
	}}
}

func isInt(t ir.Type) bool {
	i, ok := t.(*ir.IntType)
	return ok && i.Signless()
}

func isIndex(t ir.Type) bool {
	_, ok := t.(*ir.IndexType)
	return ok
}

func isFloat(t ir.Type) bool {
	_, ok := t.(*ir.FloatType)
	return ok
}

func integers() *ir.TypeKind {
	return like("a signless integer or an index", func(t ir.Type) bool { return isInt(t) || isIndex(t) })
}

func floats() *ir.TypeKind { return like("a float", isFloat) }

func booleans() *ir.TypeKind { return like("an i1", ir.IsBool) }

func each(kind *ir.TypeKind, names ...string) []ir.ValueDef {
	defs := make([]ir.ValueDef, len(names))
	for i, name := range names {
		defs[i] = ir.ValueDef{Name: name, Kind: kind}
	}
	return defs
}

// A flag is a property that stands after the operands, unless it has its default.
type flag struct {
	prop   ir.PropDef
	format string
}

func overflow() flag {
	prop := ir.PropDef{Name: "overflowFlags", Kind: flagsKind(overflowFlags), Default: "#arith.overflow<none>"}
	return flag{prop, "(`overflow` `` $overflowFlags^)?"}
}

func fastMath() flag {
	prop := ir.PropDef{Name: "fastmath", Kind: flagsKind(fastMathFlags), Default: "#arith.fastmath<none>"}
	return flag{prop, "(`fastmath` `` $fastmath^)?"}
}

// optional is f with no default, so that it is printed whenever it is there.
func (f flag) optional() flag {
	f.prop.Optional, f.prop.Default = true, ""
	return f
}

// elided is f left out of the generic form too, unless it was written.
func (f flag) elided() flag {
	f.prop.Optional = true
	return f
}

func keyword(word, name string) flag {
	return flag{ir.PropDef{Name: name, Kind: ir.UnitKind(), Optional: true}, "(`" + word + "` $" + name + "^)?"}
}

func rounding() flag {
	return flag{ir.PropDef{Name: "roundingmode", Kind: enumKind(32, roundingModes()), Optional: true}, "`` custom<Rounding>($roundingmode)"}
}

// withFormat completes a row from the syntax of its operands, its flags and its types.
func withFormat(def *ir.OpDef, operands, types string, flags ...flag) *ir.OpDef {
	def.Format = operands
	for _, f := range flags {
		def.Props, def.Format = append(def.Props, f.prop), def.Format+" "+f.format
	}
	def.Format += " attr-dict `:` " + types
	return def
}

type fold = func(op ir.Op) (ir.Value, ir.Attr)

func binary(name, summary string, kind *ir.TypeKind, traits ir.Trait, fold fold, flags ...flag) *ir.OpDef {
	return withFormat(&ir.OpDef{
		Name: name, Summary: summary, Traits: traits | ir.SameTypes, Fold: fold,
		Operands: each(kind, "lhs", "rhs"), Results: each(kind, "result"),
	}, "$lhs `,` $rhs", "type($result)", flags...)
}

func otherOps() []*ir.OpDef {
	compare := func(name, summary string, kind *ir.TypeKind, predicates []string, fold fold, flags ...flag) *ir.OpDef {
		return withFormat(&ir.OpDef{
			Name: name, Summary: summary, Operands: each(kind, "lhs", "rhs"), Results: each(booleans(), "result"),
			Props: []ir.PropDef{{Name: "predicate", Kind: enumKind(64, predicates)}}, Infer: inferCompare, Fold: fold,
		}, "$predicate `,` $lhs `,` $rhs", "custom<Same>(type($lhs), type($rhs))", flags...)
	}
	return []*ir.OpDef{
		{
			Name: "constant", Summary: "a number, or constant elements", Traits: ir.ConstantLike | ir.Hoisted,
			Results: each(nil, "result"), Props: []ir.PropDef{{Name: "value"}},
			Format: "attr-dict $value", Infer: inferConstant, ResultName: constantName,
		},
		compare("cmpi", "a comparison of integers", integers(), intPredicates(), foldCmpI),
		compare("cmpf", "a comparison of floats", floats(), floatPredicates(), foldCmpF, fastMath()),
		withFormat(&ir.OpDef{
			Name: "select", Summary: "one of two values, or of two elements at each index",
			Operands: append(each(booleans(), "condition"), each(nil, "true_value", "false_value")...), Results: each(nil, "result"),
			Infer: inferSelect, Fold: foldSelect,
		}, "$condition `,` $true_value `,` $false_value", "custom<Select>(type($condition), type($true_value), type($false_value))"),
	}
}

// constantName is c1 for an index, c1_i32 for another integer, true, false, or cst.
func constantName(op ir.Op, _ int) string {
	switch a := op.Attr("value").(type) {
	case *ir.BoolAttr:
		return strconv.FormatBool(a.Value())
	case *ir.IntAttr:
		if isIndex(a.Type()) {
			return "c" + strconv.FormatInt(a.Value(), 10)
		} else if ir.BitWidth(a.Type()) <= 64 {
			return "c" + strconv.FormatInt(a.Value(), 10) + "_" + a.Type().String()
		}
		return "c" + a.Big().String() + "_" + a.Type().String()
	}
	return "cst"
}

func materialize(b *ir.Builder, value ir.Attr, t ir.Type) ir.Value {
	if ir.TypeOf(value) != t {
		return ir.Value{}
	}
	return Constant(b, value)
}

// Int builds a constant of an integer or index type, or a splat of a static tensor or vector of one.
func Int(b *ir.Builder, t ir.Type, v int64) ir.Value {
	return Constant(b, splat(b.Context(), t, big.NewInt(v)))
}

// IntValue returns the number that v is, if it is a constant integer of at most 64 bits, as signed.
func IntValue(v ir.Value) (_ int64, ok bool) {
	switch a := valueOf(v).(type) {
	case *ir.IntAttr:
		return a.Value(), ir.BitWidth(a.Type()) <= 64
	case *ir.BoolAttr:
		if a.Value() {
			return -1, true
		}
		return 0, true
	}
	return 0, false
}
