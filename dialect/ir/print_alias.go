package ir

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
)

// longTuple is the length above which MLIR prints a tuple type through an alias.
const longTuple = 16

// aliases names the types and attributes that are defined above the module: those
// that MLIR gives an alias, such as #map1, and those that an unregistered type or
// attribute mentions by an alias of the input. A rehearsal of the printing finds them.
type aliases struct {
	of         map[printable]*alias // all that the rehearsal has met
	order      []*alias
	distincts  map[*DistinctAttr]int
	rehearsing bool
	deepest    int // among the parts of what is being rehearsed
}

type alias struct {
	value   printable
	name    string // "" if it takes none; until the rehearsal ends, the one that it would like
	defined bool
	kept    bool // the name is the input's
	depth   int  // above that of each alias in it
}

// takeAlias marks a type or attribute whose text depends on the printer's aliases.
func (n *interned) takeAlias(c *Context) { n.aliased, n.volatile, c.aliased = true, true, true }

// aliasStem is the name that MLIR gives x, or "".
func aliasStem(x printable) string {
	switch x := x.(type) {
	case *AffineMapAttr:
		return "#map"
	case *AffineSetAttr:
		return "#set"
	case *DistinctAttr:
		if !x.empty() {
			return "#distinct"
		}
	case *TupleType:
		if len(x.elems) > longTuple {
			return "!tuple"
		}
	}
	return ""
}

// defineAliases finds the aliases of root, and writes their definitions.
func (p *Printer) defineAliases(root Op) {
	a := &aliases{of: map[printable]*alias{}, distincts: map[*DistinctAttr]int{}, rehearsing: true}
	p.aliases = a
	rehearsal := *p
	rehearsal.buf, rehearsal.w = nil, io.Discard
	if p.locs != nil {
		for _, l := range p.locs.order {
			if l.metadata != nil {
				rehearsal.Attr(l.metadata)
			}
		}
	}
	rehearsal.op(root)
	a.rehearsing = false
	slices.SortStableFunc(a.order, func(x, y *alias) int {
		return cmp.Or(cmp.Compare(x.depth, y.depth), strings.Compare(x.stem(), y.stem()))
	})
	a.settleNames(p.locs != nil)
	for _, def := range a.order {
		def.value.Print(p.Text(def.name).Text(" = "))
		p.Newline()
		def.defined = true
	}
}

func (a *alias) stem() string { return strings.TrimRight(a.name, "0123456789") }

// settleNames leaves kept names as they are where it can, and numbers the others.
func (a *aliases) settleNames(locations bool) {
	owner, next := map[string]*alias{}, map[string]int{}
	for _, def := range a.order {
		if locations && def.stem() == "#loc" {
			def.name = "#location"
		} else if def.kept && owner[def.name] == nil {
			owner[def.name] = def
		}
	}
	for _, def := range a.order {
		for stem := def.stem(); owner[def.name] != def; next[stem]++ {
			if def.name = stem; next[stem] > 0 {
				def.name += strconv.Itoa(next[stem])
			}
			if owner[def.name] == nil {
				owner[def.name] = def
			}
		}
	}
}

// aliasedValue writes x, in which aliases may stand.
func (p *Printer) aliasedValue(x printable) *Printer {
	switch a := p.aliases; {
	case a != nil && a.rehearsing && p.opts.LocalScope:
		p.rehearse(x, "")
	case a != nil && a.rehearsing:
		p.rehearse(x, aliasStem(x))
	case a != nil && a.of[x] != nil && a.of[x].defined:
		p.Text(a.of[x].name)
	default:
		x.Print(p)
	}
	return p
}

// keptAlias writes an alias that an unregistered type or attribute mentions.
func (p *Printer) keptAlias(name string, x printable) {
	if a := p.aliases; p.outlining {
		p.parts = append(p.parts, x)
	} else if a == nil {
		p.Text(name)
	} else if !a.rehearsing {
		p.Text(a.of[x].name)
	} else if def := p.rehearse(x, name); !def.kept {
		def.name, def.kept = name, true
	}
}

// rehearse visits what is in x, and gives x an alias unless name is "".
func (p *Printer) rehearse(x printable, name string) *alias {
	a := p.aliases
	def, met := a.of[x]
	if !met {
		def = &alias{value: x}
		a.of[x] = def
	}
	if def.name == "" && name != "" {
		def.name, def.depth, a.order = name, max(def.depth, 1), append(a.order, def)
	}
	if outer := a.deepest; !met && x.base().aliased {
		a.deepest = 0
		if x.Print(p); a.deepest > 0 {
			def.depth = a.deepest + 1
		}
		a.deepest = outer
	}
	a.deepest = max(a.deepest, def.depth)
	return def
}

// rehearseOp reports whether it has done all that the rehearsal needs of op.
func (p *Printer) rehearseOp(op Op) (done bool) {
	var room [8]Type
	types := op.appendTypes(room[:0])
	if op.Def().Print != nil && !p.opts.Generic {
		return op.NumRegions() == 0 && !op.Props().aliased && !op.Attrs().aliased && len(op.m.successors[op.d.id]) == 0 &&
			!slices.ContainsFunc(types, func(t Type) bool { return t.base().aliased })
	}
	// In MLIR's order, which decides the numbers.
	for _, r := range op.Regions() {
		p.Region(r, true)
	}
	p.Types(types)
	entries := slices.Concat(op.Props().entries, op.Attrs().entries)
	sortEntries(entries)
	p.entries(entries)
	return true
}

// distinctNumber counts from 0 in the order of printing. a may be nil.
func (a *aliases) distinctNumber(d *DistinctAttr) int {
	if a == nil {
		return d.ID()
	}
	if _, ok := a.distincts[d]; !ok && !a.rehearsing {
		a.distincts[d] = len(a.distincts)
	}
	return a.distincts[d]
}
