// Package spec holds the vocabulary of the StableHLO specification that its
// dialects share: classes of types, compatibility of shapes, and the checks
// that many constraints repeat.
package spec

import (
	"fmt"
	"slices"
	"strings"
)

// Errorf reports a broken constraint. label is its name among the op's in the
// specification, such as "C3", or "" if it has none there.
func Errorf(label, format string, args ...any) error {
	if label == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s (constraint %s)", fmt.Sprintf(format, args...), label)
}

// Rule names the constraints on an op's results, for [ir.OpDef.ResultRule].
func Rule(labels ...string) string { return "constraint " + strings.Join(labels, " or ") }

// List spells integers as the IR does.
func List(values []int64) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

// Require reports a broken constraint unless ok. The message is fixed, so that a check that holds costs nothing.
func Require(label string, ok bool, message string) error {
	if !ok {
		return Errorf(label, "%s", message)
	}
	return nil
}

// Len demands that the named list has n entries.
func Len[T any](label, name string, list []T, n int) error {
	if len(list) != n {
		return Errorf(label, "%s must have length %d, not %d", name, n, len(list))
	}
	return nil
}

// InRange demands that each of dims is a dimension of a tensor of the given rank.
func InRange(label, name string, rank int, dims ...int64) error {
	for _, d := range dims {
		if d < 0 || d >= int64(rank) {
			return Errorf(label, "%s names dimension %d, which is outside [0, %d)", name, d, rank)
		}
	}
	return nil
}

// Unique demands that no number occurs twice in the lists together.
func Unique(label, name string, lists ...[]int64) error {
	var room [16]int64
	all := room[:0]
	for _, list := range lists {
		all = append(all, list...)
	}
	slices.Sort(all)
	for i := 1; i < len(all); i++ {
		if all[i] == all[i-1] {
			return Errorf(label, "%d occurs twice in %s", all[i], name)
		}
	}
	return nil
}

// Increasing demands that dims is sorted and has no repeats.
func Increasing(label, name string, dims []int64) error {
	if !slices.IsSorted(dims) {
		return Errorf(label, "%s must be in increasing order, not %s", name, List(dims))
	}
	return Unique(label, name, dims)
}

// AtLeast demands that no value is below least.
func AtLeast(label, name string, least int64, values ...int64) error {
	for _, v := range values {
		if v < least {
			return Errorf(label, "%s must be at least %d, not %d", name, least, v)
		}
	}
	return nil
}

// Others lists the dimensions below rank that are in none of the lists, whose entries must be in range.
func Others(rank int, lists ...[]int64) []int64 {
	named := make([]bool, rank)
	for _, list := range lists {
		for _, d := range list {
			named[d] = true
		}
	}
	others := make([]int64, 0, rank)
	for d := range named {
		if !named[d] {
			others = append(others, int64(d))
		}
	}
	return others
}

// Pick lists the entries of list at the given indices.
func Pick[T any](list []T, indices []int64) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = list[index]
	}
	return picked
}
