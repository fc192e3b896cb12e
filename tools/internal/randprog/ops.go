package randprog

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	hlo "github.com/shardwright/shardwright/stablehlo"
)

// A Family draws ops of one kind.
type Family struct {
	Name string
	// Draw builds one op on x, or of its type, and returns the op's results. Its
	// other operands are new arguments or scalar constants. If x does not suit the
	// family, Draw adds nothing and returns nil.
	Draw func(p *Program, x ir.Value) []ir.Value
}

// Families lists all families.
func Families() []Family {
	return []Family{
		{"elementwise", elementwise}, {"broadcast", broadcast}, {"transpose", transpose}, {"reshape", reshape},
		{"reverse", reverse}, {"concatenate", concatenate}, {"slice", slice}, {"pad", pad},
		{"dynamic_slice", dynamicSlice}, {"dynamic_update_slice", dynamicUpdateSlice}, {"source", source},
		{"dot", dot}, {"convolution", convolution}, {"reduce", reduce},
		{"reduce_window", reduceWindow}, {"select_and_scatter", selectAndScatter},
		{"gather", gather}, {"scatter", scatter}, {"rows", rows},
		{"top_k", topK}, {"ragged_dot", raggedDot},
	}
}

func one(v ir.Value) []ir.Value { return []ir.Value{v} }

func isComplex(elem ir.Type) bool {
	_, ok := elem.(*ir.ComplexType)
	return ok
}

func isInt(elem ir.Type) bool {
	_, ok := elem.(*ir.IntType)
	return ok
}

func elementwise(p *Program, x ir.Value) []ir.Value {
	b, t := p.B, x.Tensor()
	scalarOrFull := func(elem ir.Type) ir.Value { return p.Arg(Pick(p, t.Shape(), nil), elem) }
	switch which := p.N(8); {
	case which == 0:
		return one(hlo.Select(b, scalarOrFull(p.c.IntType(1)), x, p.like(x)))
	case which == 1 && !isComplex(t.Elem()):
		return one(hlo.Clamp(b, scalarOrFull(t.Elem()), x, scalarOrFull(t.Elem())))
	case which == 2 && isInt(t.Elem()):
		return one(hlo.Compare(b, x, p.like(x), hlo.LT, hlo.CompareDefault))
	case which == 3 && !isComplex(t.Elem()):
		return one(hlo.Convert(b, x, p.c.F32Type()))
	case which == 4 && !ir.IsBool(t.Elem()):
		return one(hlo.Subtract(b, x, p.like(x)))
	case which == 5 && !ir.IsBool(t.Elem()):
		return one(hlo.Neg(b, x))
	}
	return one(local.Combine(b, p.combiner(t.Elem()), x, p.like(x)))
}

func (p *Program) combiner(elem ir.Type) local.Combiner {
	switch {
	case isInt(elem):
		return Pick(p, local.Sum, local.Max, local.Min, local.Product, local.And, local.Or, local.Xor)
	case isComplex(elem):
		return local.Sum
	}
	return Pick(p, local.Sum, local.Max, local.Min) // long products of floats vanish
}

func broadcast(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	if t.Rank() > 3 {
		return nil
	}
	shape := make([]int64, t.Rank()+p.N(2))
	for d := range shape {
		shape[d] = p.size()
	}
	dims := p.order(len(shape))[:t.Rank()]
	for d, size := range t.Shape() {
		if size != 1 {
			shape[dims[d]] = size
		}
	}
	return one(hlo.BroadcastInDim(p.B, x, shape, dims))
}

func transpose(p *Program, x ir.Value) []ir.Value {
	return one(hlo.Transpose(p.B, x, p.order(x.Tensor().Rank())))
}

func reshape(p *Program, x ir.Value) []ir.Value {
	var shape []int64
	left := x.Tensor().NumElements()
	for range p.N(4) {
		size := p.divisor(left)
		shape, left = append(shape, size), left/size
	}
	return one(hlo.Reshape(p.B, x, append(shape, left)))
}

func reverse(p *Program, x ir.Value) []ir.Value {
	return one(hlo.Reverse(p.B, x, p.some(x.Tensor().Rank())))
}

