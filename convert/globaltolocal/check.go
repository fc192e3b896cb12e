package globaltolocal

import (
	"context"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

const reshardRemedy = "; add the collectives that reshard it, or run --sdy-partition, which does"

// A checker decides, without changing anything, whether the ops of one symbol table can be localized.
type checker struct {
	*plan
	ctx   context.Context
	rules *rule.Table
	set   tileSet
	// mesh is the first that the current function spreads a value on.
	mesh    *sdy.Mesh
	meshRef sdy.MeshRef
}

func check(ctx context.Context, m *ir.Module, rules *rule.Table) (*plan, error) {
	p := &plan{
		tiles:  make([]*tile, m.NumValueIDs()),
		proofs: make([]*rule.Proof, m.NumOpIDs()), signatures: map[ir.Op]*ir.FuncType{}, confined: map[ir.Op]*tile{},
	}
	return p, checkTable(ctx, p, rules, m.Op())
}

func checkTable(ctx context.Context, p *plan, rules *rule.Table, table ir.Op) error {
	if sdy.IsPerDevice(table) {
		return table.Errorf("the module is already the program of one device, so its tensors would shrink twice; start from the global program")
	}
	c := &checker{plan: p, ctx: ctx, rules: rules, set: tileSet{layouts: layout.NewTable(table)}}
	// A block may use a value of a later one, so all tiles come before any op is judged.
	if err := c.each(table, c.layOut); err != nil {
		return err
	}
	if err := c.inOrder(table); err != nil {
		return err
	}
	return c.each(table, c.op)
}

// each visits the ops nested in parent, but not those in another symbol table.
func (c *checker) each(parent ir.Op, visit func(ir.Op) error) error {
	for i := range parent.NumRegions() {
		for r, j := parent.Region(i), 0; j < r.NumBlocks(); j++ {
			for op := r.Block(j).First(); op.Valid(); op = op.Next() {
				err := visit(op)
				if err == nil && op.NumRegions() > 0 && !op.Is(ir.SymbolTable) {
					if err = c.ctx.Err(); err == nil {
						err = c.each(op, visit)
					}
				}
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *checker) tile(v ir.Value) *tile { return c.tiles[v.ID()] }

func (c *checker) op(op ir.Op) error {
	if op.Is(ir.Elementwise) && c.uniform(op) {
		return nil
	}
	if op.NumRegions() > 0 && !op.Is(ir.SymbolTable) {
		if err := c.inOrder(op); err != nil {
			return err
		}
	}
	switch op.Name() {
	case fn.FuncOp{}.OpName():
		return c.function(fn.FuncOp{Op: op})
	case fn.CallOp{}.OpName():
		return c.call(fn.CallOp{Op: op})
	case sdy.ManualComputationOp{}.OpName():
		return c.manual(sdy.ManualComputationOp{Op: op})
	case sdy.ShardingGroupOp{}.OpName():
		return nil
	}
	switch {
	case op.Is(ir.SymbolTable):
		return checkTable(c.ctx, c.plan, c.rules, op)
	case c.rules.Record(op).Edges != nil:
		return c.edges(op)
	case op.Is(ir.Terminator):
		return c.terminator(op)
	case isIdentity(op.Name()):
		return c.identity(op)
	case sdy.IsCollective(op):
		if c.proofs[op.ID()] != nil { // along with the op whose result it completes
			return nil
		}
		in := c.tile(op.Operand(0))
		return c.collective(op, in.unreduced(), in.Mesh())
	case op.NumResults() == 0:
		return c.sink(op)
	}
	return c.computation(op)
}

// uniform reports whether all values of op are complete and laid out alike.
func (c *checker) uniform(op ir.Op) bool {
	if op.NumResults() != 1 {
		return false
	}
	s := c.tile(op.Result(0)).Layout
	for i := range op.NumOperands() {
		if c.tile(op.Operand(i)).Layout != s {
			return false
		}
	}
	return op.Is(ir.Pure) && len(s.Partial()) == 0
}

// computation judges an op by its record.
func (c *checker) computation(op ir.Op) error {
	var room [8]*layout.Layout
	layouts := room[:0]
	for i := range op.NumOperands() {
		layouts = append(layouts, c.tile(op.Operand(i)).Layout)
	}
	for i := range op.NumResults() {
		layouts = append(layouts, c.tile(op.Result(i)).Layout)
	}
	mesh := layout.MeshOf(layouts...)
	if mesh == nil {
		return nil
	}
	proof, err := c.rules.Signature(op).Prove(op, layouts)
	if err != nil {
		return op.Errorf("%w", err)
	}
	if proof.Partials != nil || proof.Cut != nil {
		c.proofs[op.ID()] = proof
	}
	if t := c.tile(op.Result(0)); t.Single() && op.HasEffects() {
		c.confined[op] = t
	}
	return c.results(op, proof.Partials, mesh)
}

// sink judges an op without results. No value depends on it, so it may see tiles.
func (c *checker) sink(op ir.Op) error {
	place := &tile{Layout: c.set.layouts.Of(sdy.OpSharding(op))}
	if place.Single() {
		c.confined[op] = place
	}
	split := false
	for i, v := range op.Operands() {
		switch t := c.tile(v); {
		case t.whole():
		case t.Single() && c.confined[op] == nil && !split:
			place, c.confined[op] = t, t
		case place.Single() || t.Single():
			if t.Mesh() != place.Mesh() {
				return op.Errorf("the op runs on one device, but operand %d is %v%s", i, t, reshardRemedy)
			}
		case len(t.Partial()) > 0:
			return op.Errorf("operand %d is partial along %s; complete it with sdy.all_reduce first", i, names(t.Partial()))
		case op.NumRegions() > 0 || len(op.Successors()) > 0 || op.Is(ir.Unregistered) && !op.Next().Valid():
			// It may pass the operand on to a value whose sharding is unknown.
			return op.Errorf("operand %d is %v, but %w; gather it first", i, t, rule.ErrNoRule)
		default:
			split = true
		}
	}
	if split {
		op.Warnf("%v, so each device runs it on its own tile", rule.ErrNoRule)
	}
	return nil
}

// results checks what is left partial of each result of op. partials may be nil.
func (c *checker) results(op ir.Op, partials []rule.Partial, on *sdy.Mesh) error {
	for i := range op.NumResults() {
		var actual rule.Partial
		if partials != nil {
			actual = partials[i]
		}
		if err := c.settle(op.Result(i), actual, on); err != nil {
			return err
		}
	}
	return nil
}
