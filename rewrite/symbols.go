package rewrite

import (
	"context"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// SymbolDCE erases the private symbols in root that nothing else which stays
// refers to. References count wherever they are: in any attribute or type, those
// of dialects included.
func SymbolDCE(ctx context.Context, root ir.Op) error {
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
	switch a := a.(type) {
	case *ir.DictAttr:
		for _, e := range a.Entries() {
			l.attr(e.Value, table)
		}
	case *ir.ArrayAttr:
		for _, e := range a.Elems() {
			l.attr(e, table)
		}
	case *ir.SymbolRefAttr:
		for _, name := range append([]string{a.Name()}, a.Nested()...) {
			if !table.Is(ir.SymbolTable) {
				break
			}
			if table = table.LookupSymbol(name); table.Valid() {
				l.state.at(table.ID()).live = true
				l.scan(table)
			}
		}
	case *ir.DenseAttr, *ir.DenseArrayAttr, *ir.ResourceAttr, *ir.StringAttr, *ir.LocAttr: // large, and without references
	default:
		l.text(a.String(), table)
	}
}

func (l *liveness) typ(t ir.Type, table ir.Op) {
	if last := l.lastTypeTable.at(t.ID()); *last != table && table.Valid() {
		*last = table
		l.text(t.String(), table)
	}
}

// text finds the references in a printed form. That needs no help from dialects,
// so it also serves attributes of unregistered ones.
func (l *liveness) text(s string, table ir.Op) {
	for i := 0; i < len(s); {
		switch s[i] {
		case '"':
			i = endOfString(s, i)
		case '@':
			end := endOfName(s, i+1)
			for strings.HasPrefix(s[end:], "::@") {
				end = endOfName(s, end+3)
			}
			if ref, err := table.Context().ParseAttr(s[i:end]); err == nil {
				l.attr(ref, table)
			}
			i = end
		default:
			i++
		}
	}
}

func endOfString(s string, quote int) int {
	for i := quote + 1; i < len(s); i++ {
		if s[i] == '"' {
			return i + 1
		} else if s[i] == '\\' {
			i++
		}
	}
	return len(s)
}

func endOfName(s string, start int) int {
	if strings.HasPrefix(s[start:], `"`) {
		return endOfString(s, start)
	}
	return len(s) - len(strings.TrimLeft(s[start:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."))
}
