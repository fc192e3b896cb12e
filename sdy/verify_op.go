package sdy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// verifyReshard serves sharding constraints too.
func verifyReshard(op ir.Op) error {
	in, out := ShardingOf(op.Operand(0)), ShardingOf(op.Result(0))
	if err := verifySharding(op, out, op.Result(0).Type()); err != nil {
		return err
	}
	if err := verifyKeptReduction(in, out); err != nil {
		return err
	}
	if in == nil || out.Reduction() == Sum {
		return nil
	}
	for _, a := range out.Unreduced() {
		if !slices.ContainsFunc(in.Unreduced(), func(had Axis) bool { return had.Contains(a) }) {
			return fmt.Errorf("the operand is not unreduced along %v, and resharding can only make partial sums, not unreduced=%v", a, out.Reduction())
		}
	}
	return nil
}

func verifyPropagationBarrier(op ir.Op) error {
	if (PropagationBarrierOp{op}).Allowed() == Forward|Backward {
		return errors.New("a barrier that allows BOTH directions stops nothing; remove it")
	}
	return nil
}

func verifyEdgeInput(op ir.Op) error {
	if t := op.Result(0).Tensor(); t != nil && !t.Static() {
		return fmt.Errorf("the shape of %v must be static", t)
	}
	if !op.Operand(0).HasOneUse() {
		return errors.New("the operand has other uses; they must use this op's result instead")
	}
	return nil
}

func verifyDataFlowEdge(op ir.Op) error {
	if err := verifyEdgeInput(op); err != nil {
		return err
	}
	if def := op.Operand(0).Def(); strings.HasPrefix(def.Name(), opPrefix) && def.NumRegions() == 0 {
		return fmt.Errorf("the operand comes from %s, which has no data-flow edges", def.Name())
	}
	if s := ShardingOf(op.Result(0)); s != nil {
		return verifySharding(op, s, op.Result(0).Type())
	}
	return nil
}

func verifyFuncDataFlowEdge(op ir.Op) error {
	v := op.Operand(0)
	_, isResult := ir.As[fn.CallOp](v.Def())
	_, inFunc := ir.As[fn.FuncOp](v.Block().Parent())
	if !isResult && (v.Def().Valid() || !inFunc) {
		return errors.New("the operand must be an argument of a function or a result of a call")
	}
	return verifyEdgeInput(op)
}

// bodyOf checks that a computation's body takes and returns as many values as the op.
func bodyOf(op ir.Op) (body ir.Block, returned ir.Op, err error) {
	body = op.Region(0).Entry()
	switch returned = body.Last(); {
	case returned.Name() != returnName:
		err = fmt.Errorf("the body must end in %s", returnName)
	case body.NumArgs() != op.NumOperands():
		err = fmt.Errorf("the body takes %d arguments, but the op has %d operands", body.NumArgs(), op.NumOperands())
	case returned.NumOperands() != op.NumResults():
		err = fmt.Errorf("the body returns %d values, but the op has %d results", returned.NumOperands(), op.NumResults())
	}
	return body, returned, err
}

// A boundary is one side of a computation: the values outside its body, their
// shardings, and the values inside.
type boundary struct {
	what         string
	n            int
	shardings    *PerValue
	outer, inner func(int) ir.Value
}

func boundaries(op ir.Op) ([]boundary, error) {
	body, returned, err := bodyOf(op)
	if err != nil {
		return nil, err
	}
	sides := []boundary{
		{"operand", op.NumOperands(), ir.AttrOf[*PerValue](op, inShardingsProp), op.Operand, body.Arg},
		{"result", op.NumResults(), ir.AttrOf[*PerValue](op, outShardingsProp), op.Result, returned.Operand},
	}
	for _, side := range sides {
		if side.shardings == nil {
			continue
		}
		if err := verifyPerValue(op, side.shardings, side.what, side.n, side.outer); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

func verifyNamedComputation(op ir.Op) error {
	sides, err := boundaries(op)
	for _, side := range sides {
		for i := range side.n {
			if outer, inner := side.outer(i).Type(), side.inner(i).Type(); outer != inner {
				return fmt.Errorf("%s %d has type %v, but %v in the body", side.what, i, outer, inner)
			}
		}
	}
	return err
}

func verifyManualComputation(op ir.Op) error {
	sides, err := boundaries(op)
	if err != nil {
		return err
	}
	manual := ManualComputationOp{op}
	mesh, axes := manual.Mesh(), manual.manualAxes()
	if err := verifyFree(op, axes.axes); err != nil {
		return err
	}
	if mesh != nil {
		if err := mesh.verifyAxes(axes.axes); err != nil {
			return fmt.Errorf("manual_axes: %w", err)
		}
	}
	for _, side := range sides {
		for i, s := range side.shardings.Shardings() {
			if other := s.Mesh(op); other != mesh && !other.IsEmpty() {
				return fmt.Errorf("%s %d is on %v, but others are on %v; a manual computation has one mesh", side.what, i, MeshRef{Inlined: other}, MeshRef{Inlined: mesh})
			}
			if err := verifyManualValue(mesh, axes, s, side.outer(i).Type(), side.inner(i).Type()); err != nil {
				return about(side.what, i, err)
			}
		}
	}
	for _, s := range manual.InShardings() {
		axes.inside(s) // interned now, so that ShardingOf only reads a verified module
	}
	return nil
}

// verifyManualValue checks that inner is the part of outer that the manual axes leave.
func verifyManualValue(m *Mesh, manual *manualAxesAttr, s *Sharding, outer, inner ir.Type) error {
	want := outer
	if tensor, ok := outer.(*ir.TensorType); ok {
		shape := slices.Clone(tensor.Shape())
		for d, size := range shape {
			major := manual.prefix(s.Axes(d))
			if slices.ContainsFunc(s.Axes(d)[len(major):], manual.has) {
				return fmt.Errorf("dimension %d is split on %s, but manual axes must come before free ones", d, FormatAxes(s.Axes(d)))
			}
			if len(major) == 0 || size == ir.Dynamic {
				continue
			}
			if size%m.Size(major) != 0 {
				return fmt.Errorf("dimension %d has size %d, which the %d shards of %s do not divide; pad it", d, size, m.Size(major), FormatAxes(major))
			}
			shape[d] /= m.Size(major)
		}
		want = tensor.WithShape(shape)
	}
	if inner != want {
		return fmt.Errorf("the manual axes make %v into %v, but the body has %v", outer, want, inner)
	}
	return nil
}

func verifyMeshOp(op ir.Op) error {
	if parent := op.Parent(); parent.Valid() && !parent.Is(ir.SymbolTable) {
		return fmt.Errorf("must be directly in a module, not in %s", parent.Name())
	}
	return nil
}
