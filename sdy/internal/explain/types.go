package explain

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/shard"
)

// An Explanation says what one call of a partitioned function costs, and why.
// Its JSON form is documented in docs/explain.md. Byte counts are per device
// unless their name says otherwise.
type Explanation struct {
	// Version is 1. It changes when a field is removed or changes its meaning.
	Version  int    `json:"version"`
	File     string `json:"file"`
	Function string `json:"function"`
	Devices  int64  `json:"devices"`
	// Mesh has the axes of the program's first mesh, as in data=2,model=4.
	Mesh string `json:"mesh"`
	// Machine names the one that times are for, if any.
	Machine string `json:"machine,omitzero"`
	// Collectives is sorted by Bytes, the costliest first.
	Collectives []Collective `json:"collectives"`
	Totals      Totals       `json:"totals"`
	// Groups is sorted by Seconds and then by Bytes, the costliest first.
	Groups []Group `json:"groups"`
	Memory Memory  `json:"memory"`
	// UnknownLoops are those that communicate, and whose trip counts are not known. Each counts as one trip.
	UnknownLoops []Place    `json:"unknown_loops"`
	Unpriced     []Unpriced `json:"unpriced"`
	// Advice is nil unless it was asked for. The best comes first.
	Advice []Advice `json:"advice,omitzero"`
	// Against is set by [Explanation.Compare].
	Against *Comparison `json:"against,omitzero"`
	// Replicated lists the largest tensors that every device holds whole, the largest first.
	Replicated []Replicated `json:"replicated"`
	// Notes say what the figures assume, and how to get more from them.
	Notes []string `json:"notes"`
	// Warnings are those of partitioning.
	Warnings []*ir.Error `json:"-"`
	// Overflow is set if the plan does not fit the memory that was asked for.
	Overflow *ir.Error `json:"-"`
	// Unbounded is an error at the first of UnknownLoops, for a caller that needs a bound on the bytes.
	Unbounded *ir.Error `json:"-"`
	// Plan prints the strategy of each op and each copy of a value.
	Plan fmt.Stringer `json:"-"`
}

// A Collective is one op of the per-device program that communicates.
type Collective struct {
	// Kind is the name of the StableHLO op, such as all_gather.
	Kind string `json:"kind"`
	// Axes lists the mesh axes along which data moves, as data or data:(1)2.
	Axes      []string `json:"axes"`
	GroupSize int64    `json:"group_size"`
	// Groups lists the devices that exchange data, or if Pairwise, sources and targets. Collectives may share it.
	Groups   [][]int64 `json:"-"`
	Pairwise bool      `json:"-"`
	// Tile is the type of what each device contributes.
	Tile string `json:"tile"`
	// BytesPerRun is what the busiest device receives each time. TripCount multiplies
	// the loops around the op and adds up the calls that lead to it, and counts a
	// loop once where TripCountKnown is false.
	BytesPerRun    float64 `json:"bytes_per_run"`
	TripCount      float64 `json:"trip_count"`
	TripCountKnown bool    `json:"trip_count_known"`
	// Conditional is set in a branch.
	Conditional bool `json:"conditional"`
	// Bytes is its share of the total: BytesPerRun times TripCount, less the runs in
	// a branch that is not the costliest. BytesAllDevices sums over the devices.
	Bytes           float64 `json:"bytes"`
	BytesAllDevices float64 `json:"bytes_all_devices"`
	// Seconds is its share of the time on a machine.
	Seconds float64 `json:"seconds,omitzero"`
	// Op names the op of the input that is behind it, which is at Place.
	Op string `json:"op"`
	Place
	// Backward is set in the backward pass of a gradient.
	Backward bool  `json:"backward"`
	Cause    Cause `json:"cause"`
	// Step is its own part of the way from Cause.From to Cause.To, if there are those.
	Step *Step `json:"step,omitzero"`

	paths []callPath
}

// A Step is how a tensor lies just before and after one collective. The two are alike for a halo.
type Step struct {
	From Tiling `json:"from"`
	To   Tiling `json:"to"`
}

// A Tiling is a sharding, as a [Side] has one.
type Tiling struct {
	Sharding string        `json:"sharding"`
	Layout   *shard.Layout `json:"-"`
}

// A Place is a place in the input, and in the program that printed it.
type Place struct {
	// Line is in the input, and is 0 if unknown.
	Line int `json:"line"`
	// Source, as FILE:LINE, is the innermost frame outside installed packages, or "".
	Source string `json:"source"`
	// Caller is the line that calls the function which holds Source, if several do.
	Caller string `json:"caller,omitzero"`
	// Scope is the name in the op's location, such as jit(step)/mlp/dot_general.
	Scope string `json:"scope,omitzero"`
}

