package ir

import (
	"fmt"
	"slices"
)

// An op whose row has several variadic or optional groups of operands, or of results,
// counts the values of each group in one of these properties. [NewRegistry] adds
// them to the row, and formats and [OpState] fill them in.
const (
	OperandSegmentsAttr = "operandSegmentSizes"
	ResultSegmentsAttr  = "resultSegmentSizes"
)

func (d *ValueDef) varies() bool { return d.Variadic || d.Optional }

func varying(defs []ValueDef) (n int) {
	for i := range defs {
		if defs[i].varies() {
			n++
		}
	}
	return n
}

// Segmented reports whether the op counts its groups of operands, and of results, in a property.
func (d *OpDef) Segmented() (operands, results bool) {
	return d.segmented(d.Operands), d.segmented(d.Results)
}

func (d *OpDef) segmented(defs []ValueDef) bool {
	return len(defs) > 1 && d.Traits&EqualGroups == 0 && varying(defs) > 1
}

// withCounts returns d with the properties that count its groups and lists.
func (d *OpDef) withCounts() *OpDef {
	add := func(name string, needed bool) {
		if needed && d.Prop(name) == nil {
			d = new(*d)
			d.Props = append(slices.Clip(d.Props), PropDef{Name: name, Kind: countsKind()})
		}
	}
	for _, group := range d.Operands {
		add(group.Lists, group.Lists != "")
	}
	add(OperandSegmentsAttr, d.segmented(d.Operands))
	add(ResultSegmentsAttr, d.segmented(d.Results))
	return d
}

func countsKind() *AttrKind {
	return &AttrKind{Name: "an array<i32: ...> of counts", Match: func(a Attr) bool {
		array, ok := a.(*DenseArrayAttr)
		return ok && isSignless(array.elem, 32) && !slices.ContainsFunc(array.values, func(n int64) bool { return n < 0 })
	}}
}

// CountsAttr returns the array<i32: ...> that counts the values of groups or lists.
func (c *Context) CountsAttr(counts []int) *DenseArrayAttr {
	var room [8]int64
	values := room[:0]
	for _, n := range counts {
		values = append(values, int64(n))
	}
	return c.DenseArrayAttr(c.IntType(32), values)
}

func (op Op) counts(prop string) []int64 {
	array, _ := op.Props().Get(prop).(*DenseArrayAttr)
	return array.Values()
}

// A grouping tells how many of an op's operands, or results, each entry of its row has.
type grouping struct {
	defs   []ValueDef
	counts []int64 // for each entry, if the op is segmented
	each   int     // for each entry that varies, otherwise
}

// grouping reports whether defs can describe n values.
func (op Op) grouping(defs []ValueDef, n int, prop string) (g grouping, ok bool) {
	g.defs = defs
	groups := varying(defs)
	if groups > 1 && !op.Is(EqualGroups) {
		counts := op.counts(prop)
		if len(counts) != len(defs) {
			return g, false
		}
		g.counts = counts
		return g, sum(counts) == n
	}
	rest := n - (len(defs) - groups)
	if groups == 0 || rest < 0 {
		return g, rest == 0
	}
	g.each = rest / groups
	return g, rest%groups == 0
}

func sum(counts []int64) (total int) {
	for _, n := range counts {
		total += int(n)
	}
	return total
}

func (g *grouping) size(group int) int {
	switch {
	case g.counts != nil:
		return int(g.counts[group])
	case g.defs[group].varies():
		return g.each
	}
	return 1
}

func (op Op) groupRange(defs []ValueDef, n int, prop string, group int) (start, end int) {
	if n == len(defs) && varying(defs) <= 1 { // as nearly always, each group has one
		return group, group + 1
	}
	g, _ := op.grouping(defs, n, prop)
	for i := range group {
		start += g.size(i)
	}
	return start, start + g.size(group)
}

// OperandRange says which operands make up entry group of the OpDef's Operands.
func (op Op) OperandRange(group int) (start, end int) {
	return op.groupRange(op.Def().Operands, op.NumOperands(), OperandSegmentsAttr, group)
}

// OperandGroup returns a new slice of the operands in OperandRange(group).
func (op Op) OperandGroup(group int) []Value {
	start, end := op.OperandRange(group)
	return collect(start, end, op.Operand)
}

// OptionalOperand is the operand of an optional group, or the zero Value.
func (op Op) OptionalOperand(group int) Value {
	if start, end := op.OperandRange(group); start < end {
		return op.Operand(start)
	}
	return Value{}
}

// Present lists v, or nothing for the zero Value. It makes the operands of an optional group.
func (v Value) Present() []Value {
	if v.Valid() {
		return []Value{v}
	}
	return nil
}

// ResultRange says which results make up entry group of the OpDef's Results.
func (op Op) ResultRange(group int) (start, end int) {
	return op.groupRange(op.Def().Results, op.NumResults(), ResultSegmentsAttr, group)
}

// ResultGroup returns a new slice of the results in ResultRange(group).
func (op Op) ResultGroup(group int) []Value {
	start, end := op.ResultRange(group)
	return collect(start, end, op.Result)
}

