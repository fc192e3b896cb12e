package ir

import (
	"cmp"
	"slices"
)

// locAliases gives each printed location a name such as #loc3.
type locAliases struct {
	m       *Module
	inPlace bool // it gives no names after all
	order   []*LocAttr
	names   map[*LocAttr]*locAlias
	made    map[Position]*LocAttr // for ops with no written location; not interned, as printing only reads
}

type locAlias struct {
	number int
	early  bool // an argument needs it, so it is defined before the module and not after
}

func aliasLocs(root Op, inPlace bool) *locAliases {
	a := &locAliases{m: root.m, inPlace: inPlace, names: map[*LocAttr]*locAlias{}, made: map[Position]*LocAttr{}}
	a.visitOp(root)
	slices.SortStableFunc(a.order, func(x, y *LocAttr) int { return cmp.Compare(x.depth, y.depth) })
	for i, l := range a.order {
		a.names[l].number = i
	}
	return a
}

// of returns the written location or else, as in MLIR, the place in the input.
func (a *locAliases) of(loc Loc) *LocAttr {
	if written := a.m.Written(loc); written != nil {
		return written
	}
	pos := a.m.Position(loc)
	if a.made[pos] == nil {
		a.made[pos] = &LocAttr{}
		if pos.Line != 0 {
			line, col := int64(pos.Line), int64(pos.Col)
			a.made[pos].locFields = locFields{kind: fileLoc, name: pos.File, span: [4]int64{line, col, line, col}}
		}
	}
	return a.made[pos]
}

func (a *locAliases) visitOp(op Op) {
	a.visit(a.of(op.Loc()), false)
	for _, r := range op.Regions() {
		for _, b := range r.Blocks() {
			for _, arg := range b.Args() {
				a.visit(a.of(arg.Loc()), true)
			}
			for inner := range b.Ops() {
				a.visitOp(inner)
			}
		}
	}
}

func (a *locAliases) visit(l *LocAttr, early bool) {
	alias := a.names[l]
	if alias == nil {
		alias = &locAlias{}
		a.names[l], a.order = alias, append(a.order, l)
	} else if alias.early || !early {
		return
	}
	alias.early = early
	for _, child := range l.children {
		a.visit(child, early)
	}
}

// print writes the alias of l, if it has one. a may be nil.
func (a *locAliases) print(p *Printer, l *LocAttr) bool {
	if a == nil || a.inPlace {
		return false
	}
	if p.Text("#loc"); a.names[l].number > 0 {
		p.Int(int64(a.names[l].number))
	}
	return true
}

func (a *locAliases) define(p *Printer, early bool) {
	for _, l := range a.order {
		if a.names[l].early == early && !a.inPlace {
			a.print(p, l)
			l.printBody(p.Text(" = loc("), a)
			p.Text(")").Newline()
		}
	}
}
