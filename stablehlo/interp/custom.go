package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// isAnnotation reports whether a custom call only tells a compiler about its operand.
func isAnnotation(target string) bool {
	switch target {
	case "Sharding", "LayoutConstraint", "annotate_device_placement", "MoveToHost", "MoveToDevice", "InspectSharding", "xla.megascale.provide_metadata":
		return true
	}
	return false
}

func (c *compiler) customCall(op stablehlo.CustomCallOp) action {
	target := op.CallTargetName()
	if k := c.opts.CustomCalls[target]; k != nil {
		return c.external(op.Op, k)
	}
	if name, ok := strings.CutPrefix(target, "check."); ok {
		if act := expectationCall(op.Op, name); act != nil {
			return act
		}
	}
	if act := factorization(op); act != nil {
		c.step.kind = pure
		return act
	}
	switch operands, results := op.NumOperands(), op.NumResults(); {
	case target == "mhlo.topk" && operands == 1 && results == 2:
		if values := op.Result(0).Tensor(); values != nil && values.Static() && values.Rank() > 0 {
			return topK(values.Dim(values.Rank() - 1))
		}
	case (target == "ApproxTopK" || target == "PartialReduce") && operands == 2*results:
		if act := c.approxTopK(op); act != nil {
			return act
		}
	case target == "ragged_all_to_all" && operands == 6 && results == 1:
		return raggedAllToAll(op)
	case (target == "mhlo.erf" || target == "mhlo.tan") && operands == 1 && results == 1:
		return elementwise(op.Op, strings.TrimPrefix(target, "mhlo."))
	case target == "shape_assertion" && operands > 0 && results == 0:
		return func(_ *Device, in, _ tensors) {
			if in[0].Int(0) == 0 {
				kernel.Failf("the shape assertion failed: %v", op.Attr("error_message"))
			}
		}
	case stablehlo.IsPythonCallback(target) && !slices.ContainsFunc(c.step.types, func(l leaf) bool { return l.shaped != nil }):
		return func(*Device, tensors, tensors) {} // it prints or logs, and the Python for that is not here
	case target == "SPMDFullToShardShape" || target == "SPMDShardToFullShape":
		kernel.Failf("@%s cannot run as it is; import it with sdy-opt --sdy-import-mhlo-shardings first", target)
	}
	if c.opts.StandIn != nil {
		if k := c.opts.StandIn(op.Op); k != nil {
			return c.external(op.Op, k)
		}
	}
	kernel.Failf("cannot run @%s: the interpreter has no kernel for this custom call; a Go program can give one in interp.Options.CustomCalls", target)
	return nil
}

// setting returns an entry of a call's configuration, or nil.
func setting(op stablehlo.CustomCallOp, name string) ir.Attr {
	return cmp.Or(ir.AttrOf[*ir.DictAttr](op.Op, "mhlo.backend_config").Get(name), ir.AttrOf[*ir.DictAttr](op.Op, "backend_config").Get(name))
}

// says reports whether a setting is true, or else the given letter, as LAPACK spells its options.
func says(op stablehlo.CustomCallOp, name string, letter byte) bool {
	switch a := setting(op, name).(type) {
	case *ir.BoolAttr:
		return a.Value()
	case *ir.IntAttr:
		return a.Value() == int64(letter)
	}
	return false
}

// factorization returns nil unless op is a routine of linear algebra that has a kernel for its types.
func factorization(op stablehlo.CustomCallOp) action {
	target := op.CallTargetName()
	// takes reports whether op has so many results, and operands with so many dimensions after a common batch.
	takes := func(results int, dims ...int) bool {
		return op.NumResults() == results && slices.EqualFunc(op.Operands(), dims, func(v ir.Value, inner int) bool {
			t := v.Tensor()
			return t != nil && t.Rank() >= inner && t.Rank()-inner == op.Operand(0).Tensor().Rank()-dims[0]
		})
	}
	if op.NumOperands() == 0 {
		return nil
	}
	routine, dtype := cmp.Or(stablehlo.LapackRoutine(target), target), StorageOf(op.Operand(0).Type())
	lower := says(op, "uplo", 'L') || says(op, "lower", 0)
	switch {
	case strings.HasSuffix(target, "_lu_pivots_to_permutation") && takes(1, 1) && dtype.IsInteger():
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.Permutation(in[0], op.Result(0).Tensor().Dim(in[0].Rank()-1))
		})
	case !dtype.Real().IsFloat():
	case routine == "potrf" && takes(2, 2):
		return func(d *Device, in, out tensors) {
			out[0] = d.env.Cholesky(in[0], lower)
			out[1] = d.env.Failures(out[0], 2)
		}
	case routine == "trsm" && takes(1, 2, 2):
		solve := kernel.Solve{
			LeftSide: says(op, "side", 'L'), Lower: lower, UnitDiagonal: says(op, "diag", 'U'),
			Transpose: !says(op, "trans_x", 'N'), Conjugate: says(op, "trans_x", 'C'),
		}
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.TriangularSolve(in[0], in[1], solve) })
	case dtype.IsComplex(): // gonum factors only real matrices
	case routine == "getrf" && takes(3, 2):
		return func(d *Device, in, out tensors) {
			out[0], out[1], out[2] = d.env.LU(in[0])
			out[1] = d.env.Apply("add", out[1], tensor.Of([]int32{1}))
		}
	case routine == "LuDecomposition" && takes(3, 2):
		return func(d *Device, in, out tensors) {
			out[0], out[1], _ = d.env.LU(in[0])
			out[2] = d.env.Permutation(out[1], in[0].Shape()[in[0].Rank()-2])
		}
	case (routine == "geqrf" || routine == "Qr") && takes(2, 2):
		return func(d *Device, in, out tensors) { out[0], out[1] = d.env.QR(in[0]) }
	case (routine == "orgqr" || routine == "ProductOfElementaryHouseholderReflectors") && takes(1, 2, 1):
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.HouseholderProduct(in[0], in[1]) })
	case routine == "ormqr" && takes(1, 2, 1, 2):
		left, transpose := says(op, "left", 0), says(op, "transpose", 0)
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.ApplyReflectors(in[0], in[1], in[2], left, transpose)
		})
	case routine == "syevd" && takes(3, 2):
		return func(d *Device, in, out tensors) {
			out[0], out[1] = d.env.Eigh(in[0], lower)
			out[2] = d.env.Failures(out[1], 1)
		}
	case routine == "Eigh" && takes(2, 2):
		config, _ := op.BackendConfig().(*ir.StringAttr) // "lower,sort,iterations,tolerance"
		lower = config == nil || !strings.HasPrefix(config.Value(), "0")
		return func(d *Device, in, out tensors) { out[0], out[1] = d.env.Eigh(in[0], lower) }
	case slices.Contains([]string{"gesdd", "gesvd", "gesvdj", "gesvdp"}, routine) && takes(5, 2):
		return svd(op, routine == "gesvdj" || routine == "gesvdp")
	}
	return nil
}

