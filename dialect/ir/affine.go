package ir

import (
	"math"
	"slices"
)

// An AffineKind says what an [AffineExpr] is.
type AffineKind uint8

// The leaves, and then the binary operators.
const (
	AffineConst AffineKind = iota
	AffineDim
	AffineSymbol
	AffineAdd
	AffineMul
	AffineFloorDiv
	AffineCeilDiv
	AffineMod
)

var affineOperators = [...]string{AffineAdd: "+", AffineMul: "*", AffineFloorDiv: "floordiv", AffineCeilDiv: "ceildiv", AffineMod: "mod"}

// An AffineExpr is an immutable expression over dimensions and symbols, such as
// d0 * 4 + s0. It is kept in the form that MLIR prints, with constants folded and
// moved to the right, since two memref types are the same only if their maps are.
type AffineExpr struct {
	kind        AffineKind
	value       int64
	left, right *AffineExpr
	hasDim      bool
	divisor     int64 // divides every value of the expression; 0 if that is always 0
	depth       int
}

// AffineLeaf returns a constant, or the dimension or symbol of an index.
func AffineLeaf(kind AffineKind, value int64) *AffineExpr {
	e := &AffineExpr{kind: kind, value: value, hasDim: kind == AffineDim, divisor: 1}
	if kind == AffineConst {
		e.divisor = value
	}
	return e
}

func affineConst(v int64) *AffineExpr { return AffineLeaf(AffineConst, v) }

// Kind says what e is.
func (e *AffineExpr) Kind() AffineKind { return e.kind }

// Value is that of a constant, or the index of a dimension or symbol.
func (e *AffineExpr) Value() int64 { return e.value }

// Operands are those of a binary operator, and nil for a leaf.
func (e *AffineExpr) Operands() (left, right *AffineExpr) { return e.left, e.right }

func (e *AffineExpr) equal(o *AffineExpr) bool {
	return e.kind == o.kind && e.value == o.value && e.depth == o.depth && (e.left == nil || e.right.equal(o.right) && e.left.equal(o.left))
}

// split returns x and c if e is "x KIND c" for a constant c.
func (e *AffineExpr) split(kind AffineKind) (x *AffineExpr, c int64, ok bool) {
	if e.kind == kind && e.right.kind == AffineConst {
		return e.left, e.right.value, true
	}
	return e, 1, false
}

// AffineBinary returns left KIND right, simplified.
func AffineBinary(kind AffineKind, left, right *AffineExpr) *AffineExpr {
	if left.kind == AffineConst && right.kind == AffineConst {
		if v, ok := kind.apply(left.value, right.value); ok {
			return affineConst(v)
		}
	} else if e := kind.simplify(left, right); e != nil {
		return e
	}
	e := &AffineExpr{kind: kind, left: left, right: right, hasDim: left.hasDim || right.hasDim, divisor: 1, depth: 1 + max(left.depth, right.depth)}
	switch a, b := left.divisor, right.divisor; kind {
	case AffineAdd, AffineMod:
		for b != 0 {
			a, b = b, a%b
		}
		e.divisor = a
	case AffineMul:
		if product, ok := kind.apply(a, b); ok {
			e.divisor = product
		}
	default:
		if right.kind == AffineConst && b != 0 && a%b == 0 {
			e.divisor = a / b
		}
	}
	return e
}

// apply fails on overflow, and where the operator is not defined.
func (k AffineKind) apply(a, b int64) (_ int64, ok bool) {
	switch {
	case k == AffineAdd:
		return a + b, (a+b > a) == (b > 0)
	case k == AffineMul:
		return a * b, a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64)
	case b == 0 || k == AffineMod && b < 0 || a == math.MinInt64 && b == -1:
		return 0, false
	}
	quotient, rest := a/b, a%b
	if rest != 0 && (rest < 0) != (b < 0) {
		quotient, rest = quotient-1, rest+b
	}
	if k == AffineMod {
		return rest, true
	}
	if k == AffineCeilDiv && rest != 0 {
		quotient++
	}
	return quotient, true
}

