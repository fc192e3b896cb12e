package scf

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/cf"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/rewrite/pass"
)

// ToCFPass returns [ToCF] as the pass convert-scf-to-cf.
func ToCFPass() pass.Pass {
	return pass.Pass{Name: "convert-scf-to-cf", Summary: "Turn loops and conditionals into blocks and branches", Anchor: pass.AnyOp, Run: ToCF}
}

// ToCF replaces each op of this dialect in root, which must verify, by blocks and
// branches, in linear time. Parallel loops become sequential. It refuses an op whose
// region may have only one block, and then the module is fit only for reporting.
func ToCF(ctx context.Context, root ir.Op) error {
	l := lowering{Builder: ir.NewBuilder(ir.AtEnd(root.Module().Body()), ir.Loc{}), ctx: ctx}
	l.regions(root)
	return l.Err()
}

// A lowering lists the blocks of a region anew, in the order of the text. It reads a
// block once: after a loop, it moves each further op to the block that follows that loop.
type lowering struct {
	*ir.Builder
	ctx    context.Context
	owner  ir.Op
	blocks []ir.Block
}

func (l *lowering) regions(op ir.Op) {
	defer func(owner ir.Op, blocks []ir.Block) { l.owner, l.blocks = owner, blocks }(l.owner, l.blocks)
	for _, r := range op.Regions() {
		l.owner, l.blocks = op, nil
		for _, b := range r.Blocks() {
			l.block(b)
		}
		if len(l.blocks) != r.NumBlocks() {
			r.SetBlocks(l.blocks)
		}
	}
}

// block lowers the ops of b, and returns the block that then holds its terminator.
func (l *lowering) block(b ir.Block) ir.Block {
	l.blocks = append(l.blocks, b)
	current := b
	for op := range b.Ops() {
		if current != b {
			op.MoveTo(ir.AtEnd(current))
		}
		if op.NumRegions() > 0 && l.Err() == nil {
			current = l.op(op)
		}
	}
	return current
}

// op returns the block in which the program goes on after op.
func (l *lowering) op(op ir.Op) ir.Block {
	here := op.Block()
	if !strings.HasPrefix(op.Name(), "scf.") {
		l.regions(op)
		return here
	}
	if l.owner.Is(ir.SingleBlock) {
		l.Fail(op.Errorf("cannot become branches, as a region of %s has only one block; lower that op first", l.owner.Name()))
	}
	if l.Fail(l.ctx.Err()); l.Err() != nil {
		return here
	}
	l.At, l.Loc = ir.Before(op), op.Loc()
	next := l.Module().NewBlock()
	var results []ir.Value
	switch op.Name() {
	case ForOp{}.OpName():
		results = l.forLoop(ForOp{op}, next)
	case WhileOp{}.OpName():
		results = l.whileLoop(WhileOp{op}, next)
	case IfOp{}.OpName():
		results = l.conditional(IfOp{op}, next)
	case IndexSwitchOp{}.OpName():
		results = l.indexSwitch(IndexSwitchOp{op}, next)
	case ExecuteRegionOp{}.OpName():
		cf.Br(l.Builder, op.Region(0).Entry())
		results = l.join(op, next, op.Region(0))
	default:
		return l.parallel(op)
	}
	l.blocks = append(l.blocks, next)
	op.ReplaceWith(results...)
	return next
}

// take removes the blocks of r from it.
func take(r ir.Region) []ir.Block {
	blocks := r.Blocks()
	r.SetBlocks(nil)
	return blocks
}

// end lowers b and erases its terminator, whose operands it returns. The builder is left in its place, with op's location.
func (l *lowering) end(op ir.Op, b ir.Block) []ir.Value {
	last := l.block(b).Last()
	values := last.Operands()
	l.At, l.Loc = ir.AtEnd(last.Block()), op.Loc()
	last.Erase()
	return values
}

// join makes the yields of regions jump to next, and returns the arguments that it gives next for op's results.
func (l *lowering) join(op ir.Op, next ir.Block, regions ...ir.Region) []ir.Value {
	for _, r := range regions {
		for _, b := range take(r) {
			if b.Last().Name() == yieldName {
				cf.Br(l.Builder, next, l.end(op, b)...)
			} else {
				l.block(b)
			}
		}
	}
	for i := range op.NumResults() {
		next.AddArg(op.Result(i).Type(), op.Loc())
	}
	return next.Args()
}

func (l *lowering) forLoop(op ForOp, next ir.Block) []ir.Value {
	body, head := take(op.Body())[0], l.Module().NewBlock()
	for _, arg := range body.Args() {
		arg.ReplaceUses(head.AddArg(arg.Type(), arg.Loc()))
	}
	body.SetArgs(nil)
	cf.Br(l.Builder, head, append([]ir.Value{op.LowerBound()}, op.Inits()...)...)

	below := arith.SLT
	if op.UnsignedCmp() {
		below = arith.ULT
	}
	l.blocks, l.At = append(l.blocks, head), ir.AtEnd(head)
	test := cf.CondBr(l.Builder, arith.CmpI(l.Builder, below, head.Arg(0), op.UpperBound()), cf.Target{Block: body}, cf.Target{Block: next})
	for _, a := range op.Attrs().Entries() {
		if strings.HasPrefix(a.Value.String(), "#llvm.") { // how to compile the loop
			test.SetAttr(a.Name, a.Value)
		}
	}
	carried := l.end(op.Op, body)
	cf.Br(l.Builder, head, append([]ir.Value{arith.AddI(l.Builder, head.Arg(0), op.Step())}, carried...)...)
	return head.Args()[1:]
}

