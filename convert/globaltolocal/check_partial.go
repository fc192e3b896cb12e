package globaltolocal

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

// settle compares what is partial of a result, on a mesh, with what its sharding
// says. What that leaves out only the reductions that use the result can know,
// so it must have no other use.
func (c *checker) settle(v ir.Value, actual rule.Partial, on *sdy.Mesh) error {
	t, op := c.tile(v), v.Def()
	marked := t.unreduced()
	if len(marked.Axes) > 0 {
		agree := t.global != nil && marked.By.On(t.global.Elem()) == actual.By.On(t.global.Elem())
		switch extra := t.Mesh().Subtract(marked.Axes, actual.Axes); {
		case len(extra) > 0 && (len(actual.Axes) > 0 || !marked.By.IsIdentity(v)):
			return op.Errorf("result %d is marked unreduced along %s, but is complete along it; remove the mark, or use sdy.replicated_to_unreduced", v.Index(), names(extra))
		case len(actual.Axes) == 0 || agree && slices.Equal(marked.Axes, actual.Axes):
			return nil
		case !agree && marked.By != local.Sum: // a sum is also what no keyword means
			return op.Errorf("result %d is a partial %v, but is marked unreduced=%v; correct the keyword", v.Index(), actual.By, marked.By)
		}
	}
	if len(actual.Axes) == 0 {
		return nil
	}
	for use := range v.Uses() {
		if _, ok := reductionOf(use.Op); !ok {
			remedy := "complete it with sdy.all_reduce " + sdy.FormatAxes(actual.Axes)
			if _, ok := actual.By.Reduction(); ok {
				remedy += ", or mark it unreduced"
			}
			return op.Errorf("result %d is a partial %v along %s, but %s takes it for the whole; %s", v.Index(), actual.By, names(actual.Axes), use.Op.Name(), remedy).
				NoteAt(use.Op, "it is used here")
		}
		if err := c.collective(use.Op, actual, on); err != nil {
			return err
		}
	}
	return nil
}

// A reduction is an sdy.all_reduce or an sdy.reduce_scatter.
type reduction interface {
	Reduction() sdy.Reduction
	HasReduction() bool
}

// reductionOf returns the axes that op reduces along, if it is a reduction.
func reductionOf(op ir.Op) (axes []sdy.Axis, ok bool) {
	if r, ok := ir.As[sdy.AllReduceOp](op); ok {
		return r.Axes(), true
	}
	if r, ok := ir.As[sdy.ReduceScatterOp](op); ok {
		return slices.Concat(r.Axes()...), true
	}
	return nil, false
}

// collective checks an sdy collective whose operand is partial as in says, on a
// mesh. The verifier has checked how it splits dimensions.
func (c *checker) collective(op ir.Op, in rule.Partial, on *sdy.Mesh) error {
	from, to := c.tile(op.Operand(0)), c.tile(op.Result(0))
	mesh := sdy.ShardingOf(op.Result(0)).Mesh(op)
	switch {
	case from.global == nil || !from.global.Ranked() || !from.global.Static() && !takesDynamicSizes(op):
		return op.Errorf("a collective needs a tensor of static shape, not %v", op.Operand(0).Type())
	case isPerAxis(from.global):
		return op.Errorf("StableHLO cannot move elements that have a scale for each index; run --sdy-partition, which moves their bits")
	case from.Single() || to.Single():
		return op.Errorf("a collective cannot reach a maximal mesh; use sdy.reshard")
	case op.Name() == sdy.CollectivePermuteOp{}.OpName() && !slices.Equal(in.Axes, to.unreduced().Axes):
		return op.Errorf("the operand is unreduced along %s, which a permutation does not change; say the same in out_sharding", sdy.FormatAxes(in.Axes))
	case op.Name() == sdy.ShardedToUnreducedOp{}.OpName(), op.Name() == sdy.ReplicatedToUnreducedOp{}.OpName():
		return nil // the verifier has checked what they leave unreduced, too
	}
	if axes, ok := reductionOf(op); ok {
		var r reduction = sdy.AllReduceOp{Op: op}
		if scatter, ok := ir.As[sdy.ReduceScatterOp](op); ok {
			r = scatter
		}
		written, elem := local.Combiner(r.Reduction()), from.global.Elem()
		if axes = mesh.WithoutSizeOne(axes); len(in.Axes) == 0 {
			if in.By = written; len(axes) > 0 && !holdsCopies(op.Operand(0), axes) {
				return op.Errorf("the operand is complete, so reducing it along %s would count it once for each device; remove the op, or run --sdy-partition, which takes it for a reshard", names(axes))
			}
		} else if on != mesh {
			return op.Errorf("the operand is partial on %v, which is not the op's mesh; reduce on that one", sdy.MeshRef{Inlined: on})
		} else if extra := mesh.Subtract(axes, in.Axes); len(extra) > 0 {
			return op.Errorf("the operand is partial along %s, but not along %s; reduce along the first only", names(in.Axes), names(extra))
		} else if r.HasReduction() && written.On(elem) != in.By.On(elem) {
			return op.Errorf("the operand is a partial %v, which a %v does not complete; remove the keyword", in.By, written)
		}
		c.proofs[op.ID()] = &rule.Proof{Partials: []rule.Partial{{Axes: axes, By: in.By}}}
		in.Axes = mesh.Subtract(in.Axes, axes)
	}
	return c.settle(op.Result(0), in, mesh)
}

// holdsCopies reports whether each device along axes may have been given a v of its own: it is an
// argument of an entry function, or a reduction of one along other axes.
func holdsCopies(v ir.Value, axes []sdy.Axis) bool {
	for v.Def().Valid() {
		if reduced, ok := reductionOf(v.Def()); !ok || sdy.Overlap(reduced, axes) {
			return false
		}
		v = v.Def().Operand(0)
	}
	f, ok := ir.As[fn.FuncOp](v.Block().Parent())
	return ok && v.Block() == f.Entry() && isEntry(f)
}

func takesDynamicSizes(op ir.Op) bool {
	switch op.Name() {
	case sdy.AllGatherOp{}.OpName(), sdy.AllSliceOp{}.OpName(), sdy.AllReduceOp{}.OpName():
		return true
	}
	return false
}

func isPerAxis(t *ir.TensorType) bool {
	q, ok := t.Elem().(*quant.UniformType)
	return ok && q.Params().PerAxis
}
