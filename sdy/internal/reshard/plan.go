package reshard

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A planner goes through a program once, in order. The shardings of signatures,
// constraints, loops and manual computations bind it; those on other ops are hints.
type planner struct {
	*Partitioner
	ctx context.Context

	values   []valueState // by ID
	versions []version
	open     map[ir.Block]bool // the blocks around the op being planned
	hoisted  map[ir.Op]int64   // bytes, by loop
	spare    []ir.Op           // to erase if they end up unused
	rings    map[ir.Op]*halo   // by concatenate; nil for one that is no ring

	choices map[string]*choice
	ruleIDs map[*rule.Rule]int
	spaces  map[spaceKey]*rule.Rule
	key     []byte    // scratch
	hints   []*layout // scratch
}

// InsertReshards makes each op local, or fit for ResolvePermutations, but for
// sizes that do not divide. Every change of sharding becomes an sdy.reshard.
func (pt *Partitioner) InsertReshards(ctx context.Context) error {
	p := &planner{
		Partitioner: pt, ctx: ctx,
		values: make([]valueState, pt.m.NumValueIDs()), versions: make([]version, 1, pt.m.NumValueIDs()*5/4+1),
		open: map[ir.Block]bool{}, hoisted: map[ir.Op]int64{}, rings: map[ir.Op]*halo{},
		choices: map[string]*choice{}, ruleIDs: map[*rule.Rule]int{}, spaces: map[spaceKey]*rule.Rule{},
	}
	pt.planned, pt.halos = true, nil
	for op := range pt.m.Op().Walk() {
		for i := range op.NumOperands() {
			p.state(op.Operand(i)).uses++
		}
	}
	if err := p.regions(pt.m.Op()); err != nil {
		return err
	}
	for _, op := range slices.Backward(p.spare) {
		if op.Valid() && !op.Used() {
			op.Erase()
		}
	}
	return nil
}

