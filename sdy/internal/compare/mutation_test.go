package compare_test

import (
	"errors"
	"flag"
	"fmt"
	"iter"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/internal/compare"
	"github.com/shardwright/shardwright/sdy/internal/placement"
	sdyinterp "github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

var (
	whole  = flag.Bool("whole", false, "try every mutant of each model, and 20 seeds, instead of a sample")
	models = flag.String("models", "../../spmd/testdata/models", "the `folder` of the programs to mutate")
)

type model struct {
	name          string
	global, local *ir.Module
}

func eachModel(t *testing.T) iter.Seq[model] {
	paths, err := filepath.Glob(filepath.Join(*models, "*.mlir"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return func(yield func(model) bool) {
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			global := parse(t, string(text))
			if !yield(model{filepath.Base(path), global, partitioned(t, global)}) {
				return
			}
		}
	}
}

func TestNoFalseAlarms(t *testing.T) {
	seeds, checks := uint64(1), 0
	if *whole {
		seeds = 20
	}
	for m := range eachModel(t) {
		for seed := range seeds {
			_, err := compare.Check(t.Context(), m.global, m.local, compare.Options{Seed: seed + 1})
			if assert.NoError(t, err, "%s, seed %d", m.name, seed+1) {
				checks++
			}
		}
	}
	t.Logf("%d checks of unmutated models said equal", checks)
}

func TestNoMutantThatMattersIsEqual(t *testing.T) {
	counts, random := map[string]int{}, rand.New(rand.NewPCG(1, 2))
	for m := range eachModel(t) {
		all := mutations(m.local)
		if random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] }); !*whole {
			all = all[:min(len(all), 3)]
		}
		for _, mutation := range all {
			mutant := m.local.Clone()
			op := slices.Collect(mutant.Op().Walk())[mutation.at]
			what := fmt.Sprintf("%s: %s of the %s at %v", m.name, mutation.name, op.Name(), mutant.Position(op.Loc()))
			mutation.apply(ir.NewBuilder(ir.Before(op), op.Loc()), op)
			require.NoError(t, mutant.Verify(), what)

			_, err := compare.Check(t.Context(), m.global, mutant, compare.Options{})
			_, differs := errors.AsType[*compare.Mismatch](err)
			_, inconclusive := errors.AsType[*compare.Inconclusive](err)
			switch {
			case differs:
				counts["differ"]++
			case inconclusive:
				counts["inconclusive"]++
			case assert.NoError(t, err, what) && assert.False(t, changesAValue(t, m.global, mutant), "%s is said to be equal", what):
				counts["equal, and change no value"]++
			}
		}
	}
	t.Logf("mutants: %v", counts)
	require.Greater(t, counts["differ"], 4*counts["equal, and change no value"], "most mutations should matter")
}

// changesAValue stands in for exact arithmetic. It shares neither arguments nor tolerances with
// the check: it runs in f64 on many plain draws, and looks for a difference far above rounding.
func changesAValue(t *testing.T, global, mutant *ir.Module) bool {
	global, mutant = compare.InF64(global, mutant)
	f, _ := interp.Entry(global, "")
	local, _ := interp.Entry(mutant, "")
	placed, err := placement.Of(local, f.Type())
	require.NoError(t, err)
	program, err := sdyinterp.Compile(local, interp.Options{})
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(3, 4))
	for draw := range 24 {
		var args []*tensor.Tensor
		for _, input := range f.Type().Inputs() {
			arg := tensor.New(interp.StorageOf(input), input.(*ir.TensorType).Shape()...)
			for at := range arg.Parts().Len() {
				if arg.DType().IsInteger() {
					arg.SetInt(at, random.Int64N(2<<(draw/3)))
				} else {
					arg.Parts().SetFloat(at, [...]float64{random.Float64() - 0.5, 0.3 * random.Float64(), 2*random.Float64() - 1}[draw%3])
				}
			}
			args = append(args, arg)
		}
		wants, err := sdyinterp.Run(t.Context(), f, args, interp.Options{})
		require.NoError(t, err)
		tiles, err := placed.Split(args, 0)
		require.NoError(t, err)
		tiles, err = program.RunGrid(t.Context(), placed.Grid, tiles)
		require.NoError(t, err)
		for i, want := range wants {
			scale := 1e-3
			for at := range want.Len() {
				if size := cmplx.Abs(want.Complex(at)); size > scale && !math.IsInf(size, 0) {
					scale = size
				}
			}
			for _, pieces := range placement.Replicas(tiles, i, placed.Results[i]) {
				got, err := shard.Unshard(pieces, placed.Results[i], want.Shape())
				require.NoError(t, err)
				for at := range want.Len() {
					if compare.Distance(got, want, at) > 1e-10*scale {
						return true
					}
				}
			}
		}
	}
	return false
}

