// Package refine makes the dynamic shapes of a StableHLO program static, once those of its arguments are known.
//
// JAX exports a function of symbolic shapes as a program that computes its own shapes:
//
//	%n = get_dimension_size %x, dim = 0            // %x : tensor<?x8xf32>
//	%s = concatenate (reshape %n), [8]
//	%y = dynamic_broadcast_in_dim %one, %s         // : tensor<?x8xf32>
//
// One walk in order suffices. Each op's operands are already refined, so it is either
// arithmetic on small integer constants, which is folded, or it infers its result types
// anew. With %x : tensor<4x8xf32>, %s folds to [4, 8], and that is the shape of %y.
// A function is copied for each list of argument types and constant sizes that it is called with.
package refine

import (
	"context"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/simplify"
)

// wrapperTarget is the custom call that gives a refined argument its old type back, so that the module verifies.
const wrapperTarget = "stablehlo.shape_refinement_operand_wrapper"

// Arguments gives f more specific argument types. Its body sees the old ones until [Shapes] or [Static] runs.
func Arguments(f fn.FuncOp, types []ir.Type) error {
	old := f.Type().Inputs()
	if len(types) != len(old) {
		return f.Errorf("it has %d arguments, but %d types are given", len(old), len(types))
	} else if f.Region(0).NumBlocks() == 0 {
		return f.Errorf("it has no body to refine")
	}
	for i, t := range types {
		if merged, ok := meet(f.Context(), old[i], t); !ok || merged != t || ir.ElemOf(t) != ir.ElemOf(old[i]) {
			return f.Errorf("argument %d is a %s, which cannot be refined to %s; only its dynamic sizes may change", i, old[i], t)
		}
	}
	b, c := ir.NewBuilder(ir.AtStart(f.Entry()), f.Loc()), f.Context()
	for i, arg := range f.Entry().Args() {
		if arg.SetType(types[i]); types[i] == old[i] || arg.Tensor() == nil {
			continue
		}
		sizes := arg.Tensor().Shape()
		shape := stablehlo.ConstantInts(b, c.TensorType([]int64{int64(len(sizes))}, c.IntType(64)), sizes...)
		wrapped := stablehlo.CustomCall(b, old[i:i+1], []ir.Value{arg, shape}, wrapperTarget, false)[0]
		indices, err := c.DenseInts(c.TensorType([]int64{1}, c.IntType(64)), []int64{1})
		b.Fail(err)
		wrapped.Def().SetAttr(shapeOperandsAttr, indices)
		arg.ReplaceUsesIf(wrapped, func(use ir.Use) bool { return use.Op != wrapped.Def() })
	}
	f.SetType(c.FuncType(types, f.Type().Results()))
	return b.Err()
}

// Shapes refines the types in the public functions of m, and in all that they call. Ops
// keep their dynamic forms, and assertions stay. After an error, m is of no further use.
func Shapes(ctx context.Context, m *ir.Module) error { return run(ctx, m, false) }

// Static is [Shapes] that also checks and removes each shape_assertion, and replaces
// dynamic ops by their static forms. What depends on data stays dynamic.
func Static(ctx context.Context, m *ir.Module) error { return run(ctx, m, true) }

type refiner struct {
	ctx    context.Context
	static bool
	at     ir.Op // the op in hand, for the report of a panic
	folder *rewrite.Matcher
	bodies []stablehlo.Bodies

	variants map[variantKey]*variant
	copies   []*variant
	active   map[fn.FuncOp]bool // the originals of the functions being refined
}

func run(ctx context.Context, m *ir.Module, static bool) (err error) {
	r := &refiner{
		ctx: ctx, static: static, folder: rewrite.NewMatcher(ctx, m, rewrite.NewSet(simplify.Patterns()...)),
		bodies:   slices.Collect(ir.Extensions[stablehlo.Bodies](m.Context().Registry())),
		variants: map[variantKey]*variant{}, active: map[fn.FuncOp]bool{},
	}
	defer ir.Recover(&err, "stablehlo-refine-shapes", &r.at)
	for _, f := range slices.Collect(fn.Funcs(m)) {
		if f.Public() {
			if _, err := r.variant(f.Op, f, f.Type().Inputs(), nil); err != nil {
				return err
			}
		}
	}
	if err := rewrite.SymbolDCE(ctx, m.Op()); err != nil {
		return err
	}
	r.restoreNames()
	return m.Verify()
}

