package rule

import (
	"math"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// A Record is all that the partitioner knows of one kind of op. The built-in ones lie
// in a file for each family. Every field is optional: without Rule or Edges, the op runs on whole tensors.
// Tensors are numbered with the operands first, then the results.
//
// Like ops share their answers. So each function may read of op only its name, attributes,
// types and regions. [Table.Verify] finds what contradicts the op; the rest is taken on trust.
type Record struct {
	// Rule maps the op's dimensions to factors, or returns false if this op has no rule.
	// It vouches that factors which it passes through or reduces are local.
	Rule func(op ir.Op) (sdy.RuleSpec, bool)
	// Combiners says how each result is merged along the reduced factors, or returns nil if
	// it cannot be. By default each is a sum.
	Combiners func(op ir.Op) []local.Combiner
	// Neutral builds a scalar that, as an element of an operand, adds nothing to any result. It masks the padding
	// along reduced factors. Without it, those are split only where they divide.
	Neutral func(b *ir.Builder, op ir.Op, operand int) ir.Value
	// Flops counts the arithmetic on tensors of the given shapes. A multiply-add is two,
	// and any other operation on an element is one.
	Flops func(op ir.Op, shapes [][]int64) float64
	// Resize sets the attributes that hold a size from op's types, once those are padded or are those of tiles.
	Resize func(op ir.Op)
	// Localize adapts an op that speaks of position, once some of its types are those of tiles. b builds before op.
	// offset returns, as a tensor<i64>, where this device's part of a tensor starts along a dimension. A part
	// with a halo starts at the first place that its windows read, which is negative in the padding.
	Localize func(b *ir.Builder, op ir.Op, offset func(tensor, dim int) ir.Value)

	// Window says how the op slides along a dimension of its first operand, to give the same dimension
	// of its only result, or returns false if it does not. A stride or a dilation of 0 means 1. The rule must tie the
	// two, and no other, by an [sdy.Permute] factor. Shards then exchange halos, and each runs the op with SetWindow's changes.
	Window func(op ir.Op, dim int) (layout.Window, bool)
	// SetWindow gives the op a window that differs from its own only in having no padding and no base dilation.
	SetWindow func(op ir.Op, dim int, w layout.Window)
	// Fill returns the scalar operand that a window reads beyond the tensor. By default it reads zeros.
	Fill func(op ir.Op) int

	// Edges ties the values that an op with regions passes on unchanged. The first target of
	// each edge must be a result. The op's other operands, and those of its terminators, stay whole.
	Edges func(op ir.Op) []sdy.Edge

	// verified is set for an embedder's whole record. A [Custom] rule that does not suit its op only gets a warning.
	verified bool
	// build is Rule for a built-in op. It is nil for one that has no factors.
	build func(b *builder)
	// open ops take written and custom rules, and build may read anything of them.
	open bool
	// variant appends to a signature what the other functions read besides the op itself.
	variant func(op ir.Op, key []int32) []int32
	// check proves local the split dimensions that speak of position, and takes their axes away.
	check func(c *checker) error
	// linear says in which operands the op commutes with a combiner.
	linear func(op ir.Op, by local.Combiner) linearity
	// lower returns how to run a job that is not local, or nil. It runs it with the dimensions tied as by retie.
	lower func(j job) *lowering
	retie func(op ir.Op, t *ties)
	// paddable reports whether pad can round up a size along a factor that is not local.
	paddable func(op ir.Op) bool
	// pad mends an op whose sizes are rounded up. By default, what it reduces is masked.
	pad func(u padding) (replacement ir.Value)
	// keepsTiles reports whether the op only moves the end of a tensor within the padding of its tiles.
	keepsTiles func(j job) bool
	// unpaddedOnes says that a size of 1 which the first operand only implies cannot be padded.
	unpaddedOnes func(op ir.Op) bool
	// cheap reports whether making the result again is no dearer than moving its operand.
	cheap func(op ir.Op) bool
	// onHost reports whether the results lie in the host's memory.
	onHost  func(op ir.Op) bool
	storage Storage
	// estimate reads the work that a kernel declares.
	estimate func(op ir.Op) (pricing.Estimate, bool)
	// touches is the tensor that an op which indexes reads and writes once.
	touches func(op ir.Op) int
}

// Storage says how an op's results come to lie in memory.
type Storage uint8

const (
	// Stored results are written to buffers of their own, from operands that are.
	Stored Storage = iota
	// Reduced results are stored, but their operands can be computed on the way.
	Reduced
	// Updated results take the buffers of the first operands, if those have no further use.
	Updated
	// Fused results are computed on the way by a single user that can.
	Fused
	// Viewed results are, by every user that can.
	Viewed
)

// A Set holds an embedder's records, by the target of a custom call or by the name of an op
// of the embedder's own dialect. [Records] and [Custom] are sets, and so is a [Table].
type Set interface {
	record(name string) (Record, bool)
	hasRecords() bool // that [Table.Verify] must look at
}

// Records is a [Set] of whole records.
type Records map[string]Record

func (s Records) record(name string) (Record, bool) {
	r, ok := s[name]
	r.verified = true
	return r, ok
}

func (s Records) hasRecords() bool { return len(s) > 0 }

// Custom is a [Set] of ops that need only a [Record.Rule].
type Custom map[string]func(op ir.Op) (sdy.RuleSpec, bool)

func (s Custom) record(name string) (Record, bool) { return Record{Rule: s[name]}, s[name] != nil }

func (Custom) hasRecords() bool { return false }

// records holds records by op name.
type records map[string]*Record

// add gives r to each op of a dialect that names lists.
func (all records) add(dialect, names string, r Record) {
	for name := range strings.FieldsSeq(names) {
		all[dialect+"."+name] = &r
	}
}

func (all records) hlo(names string, r Record) { all.add("stablehlo", names, r) }

// builtIn returns our records. Ops with the [ir.Elementwise] trait need none.
func builtIn() records {
	all := records{}
	for _, family := range []func(records){
		elementwiseRecords, shapeRecords, sourceRecords, sliceRecords, dynamicSliceRecords, gatherRecords,
		dotRecords, reduceRecords, windowRecords, convolutionRecords, linalgRecords, collectiveRecords,
	} {
		family(all)
	}
	all.hlo(`dynamic_broadcast_in_dim dynamic_gather dynamic_iota dynamic_pad dynamic_reshape
		real_dynamic_slice set_dimension_size torch_index_select
		after_all create_token infeed outfeed send recv partition_id replica_id`, Record{build: opaque})
	all.add("chlo", "scan", Record{build: opaque})
	all.hlo("composite", Record{open: true})
	all.hlo("custom_call", Record{open: true})

	all.hlo("while case if optimization_barrier", Record{Edges: sdy.Edges})
	all.add("sdy", "named_computation", Record{Edges: sdy.Edges})
	all.hlo("return tuple get_tuple_element async_start async_done", Record{storage: Viewed})
	all.add("sdy", `mesh reshard sharding_group propagation_barrier data_flow_edge func_data_flow_edge
		manual_computation return all_gather all_slice all_to_all all_reduce reduce_scatter
		collective_permute sharded_to_unreduced replicated_to_unreduced`, Record{})
	all.add("func", "func call call_indirect constant return", Record{})
	all.add("builtin", "module unrealized_conversion_cast", Record{})
	return all
}

func always(ir.Op) bool { return true }

// elements multiplies the sizes of some dimensions of a shape. Negative ones count from the end.
func elements(shape []int64, dims ...int64) float64 {
	n := 1.0
	for _, d := range dims {
		if d < 0 {
			d += int64(len(shape))
		}
		if 0 <= d && d < int64(len(shape)) {
			n *= float64(shape[d])
		}
	}
	return n
}

func product(sizes []int64) float64 {
	n := 1.0
	for _, size := range sizes {
		n *= float64(size)
	}
	return n
}

func log2(n float64) float64 { return math.Ceil(math.Log2(max(n, 1))) }

// perResult counts so many operations for each element of the last result.
func perResult(n float64) func(ir.Op, [][]int64) float64 {
	return func(_ ir.Op, shapes [][]int64) float64 { return n * product(shapes[len(shapes)-1]) }
}

// bodyFlops is the arithmetic of applying region i of op to scalars once.
func bodyFlops(op ir.Op, i int) (flops float64) {
	for inner := range op.Region(i).Entry().Ops() {
		if !inner.Is(ir.Terminator|ir.ConstantLike) && !strings.HasPrefix(inner.Name(), "sdy.") {
			flops++
		}
	}
	return flops
}
