package ir

import "errors"

// maxErrors bounds how many faulty functions one verification reports.
const maxErrors = 20

// Verify checks structure, dominance, isolation, traits and each op's own
// rules. It reports the first fault of each op in the module's body, joined.
// It also reports an edit that was ignored, as it brought in a part of another Context or module.
func (m *Module) Verify() error {
	if m.refused != nil {
		return m.refused
	}
	if m.forgetPassed(false); m.ops.n >= manyOps {
		if m.verifiesOnTwoCores() {
			return nil
		}
		m.forgetPassed(true) // a shape is marked before its rules have run
	}
	err := m.verify(Op.Verify)
	if err != nil {
		m.forgetPassed(true)
	}
	return err
}

// verify walks m, and leaves each op's own rules to a function.
func (m *Module) verify(rules func(Op) error) error {
	v := verifier{m: m, rules: rules, scopeOf: make([]int32, m.values.n)}
	if err := v.op(m.Op()); err != nil {
		v.errs = append(v.errs, err)
	}
	if len(v.errs) == 1 {
		return v.errs[0]
	}
	return errors.Join(v.errs...)
}

// Verify checks op by its own rules alone: not dominance, nor the ops in its regions.
func (op Op) Verify() (err error) {
	defer op.recoverHook(&err)
	return op.verifyRules()
}

type verifier struct {
	m     *Module
	rules func(Op) error
	// scopeOf holds, for each value that may be used now, the id of the nearest
	// isolated op around it; scope is that of the op being verified.
	scopeOf []int32
	scope   int32
	shapes  shapeTable
	errs    []error
}

// op verifies op and its regions. It spares the rules of an op like one that passed.
func (v *verifier) op(op Op) error {
	if err := v.operands(op); err != nil {
		return err
	}
	if err := op.verifyPlace(); err != nil {
		return err
	}
	// Only an op that fails leaves a shape behind that has not passed.
	if s := v.shapes.of(op); s != nil && len(v.errs) == 0 {
		place := op.place()
		if s.passedAt == place {
			return nil
		}
		s.passedAt = place
	}
	if err := v.rules(op); err != nil {
		return err
	}
	if op.d.regions.n == 0 {
		return nil
	} else if op.Is(Isolated) {
		defer func(outer int32) { v.scope = outer }(v.scope)
		v.scope = op.d.id
	}
	for i := range op.NumRegions() {
		if err := v.region(op.Region(i)); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) operands(op Op) error {
	for i := range op.NumOperands() {
		operand := op.Operand(i)
		scope := v.scopeOf[operand.id]
		if scope == v.scope {
			continue
		}
		switch def := operand.Def(); {
		case scope != 0 && v.m.op(scope).Contains(op):
			return op.Errorf("operand %d comes from outside %s, whose regions are isolated", i, v.m.op(v.scope).Name())
		case def.Valid():
			return op.Errorf("operand %d is not defined on every path to this use", i).NoteAt(def, "it is defined here")
		case def != Op{}:
			return op.Errorf("operand %d is the result of an erased op", i)
		default:
			return op.Errorf("operand %d is an argument of a block that does not dominate this use", i)
		}
	}
	return nil
}

func (v *verifier) region(r Region) error {
	switch parent := r.Parent(); {
	case r.NumBlocks() == 0:
		return nil
	case r.NumBlocks() == 1 && parent.Is(GraphRegions):
		return v.unordered(r, []int{0})
	case r.NumBlocks() == 1 && parent.Is(Isolated) && parent.NumRegions() == 1:
		return v.block(r.Block(0)) // its scope ends with it, so its values need no unmarking
	case r.NumBlocks() == 1:
		return v.dominated(r, 0, nil)
	}
	children, unreachable := newFlowGraph(r).dominatorTree()
	if err := v.dominated(r, 0, children); err != nil {
		return err
	}
	return v.unordered(r, unreachable)
}

// dominated verifies a block and then, while its values are visible, the blocks that it dominates.
func (v *verifier) dominated(r Region, index int, children [][]int) error {
	b := r.Block(index)
	defer v.markBlock(b, 0)
	if err := v.block(b); err != nil {
		return err
	}
	if children != nil {
		for _, child := range children[index] {
			if err := v.dominated(r, child, children); err != nil {
				return err
			}
		}
	}
	return nil
}

// unordered verifies blocks in which any value of the region may be used.
func (v *verifier) unordered(r Region, indices []int) error {
	for _, b := range r.Blocks() {
		v.markBlock(b, v.scope)
		defer v.markBlock(b, 0)
	}
	for _, i := range indices {
		if err := v.block(r.Block(i)); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) block(b Block) error {
	v.markArgs(b, v.scope)
	for op := b.First(); op.Valid(); op = op.Next() {
		if err := v.op(op); err != nil {
			if b.Parent() != v.m.Op() || len(v.errs) == maxErrors-1 {
				return err
			}
			v.errs = append(v.errs, err)
		}
		v.markResults(op, v.scope)
	}
	return nil
}

func (v *verifier) markBlock(b Block, scope int32) {
	v.markArgs(b, scope)
	for op := b.First(); op.Valid(); op = op.Next() {
		v.markResults(op, scope)
	}
}

func (v *verifier) markArgs(b Block, scope int32) {
	for _, arg := range b.data().args {
		v.scopeOf[arg.value] = scope
	}
}

func (v *verifier) markResults(op Op, scope int32) {
	results := op.data().results
	for i := range results.n {
		v.scopeOf[results.first+i] = scope
	}
}