// SetOperandGroup replaces the operands of one group by any number. It leaves the group's Lists as they are.
func (op Op) SetOperandGroup(group int, values []Value) {
	start, end := op.OperandRange(group)
	if def := op.Def(); def.segmented(def.Operands) {
		counts := slices.Clone(op.counts(OperandSegmentsAttr))
		counts[group] = int64(len(values))
		op.SetAttr(OperandSegmentsAttr, op.m.ctx.DenseArrayAttr(op.m.ctx.IntType(32), counts))
	}
	op.SetOperands(slices.Replace(op.Operands(), start, end, values...))
}

// ExpandOperands replaces each operand i by the next counts[i] of values, which stay in its group and list.
func (op Op) ExpandOperands(values []Value, counts []int) {
	def := op.Def()
	for group := range def.Operands {
		if prop := def.Operands[group].Lists; prop != "" {
			start, _ := op.OperandRange(group)
			op.recount(prop, counts[start:])
		}
	}
	if def.segmented(def.Operands) {
		op.recount(OperandSegmentsAttr, counts)
	}
	op.SetOperands(values)
}

// ExpandResults returns a new op in front of op that has its operands, attributes and
// blocks, and in place of each result i the next counts[i] of types. The caller replaces op.
func (op Op) ExpandResults(types []Type, counts []int) Op {
	to := op.m.allocOp()
	to.d.kind, to.d.props, to.d.attrs, to.d.loc = op.d.kind, op.d.props, op.d.attrs, op.d.loc
	to.linkOperands(op.Operands())
	to.addRegions(op.NumRegions())
	for i := range op.NumRegions() {
		to.Region(i).TakeBlocks(op.Region(i))
	}
	if successors := op.m.successors[op.d.id]; successors != nil {
		op.m.successors[to.d.id] = successors
	}
	to.setResults(types)
	if def := op.Def(); def.segmented(def.Results) {
		to.recount(ResultSegmentsAttr, counts)
	}
	to.link(Before(op))
	return to
}

// recount updates a property that counts runs of values, of which each has become counts[i].
func (op Op) recount(prop string, counts []int) {
	runs := make([]int, len(op.counts(prop)))
	for i, n := range op.counts(prop) {
		for _, count := range counts[:n] {
			runs[i] += count
		}
		counts = counts[n:]
	}
	op.SetAttr(prop, op.m.ctx.CountsAttr(runs))
}

// verifyValues checks op's operands, or its results, against their rows.
func (op Op) verifyValues(noun string, defs []ValueDef, n int, prop string) error {
	g, ok := op.grouping(defs, n, prop)
	if !ok && op.Def().segmented(defs) {
		return op.Errorf("%s must divide its %s among %d groups, as an array<i32: ...>", prop, plural(n, noun), len(defs))
	} else if !ok {
		return op.Errorf("takes %s, not %d", describeCount(noun, defs), n)
	}
	i := 0
	for group := range defs {
		d, size := &defs[group], g.size(group)
		switch {
		case size < 0 || !d.Variadic && size != 1 && (size > 1 || !d.Optional):
			return op.Errorf("%s %s cannot be %d values", noun, d.Name, size)
		case d.Lists != "" && sum(op.counts(d.Lists)) != size:
			return op.Errorf("%s must divide the %s of %s into lists", d.Lists, plural(size, noun), d.Name)
		}
		for end := i + size; i < end; i++ {
			if i >= n {
				return op.Errorf("%s counts more %ss than there are", prop, noun)
			} else if d.Kind == nil {
				continue
			}
			v := Value{op.m, op.d.results.first + int32(i)}
			if prop == OperandSegmentsAttr {
				v = op.Operand(i)
			}
			if t := v.Type(); !d.Kind.Match(t) {
				return op.Errorf("%s %d (%s) must be %s, not %s", noun, i, d.Name, d.Kind.Name, t)
			}
		}
	}
	return nil
}

func describeCount(noun string, defs []ValueDef) string {
	groups := varying(defs)
	switch fixed := len(defs) - groups; {
	case groups == 0:
		return plural(fixed, noun)
	case groups == 1:
		return "at least " + plural(fixed, noun)
	case fixed == 0:
		return fmt.Sprintf("%d equally long lists of %ss", groups, noun)
	default:
		return fmt.Sprintf("%s and %d equally long lists of them", plural(fixed, noun), groups)
	}
}

// checkGroups refuses sizes that an op without segments could not keep.
func (d *OpDef) checkGroups(s *OpState) error {
	check := func(defs []ValueDef, sizes []int) error {
		if sizes != nil && len(sizes) != len(defs) {
			return fmt.Errorf("%s: its row has %s, not %d", d.Name, plural(len(defs), "group"), len(sizes))
		}
		first := slices.IndexFunc(defs, func(d ValueDef) bool { return d.varies() })
		for i, n := range sizes {
			if d.Traits&EqualGroups != 0 && defs[i].varies() && n != sizes[first] {
				return fmt.Errorf("%s: %s and %s must be equally long, not %d and %d", d.Name, defs[first].Name, defs[i].Name, sizes[first], n)
			}
		}
		return nil
	}
	if err := check(d.Operands, s.OperandGroups); err != nil {
		return err
	}
	return check(d.Results, s.ResultGroups)
}
