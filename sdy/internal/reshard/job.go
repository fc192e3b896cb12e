package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

// A job is an op with a layout for each operand and result.
type job struct {
	rules   *rule.Table
	op      ir.Op
	mesh    *sdy.Mesh
	in, out []*layout
}

// jobOf returns op as it is sharded now.
func (p *Partitioner) jobOf(op ir.Op) job {
	j := job{rules: p.rules, op: op, in: make([]*layout, op.NumOperands()), out: make([]*layout, op.NumResults())}
	for i := range j.in {
		j.in[i] = p.ofValue(op.Operand(i))
	}
	for i := range j.out {
		j.out[i] = p.ofValue(op.Result(i))
	}
	j.mesh = meshOf(slices.Concat(j.in, j.out)...)
	return j
}

// tensor returns the type and layout of tensor t, counting from the operands through the results.
func (j job) tensor(t int) (*ir.TensorType, *layout) {
	if t < len(j.in) {
		return j.op.Operand(t).Tensor(), j.in[t]
	}
	return j.op.Result(t - len(j.in)).Tensor(), j.out[t-len(j.in)]
}

// check is [rule.Table.Check], which also takes an op that padding makes the identity.
func (j job) check() ([]rule.Partial, error) {
	if j.keepsTiles() {
		return nil, nil
	}
	spell := func(list []*layout) []*sdy.Sharding {
		shardings := make([]*sdy.Sharding, len(list))
		for i, l := range list {
			shardings[i] = l.spelling()
		}
		return shardings
	}
	return j.rules.Check(j.op, spell(j.in), spell(j.out))
}

// keepsTiles reports whether the op is a pad or a slice that only moves the end of
// a tensor within the padding of its tiles.
func (j job) keepsTiles() bool {
	none := func(list []int64, v int64) bool {
		return !slices.ContainsFunc(list, func(x int64) bool { return x != v })
	}
	if pad, ok := ir.As[stablehlo.PadOp](j.op); ok {
		if !none(pad.EdgePaddingLow(), 0) || !none(pad.InteriorPadding(), 0) || j.in[1] != nil || len(j.in[0].partial()) > 0 {
			return false
		}
	} else if slice, ok := ir.As[stablehlo.SliceOp](j.op); !ok || !none(slice.StartIndices(), 0) || !none(slice.Strides(), 1) {
		return false
	}
	l, from, to := j.in[0], j.op.Operand(0).Tensor(), j.op.Result(0).Tensor()
	return l == j.out[0] && from != to && l.padded(from) == l.padded(to)
}

// paddable reports whether Pad can round up the sizes of a local op, whose rule is r.
func (j job) paddable(r *rule.Rule) bool {
	if j.keepsTiles() {
		return true
	}
	for t := range r.NumTensors() {
		tensor, l := j.tensor(t)
		for d, factors := range r.Dims(t) {
			if tensor.Dim(d)%l.shards(d) != 0 && (len(factors) > 1 || !j.paddableAlong(r, factors[0], tensor)) {
				return false
			}
		}
	}
	return true
}

func (j job) paddableAlong(r *rule.Rule, factor int, t *ir.TensorType) bool {
	switch f := r.Factor(factor); {
	case r.DimOf(0, factor) < 0 && (j.op.Name() == stablehlo.ReshapeOp{}.OpName() || grouped(j.op)):
		return false // a size of 1 that is implied in the operand, and cannot be padded there
	case f.Local() && f.Kind == sdy.PassThrough:
		return true
	case f.Local():
		// Nothing says what a custom call makes of padding that is zero.
		return plain(t.Elem()) && j.op.Name() != stablehlo.CustomCallOp{}.OpName()
	}
	switch j.op.Name() {
	case stablehlo.ConstantOp{}.OpName(), sdy.ConstantOp{}.OpName():
		return isSplat(j.op)
	case stablehlo.GatherOp{}.OpName(), stablehlo.ScatterOp{}.OpName(), stablehlo.DynamicSliceOp{}.OpName(),
		stablehlo.DynamicUpdateSliceOp{}.OpName(), stablehlo.IotaOp{}.OpName(), stablehlo.GetDimensionSizeOp{}.OpName():
		return true
	}
	return false
}

// grouped reports whether op is a convolution in groups.
func grouped(op ir.Op) bool {
	conv, ok := ir.As[stablehlo.ConvolutionOp](op)
	return ok && conv.FeatureGroupCount()*conv.BatchGroupCount() > 1
}

// plain reports whether constants of an element type can stand for zero and the other identities.
func plain(elem ir.Type) bool {
	switch elem := elem.(type) {
	case *ir.IntType, *ir.ComplexType:
		return true
	case *ir.FloatType:
		return elem.Decode(elem.Encode(0)) == 0
	}
	return false
}
