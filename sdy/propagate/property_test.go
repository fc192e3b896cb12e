package propagate_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/propagate"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/stretchr/testify/require"
)

var programs = flag.Uint64("programs", 250, "how many random programs each property is tried on")

// A trial is one random program. It prints as that program, for a failure's message.
type trial struct {
	*testing.T
	seed uint64
	m    *ir.Module
}

func (t trial) String() string {
	original, _ := randomProgram(t.seed)
	return fmt.Sprintf("seed %d:\n%v\nbecame\n%v", t.seed, original, t.m)
}

func (t trial) propagate(opts propagate.Options) {
	opts.ReconcileGroups = true
	require.NoError(t, propagate.Run(t.Context(), t.m, opts), "%v", t)
	require.NoError(t, t.m.Verify(), "%v", t)
}

func (t trial) main() fn.FuncOp { return fn.FuncOp{Op: t.m.Op().LookupSymbol("main")} }

func forAll(t *testing.T, property func(trial)) {
	t.Parallel()
	for seed := range *programs {
		m, err := randomProgram(seed)
		require.NoError(t, err, "seed %d", seed)
		property(trial{t, seed, m})
	}
}

// number labels each op, which its copies and its replacement inherit.
func number(m *ir.Module) {
	for op := range m.Op().Walk() {
		op.SetAttr("test.number", m.Context().I64Attr(int64(op.ID())))
	}
}

// shardingsOf lists the shardings that op holds: of its results, or its signature.
func shardingsOf(op ir.Op) (list []*sdy.Sharding) {
	for _, v := range op.Results() {
		list = append(list, sdy.ShardingOf(v))
	}
	if manual, ok := ir.As[sdy.ManualComputationOp](op); ok {
		list = append(list, manual.InShardings()...)
	}
	if f, ok := ir.As[fn.FuncOp](op); ok {
		for i := range f.Type().Inputs() {
			list = append(list, sdy.FuncArgSharding(op, i))
		}
		for i := range f.Type().Results() {
			list = append(list, sdy.FuncResultSharding(op, i))
		}
	}
	return list
}

// compare calls check on each sharding before and after a run.
func (t trial) compare(opts propagate.Options, check func(before, after *sdy.Sharding)) {
	number(t.m)
	before := map[ir.Attr][]*sdy.Sharding{}
	for op := range t.m.Op().Walk() {
		before[op.Attr("test.number")] = shardingsOf(op)
	}
	t.propagate(opts)
	for op := range t.m.Op().Walk() {
		for i, s := range before[op.Attr("test.number")] {
			check(s, shardingsOf(op)[i])
		}
	}
}

func TestResultVerifiesAndOnlyStatesLayouts(t *testing.T) {
	forAll(t, func(t trial) {
		t.propagate(propagate.Options{KeepSignatures: t.seed%2 == 0})
		require.NotRegexp(t, `sharding_group|sharding_constraint|propagation_barrier|\?|\}p\d|replicated|"one"`,
			t.main().String(), "%v", t)
	})
}

func TestSecondRunChangesNoAxes(t *testing.T) {
	forAll(t, func(t trial) {
		opts := propagate.Options{KeepSignatures: true}
		t.propagate(opts)
		t.compare(opts, func(before, after *sdy.Sharding) {
			require.True(t, before.SameSplit(after), "%v became %v in %v", before, after, t)
		})
	})
}

func TestClosedDimensionsStayAndOpenOnesOnlyGrow(t *testing.T) {
	grown := 0
	forAll(t, func(t trial) {
		mesh := sdy.LookupMesh(t.m.Op(), meshRef)
		t.compare(propagate.Options{KeepSignatures: true}, func(before, after *sdy.Sharding) {
			for d := range before.Rank() {
				want, got := mesh.WithoutSizeOne(before.Axes(d)), after.Axes(d)
				if !slices.Equal(want, got) {
					require.True(t, before.Dim(d).Open && sdy.HasPrefix(got, want), "%v became %v in %v", before, after, t)
					require.False(t, sdy.Overlap(got, before.Replicated()), "%v became %v in %v", before, after, t)
					grown++
				}
			}
		})
	})
	require.Positive(t, grown)
}

func TestValuesStay(t *testing.T) {
	forAll(t, func(t trial) {
		var args []*tensor.Tensor
		for i, arg := range t.main().Entry().Args() {
			data := make([]int32, arg.Tensor().NumElements())
			for j := range data {
				data[j] = int32(j*j%17 + i)
			}
			args = append(args, tensor.Of(data, arg.Tensor().Shape()...))
		}
		run := func() []*tensor.Tensor {
			results, err := interp.Run(t.Context(), t.main(), args, hlo.Options{})
			require.NoError(t, err, "%v", t)
			return results
		}
		want := run()
		t.propagate(propagate.Options{})
		require.True(t, slices.EqualFunc(want, run(), (*tensor.Tensor).Equal), "%v", t)
	})
}

func TestEveryAxisHasAnOriginAndAskingChangesNothing(t *testing.T) {
	forAll(t, func(t trial) {
		plain := trial{t.T, t.seed, t.m.Clone()}
		plain.propagate(propagate.Options{})
		var provenance propagate.Provenance
		t.propagate(propagate.Options{Provenance: &provenance})
		require.True(t, t.m.Equal(plain.m), "%v", t)

		check := func(s *sdy.Sharding, origins []propagate.Origin) {
			var axes []sdy.Axis
			for _, o := range origins {
				require.NotEmpty(t, o.Annotation.What, "%v of %v in %v", o, s, t)
				require.Contains(t, s.Axes(o.Dim), o.Axis, "%v", t)
				axes = append(axes, o.Axis)
			}
			require.Equal(t, s.SplitAxes(), axes, "%v", t)
		}
		for op := range t.m.Op().Walk() {
			values := op.Results()
			for _, r := range op.Regions() {
				values = append(values, r.Entry().Args()...)
			}
			for _, v := range values {
				check(sdy.ShardingOf(v), provenance.Of(v))
			}
		}
		for i := range t.main().Type().Results() {
			check(sdy.FuncResultSharding(t.main().Op, i), provenance.OfResult(t.main(), i))
		}
	})
}
