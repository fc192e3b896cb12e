package sdy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Verify checks that s can be the sharding, on m, of a tensor of the given rank.
func (s *Sharding) Verify(m *Mesh, rank int) error {
	switch {
	case s == nil:
		return nil
	case m.IsMaximal() && !s.isBare():
		return fmt.Errorf("a tensor on a single device has no axes or dimensions to list; write <%v, []>", s.MeshRef())
	case !m.IsMaximal() && s.Rank() != rank:
		return fmt.Errorf("the sharding lists %d dimensions, but the tensor has %d", s.Rank(), rank)
	case s.validIn == m:
		return nil
	}
	lists := [][]Axis{s.Replicated(), s.Unreduced()}
	for i, d := range s.spec.Dims {
		if d.HasPriority && (d.Priority < 0 || !d.Open && len(d.Axes) == 0) {
			return fmt.Errorf("dimension %d cannot have priority %d: a priority is not negative, and needs an axis or a '?' to apply to", i, d.Priority)
		}
		lists = append(lists, d.Axes)
	}
	if err := m.verifyAxes(lists...); err != nil {
		return err
	}
	if err := m.verifyOrder("replicated", s.Replicated()); err != nil {
		return err
	}
	if err := m.verifyOrder("unreduced", s.Unreduced()); err != nil {
		return err
	}
	s.validIn = m
	return nil
}

// isBare reports whether s says nothing but its mesh.
func (s *Sharding) isBare() bool {
	return s.Rank() == 0 && len(s.Replicated()) == 0 && len(s.Unreduced()) == 0
}

// verifyAxes checks lists of axes that are used together.
func (m *Mesh) verifyAxes(lists ...[]Axis) error {
	var room [8]Axis
	all := room[:0]
	for _, axes := range lists {
		for i, a := range axes {
			if err := m.verifyAxis(a); err != nil {
				return err
			}
			if i > 0 && axes[i-1].adjoins(a) {
				return fmt.Errorf("%v directly follows %v; write the two as %v", a, axes[i-1], m.Merge(axes[i-1 : i+1])[0])
			}
		}
		all = append(all, axes...)
	}
	slices.SortFunc(all, m.Compare)
	for i := 1; i < len(all); i++ {
		switch a, b := all[i-1], all[i]; {
		case a == b:
			return fmt.Errorf("axis %v is used twice", a)
		case a.Overlaps(b):
			return fmt.Errorf("%v and %v overlap; each part of an axis can be used once", a, b)
		case !a.canCoexist(b):
			return fmt.Errorf("%v and %v come from different factorizations of %q", a, b, a.Name)
		}
	}
	return nil
}

func (m *Mesh) verifyAxis(a Axis) error {
	whole := m.AxisSize(Axis{Name: a.Name})
	switch {
	case whole == 0:
		return fmt.Errorf("there is no axis %q in %v", a.Name, MeshRef{Inlined: m})
	case a.PreSize == 0 && a.Size == 0:
	case a.PreSize < 1 || a.Size < 2:
		return fmt.Errorf("sub-axis %v needs a pre-size of at least 1 and a size of at least 2", a)
	case whole%a.PreSize != 0 || whole/a.PreSize%a.Size != 0:
		return fmt.Errorf("sub-axis %v does not fit: pre-size times size must divide the axis size, %d", a, whole)
	case a.Size == whole:
		return fmt.Errorf("sub-axis %v is the whole axis; write %q", a, a.Name)
	}
	return nil
}

func (m *Mesh) verifyOrder(what string, axes []Axis) error {
	if !slices.IsSortedFunc(axes, m.Compare) {
		return fmt.Errorf("%s axes go in the order of the mesh; write %s", what, FormatAxes(m.Union(axes)))
	}
	return nil
}

