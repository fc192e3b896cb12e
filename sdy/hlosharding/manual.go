package hlosharding

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// outline makes a manual computation of each outermost manual region in block.
func (im *importer) outline(block ir.Block, scope []sdy.Axis) error {
	marked := false
	for op := range block.Ops() {
		marked = marked || isBorder(target(op))
	}
	if !marked {
		return nil
	}
	finder := newRegionFinder()
	regions, err := finder.find(block)
	if err != nil {
		return err
	}
	var copied []ir.Op
	for _, r := range regions {
		o := outliner{importer: im, region: r, finder: finder, scope: scope, inside: ir.Mapping{}, whole: map[ir.Value]bool{}}
		if err := o.build(); err != nil {
			return err
		}
		copied = append(copied, o.copied...)
	}
	// An op is copied after its inputs, so this meets the users first.
	for _, op := range slices.Backward(copied) {
		if op.Valid() && !op.Used() {
			op.Erase()
		}
	}
	for _, op := range copied {
		if op.Valid() && op.HasEffects() {
			return op.Errorf("the op may have side effects, and is used both inside and outside a manual region; pass its result in through @%s", entryTarget)
		}
	}
	return nil
}

// An outliner builds one manual computation.
type outliner struct {
	*importer
	*region
	finder *regionFinder
	scope  []sdy.Axis

	block    ir.Block   // the new body
	inside   ir.Mapping // what stands in the body for an outer value
	operands []ir.Value
	in       []*sdy.Sharding
	copied   []ir.Op
	whole    map[ir.Value]bool // what isWhole has found

	yielded, replaced []ir.Value // for each result, its value in the body and the one that it replaces
	out               []*sdy.Sharding
}

func (o *outliner) build() error {
	first, next := slices.Concat(o.entries, o.exits)[0], o.last.Next()
	if !next.Valid() {
		return o.last.Errorf("a manual region must be in a block with a terminator")
	}
	axes, err := o.manualAxes()
	if err != nil {
		return err
	}
	body := first.Module().NewRegion()
	o.block = body.AddBlock(nil)
	if err := o.fill(); err != nil {
		return err
	}
	if err := o.collectResults(); err != nil {
		return err
	}
	next, ok := o.place(next)
	if !ok {
		return first.Errorf("a result of this manual region is used before all of its inputs are computed; give each region @%s calls of its own", entryTarget)
	}

	b := ir.NewBuilder(ir.Before(next), first.Loc())
	sdy.Return(b.In(o.block), o.yielded...)
	types := make([]ir.Type, len(o.replaced))
	for i, v := range o.replaced {
		types[i] = v.Type()
	}
	manual := sdy.ManualComputation(b, o.operands, types, o.in, o.out, axes, body)
	if err := b.Err(); err != nil {
		return err
	}
	if err := manual.Def().Verify(manual.Op); err != nil {
		return first.Errorf("the shapes at the border of the manual region do not follow from its shardings: %w", err)
	}
	for i, v := range o.replaced {
		v.ReplaceUsesIf(manual.Result(i), o.isOuterUse)
	}
	for _, op := range slices.Concat(o.exits, o.entries) {
		op.Erase()
	}
	o.absorbConstraints()
	return nil
}

// fill makes an argument of each entry, and moves the region's ops into the body.
func (o *outliner) fill() error {
	for _, entry := range o.entries {
		s, err := o.entrySharding(entry)
		if err != nil {
			return err
		}
		entry.Result(0).ReplaceUses(o.addOperand(entry.Operand(0), entry.Result(0).Type(), s))
	}
	for _, op := range o.body {
		if err := o.adopt(op); err != nil {
			return err
		}
	}
	return nil
}