func (l *lowering) whileLoop(op WhileOp, next ir.Block) []ir.Value {
	before, after := op.Before().Entry(), op.After().Entry()
	idle := after.First() == after.Last() && slices.Equal(after.Last().Operands(), after.Args())
	cf.Br(l.Builder, before, op.Inits()...)
	values := l.end(op.Op, take(op.Before())[0])
	if idle {
		after = before
	}
	cf.CondBr(l.Builder, values[0], cf.Target{Block: after, Args: values[1:]}, cf.Target{Block: next})
	if !idle {
		cf.Br(l.Builder, before, l.end(op.Op, take(op.After())[0])...)
	}
	return values[1:]
}

func (l *lowering) conditional(op IfOp, next ir.Block) []ir.Value {
	join, otherwise := next, op.Else().Entry()
	if op.NumResults() > 0 {
		join = l.Module().NewBlock()
	}
	if !otherwise.Valid() {
		otherwise = join
	}
	cf.CondBr(l.Builder, op.Condition(), cf.Target{Block: op.Then().Entry()}, cf.Target{Block: otherwise})
	results := l.join(op.Op, join, op.Then(), op.Else())
	if join != next { // as MLIR has it
		l.blocks, l.At = append(l.blocks, join), ir.AtEnd(join)
		cf.Br(l.Builder, next)
	}
	return results
}

func (l *lowering) indexSwitch(op IndexSwitchOp, next ir.Block) []ir.Value {
	var cases []cf.Case
	for i, value := range op.Cases() {
		cases = append(cases, cf.Case{Value: big.NewInt(value), Target: cf.Target{Block: op.Region(1 + i).Entry()}})
	}
	flag := arith.IndexCast(l.Builder, l.Context().IntType(64), op.Flag())
	cf.Switch(l.Builder, flag, cf.Target{Block: op.DefaultRegion().Entry()}, cases...)
	return l.join(op.Op, next, append(op.CaseRegions(), op.DefaultRegion())...)
}

// parallel writes scf.parallel or scf.forall as a nest of scf.for, and lowers that.
func (l *lowering) parallel(op ir.Op) ir.Block {
	body, here := op.Region(0).Entry(), op.Block()
	last, bounds := body.Last(), [3][]ir.Value{op.OperandGroup(0), op.OperandGroup(1), op.OperandGroup(2)}
	if last.Name() == inParallelName {
		if op.NumResults() > 0 || last.Region(0).Entry().First().Valid() {
			l.Fail(op.Errorf("writes to shared tensors, which branches cannot do; bufferize it first"))
			return here
		}
		for i, name := range staticBounds() {
			for k, n := range prop.Ints(op.Attr(name)) {
				if n != ir.Dynamic {
					bounds[i] = slices.Insert(bounds[i], k, arith.Int(l.Builder, l.Context().IndexType(), n))
				}
			}
		}
	}
	var nest func(b *ir.Builder, dim int, carried []ir.Value) ir.Op
	nest = func(b *ir.Builder, dim int, carried []ir.Value) ir.Op {
		types := typesOf(carried)
		inner := Block(b, append([]ir.Type{b.Context().IndexType()}, types...), func(b *ir.Builder, args []ir.Value) {
			if body.Arg(dim).ReplaceUses(args[0]); dim+1 < body.NumArgs() {
				Yield(b, nest(b, dim+1, args[1:]).Results()...)
			} else {
				Yield(b, reduce(b, body, args[1:])...)
			}
		})
		operands := append([]ir.Value{bounds[0][dim], bounds[1][dim], bounds[2][dim]}, carried...)
		return b.Create(ir.OpState{Name: ForOp{}.OpName(), Operands: operands, Types: types, Regions: []ir.Region{inner}})
	}
	if body.NumArgs() == 0 {
		l.Fail(op.Errorf("has no dimension to loop over"))
		return here
	}
	loop := nest(l.Builder, 0, op.OperandGroup(3))
	if l.Err() != nil {
		return here
	}
	op.ReplaceWith(loop.Results()...)
	return l.op(loop)
}

// reduce moves the body of a parallel loop to b, and combines its values with those carried so far.
func reduce(b *ir.Builder, body ir.Block, carried []ir.Value) (next []ir.Value) {
	last := body.Last()
	body.MoveOpsTo(b.At)
	for i, v := range carried {
		combine := last.Region(i).Entry()
		combine.Arg(0).ReplaceUses(v)
		combine.Arg(1).ReplaceUses(last.Operand(i))
		next = append(next, combine.Last().Operand(0))
		combine.Last().Erase()
		combine.MoveOpsTo(b.At)
	}
	last.Erase()
	return next
}