func (r *refiner) region(region ir.Region) error {
	for _, block := range region.Blocks() {
		for op := range block.Ops() {
			r.at = op
			if err := r.op(op); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *refiner) op(op ir.Op) error {
	switch target := targetOf(op); {
	case op.Name() == fn.CallOp{}.OpName():
		return r.call(op, "callee")
	case op.Name() == stablehlo.CompositeOp{}.OpName() && op.NumRegions() == 0:
		return r.call(op, "decomposition")
	case target == wrapperTarget && op.NumOperands() == 2 && op.NumResults() == 1:
		op.ReplaceWith(op.Operand(0))
		return nil
	case target == assertionTarget && r.static && op.NumOperands() > 0 && ints(op.Operand(0)) != nil:
		return checkAssertion(op)
	}
	if err := r.regions(op); err != nil {
		return err
	}
	made, err := staticForm(op)
	switch {
	case err != nil:
		return err
	case !made.Valid():
		err = r.infer(op)
	case r.static:
		op.ReplaceWith(made.Results()...)
		op = made
	default:
		err = setResults(op, made.ResultTypes())
		made.Erase()
	}
	if err != nil {
		return err
	}
	return r.fold(op)
}

// isSmall reports whether v could be a size, a shape or a condition on them.
func isSmall(v ir.Value) bool {
	const maxElements = 1024
	t := v.Tensor()
	if t == nil || !t.Static() || t.NumElements() > maxElements {
		return false
	}
	_, isInt := t.Elem().(*ir.IntType)
	return isInt
}

// ints lists the elements of v if it is a small constant, and is nil otherwise.
func ints(v ir.Value) []int64 {
	if c := constant(v); c != nil {
		return c.Ints()
	}
	return nil
}

func constant(v ir.Value) *ir.DenseAttr {
	if c := stablehlo.ConstantValue(v); c != nil && isSmall(v) && c.Type() == v.Type() {
		return c
	}
	return nil
}

// fold evaluates op if it computes with sizes.
func (r *refiner) fold(op ir.Op) error {
	if op.NumResults() != 1 || op.NumOperands() == 0 || op.NumRegions() > 0 || !isSmall(op.Result(0)) {
		return nil
	}
	// The simplifier would keep this for a sharded operand.
	if get, ok := ir.As[stablehlo.GetDimensionSizeOp](op); ok {
		size := get.Input().Tensor().Dim(int(get.Dimension()))
		if size > math.MaxInt32 {
			return op.Errorf("the size %d does not fit its 32 bits; choose a smaller one", size)
		} else if size != ir.Dynamic {
			op.ReplaceWith(stablehlo.ConstantInts(ir.NewBuilder(ir.Before(op), op.Loc()), op.Result(0).Tensor(), size))
		}
		return nil
	} else if slices.ContainsFunc(op.Operands(), func(v ir.Value) bool { return constant(v) == nil }) {
		return nil
	}
	_, _, err := r.folder.Apply(op)
	return err
}

// regions refines the arguments of op's regions, and then their ops.
func (r *refiner) regions(op ir.Op) error {
	loop, isLoop := ir.As[stablehlo.WhileOp](op)
	for _, region := range op.Regions() {
		if body := r.bodiesOf(op); isLoop || body != nil {
			if err := enter(op, region.Entry(), body); err != nil {
				return err
			}
		}
		if err := r.region(region); err != nil {
			return err
		}
	}
	if isLoop && !slices.Equal(spec.Yields(loop.Body()), loop.Body().Entry().ArgTypes()) {
		for i, t := range spec.Yields(loop.Body()) {
			carried := loop.Body().Entry().Arg(i).Type()
			if merged, ok := meet(op.Context(), t, carried); !ok || merged != t {
				return op.Errorf("value %d enters the loop as a %s, but an iteration leaves it as a %s; keep its shape the same throughout", i, carried, t)
			}
		}
	}
	return nil
}

func (r *refiner) bodiesOf(op ir.Op) stablehlo.Bodies {
	for _, b := range r.bodies {
		if b.HasBody(op) {
			return b
		}
	}
	return nil
}

// enter gives a block the types of op's operands. If it is a body, which runs once, it also gets their tiles and the constant sizes.
func enter(op ir.Op, block ir.Block, body stablehlo.Bodies) error {
	for i, arg := range block.Args() {
		t := op.Operand(i).Type()
		if tensor := op.Operand(i).Tensor(); tensor != nil && body != nil {
			shape := slices.Clone(tensor.Shape())
			for d, size := range shape {
				if n := body.Shards(op, ir.Param{Index: i}, d); size != ir.Dynamic && size%n != 0 {
					return op.Errorf("dimension %d of operand %d has size %d, which its %d shards do not divide; choose other sizes", d, i, size, n)
				} else if size != ir.Dynamic {
					shape[d] /= n
				}
			}
			t = tensor.WithShape(shape)
		}
		merged, ok := meet(op.Context(), arg.Type(), t)
		if !ok {
			return op.Errorf("with these sizes, operand %d gives its region a %s, but that takes a %s", i, t, arg.Type())
		}
		arg.SetType(merged)
		if c := constant(op.Operand(i)); body != nil && c != nil && c.Type().Rank() == 0 {
			arg.ReplaceUses(stablehlo.Constant(ir.NewBuilder(ir.AtStart(block), op.Loc()), c))
		}
	}
	return nil
}

// sweep erases the ops in region that nothing needs any more.
func sweep(region ir.Region) {
	for _, block := range region.Blocks() {
		for op := block.Last(); op.Valid(); {
			prev := op.Prev()
			if !op.Used() && !op.Is(ir.Terminator) && !op.HasEffects() {
				op.Erase()
			} else {
				for _, inner := range op.Regions() {
					sweep(inner)
				}
			}
			op = prev
		}
	}
}
