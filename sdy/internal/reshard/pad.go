package reshard

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
)

// An unevenJob is an op with a tensor that does not divide, and what is lost when that is retyped.
type unevenJob struct {
	job
	rule  *rule.Rule
	types []*ir.TensorType // of the operands, then the results
	// identity says that padding leaves the op nothing to do but fill.
	identity bool
}

func (u unevenJob) uneven(t, dim int) bool {
	_, l := u.tensor(t)
	return u.types[t].Dim(dim)%l.shards(dim) != 0
}

// Pad rounds each split size up to whole tiles, signatures included. The padding
// may hold anything, so each op that could let it into a real element masks it first.
// Every op must be local, and every reshard lowered.
func (p *Partitioner) Pad(ctx context.Context) error {
	values, funcs := p.unevenValues()
	var jobs []unevenJob
	seen := map[ir.Op]bool{}
	note := func(op ir.Op) error {
		if !op.Valid() || seen[op] {
			return nil
		}
		seen[op] = true
		u, err := p.unevenJob(op)
		jobs = append(jobs, u)
		return err
	}
	for _, v := range values {
		if err := note(v.Def()); err != nil {
			return err
		}
		for use := range v.Uses() {
			if err := note(use.Op); err != nil {
				return err
			}
		}
	}
	for _, v := range values {
		v.SetType(p.ofValue(v).padded(v.Tensor()))
	}
	for _, f := range funcs {
		f.SetType(p.paddedSignature(f))
	}
	for _, u := range jobs {
		if err := ctx.Err(); err != nil {
			return err
		}
		b := ir.NewBuilder(ir.Before(u.op), u.op.Loc())
		if sdy.IsCollective(u.op) {
			p.padCollective(b, u)
		} else if u.rule != nil {
			p.padOp(b, u)
		}
		if err := b.Err(); err != nil {
			return err
		}
	}
	return nil
}

// unevenValues lists the values that do not divide, and the functions.
func (p *Partitioner) unevenValues() (values []ir.Value, funcs []fn.FuncOp) {
	divides := map[[2]int32]bool{} // by the IDs of type and sharding
	note := func(v ir.Value) {
		t, s := v.Tensor(), sdy.ShardingOf(v)
		if t == nil || s == nil {
			return
		}
		if key := [2]int32{int32(t.ID()), int32(s.ID())}; !divides[key] {
			if divides[key] = p.of(s).padded(t) == t; !divides[key] {
				values = append(values, v)
			}
		}
	}
	for op := range p.m.Op().Walk() {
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

func (p *Partitioner) paddedSignature(f fn.FuncOp) *ir.FuncType {
	pad := func(types []ir.Type, sharding func(ir.Op, int) *sdy.Sharding) []ir.Type {
		types = slices.Clone(types)
		for i, t := range types {
			if tensor, ok := t.(*ir.TensorType); ok {
				types[i] = p.of(sharding(f.Op, i)).padded(tensor)
			}
		}
		return types
	}
	return f.Context().FuncType(pad(f.Type().Inputs(), sdy.FuncArgSharding), pad(f.Type().Results(), sdy.FuncResultSharding))
}

// unevenJob refuses an op that padding would make wrong.
func (p *Partitioner) unevenJob(op ir.Op) (unevenJob, error) {
	const remedy = "run --sdy-resolve-permutation-factors and --sdy-reshard-to-collectives first, or --sdy-partition in place of all three"
	u := unevenJob{job: p.jobOf(op), rule: p.rules.Of(op)}
	for t := range len(u.in) + len(u.out) {
		tensor, _ := u.tensor(t)
		u.types = append(u.types, tensor)
	}
	if op.Name() == (sdy.ReshardOp{}).OpName() && u.in[0] != u.out[0] {
		return u, op.Errorf("a size does not divide, and a reshard cannot be padded; %s", remedy)
	}
	if u.rule != nil {
		if _, err := u.check(); err != nil || !u.paddable(u.rule) {
			return u, op.Errorf("a size does not divide, and the op is not local once it is padded; %s", remedy)
		}
	}
	u.identity = u.keepsTiles()
	return u, nil
}

// padCollective runs a collective on sizes that divide on both sides of it: those
// of the side with more shards. The other side's tiles are cut anew.
func (p *Partitioner) padCollective(b *ir.Builder, u unevenJob) {
	op, result := u.op, u.op.Result(0)
	in, out := op.Operand(0).Tensor(), result.Tensor()
	common := slices.Clone(in.Shape())
	for d := range common {
		common[d] = max(common[d], out.Dim(d))
	}
	spelled := sdy.ShardingOf(op.Operand(0))
	if x := p.repad(b, op.Operand(0), u.in[0], u.types[0], common); x != op.Operand(0) {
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
	x := p.repad(b, result, u.out[0], u.types[0], out.Shape())
	if spelled := sdy.ShardingOf(result); sdy.ShardingOf(x) != spelled && feedsCollective(result) {
		x = sdy.Reshard(b, x, spelled)
	}
	for _, use := range users {
		use.Op.SetOperand(use.Index, x)
	}
}

// repad returns x, a padded tensor of type real in layout l, with padding to another shape.
func (p *Partitioner) repad(b *ir.Builder, x ir.Value, l *layout, real *ir.TensorType, shape []int64) ir.Value {
	from := shapeOf(x)
	resize := func(t tiles, x ir.Value) ir.Value {
		for d, size := range shape {
			shards := l.shards(d)
			switch had, tile, stays := from[d]/shards, size/shards, shards == 1 || real.NumElements() == 0; {
			case tile == had:
			case stays && tile < had:
				x = t.slice(x, d, 0, tile, 1)
			case stays:
				x = t.pad(x, ir.Value{}, d, 0, tile-had, 0)
			default:
				x = line{size: real.Dim(d), tile: had, shards: shards}.exchange(tile, shards, func(s int64) (int64, span) {
					return s * tile, span{s * tile, (s + 1) * tile}
				}).run(t, x, ir.Value{}, d, l.axes(d))
			}
		}
		return x
	}
	switch {
	case slices.Equal(from, shape):
		return x
	case l == nil:
		return resize(tiles{b: b}, x)
	}
	return p.onTiles(b, []ir.Value{x}, []*layout{l}, []*ir.TensorType{x.Tensor().WithShape(shape)}, []*layout{l},
		func(t tiles, args []ir.Value) []ir.Value { return []ir.Value{resize(t, args[0])} })[0]
}