func concatenate(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	if t.Rank() == 0 {
		return nil
	}
	inputs, d := one(x), p.N(t.Rank())
	for range Pick(p, 1, 2, 0) {
		shape := slices.Clone(t.Shape())
		shape[d] = p.size()
		inputs = append(inputs, p.Arg(shape, t.Elem()))
	}
	return one(hlo.Concatenate(p.B, inputs, int64(d)))
}

func slice(p *Program, x ir.Value) []ir.Value {
	var starts, limits, strides []int64
	for _, size := range x.Tensor().Shape() {
		start, limit, stride := int64(0), size, int64(1)
		if p.Chance(2) {
			start, stride = p.Between(0, min(size, Pick(p, 1, size))), p.Between(1, 3)
			limit = Pick(p, size, max(start, size-start), p.Between(start, size), min(start+1, size))
		}
		starts, limits, strides = append(starts, start), append(limits, limit), append(strides, stride)
	}
	return one(hlo.Slice(p.B, x, starts, limits, strides))
}

func pad(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	low, high, gaps := make([]int64, t.Rank()), make([]int64, t.Rank()), make([]int64, t.Rank())
	for d, size := range t.Shape() {
		if p.Chance(2) {
			gaps[d], low[d] = Pick[int64](p, 0, 1, 2), p.Between(-2, 3)
			high[d] = Pick(p, gaps[d]-low[d], low[d], p.Between(-3, 3))
			high[d] = max(high[d], -low[d]-size-max(size-1, 0)*gaps[d])
		}
	}
	return one(hlo.Pad(p.B, x, p.scalar(t.Elem(), local.Sum), low, high, gaps))
}

// scalar draws the identity of a combiner, or an argument.
func (p *Program) scalar(elem ir.Type, by local.Combiner) ir.Value {
	if p.Chance(2) {
		return local.Identity(p.B, by, p.c.TensorType(nil, elem))
	}
	return p.Arg(nil, elem)
}

// box draws the sizes of a part of x, and indices for where it starts.
func (p *Program) box(x ir.Value) (sizes []int64, starts []ir.Value) {
	elem := p.indexElem()
	for _, size := range x.Tensor().Shape() {
		sizes, starts = append(sizes, Pick(p, size, min(size, 1), p.Between(0, size))), append(starts, p.index(nil, elem))
	}
	return sizes, starts
}

func dynamicSlice(p *Program, x ir.Value) []ir.Value {
	sizes, starts := p.box(x)
	return one(hlo.DynamicSlice(p.B, x, starts, sizes))
}

func dynamicUpdateSlice(p *Program, x ir.Value) []ir.Value {
	sizes, starts := p.box(x)
	if p.Chance(2) {
		for d, size := range x.Tensor().Shape() {
			sizes[d] = Pick(p, sizes[d], max(size-p.Between(1, 2), 0))
			starts[d] = hlo.ConstantInts(p.B, p.c.TensorType(nil, p.c.IntType(32)), p.Between(-1, size-sizes[d]+1))
		}
	}
	return one(hlo.DynamicUpdateSlice(p.B, x, p.Arg(sizes, x.Tensor().Elem()), starts...))
}

// source draws an op that reads no element of x.
func source(p *Program, x ir.Value) []ir.Value {
	b, t := p.B, x.Tensor()
	switch which := p.N(5); {
	case which == 0 && t.Rank() > 0:
		return one(hlo.GetDimensionSize(b, x, int64(p.N(t.Rank()))))
	case which <= 2 && t.Rank() > 0 && !ir.IsBool(t.Elem()):
		return one(hlo.Iota(b, t, int64(p.N(t.Rank()))))
	case which == 3:
		state := p.Arg([]int64{2}, p.c.UintType(64))
		return hlo.RngBitGenerator(b, []ir.Type{state.Type(), t.WithElem(p.c.UintType(32))}, state, hlo.RngThreeFry)
	}
	value, err := p.c.DenseInts(t.WithElem(p.c.IntType(32)), Pick(p, count(int(t.NumElements())), []int64{7}))
	b.Fail(err)
	return one(Pick(p, hlo.Constant, sdy.Constant)(b, value))
}

