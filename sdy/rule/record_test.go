package rule_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// An ownOp is an embedder's op, "own.op", in a program.
type ownOp struct {
	program string
	record  rule.Record
	kernel  interp.Kernel
}

// ownProgram is a function whose matrices are split in 2 by 4 shards. In its body, IN and OUT stand for the types.
func ownProgram(in, out, body string) string {
	const split = `{sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}`
	result := "OUT"
	if strings.Count(out, "x") == 2 {
		result = "(OUT " + split + ")"
	}
	return strings.NewReplacer("IN", "tensor<"+in+">", "OUT", "tensor<"+out+">").Replace(`
sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @main(%a: IN ` + split + `) -> ` + result + ` {
  ` + body + `
  return %0 : OUT
}`)
}

func (o ownOp) parse(t *testing.T) *ir.Module {
	t.Helper()
	values := []ir.ValueDef{{Name: "values", Variadic: true}}
	own := &ir.Dialect{Name: "own", Ops: []*ir.OpDef{
		{Name: "own.op", Traits: ir.Pure, Operands: values, Results: values},
		{Name: "own.loop", Traits: ir.Pure | ir.SingleBlock, Operands: values, Results: values, Regions: []ir.RegionDef{{Name: "body"}}},
		{Name: "own.yield", Traits: ir.Pure | ir.Terminator, Operands: values},
	}}
	m, err := ir.Parse(ir.NewContext(spmd.Registry(own)), ir.Source{Name: "own.mlir", Text: o.program})
	require.NoError(t, err)
	return m
}

func (o ownOp) options() spmd.Options {
	return spmd.Options{Rules: rule.Records{"own.op": o.record, "own.loop": o.record, "own_call": o.record}}
}

// partition returns the text of the per-device program, which it has checked.
func (o ownOp) partition(t *testing.T) string {
	t.Helper()
	global := o.parse(t)
	perDevice := global.Clone()
	require.NoError(t, spmd.Partition(t.Context(), perDevice, o.options()))
	require.Empty(t, perDevice.Warnings())
	kernels := interp.Options{CustomCalls: map[string]interp.Kernel{"own_call": o.kernel}, Dialects: []interp.Dialect{{Kernel: func(op ir.Op) interp.Kernel {
		if op.Name() == "own.op" || op.Name() == "own.loop" {
			return o.kernel
		}
		return nil
	}}}}
	_, err := spmd.Check(t.Context(), global, perDevice, spmd.CheckOptions{Rules: o.options().Rules, Run: kernels})
	require.NoError(t, err, "%s", perDevice)
	return perDevice.String()
}

func intAttr(op ir.Op, name string) int64 { return ir.AttrOf[*ir.IntAttr](op, name).Value() }

// matrixRule is ij->ij, or ij->i if j is reduced. The other operands are scalars.
func matrixRule(j sdy.FactorKind) func(ir.Op) (sdy.RuleSpec, bool) {
	return func(op ir.Op) (sdy.RuleSpec, bool) {
		t, result := op.Operand(0).Tensor(), [][]int{{0}, {1}}
		if j == sdy.Reduce {
			result = result[:1]
		}
		return sdy.RuleSpec{
			Factors:  []sdy.Factor{{Size: t.Dim(0)}, {Size: t.Dim(1), Kind: j}},
			Operands: append([][][]int{{{0}, {1}}}, make([][][]int, op.NumOperands()-1)...),
			Results:  slices.Repeat([][][]int{result}, op.NumResults()),
		}, true
	}
}

// byElement is the kernel that computes each element of the first result from its row and column.
func byElement(f func(op ir.Op, in []*tensor.Tensor, row []float32, i, j int64) float32) interp.Kernel {
	return func(_ *interp.Device, op ir.Op, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
		out, columns := tensor.New(tensor.Float32, op.Result(0).Tensor().Shape()...), in[0].Shape()[1]
		for k := range out.Len() {
			at := append(out.Index(k), 0)
			tensor.Data[float32](out)[k] = f(op, in, tensor.Data[float32](in[0])[at[0]*columns:][:columns], at[0], at[1])
		}
		return []*tensor.Tensor{out}, nil
	}
}

func neutral(v float64) func(*ir.Builder, ir.Op, int) ir.Value {
	return func(b *ir.Builder, op ir.Op, i int) ir.Value {
		value, err := b.Context().DenseFloats(op.Operand(i).Tensor().WithShape(nil), []float64{v})
		b.Fail(err)
		return stablehlo.Constant(b, value)
	}
}