// verifySharding checks s, written on op, for a value of type t. A nil t is the
// absent result of an op that has a sharding all the same.
func verifySharding(op ir.Op, s *Sharding, t ir.Type) error {
	m := s.Mesh(op)
	if m == nil {
		return fmt.Errorf("the module has no sdy.mesh named %v", s.MeshRef())
	}
	tensor := shardedTensor(t)
	switch {
	case tensor == nil && !s.isBare():
		return fmt.Errorf("only a tensor, or a tuple of one tensor, has dimensions and axes to list; write <%v, []>", s.MeshRef())
	case tensor == nil:
		return nil
	case !tensor.Ranked() && !m.IsMaximal():
		return errors.New("a tensor of unknown rank cannot have a sharding")
	}
	if err := s.Verify(m, tensor.Rank()); err != nil {
		return err
	}
	for _, d := range s.spec.Dims {
		if err := verifyFree(op, d.Axes); err != nil {
			return err
		}
	}
	if err := verifyFree(op, s.Replicated()); err != nil {
		return err
	}
	return verifyFree(op, s.Unreduced())
}

// verifyFree checks that no manual computation around op has taken one of axes.
func verifyFree(op ir.Op, axes []Axis) error {
	if len(axes) == 0 {
		return nil
	}
	for outer := range manualParents(op) {
		for _, a := range axes {
			if outer.manualAxes().has(a) {
				return op.Errorf("axis %v is manual here, so tensors are already local along it; leave it out", a).
					NoteAt(outer.Op, "it is made manual here")
			}
		}
	}
	return nil
}

// verifyPerValue checks that list has a valid sharding for each of n values.
func verifyPerValue(op ir.Op, list *PerValue, what string, n int, value func(int) ir.Value) error {
	if len(list.shardings) != n {
		return fmt.Errorf("%d shardings are given for %d %ss; give one for each", len(list.shardings), n, what)
	}
	for i, s := range list.shardings {
		if err := verifySharding(op, s, value(i).Type()); err != nil {
			return about(what, i, err)
		}
	}
	return nil
}

// about says which value an error is about, unless the error is complete already.
func about(what string, i int, err error) error {
	if _, located := errors.AsType[*ir.Error](err); located || err == nil {
		return err
	}
	return fmt.Errorf("%s %d: %w", what, i, err)
}

// verifyAttr checks a discardable sdy.* attribute on any op.
func verifyAttr(op ir.Op, attr ir.NamedAttr) error {
	switch attr.Name {
	case ShardingAttr:
		list, ok := attr.Value.(*PerValue)
		if !ok {
			return fmt.Errorf("on an op, %s must be a #sdy.sharding_per_value<[...]>", attr.Name)
		}
		if op.NumResults() == 0 && len(list.shardings) == 1 {
			return verifySharding(op, list.shardings[0], nil)
		}
		if op.NumResults() == 1 {
			if tuple, ok := op.Result(0).Type().(*ir.TupleType); ok && len(tuple.Elems()) != 1 {
				return fmt.Errorf("one sharding cannot describe a tuple of %d; return the elements as separate results", len(tuple.Elems()))
			}
		}
		return verifyPerValue(op, list, "result", op.NumResults(), op.Result)
	case ShardingRuleAttr:
		rule, ok := attr.Value.(*OpShardingRule)
		if !ok {
			return fmt.Errorf("%s must be a #sdy.op_sharding_rule<...>", attr.Name)
		}
		return rule.verify(op)
	case perDeviceAttr:
		return verifyPerDevice(op, attr.Value)
	case "sdy.propagation_edges":
		return verifyTrace(op, attr)
	case "sdy.result_propagation_edges", "sdy.block_arg_propagation_edges":
		return verifyTraceList(attr)
	}
	return nil
}

// verifyParamAttr checks an sdy.* attribute on an argument or result of a function.
func verifyParamAttr(op ir.Op, param ir.Param, t ir.Type, attr ir.NamedAttr) error {
	if attr.Name != ShardingAttr {
		return nil
	}
	what := "argument"
	if param.Result {
		what = "result"
	}
	s, ok := attr.Value.(*Sharding)
	if !ok {
		return fmt.Errorf("%s %d: in a signature, %s must be a #sdy.sharding<...>", what, param.Index, attr.Name)
	}
	return about(what, param.Index, verifySharding(op, s, t))
}