// simplify returns nil if no rule applies. Not both operands are constants.
func (k AffineKind) simplify(left, right *AffineExpr) *AffineExpr {
	if k != AffineAdd && k != AffineMul {
		if right.kind != AffineConst || right.value == 0 || k == AffineMod && right.value < 0 {
			return nil
		}
		return k.simplifyDivision(left, right)
	}
	x, c, endsInConstant := left.split(k)
	switch constant := right.kind == AffineConst; {
	case k == AffineMul && left.hasDim && right.hasDim:
		return nil
	case left.kind == AffineConst || !left.hasDim && right.hasDim:
		return AffineBinary(k, right, left)
	case constant && (k == AffineAdd && right.value == 0 || k == AffineMul && right.value == 1):
		return left
	case constant && right.value == 0:
		return right
	case constant && endsInConstant:
		if v, ok := k.apply(c, right.value); ok {
			return AffineBinary(k, x, affineConst(v))
		}
		return nil
	}
	if k == AffineAdd {
		a, m, _ := left.split(AffineMul)
		b, n, _ := right.split(AffineMul)
		if sum, ok := k.apply(m, n); ok && a.equal(b) {
			return AffineBinary(AffineMul, a, affineConst(sum))
		}
		if q := remainderBy(left, right); q != nil && !endsInConstant {
			return AffineBinary(AffineMod, left, q)
		}
	}
	if endsInConstant {
		return AffineBinary(k, AffineBinary(k, x, right), left.right)
	}
	return nil
}

// remainderBy returns q if term is -(x floordiv q) * q, and nil otherwise.
func remainderBy(x, term *AffineExpr) *AffineExpr {
	product, c, ok := term.split(AffineMul)
	if !ok {
		return nil
	}
	quotient, q := product, affineConst(-c)
	if c == -1 && product.kind == AffineMul {
		quotient, q = product.left, product.right
	}
	if quotient.kind == AffineFloorDiv && quotient.right.equal(q) && quotient.left.equal(x) && (q.kind != AffineConst || q.value > 0) {
		return q
	}
	return nil
}

func (k AffineKind) simplifyDivision(left, right *AffineExpr) *AffineExpr {
	n := right.value
	divides := func(e *AffineExpr) bool { return e.divisor%n == 0 }
	if k == AffineMod {
		switch x, c, isMod := left.split(AffineMod); {
		case divides(left):
			return affineConst(0)
		case left.kind == AffineAdd && divides(left.left):
			return AffineBinary(k, left.right, right)
		case left.kind == AffineAdd && divides(left.right):
			return AffineBinary(k, left.left, right)
		case isMod && c > 0 && c%n == 0:
			return AffineBinary(k, x, right)
		}
		return nil
	}
	switch x, c, isMul := left.split(AffineMul); {
	case n == 1:
		return left
	case isMul && c%n == 0:
		return AffineBinary(AffineMul, x, affineConst(c/n))
	case k == AffineFloorDiv && left.kind == AffineAdd && (divides(left.left) || divides(left.right)):
		return AffineBinary(AffineAdd, AffineBinary(k, left.left, right), AffineBinary(k, left.right, right))
	}
	return nil
}

// Eval gives the value of e. It fails on overflow, on a division by zero and on an index out of range.
func (e *AffineExpr) Eval(dims, symbols []int64) (_ int64, ok bool) {
	switch e.kind {
	case AffineConst:
		return e.value, true
	case AffineSymbol:
		dims = symbols
		fallthrough
	case AffineDim:
		if uint64(e.value) >= uint64(len(dims)) {
			return 0, false
		}
		return dims[e.value], true
	}
	a, okA := e.left.Eval(dims, symbols)
	b, okB := e.right.Eval(dims, symbols)
	v, ok := e.kind.apply(a, b)
	return v, ok && okA && okB
}