// A mutation plants a fault in the op at some place of a module's walk.
type mutation struct {
	name  string
	at    int
	apply func(b *ir.Builder, op ir.Op)
}

func mutations(local *ir.Module) (all []mutation) {
	for at, op := range slices.Collect(local.Op().Walk()) {
		if compare.IsCollective(op) && op.Name() != "stablehlo.custom_call" {
			all = append(all, mutation{"removal", at, remove}, mutation{"other groups", at, regroup})
			if op.NumRegions() > 0 {
				all = append(all, mutation{"another combiner", at, recombine})
			}
		}
		if op.Name() == "stablehlo.partition_id" {
			all = append(all, mutation{"the neighbour's offsets", at, takeNeighboursID})
		}
		if op.Name() == "stablehlo.dynamic_slice" || op.Name() == "stablehlo.dynamic_update_slice" {
			for i := op.NumOperands() - op.Operand(0).Tensor().Rank(); i < op.NumOperands(); i++ {
				if comesFromID(op.Operand(i), 8) {
					all = append(all, mutation{"an offset shifted by one", at, func(b *ir.Builder, op ir.Op) {
						op.SetOperand(i, stablehlo.Add(b, op.Operand(i), one(b, op.Operand(i))))
					}})
				}
			}
		}
	}
	return all
}

func comesFromID(v ir.Value, depth int) bool {
	op := v.Def()
	return op.Valid() && depth > 0 && (op.Name() == "stablehlo.partition_id" ||
		slices.ContainsFunc(op.Operands(), func(operand ir.Value) bool { return comesFromID(operand, depth-1) }))
}

func one(b *ir.Builder, like ir.Value) ir.Value {
	value, _ := b.Context().DenseInts(like.Tensor(), []int64{1})
	return stablehlo.Constant(b, value)
}

// remove makes each result of a collective from the device's own operand.
func remove(b *ir.Builder, op ir.Op) {
	var results []ir.Value
	for i, v := range op.Results() {
		own, shape := op.Operand(i), v.Tensor().Shape()
		switch op.Name() {
		case "stablehlo.all_gather":
			dim := stablehlo.AllGatherOp{Op: op}.AllGatherDim()
			own = stablehlo.Concatenate(b, slices.Repeat([]ir.Value{own}, int(shape[dim]/own.Tensor().Dim(int(dim)))), dim)
		case "stablehlo.reduce_scatter":
			own = stablehlo.Slice(b, own, make([]int64, len(shape)), shape, slices.Repeat([]int64{1}, len(shape)))
		}
		results = append(results, stablehlo.Reshape(b, own, shape))
	}
	op.ReplaceWith(results...)
}

// regroup swaps the last members of the first and the last group, the ends of the only one, or the targets of two pairs.
func regroup(b *ir.Builder, op ir.Op) {
	name := "replica_groups"
	if op.Name() == "stablehlo.collective_permute" {
		name = "source_target_pairs"
	}
	groups := op.Attr(name).(*ir.DenseAttr)
	ids, first := slices.Clone(groups.Ints()), 0
	if groups.Type().Dim(0) > 1 {
		first = int(groups.Type().Dim(1)) - 1
	}
	ids[first], ids[len(ids)-1] = ids[len(ids)-1], ids[first]
	swapped, _ := b.Context().DenseInts(groups.Type(), ids)
	op.SetAttr(name, swapped)
}

func recombine(b *ir.Builder, op ir.Op) {
	body := op.Region(0).Entry()
	b.At = ir.Before(body.Last())
	combine := stablehlo.Max
	if old := body.First().Name(); strings.HasSuffix(old, "maximum") || strings.HasSuffix(old, "or") {
		combine = stablehlo.Min
	}
	body.Last().SetOperand(0, combine(b, body.Arg(0), body.Arg(1)))
}

func takeNeighboursID(b *ir.Builder, op ir.Op) {
	b.At = ir.After(op)
	id := op.Result(0)
	other := stablehlo.Xor(b, id, one(b, id))
	id.ReplaceUsesIf(other, func(use ir.Use) bool { return use.Op != other.Def() })
}
