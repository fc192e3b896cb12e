package llama

import (
	"math"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	hlo "github.com/shardwright/shardwright/stablehlo"
)

// A tensor is a value with a letter for each dimension.
type tensor struct {
	v        ir.Value
	dims     string
	varies   bool     // it depends on a parameter
	gradient ir.Value // the sum so far
}

// A tape builds ops, and remembers how to build their gradients.
type tape struct {
	b     *ir.Builder
	sizes map[rune]int64
	undo  []func()
}

// A pull turns the gradient of an op's result into that of its input x.
type pull struct {
	x  *tensor
	by func(g ir.Value) ir.Value
}

func (t *tape) record(v ir.Value, dims string, pulls ...pull) *tensor {
	y := &tensor{v: v, dims: dims}
	for _, p := range pulls {
		if !p.x.varies {
			continue
		}
		y.varies = true
		t.undo = append(t.undo, func() {
			if g := p.by(y.gradient); p.x.gradient.Valid() {
				p.x.gradient = hlo.Add(t.b, p.x.gradient, g)
			} else {
				p.x.gradient = g
			}
		})
	}
	return y
}

func (t *tape) backward(loss *tensor) {
	loss.gradient = t.splat(loss.v, 1)
	for _, step := range slices.Backward(t.undo) {
		step()
	}
}

func (t *tape) typeOf(dims string, elem ir.Type) *ir.TensorType {
	var shape []int64
	for _, letter := range dims {
		shape = append(shape, t.sizes[letter])
	}
	return t.b.Context().TensorType(shape, elem)
}

// places lists where each of letters is in dims.
func places(dims, letters string) (at []int64) {
	for _, letter := range letters {
		at = append(at, int64(strings.IndexRune(dims, letter)))
	}
	return at
}

// filter keeps the letters of dims that are in set, or those that are not.
func filter(dims, set string, in bool) string {
	return strings.Map(func(letter rune) rune {
		if strings.ContainsRune(set, letter) == in {
			return letter
		}
		return -1
	}, dims)
}

func (t *tape) scalar(like ir.Value, value float64) ir.Value {
	return hlo.ConstantFloats(t.b, like.Tensor().WithShape(nil), value)
}

func (t *tape) splat(like ir.Value, value float64) ir.Value {
	return hlo.BroadcastInDim(t.b, t.scalar(like, value), like.Tensor().Shape(), nil)
}

func (t *tape) like(x *tensor, value float64) *tensor {
	return &tensor{v: t.splat(x.v, value), dims: x.dims}
}

func (t *tape) iota(dims string, along rune, elem ir.Type) *tensor {
	return &tensor{v: hlo.Iota(t.b, t.typeOf(dims, elem), int64(strings.IndexRune(dims, along))), dims: dims}
}

func (t *tape) times(factor ir.Value) func(ir.Value) ir.Value {
	return func(g ir.Value) ir.Value { return hlo.Mul(t.b, g, factor) }
}

func (t *tape) add(x, y *tensor) *tensor {
	same := func(g ir.Value) ir.Value { return g }
	return t.record(hlo.Add(t.b, x.v, y.v), x.dims, pull{x, same}, pull{y, same})
}

func (t *tape) multiply(x, y *tensor) *tensor {
	return t.record(hlo.Mul(t.b, x.v, y.v), x.dims, pull{x, t.times(y.v)}, pull{y, t.times(x.v)})
}

func (t *tape) scale(x *tensor, factor float64) *tensor { return t.multiply(x, t.like(x, factor)) }

// unary records y as a function of x, whose derivative slope builds.
func (t *tape) unary(x *tensor, y ir.Value, slope func(y ir.Value) ir.Value) *tensor {
	return t.record(y, x.dims, pull{x, func(g ir.Value) ir.Value { return hlo.Mul(t.b, g, slope(y)) }})
}

func (t *tape) exp(x *tensor) *tensor {
	return t.unary(x, hlo.Exp(t.b, x.v), func(y ir.Value) ir.Value { return y })
}

func (t *tape) log(x *tensor) *tensor {
	return t.unary(x, hlo.Log(t.b, x.v), func(y ir.Value) ir.Value { return hlo.Div(t.b, t.splat(y, 1), x.v) })
}

func (t *tape) reciprocal(x *tensor) *tensor {
	return t.unary(x, hlo.Div(t.b, t.splat(x.v, 1), x.v), func(y ir.Value) ir.Value { return hlo.Neg(t.b, hlo.Mul(t.b, y, y)) })
}

func (t *tape) rsqrt(x *tensor) *tensor {
	return t.unary(x, hlo.Rsqrt(t.b, x.v), func(y ir.Value) ir.Value { return hlo.Mul(t.b, t.splat(y, -0.5), hlo.Div(t.b, y, x.v)) })
}

func (t *tape) logistic(x *tensor) *tensor {
	return t.unary(x, hlo.Logistic(t.b, x.v), func(y ir.Value) ir.Value { return hlo.Mul(t.b, y, hlo.Subtract(t.b, t.splat(y, 1), y)) })
}