// A Reason is a kind of [Cause].
type Reason string

// The reasons for which data moves.
const (
	ReasonMismatch   Reason = "mismatch"   // the shardings of an op's tensors disagree
	ReasonWhole      Reason = "whole"      // an op needs all of a dimension that is split
	ReasonPartial    Reason = "partial"    // an op reduces over a dimension that is split
	ReasonConstraint Reason = "constraint" // a constraint or a reshard asks for it
	ReasonBoundary   Reason = "boundary"   // a signature, loop, branch or manual computation fixes a sharding
	ReasonHalo       Reason = "halo"       // an op reads across the borders of shards
	ReasonNoRule     Reason = "no_rule"    // an op without a sharding rule runs replicated
	ReasonWritten    Reason = "written"    // the collective is in the input
	ReasonOnce       Reason = "once"       // an op runs, or an argument is, on one device
)

// A Cause says why data moves. One cause may take several collectives.
type Cause struct {
	Reason Reason `json:"reason"`
	// Text says it in words.
	Text string `json:"text"`
	// Tensor and Shape are the global type of what moves, From is how it is sharded
	// and To how it is needed. A collective that is in the input has none of them.
	Tensor string  `json:"tensor,omitzero"`
	Shape  []int64 `json:"shape,omitzero"`
	From   *Side   `json:"from,omitzero"`
	To     *Side   `json:"to,omitzero"`
}

// annotations lists those of both sides.
func (c Cause) annotations() []Annotation {
	if c.From == nil {
		return nil
	}
	return appendNew(slices.Clone(c.From.Annotations), c.To.Annotations...)
}

// A Side is one of the two shardings that met.
type Side struct {
	// Sharding reads like [{"data"}, {}], followed by any unreduced axes.
	Sharding string `json:"sharding"`
	// Annotations are where it comes from. There are none if the partitioner chose it.
	Annotations []Annotation `json:"annotations"`
	// Layout is nil where every device holds all of the tensor.
	Layout *shard.Layout `json:"-"`
}

// An Annotation is a sharding that the user wrote.
type Annotation struct {
	// On is what has it, such as arg0 (params['w']) or sdy.sharding_constraint.
	On       string `json:"on"`
	Sharding string `json:"sharding,omitzero"`
	Place

	site propagate.Site
}

// Totals sum up an [Explanation].
type Totals struct {
	Bytes           float64 `json:"bytes"`
	BytesAllDevices float64 `json:"bytes_all_devices"`
	// ByAxes and ByReason each add up to Bytes, the largest share first. A
	// collective along several axes counts under a name such as data+model.
	ByAxes   []Share `json:"by_axes"`
	ByReason []Share `json:"by_reason"`
	Flops    float64 `json:"flops"`
	// Seconds estimates the time on a machine, if one is given. It is the sum of Computing and Communicating.
	Seconds       float64 `json:"seconds,omitzero"`
	Computing     float64 `json:"computing,omitzero"`
	Communicating float64 `json:"communicating,omitzero"`
	// Bound names the larger of the two, as "computing" or "communicating".
	Bound string `json:"bound,omitzero"`
	// Memory is the peak of the buffers, and UnshardedMemory that of the input on one device.
	Memory          int64 `json:"memory"`
	UnshardedMemory int64 `json:"unsharded_memory"`
}

// A Share is a part of the total.
type Share struct {
	Name        string  `json:"name"`
	Collectives int     `json:"collectives"`
	Bytes       float64 `json:"bytes"`
	Seconds     float64 `json:"seconds,omitzero"`
}

// Replicated is a tensor that no axis splits.
type Replicated struct {
	// Name is that of an argument, or of the op that yields the tensor.
	Name   string `json:"name"`
	Tensor string `json:"tensor"`
	Bytes  int64  `json:"bytes"`
	Place
}

// A Group is the collectives of one line of Python, cause and axes, in the forward or in the backward
// pass. In an input without Python lines, it is those of one op and tensor type instead.
type Group struct {
	Place
	Backward bool     `json:"backward"`
	Reason   Reason   `json:"reason"`
	Axes     []string `json:"axes"`
	// Op and Tensor, like the input line, are those of the costliest.
	Op     string   `json:"op"`
	Tensor string   `json:"tensor"`
	Kinds  []string `json:"kinds"`
	// Count is how many collectives run, with loops and calls multiplied out.
	Count          float64 `json:"count"`
	TripCountKnown bool    `json:"trip_count_known"`
	Bytes          float64 `json:"bytes"`
	Seconds        float64 `json:"seconds,omitzero"`
	// Collectives indexes those of the [Explanation], the costliest first. One in a shared function may be in several groups.
	Collectives []int `json:"collectives"`
}