// collectResults makes a result of each exit, and of each token that is used outside.
func (o *outliner) collectResults() error {
	add := func(inner, outer ir.Value, s *sdy.Sharding) {
		o.yielded, o.replaced, o.out = append(o.yielded, inner), append(o.replaced, outer), append(o.out, s)
	}
	for _, exit := range o.exits {
		s, err := o.borderSharding(exit.Result(0), exit)
		if err != nil {
			return err
		}
		v, err := o.capture(exit.Operand(0), exit)
		if err != nil {
			return err
		}
		exit.SetOperands(nil)
		add(v, exit.Result(0), s)
	}
	for _, op := range o.body {
		for _, v := range op.Results() {
			if isToken(v) && slices.ContainsFunc(slices.Collect(v.Uses()), o.isOuterUse) {
				add(v, v, o.replicated(v))
			}
		}
	}
	return nil
}

// place returns the op before which the computation goes: next, which follows the
// region, or an earlier user of a result. It reports whether all operands are ready there.
func (o *outliner) place(next ir.Op) (ir.Op, bool) {
	for _, v := range o.replaced {
		for use := range v.Uses() {
			if user := ancestorIn(next.Block(), use.Op); user.Valid() && user.IsBefore(next) {
				next = user
			}
		}
	}
	return next, !slices.ContainsFunc(o.operands, func(v ir.Value) bool {
		def := v.Def()
		return def.Valid() && def.Block() == next.Block() && !def.IsBefore(next) ||
			def.Valid() && target(def) == exitTarget && o.finder.root(def) == o.finder.root(o.last)
	})
}

// absorbConstraints removes the calls of @Sharding that only gave the computation its in_shardings.
func (o *outliner) absorbConstraints() {
	for _, v := range o.operands {
		if def := v.Def(); target(def) == constraintTarget && v.HasOneUse() && def.Operand(0).Type() == v.Type() {
			def.ReplaceWith(def.Operand(0))
		}
	}
}

// ancestorIn returns the op of block that is op or holds it, or the zero Op.
func ancestorIn(block ir.Block, op ir.Op) ir.Op {
	for op.Valid() && op.Block() != block {
		op = op.Parent()
	}
	return op
}

func (o *outliner) isOuterUse(use ir.Use) bool { return !ancestorIn(o.block, use.Op).Valid() }

// manualAxes returns the axes that the region makes manual, on which all of its borders must agree.
func (o *outliner) manualAxes() ([]sdy.Axis, error) {
	var inner []ir.Value
	for _, entry := range o.entries {
		inner = append(inner, entry.Result(0))
	}
	for _, exit := range o.exits {
		if v := exit.Operand(0); v.Def().Valid() && v.Def().Attr(shardingAttr) != nil {
			inner = append(inner, v)
		}
	}
	axes := wholeAxes(o.mesh.Axes())
	var first ir.Op
	for _, v := range inner {
		s, err := o.annotation(v.Def(), v.Index())
		if err != nil {
			return nil, err
		}
		c, err := o.convert(s, v.Type())
		if err != nil {
			return nil, v.Def().Errorf("%w", err)
		}
		if len(c.manual) == 0 && target(v.Def()) != entryTarget {
			continue // a replicated constant, say, suits any region
		}
		if !first.Valid() {
			first = v.Def()
		} else if !slices.Equal(c.manual, axes) {
			return nil, v.Def().Errorf("%v has the manual axes %s, but another border of the region has %s; use one manual subgroup throughout a region",
				s, sdy.FormatAxes(c.manual), sdy.FormatAxes(axes)).NoteAt(first, "that border is here")
		}
		if axes = c.manual; len(o.mesh.Subtract(o.mesh.WithoutSizeOne(o.scope), axes)) > 0 {
			return nil, v.Def().Errorf("%v must keep the manual axes %s of the region around it", s, sdy.FormatAxes(o.scope))
		}
	}
	return o.mesh.Subtract(axes, o.scope), nil
}

