package rewrite

import "github.com/shardwright/shardwright/dialect/ir"

// fold replaces op by what its Fold hook gives, and reports whether it did.
func (g *greedy) fold(op ir.Op) (bool, error) {
	hook := op.Def().Fold
	if hook == nil || op.NumResults() != 1 || op.Is(ir.ConstantLike) {
		return false, nil
	}
	v, constant := hook(op)
	result, annotated := op.Result(0), len(op.Attrs().Entries()) > 0
	switch {
	case v.Valid():
		def := v.Def()
		if v == result || v.Type() != result.Type() || annotated && (!def.Valid() || def.NumResults() != 1 || def.Attrs() != op.Attrs()) {
			return false, nil
		}
	case constant != nil && !annotated:
		dialect := op.Context().Registry().DialectOf(op.Name())
		if dialect == nil || dialect.Constant == nil {
			return false, nil
		}
		g.matcher.aim(op)
		b := g.matcher.rw.Builder
		if v = dialect.Constant(b, constant, result.Type()); b.Err() != nil || !v.Valid() {
			return false, b.Err()
		}
	default:
		return false, nil
	}
	op.ReplaceWith(v)
	return true, nil
}

type constantKey struct {
	ir.Template
	block, typ int32
}

// home is the block that a constant belongs at the start of.
func (g *greedy) home(op ir.Op) ir.Block {
	if !op.Is(ir.Hoisted) {
		return op.Block()
	}
	for parent := op.Parent(); parent != g.root && !parent.Is(ir.Isolated|ir.Unregistered); parent = op.Parent() {
		op = parent
	}
	return op.Block().Region().Entry()
}

func keyOfConstant(op ir.Op, home ir.Block) constantKey {
	return constantKey{op.Template(), int32(home.ID()), int32(op.Result(0).Type().ID())}
}

// mergeConstant replaces op by an equal constant of its home and reports true,
// or else moves it to where it can stand for all later ones.
func (g *greedy) mergeConstant(op ir.Op) bool {
	if op.NumResults() != 1 || op.NumOperands() != 0 || op.NumRegions() != 0 {
		return false
	}
	home := g.home(op)
	key := keyOfConstant(op, home)
	// A pattern may have erased, changed or moved the one on record.
	if twin := g.constants[key]; twin != op && twin.Valid() && keyOfConstant(twin, twin.Block()) == key {
		g.hoist(twin, home)
		op.ReplaceWith(twin.Result(0))
		return true
	} else if twin != op {
		g.constants[key] = op
		g.hoist(op, home)
	}
	return false
}

// hoist makes a constant one of those that start its home.
func (g *greedy) hoist(op ir.Op, home ir.Block) {
	if prev := op.Prev(); home != op.Block() || prev.Valid() && !g.state.at(prev.ID()).hoisted {
		op.MoveTo(ir.AtStart(home))
	}
	g.state.at(op.ID()).hoisted = true
}
