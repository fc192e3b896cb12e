package propagate

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A splitter gives each use of a constant expression a copy of its own. Two ops
// that read one constant have no reason to be sharded alike.
//
// A constant expression is a literal, a broadcast of any scalar, or an elementwise
// op, broadcast, reshape or slice of constant expressions. Scalars are never copied.
type splitter struct {
	*program
	// state is by value.
	state table[constness]
	// budget is how many ops may still be copied. A long expression with a use of
	// each step would otherwise grow with the square of its length.
	budget int
	copies ir.Mapping
	copied []ir.Value // the keys of copies, each after its operands
}

type constness uint8

const (
	variable  constness = iota
	exclusive           // no step of the expression has two uses
	shared
	expansion // a broadcast of a scalar that is not constant
)

func newSplitter(p *program) *splitter {
	return &splitter{program: p, state: make(table[constness], p.m.NumValueIDs()), budget: 4*p.m.NumOpIDs() + 100_000, copies: ir.Mapping{}}
}

func isScalar(v ir.Value) bool { return v.Tensor() == nil || v.Tensor().Rank() == 0 }

func (s *splitter) split(f ir.Op) {
	var users []ir.Use
	for op := range f.Walk() {
		state := s.constnessOf(op)
		if state != variable {
			s.state.set(op.Result(0).ID(), state)
			continue
		}
		for i := range op.NumOperands() {
			v := op.Operand(i)
			if state := s.state.get(v.ID()); (state == shared || state == expansion && !v.HasOneUse()) && !isScalar(v) {
				users = append(users, ir.Use{Op: op, Index: i})
			}
		}
	}
	for _, use := range users {
		if s.budget <= 0 {
			break
		}
		s.detach(use.Op, use.Index)
		for _, v := range slices.Backward(s.copied) {
			if delete(s.copies, v); !v.Used() {
				v.Def().Erase()
			}
		}
		s.copied = s.copied[:0]
	}
}

// detach makes an operand of op an expression that nothing else uses. The last use
// of an expression finds it so, and keeps the original.
func (s *splitter) detach(op ir.Op, operand int) {
	v := op.Operand(operand)
	if _, done := s.copies[v]; done || !v.HasOneUse() || isScalar(v) {
		op.SetOperand(operand, s.copy(v))
		return
	}
	for i := range v.Def().NumOperands() {
		s.detach(v.Def(), i)
	}
}

func (s *splitter) constnessOf(op ir.Op) constness {
	kind := s.ops.of(op)
	if !kind.keepsConstant() || op.NumResults() != 1 {
		return variable
	}
	state, result := exclusive, op.Result(0)
	for i := range op.NumOperands() {
		switch x := op.Operand(i); s.state.get(x.ID()) {
		case variable, expansion:
			if kind != broadcastOp || !isScalar(x) {
				return variable
			}
			state = expansion
		case shared:
			state = shared
		}
	}
	if op.HasEffects() {
		return variable
	}
	if result.HasOneUse() || isScalar(result) {
		return state
	}
	for use := range result.Uses() {
		if s.ops.of(use.Op) == groupOp { // the user asked for this very tie
			return variable
		}
	}
	return max(state, shared)
}

func (k opKind) keepsConstant() bool {
	return k == literalOp || k == elementwiseOp || k == broadcastOp || k == reshapeOp || k == sliceOp
}

// copy clones the expression that defines v, each op beside its original.
func (s *splitter) copy(v ir.Value) ir.Value {
	if _, done := s.copies[v]; done || isScalar(v) {
		return s.copies.Of(v)
	}
	op := v.Def()
	for i := range op.NumOperands() {
		s.copy(op.Operand(i))
	}
	s.budget--
	s.copied = append(s.copied, v)
	return ir.NewBuilder(ir.Before(op), op.Loc()).Clone(op, s.copies).Result(0)
}

// A constantKey is all that tells apart the copies of one op.
type constantKey struct {
	kind         int
	props, attrs *ir.DictAttr
	result       ir.Type
	operands     [3]ir.Value
}

// A merger undoes the splitter wherever copies ended with equal shardings.
// Copies are neighbours, and share their location.
type merger struct {
	loc  ir.Loc
	seen []constantKey
	ops  []ir.Op
}

// maxVariants bounds the search among the copies of one op.
const maxVariants = 16

// merge replaces op by an equal op just before it, and reports whether there was one.
func (m *merger) merge(op ir.Op) bool {
	if op.NumOperands() > len(constantKey{}.operands) || op.NumRegions() > 0 || op.HasEffects() {
		return false
	}
	key := constantKey{kind: op.Kind(), props: op.Props(), attrs: op.Attrs(), result: op.Result(0).Type()}
	for i := range op.NumOperands() {
		key.operands[i] = op.Operand(i)
	}
	if n := len(m.ops); n == 0 || n == maxVariants || op.Loc() != m.loc || op.Prev() != m.ops[n-1] {
		m.loc, m.seen, m.ops = op.Loc(), m.seen[:0], m.ops[:0]
	}
	for i, other := range m.seen {
		if other == key {
			op.ReplaceWith(m.ops[i].Result(0))
			return true
		}
	}
	m.seen, m.ops = append(m.seen, key), append(m.ops, op)
	return false
}

// pin turns a sharded stablehlo.constant into an sdy.constant, which folding does
// not pool with its like. It returns the value that stands for op's.
func pin(op ir.Op) ir.Value {
	v := op.Result(0)
	if op.Name() != "stablehlo.constant" || sdy.ShardingOf(v) == nil {
		return v
	}
	pinned := sdy.Constant(ir.NewBuilder(ir.Before(op), op.Loc()), op.Attr("value"))
	pinned.Def().SetAttrs(op.Attrs())
	op.ReplaceWith(pinned)
	return pinned
}