// entrySharding returns how the global operand of an entry is laid out.
func (o *outliner) entrySharding(entry ir.Op) (*sdy.Sharding, error) {
	if _, err := withUnspecifiedDims(entry, nil); err != nil {
		return nil, err
	}
	v := entry.Operand(0)
	if def := v.Def(); def.Valid() && def.Attr(shardingAttr) != nil {
		return o.borderSharding(v, def)
	}
	if s := sdy.ShardingOf(v); s != nil {
		return s, nil
	}
	if v.Type() != entry.Result(0).Type() {
		return nil, entry.Errorf("the operand of @%s has no sharding to say which device gets which tile; pass it through @%s first", entryTarget, constraintTarget)
	}
	return o.replicated(v), nil
}

// borderSharding converts the annotation that def gives to its result v, just outside the region.
func (o *outliner) borderSharding(v ir.Value, def ir.Op) (*sdy.Sharding, error) {
	s, err := o.annotation(def, v.Index())
	if err != nil {
		return nil, err
	}
	c, err := o.convert(s, v.Type())
	if err == nil {
		err = o.checkScope(s, c, o.scope)
	}
	if err != nil {
		return nil, def.Errorf("%w", err)
	}
	if c.sharding == nil || s.link != "" {
		return nil, def.Errorf("the border of a manual region needs a plain sharding of a tensor, not %v", s)
	}
	if !isMarkerCall(target(def)) {
		return c.sharding, nil
	}
	return withUnspecifiedDims(def, c.sharding)
}

func (o *outliner) replicated(v ir.Value) *sdy.Sharding {
	return sdy.Whole(o.module.Context(), o.declare(o.mesh, "mesh"), v.Type())
}

func (o *outliner) addOperand(v ir.Value, local ir.Type, s *sdy.Sharding) ir.Value {
	o.operands, o.in = append(o.operands, v), append(o.in, s)
	return o.block.AddArg(local, v.Loc())
}

// adopt moves op into the body, after whatever it needs from outside.
func (o *outliner) adopt(op ir.Op) error {
	for _, v := range inputs(op) {
		if _, err := o.capture(v, op); err != nil {
			return err
		}
	}
	op.MoveTo(ir.AtEnd(o.block))
	for inner := range op.Walk() {
		for i, v := range inner.Operands() {
			inner.SetOperand(i, o.inside.Of(v))
		}
	}
	return nil
}

// capture returns what stands for v in the body.
func (o *outliner) capture(v ir.Value, user ir.Op) (ir.Value, error) {
	switch def := v.Def(); {
	case v.Block() == o.block || o.inside[v].Valid():
	case o.finder.origin(def) != fromGlobal && !isToken(v):
		for _, input := range inputs(def) {
			if _, err := o.capture(input, def); err != nil {
				return v, err
			}
		}
		ir.NewBuilder(ir.AtEnd(o.block), def.Loc()).Clone(def, o.inside)
		o.copied = append(o.copied, def)
	case isToken(v) || o.isWhole(v):
		o.inside[v] = o.addOperand(v, v.Type(), o.replicated(v))
	default:
		return v, user.Errorf("a global value is used in a manual region; pass it through @%s first", entryTarget)
	}
	return o.inside.Of(v), nil
}

// isWhole reports whether a global value can only be meant as the same on every device, and
// so needs no marker: it comes from scalars and from tensors that are marked replicated.
func (o *outliner) isWhole(v ir.Value) bool {
	whole, known := o.whole[v]
	if known {
		return whole
	}
	switch def, t := v.Def(), v.Tensor(); {
	case t == nil || !t.Ranked():
	case t.Rank() == 0:
		whole = true
	case sdy.ShardingOf(v) != nil:
		whole = sdy.ShardingOf(v).IsReplicated()
	case def.Valid() && def.Attr(shardingAttr) != nil:
		s, err := o.annotation(def, v.Index())
		whole = err == nil && s.kind == replicated
	case def.Valid():
		o.whole[v] = false // a graph region may have cycles
		whole = !slices.ContainsFunc(inputs(def), func(input ir.Value) bool { return !o.isWhole(input) })
	}
	o.whole[v] = whole
	return whole
}
