// Package syntax holds what the StableHLO dialects share for writing op rows,
// and for reading and printing attributes.
package syntax

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Field is a member of a record such as <a = [1], b = 2>. It points to a list or to an integer.
type Field struct {
	Name string
	List *[]int64
	Int  *int64
}

// ParseRecord reads "name = value" entries, in any order and each at most once,
// and the closing ">". It calls value after each "=", and returns which names it saw.
func ParseRecord(p *ir.Parser, names []string, value func(i int)) (seen []bool) {
	seen = make([]bool, len(names))
	for !p.Accept(">") {
		value(ParseKey(p, names, seen))
		if !p.Accept(",") && !p.Peek(">") {
			p.Expected("',' or '>'")
		}
	}
	return seen
}

// ParseKey reads "name =" for one of the names that is not yet seen, and returns its index.
func ParseKey(p *ir.Parser, names []string, seen []bool) int {
	pos := p.Pos()
	i := ParseChoice(p, names)
	if seen[i] {
		p.FailAt(pos, "%s is given twice", names[i])
	}
	seen[i] = true
	p.Expect("=")
	return i
}

// ParseAll reads <name = value, ...>, in which each of the first required names must occur.
func ParseAll(p *ir.Parser, names []string, required int, value func(i int)) {
	pos := p.Pos()
	p.Expect("<")
	if i := slices.Index(ParseRecord(p, names, value)[:required], false); i >= 0 {
		p.FailAt(pos, "%s is missing", names[i])
	}
}

// ParseChoice reads one of the keywords, and returns its index.
func ParseChoice(p *ir.Parser, keywords []string) int {
	i := slices.Index(keywords, p.PeekKeyword())
	if i < 0 {
		choices := "one of " + strings.Join(keywords, ", ")
		if word := p.PeekKeyword(); word != "" {
			p.Failf("expected %s, found %q", choices, word)
		}
		p.Expected(choices)
	}
	p.Keyword()
	return i
}

// ParseFields reads fields and the closing ">". If all is set, none may be missing.
func ParseFields(p *ir.Parser, fields []Field, all bool) {
	pos, names := p.Pos(), make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	seen := ParseRecord(p, names, func(i int) {
		if f := fields[i]; f.List != nil {
			*f.List = p.Ints()
		} else {
			*f.Int = p.Int()
		}
	})
	if i := slices.Index(seen, false); all && i >= 0 {
		p.FailAt(pos, "%s is missing", names[i])
	}
}

// PrintFields writes fields and the closing ">". Unless all is set, it leaves out the empty and the zero.
func PrintFields(p *ir.Printer, fields []Field, all bool) {
	n := 0
	for _, f := range fields {
		switch {
		case f.List != nil && (all || len(*f.List) > 0):
			p.Comma(n).Text(f.Name).Text(" = ").Ints(*f.List)
		case f.Int != nil && (all || *f.Int != 0):
			p.Comma(n).Text(f.Name).Text(" = ").Int(*f.Int)
		default:
			continue
		}
		n++
	}
	p.Text(">")
}

// CloneFields gives each list storage of its own.
func CloneFields(fields []Field) {
	for _, f := range fields {
		if f.List != nil {
			*f.List = slices.Clip(append([]int64(nil), *f.List...))
		}
	}
}
