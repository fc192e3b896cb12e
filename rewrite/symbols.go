package rewrite

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
)

// SymbolDCE erases the private symbols in root that nothing else which stays
// refers to. References count wherever they are: in any attribute or type, those
// of dialects included.
func SymbolDCE(ctx context.Context, root ir.Op) (err error) {
	defer ir.Recover(&err, "", &root)
	l := liveness{optional: isPrivate}
	if err := l.find(ctx, root); err != nil {
		return err
	}
	l.eraseDead(traceOf(ctx))
	return nil
}

func isPrivate(op ir.Op) bool {
	visibility := ir.AttrOf[*ir.StringAttr](op, ir.SymbolVisibilityAttr)
	return op.Is(ir.Symbol) && visibility != nil && visibility.Value() == "private" && !op.Used()
}

// A liveness finds the symbols that are needed.
type liveness struct {
	// optional accepts the symbols that may go if nothing refers to them.
	optional func(symbol ir.Op) bool
	// dissolves, if set, returns the function whose body is going to replace op, or the zero Op.
	dissolves func(op ir.Op) ir.Op

	candidates []ir.Op // the optional symbols in live tables
	state      table[symbolState]
	work       []ir.Op
	// lastTable, by the id of an attribute or type, is the last symbol table that
	// it was resolved in. Most modules have one, so each is read once.
	lastAttrTable, lastTypeTable table[ir.Op]
}

type symbolState struct{ live, scanned bool }

func (l *liveness) find(ctx context.Context, root ir.Op) error {
	for l.scan(root); len(l.work) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		op := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		l.op(op, tableAround(op))
	}
	return nil
}

func (l *liveness) isDead(op ir.Op) bool {
	return op.Parent().Is(ir.SymbolTable) && l.optional(op) && !l.state.at(op.ID()).live
}

func (l *liveness) eraseDead(trace tracer) {
	for _, op := range l.candidates {
		if op.Valid() && l.isDead(op) {
			trace.report(op.Module(), "erase-dead-symbol", op.Name(), op.Loc())
			op.Erase()
		}
	}
}

func tableAround(op ir.Op) ir.Op {
	for op = op.Parent(); op.Valid() && !op.Is(ir.SymbolTable); {
		op = op.Parent()
	}
	return op
}

// scan queues an op whose references count.
func (l *liveness) scan(op ir.Op) {
	if s := l.state.at(op.ID()); !s.scanned {
		s.scanned = true
		l.work = append(l.work, op)
	}
}

func (l *liveness) op(op, table ir.Op) {
	if l.dissolves != nil {
		if callee := l.dissolves(op); callee.Valid() {
			l.scan(callee)
			l.attr(op.Attrs(), table)
			return
		}
	}
	l.attr(op.Props(), table)
	l.attr(op.Attrs(), table)
	for i := range op.NumResults() {
		l.typ(op.Result(i).Type(), table)
	}
	if op.Is(ir.SymbolTable) {
		table = op
		l.attr(op.Attrs(), table) // a module's own attributes may speak of its symbols
	}
	for _, r := range op.Regions() {
		for _, b := range r.Blocks() {
			for i := range b.NumArgs() {
				l.typ(b.Arg(i).Type(), table)
			}
			for inner := range b.Ops() {
				switch {
				case op != table:
					l.op(inner, table)
				case l.optional(inner):
					l.candidates = append(l.candidates, inner)
				default:
					l.scan(inner)
				}
			}
		}
	}
}

func (l *liveness) attr(a ir.Attr, table ir.Op) {
	last := l.lastAttrTable.at(a.ID())
	if *last == table || !table.Valid() {
		return
	}
	*last = table
	ref, ok := a.(*ir.SymbolRefAttr)
	if !ok {
		for _, part := range ir.References(a) {
			l.attr(part, table)
		}
		return
	}
	for _, name := range append([]string{ref.Name()}, ref.Nested()...) {
		if !table.Is(ir.SymbolTable) {
			break
		}
		if table = table.LookupSymbol(name); table.Valid() {
			l.state.at(table.ID()).live = true
			l.scan(table)
		}
	}
}

func (l *liveness) typ(t ir.Type, table ir.Op) {
	if last := l.lastTypeTable.at(t.ID()); *last != table && table.Valid() {
		*last = table
		l.attr(table.Context().TypeAttr(t), table)
	}
}
