package convert

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// bridge builds a cast that the driver will cancel, materialize or keep at the end.
func (d *driver) bridge(b ir.Builder, at ir.InsertPoint, from []ir.Value, to []ir.Type) ir.Op {
	b.At = at
	cast := b.Create(ir.OpState{Name: ir.CastOp{}.OpName(), Operands: from, Types: to})
	d.op(cast).settled = true
	d.bridges = append(d.bridges, cast)
	return cast
}

func (d *driver) isBackBridge(op ir.Op) bool { return op.Valid() && d.op(op).back }

func (d *driver) resolveBridges() error {
	for _, cast := range d.bridges {
		if !cast.Valid() || d.isBackBridge(cast) {
			continue
		}
		// The value was converted after a user of it had been.
		values := d.behind(nil, cast.Operand(0))
		if slices.Equal(typesOf(values), cast.ResultTypes()) {
			cast.ReplaceWith(values...)
		}
	}
	for _, cast := range d.bridges {
		d.eraseIfUnused(cast)
	}
	for _, cast := range d.bridges {
		if cast.Valid() {
			if err := d.materialize(cast); err != nil {
				return err
			}
		}
	}
	return nil
}

// behind appends the values that v stands for: itself, unless it comes from a back bridge.
func (d *driver) behind(list []ir.Value, v ir.Value) []ir.Value {
	cast := v.Def()
	if !d.isBackBridge(cast) {
		return append(list, v)
	}
	for i := range cast.NumOperands() {
		list = d.behind(list, cast.Operand(i))
	}
	return list
}

func (d *driver) eraseIfUnused(cast ir.Op) {
	if !cast.Valid() || cast.Used() {
		return
	}
	inputs := cast.Operands()
	cast.Erase()
	for _, v := range inputs {
		if def := v.Def(); d.isBackBridge(def) {
			d.eraseIfUnused(def)
		}
	}
}

func (d *driver) materialize(cast ir.Op) error {
	to := cast.ResultTypes()
	if d.Materialize != nil {
		b := ir.NewBuilder(ir.Before(cast), cast.Loc())
		values := d.Materialize(b, cast.Operands(), to)
		if b.Err() != nil {
			return b.Err()
		}
		if values != nil {
			if got := typesOf(values); !slices.Equal(got, to) {
				return cast.Errorf("Materialize gave %v where %v is needed", got, to)
			}
			cast.ReplaceWith(values...)
			return nil
		}
	}
	if d.mode == partial {
		return nil
	}
	user := cast
	for _, v := range cast.Results() {
		if v.Used() {
			user = v.FirstUse().Op
		}
	}
	return user.Errorf("needs %v, but the conversion leaves %v there; convert both this op and the value's definition, or materialize the change",
		to, cast.OperandTypes()).NoteAt(cast, "the types part here")
}

func typesOf(values []ir.Value) []ir.Type {
	types := make([]ir.Type, len(values))
	for i, v := range values {
		types[i] = v.Type()
	}
	return types
}
