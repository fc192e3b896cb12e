package apply

import (
	"cmp"
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/route"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

type padder struct {
	halo.Builder
	rules *rule.Table
}

func (p *padder) layoutOf(v ir.Value) *layout.Layout { return p.Layouts.Of(p.rules.ShardingOf(v)) }

// Pad rounds each split size in a module up to whole tiles, signatures included. The padding
// may hold anything, so each op that could let it into a real element masks it first.
// Every op must be local, and every reshard lowered.
func Pad(ctx context.Context, root ir.Op, rules *rule.Table, devices local.Options) error {
	p := &padder{halo.Builder{Layouts: layout.NewTable(root), Devices: devices}, rules}
	values, funcs := p.unevenValues(root)
	// What each op needs is found out before any type changes.
	var ops []ir.Op
	menders := map[ir.Op]func(*ir.Builder){}
	for _, v := range values {
		touched := []ir.Op{v.Def()}
		for use := range v.Uses() {
			touched = append(touched, use.Op)
		}
		for _, op := range touched {
			if _, seen := menders[op]; op.Valid() && !seen {
				mend, err := p.mender(op)
				if err != nil {
					return err
				}
				ops, menders[op] = append(ops, op), mend
			}
		}
	}
	for _, v := range values {
		v.SetType(p.layoutOf(v).Padded(v.Tensor()))
	}
	for _, f := range funcs {
		f.SetType(p.paddedSignature(f))
	}
	for _, op := range ops {
		b := ir.NewBuilder(ir.Before(op), op.Loc())
		if mend := menders[op]; mend != nil {
			mend(b)
		}
		if err := cmp.Or(ctx.Err(), b.Err()); err != nil {
			return err
		}
	}
	return nil
}

// unevenValues lists the values that do not divide, and the functions.
func (p *padder) unevenValues(root ir.Op) (values []ir.Value, funcs []fn.FuncOp) {
	note := func(v ir.Value) {
		if t := v.Tensor(); t != nil && t.Rank() > 0 && !p.layoutOf(v).Divides(t) {
			values = append(values, v)
		}
	}
	for op := range root.Walk() {
		for i := range op.NumResults() {
			note(op.Result(i))
		}
		for i := range op.NumRegions() {
			if entry := op.Region(i).Entry(); entry.Valid() {
				for j := range entry.NumArgs() {
					note(entry.Arg(j))
				}
			}
		}
		if f, ok := ir.As[fn.FuncOp](op); ok {
			funcs = append(funcs, f)
		}
	}
	return values, funcs
}

func (p *padder) paddedSignature(f fn.FuncOp) *ir.FuncType {
	pad := func(types []ir.Type, sharding func(ir.Op, int) *sdy.Sharding) []ir.Type {
		types = slices.Clone(types)
		for i, t := range types {
			if tensor, ok := t.(*ir.TensorType); ok {
				types[i] = p.Layouts.Of(sharding(f.Op, i)).Padded(tensor)
			}
		}
		return types
	}
	return f.Context().FuncType(pad(f.Type().Inputs(), sdy.FuncArgSharding), pad(f.Type().Results(), sdy.FuncResultSharding))
}

// mender returns what mends op once its tensors are padded, or nil if it needs nothing. It refuses an op that padding would make wrong.
func (p *padder) mender(op ir.Op) (func(*ir.Builder), error) {
	const remedy = "run --sdy-resolve-permutation-factors and --sdy-reshard-to-collectives first, or --sdy-partition in place of all three"
	var layouts []*layout.Layout
	for _, v := range append(op.Operands(), op.Results()...) {
		layouts = append(layouts, p.layoutOf(v))
	}
	switch {
	case sdy.IsCollective(op):
		real := op.Operand(0).Tensor()
		return func(b *ir.Builder) { p.padCollective(b, op, real, layouts[0], layouts[1]) }, nil
	case op.Name() == sdy.ReshardOp{}.OpName() && layouts[0] != layouts[1]:
		return nil, op.Errorf("a size does not divide, and a reshard cannot be padded; %s", remedy)
	case p.rules.Of(op) == nil:
		return nil, nil
	}
	mend := p.rules.Signature(op).Pad(op, layouts)
	if mend == nil {
		return nil, op.Errorf("a size does not divide, and the op is not local once it is padded; %s", remedy)
	}
	return func(b *ir.Builder) {
		if v := mend(&p.Builder, b); v.Valid() {
			forward(op, v)
		}
	}, nil
}

// padCollective runs a collective on sizes that divide on both sides of it: those
// of the side with more shards. The other side's tiles are cut anew.
func (p *padder) padCollective(b *ir.Builder, op ir.Op, real *ir.TensorType, from, to *layout.Layout) {
	result := op.Result(0)
	in, out := op.Operand(0).Tensor(), result.Tensor()
	common := route.Common(in.Shape(), out.Shape())
	spelled := sdy.ShardingOf(op.Operand(0))
	if x := p.Repad(b, op.Operand(0), from, real, common); x != op.Operand(0) {
		if sdy.ShardingOf(x) != spelled && spelled != nil {
			x = sdy.Reshard(b, x, spelled)
		}
		op.SetOperand(0, x)
	}
	if slices.Equal(common, out.Shape()) {
		return
	}
	result.SetType(out.WithShape(common))
	users := slices.Collect(result.Uses())
	b.At = ir.After(op)
	x := p.Repad(b, result, to, real, out.Shape())
	if spelled := sdy.ShardingOf(result); sdy.ShardingOf(x) != spelled && feedsCollective(result) {
		x = sdy.Reshard(b, x, spelled)
	}
	for _, use := range users {
		use.Op.SetOperand(use.Index, x)
	}
}