// reduction folds each row with f, and its parts are merged by a combiner.
func reduction(columns int, by local.Combiner, start float32, f func(acc, x float32) float32) ownOp {
	return ownOp{
		program: ownProgram(fmt.Sprintf("4x%dxf32", columns), "4xf32", `%0 = "own.op"(%a) : (IN) -> OUT`),
		record:  rule.Record{Rule: matrixRule(sdy.Reduce), Combiners: func(ir.Op) []local.Combiner { return []local.Combiner{by} }},
		kernel: byElement(func(_ ir.Op, _ []*tensor.Tensor, row []float32, _, _ int64) float32 {
			acc := start
			for _, x := range row {
				acc = f(acc, x)
			}
			return acc
		}),
	}
}

// largestMagnitude is a max whose neutral element is not the combiner's identity.
func largestMagnitude(columns int) ownOp {
	return reduction(columns, local.Max, 0, func(acc, x float32) float32 { return max(acc, x, -x) })
}

func TestOwnReduction(t *testing.T) {
	text := largestMagnitude(64).partition(t)
	require.Regexp(t, `(?s)\(tensor<2x16xf32>\) -> tensor<2xf32>.*all_reduce.*stablehlo.maximum`, text)

	uneven := largestMagnitude(61)
	require.NotContains(t, uneven.partition(t), "all_reduce", "nothing says what the padding may hold")
	uneven.record.Neutral = neutral(0)
	require.Contains(t, uneven.partition(t), "(tensor<2x16xf32>) -> tensor<2xf32>")

	product := reduction(29, local.Product, 1, func(acc, x float32) float32 { return acc * (1 + x/2) })
	product.record.Neutral = neutral(0)
	require.Regexp(t, `(?s)all_reduce.*stablehlo.multiply`, product.partition(t))

	call := largestMagnitude(64)
	call.program = strings.Replace(call.program, `"own.op"`, "stablehlo.custom_call @own_call", 1)
	require.Contains(t, call.partition(t), "(tensor<2x16xf32>) -> tensor<2xf32>")
}

func TestOwnResize(t *testing.T) {
	// The op sums as many elements of each row as its attribute says. Its result is not split at all.
	for _, columns := range []int{64, 61} {
		o := reduction(columns, local.Sum, 0, nil)
		o.program = strings.NewReplacer(`(%a) :`, fmt.Sprintf("(%%a) {columns = %d} :", columns), `{"x"}, `, "{}, ").Replace(o.program)
		o.record.Neutral = neutral(0)
		o.record.Resize = func(op ir.Op) { op.SetAttr("columns", op.Context().I64Attr(op.Operand(0).Tensor().Dim(1))) }
		o.kernel = byElement(func(op ir.Op, _ []*tensor.Tensor, row []float32, _, _ int64) (sum float32) {
			for j := range intAttr(op, "columns") {
				sum += row[j]
			}
			return sum
		})
		require.Contains(t, o.partition(t), "{columns = 16 : i64}")
	}
}

// setOrigin makes the last operand the column at which the device's part of the first starts.
func setOrigin(b *ir.Builder, op ir.Op, offset func(tensor, dim int) ir.Value) {
	last := op.NumOperands() - 1
	op.SetOperand(last, stablehlo.Add(b, op.Operand(last), offset(0, 1)))
}

// ramp adds to each element the number of its column.
func ramp(columns int) ownOp {
	shape := fmt.Sprintf("4x%dxf32", columns)
	return ownOp{
		program: ownProgram(shape, shape, `%origin = stablehlo.constant dense<5> : tensor<i64>
  %0 = "own.op"(%a, %origin) : (IN, tensor<i64>) -> OUT`),
		record: rule.Record{Rule: matrixRule(sdy.PassThrough), Localize: setOrigin},
		kernel: byElement(func(_ ir.Op, in []*tensor.Tensor, row []float32, _, j int64) float32 {
			return row[j] + float32(in[1].Int(0)+j)
		}),
	}
}

func TestOwnLocalize(t *testing.T) {
	for _, columns := range []int{64, 61} {
		require.Contains(t, ramp(columns).partition(t), "(tensor<2x16xf32>, tensor<i64>) -> tensor<2x16xf32>")
	}
}