// svd gives the operand, the values, U, Vᵀ or else V, and a status.
func svd(op stablehlo.CustomCallOp, givesV bool) action {
	full, swapped := says(op, "mode", 'A') || says(op, "full_matrices", 0), says(op, "transposed", 0)
	vectors := !says(op, "mode", 'N') && (setting(op, "compute_uv") == nil || says(op, "compute_uv", 0))
	return func(d *Device, in, out tensors) {
		out[0] = in[0]
		out[1], out[2], out[3] = d.env.SVD(in[0], full)
		out[4] = d.env.Failures(out[1], 1)
		switch {
		case !vectors:
			for i := 2; i < 4; i++ {
				out[i] = d.env.New(in[0].DType(), op.Result(i).Tensor().Shape()...)
			}
		case givesV:
			out[3] = d.env.Flipped(out[3], true)
		case swapped:
			out[2], out[3] = out[3], out[2]
		}
	}
}

// approxTopK gives the exact answer, which meets any target for the recall.
func (c *compiler) approxTopK(op stablehlo.CustomCallOp) action {
	dim, ok := setting(op, "reduction_dim").(*ir.IntAttr)
	n, names := op.NumResults(), op.CalledComputations()
	if !ok || n == 0 || len(names) != 1 || op.Result(0).Tensor() == nil || uint64(dim.Value()) >= uint64(op.Result(0).Tensor().Rank()) {
		return nil
	}
	comparator := op.LookupSymbol(names[0])
	if !comparator.Valid() || comparator.NumRegions() != 1 || !comparator.Region(0).Entry().Valid() || comparator.Region(0).Entry().NumArgs() != 2*n {
		return nil
	}
	c.step.kind = pure
	bind, kept := c.scalarBody(comparator.Region(0)), op.Result(0).Tensor().Dim(int(dim.Value()))
	return func(d *Device, in, out tensors) {
		none, cut := make([]int64, in[0].Rank()), make([]int64, in[0].Rank())
		cut[dim.Value()] = kept - in[0].Shape()[dim.Value()]
		for i, sorted := range d.env.Sort(in[:n], dim.Value(), bind(d)) {
			out[i] = d.env.Pad(sorted, in[n+i], none, cut, none)
		}
	}
}

// raggedAllToAll takes an input, an output to write over, and for each stretch of rows that
// the device sends: where it starts, its length, and where it goes in its receiver's output.
// The stretches for each member come one after another. Rows that lie outside are dropped.
func raggedAllToAll(op stablehlo.CustomCallOp) action {
	var rows [][]int64
	if groups, ok := setting(op, "replica_groups").(*ir.DenseAttr); ok && groups.Type().Rank() == 2 && groups.Type().Dim(1) > 0 {
		rows = slices.Collect(slices.Chunk(groups.Ints(), int(groups.Type().Dim(1))))
	}
	m := crossReplica
	if setting(op, "channel_id") != nil {
		m = crossPartition
	}
	return everyDevice(newGroupTable(rows), m, func(d *Device, g group, at *meeting, out tensors) (received float64) {
		out[0] = d.env.Clone(at.values[g.rank][1])
		for rank, theirs := range at.values {
			from, lengths, to := d.env.Ints(theirs[2]), d.env.Ints(theirs[3]), d.env.Ints(theirs[4])
			if len(from)%g.size != 0 || len(lengths) != len(from) || len(to) != len(from) {
				kernel.Failf("its offsets and sizes must have one length, which its group of %d devices divides", g.size)
			}
			each := len(from) / g.size
			for i := g.rank * each; i < (g.rank+1)*each; i++ {
				if copied := kernel.CopyRows(out[0], theirs[0], to[i], from[i], lengths[i]); rank != g.rank && copied > 0 {
					received += wireBytes(out[0]) * float64(copied) / float64(out[0].Shape()[0])
				}
			}
		}
		return received
	})
}
