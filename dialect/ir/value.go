package ir

import (
	"iter"
	"strings"
)

// A Value is a handle to an op's result or a block's argument. The zero Value is none.
type Value struct {
	m  *Module
	id int32
}

func (v Value) data() *valueData { return v.m.values.at(v.id) }

// Valid reports whether v is not the zero Value.
func (v Value) Valid() bool { return v.id != 0 }

// ID is a small number that no other value of the module has had.
func (v Value) ID() int { return int(v.id) }

// Module is the owner of v.
func (v Value) Module() *Module { return v.m }

// Type is the type of v.
func (v Value) Type() Type { return v.m.ctx.types[v.data().typ] }

// Tensor is the type of v if that is a tensor type, and nil otherwise.
func (v Value) Tensor() *TensorType {
	t, _ := v.Type().(*TensorType)
	return t
}

// SetType changes the type in place.
func (v Value) SetType(t Type) {
	if !v.m.ctx.owns(t) {
		v.m.refuse(v.Loc(), foreignError(t))
	} else if d, id := v.data(), t.base().id; d.typ != id {
		d.typ = id
		for use := d.firstUse; use != 0; use = v.m.uses.at(use).next {
			v.m.ops.at(v.m.uses.at(use).op).shape = 0
		}
		if d.op != 0 {
			v.m.ops.at(d.op).shape = 0
			v.Def().changed()
		}
	}
}

// Def is the op that v is a result of, or the zero Op for a block's argument.
func (v Value) Def() Op { return v.m.op(v.data().op) }

// Index is v's place among its op's results or its block's arguments.
func (v Value) Index() int { return int(v.data().index) }

// Block is the block that v is an argument of, or that holds its op.
func (v Value) Block() Block {
	if d := v.data(); d.op == 0 {
		return v.m.block(d.block)
	}
	return v.Def().Block()
}

// Loc is where v comes from.
func (v Value) Loc() Loc {
	if op := v.Def(); op.Valid() {
		return op.Loc()
	}
	return v.Block().data().args[v.Index()].loc
}

// SourceName is what the text called a block's argument, without the %. It is ""
// for any other value, and for a name that only counts, such as %3 or %arg3.
func (v Value) SourceName() string {
	src, start := text{v.m.source.Text}, int(v.Loc().offset)-1
	if v.data().op != 0 || start < 0 || start >= len(src.src) || src.at(start) != '%' {
		return ""
	}
	name := src.src[start+1 : src.nameEnd(start)]
	if stem := strings.TrimRight(name, "0123456789"); stem == "" || stem == "arg" {
		return ""
	}
	return name
}

// A Use is one operand of an op.
type Use struct {
	Op    Op
	Index int
}

// Used reports whether v has a use.
func (v Value) Used() bool { return v.data().firstUse != 0 }

// HasOneUse reports whether v has exactly one use.
func (v Value) HasOneUse() bool { return v.Used() && v.m.uses.at(v.data().firstUse).next == 0 }

// Uses yields the uses of v, the newest first. It lists them all before the
// loop starts, so the loop may change operands, add ops and erase them.
func (v Value) Uses() iter.Seq[Use] {
	return func(yield func(Use) bool) {
		var room [16]int32
		ids := room[:0]
		for id := v.data().firstUse; id != 0; id = v.m.uses.at(id).next {
			ids = append(ids, id)
		}
		for _, id := range ids {
			if v.m.uses.at(id).value == v.id && !yield(v.m.use(id)) {
				return
			}
		}
	}
}

// FirstUse is the newest use of v, in constant time. Its Op is zero if there is none.
func (v Value) FirstUse() Use {
	if !v.Used() {
		return Use{}
	}
	return v.m.use(v.data().firstUse)
}

func (m *Module) use(id int32) Use {
	op := m.op(m.uses.at(id).op)
	return Use{op, int(id - op.data().operands.first)}
}

// ReplaceUses makes every use of v use other instead.
func (v Value) ReplaceUses(other Value) {
	for d := v.data(); d.firstUse != 0 && v != other; {
		use := v.m.use(d.firstUse)
		use.Op.SetOperand(use.Index, other)
	}
}

// ReplaceUsesIf makes the uses of v that cond accepts use other instead.
func (v Value) ReplaceUsesIf(other Value, cond func(Use) bool) {
	for use := range v.Uses() {
		if cond == nil || cond(use) {
			use.Op.SetOperand(use.Index, other)
		}
	}
}

func (m *Module) linkUse(id, op int32, v Value) {
	if v.m != m {
		panic("ir: an operand is the zero Value, or belongs to another module")
	}
	d := v.data()
	*m.uses.at(id) = useData{value: v.id, op: op, next: d.firstUse}
	if d.firstUse != 0 {
		m.uses.at(d.firstUse).prev = id
	}
	d.firstUse = id
}

func (m *Module) unlinkUse(id int32) {
	u := m.uses.at(id)
	v := Value{m, u.value}
	if u.prev == 0 {
		v.data().firstUse = u.next
	} else {
		m.uses.at(u.prev).next = u.next
	}
	if u.next != 0 {
		m.uses.at(u.next).prev = u.prev
	}
	u.value = 0
	if m.listener != nil {
		m.listener.Released(v)
	}
}
