package ir

import (
	"io"
	"runtime"
	"slices"
	"strings"
)

// PrintOptions choose among the printed forms.
type PrintOptions struct {
	// Generic prints every op in the generic form, which needs no dialect to read,
	// and which is safe for IR that does not verify.
	Generic bool
	// Locations prints the location of each op and argument.
	Locations bool
	// LocalScope writes locations, affine maps and the like in place, not through aliases.
	LocalScope bool
	// Elide leaves out the data of constants with more than ElideAbove elements, splats aside.
	Elide      bool
	ElideAbove int64
}

// Print writes the module as MLIR would, with a final newline.
func (m *Module) Print(w io.Writer, opts PrintOptions) error { return m.Op().Fprint(w, opts) }

// String returns the printed module.
func (m *Module) String() string { return m.Op().text(PrintOptions{}) }

// String returns op with its regions, with values named as in the whole module.
func (op Op) String() string {
	if !op.Valid() {
		return "<<no op>>"
	}
	return strings.TrimSuffix(op.text(PrintOptions{}), "\n")
}

// text falls back on the generic form, since String is what one debugs broken IR with.
func (op Op) text(opts PrintOptions) string {
	var out strings.Builder
	if err := op.Fprint(&out, opts); err != nil && !opts.Generic {
		return op.text(PrintOptions{Generic: true})
	}
	return out.String()
}

// Fprint writes op with its regions, the aliases and resources that they use, and a final newline.
func (op Op) Fprint(w io.Writer, opts PrintOptions) (err error) {
	if op.m.refused != nil && !opts.Generic {
		return op.m.refused
	}
	defer op.recoverHook(&err)
	p := &Printer{w: w, opts: opts, names: nameValues(op, opts.Generic), defaultDialect: builtinName}
	if opts.Locations {
		p.locs = aliasLocs(op, opts.LocalScope)
	}
	if op.m.ctx.aliased {
		p.defineAliases(op)
	}
	if opts.Locations {
		p.locs.define(p, true)
	}
	p.concurrent = runtime.GOMAXPROCS(0) > 1 && p.aliases == nil // printing a distinct attribute gives it a number
	p.op(op)
	p.Text("\n")
	if opts.Locations {
		p.locs.define(p, false)
	}
	p.resources()
	p.flush(0)
	return p.err
}

// op writes op with its results and location.
func (p *Printer) op(op Op) {
	if p.aliases != nil && p.aliases.rehearsing && p.rehearseOp(op) {
		return
	}
	p.resultNames(op)
	p.templated(op)
	if p.locs != nil {
		p.Text(" loc(")
		if l := p.locs.of(op.Loc()); !p.locs.print(p, l) {
			l.printBody(p, nil)
		}
		p.Text(")")
	}
}

// opBody writes an op from its name up to its location.
func (p *Printer) opBody(op Op) {
	def := op.Def()
	outer := p.defaultDialect
	p.defaultDialect = def.DefaultDialect
	if def.Print == nil || p.opts.Generic {
		p.genericOp(op)
	} else {
		name := def.Name
		if n := len(outer); n > 0 && strings.HasPrefix(name, outer) && strings.LastIndexByte(name, '.') == n {
			name = name[n+1:]
		}
		def.Print(p.Text(name), op)
	}
	p.defaultDialect = outer
}

func (p *Printer) genericOp(op Op) {
	p.Quoted(op.Name()).Text("(").Operands(op, 0, op.NumOperands()).Text(")")
	if successors := op.Successors(); len(successors) > 0 {
		p.Text("[")
		for i, b := range successors {
			p.Comma(i).Successor(b)
		}
		p.Text("]")
	}
	if whole := op.Props().Get(WholeProps); whole != nil {
		p.Text(" <").Attr(whole).Text(">")
	} else if props := op.Props(); len(props.entries) > 0 {
		p.Text(" <").Attr(props).Text(">")
	}
	if op.NumRegions() > 0 {
		p.Text(" (")
		for i := range op.NumRegions() {
			p.Comma(i).Region(op.Region(i), true)
		}
		p.Text(")")
	}
	if attrs := op.Attrs(); len(attrs.entries) > 0 {
		p.Text(" ").Attr(attrs)
	}
	p.Text(" : ").Signature(op)
}

// Operands writes op's operands from start up to end, separated by commas.
func (p *Printer) Operands(op Op, start, end int) *Printer {
	for i := start; i < end; i++ {
		p.Comma(i - start).Value(op.Operand(i))
	}
	return p
}

// Argument writes %name: TYPE for a block's argument, and then its location if those are printed.
func (p *Printer) Argument(arg Value) *Printer {
	return p.Value(arg).Text(": ").Type(arg.Type()).ArgumentLoc(arg)
}

// ArgumentLoc writes " loc(...)" for a block's argument if locations are printed.
func (p *Printer) ArgumentLoc(arg Value) *Printer {
	if p.locs != nil {
		p.locs.of(arg.Loc()).printBody(p.Text(" loc("), p.locs)
		p.Text(")")
	}
	return p
}

// Region writes {...}. Unless entryArgs is set, it leaves the arguments of the
// entry block to the op's own syntax.
func (p *Printer) Region(r Region, entryArgs bool) *Printer { return p.region(r, entryArgs, Op{}) }

// OpenRegion writes a region of one block without its arguments. It leaves out a
// terminator that has neither operands nor attributes, for the op's Parse to put back.
func (p *Printer) OpenRegion(r Region) *Printer {
	if last := r.Entry().Last(); last.NumOperands() == 0 && len(last.Attrs().entries) == 0 {
		return p.region(r, false, last)
	}
	return p.Region(r, false)
}

func (p *Printer) region(r Region, entryArgs bool, implied Op) *Printer {
	p.Text("{")
	var preds [][]int
	if r.NumBlocks() > 1 {
		preds = newFlowGraph(r).preds
	}
	for i := range r.NumBlocks() {
		b := r.Block(i)
		if i > 0 || entryArgs && (b.NumArgs() > 0 || !b.First().Valid()) {
			p.blockHeader(b)
		}
		if i > 0 {
			p.predecessors(preds[i])
		}
		p.indent++
		p.ops(b, implied)
		p.indent--
	}
	return p.Newline().Text("}")
}

func (p *Printer) blockHeader(b Block) {
	p.Newline().Successor(b)
	if b.NumArgs() > 0 {
		p.Text("(")
		for i := range b.NumArgs() {
			p.Comma(i).Argument(b.Arg(i))
		}
		p.Text(")")
	}
	p.Text(":")
}

func (p *Printer) predecessors(preds []int) {
	switch len(preds) {
	case 0:
		p.Text("  // no predecessors")
	case 1:
		p.Text("  // pred: ")
	default:
		p.Text("  // ").Int(int64(len(preds))).Text(" preds: ")
	}
	for i, pred := range preds {
		p.Comma(i).Text("^bb").Int(int64(pred))
	}
}

// resources writes the data of the dense_resource attributes that were printed.
func (p *Printer) resources() {
	seen := map[*blob]bool{}
	blobs := slices.DeleteFunc(p.blobs, func(b *blob) bool {
		repeated := seen[b]
		seen[b] = true
		return repeated || b.data == nil
	})
	if len(blobs) == 0 {
		return
	}
	p.Text("\n{-#\n  dialect_resources: {\n    builtin: {")
	for i, b := range blobs {
		if i > 0 {
			p.Text(",")
		}
		p.Text("\n      ").name(b.name).Text(": ").hex(b.data)
	}
	p.Text("\n    }\n  }\n#-}\n")
}
