package interp

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// control has the ops that run a region or a function on whole tensors.
func control(c *compiler, op ir.Op, name string) action {
	switch name {
	case "if":
		onTrue, onFalse := c.region(op.Region(0)), c.region(op.Region(1))
		return func(d *Device, in, out tensors) {
			if in[0].Int(0) != 0 {
				onTrue.move(d, nil, out)
			} else {
				onFalse.move(d, nil, out)
			}
		}
	case "case":
		branches := make([]*block, op.NumRegions())
		for i := range branches {
			branches[i] = c.region(op.Region(i))
		}
		return func(d *Device, in, out tensors) {
			branches[min(uint64(in[0].Int(0)), uint64(len(branches)-1))].move(d, nil, out)
		}
	case "while":
		cond, body := c.region(op.Region(0)), c.region(op.Region(1))
		return func(d *Device, in, out tensors) {
			copy(out, in)
			for more := make(tensors, 1); ; body.move(d, out, out) {
				if cond.run(d, out, more); more[0].Int(0) == 0 {
					return
				}
			}
		}
	case "composite":
		return c.callee(op, stablehlo.CompositeOp{Op: op}.Decomposition()).move
	case "async_start":
		body := c.region(op.Region(0))
		c.step.kind = opaque
		return func(d *Device, in, out tensors) { body.run(d, in[:len(body.args)], out) }
	}
	return nil
}

// reduction has the ops that run a region on elements.
func reduction(c *compiler, op ir.Op, name string) action {
	n := op.NumResults()
	switch name {
	case "map":
		bind, dtype := c.scalarBody(op.Region(0)), StorageOf(op.Result(0).Type())
		return func(d *Device, in, out tensors) { out[0] = d.env.MapBody(in, dtype, bind(d)) }
	case "sort":
		bind, dim := c.scalarBody(op.Region(0)), stablehlo.SortOp{Op: op}.Dimension()
		return func(d *Device, in, out tensors) { copy(out, d.env.Sort(in, dim, bind(d))) }
	case "reduce":
		bind, dims := c.scalarBody(op.Region(0)), stablehlo.ReduceOp{Op: op}.Dimensions()
		return func(d *Device, in, out tensors) {
			copy(out, d.env.Reduce(d.promoted(in, 0, n), d.promoted(in, n, n), dims, bind(d)))
		}
	case "reduce_window":
		v, bind := stablehlo.ReduceWindowOp{Op: op}, c.scalarBody(op.Region(0))
		w := kernel.Window{
			Size: v.WindowDimensions(), Strides: v.WindowStrides(), Padding: v.Padding(),
			BaseDilations: v.BaseDilations(), Dilations: v.WindowDilations(),
		}
		return func(d *Device, in, out tensors) {
			copy(out, d.env.ReduceWindow(d.promoted(in, 0, n), d.promoted(in, n, n), w, bind(d)))
		}
	case "select_and_scatter":
		v, choose, scatter := stablehlo.SelectAndScatterOp{Op: op}, c.scalarBody(op.Region(0)), c.scalarBody(op.Region(1))
		ones := kernel.Ones(op.Operand(0).Tensor().Rank())
		w := kernel.Window{Size: v.WindowDimensions(), Strides: v.WindowStrides(), Padding: v.Padding(), BaseDilations: ones, Dilations: ones}
		return func(d *Device, in, out tensors) {
			out[0] = d.env.SelectAndScatter(in[0], d.promoted(in, 1, 1)[0], d.promoted(in, 2, 1)[0], w, choose(d), scatter(d))
		}
	case "scatter":
		bind, dims := c.scalarBody(op.Region(0)), stablehlo.ScatterOp{Op: op}.ScatterDimensionNumbers()
		x := kernel.Indexing{
			Window: dims.UpdateWindowDims, Collapsed: dims.InsertedWindowDims, OperandBatching: dims.InputBatchingDims,
			IndexBatching: dims.ScatterIndicesBatchingDims, IndexMap: dims.ScatterDimsToOperandDims, VectorDim: dims.IndexVectorDim,
		}
		return func(d *Device, in, out tensors) {
			copy(out, d.env.Scatter(d.promoted(in, 0, n), in[n], d.promoted(in, n+1, n), x, bind(d)))
		}
	}
	return nil
}

// promoted converts n operands, from first on, to the types that the op's last region accumulates in.
func (d *Device) promoted(in tensors, first, n int) tensors {
	body := d.op.Region(d.op.NumRegions() - 1).Entry()
	for i := range n {
		in[first+i] = promote(&d.env, in[first+i], d.op.Operand(first+i), body.Arg(i))
	}
	return in[first : first+n]
}
