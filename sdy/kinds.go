package sdy

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
)

// kinds are the sets of types and attributes that the op table speaks of.
type kinds struct {
	tensor, ranked *ir.TypeKind

	mesh, sharding, perValue                *ir.AttrKind
	axisList, axesPerDim, moves, manualAxes *ir.AttrKind
	reduction, direction, elements          *ir.AttrKind
}

// elements is a dense attribute or a resource.
type elements interface{ Type() *ir.TensorType }

func newKinds() *kinds {
	return &kinds{
		tensor: &ir.TypeKind{Name: "a tensor", Match: func(t ir.Type) bool { _, ok := t.(*ir.TensorType); return ok }},
		ranked: &ir.TypeKind{Name: "a ranked tensor", Match: func(t ir.Type) bool {
			tensor, ok := t.(*ir.TensorType)
			return ok && tensor.Ranked()
		}},
		mesh:       shortKind(meshHead, "", parseMesh),
		sharding:   shortKind(shardingHead, "", parseSharding),
		perValue:   shortKind(perValueHead, ">", parsePerValue),
		axisList:   shortKind(axisListHead, ">", parseAxisList),
		axesPerDim: shortKind(axesPerDimHead, ">", parseAxesPerDim),
		moves:      shortKind(movesHead, ">", parseMoves),
		manualAxes: shortKind(manualAxesHead, ">", parseManualAxes),
		reduction:  enumKind(reductionKeywords[:]),
		direction:  enumKind([]string{0: "NONE", Forward: "FORWARD", Backward: "BACKWARD", Forward | Backward: "BOTH"}),
		elements:   &ir.AttrKind{Name: "the elements of a tensor", Match: func(a ir.Attr) bool { _, ok := a.(elements); return ok }},
	}
}

// shortKind is the kind of T, whose short form is its full one less head and tail.
func shortKind[T ir.Attr](head, tail string, parse func(*ir.Parser) T) *ir.AttrKind {
	k := ir.KindOf[T]("a " + head + "..." + tail)
	k.Parse = func(p *ir.Parser) ir.Attr {
		if p.Peek("#") {
			return p.Attr()
		}
		return parse(p)
	}
	k.Print = func(p *ir.Printer, a ir.Attr) {
		text := a.String()
		p.Text(text[len(head) : len(text)-len(tail)])
	}
	return k
}

// enumKind is the kind of the i32 indices into keywords, which are their short form.
func enumKind(keywords []string) *ir.AttrKind {
	choice, i32 := "one of "+strings.Join(keywords, ", "), ir.IntKind(32)
	return &ir.AttrKind{
		Name: "the index, as an i32, of " + choice,
		Match: func(a ir.Attr) bool {
			return i32.Match(a) && uint64(a.(*ir.IntAttr).Value()) < uint64(len(keywords))
		},
		Parse: func(p *ir.Parser) ir.Attr {
			i, ok := acceptOneOf(p, keywords)
			if !ok {
				p.Expected(choice)
			}
			return enumAttr(p.Context(), i)
		},
		Print: func(p *ir.Printer, a ir.Attr) { p.Text(keywords[a.(*ir.IntAttr).Value()]) },
	}
}

func enumAttr(c *ir.Context, i int) ir.Attr { return c.IntAttr(c.IntType(32), int64(i)) }

// acceptOneOf consumes one of keywords, if it comes next, and returns its index.
func acceptOneOf(p *ir.Parser, keywords []string) (int, bool) {
	i := slices.Index(keywords, p.PeekKeyword())
	if i < 0 {
		return 0, false
	}
	p.Keyword()
	return i, true
}

func directives() map[string]format.Directive {
	return map[string]format.Directive{
		// A written "sum" is kept, because a reduction without a keyword takes the
		// combiner of the op that made the partial values.
		"Reduction": {
			Parse: func(p *ir.Parser, slots []format.Slot) {
				if i, ok := acceptOneOf(p, reductionKeywords[:]); ok {
					slots[0].Attr = enumAttr(p.Context(), i)
				}
			},
			Print: func(p *ir.Printer, args format.Args) {
				if args.Attr(0) != nil {
					p.Text(" ").Text(reductionOf(args.Op).String())
				}
			},
		},
		"Body": {
			Parse: func(p *ir.Parser, slots []format.Slot) {
				var args []ir.Argument
				p.List("(", ")", func() { args = append(args, p.Argument()) })
				slots[0].Regions = append(slots[0].Regions, p.Region(args))
			},
			Print: func(p *ir.Printer, args format.Args) {
				body := args.Region(0)
				p.Text("(")
				for i, arg := range body.Entry().Args() {
					p.Comma(i).Argument(arg)
				}
				p.Text(") ").Region(body, false)
			},
		},
	}
}

// parseConstant also reads the older form, which has the value among the
// attributes: () {value = ...} : () -> TYPE.
func parseConstant(p *ir.Parser, s *ir.OpState) {
	if !p.Accept("(") {
		p.AttrDict(s)
		s.Set(valueProp, p.Attr())
		return
	}
	p.Expect(")")
	if p.Accept("<") {
		p.AttrDict(s)
		p.Expect(">")
	}
	p.AttrDict(s)
	p.Expect(":", "(", ")", "->")
	s.Types = append(s.Types, p.Type())
}

func printConstant(p *ir.Printer, op ir.Op) {
	p.AttrDict(op, valueProp).Text(" ").Attr(op.Attr(valueProp))
}
