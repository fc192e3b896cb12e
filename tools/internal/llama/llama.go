// Package llama builds the train step of a Llama-like model for benchmarks: a forward
// pass, its gradient and an Adam update, unrolled into one function as JAX would
// print it. Only the parameters, the batch and a few activations are annotated, for
// FSDP and four-way tensor parallelism.
package llama

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/sdy"
	hlo "github.com/shardwright/shardwright/stablehlo"
)

// Options describe the model.
type Options struct {
	// Layers each take about 530 ops.
	Layers int
	// Seed picks the width of each layer's feed-forward part, among four.
	Seed uint64
	// Tiny shrinks the tensors from those of a 7B model until an interpreter can run it.
	Tiny bool
	// FSDP is the size of the mesh's first axis, a power of two up to 4096. Zero means 4.
	FSDP int64
	// Extra is how many more public functions follow @main, each a model of its own.
	Extra int
}

// The letters that name dimensions.
//
//	b batch   t, s position   v vocabulary   w width   f feed-forward
//	k key head   g query head in its group   d within a head   e half of d
//	q all query heads, flat   c all key heads, flat
func sizes(tiny bool) map[rune]int64 {
	if tiny {
		return map[rune]int64{'b': 4, 't': 3, 's': 3, 'v': 12, 'w': 8, 'f': 8, 'k': 4, 'g': 2, 'd': 2, 'e': 1, 'q': 16, 'c': 8}
	}
	return map[rune]int64{'b': 16, 't': 2048, 's': 2048, 'v': 32000, 'w': 4096, 'f': 2048, 'k': 8, 'g': 4, 'd': 128, 'e': 64, 'q': 4096, 'c': 1024}
}

// Build returns a module whose @main takes each parameter with its two moments, then
// the tokens and the labels. It returns the new parameters and moments, then the loss.
// c must know the func, stablehlo and sdy dialects.
func Build(c *ir.Context, opts Options) (*ir.Module, error) {
	module := ir.NewModule(c)
	top := ir.NewBuilder(ir.AtEnd(module.Body()), ir.Loc{})
	mesh, err := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "fsdp", Size: cmp.Or(opts.FSDP, 4)}, {Name: "tensor", Size: 4}}, nil)
	if err != nil {
		return nil, err
	}
	sdy.DefineMesh(top, "mesh", mesh)
	err = trainStep(top, "main", opts)
	for i := 0; i < opts.Extra && err == nil; i++ {
		opts.Seed++
		err = trainStep(top, fmt.Sprint("step", i), opts)
	}
	if err != nil {
		return nil, err
	}
	return module, module.Verify()
}

func trainStep(top *ir.Builder, name string, opts Options) error {
	c, main := top.Context(), fn.Func(top, name, nil, nil)
	m := &model{tape: tape{b: top.In(main.Entry()), sizes: sizes(opts.Tiny)}, main: main, compute: c.SmallFloatType(smallfloat.BF16)}
	m.sizes['b'] = max(m.sizes['b'], opts.FSDP)
	if opts.Tiny {
		m.compute = c.F32Type()
	}

	loss := m.loss(opts)
	m.backward(loss)
	var results []ir.Value
	for _, p := range m.params {
		results = append(results, m.adam(p)...)
	}
	shardings := append(m.shardings[:len(results):len(results)], m.sharding())
	results = append(results, loss.v)

	ret := fn.Return(m.b, results...)
	main.Entry().SetArgs(append(m.state, m.batch...))
	main.SetType(c.FuncType(main.Entry().ArgTypes(), ret.OperandTypes()))
	sdy.SetArgShardings(main.Op, append(m.shardings, m.sharding("fsdp", ""), m.sharding("fsdp", "")))
	sdy.SetFuncResultShardings(main.Op, shardings)
	return m.b.Err()
}

type model struct {
	tape
	main    fn.FuncOp
	compute ir.Type // the element type of activations

	params       []parameter
	state, batch []ir.Value
	shardings    []*sdy.Sharding // of state
}

type parameter struct {
	weight        *tensor
	first, second ir.Value // Adam's moments
}

// sharding splits each dimension on the named axis, or on none for "".
func (m *model) sharding(axes ...string) *sdy.Sharding {
	dims := make([][]sdy.Axis, len(axes))
	for d, name := range axes {
		if name != "" {
			dims[d] = []sdy.Axis{{Name: name}}
		}
	}
	return sdy.Closed(m.b.Context(), sdy.MeshRef{Name: "mesh"}, dims)
}

// parameter adds a weight, and returns it in the type of activations.
func (m *model) parameter(dims string, axes ...string) *tensor {
	t := m.typeOf(dims, m.b.Context().F32Type())
	for range 3 {
		m.state, m.shardings = append(m.state, m.main.Entry().AddArg(t, ir.Loc{})), append(m.shardings, m.sharding(axes...))
	}
	state := m.state[len(m.state)-3:]
	p := parameter{&tensor{v: state[0], dims: dims, varies: true}, state[1], state[2]}
	m.params = append(m.params, p)
	return m.convert(p.weight, m.compute)
}

// oneHot adds an argument of token ids, and returns its rows of the identity matrix.
func (m *model) oneHot(elem ir.Type) *tensor {
	i32 := m.b.Context().IntType(32)
	ids := m.main.Entry().AddArg(m.typeOf("bt", i32), ir.Loc{})
	m.batch = append(m.batch, ids)
	wide := m.broadcast(&tensor{v: ids, dims: "bt"}, "btv")
	equal := hlo.Compare(m.b, wide.v, m.iota("btv", 'v', i32).v, hlo.EQ, hlo.CompareSigned)
	return m.convert(&tensor{v: equal, dims: "btv"}, elem)
}