// pool takes the largest of 3 elements, each with the number of its column added, at every second column.
func pool(columns int) ownOp {
	window := func(op ir.Op) layout.Window {
		return layout.Window{Size: 3, Stride: 2, Low: intAttr(op, "pad"), High: intAttr(op, "pad")}
	}
	return ownOp{
		program: ownProgram(fmt.Sprintf("4x%dxf32", columns), fmt.Sprintf("4x%dxf32", (columns+1)/2), `%origin = stablehlo.constant dense<0> : tensor<i64>
  %fill = stablehlo.constant dense<7.0> : tensor<f32>
  %0 = "own.op"(%a, %fill, %origin) {pad = 1} : (IN, tensor<f32>, tensor<i64>) -> OUT`),
		record: rule.Record{
			Rule: matrixRule(sdy.Permute), Localize: setOrigin, Fill: func(ir.Op) int { return 1 },
			Window:    func(op ir.Op, dim int) (layout.Window, bool) { return window(op), dim == 1 },
			SetWindow: func(op ir.Op, _ int, w layout.Window) { op.SetAttr("pad", op.Context().I64Attr(w.Low)) },
		},
		kernel: byElement(func(op ir.Op, in []*tensor.Tensor, row []float32, _, j int64) float32 {
			largest := float32(math.Inf(-1))
			for k := 2*j - window(op).Low; k < 2*j-window(op).Low+3; k++ {
				x := float32(in[1].Float(0))
				if k >= 0 && k < int64(len(row)) {
					x = row[k]
				}
				largest = max(largest, x+float32(in[2].Int(0)+k)/8)
			}
			return largest
		}),
	}
}

func TestOwnWindowWithFillAndPosition(t *testing.T) {
	for _, columns := range []int{64, 61} {
		text := pool(columns).partition(t)
		require.Contains(t, text, "collective_permute")
		require.NotContains(t, text, "all_gather")
	}
}

// loop runs its body as often as its last operand says.
func loop(columns int) ownOp {
	shape := fmt.Sprintf("4x%dxf32", columns)
	return ownOp{
		program: ownProgram(shape, shape, `%times = stablehlo.constant dense<2> : tensor<i64>
  %r = "own.loop"(%a, %times) ({
  ^bb0(%v: IN):
    %flipped = stablehlo.reverse %v, dims = [1] : IN
    %next = stablehlo.multiply %flipped, %a : IN
    "own.yield"(%next) : (IN) -> ()
  }) : (IN, tensor<i64>) -> OUT
  %0 = stablehlo.negate %r : OUT`),
		record: rule.Record{Edges: func(op ir.Op) []sdy.Edge {
			body := op.Region(0).Entry()
			return []sdy.Edge{{Sources: []ir.Use{{Op: op}, {Op: body.Last()}}, Targets: []ir.Value{op.Result(0), body.Arg(0)}}}
		}},
		kernel: func(d *interp.Device, op ir.Op, in []*tensor.Tensor) (values []*tensor.Tensor, err error) {
			values = in[:1:1]
			for i := in[1].Int(0); i > 0 && err == nil; i-- {
				values, err = d.Call(op.Region(0), values)
			}
			return slices.Clone(values), err
		},
	}
}

func TestOwnEdges(t *testing.T) {
	for _, columns := range []int{64, 61} {
		text := loop(columns).partition(t)
		require.Regexp(t, `(?s)\^bb0\(%\w+: tensor<2x16xf32>\):.*collective_permute.*own.yield`, text)
	}
}

func TestOwnFlops(t *testing.T) {
	flops := func(o ownOp) float64 {
		e, err := spmd.Explain(t.Context(), o.parse(t), spmd.ExplainOptions{Options: o.options()})
		require.NoError(t, err)
		return e.Totals.Flops
	}
	o := ramp(64)
	without := flops(o)
	o.record.Flops = func(_ ir.Op, shapes [][]int64) float64 { return 10 * float64(shapes[2][0]*shapes[2][1]) }
	require.Equal(t, 10.0*2*16, flops(o)-without)
}

