package cost_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
)

// Four devices hold partial sums of a 1024x1024 matrix. If each needs only its
// own rows, a reduce_scatter receives half as much as an all_reduce.
func Example() {
	c := ir.NewContext(ir.NewRegistry())
	size := cost.Bytes([]int64{1024, 1024}, c.F32Type())
	for _, kind := range []cost.Collective{cost.AllReduce, cost.ReduceScatter} {
		fmt.Printf("%v: %.0f bytes\n", kind, kind.Received(size, 4))
	}
	// Output:
	// all_reduce: 6291456 bytes
	// reduce_scatter: 3145728 bytes
}
