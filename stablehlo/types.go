package stablehlo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// A TokenType is !stablehlo.token, whose values order side effects.
type TokenType struct{ ir.TypeBase }

// NewTokenType returns the type !stablehlo.token.
func NewTokenType(c *ir.Context) *TokenType { return ir.InternType(c, &TokenType{}) }

// Print implements [ir.Type].
func (*TokenType) Print(p *ir.Printer) { p.Text("!stablehlo.token") }

// A FutureType is !stablehlo.future<T>: the results of an op that has been started.
type FutureType struct {
	ir.TypeBase
	elems []ir.Type
}

// NewFutureType returns the future of values of the given types.
func NewFutureType(c *ir.Context, elems []ir.Type) *FutureType {
	return ir.InternType(c, &FutureType{elems: slices.Clone(elems)})
}

// Elems lists the types of the values to come.
func (t *FutureType) Elems() []ir.Type { return t.elems }

// Print implements [ir.Type].
func (t *FutureType) Print(p *ir.Printer) { p.Text("!stablehlo.future<").Types(t.elems).Text(">") }

// isBuffer reports whether t is a memref of known rank, which only custom calls read and write.
func isBuffer(t ir.Type) bool {
	buffer, ok := t.(*ir.MemRefType)
	return ok && buffer.Ranked() && spec.ClassOf(buffer.Elem())&spec.Plain != 0
}

func parseType(p *ir.Parser, mnemonic string) ir.Type {
	switch mnemonic {
	case "token":
		return NewTokenType(p.Context())
	case "future":
		var elems []ir.Type
		p.List("<", ">", func() {
			pos, t := p.Pos(), p.Type()
			if tensor, ok := t.(*ir.TensorType); !ok || !tensor.Ranked() {
				p.FailAt(pos, "a future holds ranked tensors, not %s", t)
			}
			elems = append(elems, t)
		})
		return NewFutureType(p.Context(), elems)
	}
	return nil
}

func is[T ir.Type](t ir.Type) bool {
	_, ok := t.(T)
	return ok
}
