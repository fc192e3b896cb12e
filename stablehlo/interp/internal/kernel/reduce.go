package kernel

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// Reduce folds inputs along dims, in index order, starting from inits.
func (k *Env) Reduce(inputs, inits []*tensor.Tensor, dims []int64, body Body) []*tensor.Tensor {
	kept := Others(inputs[0].Rank(), dims)
	perm := append(slices.Sorted(slices.Values(dims)), kept...)
	shape := Pick(inputs[0].Shape(), kept)
	accs := each(inits, func(_ int, init *tensor.Tensor) *tensor.Tensor { return k.Full(init, shape) })

	// With the reduced dimensions outermost, each step folds a row into all the accumulators.
	rows := each(inputs, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.Transpose(t, perm) })
	if n := tensor.Count(shape); n > 0 {
		k.foldRows(k.folder(body, accs), rows, n)
	}
	return accs
}

// foldRows folds rows of n elements into f. Many rows are first folded in runs,
// all at once. That is one of the trees that the specification allows: it keeps
// a long sum accurate, and gives the body many lanes even if n is 1.
func (k *Env) foldRows(f *folder, rows []*tensor.Tensor, n int64) {
	const run, long = 32, 1024
	at, end := int64(0), int64(rows[0].Len())
	if end/n > long {
		shape := []int64{end / n / run, n}
		partial := each(rows, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.New(t.DType(), shape...) })
		next := each(rows, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.New(t.DType(), shape...) })
		inRuns := k.folder(f.body, partial)
		for step := range int64(run) {
			into := next
			if step == 0 {
				into = partial
			}
			for i, t := range rows {
				tensor.Copy(into[i].View(), tensor.View{Tensor: t, Offset: step * n, Strides: []int64{run * n, 1}}, shape)
			}
			if step > 0 {
				inRuns.fold(0, next, 0, shape[0]*n)
			}
		}
		k.foldRows(f, partial, n)
		at = shape[0] * run * n
	}
	for ; at < end; at += n {
		f.fold(0, rows, at, n)
	}
}

// Sum adds t up along dims.
func (k *Env) Sum(t *tensor.Tensor, dims []int64) *tensor.Tensor {
	zero := tensor.New(t.DType())
	return k.Reduce([]*tensor.Tensor{t}, []*tensor.Tensor{zero}, dims, Adder(t.DType()))[0]
}

// Adder returns the body that adds its two arguments.
func Adder(dtype tensor.DType) Body {
	add := Elementwise("add", dtype)
	return func(_ int64, out, in [][]byte) { add(out[0], in[0], in[1], nil) }
}

// Combine folds tensors of one shape, element by element and in order.
func (k *Env) Combine(ts []*tensor.Tensor, body Body) *tensor.Tensor {
	acc := k.Clone(ts[0])
	f := k.folder(body, []*tensor.Tensor{acc})
	for i := 1; i < len(ts); i++ {
		SameShape(acc.Shape(), ts[i].Shape())
		f.fold(0, ts[i:i+1], 0, int64(acc.Len()))
	}
	return acc
}

// MapBody applies body to the elements of tensors of one shape.
func (k *Env) MapBody(inputs []*tensor.Tensor, dtype tensor.DType, body Body) *tensor.Tensor {
	out := k.New(dtype, inputs[0].Shape()...)
	args := make([][]byte, len(inputs))
	for i, t := range inputs {
		SameShape(out.Shape(), t.Shape())
		args[i] = t.Bytes()
	}
	body(int64(out.Len()), [][]byte{out.Bytes()}, args)
	return out
}

// A Window slides over a tensor. Each list has an entry for every dimension.
type Window struct {
	Size, Strides, BaseDilations, Dilations []int64
	Padding                                 [][2]int64
}

// Ones returns n ones, the default for strides and dilations.
func Ones(n int) []int64 { return slices.Repeat([]int64{1}, n) }

// A sliding is a window over a padded tensor.
type sliding struct {
	padded *tensor.Tensor
	places []int64 // how many places the window takes along each dimension
	step   []int64 // the flat distance between neighbouring places
	inner  []int64 // the flat distance between neighbouring elements of a window
}

// slide pads and dilates t with fill.
func (k *Env) slide(t, fill *tensor.Tensor, w Window) sliding {
	rank := t.Rank()
	low, high, interior := make([]int64, rank), make([]int64, rank), make([]int64, rank)
	plain := true
	for d, size := range t.Shape() {
		low[d], high[d], interior[d] = w.Padding[d][0], w.Padding[d][1], w.BaseDilations[d]-1
		high[d] = max(high[d], -low[d]-size-max(size-1, 0)*interior[d]) // at most everything is cut
		plain = plain && low[d]|high[d]|interior[d] == 0
	}
	if !plain {
		t = k.Pad(t, fill, low, high, interior)
	}
	s := sliding{t, make([]int64, rank), t.View().Strides, t.View().Strides}
	for d, size := range t.Shape() {
		if extent := max((w.Size[d]-1)*w.Dilations[d]+1, 0); size > 0 {
			s.places[d] = ceilDiv(size-extent+1, w.Strides[d])
		}
		s.step[d] *= w.Strides[d]
		s.inner[d] *= w.Dilations[d]
	}
	return s
}

// take copies the element at index of every window to dst.
func (s sliding) take(dst *tensor.Tensor, index []int64) {
	tensor.Copy(dst.View(), tensor.View{Tensor: s.padded, Offset: offsetOf(index, s.inner), Strides: s.step}, s.places)
}

