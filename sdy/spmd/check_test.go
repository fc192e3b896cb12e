package spmd_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/convert/globaltolocal"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// onFourDevices parses a function, in which ON[...] abbreviates a sharding on a mesh of four devices.
func onFourDevices(text string) *ir.Module {
	text = strings.NewReplacer("ON[", "{sdy.sharding = #sdy.sharding<@mesh, [", "]!", "]>}").Replace(text)
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect()))
	m, err := ir.Parse(c, ir.Source{Name: "test.mlir", Text: `sdy.mesh @mesh = <["x"=4]>` + "\n" + text})
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func localizedCopy(t testing.TB, global *ir.Module) *ir.Module {
	t.Helper()
	local := global.Clone()
	require.NoError(t, globaltolocal.Convert(t.Context(), local, globaltolocal.Options{}))
	return local
}

func requireMismatch(t *testing.T, global, local *ir.Module, opts spmd.CheckOptions) *spmd.Mismatch {
	t.Helper()
	_, err := spmd.Check(t.Context(), global, local, opts)
	mismatch, ok := errors.AsType[*spmd.Mismatch](err)
	require.True(t, ok, "got %v", err)
	return mismatch
}

// Reversing each tile does not reverse the tensor.
func ExampleCheck() {
	const program = `func.func @main(%v: tensor<Nxi32> ON[{"x"}]!) -> (tensor<Nxi32> ON[{"x"}]!) {
	  %0 = stablehlo.reverse %v, dims = [0] : tensor<Nxi32>
	  return %0 : tensor<Nxi32>
	}`
	global, local := onFourDevices(strings.ReplaceAll(program, "<N", "<4")), onFourDevices(strings.ReplaceAll(program, "<N", "<1"))
	_, err := spmd.Check(context.Background(), global, local, spmd.CheckOptions{Args: []*tensor.Tensor{tensor.Of([]int32{7, 1, 2, 7}, 4)}})
	if mismatch, ok := errors.AsType[*spmd.Mismatch](err); ok {
		fmt.Println(mismatch)
	}
	// Output: result 0 differs on device 1 at index [1]: got 1, but the global program gives 2 (2 of 4 elements differ)
}

// reduction returns a program that reduces %v, of n elements, and then all that the devices have if perDevice is set.
func reduction(n int, elem, combiner, init string, perDevice bool) *ir.Module {
	across := `%1 = stablehlo.reshape %0 : (tensor<E>) -> tensor<E>`
	if perDevice {
		across = `%1 = "stablehlo.all_reduce"(%0) ({ ^bb0(%a: tensor<E>, %b: tensor<E>):
		  %c = stablehlo.OP %a, %b : tensor<E>
		  stablehlo.return %c : tensor<E> }) {replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>,
		  channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<E>) -> tensor<E>`
	}
	return onFourDevices(strings.NewReplacer("NxE", fmt.Sprint(n, "x", elem), "<E>", "<"+elem+">", "OP", combiner).Replace(`
	func.func @main(%v: tensor<NxE> ON[{"x"}]!) -> tensor<E> {
	  %init = stablehlo.constant dense<` + init + `> : tensor<E>
	  %0 = stablehlo.reduce(%v init: %init) applies stablehlo.OP across dimensions = [0] : (tensor<NxE>, tensor<E>) -> tensor<E>
	  ` + across + `
	  return %1 : tensor<E>
	}`))
}

func TestCheckSeesPaddingThatIsRead(t *testing.T) {
	for _, c := range [][3]string{{"f32", "add", "0.0"}, {"i32", "add", "0"}, {"i32", "maximum", "0"}, {"i8", "minimum", "127"}, {"ui8", "maximum", "0"}} {
		local := reduction(2, c[0], c[1], c[2], true)
		_, err := spmd.Check(t.Context(), reduction(8, c[0], c[1], c[2], false), local, spmd.CheckOptions{})
		require.NoError(t, err, c)
		for seed := range uint64(5) {
			requireMismatch(t, reduction(7, c[0], c[1], c[2], false), local, spmd.CheckOptions{Seed: seed})
		}
	}
}

