package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/llama"
)

// A generator writes a program and returns the number of its ops.
type generator func(b *testing.B, w io.Writer) (ops int)

func model(opts llama.Options) generator {
	return func(b *testing.B, w io.Writer) (ops int) {
		m, err := llama.Build(ir.NewContext(spmd.Registry()), opts)
		require.NoError(b, err)
		require.NoError(b, m.Print(w, ir.PrintOptions{}))
		for range m.Op().Walk() {
			ops++
		}
		return ops
	}
}

// weights is a chain of products by random matrices, each 2 MB of text.
func weights(n int) generator {
	return func(b *testing.B, w io.Writer) int {
		const x, matrix = "tensor<8x500xf32>", "tensor<500x500xf32>"
		var text strings.Builder
		random, data := rand.NewChaCha8([32]byte{}), make([]byte, 500*500*4)
		fmt.Fprintf(&text, "sdy.mesh @m = <[\"x\"=2]>\nfunc.func @main(%%0: %s {sdy.sharding = #sdy.sharding<@m, [{\"x\"}, {}]>}) -> %[1]s {\n", x)
		for i := range n {
			random.Read(data)
			fmt.Fprintf(&text, "%%w%d = stablehlo.constant dense<\"0x%X\"> : %s\n", i, data, matrix)
			fmt.Fprintf(&text, "%%%d = stablehlo.dot %%%d, %%w%[2]d : (%s, %s) -> %[3]s\n", i+1, i, x, matrix)
		}
		fmt.Fprintf(&text, "return %%%d : %s\n}\n", n, x)
		_, err := io.WriteString(w, text.String())
		require.NoError(b, err)
		return 2 * n
	}
}

// BenchmarkScale partitions programs of growing size with sdy-opt as a whole process.
func BenchmarkScale(b *testing.B) {
	dir := b.TempDir()
	tool, in, out := filepath.Join(dir, "sdy-opt"), filepath.Join(dir, "in.mlir"), filepath.Join(dir, "out.mlir")
	built, err := exec.Command("go", "build", "-o", tool, ".").CombinedOutput()
	require.NoError(b, err, "%s", built)
	megabytes := func(b *testing.B, path string) float64 {
		info, err := os.Stat(path)
		require.NoError(b, err)
		return float64(info.Size()) / 1e6
	}
	run := func(name, options string, generate generator) {
		b.Run(name, func(b *testing.B) {
			f, err := os.Create(in)
			require.NoError(b, err)
			ops, peak := generate(b, f), int64(0)
			require.NoError(b, f.Close())
			// A child's peak memory starts from its parent's, so forget ours.
			debug.FreeOSMemory()
			require.NoError(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
			for b.Loop() {
				cmd := exec.Command(tool, in, "--sdy-partition="+options, "-o", out)
				printed, err := cmd.CombinedOutput()
				require.NoError(b, err, "%s", printed)
				peak = max(peak, int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
			}
			b.ReportMetric(float64(ops), "IR-ops")
			b.ReportMetric(megabytes(b, in), "MB-in")
			b.ReportMetric(megabytes(b, out), "MB-out")
			b.ReportMetric(float64(peak)*1024/1e6, "MB-peak")
		})
	}
	for _, layers := range []int{95, 950} {
		run(fmt.Sprint("layers=", layers), "", model(llama.Options{Layers: layers}))
	}
	for _, functions := range []int{500, 5000} {
		run(fmt.Sprint("functions=", functions), "", model(llama.Options{Extra: functions - 1}))
	}
	for _, n := range []int{25, 250} {
		run(fmt.Sprint("weights=", n), "", weights(n))
	}
	for _, rgv3 := range []bool{true, false} {
		for _, fsdp := range []int64{2, 1024} {
			run(fmt.Sprintf("rgv3=%t/devices=%d", rgv3, 4*fsdp), fmt.Sprint("enable-rgv3=", rgv3), model(llama.Options{Layers: 80, FSDP: fsdp}))
		}
	}
}