func TestWrongRecords(t *testing.T) {
	spec := func(change func(*sdy.RuleSpec)) func(*rule.Record) {
		return func(r *rule.Record) {
			right := r.Rule
			r.Rule = func(op ir.Op) (sdy.RuleSpec, bool) {
				s, ok := right(op)
				change(&s)
				return s, ok
			}
		}
	}
	window := func(w layout.Window) func(*rule.Record) {
		return func(r *rule.Record) { r.Window = func(_ ir.Op, dim int) (layout.Window, bool) { return w, dim == 1 } }
	}
	edge := func(change func(ir.Op, *sdy.Edge)) func(*rule.Record) {
		return func(r *rule.Record) {
			right := r.Edges
			r.Edges = func(op ir.Op) []sdy.Edge {
				edges := right(op)
				change(op, &edges[0])
				return edges
			}
		}
	}
	combiners := func(by ...local.Combiner) func(*rule.Record) {
		return func(r *rule.Record) { r.Combiners = func(ir.Op) []local.Combiner { return by } }
	}
	for _, c := range []struct {
		want   string
		op     ownOp
		change func(*rule.Record)
	}{
		{"not among the rule's 1", ramp(64), spec(func(s *sdy.RuleSpec) { s.Factors = s.Factors[:1] })},
		{"has 1 operands", ramp(64), spec(func(s *sdy.RuleSpec) { s.Operands = s.Operands[:1] })},
		{"lists 1 dimensions for tensor 2", ramp(64), spec(func(s *sdy.RuleSpec) { s.Results[0] = s.Results[0][:1] })},
		{"gives size 9", ramp(64), spec(func(s *sdy.RuleSpec) { s.Factors[1].Size = 9 })},
		{"reduces factor 1, which result 0 has", ramp(64), spec(func(s *sdy.RuleSpec) { s.Factors[1].Kind = sdy.Reduce })},
		{"panics", ramp(64), spec(func(s *sdy.RuleSpec) { s.Factors[7].Size = 0 })},
		{"Flops returns NaN", ramp(64), func(r *rule.Record) { r.Flops = func(ir.Op, [][]int64) float64 { return math.NaN() } }},
		{"dimension 2 of tensor 0", ramp(64), func(r *rule.Record) {
			r.Localize = func(_ *ir.Builder, _ ir.Op, offset func(int, int) ir.Value) { offset(0, 2) }
		}},
		{"Resize panics", ramp(64), func(r *rule.Record) { r.Resize = func(op ir.Op) { panic("oops") } }},
		{"Resize panics", ramp(61), func(r *rule.Record) { r.Resize = func(op ir.Op) { panic("oops") } }},
		{"Combiners returns 2 for 1", largestMagnitude(64), combiners(local.Max, local.Max)},
		{"does not define", largestMagnitude(64), combiners(99)},
		{"Neutral must return a tensor<f32>", largestMagnitude(61), func(r *rule.Record) {
			r.Neutral = func(b *ir.Builder, _ ir.Op, _ int) ir.Value { return local.Int(b, 0) }
		}},
		{"need each other", pool(64), func(r *rule.Record) { r.SetWindow = nil }},
		{"Window then returns", pool(64), func(r *rule.Record) { r.SetWindow = func(ir.Op, int, layout.Window) {} }},
		{"must be positive", pool(64), window(layout.Window{})},
		{"makes 62 of its 64 elements", pool(64), window(layout.Window{Size: 3})},
		{"one Permute factor", pool(64), spec(func(s *sdy.RuleSpec) { s.Factors[1].Kind = sdy.NeedReplication })},
		{"Fill returns 2", pool(64), func(r *rule.Record) { r.Fill = func(ir.Op) int { return 2 } }},
		{"as its first target", loop(64), edge(func(_ ir.Op, e *sdy.Edge) { slices.Reverse(e.Targets) })},
		{"target 2 of edge 0", loop(64), edge(func(op ir.Op, e *sdy.Edge) { e.Targets = append(e.Targets, op.Operand(0)) })},
		{"source 0 of edge 0", loop(64), edge(func(_ ir.Op, e *sdy.Edge) { e.Sources[0].Index = 1 })},
		{"source 1 of edge 0", loop(64), edge(func(_ ir.Op, e *sdy.Edge) { e.Sources[1].Index = 4 })},
	} {
		t.Run(c.want, func(t *testing.T) {
			c.change(&c.op.record)
			err := spmd.Partition(t.Context(), c.op.parse(t), c.op.options())
			require.ErrorContains(t, err, c.want)
			require.Regexp(t, `^own.mlir:\d+:\d+: error: .*own\.\w+: its record is wrong: `, err.Error())
		})
	}
}