func TestCheckToleratesRoundingOnly(t *testing.T) {
	for _, elem := range []string{"bf16", "f16", "f32", "f64"} {
		global := reduction(256, elem, "add", "0.0", false)
		for seed := range uint64(100) {
			_, err := spmd.Check(t.Context(), global, reduction(64, elem, "add", "0.0", true), spmd.CheckOptions{Seed: seed})
			require.NoError(t, err, "%s, seed %d", elem, seed)
		}
		requireMismatch(t, global, reduction(64, elem, "add", "0.0", false), spmd.CheckOptions{})
		requireMismatch(t, global, reduction(64, elem, "add", "0.5", true), spmd.CheckOptions{})
		requireMismatch(t, global, reduction(64, elem, "add", "0.0", true), spmd.CheckOptions{Rounds: 8, Tolerance: &spmd.Tolerance{}})
	}
}

func TestCheckComparesEveryReplica(t *testing.T) {
	const program = `func.func @main() -> tensor<ui32> {
	  %id = stablehlo.partition_id : tensor<ui32>
	  %three = stablehlo.constant dense<3> : tensor<ui32>
	  %0 = stablehlo.divide %id, %three : tensor<ui32>
	  return %0 : tensor<ui32> }`
	require.EqualValues(t, 3, requireMismatch(t, onFourDevices(program), onFourDevices(program), spmd.CheckOptions{}).Device)
}

const lookUp = `func.func @main(%table: tensor<8x3xf32> ON[{"x"}, {}]!, %at: tensor<4x1xINDEX>) -> tensor<4x3xf32> {
  %0 = "stablehlo.gather"(%table, %at) {slice_sizes = array<i64: 1, 3>, sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>,
    dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}
    : (tensor<8x3xf32>, tensor<4x1xINDEX>) -> tensor<4x3xf32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, [{}, {}]> : tensor<4x3xf32>
  return %1 : tensor<4x3xf32> }`

func TestCheckDrawsIndicesOutOfRange(t *testing.T) {
	for _, index := range []string{"i8", "ui32", "i64", "ui64"} {
		global := onFourDevices(strings.ReplaceAll(lookUp, "INDEX", index))
		local := localizedCopy(t, global)
		_, err := spmd.Check(t.Context(), global, local, spmd.CheckOptions{})
		require.NoError(t, err)
		for op := range local.Op().Walk() {
			if clamp, ok := ir.As[stablehlo.ClampOp](op); ok {
				op.ReplaceWith(clamp.Input())
			}
		}
		for seed := range uint64(10) {
			requireMismatch(t, global, local, spmd.CheckOptions{Seed: seed})
		}
		_, err = spmd.Check(t.Context(), global, local, spmd.CheckOptions{Ranges: map[int]spmd.Range{1: {Low: 0, High: 7}}})
		require.NoError(t, err, "within the range, the clamp does nothing")
	}
}

