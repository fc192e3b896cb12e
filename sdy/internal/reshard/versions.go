package reshard

import (
	"encoding/binary"
	"iter"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// A version is a value of the program in one layout. The first is whatever its
// op yields, and others are made when a user needs them, from the cheapest so
// far. That is how one reshard serves all users, and how a partial sum is
// scattered instead of being reduced and then sliced.
type version struct {
	value  ir.Value
	layout *layout
	block  ir.Block // where it can be used, or none for wherever the original can
	next   int32    // an older version, as an index into planner.versions; 0 ends the list
}

// A valueState is what the planner knows of a value.
type valueState struct {
	hint     *layout  // what propagation expects its users to want
	own      *layout  // what its op yields
	original ir.Value // set if the value is a later version of another
	newest   int32
	uses     int32 // that are yet to be planned
}

func (p *planner) state(v ir.Value) *valueState {
	if id := v.ID(); id >= len(p.values) {
		p.values = append(p.values, make([]valueState, id+1-len(p.values))...)
	}
	return &p.values[v.ID()]
}

func (p *planner) original(v ir.Value) ir.Value {
	if o := p.state(v).original; o.Valid() {
		return o
	}
	return v
}

// define records the first version of v.
func (p *planner) define(v ir.Value, hint, own *layout) {
	s := p.state(v)
	s.hint, s.own = hint, own
	p.add(v, version{value: v, layout: own})
}

func (p *planner) add(v ir.Value, made version) {
	s := p.state(v)
	made.next, s.newest = s.newest, int32(len(p.versions))
	p.versions = append(p.versions, made)
}

// versionsOf yields the versions of v that the op being planned can use, newest first.
func (p *planner) versionsOf(v ir.Value) iter.Seq[version] {
	return func(yield func(version) bool) {
		i := p.state(v).newest
		if i == 0 { // used ahead of its definition, as a graph region allows
			yield(version{value: v, layout: p.ofValue(v)})
		}
		for ; i != 0; i = p.versions[i].next {
			if at := p.versions[i]; (!at.block.Valid() || p.open[at.block]) && !yield(at) {
				return
			}
		}
	}
}

// nearest returns the version of v from which to is cheapest to reach. Of equals
// it takes the oldest, which lies outside the most loops.
func (p *planner) nearest(v ir.Value, to *layout) (best version, price float64) {
	for at := range p.versionsOf(v) {
		if at.layout == to {
			return at, 0
		}
		if r := p.route(v.Tensor(), at.layout, to).price(); !best.value.Valid() || r <= price {
			best, price = at, r
		}
	}
	return best, price
}

// rebuildDepth bounds the chain of ops that one demand looks through.
const rebuildDepth = 3

// A recipe says how an op's result can be made anew in any layout.
type recipe uint8

const (
	noRecipe    recipe = iota
	fromNothing        // a splat or an iota
	fromOperand        // a broadcast or a widening convert, whose operand is never the larger
)

func recipeOf(v ir.Value) recipe {
	if t := v.Tensor(); t == nil || !t.Static() {
		return noRecipe
	}
	switch def := v.Def(); def.Name() {
	case stablehlo.IotaOp{}.OpName():
		return fromNothing
	case stablehlo.BroadcastInDimOp{}.OpName():
		return fromOperand
	case stablehlo.ConvertOp{}.OpName():
		if from := ir.BitWidth(def.Operand(0).Tensor().Elem()); from > 0 && from < ir.BitWidth(v.Tensor().Elem()) {
			return fromOperand
		}
	case stablehlo.ConstantOp{}.OpName(), sdy.ConstantOp{}.OpName():
		if isSplat(def) {
			return fromNothing
		}
	}
	return noRecipe
}

func isSplat(constant ir.Op) bool {
	dense := ir.AttrOf[*ir.DenseAttr](constant, "value")
	return dense != nil && (dense.Splat() || len(dense.Bytes()) == 0)
}

// price is what it takes to have v in a layout, and whether by rebuilding it.
func (p *planner) price(v ir.Value, to *layout, depth int) (price float64, rebuild bool) {
	at, price := p.nearest(v, to)
	if at.layout == to || depth == rebuildDepth || len(to.partial()) > 0 || to.single() {
		return price, false
	}
	switch recipeOf(v) {
	case fromNothing:
		return 0, true
	case fromOperand:
		source, l := p.sourceOf(v, to)
		if other, _ := p.price(source, l, depth+1); other <= price {
			return other, true
		}
	}
	return price, false
}

// sourceOf returns the operand that v is rebuilt from, and the layout that it needs for v to have l.
func (p *planner) sourceOf(v ir.Value, l *layout) (ir.Value, *layout) {
	source := p.original(v.Def().Operand(0))
	op, ok := ir.As[stablehlo.BroadcastInDimOp](v.Def())
	if !ok {
		return source, l
	}
	dims := make([][]sdy.Axis, source.Tensor().Rank())
	for d, place := range op.BroadcastDimensions() {
		if source.Tensor().Dim(d) == v.Tensor().Dim(int(place)) {
			dims[d] = l.axes(int(place))
		}
	}
	return source, p.make(meshOf(l), dims, nil, sdy.Sum)
}

// appendPrices appends to a key all that price reads of v.
func (p *planner) appendPrices(key []byte, v ir.Value, depth int) []byte {
	key = appendID(key, v.Type().ID())
	for at := range p.versionsOf(v) {
		key = appendID(key, at.layout.key()+1)
	}
	how := recipeOf(v)
	key = append(key, 0, byte(how))
	if how == fromOperand && depth < rebuildDepth {
		if props := v.Def().Props(); props != nil {
			key = appendID(key, props.ID())
		}
		return p.appendPrices(key, p.original(v.Def().Operand(0)), depth+1)
	}
	return key
}

func appendID(key []byte, id int) []byte { return binary.AppendUvarint(key, uint64(id)) }

// need gives an operand a layout.
func (p *planner) need(d demand, l *layout) {
	v := d.op.Operand(d.operand)
	p.state(v).uses--
	if got := p.obtain(d, v, l, 0); got != v {
		d.op.SetOperand(d.operand, got)
	}
}

// obtain returns a version of v in a layout, which it makes if there is none.
func (p *planner) obtain(d demand, v ir.Value, l *layout, depth int) ir.Value {
	if v.Tensor() == nil {
		return v
	}
	at, _ := p.nearest(v, l)
	if at.layout == l {
		return at.value
	}
	var made ir.Value
	if _, rebuild := p.price(v, l, depth); rebuild {
		def, mapping := v.Def(), ir.Mapping{}
		if recipeOf(v) == fromOperand {
			source, before := p.sourceOf(v, l)
			mapping[def.Operand(0)] = p.obtain(d, source, before, depth+1)
		}
		made = ir.NewBuilder(ir.Before(d.op), def.Loc()).Clone(def, mapping).Result(0)
		sdy.SetSharding(made, l.spelling())
		p.spare = append(p.spare, def)
	} else {
		b := ir.NewBuilder(ir.Before(p.hoist(d.op, at.value, l)), p.locate(d, v, at.layout, l))
		made = sdy.Reshard(b, at.value, p.sharding(l, at.layout, v.Type()))
	}
	p.spare = append(p.spare, made.Def())
	p.state(made).original = v
	p.add(v, version{value: made, layout: l, block: made.Block()})
	return made
}

// hoistBudget bounds the bytes, on each device, that reshards taken out of one loop keep alive during it.
const hoistBudget = 256 << 20

// hoist returns the op before which to reshard source for user: outside the
// loops and bodies that do not change it, but never outside a branch, which may not run.
func (p *planner) hoist(user ir.Op, source ir.Value, to *layout) ir.Op {
	for user.Block() != source.Block() {
		outer := user.Parent()
		switch outer.Name() {
		case stablehlo.CaseOp{}.OpName(), stablehlo.IfOp{}.OpName():
			return user
		case stablehlo.WhileOp{}.OpName():
			bytes := to.tileBytes(source.Tensor())
			if bytes > hoistBudget-p.hoisted[outer] {
				return user
			}
			p.hoisted[outer] += bytes
		}
		if outer.Is(ir.Isolated|ir.Unregistered) || user.Block().Region() == source.Block().Region() {
			break
		}
		user = outer
	}
	return user
}
