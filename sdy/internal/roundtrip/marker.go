package roundtrip

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

var errNotIdentity = errors.New("this marker must take one value, and give it back with its type")

func isIdentity(op ir.Op) bool {
	return op.NumOperands() == 1 && op.NumResults() == 1 && op.Operand(0).Type() == op.Result(0).Type()
}

func one(op ir.Op, shardings []*sdy.Sharding) (*sdy.Sharding, error) {
	if !isIdentity(op) {
		return nil, errNotIdentity
	} else if len(shardings) != 1 {
		return nil, fmt.Errorf("@%s needs one sharding in %ssharding, but has %d", target(op), prefix, len(shardings))
	}
	return shardings[0], nil
}

func (d *dict) constraint(op ir.Op, shardings []*sdy.Sharding) error {
	s, err := one(op, shardings)
	if err != nil {
		return err
	}
	b := ir.NewBuilder(ir.Before(op), op.Loc())
	v := sdy.ShardingConstraint(b, op.Operand(0), s)
	v.Def().SetAttrs(d.attrs)
	op.ReplaceWith(v)
	return b.Err()
}

// resultShardings gives the results of f the shardings of the markers that it returns, and returns their operands instead.
func (im *importer) resultShardings(f fn.FuncOp) error {
	dicts, changed := paramAttrs(f, true), false
	for _, block := range f.Region(0).Blocks() {
		exit, ok := ir.As[fn.ReturnOp](block.Last())
		for i := 0; ok && i < exit.NumOperands(); i++ {
			op := exit.Operand(i).Def()
			if !op.Valid() || marker(target(op)) != "FuncResultSharding" {
				continue
			}
			d := im.dict(f.Context(), op.Attrs())
			s, err := one(op, d.takeSharding())
			if d.err != nil {
				return locate(op, d.err)
			} else if err != nil {
				return locate(op, err)
			}
			dicts[i], changed = withSharding(d.c, dicts[i], s), true
			exit.SetOperand(i, op.Operand(0))
		}
	}
	if changed {
		f.SetResultAttrs(dicts)
	}
	return nil
}

// resultSharding removes the marker of a result. Any use that is left comes from a function that
// was inlined, whose result's sharding then only guides propagation.
func (d *dict) resultSharding(op ir.Op, shardings []*sdy.Sharding) error {
	s, err := one(op, shardings)
	if err != nil {
		return err
	} else if !op.Used() {
		op.Erase()
		return nil
	}
	spec := s.Spec()
	spec.Dims = slices.Clone(spec.Dims)
	for i := range spec.Dims {
		spec.Dims[i].Open = true
	}
	return d.constraint(op, []*sdy.Sharding{sdy.NewSharding(d.c, spec)})
}

// identity replaces op by the named sdy op, whose one property is the value of a marker.
func (d *dict) identity(op ir.Op, name, prop, markerName string) error {
	value := takeAs[*ir.IntAttr](d, prefix+markerName, "an integer")
	switch {
	case d.err != nil:
		return d.err
	case value == nil:
		return fmt.Errorf("@%s lacks its %s%s", target(op), prefix, markerName)
	case !isIdentity(op) && (op.NumOperands() != 1 || op.Used()): // through HLO, no result becomes an empty tuple
		return errNotIdentity
	}
	b := ir.NewBuilder(ir.Before(op), op.Loc())
	made := b.Create(ir.OpState{Name: name, Operands: op.Operands(), Attrs: []ir.NamedAttr{{Name: prop, Value: value}}})
	if b.Err() != nil {
		return b.Err()
	}
	made.SetAttrs(d.attrs.With(gspmdAttr, nil))
	if op.Used() {
		op.Result(0).ReplaceUses(append(made.Results(), op.Operand(0))[0])
	}
	op.Erase()
	return nil
}