func (t *tape) convert(x *tensor, elem ir.Type) *tensor {
	return t.record(hlo.Convert(t.b, x.v, elem), x.dims, pull{x, func(g ir.Value) ir.Value { return hlo.Convert(t.b, g, x.v.Tensor().Elem()) }})
}

func (t *tape) constrain(x *tensor, s *sdy.Sharding) *tensor {
	apply := func(v ir.Value) ir.Value { return sdy.ShardingConstraint(t.b, v, s) }
	return t.record(apply(x.v), x.dims, pull{x, apply})
}

func (t *tape) reshape(x *tensor, dims string) *tensor {
	y := hlo.Reshape(t.b, x.v, t.typeOf(dims, x.v.Tensor().Elem()).Shape())
	return t.record(y, dims, pull{x, func(g ir.Value) ir.Value { return hlo.Reshape(t.b, g, x.v.Tensor().Shape()) }})
}

// fold reduces the dimensions of v that kept lacks.
func (t *tape) fold(v ir.Value, dims, kept string, init float64, by func(*ir.Builder, ir.Value, ir.Value) ir.Value) ir.Value {
	start := t.scalar(v, init)
	return hlo.Reduce(t.b, []ir.Value{v}, []ir.Value{start}, places(dims, filter(dims, kept, false)), hlo.Combiner(t.b, v.Tensor().Elem(), by))[0]
}

func (t *tape) sum(x *tensor, kept string) *tensor {
	return t.record(t.fold(x.v, x.dims, kept, 0, hlo.Add), kept, pull{x, func(g ir.Value) ir.Value {
		return hlo.BroadcastInDim(t.b, g, x.v.Tensor().Shape(), places(x.dims, kept))
	}})
}

func (t *tape) broadcast(x *tensor, dims string) *tensor {
	y := hlo.BroadcastInDim(t.b, x.v, t.typeOf(dims, x.v.Tensor().Elem()).Shape(), places(dims, x.dims))
	return t.record(y, dims, pull{x, func(g ir.Value) ir.Value { return t.fold(g, dims, x.dims, 0, hlo.Add) }})
}

// lessMax subtracts the largest element of each row, through which no gradient flows.
func (t *tape) lessMax(x *tensor, rows string) *tensor {
	largest := t.fold(x.v, x.dims, rows, math.Inf(-1), hlo.Max)
	return t.add(x, t.broadcast(&tensor{v: hlo.Neg(t.b, largest), dims: rows}, x.dims))
}

func (t *tape) einsum(x, y *tensor, dims string) *tensor {
	by := func(other, x *tensor) pull {
		return pull{x, func(g ir.Value) ir.Value { return t.contract(&tensor{v: g, dims: dims}, other, x.dims) }}
	}
	return t.record(t.contract(x, y, dims), dims, by(y, x), by(x, y))
}

func (t *tape) contract(x, y *tensor, dims string) ir.Value {
	common := filter(x.dims, y.dims, true)
	batch, summed := filter(common, dims, true), filter(common, dims, false)
	order, shape := batch+filter(x.dims, common, false)+filter(y.dims, common, false), []int64{}
	for _, d := range places(x.dims+y.dims, order) {
		shape = append(shape, slices.Concat(x.v.Tensor().Shape(), y.v.Tensor().Shape())[d])
	}
	product := hlo.DotGeneral(t.b, x.v.Tensor().WithShape(shape), x.v, y.v, hlo.DotDims{
		LhsBatching: places(x.dims, batch), RhsBatching: places(y.dims, batch),
		LhsContracting: places(x.dims, summed), RhsContracting: places(y.dims, summed),
	})
	if order == dims {
		return product
	}
	return hlo.Transpose(t.b, product, places(order, dims))
}

// halfOf slices the first or the second half of the last dimension.
func (t *tape) halfOf(v ir.Value, which int64) ir.Value {
	limit := slices.Clone(v.Tensor().Shape())
	start, last := make([]int64, len(limit)), len(limit)-1
	start[last], limit[last] = which*limit[last]/2, (which+1)*limit[last]/2
	return hlo.Slice(t.b, v, start, limit, slices.Repeat([]int64{1}, len(limit)))
}

func (t *tape) half(x *tensor, which int64) *tensor {
	n := len(x.dims)
	return t.record(t.halfOf(x.v, which), x.dims[:n-1]+"e", pull{x, func(g ir.Value) ir.Value {
		edges := [2][]int64{make([]int64, n), make([]int64, n)}
		edges[1-which][n-1] = g.Tensor().Dim(n - 1)
		return hlo.Pad(t.b, g, t.scalar(g, 0), edges[0], edges[1], make([]int64, n))
	}})
}

func (t *tape) join(x, y *tensor, dims string) *tensor {
	return t.record(hlo.Concatenate(t.b, []ir.Value{x.v, y.v}, int64(len(dims)-1)), dims,
		pull{x, func(g ir.Value) ir.Value { return t.halfOf(g, 0) }}, pull{y, func(g ir.Value) ir.Value { return t.halfOf(g, 1) }})
}
