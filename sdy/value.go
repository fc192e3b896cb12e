package sdy

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// The discardable attributes that sdy puts on the ops of other dialects.
const (
	// ShardingAttr is a *PerValue on an op, and a *Sharding on a function's argument or result.
	ShardingAttr = "sdy.sharding"
	// ShardingRuleAttr is an *OpShardingRule.
	ShardingRuleAttr = "sdy.sharding_rule"
)

// resultHome names the attribute that holds the shardings of op's results, and
// says whether that is a single *Sharding rather than a *PerValue.
func resultHome(op ir.Op) (name string, single bool) {
	if def := op.Def(); strings.HasPrefix(def.Name, opPrefix) {
		for i := range def.Props {
			switch name := def.Props[i].Name; name {
			case shardingProp, outShardingProp:
				return name, true
			case outShardingsProp:
				return name, false
			}
		}
	}
	return ShardingAttr, false
}

// ShardingOf returns the sharding of v, or nil if it has none.
//
// An argument of a while loop's region has the sharding of the matching result.
// An argument of a manual computation's body has its in_sharding less the manual
// axes; reading that counts as a write to the Context until the op has been
// verified. The arguments of other regions, a reduction's say, have none.
func ShardingOf(v ir.Value) *Sharding {
	i := v.Index()
	if op := v.Def(); op.Valid() {
		name, single := resultHome(op)
		if single {
			return ir.AttrOf[*Sharding](op, name)
		}
		list, _ := attrAt(op, name).(*PerValue)
		return list.at(i)
	}
	switch op := argOwner(v); op.Name() {
	case funcName:
		return paramSharding(op, argAttrsProp, i)
	case whileName:
		return ir.AttrOf[*PerValue](op, ShardingAttr).at(i)
	case namedComputationName:
		return ir.AttrOf[*PerValue](op, inShardingsProp).at(i)
	case manualComputationName:
		return ManualComputationOp{op}.Inside(ir.AttrOf[*PerValue](op, inShardingsProp).at(i))
	}
	return nil
}

// attrAt is op.Attr, without searching the properties for a discardable attribute.
func attrAt(op ir.Op, name string) ir.Attr {
	if name == ShardingAttr {
		return op.Attrs().Get(name)
	}
	return op.Props().Get(name)
}

// argOwner returns the op whose region has v as an argument of its entry block, or the zero Op.
func argOwner(v ir.Value) ir.Op {
	if block := v.Block(); block.Region().Valid() && block.Region().Entry() == block {
		return block.Parent()
	}
	return ir.Op{}
}

// SetSharding makes s, which may be nil, the sharding of v. It does nothing for
// a value that cannot have one, and never clears a sharding that an op requires.
// It takes time in proportion to the number of v's fellow results or arguments:
// set many with [SetResultShardings] or [SetArgShardings].
func SetSharding(v ir.Value, s *Sharding) {
	if ShardingOf(v) == s {
		return
	}
	if op := v.Def(); op.Valid() {
		if op.NumResults() == 1 {
			SetResultShardings(op, []*Sharding{s})
		} else {
			SetResultShardings(op, shardingsWith(op.Results(), v, s))
		}
	} else if op := argOwner(v); op.Valid() {
		SetArgShardings(op, shardingsWith(v.Block().Args(), v, s))
	}
}

// shardingsWith lists the shardings of values, with s for v.
func shardingsWith(values []ir.Value, v ir.Value, s *Sharding) []*Sharding {
	list := make([]*Sharding, len(values))
	for i, other := range values {
		list[i] = ShardingOf(other)
	}
	list[v.Index()] = s
	return list
}

// SetResultShardings sets the sharding of each result of op. An op has shardings
// for all results or for none, so where only some entries are nil, those become
// fully open shardings on the mesh of another.
func SetResultShardings(op ir.Op, shardings []*Sharding) {
	name, single := resultHome(op)
	switch {
	case !single:
		setPerValue(op, name, shardings, op.Result)
	case len(shardings) > 0 && shardings[0] != nil:
		op.SetAttr(name, shardings[0])
	default:
		clearOptional(op, name)
	}
}

// SetArgShardings sets the sharding of each argument of a function, of a while
// loop's regions, or of the body of a named or manual computation. A manual
// computation keeps its manual axes. Only a function keeps nil entries as they
// are; see [SetResultShardings].
func SetArgShardings(op ir.Op, shardings []*Sharding) {
	switch op.Name() {
	case funcName:
		setParamShardings(op, argAttrsProp, shardings)
	case whileName:
		SetResultShardings(op, shardings)
	case namedComputationName:
		setPerValue(op, inShardingsProp, shardings, op.Operand)
	case manualComputationName:
		manual := ManualComputationOp{op}
		outer := slices.Clone(manual.InShardings())
		for i, s := range shardings {
			outer[i] = manual.Outside(outer[i], s)
		}
		manual.SetInShardings(outer)
	}
}

func clearOptional(op ir.Op, name string) {
	if prop := op.Def().Prop(name); prop == nil || prop.Optional {
		op.SetAttr(name, nil)
	}
}

