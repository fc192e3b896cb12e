// Goxla builds tanh(x · w) with go-xla's StableHLO builder, partitions it, and
// checks the result on simulated devices. It needs neither cgo nor a PJRT plugin.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/gomlx/go-xla/pkg/stablehlo"
	"github.com/gomlx/go-xla/pkg/types/dtypes"
	"github.com/gomlx/go-xla/pkg/types/shapes"
	"github.com/gomlx/go-xla/pkg/types/shardy"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
)

func main() {
	ctx := context.Background()
	global := must(ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Name: "layer.mlir", Text: build()}))
	local := global.Clone()
	check(spmd.Partition(ctx, local, spmd.Options{}))
	for f := range fn.Funcs(local) {
		fmt.Println(f.Type())
	}
	report := must(spmd.Check(ctx, global, local, spmd.CheckOptions{}))
	fmt.Println("equal on", report.Devices, "devices")
}

func build() string {
	mesh := must(shardy.NewDeviceMesh("mesh", []int{2, 4}, []string{"data", "model"}))
	b := stablehlo.New("layer").WithShardy(mesh)
	f := b.Main()
	x := must(f.NamedInputWithSharding("x", shapes.Make(dtypes.Float32, 8, 16), b.NewShardingSpec().AddShardedAxis("data").AddShardedAxis("model")))
	w := must(f.NamedInputWithSharding("w", shapes.Make(dtypes.Float32, 16, 3), b.NewShardingSpec().AddShardedAxis("model").AddReplicated()))
	check(f.Return(must(stablehlo.Tanh(must(stablehlo.Dot(x, w))))))
	return string(must(b.Build()))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
