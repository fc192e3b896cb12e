package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

func inferToken(op ir.Op) ([]ir.Type, error) { return []ir.Type{NewTokenType(op.Context())}, nil }

func inferOperandTypes(op ir.Op) ([]ir.Type, error) { return op.OperandTypes(), nil }

func (op IfOp) infer() ([]ir.Type, error) { return joinBranches("C1", "C2", op.Regions()) }

func (op CaseOp) infer() ([]ir.Type, error) {
	if op.NumRegions() == 0 {
		return nil, spec.Errorf("C1", "needs at least one branch")
	}
	return joinBranches("C2", "C3", op.Regions())
}

// joinBranches returns the types that hold what any branch returns.
func joinBranches(labelArgs, labelResults string, branches []ir.Region) ([]ir.Type, error) {
	first := spec.Yields(branches[0])
	joined := slices.Clone(first)
	for i, branch := range branches {
		types := spec.Yields(branch)
		if n := branch.Entry().NumArgs(); n != 0 {
			return nil, spec.Errorf(labelArgs, "branch %d must take no arguments, but takes %d", i, n)
		} else if !spec.AllCompatible(first, types) {
			return nil, spec.Errorf(labelResults, "branch %d returns (%s), but branch 0 returns (%s)", i, spec.Types(types), spec.Types(first))
		}
		for k, t := range types {
			joined[k] = join(branch.Parent().Context(), joined[k], t)
		}
	}
	return joined, nil
}

// join returns a type that says of its sizes only what both a and b do.
func join(c *ir.Context, a, b ir.Type) ir.Type {
	x, okA := a.(*ir.TensorType)
	y, okB := b.(*ir.TensorType)
	if a == b || !okA || !okB || x.Rank() != y.Rank() {
		return a
	}
	dims := spec.Dims(x)
	for i, d := range dims {
		if e := spec.DimOf(y, i); min(d.Limit(), e.Limit()) == ir.Dynamic {
			dims[i] = spec.Sized(ir.Dynamic)
		} else if d != e {
			dims[i] = spec.Dim{Size: ir.Dynamic, Bound: max(d.Limit(), e.Limit())}
		}
	}
	return spec.TensorOf(c, dims, x.Elem())
}

func (op GetTupleElementOp) infer() (ir.Type, error) {
	elems, i := op.Input().Type().(*ir.TupleType).Elems(), op.Index()
	if i < 0 || i >= int64(len(elems)) {
		return nil, spec.Errorf("C1", "a tuple of %d has no element %d", len(elems), i)
	}
	return elems[i], nil
}

// verify holds a return to the type of the function that it ends, if any. Other parents check their own regions.
func (op ReturnOp) verify() error {
	if f, ok := ir.As[fn.FuncOp](op.Parent()); ok && !slices.Equal(f.Type().Results(), op.OperandTypes()) {
		return spec.Errorf("", "returns (%s), but @%s is declared to return (%s)", spec.Types(op.OperandTypes()), f.SymbolName(), spec.Types(f.Type().Results()))
	}
	return nil
}

func (op TupleOp) infer() (ir.Type, error) { return op.Context().TupleType(op.OperandTypes()), nil }

func (op WhileOp) infer() ([]ir.Type, error) {
	types := op.OperandTypes()
	carries := func(label, what string, got []ir.Type) error {
		if !spec.AllCompatible(types, got) {
			return spec.Errorf(label, "%s (%s), but the loop carries (%s)", what, spec.Types(got), spec.Types(types))
		}
		return nil
	}
	return types, cmp.Or(
		carries("C1", "cond takes", op.Cond().Entry().ArgTypes()),
		decides("C1", "cond", op.Cond()),
		carries("C2", "the body takes", op.Body().Entry().ArgTypes()),
		carries("C2", "the body returns", spec.Yields(op.Body())),
	)
}
