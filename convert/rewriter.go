package convert

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Rewriter is what a conversion pattern builds with. Its Builder starts just
// before the matched op, with that op's location. A failure of the TypeConverter
// becomes the Builder's error, which the driver checks.
type Rewriter struct {
	*ir.Builder
	d *driver
}

// OriginalType is the type that v had when the conversion started. For a new
// value it is that of the value which v replaced, or else v's own.
func (rw *Rewriter) OriginalType(v ir.Value) ir.Type {
	if id := rw.d.value(v).original; id != 0 {
		return rw.d.types[id]
	}
	return v.Type()
}

// OriginalOperand is what operand i of op was when the conversion started, to look
// up in side tables and [Rewriter.OriginalType]. Its op may have been erased since.
// For a new op it is the present operand.
func (rw *Rewriter) OriginalOperand(op ir.Op, i int) ir.Value {
	if info := rw.d.op(op); i < int(info.numOperands) {
		return rw.Module().ValueByID(int(rw.d.operands[int(info.first)+i]))
	}
	return op.Operand(i)
}

// Converted returns the values that v has become, or bridges to those that it will become.
func (rw *Rewriter) Converted(v ir.Value) []ir.Value { return rw.appendConverted(nil, v) }

// Operands lists what the operands of op have become, one after another.
func (rw *Rewriter) Operands(op ir.Op) []ir.Value {
	values := make([]ir.Value, 0, op.NumOperands())
	for i := range op.NumOperands() {
		values = rw.appendConverted(values, op.Operand(i))
	}
	return values
}

func (rw *Rewriter) appendConverted(list []ir.Value, v ir.Value) []ir.Value {
	d := rw.d
	if d.mode == each || d.isBackBridge(v.Def()) {
		return d.behind(list, v)
	}
	types := rw.changes(v)
	if types == nil {
		return append(list, v)
	}
	if len(types) > 0 && !d.forward[v].Valid() {
		d.forward[v] = d.bridge(*rw.Builder, ir.AfterDef(v), []ir.Value{v}, types)
	}
	for i := range types {
		result := d.forward[v].Result(i)
		d.value(result).converted = true
		list = append(list, result)
	}
	return list
}

// Types lists the types that v is to become, or has become.
func (rw *Rewriter) Types(v ir.Value) []ir.Type {
	if types := rw.changes(v); types != nil {
		return slices.Clone(types)
	}
	return []ir.Type{v.Type()}
}

// changes returns the types that v is to become, or nil if it stays as it is.
func (rw *Rewriter) changes(v ir.Value) []ir.Type {
	if info := rw.d.value(v); info.converted || rw.d.mode == each && info.original == 0 {
		return nil
	}
	types, err := rw.d.Types.changes(v.Type(), v)
	rw.Fail(err)
	return types
}

// Replace replaces each result of op by one value, whose type may differ, and
// erases op. It does nothing once the Builder has failed.
func (rw *Rewriter) Replace(op ir.Op, values ...ir.Value) {
	rw.replace(op, len(values), func(i int) []ir.Value { return values[i : i+1] })
}

// ReplaceGroups is like Replace, with any number of values for each result. They
// must all be available at the Builder's point.
func (rw *Rewriter) ReplaceGroups(op ir.Op, groups ...[]ir.Value) {
	rw.replace(op, len(groups), func(i int) []ir.Value { return groups[i] })
}

func (rw *Rewriter) replace(op ir.Op, n int, group func(int) []ir.Value) {
	if n != op.NumResults() {
		rw.Fail(op.Errorf("has %d results, but a pattern replaces %d", op.NumResults(), n))
	}
	if rw.Err() != nil {
		return
	}
	for i := range n {
		rw.substitute(op.Result(i), group(i), rw.At)
	}
	op.Erase()
}

// substitute makes the users of old use values, through a bridge at a point if they need one.
func (rw *Rewriter) substitute(old ir.Value, values []ir.Value, at ir.InsertPoint) {
	d, original := rw.d, rw.OriginalType(old)
	direct := len(values) == 1 && (d.mode == each || values[0].Type() == old.Type())
	for _, v := range values {
		info := d.value(v)
		// A value of the old type may still have to be converted.
		info.converted = info.converted || !direct || d.mode == each
		if info.original == 0 {
			d.setOriginal(v, original)
		}
	}
	if direct {
		old.ReplaceUses(values[0])
	} else if old.Used() {
		if len(values) == 1 {
			at = ir.AfterDef(values[0])
		}
		old.ReplaceUses(rw.bridgeBack(at, values, old.Type()))
	}
}

