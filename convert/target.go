package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A Target says which ops may remain. Each key is the name of an op, the name of
// a dialect, or "" for every other op, and the most specific one holds. An op
// that no key covers is converted if a pattern applies, and only [Partial] lets it remain.
// The drivers refuse the name of an op that its dialect lacks.
type Target map[string]Legality

// A Legality reports whether an op may remain as it is.
type Legality func(op ir.Op) bool

// Legal is the Legality of ops that may always remain.
func Legal(ir.Op) bool { return true }

// Illegal is the Legality of ops that may never remain.
func Illegal(ir.Op) bool { return false }

// check refuses a key that could never apply, for a slip in its spelling.
func (t Target) check(c *ir.Context) error {
	var dialects []string
	for _, d := range c.Registry().Dialects() {
		dialects = append(dialects, d.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(t)) {
		if err := c.Registry().CheckOpName(key); err != nil {
			return fmt.Errorf("the conversion's target: %w", err)
		}
		// A target may well name a dialect that is not registered, and short names are near each other.
		if near := ir.Nearest(key, slices.Values(dialects)); near != "" && near != key && len(near) > 4 && !c.AllowUnregistered {
			return fmt.Errorf("the conversion's target: unknown dialect %q; did you mean %q?", key, near)
		}
	}
	return nil
}

// rule returns the entry that covers the named op, or nil.
func (t Target) rule(op string) Legality {
	dialect, _, _ := strings.Cut(op, ".")
	for _, key := range []string{op, dialect, ""} {
		if rule := t[key]; rule != nil {
			return rule
		}
	}
	return nil
}

// A TypeConverter gives the types of the values that v, of type t, becomes: nil
// to keep it, and an empty slice to drop it. v is the zero Value for a type that
// only a function's signature holds. The driver does not modify the result.
type TypeConverter func(t ir.Type, v ir.Value) ([]ir.Type, error)

// changes returns what t becomes, or nil if it stays.
func (convert TypeConverter) changes(t ir.Type, v ir.Value) ([]ir.Type, error) {
	if convert == nil {
		return nil, nil
	}
	types, err := convert(t, v)
	if err != nil || len(types) == 1 && types[0] == t {
		return nil, err
	}
	return types, nil
}

// Legal is the [Legality] of ops whose operands, results, block arguments and
// function signature all keep their types.
func (convert TypeConverter) Legal(op ir.Op) bool {
	legal := true
	check := func(t ir.Type, v ir.Value) {
		types, err := convert.changes(t, v)
		legal = legal && types == nil && err == nil
	}
	values := append(op.Operands(), op.Results()...)
	for _, r := range op.Regions() {
		for _, b := range r.Blocks() {
			values = append(values, b.Args()...)
		}
	}
	for _, v := range values {
		check(v.Type(), v)
	}
	if f, ok := ir.As[fn.FuncOp](op); ok {
		for _, t := range f.Type().Results() {
			check(t, ir.Value{})
		}
		if !f.Entry().Valid() {
			for _, t := range f.Type().Inputs() {
				check(t, ir.Value{})
			}
		}
	}
	return legal
}