// print puts a binary expression in brackets if it is an operand of a tighter operator.
func (e *AffineExpr) print(p *Printer, tight bool) {
	if e.left == nil {
		p.Text([...]string{AffineDim: "d", AffineSymbol: "s"}[e.kind]).Int(e.value)
		return
	}
	if tight {
		p.Text("(")
		defer p.Text(")")
	}
	if x, c, ok := e.split(AffineMul); ok && c == -1 {
		x.print(p.Text("-"), true)
		return
	}
	e.left.print(p, e.kind != AffineAdd)
	switch x, c, _ := e.right.split(AffineMul); {
	case e.kind != AffineAdd:
		e.right.print(p.Text(" "+affineOperators[e.kind]+" "), true)
	case c == -1:
		x.print(p.Text(" - "), x.kind == AffineAdd)
	case c < 0 && c != math.MinInt64:
		x.print(p.Text(" - "), true)
		p.Text(" * ").Int(-c)
	case x.kind == AffineConst && x.value < 0 && x.value != math.MinInt64 && x == e.right:
		p.Text(" - ").Int(-x.value)
	default:
		e.right.print(p.Text(" + "), false)
	}
}

// affineInputs are the dimensions and symbols of a map or a set.
type affineInputs struct{ dims, symbols int }

// NumDims counts the dimensions.
func (in affineInputs) NumDims() int { return in.dims }

// NumSymbols counts the symbols.
func (in affineInputs) NumSymbols() int { return in.symbols }

func (in affineInputs) print(p *Printer) *Printer {
	names := func(open, letter string, n int, close string) {
		p.Text(open)
		for i := range n {
			p.Comma(i).Text(letter).Int(int64(i))
		}
		p.Text(close)
	}
	if names("(", "d", in.dims, ")"); in.symbols > 0 {
		names("[", "s", in.symbols, "]")
	}
	return p
}

// An AffineMapAttr is affine_map<(d0, d1)[s0] -> (d0 + s0, d1)>.
type AffineMapAttr struct {
	AttrBase
	affineInputs
	results []*AffineExpr
}

// AffineMapAttr returns the map from dims dimensions and symbols symbols to results.
func (c *Context) AffineMapAttr(dims, symbols int, results []*AffineExpr) *AffineMapAttr {
	a := &AffineMapAttr{affineInputs: affineInputs{dims, symbols}, results: slices.Clone(results)}
	a.takeAlias(c)
	return InternAttr(c, a)
}

// Results lists the expressions.
func (a *AffineMapAttr) Results() []*AffineExpr { return a.results }

// Identity reports whether the results are the dimensions, in order.
func (a *AffineMapAttr) Identity() bool {
	for i, e := range a.results {
		if e.kind != AffineDim || e.value != int64(i) {
			return false
		}
	}
	return len(a.results) == a.dims
}

// Print implements [Attr].
func (a *AffineMapAttr) Print(p *Printer) {
	a.print(p.Text("affine_map<")).Text(" -> (")
	for i, e := range a.results {
		e.print(p.Comma(i), false)
	}
	p.Text(")>")
}

// An AffineConstraint says that Expr is at least 0, or that it is 0.
type AffineConstraint struct {
	Expr  *AffineExpr
	Equal bool
}

// An AffineSetAttr is affine_set<(d0)[s0] : (d0 - 1 >= 0, s0 == 0)>.
type AffineSetAttr struct {
	AttrBase
	affineInputs
	constraints []AffineConstraint
}

// AffineSetAttr returns the set of points that meet all the constraints.
func (c *Context) AffineSetAttr(dims, symbols int, constraints []AffineConstraint) *AffineSetAttr {
	if len(constraints) == 0 {
		constraints = []AffineConstraint{{affineConst(0), true}}
	}
	a := &AffineSetAttr{affineInputs: affineInputs{dims, symbols}, constraints: slices.Clone(constraints)}
	a.takeAlias(c)
	return InternAttr(c, a)
}

// Constraints lists at least one.
func (a *AffineSetAttr) Constraints() []AffineConstraint { return a.constraints }

// Print implements [Attr].
func (a *AffineSetAttr) Print(p *Printer) {
	a.print(p.Text("affine_set<")).Text(" : (")
	for i, c := range a.constraints {
		if c.Expr.print(p.Comma(i), false); c.Equal {
			p.Text(" == 0")
		} else {
			p.Text(" >= 0")
		}
	}
	p.Text(")>")
}
