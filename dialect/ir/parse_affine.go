package ir

import "slices"

// An affineParser reads the expressions of one map or set.
type affineParser struct {
	*Parser
	affineInputs
	leaves map[string]*AffineExpr
}

// startAffine reads from the keyword to the end of the dimensions and symbols.
func (p *Parser) startAffine(keyword string) *affineParser {
	a := &affineParser{Parser: p, leaves: map[string]*AffineExpr{}}
	names := func(open, close string, kind AffineKind, n *int) {
		p.List(open, close, func() {
			pos, name := p.Pos(), p.Keyword()
			if a.leaves[name] != nil {
				p.FailAt(pos, "%s is declared twice", name)
			}
			a.leaves[name] = AffineLeaf(kind, int64(*n))
			*n++
		})
	}
	p.Expect(keyword, "<")
	if names("(", ")", AffineDim, &a.dims); p.Peek("[") {
		names("[", "]", AffineSymbol, &a.symbols)
	}
	return a
}

func (p *Parser) affineMap() Attr {
	a := p.startAffine("affine_map")
	var results []*AffineExpr
	p.Expect("->")
	p.List("(", ")", func() { results = append(results, a.sum()) })
	p.Expect(">")
	return p.ctx.AffineMapAttr(a.dims, a.symbols, results)
}

func (p *Parser) affineSet() Attr {
	a := p.startAffine("affine_set")
	var constraints []AffineConstraint
	p.Expect(":")
	p.List("(", ")", func() { constraints = append(constraints, a.constraint()) })
	p.Expect(">")
	return p.ctx.AffineSetAttr(a.dims, a.symbols, constraints)
}

func negated(e *AffineExpr) *AffineExpr { return AffineBinary(AffineMul, e, affineConst(-1)) }

func (a *affineParser) constraint() AffineConstraint {
	left, relation := a.sum(), a.peek()
	if !a.Accept(">") && !a.Accept("<") && !a.Accept("=") || !a.Accept("=") {
		a.Expected("'>=', '<=' or '=='")
	}
	right := a.sum()
	if relation == '<' {
		left, right = right, left
	}
	return AffineConstraint{AffineBinary(AffineAdd, left, negated(right)), relation == '='}
}

func (a *affineParser) sum() *AffineExpr {
	for e := a.product(); ; a.checkDepth(a.Pos(), e.depth) {
		switch {
		case a.Accept("+"):
			e = AffineBinary(AffineAdd, e, a.product())
		case a.Accept("-"):
			e = AffineBinary(AffineAdd, e, negated(a.product()))
		default:
			return e
		}
	}
}

func (a *affineParser) product() *AffineExpr {
	for e := a.operand(); ; a.checkDepth(a.Pos(), e.depth) {
		pos, i := a.Pos(), slices.IndexFunc(affineOperators[AffineMul:], a.Accept)
		if i < 0 {
			return e
		}
		kind, right := AffineMul+AffineKind(i), a.operand()
		if right.hasDim && (kind != AffineMul || e.hasDim) {
			a.FailAt(pos, "this is not affine: %s needs an operand made of constants and symbols", affineOperators[kind])
		}
		e = AffineBinary(kind, e, right)
	}
}

func (a *affineParser) operand() *AffineExpr {
	a.descend()
	defer func() { a.valueDepth-- }()
	switch {
	case a.Accept("-"):
		return negated(a.operand())
	case a.Accept("("):
		e := a.sum()
		a.Expect(")")
		return e
	case a.PeekNumber():
		return affineConst(a.Int())
	}
	e := a.leaves[a.PeekKeyword()]
	if e == nil {
		a.Expected("a number, or a declared dimension or symbol")
	}
	a.Keyword()
	return e
}
