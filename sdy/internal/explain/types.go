package explain

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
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
	// Collectives is sorted by Bytes, the costliest first.
	Collectives []Collective `json:"collectives"`
	Totals      Totals       `json:"totals"`
	// Replicated lists the largest tensors that every device holds whole, the largest first.
	Replicated []Replicated `json:"replicated"`
	// Notes say what the figures assume, and how to get more from them.
	Notes []string `json:"notes"`
	// Warnings are those of partitioning.
	Warnings []*ir.Error `json:"-"`
	// Overflow is set if the plan does not fit the memory that was asked for.
	Overflow *ir.Error `json:"-"`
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
	// Groups lists the devices that exchange data, or source and target pairs. Collectives may share it.
	Groups [][]int64 `json:"-"`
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
	// Op names the op of the input that is behind it, which is at Place.
	Op string `json:"op"`
	Place
	Cause Cause `json:"cause"`
}

// A Place is a place in the input, and in the program that printed it.
type Place struct {
	// Line is in the input, and is 0 if unknown.
	Line int `json:"line"`
	// Source, as FILE:LINE, is the innermost frame outside installed packages, or "".
	Source string `json:"source"`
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
	// Memory is the peak of the buffers, and UnshardedMemory that of the input on one device.
	Memory          int64 `json:"memory"`
	UnshardedMemory int64 `json:"unsharded_memory"`
}

// A Share is a part of the total.
type Share struct {
	Name        string  `json:"name"`
	Collectives int     `json:"collectives"`
	Bytes       float64 `json:"bytes"`
}

// Replicated is a tensor that no axis splits.
type Replicated struct {
	// Name is that of an argument, or of the op that yields the tensor.
	Name   string `json:"name"`
	Tensor string `json:"tensor"`
	Bytes  int64  `json:"bytes"`
	Place
}
