// Package legalize expands CHLO ops into StableHLO, for back ends that take only that.
//
// Every op on static shapes has an expansion. Floats narrower than f32 are
// computed in f32 and rounded once. The new ops are sharded as the one that they
// replace, so a program that was ready to be localized still is.
package legalize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/stablehlo"
)

const prefix = "chlo."

// CHLO replaces each CHLO op in root, which must verify, by StableHLO ops. After
// an error, such as for a dynamic shape, the module is fit only for reporting.
func CHLO(ctx context.Context, root ir.Op) (err error) {
	defer ir.Recover(&err, "", &root)
	var patterns []rewrite.Pattern
	for name, expand := range expansions() {
		patterns = append(patterns, rewrite.Pattern{Name: "expand", Op: prefix + name, Rewrite: expand.replace})
	}
	return rewrite.Walk(ctx, root, rewrite.NewSet(patterns...))
}

// Pass returns [CHLO] as the pass chlo-legalize-to-stablehlo.
func Pass() pass.Pass {
	return pass.Pass{Name: "chlo-legalize-to-stablehlo", Summary: "Expand CHLO ops on static shapes into StableHLO", Anchor: pass.AnyOp, Run: CHLO}
}

// An expansion builds op's results out of new ops, and shards the values on the
// way. It returns the results and the op that is to hold op's other attributes.
type expansion func(b *ir.Builder, op ir.Op) (results []ir.Value, heir ir.Op, err error)

func expansions() map[string]expansion {
	all := map[string]expansion{"top_k": topK, "scan": scan, "ragged_dot": raggedDot}
	for name, f := range pointwiseOps() {
		all[name] = f.expand
	}
	return all
}

func (expand expansion) replace(rw *rewrite.Rewriter, op ir.Op) error {
	for _, v := range slices.Concat(op.Operands(), op.Results()) {
		if !v.Tensor().Static() {
			return fmt.Errorf("only static shapes can be expanded, not %s; export the program with fixed shapes", v.Type())
		}
	}
	results, heir, err := expand(rw.Builder, op)
	if err != nil || rw.Err() != nil {
		return err
	}
	for i, v := range results {
		if v.Type() != op.Result(i).Type() {
			return fmt.Errorf("the expansion has type %s, not %s", v.Type(), op.Result(i).Type())
		}
	}
	sharding, rule := stablehlo.ShardingsOf(op.Context()).AttrNames()
	for _, attr := range op.Attrs().Entries() {
		switch {
		case attr.Name == sharding || attr.Name == rule:
		case strings.HasSuffix(attr.Name, "hlo.sharding") && heir.NumResults() != op.NumResults():
			return errors.New("its " + attr.Name + " does not fit the expansion; convert it to an sdy.sharding first")
		default:
			heir.SetAttr(attr.Name, attr.Value)
		}
	}
	rw.Replace(op, results...)
	return nil
}

func shardings(v ir.Value) stablehlo.Shardings { return stablehlo.ShardingsOf(v.Module().Context()) }

// shardingOf returns the sharding of v, or nil.
func shardingOf(v ir.Value) ir.Attr { return shardings(v).Of(v) }

// shard gives s, which may be nil, to v, a new op's only result.
func shard(v ir.Value, s ir.Attr) ir.Value {
	if s != nil {
		shardings(v).Set(v.Def(), s)
	}
	return v
}

// unsplit stands, in a list of dimensions, for one that has no counterpart.
const unsplit = -1

// shardingAs returns a sharding whose dimension i is as dimension dims[i] of v, or nil if v has none.
func shardingAs(v ir.Value, dims []int) ir.Attr { return shardings(v).Project(v, dims) }

// upTo lists the numbers below n.
func upTo[T int | int64](n int) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = T(i)
	}
	return list
}
