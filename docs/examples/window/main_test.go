package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/spmd"
)

func Example() {
	main()
	// Output:
	// stablehlo.collective_permute tensor<2x2xf32> -> tensor<2x2xf32>
	// stablehlo.collective_permute tensor<2x1xf32> -> tensor<2x1xf32>
	// signal.moving_sum tensor<2x19xf32> -> tensor<2x16xf32>
}

func TestOtherWindowsAndUnevenSizes(t *testing.T) {
	for _, c := range []struct{ columns, size, low, high int }{{61, 3, 1, 1}, {64, 5, 0, 0}, {63, 2, -1, 3}, {64, 1, 2, -2}, {128, 35, 17, 17}} {
		text := fmt.Sprintf(`
sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @main(%%m: %[1]s %[3]s) -> (%[2]s %[3]s) {
  %%0 = signal.moving_sum %%m size %[4]d pad %[5]d %[6]d : %[1]s -> %[2]s
  return %%0 : %[2]s
}`, fmt.Sprintf("tensor<3x%dxf32>", c.columns), fmt.Sprintf("tensor<3x%dxf32>", c.low+c.columns+c.high-c.size+1),
			`{sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}`, c.size, c.low, c.high)
		local, err := partition(t.Context(), text, record())
		require.NoError(t, err, text)
		require.Contains(t, local.String(), "collective_permute", text)
		require.NotContains(t, local.String(), "all_gather", text)
	}
}

func TestCheckCatchesAWindowThatIsShifted(t *testing.T) {
	r := record()
	r.Window = func(op ir.Op, dim int) (layout.Window, bool) {
		w := windowOf(op)
		w.Low, w.High = w.High, w.Low
		return w, dim == 1
	}
	_, err := partition(t.Context(), program, r)
	var mismatch *spmd.Mismatch
	require.ErrorAs(t, err, &mismatch)

	_, err = partition(t.Context(), strings.Replace(program, "pad 2 1", "pad 2 2", 1), r)
	require.ErrorContains(t, err, "needs a result for each window")
}