// Unpriced stands for the ops of one kind whose work is not known, and so is left out of the totals.
type Unpriced struct {
	// Op is the name of an op, or @ and that of a custom call's target. Place is that of the first.
	Op string `json:"op"`
	Place
	Count float64 `json:"count"`
}

// Memory describes the peak of [Totals.Memory].
type Memory struct {
	// Op is what runs then, at Place.
	Op string `json:"op"`
	Place
	Backward bool `json:"backward"`
	// Limit is the memory of a device, and Fits says whether the peak is within it. Both are unset if it is not known.
	Limit int64 `json:"limit,omitzero"`
	Fits  *bool `json:"fits,omitzero"`
	// ByKind adds up to the peak. Live has the largest holdings of each kind. In both the largest come first.
	ByKind []Holding `json:"by_kind"`
	Live   []Holding `json:"live"`
	// Timeline has the fullest moment of each stretch of the entry point, in order.
	Timeline []Moment `json:"timeline"`
}

// A MemoryKind says what a buffer is for. That of an argument is a guess from its name.
type MemoryKind string

// The kinds of buffer.
const (
	Parameters     MemoryKind = "parameters"
	OptimizerState MemoryKind = "optimizer state"
	Inputs         MemoryKind = "inputs"
	Activations    MemoryKind = "activations"     // and gradients, and all else that the program computes
	GatheredCopies MemoryKind = "gathered copies" // which are larger than the tiles that they are made from
	Results        MemoryKind = "results"         // that take no donated buffer
)

// A Holding is some like buffers.
type Holding struct {
	Kind MemoryKind `json:"kind"`
	// Name is that of some arguments, with * for the numbers that differ, or of an op. Tensor is the global type.
	Name   string `json:"name,omitzero"`
	Tensor string `json:"tensor,omitzero"`
	Place
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}

// A Moment is what a device holds while an op runs.
type Moment struct {
	Bytes int64  `json:"bytes"`
	Op    string `json:"op"`
	Place
}

// An AdviceKind says what is amiss.
type AdviceKind string

// The kinds of advice.
const (
	AdviceIdleAxis   AdviceKind = "idle_axis"  // all devices along an axis repeat the same work
	AdviceReplicated AdviceKind = "replicated" // large arguments are replicated
	AdviceAnnotation AdviceKind = "annotation" // one costs more than it saves
)

// Advice is a change that has been planned, and saves.
type Advice struct {
	Kind AdviceKind `json:"kind"`
	Text string     `json:"text"`
	Change
	// Saving is the totals now less those with this change alone. A figure that grows is negative.
	Saving Figures `json:"saving"`
}

// A Change is to the annotations of a program.
type Change struct {
	// Shard has the values of --shard flags, to follow any others.
	Shard []string `json:"shard,omitzero"`
	// Delete is the line whose sharding constraints go: its Source or, in an input without Python lines, its Line.
	Delete *Place `json:"delete,omitzero"`
}

// Figures are the totals that advice is judged by.
type Figures struct {
	Bytes   float64 `json:"bytes"`
	Flops   float64 `json:"flops"`
	Seconds float64 `json:"seconds,omitzero"`
	Memory  int64   `json:"memory"`
}

// A Comparison is another layout, beside that of an [Explanation].
type Comparison struct {
	File    string `json:"file"`
	Devices int64  `json:"devices"`
	Mesh    string `json:"mesh"`
	Totals  Totals `json:"totals"`
	Fits    *bool  `json:"fits,omitzero"`
	// Groups has those that differ, the largest difference first.
	Groups []Difference `json:"groups"`
}

// A Difference is a [Group] in two layouts.
type Difference struct {
	Place
	Backward bool     `json:"backward"`
	Reason   Reason   `json:"reason"`
	Axes     []string `json:"axes"`
	Op       string   `json:"op"`
	This     Amount   `json:"this"`
	Other    Amount   `json:"other"`
}

// An Amount is what a [Group] takes, which is nothing in a layout that lacks it.
type Amount struct {
	Kinds   []string `json:"kinds,omitzero"`
	Count   float64  `json:"count"`
	Bytes   float64  `json:"bytes"`
	Seconds float64  `json:"seconds,omitzero"`
}