func (rw *Rewriter) bridgeBack(at ir.InsertPoint, values []ir.Value, old ir.Type) ir.Value {
	cast := rw.d.bridge(*rw.Builder, at, values, []ir.Type{old})
	rw.d.op(cast).back = true
	return cast.Result(0)
}

// SetType converts v in place to one value of type t, whatever the TypeConverter says.
func (rw *Rewriter) SetType(v ir.Value, t ir.Type) {
	old := v.Type()
	rw.d.value(v).converted = true
	v.SetType(t)
	if t != old && rw.d.mode != each && v.Used() {
		was := rw.bridgeBack(ir.AfterDef(v), []ir.Value{v}, old)
		v.ReplaceUsesIf(was, func(use ir.Use) bool { return use.Op != was.Def() })
	}
}

// Retype converts op's operands, results and block arguments and keeps all else.
// It works in place and returns op, unless a result becomes several values or
// none: then it returns the op that replaced it.
func (rw *Rewriter) Retype(op ir.Op) ir.Op {
	var room [4][]ir.Type
	results, inPlace := room[:0], true
	for i := range op.NumResults() {
		types := rw.changes(op.Result(i))
		results, inPlace = append(results, types), inPlace && (types == nil || len(types) == 1)
	}
	for i := range op.NumRegions() {
		for r, j := op.Region(i), 0; j < r.NumBlocks(); j++ {
			rw.RetypeArgs(r.Block(j))
		}
	}
	if rw.d.mode != each || len(rw.d.bridges) > 0 {
		values, counts := make([]ir.Value, 0, op.NumOperands()), make([]int, op.NumOperands())
		for i := range counts {
			before := len(values)
			values = rw.appendConverted(values, op.Operand(i))
			counts[i] = len(values) - before
		}
		op.ExpandOperands(values, counts)
	}
	if !inPlace {
		return rw.rebuild(op)
	}
	for i, types := range results {
		if v := op.Result(i); types != nil {
			rw.SetType(v, types[0])
		} else {
			rw.d.value(v).converted = true
		}
	}
	return op
}

// rebuild replaces op by one with converted results, which takes over its regions.
func (rw *Rewriter) rebuild(op ir.Op) ir.Op {
	var types []ir.Type
	var counts []int
	ends := []int{0}
	for _, v := range op.Results() {
		converted := rw.Types(v)
		types, counts = append(types, converted...), append(counts, len(converted))
		ends = append(ends, len(types))
	}
	if rw.At = ir.Before(op); rw.Err() != nil {
		return op
	}
	rebuilt := op.ExpandResults(types, counts)
	results := rebuilt.Results()
	rw.replace(op, op.NumResults(), func(i int) []ir.Value { return results[ends[i]:ends[i+1]] })
	return rebuilt
}

// RetypeArgs converts the arguments of b, and returns how many each has become.
func (rw *Rewriter) RetypeArgs(b ir.Block) []int {
	args := b.Args()
	// All types are asked for first, since they may depend on an argument's place.
	changes := make([][]ir.Type, len(args))
	for i, arg := range args {
		changes[i] = rw.changes(arg)
	}
	counts, keep := make([]int, len(args)), make([]ir.Value, 0, len(args))
	for i, arg := range args {
		start := len(keep)
		switch types := changes[i]; {
		case types == nil:
			rw.d.value(arg).converted = true
			keep = append(keep, arg)
		case len(types) == 1:
			rw.SetType(arg, types[0])
			keep = append(keep, arg)
		default:
			for _, t := range types {
				keep = append(keep, b.AddArg(t, arg.Loc()))
			}
			rw.substitute(arg, keep[start:], ir.AtStart(b))
		}
		counts[i] = len(keep) - start
	}
	if !slices.Equal(keep, args) || b.NumArgs() != len(args) {
		b.SetArgs(keep)
	}
	return counts
}

// Skip tells the driver that the ops nested in op need no visit.
func (rw *Rewriter) Skip(op ir.Op) {
	for inner := range op.Walk() {
		rw.d.op(inner).settled = true
	}
}
