package stablehlo

import "github.com/shardwright/shardwright/dialect/ir"

// Shardings is how rewrites of StableHLO keep shardings without knowing their
// dialect, which offers it as an extension. A nil attribute means no sharding.
type Shardings interface {
	ir.Extension
	// AttrNames names the attribute that holds the shardings of an op's results, and the one that holds its sharding rule.
	AttrNames() (sharding, rule string)
	// Of returns the sharding of v.
	Of(v ir.Value) ir.Attr
	// Set gives each result of op a sharding.
	Set(op ir.Op, results ...ir.Attr)
	// Partial reports whether the devices' parts of v have yet to be combined.
	Partial(v ir.Value) bool
	// PartialAs returns the sharding of v, partial only where other is too.
	PartialAs(v ir.Value, other ir.Attr) ir.Attr
	// Project returns a sharding whose dimension i is as dimension dims[i] of v, or whole if that is negative.
	Project(v ir.Value, dims []int) ir.Attr
}

// ShardingsOf returns what a dialect of c offers. If none does, no value has a sharding.
func ShardingsOf(c *ir.Context) Shardings {
	for s := range ir.Extensions[Shardings](c.Registry()) {
		return s
	}
	return unsharded{}
}

type unsharded struct{}

func (unsharded) ExtendsDialect()                     {}
func (unsharded) AttrNames() (sharding, rule string)  { return "", "" }
func (unsharded) Of(ir.Value) ir.Attr                 { return nil }
func (unsharded) Set(ir.Op, ...ir.Attr)               {}
func (unsharded) Partial(ir.Value) bool               { return false }
func (unsharded) PartialAs(ir.Value, ir.Attr) ir.Attr { return nil }
func (unsharded) Project(ir.Value, []int) ir.Attr     { return nil }
