package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// operandNeed says why an op wants its operand sharded otherwise, and sets the reason.
func (s *story) operandNeed(moving []sdy.Axis) string {
	s.Reason = ReasonMismatch
	needs := fmt.Sprintf("takes it as %s", s.To.Sharding)
	if d, ok := s.wholeDim(moving); ok {
		s.Reason = ReasonWhole
		return fmt.Sprintf("needs all of dimension %d, so it %s", d, needs)
	}
	// The other sharding either uses the moving axes elsewhere, or puts other axes in their place.
	var gained []sdy.Axis
	for d := range s.to.Rank() {
		gained = append(gained, s.to.Axes(d)[min(len(sdy.CommonPrefix(s.from.Axes(d), s.to.Axes(d))), len(s.to.Axes(d))):]...)
	}
	if peer := cmp.Or(s.peer(moving), s.peer(gained)); peer != "" {
		return fmt.Sprintf("%s to go with %s", needs, peer)
	}
	if s.To.Annotations = appendNew(s.To.Annotations, s.keeperOf(resultsOf(s.op), moving)...); len(s.To.Annotations) > 0 {
		return fmt.Sprintf("%s, as its result goes on to %s", needs, s.To.Annotations[0].phrase())
	}
	if rival := rivalOf(resultsOf(s.op), moving); rival.Valid() {
		text := s.shardingText(sdy.ShardingOf(rival), rival.Tensor().Rank())
		s.To.Annotations = appendNew(s.To.Annotations, s.originsOf(rival, moving)...)
		return fmt.Sprintf("%s, as its result goes into a %s that is %s%s", needs, shortName(rival.Def().Name()), text, because(text, s.To.Annotations))
	}
	if peer := s.peer(s.meshAxes()); peer != "" {
		return fmt.Sprintf("%s, which is the cheapest way to go with %s", needs, peer)
	}
	return needs + ", which is the cheapest way to compute it"
}

// meshAxes lists the axes of the mesh that the value is on.
func (s *story) meshAxes() []sdy.Axis {
	if mesh := cmp.Or(s.from, s.to).Mesh(s.op); mesh != nil {
		return mesh.Complement(nil)
	}
	return nil
}

// wholeDim returns a dimension of the operand that loses one of the axes, and that the op cannot work on in pieces.
func (s *story) wholeDim(axes []sdy.Axis) (int, bool) {
	r := s.ruleOf(s.op)
	if r == nil || s.operand < 0 || s.op.Operand(s.operand) != s.value {
		return 0, false
	}
	for d, factors := range r.Dims(s.operand) {
		needed := slices.ContainsFunc(factors, func(f int) bool {
			return r.Factor(f).Kind == sdy.NeedReplication || r.Factor(f).Kind == sdy.Permute
		})
		if needed && sdy.Overlap(s.from.Axes(d), axes) && len(s.to.Axes(d)) == 0 {
			return d, true
		}
	}
	return 0, false
}

// peer describes the first other tensor of the op that one of the axes splits in
// a way of its own, and takes its annotations for those of the needed sharding.
func (s *story) peer(axes []sdy.Axis) string {
	if len(s.To.Annotations) > 0 {
		return ""
	}
	operands := few(s.op.NumOperands(), s.op.Operand)
	for i, v := range append(operands, resultsOf(s.op)...) {
		if i >= len(operands) {
			i += s.op.NumOperands() - len(operands)
		}
		sharding := sdy.ShardingOf(v)
		shared := slices.DeleteFunc(sharding.SplitAxes(), func(a sdy.Axis) bool {
			return !sdy.Overlap(axes, []sdy.Axis{a}) || s.agrees(i, sharding, a)
		})
		if i == s.operand || len(shared) == 0 {
			continue
		}
		found, text := s.originsOf(v, shared), s.shardingText(sharding, sharding.Rank())
		what := fmt.Sprint("its operand ", i)
		if i >= s.op.NumOperands() {
			what = "its result"
		}
		s.To.Annotations = appendNew(s.To.Annotations, found...)
		return fmt.Sprintf("%s, which is %s%s", what, text, because(text, found))
	}
	return ""
}

// agrees reports whether tensor i of the op has an axis on the same factor as the operand has it.
func (s *story) agrees(i int, sharding *sdy.Sharding, axis sdy.Axis) bool {
	r := s.ruleOf(s.op)
	if r == nil || s.operand < 0 || s.op.Operand(s.operand) != s.value {
		return false
	}
	for d, factors := range r.Dims(s.operand) {
		for _, f := range factors {
			other := r.DimOf(i, f)
			if other >= 0 && slices.ContainsFunc(s.from.Axes(d), axis.Overlaps) && slices.ContainsFunc(sharding.Axes(other), axis.Overlaps) {
				return true
			}
		}
	}
	return false
}

// rivalOf returns the nearest value that one of the axes splits, among those that results without them flow into.
func rivalOf(results []ir.Value, axes []sdy.Axis) (rival ir.Value) {
	search(results, func(v ir.Value) (next []ir.Value, done bool) {
		if sdy.Overlap(sdy.ShardingOf(v).SplitAxes(), axes) {
			if !slices.Contains(results, v) {
				rival = v
			}
			return nil, rival.Valid()
		}
		for _, use := range usesOf(v) {
			next = append(next, resultsOf(use.Op)...)
		}
		return next, false
	})
	return rival
}
