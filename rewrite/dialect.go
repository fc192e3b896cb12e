package rewrite

import "github.com/shardwright/shardwright/dialect/ir"

// Canonicalizations is an extension by which a dialect brings its own patterns to the canonicalize pass.
type Canonicalizations func() []Pattern

// ExtendsDialect implements [ir.Extension].
func (Canonicalizations) ExtendsDialect() {}

// Canonical lists the patterns that the dialects of reg bring.
func Canonical(reg *ir.Registry) (patterns []Pattern) {
	for list := range ir.Extensions[Canonicalizations](reg) {
		patterns = append(patterns, list()...)
	}
	return patterns
}

// A Jump is an extension that builds an unconditional branch. [Inline] needs one for functions of several blocks.
type Jump func(b *ir.Builder, to ir.Block, args []ir.Value)

// ExtendsDialect implements [ir.Extension].
func (Jump) ExtendsDialect() {}
