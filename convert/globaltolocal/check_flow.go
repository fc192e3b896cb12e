package globaltolocal

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// This file checks the ops that pass values on, whose two sides must be laid out alike.

// function finds the local type of f.
func (c *checker) function(f fn.FuncOp) error {
	localize := func(what string, types []ir.Type, sharding func(ir.Op, int) *sdy.Sharding) ([]ir.Type, error) {
		local := make([]ir.Type, len(types))
		for i, typ := range types {
			t, err := c.set.of(typ, sharding(f.Op, i))
			if err != nil {
				return nil, f.Errorf("%s %d: %w", what, i, err)
			}
			if local[i] = typ; t.split {
				local[i] = t.localType[0]
			}
		}
		return local, nil
	}
	inputs, err := localize("argument", f.Type().Inputs(), sdy.FuncArgSharding)
	if err != nil {
		return err
	}
	results, err := localize("result", f.Type().Results(), sdy.FuncResultSharding)
	if err == nil {
		c.signatures[f.Op] = f.Context().FuncType(inputs, results)
	}
	return err
}

// inOrder refuses a split operand that a region of parent defines further down.
// Patterns run from the top, and most need their operands' local types.
func (c *checker) inOrder(parent ir.Op) error {
	later := map[ir.Op]bool{}
	for i := range parent.NumRegions() {
		if r := parent.Region(i); r.NumBlocks() > 1 || parent.Is(ir.GraphRegions) {
			for _, block := range r.Blocks() {
				for op := range block.Ops() {
					if op.NumResults() > 0 {
						later[op] = true
					}
				}
			}
		}
	}
	if len(later) == 0 {
		return nil
	}
	for op := range parent.Walk() {
		for i, v := range op.Operands() {
			if later[v.Def()] && c.tile(v).split && !op.Is(ir.Elementwise|ir.Terminator) {
				return op.Errorf("operand %d is split, but is defined further down; move its definition, or the block that has it, above this op", i).
					NoteAt(v.Def(), "it is defined here")
			}
		}
		delete(later, op)
	}
	return nil
}

// passes checks that operand i of op is laid out as s, which the named place wants.
func (c *checker) passes(op ir.Op, i int, s *sdy.Sharding, place func() string) error {
	v := op.Operand(i)
	want, err := c.set.of(v.Type(), s)
	switch {
	case err != nil:
		return op.Errorf("operand %d: %w", i, err)
	case !c.tile(v).serves(want):
		return op.Errorf("operand %d is %v, but %s is %v%s", i, c.tile(v), place(), want, reshardRemedy)
	}
	return nil
}

func (c *checker) call(op fn.CallOp) error {
	callee := op.Callee()
	for i := range op.NumOperands() {
		if err := c.passes(op.Op, i, sdy.FuncArgSharding(callee.Op, i), func() string { return "that argument of @" + callee.SymbolName() }); err != nil {
			return err
		}
	}
	for i, v := range op.Results() {
		given, err := c.set.of(v.Type(), sdy.FuncResultSharding(callee.Op, i))
		if err != nil {
			return callee.Errorf("result %d: %w", i, err)
		}
		if !given.serves(c.tile(v)) {
			return op.Errorf("result %d is %v, but that result of @%s is %v%s", i, c.tile(v), callee.SymbolName(), given, reshardRemedy)
		}
	}
	return nil
}

// edges checks a loop, a branch, a barrier or a named computation.
func (c *checker) edges(op ir.Op) error {
	tied := map[ir.Use]bool{}
	for _, edge := range c.rules.Edges(op) {
		want := c.tile(edge.Targets[0]).Sharding()
		for _, source := range edge.Sources {
			tied[source] = true
			if err := c.passes(source.Op, source.Index, want, func() string { return "the value of " + op.Name() + " that it becomes" }); err != nil {
				return err
			}
		}
	}
	// The other operands steer the op, and all devices must go the same way.
	users := []ir.Op{op}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			users = append(users, block.Last())
		}
	}
	for _, user := range users {
		for i := 0; user.Valid() && i < user.NumOperands(); i++ {
			if tied[ir.Use{Op: user, Index: i}] {
				continue
			}
			if err := c.passes(user, i, nil, func() string { return "a value that steers every device" }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) manual(op sdy.ManualComputationOp) error {
	c.manuals = append(c.manuals, op)
	for i, s := range op.InShardings() {
		if err := c.passes(op.Op, i, s, func() string { return "its entry in in_shardings" }); err != nil {
			return err
		}
	}
	for i, s := range op.OutShardings() {
		if err := c.passes(op.Body().Entry().Last(), i, op.Inside(s), func() string { return "the free part of its entry in out_shardings" }); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) terminator(op ir.Op) error {
	parent := op.Parent()
	if c.rules.Record(parent).Edges != nil || parent.Name() == (sdy.ManualComputationOp{}).OpName() {
		return nil // checked with the parent
	}
	for i := range op.NumOperands() {
		var want *sdy.Sharding
		place := func() string { return "what the op passes it to" }
		if parent.Name() == (fn.FuncOp{}).OpName() { // go-xla ends a function with stablehlo.return
			want, place = sdy.FuncResultSharding(parent, i), func() string { return "that result of @" + parent.SymbolName() }
		}
		if err := c.passes(op, i, want, place); err != nil {
			return err
		}
	}
	return nil
}

// identityOps return their operand under another sharding.
var identityOps = [...]string{
	sdy.ReshardOp{}.OpName(), sdy.ShardingConstraintOp{}.OpName(), sdy.PropagationBarrierOp{}.OpName(),
	sdy.DataFlowEdgeOp{}.OpName(), sdy.FuncDataFlowEdgeOp{}.OpName(),
}

func isIdentity(name string) bool {
	for _, identity := range identityOps {
		if name == identity {
			return true
		}
	}
	return false
}

func (c *checker) identity(op ir.Op) error {
	in, out := c.tile(op.Operand(0)), c.tile(op.Result(0))
	if broadcasts(op, in, out) {
		return nil
	}
	return c.passes(op, 0, out.Sharding(), func() string { return "the result" })
}

// broadcasts reports whether op takes a tensor from one device to all of a mesh. No sdy collective can say that.
func broadcasts(op ir.Op, in, out *tile) bool {
	if op.Name() != (sdy.ReshardOp{}).OpName() || !in.Single() || !out.whole() {
		return false
	}
	mesh := sdy.ShardingOf(op.Result(0)).Mesh(op)
	return !mesh.IsEmpty() && mesh.Position(in.Mesh().Device(0)) >= 0
}
