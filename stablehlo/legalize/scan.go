package legalize

import (
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

// scan builds a loop over a counter, the outputs so far and the carries.
func scan(b *ir.Builder, generic ir.Op) ([]ir.Value, ir.Op, error) {
	op, c := chlo.ScanOp{Op: generic}, b.Context()
	dim, inputs := int(op.Dimension()), op.Inputs()
	outputs := op.Results()[:op.NumResults()-len(op.Inits())]
	length := op.ScanDimSize()
	if scanned := slices.Concat(inputs, outputs); len(scanned) > 0 {
		length = scanned[0].Tensor().Dim(dim)
	}
	if slices.ContainsFunc(outputs, func(v ir.Value) bool { return ir.ElementBytes(v.Tensor().Elem()) == 0 }) {
		return nil, ir.Op{}, errors.New("cannot expand a scan with quantized outputs; dequantize them in the body")
	}

	counter := c.TensorType(nil, c.IntType(64))
	state, shardings := []ir.Value{stablehlo.ConstantInts(b, counter, 0)}, []ir.Attr{nil}
	for _, v := range outputs {
		state = append(state, shard(zeros(b, v.Tensor()), shardingOf(v)))
	}
	state = append(state, op.Inits()...)
	types := append([]ir.Type{counter}, op.ResultTypes()...)
	cond := stablehlo.Region(b, types, func(b *ir.Builder, args []ir.Value) []ir.Value {
		return []ir.Value{stablehlo.Compare(b, args[0], stablehlo.ConstantInts(b, counter, length), stablehlo.LT, stablehlo.CompareDefault)}
	})
	body := stablehlo.Region(b, types, func(b *ir.Builder, args []ir.Value) []ir.Value {
		if length == 0 {
			return args // there is no slice to take, even in a body that never runs
		}
		at := args[0]
		if op.IsReverse() {
			at = stablehlo.Subtract(b, stablehlo.ConstantInts(b, counter, length-1), at)
		}
		step := scanStep{b, dim, at, stablehlo.ConstantInts(b, counter, 0)}
		var operands []ir.Value
		for _, v := range inputs {
			operands = append(operands, step.read(v))
		}
		next := splice(b, op.Body().Entry(), append(operands, args[1+len(outputs):]...))
		for i, v := range outputs {
			next[i] = step.write(args[1+i], next[i], v)
		}
		return append([]ir.Value{stablehlo.Add(b, args[0], stablehlo.ConstantInts(b, counter, 1))}, next...)
	})
	results := stablehlo.While(b, state, cond, body)
	if b.Err() != nil {
		return nil, ir.Op{}, nil
	}
	for _, v := range op.Results() {
		shardings = append(shardings, shardingOf(v))
	}
	loop := results[0].Def()
	stablehlo.ShardingsOf(c).Set(loop, shardings...)
	return results[1:], loop, nil
}

func zeros(b *ir.Builder, t *ir.TensorType) ir.Value {
	return newFormula(b).constant(b.Context().DenseAttr(t, make([]byte, ir.ElementBytes(t.Elem())))).v
}

// splice moves the ops of a block to the end of b's, with args for its arguments, and returns what it yields.
func splice(b *ir.Builder, block ir.Block, args []ir.Value) []ir.Value {
	for i, v := range args {
		block.Arg(i).ReplaceUses(v)
	}
	results := block.Last().Operands()
	block.Last().Erase()
	block.MoveOpsTo(b.At)
	return results
}

// A scanStep reads and writes the slices at one index of a dimension.
type scanStep struct {
	b        *ir.Builder
	dim      int
	at, zero ir.Value
}

// box returns where the slice of whole starts, its shape with the dimension kept, and its sharding.
func (s scanStep) box(whole ir.Value) (start []ir.Value, shape []int64, sharding ir.Attr) {
	t := whole.Tensor()
	start, shape, dims := slices.Repeat([]ir.Value{s.zero}, t.Rank()), slices.Clone(t.Shape()), upTo[int](t.Rank())
	start[s.dim], shape[s.dim], dims[s.dim] = s.at, 1, unsplit
	return start, shape, shardingAs(whole, dims)
}

func (s scanStep) read(whole ir.Value) ir.Value {
	start, shape, sharding := s.box(whole)
	slice := shard(stablehlo.DynamicSlice(s.b, whole, start, shape), sharding)
	others := slices.Delete(upTo[int](len(shape)), s.dim, s.dim+1)
	return shard(stablehlo.Reshape(s.b, slice, slices.Delete(slices.Clone(shape), s.dim, s.dim+1)), shardingAs(whole, others))
}

// write puts slice into whole, which is on its way to becoming the result final.
func (s scanStep) write(whole, slice, final ir.Value) ir.Value {
	start, shape, sharding := s.box(final)
	update := shard(stablehlo.Reshape(s.b, slice, shape), sharding)
	return shard(stablehlo.DynamicUpdateSlice(s.b, whole, update, start...), shardingOf(final))
}