func (p *planner) regions(op ir.Op) error {
	for i := range op.NumRegions() {
		for j := range op.Region(i).NumBlocks() {
			if err := p.block(op.Region(i).Block(j)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) block(b ir.Block) error {
	p.open[b] = true
	defer delete(p.open, b)
	for i := range b.NumArgs() {
		arg := b.Arg(i)
		l, err := p.written(b.Parent(), sdy.ShardingOf(arg), arg.Type())
		if err != nil {
			return err
		}
		p.define(arg, l, l)
	}
	for op := range b.Ops() {
		if op.ID()%1024 == 0 && p.ctx.Err() != nil {
			return p.ctx.Err()
		}
		if err := p.op(op); err != nil {
			return err
		}
	}
	return nil
}

// written returns the layout that op gives a value of type t, if devices can hold it so.
func (p *planner) written(op ir.Op, s *sdy.Sharding, t ir.Type) (*layout, error) {
	l := p.of(s)
	tensor, _ := t.(*ir.TensorType)
	switch {
	case l == nil, tensor == nil && l.single():
		return nil, nil
	case tensor == nil:
		return nil, op.Errorf("a value of type %v is sharded; pass the tensor in it as a value of its own", t)
	case !tensor.Static():
		for d, size := range tensor.Shape() {
			if size == ir.Dynamic && len(l.axes(d)) > 0 {
				return nil, op.Errorf("dimension %d of %v is split on %s, but its size is dynamic; give it a static size, or split another dimension",
					d, t, sdy.FormatAxes(l.axes(d)))
			}
		}
	}
	return l, nil
}

// resultHints returns the layouts that are written on op's results, in a slice that the next call reuses.
func (p *planner) resultHints(op ir.Op) ([]*layout, error) {
	p.hints = p.hints[:0]
	for i := range op.NumResults() {
		v := op.Result(i)
		s := sdy.ShardingOf(v)
		if v.Tensor() == nil && sdy.Edges(op) == nil {
			s = nil // a hint on a tuple, which no op can follow
		}
		l, err := p.written(op, s, v.Type())
		if err != nil {
			return nil, err
		}
		p.hints = append(p.hints, l)
	}
	return p.hints, nil
}

func (p *planner) op(op ir.Op) error {
	hints, err := p.resultHints(op)
	if err != nil {
		return err
	}
	r := p.rules.Of(op)
	switch {
	case op.Name() == sdy.ShardingConstraintOp{}.OpName():
		p.constraint(op, hints[0])
		return nil
	case r == nil:
		if handled, err := p.structural(op, hints); handled {
			return err
		}
	}
	if p.ring(op, hints) {
		return nil
	}
	p.compute(op, r, hints)
	return p.regions(op)
}

// structural plans an op that computes nothing, and reports whether op is one.
func (p *planner) structural(op ir.Op, hints []*layout) (bool, error) {
	switch op.Name() {
	case sdy.ShardingGroupOp{}.OpName():
		op.Erase()
	case sdy.PropagationBarrierOp{}.OpName(), sdy.DataFlowEdgeOp{}.OpName(), sdy.FuncDataFlowEdgeOp{}.OpName():
		p.forward(op)
	case sdy.ReshardOp{}.OpName():
		p.constraint(op, hints[0])
	case fn.CallOp{}.OpName():
		return true, p.call(fn.CallOp{Op: op}, hints)
	case sdy.ManualComputationOp{}.OpName():
		return true, p.manual(sdy.ManualComputationOp{Op: op})
	default:
		if sdy.IsCollective(op) {
			p.constraint(op, hints[0])
		} else if op.Is(ir.Terminator) {
			return true, p.terminator(op)
		} else if edges := sdy.Edges(op); edges != nil {
			return true, p.edges(op, edges, hints)
		} else {
			return false, nil
		}
	}
	return true, nil
}

// forward replaces an identity by its operand.
func (p *planner) forward(op ir.Op) {
	p.state(op.Operand(0)).uses += p.state(op.Result(0)).uses - 1
	op.ReplaceWith(op.Operand(0))
}

// compute plans an op with the rule r, or with none.
func (p *planner) compute(op ir.Op, r *rule.Rule, hints []*layout) {
	c := p.choose(op, r, hints)
	if c.lowering != nil {
		loc := p.locate(demand{ForHalo, op, 0}, op.Operand(0), c.in[0], c.in[0])
		p.halos = append(p.halos, plannedHalo{op: op, loc: loc, lowering: c.lowering})
	}
	for i := range op.NumOperands() {
		p.need(demand{c.reason, op, i}, at(c.in, i))
	}
	p.setResults(op, c.out, hints)
	for i := range op.NumResults() {
		v, l := op.Result(i), at(c.out, i)
		if len(c.combined) == 0 {
			p.define(v, hints[i], l)
			continue
		}
		// No sharding can say that v is partial, so only the all_reduce may see it.
		s := sdy.Closed(op.Context(), p.refs[c.mesh], l.dims(v.Tensor().Rank()))
		b := ir.NewBuilder(ir.After(op), p.locate(demand{ForPartial, op, -1}, v, l, l))
		sdy.SetSharding(v, s)
		whole := sdy.AllReduce(b, v, c.combined, s, sdy.Sum)
		v.ReplaceUsesIf(whole, func(u ir.Use) bool { return u.Op != whole.Def() })
		p.replaced(v, whole)
		p.define(whole, hints[i], l)
	}
}

// replaced moves what is known of the uses of old to the value that now has them.
func (p *planner) replaced(old, v ir.Value) {
	uses := p.state(old).uses
	p.state(v).uses = uses
}

// setResults writes the layouts of op's results, where they are not as written.
func (p *planner) setResults(op ir.Op, out, written []*layout) {
	var like *layout
	same := true
	for i, l := range written {
		same = same && at(out, i) == l && (op.Result(i).Tensor() != nil || sdy.ShardingOf(op.Result(i)).IsReplicated())
		if at(out, i) != nil {
			like = out[i]
		}
	}
	if same {
		return
	}
	shardings := make([]*sdy.Sharding, len(written))
	for i := range shardings {
		if like != nil {
			shardings[i] = p.sharding(out[i], like, op.Result(i).Type())
		}
	}
	sdy.SetResultShardings(op, shardings)
}

// at is list[i], where a list that is too short goes on with replicated layouts.
func at(list []*layout, i int) *layout {
	if i < len(list) {
		return list[i]
	}
	return nil
}