func (m *model) loss(opts Options) *tensor {
	f32, random, unit := m.b.Context().F32Type(), rand.New(rand.NewPCG(opts.Seed, 0)), m.sizes['f']
	x := m.einsum(m.oneHot(m.compute), m.parameter("vw", "tensor", "fsdp"), "btw")
	x = m.constrain(x, m.sharding("fsdp", "", ""))
	for range opts.Layers {
		m.sizes['f'] = unit * (4 + random.Int64N(4))
		x = m.feedForward(m.attention(x))
	}
	logits := m.einsum(m.norm(x), m.parameter("wv", "fsdp", "tensor"), "btv")
	logits = m.convert(m.constrain(logits, m.sharding("fsdp", "", "tensor")), f32)
	picked := m.sum(m.multiply(logits, m.oneHot(f32)), "bt")
	each := m.add(m.log(m.sum(m.exp(m.lessMax(logits, "bt")), "bt")), m.scale(picked, -1))
	return m.scale(m.sum(each, ""), 1/float64(m.sizes['b']*m.sizes['t']))
}

func (m *model) norm(x *tensor) *tensor {
	x = m.convert(x, m.b.Context().F32Type())
	mean := m.scale(m.sum(m.multiply(x, x), "bt"), 1/float64(m.sizes['w']))
	x = m.multiply(x, m.broadcast(m.rsqrt(m.add(mean, m.like(mean, 1e-5))), "btw"))
	return m.multiply(m.convert(x, m.compute), m.broadcast(m.parameter("w", ""), "btw"))
}

// rotate applies rotary embeddings to x, whose last dimension is d.
func (m *model) rotate(x *tensor) *tensor {
	f32, half := m.b.Context().F32Type(), x.dims[:len(x.dims)-1]+"e"
	rate := m.exp(m.scale(m.iota("e", 'e', f32), -math.Log(10000)/float64(m.sizes['e'])))
	position := x.dims[1:2]
	angle := m.multiply(m.broadcast(m.iota(position, rune(position[0]), f32), position+"e"), m.broadcast(rate, position+"e"))
	wave := func(f func(*ir.Builder, ir.Value) ir.Value) *tensor {
		return m.broadcast(m.convert(&tensor{v: f(m.b, angle.v), dims: angle.dims}, m.compute), half)
	}
	cos, sin, a, b := wave(hlo.Cosine), wave(hlo.Sine), m.half(x, 0), m.half(x, 1)
	return m.join(m.add(m.multiply(a, cos), m.scale(m.multiply(b, sin), -1)), m.add(m.multiply(b, cos), m.multiply(a, sin)), x.dims)
}

func (m *model) attention(x *tensor) *tensor {
	h, f32 := m.norm(x), m.b.Context().F32Type()
	heads := func(flat, dims string) *tensor {
		y := m.reshape(m.einsum(h, m.parameter("w"+flat, "fsdp", "tensor"), "bt"+flat), dims)
		return m.constrain(y, m.sharding([]string{"fsdp", "", "tensor", "", ""}[:len(dims)]...))
	}
	q, k, v := m.rotate(heads("q", "btkgd")), m.rotate(heads("c", "bskd")), heads("c", "bskd")
	scores := m.scale(m.convert(m.einsum(q, k, "bkgts"), f32), 1/math.Sqrt(float64(m.sizes['d'])))
	future := hlo.Compare(m.b, m.iota("ts", 't', f32).v, m.iota("ts", 's', f32).v, hlo.LT, hlo.CompareFloat)
	scores = m.add(scores, m.broadcast(m.scale(m.convert(&tensor{v: future, dims: "ts"}, f32), -1e9), "bkgts"))
	weights := m.exp(m.lessMax(scores, "bkgt"))
	weights = m.multiply(weights, m.broadcast(m.reciprocal(m.sum(weights, "bkgt")), "bkgts"))
	mixed := m.reshape(m.einsum(m.convert(weights, m.compute), v, "btkgd"), "btq")
	return m.constrain(m.add(x, m.einsum(mixed, m.parameter("qw", "tensor", "fsdp"), "btw")), m.sharding("fsdp", "", ""))
}

func (m *model) feedForward(x *tensor) *tensor {
	h := m.norm(x)
	gate := m.constrain(m.einsum(h, m.parameter("wf", "fsdp", "tensor"), "btf"), m.sharding("fsdp", "", "tensor"))
	y := m.multiply(m.multiply(gate, m.logistic(gate)), m.einsum(h, m.parameter("wf", "fsdp", "tensor"), "btf"))
	return m.constrain(m.add(x, m.einsum(y, m.parameter("fw", "tensor", "fsdp"), "btw")), m.sharding("fsdp", "", ""))
}

// adam returns a parameter and its moments after one step.
func (m *model) adam(p parameter) []ir.Value {
	b, g := m.b, p.weight.gradient
	times := func(v ir.Value, factor float64) ir.Value { return hlo.Mul(b, m.splat(v, factor), v) }
	first := hlo.Add(b, times(p.first, 0.9), times(g, 0.1))
	second := hlo.Add(b, times(p.second, 0.95), hlo.Mul(b, times(g, 0.05), g))
	step := hlo.Div(b, times(first, 3e-4), hlo.Add(b, hlo.Sqrt(b, second), m.splat(g, 1e-8)))
	return []ir.Value{hlo.Subtract(b, p.weight.v, step), first, second}
}
