package prepare

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// expandBatchNorm spells out batch_norm_training or batch_norm_grad, so that a
// split batch needs only the sums for each feature from other devices.
func (s *survey) expandBatchNorm(op ir.Op) {
	if !canReplace(op) {
		return
	}
	s.replace(op, func(b *ir.Builder) []ir.Value {
		t := op.Operand(0).Tensor()
		n := norm{b, t.Shape(), ir.AttrOf[*ir.IntAttr](op, "feature_index").Value(), ir.AttrOf[*ir.FloatAttr](op, "epsilon").Value(), t.Elem()}
		if ir.BitWidth(n.elem) < 32 { // too narrow to count a batch in
			n.elem = b.Context().F32Type()
		}
		in := op.Operands()
		for i, v := range in {
			in[i] = convert(b, v, n.elem)
		}
		var out []ir.Value
		if op.Name() == (stablehlo.BatchNormGradOp{}).OpName() {
			out = n.gradients(in[0], in[1], in[2], in[3], in[4])
		} else {
			out = n.training(in[0], in[1], in[2])
		}
		for i, v := range out {
			out[i] = convert(b, v, op.Result(i).Tensor().Elem())
		}
		return out
	})
}

func convert(b *ir.Builder, v ir.Value, elem ir.Type) ir.Value {
	if v.Tensor().Elem() == elem {
		return v
	}
	return stablehlo.Convert(b, v, elem)
}

// A norm builds the arithmetic of one batch normalization.
type norm struct {
	b       *ir.Builder
	shape   []int64
	feature int64
	epsilon float64
	elem    ir.Type
}

func (n norm) training(x, scale, offset ir.Value) []ir.Value {
	b := n.b
	mean := n.average(n.sum(x))
	centered := stablehlo.Subtract(b, x, n.spread(mean))
	variance := n.average(n.sum(stablehlo.Mul(b, centered, centered)))
	z := stablehlo.Div(b, centered, n.spread(n.deviation(variance)))
	return []ir.Value{stablehlo.Add(b, stablehlo.Mul(b, n.spread(scale), z), n.spread(offset)), mean, variance}
}

func (n norm) gradients(x, scale, mean, variance, dy ir.Value) []ir.Value {
	b := n.b
	deviation := n.deviation(variance)
	z := stablehlo.Div(b, stablehlo.Subtract(b, x, n.spread(mean)), n.spread(deviation))
	dOffset, dScale := n.sum(dy), n.sum(stablehlo.Mul(b, dy, z))
	dx := stablehlo.Subtract(b, dy, n.spread(n.average(dOffset)))
	dx = stablehlo.Subtract(b, dx, stablehlo.Mul(b, z, n.spread(n.average(dScale))))
	return []ir.Value{stablehlo.Mul(b, dx, n.spread(stablehlo.Div(b, scale, deviation))), dScale, dOffset}
}

// sum adds up each feature.
func (n norm) sum(x ir.Value) ir.Value {
	zero := stablehlo.ConstantFloats(n.b, scalarType(n.b, n.elem), 0)
	return stablehlo.Reduce(n.b, []ir.Value{x}, []ir.Value{zero}, others(len(n.shape), []int64{n.feature}), stablehlo.Combiner(n.b, n.elem, stablehlo.Add))[0]
}

func (n norm) average(sum ir.Value) ir.Value {
	count := 1.0
	for _, d := range others(len(n.shape), []int64{n.feature}) {
		count *= float64(n.shape[d])
	}
	return stablehlo.Div(n.b, sum, stablehlo.ConstantFloats(n.b, sum.Tensor(), count))
}

func (n norm) deviation(variance ir.Value) ir.Value {
	return stablehlo.Sqrt(n.b, stablehlo.Add(n.b, variance, stablehlo.ConstantFloats(n.b, variance.Tensor(), n.epsilon)))
}

// spread expands a value for each feature to the whole shape.
func (n norm) spread(v ir.Value) ir.Value {
	return stablehlo.BroadcastInDim(n.b, v, n.shape, []int64{n.feature})
}
