package prepare

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/affine"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

// An opKind says which rewrite looks at an op.
type opKind uint8

const (
	_ opKind = iota
	otherOp
	callOp
	compositeOp
	groupOp
	whileOp
	dotOp
	dynamicSliceOp
	updateOp
	gatherOp
	scatterOp
	batchNormOp
	reshapeOp
	numKinds
)

func classify(op ir.Op) opKind {
	switch op.Name() {
	case fn.CallOp{}.OpName():
		return callOp
	case stablehlo.CompositeOp{}.OpName():
		return compositeOp
	case sdy.ShardingGroupOp{}.OpName():
		return groupOp
	case stablehlo.WhileOp{}.OpName():
		return whileOp
	case stablehlo.DotGeneralOp{}.OpName():
		return dotOp
	case stablehlo.DynamicSliceOp{}.OpName():
		return dynamicSliceOp
	case stablehlo.DynamicUpdateSliceOp{}.OpName():
		return updateOp
	case stablehlo.GatherOp{}.OpName():
		return gatherOp
	case stablehlo.ScatterOp{}.OpName():
		return scatterOp
	case stablehlo.BatchNormTrainingOp{}.OpName(), stablehlo.BatchNormGradOp{}.OpName():
		return batchNormOp
	case stablehlo.ReshapeOp{}.OpName():
		return reshapeOp
	}
	return otherOp
}

// A survey is what one walk of a module finds, so that no rewrite needs a walk of its own.
type survey struct {
	m     *ir.Module
	rules *rule.Table
	kinds []opKind // by [ir.Op.Kind]
	// ops are in program order, with an op after those in its regions.
	ops   [numKinds][]ir.Op
	funcs []*function

	known       affine.Analysis
	staysMerged map[port]bool
	changed     bool
	err         error
}

// surveyOf also turns composites into calls, which it then counts as any other.
func surveyOf(m *ir.Module, rules *rule.Table) *survey {
	s := &survey{m: m, rules: rules, staysMerged: map[port]bool{}}
	for f := range fn.Funcs(m) {
		info := &function{FuncOp: f}
		s.funcs = append(s.funcs, info)
		s.walk(f.Op, info, 1)
	}
	return s
}

func (s *survey) walk(parent ir.Op, f *function, depth int) {
	f.depth = max(f.depth, depth)
	for r := range parent.NumRegions() {
		for b := range parent.Region(r).NumBlocks() {
			for op := range parent.Region(r).Block(b).Ops() {
				if f.size++; op.NumRegions() > 0 {
					s.walk(op, f, depth+1)
				}
				if kind := s.kindOf(op); kind != otherOp {
					s.note(op, kind, f, depth)
				}
			}
		}
	}
}

func (s *survey) kindOf(op ir.Op) opKind {
	k := op.Kind()
	if k >= len(s.kinds) {
		s.kinds = append(s.kinds, make([]opKind, k+1)...)
	}
	if s.kinds[k] == 0 {
		s.kinds[k] = classify(op)
	}
	return s.kinds[k]
}

func (s *survey) note(op ir.Op, kind opKind, f *function, depth int) {
	switch kind {
	case compositeOp:
		if s.rules.Of(op) != nil {
			return
		}
		if call := CallDecomposition(op); call.Valid() {
			s.note(call, callOp, f, depth)
		}
		return
	case callOp:
		f.calls = append(f.calls, site{fn.CallOp{Op: op}, depth})
	case groupOp:
		f.hasGroup = true
	}
	s.ops[kind] = append(s.ops[kind], op)
}

// apply offers rewrite each op of a kind that still exists.
func (s *survey) apply(kind opKind, rewrite func(ir.Op)) {
	for _, op := range s.ops[kind] {
		if op.Valid() {
			rewrite(op)
		}
	}
}
