package arith

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A flagSet is the mnemonic of an attribute that holds flags.
type flagSet string

const (
	overflowFlags flagSet = "overflow"
	fastMathFlags flagSet = "fastmath"
)

// spelling gives the flags in order, the word for all of them if there is one, and what goes between two.
func (s flagSet) spelling() (names []string, all, separator string) {
	if s == overflowFlags {
		return []string{"nsw", "nuw"}, "", ", "
	}
	return []string{"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"}, "fast", ","
}

// A FlagsAttr is #arith.overflow<nsw, nuw> or #arith.fastmath<nnan,ninf>.
type FlagsAttr struct {
	ir.AttrBase
	set   flagSet
	flags []string
}

// Has reports whether a flag, such as "nsw", is set.
func (a *FlagsAttr) Has(flag string) bool { return slices.Contains(a.flags, flag) }

// Print implements [ir.Attr].
func (a *FlagsAttr) Print(p *ir.Printer) { a.printBody(p.Text("#arith.").Text(string(a.set))) }

func (a *FlagsAttr) printBody(p *ir.Printer) {
	switch names, all, separator := a.set.spelling(); {
	case len(a.flags) == 0:
		p.Text("<none>")
	case len(a.flags) == len(names) && all != "":
		p.Text("<" + all + ">")
	default:
		p.Text("<" + strings.Join(a.flags, separator) + ">")
	}
}

func (s flagSet) parseBody(p *ir.Parser) ir.Attr {
	names, all, _ := s.spelling()
	var given []string
	p.List("<", ">", func() {
		if word := p.PeekKeyword(); word == "" || word != "none" && word != all && !slices.Contains(names, word) {
			p.Expected("none, " + strings.Join(names, ", "))
		}
		given = append(given, p.Keyword())
	})
	return ir.InternAttr(p.Context(), &FlagsAttr{set: s, flags: slices.DeleteFunc(names, func(name string) bool {
		return !slices.Contains(given, name) && !slices.Contains(given, all)
	})})
}

func parseAttr(p *ir.Parser, mnemonic string) ir.Attr {
	if s := flagSet(mnemonic); s == overflowFlags || s == fastMathFlags {
		return s.parseBody(p)
	}
	return nil
}

func flagsKind(s flagSet) *ir.AttrKind {
	return &ir.AttrKind{
		Name: "#arith." + string(s) + "<...>",
		Match: func(a ir.Attr) bool {
			flags, ok := a.(*FlagsAttr)
			return ok && flags.set == s
		},
		Parse: func(p *ir.Parser) ir.Attr {
			if p.Peek("#") {
				return p.Attr()
			}
			return s.parseBody(p)
		},
		Print: func(p *ir.Printer, a ir.Attr) { a.(*FlagsAttr).printBody(p) },
	}
}

// enumKind is the kind of the integers of a width that index words, which are their short form.
func enumKind(width int, words []string) *ir.AttrKind {
	integer, choices := ir.IntKind(width), "one of "+strings.Join(words, ", ")
	return &ir.AttrKind{
		Name: "the number of " + choices,
		Match: func(a ir.Attr) bool {
			return integer.Match(a) && uint64(a.(*ir.IntAttr).Value()) < uint64(len(words))
		},
		Parse: func(p *ir.Parser) ir.Attr {
			pos, read := p.Pos(), p.Keyword
			if p.Peek(`"`) {
				read = p.Quoted
			}
			word := read()
			i := slices.Index(words, word)
			if i < 0 {
				p.FailAt(pos, "expected %s, found %.40q", choices, word)
			}
			return p.Context().IntAttr(p.Context().IntType(width), int64(i))
		},
		Print: func(p *ir.Printer, a ir.Attr) { p.Text(words[a.(*ir.IntAttr).Value()]) },
	}
}

func roundingModes() []string {
	return []string{"to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"}
}

func directives() map[string]format.Directive {
	modes := roundingModes()
	mode := enumKind(32, modes)
	setTypes := func(slots []format.Slot, t ir.Type) {
		for i := range slots {
			slots[i].Types = append(slots[i].Types, t)
		}
	}
	return map[string]format.Directive{
		"Same": {
			Parse: func(p *ir.Parser, slots []format.Slot) { setTypes(slots, p.Type()) },
			Print: func(p *ir.Printer, args format.Args) { p.Type(args.Type(0)) },
		},
		"Select": { // the condition's type is left out if it is i1
			Parse: func(p *ir.Parser, slots []format.Slot) {
				condition, t := ir.Type(p.Context().IntType(1)), p.Type()
				if p.Accept(",") {
					condition, t = t, p.Type()
				}
				setTypes(slots[:1], condition)
				setTypes(slots[1:], t)
			},
			Print: func(p *ir.Printer, args format.Args) {
				if !ir.IsBool(args.Type(0)) {
					p.Type(args.Type(0)).Text(", ")
				}
				p.Type(args.Type(1))
			},
		},
		"Rounding": {
			Parse: func(p *ir.Parser, slots []format.Slot) {
				if slices.Contains(modes, p.PeekKeyword()) {
					slots[0].Attr = mode.Parse(p)
				}
			},
			Print: func(p *ir.Printer, args format.Args) {
				if a := args.Attr(0); a != nil {
					mode.Print(p.Text(" "), a)
				}
			},
		},
	}
}