func setPerValue(op ir.Op, name string, shardings []*Sharding, value func(int) ir.Value) {
	given := slices.IndexFunc(shardings, func(s *Sharding) bool { return s != nil })
	if given < 0 {
		clearOptional(op, name)
		return
	}
	if slices.Contains(shardings, nil) {
		ref := shardings[given].MeshRef()
		maximal := LookupMesh(op, ref).IsMaximal()
		shardings = slices.Clone(shardings)
		for i, s := range shardings {
			if s != nil {
				continue
			}
			rank := 0
			if t := shardedTensor(value(i).Type()); t != nil && !maximal {
				rank = t.Rank()
			}
			shardings[i] = Open(op.Context(), ref, rank)
		}
	}
	op.SetAttr(name, NewPerValue(op.Context(), shardings))
}

// OpSharding returns the sharding of an op that has no results, or nil. It says
// on which devices the op runs.
func OpSharding(op ir.Op) *Sharding {
	if op.NumResults() > 0 {
		return nil
	}
	return ir.AttrOf[*PerValue](op, ShardingAttr).at(0)
}

// FuncResultSharding returns the sharding of result i of the function f, or nil.
func FuncResultSharding(f ir.Op, i int) *Sharding { return paramSharding(f, resAttrsProp, i) }

// FuncArgSharding returns the sharding of argument i of f, which need not have a body, or nil.
func FuncArgSharding(f ir.Op, i int) *Sharding { return paramSharding(f, argAttrsProp, i) }

// SetFuncResultShardings sets the sharding, or nil, of each result of the function f.
func SetFuncResultShardings(f ir.Op, shardings []*Sharding) {
	setParamShardings(f, resAttrsProp, shardings)
}

// The properties of func.func that hold a dictionary for each argument and result.
const (
	funcName     = "func.func"
	argAttrsProp = "arg_attrs"
	resAttrsProp = "res_attrs"
)

func paramDict(f ir.Op, prop string, i int) *ir.DictAttr {
	if list, ok := f.Props().Get(prop).(*ir.ArrayAttr); ok && i < len(list.Elems()) {
		dict, _ := list.Elems()[i].(*ir.DictAttr)
		return dict
	}
	return nil
}

func paramSharding(f ir.Op, prop string, i int) *Sharding {
	s, _ := paramDict(f, prop, i).Get(ShardingAttr).(*Sharding)
	return s
}

func setParamShardings(op ir.Op, prop string, shardings []*Sharding) {
	f := fn.FuncOp{Op: op}
	get, set := f.ArgAttrs, f.SetArgAttrs
	if prop == resAttrsProp {
		get, set = f.ResultAttrs, f.SetResultAttrs
	}
	dicts := make([]*ir.DictAttr, len(shardings))
	for i, s := range shardings {
		switch dicts[i] = get(i); {
		case s == paramSharding(op, prop, i):
		case s == nil:
			dicts[i] = dicts[i].With(ShardingAttr, nil)
		default:
			dicts[i] = dicts[i].With(ShardingAttr, s)
		}
	}
	set(dicts)
}

// MapShardings replaces each sharding that op holds, but not those in its regions, by f's
// result. f also gets the type of the value, which is nil for the sharding of an op without results.
// If f changes none, op is only read.
func MapShardings(op ir.Op, f func(s *Sharding, t ir.Type) *Sharding) {
	each := func(n int, get func(i int) (*Sharding, ir.Type), set func(ir.Op, []*Sharding)) {
		var list []*Sharding
		for i := range n {
			s, t := get(i)
			if s == nil {
				continue
			}
			if to := f(s, t); to != s {
				for j := len(list); j < n; j++ {
					old, _ := get(j)
					list = append(list, old)
				}
				list[i] = to
			}
		}
		if list != nil {
			set(op, list)
		}
	}
	switch op.Name() {
	case funcName:
		t := fn.FuncOp{Op: op}.Type()
		each(len(t.Inputs()), func(i int) (*Sharding, ir.Type) { return FuncArgSharding(op, i), t.Inputs()[i] }, SetArgShardings)
		each(len(t.Results()), func(i int) (*Sharding, ir.Type) { return FuncResultSharding(op, i), t.Results()[i] }, SetFuncResultShardings)
	case namedComputationName, manualComputationName:
		in := ir.AttrOf[*PerValue](op, inShardingsProp)
		each(op.NumOperands(), func(i int) (*Sharding, ir.Type) { return in.at(i), op.Operand(i).Type() },
			func(op ir.Op, list []*Sharding) { setPerValue(op, inShardingsProp, list, op.Operand) })
	}
	each(op.NumResults(), func(i int) (*Sharding, ir.Type) { return ShardingOf(op.Result(i)), op.Result(i).Type() }, SetResultShardings)
	if s := OpSharding(op); s != nil {
		each(1, func(int) (*Sharding, ir.Type) { return s, nil }, SetResultShardings)
	}
}

// Whole returns the closed sharding by which every device of a mesh holds all of a value of type t.
func Whole(c *ir.Context, mesh MeshRef, t ir.Type) *Sharding {
	var dims [][]Axis
	if tensor := shardedTensor(t); tensor != nil {
		dims = make([][]Axis, tensor.Rank())
	}
	return Closed(c, mesh, dims)
}
