package stablehlo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// An AttrValue is an enumeration or a plain struct of this package that an [Attr] can hold.
type AttrValue interface {
	// print writes what follows "#stablehlo".
	print(p *ir.Printer)
}

// An Attr is the attribute that holds a value, such as #stablehlo.gather<...> for [GatherDims].
type Attr[T AttrValue] struct {
	ir.AttrBase
	value T
}

// NewAttr returns the attribute that holds a copy of v.
func NewAttr[T AttrValue](c *ir.Context, v T) *Attr[T] {
	fresh := &Attr[T]{value: v}
	a := ir.InternAttr(c, fresh)
	if a == fresh {
		switch v := any(&a.value).(type) {
		case record:
			syntax.CloneFields(v.fields())
		case interface{ cloneLists() }:
			v.cloneLists()
		}
	}
	return a
}

// Value returns what a holds. The caller must not change its slices.
func (a *Attr[T]) Value() T { return a.value }

// Print implements [ir.Attr].
func (a *Attr[T]) Print(p *ir.Printer) { a.value.print(p.Text("#stablehlo")) }

// A record is a pointer to a struct of integers and lists of them.
type record interface{ fields() []syntax.Field }

// DotDims pair up the dimensions of a dot_general's operands.
type DotDims struct {
	LhsBatching, RhsBatching       []int64
	LhsContracting, RhsContracting []int64
}

func (d *DotDims) fields() []syntax.Field {
	return []syntax.Field{
		{Name: "lhs_batching_dimensions", List: &d.LhsBatching},
		{Name: "rhs_batching_dimensions", List: &d.RhsBatching},
		{Name: "lhs_contracting_dimensions", List: &d.LhsContracting},
		{Name: "rhs_contracting_dimensions", List: &d.RhsContracting},
	}
}

func (d DotDims) print(p *ir.Printer) { syntax.PrintFields(p.Text(".dot<"), d.fields(), false) }

// GatherDims give the roles of a gather's dimensions.
type GatherDims struct {
	OffsetDims               []int64
	CollapsedSliceDims       []int64
	OperandBatchingDims      []int64
	StartIndicesBatchingDims []int64
	StartIndexMap            []int64
	IndexVectorDim           int64
}

func (d *GatherDims) fields() []syntax.Field {
	return []syntax.Field{
		{Name: "offset_dims", List: &d.OffsetDims},
		{Name: "collapsed_slice_dims", List: &d.CollapsedSliceDims},
		{Name: "operand_batching_dims", List: &d.OperandBatchingDims},
		{Name: "start_indices_batching_dims", List: &d.StartIndicesBatchingDims},
		{Name: "start_index_map", List: &d.StartIndexMap},
		{Name: "index_vector_dim", Int: &d.IndexVectorDim},
	}
}

func (d GatherDims) print(p *ir.Printer) { syntax.PrintFields(p.Text(".gather<"), d.fields(), false) }

// ScatterDims give the roles of a scatter's dimensions.
type ScatterDims struct {
	UpdateWindowDims           []int64
	InsertedWindowDims         []int64
	InputBatchingDims          []int64
	ScatterIndicesBatchingDims []int64
	ScatterDimsToOperandDims   []int64
	IndexVectorDim             int64
}

func (d *ScatterDims) fields() []syntax.Field {
	return []syntax.Field{
		{Name: "update_window_dims", List: &d.UpdateWindowDims},
		{Name: "inserted_window_dims", List: &d.InsertedWindowDims},
		{Name: "input_batching_dims", List: &d.InputBatchingDims},
		{Name: "scatter_indices_batching_dims", List: &d.ScatterIndicesBatchingDims},
		{Name: "scatter_dims_to_operand_dims", List: &d.ScatterDimsToOperandDims},
		{Name: "index_vector_dim", Int: &d.IndexVectorDim},
	}
}

func (d ScatterDims) print(p *ir.Printer) { syntax.PrintFields(p.Text(".scatter<"), d.fields(), false) }

// A Channel connects the ops of several processes. The zero Channel is none.
type Channel struct{ Handle, Type int64 }

// The types of a [Channel].
const (
	DeviceToDevice = 1
	DeviceToHost   = 2
	HostToDevice   = 3
)

func (c *Channel) fields() []syntax.Field {
	return []syntax.Field{{Name: "handle", Int: &c.Handle}, {Name: "type", Int: &c.Type}}
}

func (c Channel) print(p *ir.Printer) {
	syntax.PrintFields(p.Text(".channel_handle<"), c.fields(), true)
}

// An OutputOperandAlias says that part of a custom_call's result shares a buffer with part of an operand.
type OutputOperandAlias struct {
	OutputTupleIndices  []int64
	OperandIndex        int64
	OperandTupleIndices []int64
}

func (a *OutputOperandAlias) fields() []syntax.Field {
	return []syntax.Field{
		{Name: "output_tuple_indices", List: &a.OutputTupleIndices},
		{Name: "operand_index", Int: &a.OperandIndex},
		{Name: "operand_tuple_indices", List: &a.OperandTupleIndices},
	}
}

func (a OutputOperandAlias) print(p *ir.Printer) {
	syntax.PrintFields(p.Text(".output_operand_alias<"), a.fields(), true)
}

