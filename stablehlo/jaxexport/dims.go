package jaxexport

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/shardwright/shardwright/dialect/ir"
)

var errDimSyntax = errors.New("it is not an expression that JAX writes")

// tokens cuts an expression into numbers, symbols, operators, and names of functions with their "(".
func tokens(dim string) []string {
	return strings.Fields(spacer().Replace(dim))
}

var spacer = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("(", "( ", ")", " ) ", ",", " , ", "+", " + ", "-", " - ", "*", " * ", "^", " ^ ")
})

func isSymbol(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return (first == '_' || unicode.IsLetter(first)) && !strings.HasSuffix(token, "(")
}

// Symbols lists, sorted, the variables in the shapes of the arguments.
func (e *Export) Symbols() []string {
	symbols := map[string]bool{}
	var sorted []string
	for _, v := range e.Args {
		for _, dim := range v.Shape {
			for _, token := range tokens(dim) {
				if !symbols[token] && isSymbol(token) {
					symbols[token], sorted = true, append(sorted, token)
				}
			}
		}
	}
	slices.Sort(sorted)
	return sorted
}

// Sizes returns the shape of v for the given values of the symbols.
func (v Value) Sizes(symbols map[string]int64) ([]int64, error) {
	sizes := make([]int64, len(v.Shape))
	for d, dim := range v.Shape {
		e := evaluator{symbols: symbols, tokens: tokens(dim)}
		n := e.sum()
		switch {
		case e.err != nil:
		case len(e.tokens) > 0:
			e.err = errDimSyntax
		case n.Sign() < 0 || !n.IsInt64():
			e.err = fmt.Errorf("it comes to %v", n)
		}
		if e.err != nil {
			return nil, fmt.Errorf("dimension %d of %s has the size %.60s, but %w", d, v.Name, dim, e.err)
		}
		sizes[d] = n.Int64()
	}
	return sizes, nil
}

// An evaluator reads a polynomial such as 2*b^2 - floordiv(n, 4) + 1.
type evaluator struct {
	symbols map[string]int64
	tokens  []string
	depth   int
	err     error
}

func (e *evaluator) fail(err error) *big.Int {
	if e.tokens = nil; e.err == nil {
		e.err = err
	}
	return new(big.Int)
}

func (e *evaluator) accept(token string) bool {
	if len(e.tokens) == 0 || e.tokens[0] != token {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

func (e *evaluator) expect(token string) {
	if !e.accept(token) {
		e.fail(errDimSyntax)
	}
}

func (e *evaluator) sum() *big.Int {
	total := new(big.Int)
	for first := true; ; first = false {
		switch {
		case e.accept("-"):
			total.Sub(total, e.product())
		case e.accept("+") || first:
			total.Add(total, e.product())
		default:
			return total
		}
	}
}

func (e *evaluator) product() *big.Int {
	const maxBits = 256
	total := big.NewInt(1)
	for more := true; more; more = e.accept("*") {
		factor, power := e.factor(), big.NewInt(1)
		if e.accept("^") {
			power = e.factor()
		}
		if power.BitLen() > 8 || total.Mul(total, factor.Exp(factor, power, nil)).BitLen() > maxBits {
			return e.fail(errors.New("it overflows"))
		}
	}
	return total
}

func (e *evaluator) factor() *big.Int {
	if len(e.tokens) == 0 || e.depth > ir.MaxNesting {
		return e.fail(errDimSyntax)
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	if n, err := strconv.ParseInt(token, 10, 64); err == nil {
		return big.NewInt(n)
	} else if n, ok := e.symbols[token]; ok {
		return big.NewInt(n)
	} else if isSymbol(token) {
		return e.fail(fmt.Errorf("%s has no value", token))
	}
	e.depth++
	x := e.sum()
	e.expect(",")
	y := e.sum()
	e.expect(")")
	e.depth--
	switch {
	case token == "max(" && x.Cmp(y) > 0, token == "min(" && x.Cmp(y) < 0:
		return x
	case token == "max(", token == "min(":
		return y
	case token != "floordiv(" && token != "mod(":
		return e.fail(errDimSyntax)
	case y.Sign() == 0:
		return e.fail(errors.New("it divides by zero"))
	}
	// Python rounds a quotient down.
	quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Sign() == -y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		rest.Add(rest, y)
	}
	if token == "mod(" {
		return rest
	}
	return quotient
}