// ReduceWindow folds each window, in index order. Padding holds the initial values.
func (k *Env) ReduceWindow(inputs, inits []*tensor.Tensor, w Window, body Body) []*tensor.Tensor {
	if dim, reverse, ok := w.running(inputs[0].Shape()); ok && k.absorbs(inits, body) {
		return k.runningFold(inputs, inits, dim, reverse, body)
	}
	slides := make([]sliding, len(inputs))
	accs := each(inputs, func(i int, t *tensor.Tensor) *tensor.Tensor {
		slides[i] = k.slide(t, inits[i], w)
		return k.Full(inits[i], slides[i].places)
	})
	if accs[0].Len() == 0 {
		return accs
	}
	values := each(accs, func(_ int, acc *tensor.Tensor) *tensor.Tensor { return k.New(acc.DType(), acc.Shape()...) })
	f, index := k.folder(body, accs), make([]int64, len(w.Size))
	for range tensor.Count(w.Size) {
		for i, s := range slides {
			s.take(values[i], index)
		}
		f.fold(0, values, 0, int64(accs[0].Len()))
		advance(index, w.Size)
	}
	return accs
}

// running reports whether w covers, along one long dimension, all up to each element or, in reverse, all from it on.
func (w Window) running(shape []int64) (dim int64, reverse, ok bool) {
	const long = 32
	for d, size := range shape {
		reach, pad := w.Size[d]-1, w.Padding[d]
		switch {
		case w.Strides[d] != 1 || w.BaseDilations[d] != 1 || w.Dilations[d] != 1 || size == 0:
			return 0, false, false
		case reach == 0 && pad == [2]int64{}:
		case !ok && size > long && reach >= size-1 && (pad == [2]int64{reach, 0} || pad == [2]int64{0, reach}):
			dim, reverse, ok = int64(d), pad[0] == 0, true
		default:
			return 0, false, false
		}
	}
	return dim, reverse, ok
}

// absorbs reports whether folding the initial values into themselves changes nothing, so that the amount of padding does not matter.
func (k *Env) absorbs(inits []*tensor.Tensor, body Body) bool {
	accs := each(inits, func(_ int, init *tensor.Tensor) *tensor.Tensor { return k.Clone(init) })
	k.folder(body, accs).fold(0, inits, 0, 1)
	return slices.EqualFunc(accs, inits, (*tensor.Tensor).Equal)
}

// runningFold is ReduceWindow for a running window, in linear time: each result
// takes one step from its neighbour. In reverse, that groups the elements from the right.
func (k *Env) runningFold(inputs, inits []*tensor.Tensor, dim int64, reverse bool, body Body) []*tensor.Tensor {
	perm := append([]int64{dim}, Others(inputs[0].Rank(), []int64{dim})...)
	rows := each(inputs, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.Transpose(t, perm) })
	outs := each(inits, func(_ int, init *tensor.Tensor) *tensor.Tensor { return k.Full(init, rows[0].Shape()) })
	f, end := k.folder(body, outs), int64(rows[0].Len())
	n := end / rows[0].Shape()[0]
	if reverse {
		f.fold(0, rows, 0, end)
		for at := end - 2*n; at >= 0; at -= n {
			f.fold(at, outs, at+n, n)
		}
	} else {
		for at := int64(0); at < end; at += n {
			for i := 0; at > 0 && i < len(outs); i++ {
				copy(span(outs[i], at, n), span(outs[i], at-n, n))
			}
			f.fold(at, rows, at, n)
		}
	}
	return each(outs, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.Transpose(t, inverse(perm)) })
}

// SelectAndScatter picks an element of each window of t with choose, never one
// of the padding, and folds that window's source value into its position.
func (k *Env) SelectAndScatter(t, source, init *tensor.Tensor, w Window, choose, scatter Body) *tensor.Tensor {
	none := tensor.Of([]int64{-1})
	values, positions := k.slide(t, tensor.New(t.DType()), w), k.slide(k.count(t.Shape()...), none, w)
	shape, n := values.places, int64(source.Len())
	SameShape(shape, source.Shape())
	out := k.Full(init, t.Shape())
	if n == 0 {
		return out
	}

	best, bestAt := k.New(t.DType(), shape...), tensor.Data[int64](k.Full(none, shape))
	next, nextAt := k.New(t.DType(), shape...), k.New(tensor.Int64, shape...)
	keep, pick, index := k.New(tensor.Bool, shape...).Bytes(), Select(t.DType()), make([]int64, t.Rank())
	for range tensor.Count(w.Size) {
		k.Spend(n)
		values.take(next, index)
		positions.take(nextAt, index)
		choose(n, [][]byte{keep}, [][]byte{best.Bytes(), next.Bytes()})
		for i, at := range tensor.Data[int64](nextAt) {
			if keep[i] = truth(at < 0 || bestAt[i] >= 0 && keep[i] != 0); keep[i] == 0 {
				bestAt[i] = at
			}
		}
		pick(best.Bytes(), keep, best.Bytes(), next.Bytes())
		advance(index, w.Size)
	}

	f, sources := k.folder(scatter, []*tensor.Tensor{out}), []*tensor.Tensor{source}
	for i, at := range bestAt {
		if at >= 0 {
			f.fold(at, sources, int64(i), 1)
		}
	}
	return out
}