// A BoundsAttr is the encoding of a tensor type that gives upper bounds to
// dynamic dimensions: #stablehlo.bounds<4, ?>. Its Value method lists them.
type BoundsAttr = spec.BoundsAttr

// NewBoundsAttr returns the attribute with one bound, or [ir.Dynamic], for each dimension.
func NewBoundsAttr(c *ir.Context, bounds []int64) *BoundsAttr { return spec.NewBounds(c, bounds) }

func parseBounds(p *ir.Parser, open, close string) ir.Attr {
	var bounds []int64
	p.List(open, close, func() {
		bound := ir.Dynamic
		if pos := p.Pos(); !p.Accept("?") {
			if bound = p.Int(); bound == -1 { // the spelling of "?" in older files
				bound = ir.Dynamic
			} else if bound < 0 {
				p.FailAt(pos, "a bound cannot be negative")
			}
		}
		bounds = append(bounds, bound)
	})
	return NewBoundsAttr(p.Context(), bounds)
}

func parseRecord[T AttrValue, P interface {
	*T
	record
}](p *ir.Parser, all bool) ir.Attr {
	var v T
	p.Expect("<")
	syntax.ParseFields(p, P(&v).fields(), all)
	return NewAttr(p.Context(), v)
}

func parseAttr(p *ir.Parser, mnemonic string) ir.Attr {
	switch c := p.Context(); mnemonic {
	case "comparison_direction":
		return parseEnum[ComparisonDirection](p)
	case "comparison_type":
		return parseEnum[ComparisonType](p)
	case "precision":
		return parseEnum[Precision](p)
	case "fft_type":
		return parseEnum[FftType](p)
	case "transpose":
		return parseEnum[TransposeMode](p)
	case "rng_distribution":
		return parseEnum[RngDistribution](p)
	case "rng_algorithm":
		return parseEnum[RngAlgorithm](p)
	case "result_accuracy_mode":
		return parseAccuracyMode(p)
	case "result_accuracy":
		return parseResultAccuracy(p)
	case "dot":
		return parseRecord[DotDims](p, false)
	case "gather":
		return parseRecord[GatherDims](p, false)
	case "scatter":
		return parseRecord[ScatterDims](p, false)
	case "channel_handle":
		return parseRecord[Channel](p, true)
	case "output_operand_alias":
		return parseRecord[OutputOperandAlias](p, true)
	case "dot_algorithm":
		return parseDotAlgorithm(p)
	case "conv":
		return parseConvAttr(p)
	case "bounds":
		return parseBounds(p, "<", ">")
	case "type_extensions":
		p.Expect("<", "bounds", "=")
		a := parseBounds(p, "[", "]")
		p.Expect(">")
		return a
	case "axis_ref":
		return NewAttr(c, parseAxisRef(p))
	case "mesh_axis":
		return NewAttr(c, parseMeshAxis(p))
	case "mesh":
		return NewAttr(c, parseMesh(p))
	case "replica_group_mesh_axes":
		return NewAttr(c, parseMeshGroups(p))
	}
	return nil
}

// maxTable bounds the entries of a table in a property, which accessors expand
// even from a splat. It is ample for the largest mesh.
const maxTable = 1 << 22

// isTable reports whether a is a matrix of i64 that is small enough to expand.
func isTable(a ir.Attr) bool {
	dense, ok := a.(*ir.DenseAttr)
	if !ok {
		return false
	}
	t := dense.Type()
	return t.Rank() == 2 && isInt(t.Elem(), 64) && t.Dim(0) <= maxTable && t.NumElements() <= maxTable
}

func isPairs(a ir.Attr) bool { return isTable(a) && a.(*ir.DenseAttr).Type().Dim(1) == 2 }

func isInt(t ir.Type, width int) bool {
	i, ok := t.(*ir.IntType)
	return ok && i.Signless() && i.Width() == width
}

func tableAttr(c *ir.Context, rows, columns int, values []int64) ir.Attr {
	// The type holds integers, and there are as many as it needs, so this cannot fail.
	a, _ := c.DenseInts(c.TensorType([]int64{int64(rows), int64(columns)}, c.IntType(64)), values)
	return a
}

func pairsOf(a ir.Attr) [][2]int64 {
	if !isPairs(a) {
		return nil
	}
	dense := a.(*ir.DenseAttr)
	pairs := make([][2]int64, dense.Type().Dim(0))
	for i := range pairs {
		pairs[i] = [2]int64{dense.Int(2 * i), dense.Int(2*i + 1)}
	}
	return pairs
}

func pairsAttr(c *ir.Context, pairs [][2]int64) ir.Attr {
	values := make([]int64, 0, 2*len(pairs))
	for _, pair := range pairs {
		values = append(values, pair[:]...)
	}
	return tableAttr(c, len(pairs), 2, values)
}

func boolsOf(a ir.Attr) (bools []bool) {
	for _, v := range prop.Ints(a) {
		bools = append(bools, v != 0)
	}
	return bools
}

func boolsAttr(c *ir.Context, bools []bool) ir.Attr {
	values := make([]int64, len(bools))
	for i, b := range bools {
		if b {
			values[i] = 1
		}
	}
	return c.DenseArrayAttr(c.IntType(1), values)
}

// orFilled is list or, if that is empty, n times fill.
func orFilled[T any](list []T, n int, fill T) []T {
	if len(list) > 0 {
		return list
	}
	return slices.Repeat([]T{fill}, n)
}