func dot(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	// The other operand has the batch and contracting dimensions of x and perhaps one more, in any order.
	var dims hlo.DotDims
	var batches, free []int64
	paired := p.order(t.Rank())[:p.N(t.Rank()+1)]
	extra := []int64{p.size()}[:p.N(2)]
	places := p.order(len(paired) + len(extra))
	other := make([]int64, len(places))
	for i, d := range paired {
		if other[places[i]] = t.Dim(int(d)); p.Chance(3) {
			dims.LhsBatching, dims.RhsBatching, batches = append(dims.LhsBatching, d), append(dims.RhsBatching, places[i]), append(batches, t.Dim(int(d)))
		} else {
			dims.LhsContracting, dims.RhsContracting = append(dims.LhsContracting, d), append(dims.RhsContracting, places[i])
		}
	}
	for d, size := range t.Shape() {
		if !slices.Contains(paired, int64(d)) {
			free = append(free, size)
		}
	}
	for _, size := range extra {
		other[places[len(paired)]] = size
	}
	return one(hlo.DotGeneral(p.B, t.WithShape(slices.Concat(batches, free, extra)), x, p.Arg(other, t.Elem()), dims))
}

// body draws the body of a reduction on inputs. It is a combiner for each or,
// if ordered, keeps the later element.
func (p *Program) body(inputs []ir.Value, ordered bool) (ir.Region, []local.Combiner) {
	var types []ir.Type
	var combiners []local.Combiner
	for _, v := range inputs {
		types, combiners = append(types, p.c.TensorType(nil, v.Tensor().Elem())), append(combiners, p.combiner(v.Tensor().Elem()))
	}
	return hlo.Region(p.B, append(types, types...), func(b *ir.Builder, args []ir.Value) (results []ir.Value) {
		for i, by := range combiners {
			if pair := Shuffled(p, []ir.Value{args[i], args[len(inputs)+i]}); ordered {
				results = append(results, args[len(inputs)+i])
			} else {
				results = append(results, local.Combine(b, by, pair[0], pair[1]))
			}
		}
		return results
	}), combiners
}

// variadic returns x, and now and then another tensor of its shape.
func (p *Program) variadic(x ir.Value) []ir.Value {
	if p.Chance(4) {
		return []ir.Value{x, p.Arg(x.Tensor().Shape(), p.Elem())}
	}
	return one(x)
}

func (p *Program) inits(inputs []ir.Value, combiners []local.Combiner) (inits []ir.Value) {
	for i, v := range inputs {
		inits = append(inits, p.scalar(v.Tensor().Elem(), combiners[i]))
	}
	return inits
}

func reduce(p *Program, x ir.Value) []ir.Value {
	inputs := p.variadic(x)
	body, combiners := p.body(inputs, p.Chance(10))
	return hlo.Reduce(p.B, inputs, p.inits(inputs, combiners), Shuffled(p, p.some(x.Tensor().Rank())), body)
}

// rows draws an op that is elementwise but for some dimensions.
func rows(p *Program, x ir.Value) []ir.Value {
	b, t := p.B, x.Tensor()
	switch rank := t.Rank(); {
	case rank == 0 || t.NumElements() == 0:
		return nil
	case isComplex(t.Elem()):
		return one(hlo.Fft(b, x, hlo.FFT, t.Shape()[rank-1-p.N(min(rank, 2)):]))
	case t.Elem() == ir.Type(p.c.F64Type()) && rank > 1 && t.Dim(rank-2) <= 12:
		shape := slices.Clone(t.Shape())
		shape[rank-1] = shape[rank-2]
		return one(hlo.TriangularSolve(b, p.Arg(shape, t.Elem()), x, true, p.Chance(2), true, hlo.NoTranspose))
	case t.Elem() == ir.Type(p.c.IntType(64)):
		return one(hlo.BitcastConvert(b, p.c.TensorType(append(slices.Clone(t.Shape()), 2), p.c.IntType(32)), x))
	case !isInt(t.Elem()):
		return nil // rounding could reorder floats that other ops made
	}
	inputs := p.variadic(x)
	var types []ir.Type
	for _, v := range inputs {
		scalar := p.c.TensorType(nil, v.Tensor().Elem())
		types = append(types, scalar, scalar)
	}
	return hlo.Sort(b, inputs, int64(p.N(t.Rank())), true, hlo.Region(b, types, func(b *ir.Builder, args []ir.Value) []ir.Value {
		return one(hlo.Compare(b, args[0], args[1], hlo.LT, hlo.CompareDefault))
	}))
}
