package roundtrip

import (
	"errors"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A manual computation is spelled as three ops. Its attributes are on the outer two or, until 2025, on the call:
//
//	%tiles = custom_call @xla.sdy.GlobalToLocalShape(%operands)  // absent without operands
//	%parts = call @xla.sdy.manual_computation_body(%tiles)
//	%results = custom_call @xla.sdy.LocalToGlobalShape(%parts)   // absent without results

func isManualCall(op ir.Op) bool {
	call, ok := ir.As[fn.CallOp](op)
	return ok && strings.HasPrefix(marker(call.Callee().SymbolName()), "manual_computation_body")
}

// manualComputations converts the calls, those inside a body before those of it, and erases the bodies.
func (im *importer) manualComputations(calls []ir.Op) error {
	inside := map[ir.Op][]ir.Op{} // by function
	for _, call := range calls {
		f := call.Parent()
		for f.Parent().Valid() && !f.Parent().Is(ir.SymbolTable) {
			f = f.Parent()
		}
		inside[f] = append(inside[f], call)
	}
	var bodies []ir.Op
	done := map[ir.Op]bool{} // false while the calls in it are converted
	var convert func(calls []ir.Op) error
	convert = func(calls []ir.Op) error {
		for _, call := range calls {
			if !call.Valid() {
				continue
			}
			body := fn.CallOp{Op: call}.Callee()
			if finished, started := done[body.Op]; started && !finished {
				return call.Errorf("the body of a manual computation cannot call itself")
			} else if !started {
				done[body.Op] = false
				if err := convert(inside[body.Op]); err != nil {
					return err
				}
				done[body.Op], bodies = true, append(bodies, body.Op)
			}
			if err := im.ctx.Err(); err != nil {
				return err
			} else if err := im.manualComputation(call, body); err != nil {
				return locate(call, err)
			}
		}
		return nil
	}
	if err := convert(calls); err != nil {
		return err
	}
	for _, body := range bodies {
		body.Erase()
	}
	return nil
}

// borders finds the markers around a call. One that it does not need is the zero Op.
func borders(call ir.Op) (entry, exit ir.Op, err error) {
	if call.NumOperands() > 0 {
		entry = call.Operand(0).Def()
		if !entry.Valid() || marker(target(entry)) != "GlobalToLocalShape" || entry.NumOperands() != entry.NumResults() || !slices.Equal(entry.Results(), call.Operands()) {
			return entry, exit, errors.New("the operands of a manual computation's body must be the results of one @" + prefix + "GlobalToLocalShape")
		}
	}
	if call.NumResults() > 0 {
		exit = call.Result(0).FirstUse().Op
		if !exit.Valid() || marker(target(exit)) != "LocalToGlobalShape" || exit.NumOperands() != exit.NumResults() || !slices.Equal(exit.Operands(), call.Results()) ||
			slices.ContainsFunc(call.Results(), func(v ir.Value) bool { return !v.HasOneUse() }) {
			return entry, exit, errors.New("the results of a manual computation's body must go to one @" + prefix + "LocalToGlobalShape, and nowhere else")
		}
	}
	return entry, exit, nil
}

func (im *importer) manualComputation(call ir.Op, body fn.FuncOp) error {
	c, m := call.Context(), call.Module()
	entry, exit, err := borders(call)
	if err != nil {
		return err
	} else if body.Region(0).NumBlocks() != 1 {
		return errors.New("the body of a manual computation must be one block")
	} else if m.NumOpIDs() > ir.MaxExpansion {
		return errors.New("the bodies of manual computations call each other so often that their copies pass the limit of ops")
	}
	s := ir.OpState{Name: sdy.ManualComputationOp{}.OpName(), Types: []ir.Type{}, Regions: []ir.Region{body.Region(0).Clone(nil)}}
	in, out := sdy.NewPerValue(c, nil), sdy.NewPerValue(c, nil)
	var axes ir.Attr
	for _, op := range []ir.Op{entry, exit, call} {
		if !op.Valid() {
			continue
		}
		d := im.dict(c, op.Attrs().With(gspmdAttr, nil).With(sdy.ShardingAttr, nil))
		if shardings := d.takeShardings(prefix + "in_shardings"); shardings != nil {
			in = sdy.NewPerValue(c, shardings)
		}
		if shardings := d.takeShardings(prefix + "out_shardings"); shardings != nil {
			out = sdy.NewPerValue(c, shardings)
		}
		if a := d.take(prefix + "manual_axes"); a != nil {
			axes = a
		}
		if d.remove("inlineable"); d.err != nil {
			return locate(op, d.err)
		}
		s.Attrs = append(s.Attrs, d.attrs.Entries()...)
	}
	if axes == nil && (entry.Valid() || exit.Valid()) {
		return errors.New("this manual computation lacks its " + prefix + "manual_axes")
	} else if axes == nil {
		if axes, err = c.ParseAttr("#sdy<manual_axes{}>"); err != nil {
			return err
		}
	}
	s.Set("in_shardings", in)
	s.Set("out_shardings", out)
	s.Set("manual_axes", axes)
	if entry.Valid() {
		s.Operands = entry.Operands()
	}
	if exit.Valid() {
		s.Types = exit.ResultTypes()
	}
	last := s.Regions[0].Entry().Last()
	sdy.Return(ir.NewBuilder(ir.Before(last), last.Loc()), last.Operands()...)
	last.Erase()
	b := ir.NewBuilder(ir.Before(call), call.Loc())
	manual := b.Create(s)
	if exit.Valid() {
		exit.ReplaceWith(manual.Results()...)
	}
	if call.Erase(); entry.Valid() && !entry.Used() {
		entry.Erase()
	}
	im.changed = true
	return b.Err()
}
