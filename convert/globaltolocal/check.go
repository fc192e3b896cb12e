package globaltolocal

import (
	"cmp"
	"context"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

const reshardRemedy = "; add the collectives that reshard it, or run --sdy-partition, which does"

// A checker decides, without changing anything, whether the ops of one symbol table can be localized.
type checker struct {
	*plan
	ctx      context.Context
	rules    *rule.Table
	set      tileSet
	verdicts map[opKey][]rule.Partial // of the ops that Check has accepted
	recent   [1024]laidOut
	// mesh is the first that the current function spreads a value on.
	mesh    *sdy.Mesh
	meshRef sdy.MeshRef
}

// An opKey is all that Check reads of an op without unreduced operands, if it has no
// regions or is a reduce of one input.
type opKey struct {
	kind, operands, props int32
	tiles                 [5]int32
	rule                  *rule.Rule
	by                    local.Combiner
}

func check(ctx context.Context, m *ir.Module, rules *rule.Table) (*plan, error) {
	p := &plan{
		tiles:    make([]*tile, m.NumValueIDs()),
		partials: map[ir.Op][]rule.Partial{}, signatures: map[ir.Op]*ir.FuncType{}, confined: map[ir.Op]*tile{},
	}
	return p, checkTable(ctx, p, rules, m.Op())
}

func checkTable(ctx context.Context, p *plan, rules *rule.Table, table ir.Op) error {
	if sdy.IsPerDevice(table) {
		return table.Errorf("the module is already the program of one device, so its tensors would shrink twice; start from the global program")
	}
	c := &checker{plan: p, ctx: ctx, rules: rules, set: tileSet{table, map[[2]int32]*tile{}}, verdicts: map[opKey][]rule.Partial{}}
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
	case "stablehlo.while", "stablehlo.case", "stablehlo.if", "stablehlo.optimization_barrier", sdy.NamedComputationOp{}.OpName():
		return c.edges(op)
	case sdy.ManualComputationOp{}.OpName():
		return c.manual(sdy.ManualComputationOp{Op: op})
	case sdy.ShardingGroupOp{}.OpName():
		return nil
	}
	switch {
	case op.Is(ir.SymbolTable):
		return checkTable(c.ctx, c.plan, c.rules, op)
	case op.Is(ir.Terminator):
		return c.terminator(op)
	case isIdentity(op.Name()):
		return c.identity(op)
	case sdy.IsCollective(op):
		if _, judged := c.partials[op]; judged { // along with the op whose result it completes
			return nil
		}
		in := c.tile(op.Operand(0))
		return c.collective(op, in.unreduced(), in.mesh)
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
	s := c.tile(op.Result(0)).sharding
	for i := range op.NumOperands() {
		if c.tile(op.Operand(i)).sharding != s {
			return false
		}
	}
	return op.Is(ir.Pure) && len(s.Unreduced()) == 0
}

// computation judges an op by its rule.
func (c *checker) computation(op ir.Op) error {
	var room [8]*sdy.Sharding
	shardings, n := room[:0], op.NumOperands()
	key := opKey{kind: int32(op.Kind()), operands: int32(n)}
	var mesh *sdy.Mesh
	reusable := op.NumRegions() == 0 && n+op.NumResults() <= len(key.tiles)
	if reduce, ok := ir.As[stablehlo.ReduceOp](op); ok {
		if by := local.BodyCombiners(reduce.Body()); len(by) == 1 {
			reusable, key.by = true, by[0]
		}
	}
	for i := range n + op.NumResults() {
		var t *tile
		if i < n {
			t = c.tile(op.Operand(i))
			reusable = reusable && len(t.sharding.Unreduced()) == 0
		} else {
			t = c.tile(op.Result(i - n))
		}
		if shardings, mesh = append(shardings, t.sharding), cmp.Or(mesh, t.mesh); reusable {
			key.tiles[i] = t.id
		}
	}
	if mesh == nil {
		return nil
	}
	if props := op.Props(); props != nil {
		key.props = int32(props.ID()) + 1
	}
	if reusable {
		key.rule = c.rules.Of(op)
	}
	partials, known := c.verdicts[key]
	if !known || !reusable {
		var err error
		if partials, err = c.rules.Check(op, shardings[:n], shardings[n:]); err != nil {
			return op.Errorf("%w", err)
		}
		if reusable {
			c.verdicts[key] = partials
		}
	}
	if t := c.tile(op.Result(0)); t.mesh.IsMaximal() && op.HasEffects() {
		c.confined[op] = t
	}
	return c.results(op, partials, mesh)
}

// sink judges an op without results. No value depends on it, so it may see tiles.
func (c *checker) sink(op ir.Op) error {
	place := &tile{sharding: sdy.OpSharding(op)}
	if place.mesh = place.sharding.Mesh(op); place.mesh.IsMaximal() {
		c.confined[op] = place
	}
	split := false
	for i, v := range op.Operands() {
		switch t := c.tile(v); {
		case t.whole():
		case t.mesh.IsMaximal() && c.confined[op] == nil && !split:
			place, c.confined[op] = t, t
		case place.mesh.IsMaximal() || t.mesh.IsMaximal():
			if t.mesh != place.mesh {
				return op.Errorf("the op runs on one device, but operand %d is %v%s", i, t, reshardRemedy)
			}
		case len(t.sharding.Unreduced()) > 0:
			return op.Errorf("operand %d is partial along %s; complete it with sdy.all_reduce first", i, names(t.sharding.Unreduced()))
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
	if partials != nil {
		c.partials[op] = partials
	}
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
