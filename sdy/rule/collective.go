package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

func collectiveRecords(all records) {
	all.hlo("all_reduce collective_broadcast collective_permute collective_reduce cross-replica-sum", Record{build: collective()})
	all.hlo("all_gather", Record{build: collective("all_gather_dim")})
	all.hlo("reduce_scatter", Record{build: collective("scatter_dimension")})
	all.hlo("all_to_all", Record{build: collective("split_dimension", "concat_dimension")})
}

// collective returns the rule of a StableHLO collective, which maps each operand
// to its result and rearranges the dimensions that the given properties name.
func collective(props ...string) func(*builder) {
	return func(b *builder) {
		var moved []int64
		for _, name := range props {
			moved = append(moved, ir.AttrOf[*ir.IntAttr](b.op, name).Value())
		}
		moved = slices.Compact(moved)
		// Operands of one shape share their factors. One past the results, such as a root, has none.
		n := len(b.shapes) - b.result
		step := n
		if slices.ContainsFunc(b.shapes[:n], func(shape []int64) bool { return !slices.Equal(shape, b.shapes[0]) }) {
			step = 1
		}
		for t := 0; t < n; t += step {
			operands := func(d int) []site { return b.across(t, t+step, d) }
			results := func(d int) []site { return b.across(b.result+t, b.result+t+step, d) }
			for d := range b.rank(t) {
				if !among(moved...)(d) {
					b.tie(free(), append(operands(d), results(d)...)...)
				}
			}
			for _, d := range moved {
				b.tie(whole(), operands(int(d))...)
				b.tie(whole(), results(int(d))...)
			}
		}
	}
}
