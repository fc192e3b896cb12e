package sdytest_test

import (
	"context"
	"fmt"

	"github.com/shardwright/shardwright/lit"
	"github.com/shardwright/shardwright/tools/sdytest"
)

// A test function that only calls [sdytest.Run] does this for each file under testdata.
func Example() {
	runner := lit.Runner{Tools: sdytest.Tools()}
	fmt.Println(runner.Run(context.Background(), "testdata/halve.mlir").Status)
	// Output: PASS
}