func TestCheckKeepsLoopBoundsSmall(t *testing.T) {
	m := onFourDevices(`func.func @main(%v: tensor<8xf32>, %n: tensor<ui64>) -> tensor<1xf32> {
	  %one = stablehlo.constant dense<1> : tensor<ui64>
	  %end = stablehlo.while(%i = %one) : tensor<ui64> cond {
	    %more = stablehlo.compare LT, %i, %n : (tensor<ui64>, tensor<ui64>) -> tensor<i1>
	    stablehlo.return %more : tensor<i1>
	  } do {
	    %next = stablehlo.add %i, %one : tensor<ui64>
	    stablehlo.return %next : tensor<ui64>
	  }
	  %0 = stablehlo.dynamic_slice %v, %n, sizes = [1] : (tensor<8xf32>, tensor<ui64>) -> tensor<1xf32>
	  return %0 : tensor<1xf32> }`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steps := 0
	_, err := spmd.Check(ctx, m, m, spmd.CheckOptions{Rounds: 20, Run: interp.Options{Trace: func(device int64, _ ir.Op) {
		if device != 0 {
			return
		}
		if steps++; steps > 10_000 {
			cancel()
		}
	}}})
	require.NoError(t, err)
}

func TestCheckLooksForFiniteResults(t *testing.T) {
	check := func(op string, opts spmd.CheckOptions) spmd.ResultReport {
		m := onFourDevices(`func.func @main(%m: tensor<9x9xf32>) -> tensor<9x9xf32> {
		  ` + op + ` : tensor<9x9xf32>
		  return %0 : tensor<9x9xf32> }`)
		report, err := spmd.Check(t.Context(), m, m, opts)
		require.NoError(t, err)
		return report.Results[0]
	}
	require.Equal(t, 1.0, check("%0 = stablehlo.log %m", spmd.CheckOptions{}).Finite)
	require.Equal(t, 1.0, check("%0 = stablehlo.cholesky %m, lower = true", spmd.CheckOptions{}).Finite)
	require.True(t, check("%0 = stablehlo.log %m", spmd.CheckOptions{Ranges: map[int]spmd.Range{0: {Low: -3, High: 1}}}).Weak())
}

func TestCheckUnreduced(t *testing.T) {
	program := func(op string) *ir.Module {
		const partial = `tensor<2xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}], unreduced={"x"}>}`
		return onFourDevices(`func.func @main(%v: ` + partial + `) -> (` + partial + `) { %0 = ` + op + ` %v : tensor<2xi32>
		  return %0 : tensor<2xi32> }`)
	}
	_, err := spmd.Check(t.Context(), program("stablehlo.negate"), program("stablehlo.negate"), spmd.CheckOptions{})
	require.NoError(t, err)
	requireMismatch(t, program("stablehlo.not"), program("stablehlo.not"), spmd.CheckOptions{})
}

func TestCheckRefusals(t *testing.T) {
	global := reduction(8, "i32", "add", "0", false)
	local := reduction(2, "i32", "add", "0", true)
	replicated := global.Clone()
	sdy.SetSharding(slices.Collect(fn.Funcs(replicated))[0].Entry().Arg(0), nil)
	for want, c := range map[string]struct {
		local *ir.Module
		opts  spmd.CheckOptions
	}{
		"needs a global and a per-device module": {},
		"which is not the tile":                  {local: global},
		"has lost the closed sharding":           {local: replicated},
		"there is no function @other":            {local, spmd.CheckOptions{Func: "other"}},
		"argument 0 must be a tensor<8xi32>":     {local, spmd.CheckOptions{Args: []*tensor.Tensor{tensor.New(tensor.Int32, 2)}}},
		"takes 1 arguments, but 2 are given":     {local, spmd.CheckOptions{Args: make([]*tensor.Tensor, 2)}},
		"a range for argument 1":                 {local, spmd.CheckOptions{Ranges: map[int]spmd.Range{1: {}}}},
		"hold a value of type i32":               {local, spmd.CheckOptions{Ranges: map[int]spmd.Range{0: {Low: 0.25, High: 0.5}}}},
		"NaN..1 of argument 0":                   {local, spmd.CheckOptions{Ranges: map[int]spmd.Range{0: {Low: math.NaN(), High: 1}}}},
		"cannot form 3 replicas":                 {local, spmd.CheckOptions{Replicas: 3}},
		"limit of 16B: it needs":                 {local, spmd.CheckOptions{Run: interp.Options{MaxMemory: 16}}},
	} {
		_, err := spmd.Check(t.Context(), global, c.local, c.opts)
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*ir.Error))
	}
}

func BenchmarkCheckTinyProgram(b *testing.B) {
	global := onFourDevices(strings.ReplaceAll(lookUp, "INDEX", "i32"))
	local := localizedCopy(b, global)
	b.ReportAllocs()
	for b.Loop() {
		_, err := spmd.Check(b.Context(), global, local, spmd.CheckOptions{Rounds: 1})
		require.NoError(b, err)
	}
}

// In bf16, a product that is summed in another order falls on the other side of zero in a few elements.
func TestCheckToleratesRareFlips(t *testing.T) {
	const program = `func.func @main(%x: tensor<64x32xbf16> ON[{}, {"x"}]!, %w: tensor<32x64xbf16> ON[{"x"}, {}]!) -> tensor<64x64xbf16> {
	  %partial = stablehlo.dot %x, %w : (tensor<64x32xbf16>, tensor<32x64xbf16>) -> tensor<64x64xbf16>
	  %0 = sdy.all_reduce {"x"} %partial out_sharding=<@mesh, [{}, {}]> : tensor<64x64xbf16>
	  %1 = stablehlo.sign %0 : tensor<64x64xbf16>
	  return %1 : tensor<64x64xbf16> }`
	global := onFourDevices(program)
	local := localizedCopy(t, global)
	requireMismatch(t, global, local, spmd.CheckOptions{Tolerance: &spmd.Tolerance{Absolute: 0.5}})
	_, err := spmd.Check(t.Context(), global, local, spmd.CheckOptions{})
	require.NoError(t, err)

	for op := range local.Op().Walk() {
		if op.Name() == "stablehlo.all_reduce" {
			sum := op.Region(0).Entry().First()
			sum.ReplaceWith(sum.Operand(0))
		}
	}
	requireMismatch(t, global, local, spmd.CheckOptions{})
}
