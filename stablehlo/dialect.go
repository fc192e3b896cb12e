// Package stablehlo is the StableHLO dialect: its ops, types and attributes,
// with the constraints of the specification (https://openxla.org/stablehlo/spec)
// as verifiers. A message names the constraint that it reports, such as C3.
//
// Each op has a view, such as [AddOp], for use with [ir.As]. Its accessors
// assume that the op verifies, and return plain Go values; slices in them are
// shared and must not be changed. An operand that the specification calls
// "operand" is Input. Absent window attributes read as their defaults.
//
// Each op also has a builder, such as [Add], that infers the result types where
// it can and keeps its error in the [ir.Builder]. An optional property is left
// out if its parameter is the zero value; those that are rarely needed have
// only a setter. [Region] and [Combiner] make the regions.
//
// Infeed, outfeed, send, recv, rng, composites, asynchronous ops, collectives on
// a channel and custom calls that say so have side effects. All else is pure.
package stablehlo

//go:generate go run ./internal/opgen stablehlo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// Dialect returns the stablehlo dialect, for an [ir.Registry].
func Dialect() *ir.Dialect {
	k := newKinds()
	defs := slices.Concat(k.elementwiseOps(), k.shapeOps(), k.dynamicOps(), k.indexingOps(), k.linalgOps(),
		k.reductionOps(), k.controlOps(), k.collectiveOps(), k.effectOps())
	for _, def := range defs {
		def.Name = "stablehlo." + def.Name
		if def.Compatible == nil {
			def.Compatible = spec.Compatible
		}
		if len(def.Regions) > 0 {
			def.Traits |= ir.SingleBlock
		}
	}
	return &ir.Dialect{
		Name:       "stablehlo",
		Ops:        format.OnDemand(defs, directives()),
		ParseType:  parseType,
		ParseAttr:  parseAttr,
		Constant:   materialize,
		Extensions: []ir.Extension{encoding(defs)},
	}
}

// materialize builds a constant for folding.
func materialize(b *ir.Builder, value ir.Attr, t ir.Type) ir.Value {
	if dense, ok := value.(*ir.DenseAttr); !ok || dense.Type() != t || spec.ClassOf(dense.Type().Elem())&spec.Any == 0 {
		return ir.Value{}
	}
	return Constant(b, value)
}

// Shorthands for the rows.
type (
	values  = []ir.ValueDef
	props   = []ir.PropDef
	regions = []ir.RegionDef
)

const (
	// pure ops verify by their own types and attributes. Those that look at
	// constant operands are only ir.Pure.
	pure = ir.Pure | ir.Standalone | ir.ParsesAnySize

	signature = " attr-dict `:` functional-type(operands, results)"
	oneType   = " attr-dict `:` custom<OneType>(type($input), type($result))"
)

// kinds are the sets of types and attributes that many rows share.
type kinds struct {
	// tensor is a ranked tensor of any element type but a per-axis quantized one, which anyTensor admits too.
	tensor, anyTensor, token, anyValue *ir.TypeKind
	index, count, sizes                *ir.TypeKind
	result, anyResult                  values

	i32, i64, ints, boolean, unit, text, pairs, groups, channel, precisions *ir.AttrKind
}

func newKinds() *kinds {
	k := &kinds{
		tensor:    spec.Plain.Ranked(),
		anyTensor: spec.Any.Ranked(),
		token:     &ir.TypeKind{Name: "a token", Match: is[*TokenType]},
		index:     spec.Int.Scalar(),
		count: &ir.TypeKind{Name: "tensor<i32>", Match: func(t ir.Type) bool {
			tensor, ok := t.(*ir.TensorType)
			return ok && tensor.Ranked() && tensor.Rank() == 0 && isInt(tensor.Elem(), 32)
		}},
		sizes: (spec.Int | spec.Index).Vector(),

		i32:     ir.IntKind(32),
		i64:     ir.IntKind(64),
		ints:    ir.I64ArrayKind(),
		boolean: syntax.BoolKind(),
		unit:    ir.KindOf[*ir.UnitAttr]("a unit attribute"),
		text:    ir.StringKind(),
		pairs:   &ir.AttrKind{Name: "a dense tensor<Nx2xi64>", Match: isPairs},
		groups: &ir.AttrKind{Name: "a dense matrix of i64 or #stablehlo.replica_group_mesh_axes", Match: func(a ir.Attr) bool {
			_, byMesh := a.(*Attr[MeshGroups])
			return byMesh || isTable(a)
		}},
		channel:    ir.KindOf[*Attr[Channel]]("#stablehlo.channel_handle"),
		precisions: ir.ArrayKind(enumKind[Precision]("a precision")),
	}
	k.precisions.Parse, k.precisions.Print = parsePrecisions, printPrecisions
	k.anyValue = orTuple(&ir.TypeKind{Name: "a ranked tensor, a buffer, a token", Match: func(t ir.Type) bool {
		return k.anyTensor.Match(t) || isBuffer(t) || is[*TokenType](t) || is[*FutureType](t)
	}})
	k.result, k.anyResult = syntax.Each(k.tensor, "result"), syntax.Each(k.anyTensor, "result")
	return k
}

// positiveKind is the kind of the counts that the labelled constraint demands to be positive.
func positiveKind(label string) *ir.AttrKind {
	kind := ir.IntKind(64)
	isI64 := kind.Match
	kind.Name += " (positive, by constraint " + label + ")"
	kind.Match = func(a ir.Attr) bool { return isI64(a) && prop.Value[int64](a) > 0 }
	return kind
}

// orTuple admits nested tuples of a kind as well.
func orTuple(leaf *ir.TypeKind) *ir.TypeKind {
	kind := &ir.TypeKind{Name: leaf.Name + " or a tuple of them"}
	kind.Match = func(t ir.Type) bool {
		if tuple, ok := t.(*ir.TupleType); ok {
			return !slices.ContainsFunc(tuple.Elems(), func(e ir.Type) bool { return !kind.Match(e) })
		}
		return leaf.Match(t)
	}
	return kind
}

func one(name string, kind *ir.TypeKind) ir.ValueDef     { return syntax.One(name, kind) }
func many(name string, kind *ir.TypeKind) ir.ValueDef    { return syntax.Many(name, kind) }
func required(name string, kind *ir.AttrKind) ir.PropDef { return syntax.Required(name, kind) }
func optional(name string, kind *ir.AttrKind) ir.PropDef { return syntax.Optional(name, kind) }

// verifier adapts a method of a view to [ir.OpDef.Verify].
func verifier[V ir.View](verify func(V) error) func(ir.Op) error {
	return func(op ir.Op) error { return verify(V(struct{ ir.Op }{op})) }
}

// inferAll adapts a method of a view to [ir.OpDef.Infer].
func inferAll[V ir.View](infer func(V) ([]ir.Type, error)) func(ir.Op) ([]ir.Type, error) {
	return func(op ir.Op) ([]ir.Type, error) { return infer(V(struct{ ir.Op }{op})) }
}

// inferOne is inferAll for an op with one result.
func inferOne[V ir.View](infer func(V) (ir.Type, error)) func(ir.Op) ([]ir.Type, error) {
	return func(op ir.Op) ([]ir.Type, error) {
		t, err := infer(V(struct{ ir.Op }{op}))
		return []ir.Type{t}, err
	}
}
