package sdy

import "github.com/shardwright/shardwright/dialect/ir"

// Equal reports whether m and other print alike. Either may be nil, or of another Context.
func (m *Mesh) Equal(other *Mesh) bool { return equal(m, other) }

// Equal reports whether s and other print alike. Either may be nil, or of another Context.
func (s *Sharding) Equal(other *Sharding) bool { return equal(s, other) }

// Equal reports whether a and other print alike. Either may be nil, or of another Context.
func (a *PerValue) Equal(other *PerValue) bool { return equal(a, other) }

// Equal reports whether r and other print alike. Either may be nil, or of another Context.
func (r *OpShardingRule) Equal(other *OpShardingRule) bool { return equal(r, other) }

// equal accepts nil, unlike [ir.AttrBase.Equal], because nil stands for an absent
// sharding or mesh and cmp.Diff calls Equal on it.
func equal[T interface {
	comparable
	ir.Attr
}](a, b T) bool {
	var none T
	return a == b || a != none && b != none && a.String() == b.String()
}
