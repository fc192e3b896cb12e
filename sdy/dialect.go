package sdy

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
)

const (
	opPrefix = "sdy."

	allGatherName             = "sdy.all_gather"
	allReduceName             = "sdy.all_reduce"
	allSliceName              = "sdy.all_slice"
	allToAllName              = "sdy.all_to_all"
	collectivePermuteName     = "sdy.collective_permute"
	constantName              = "sdy.constant"
	dataFlowEdgeName          = "sdy.data_flow_edge"
	funcDataFlowEdgeName      = "sdy.func_data_flow_edge"
	manualComputationName     = "sdy.manual_computation"
	meshName                  = "sdy.mesh"
	namedComputationName      = "sdy.named_computation"
	propagationBarrierName    = "sdy.propagation_barrier"
	reduceScatterName         = "sdy.reduce_scatter"
	replicatedToUnreducedName = "sdy.replicated_to_unreduced"
	reshardName               = "sdy.reshard"
	returnName                = "sdy.return"
	shardedToUnreducedName    = "sdy.sharded_to_unreduced"
	shardingConstraintName    = "sdy.sharding_constraint"
	shardingGroupName         = "sdy.sharding_group"

	axesProp          = "axes"
	directionProp     = "allowed_direction"
	gatheringAxesProp = "gathering_axes"
	groupIDProp       = "group_id"
	inShardingsProp   = "in_shardings"
	labelProp         = "name"
	manualAxesProp    = "manual_axes"
	meshProp          = "mesh"
	movesProp         = "params"
	outShardingProp   = "out_sharding"
	outShardingsProp  = "out_shardings"
	reductionAxesProp = "reduction_axes"
	reductionProp     = "reduction_op"
	scatterAxesProp   = "reduce_scatter_axes"
	shardingProp      = "sharding"
	slicingAxesProp   = "slicing_axes"
	valueProp         = "value"
)

// Dialect returns the sdy dialect.
func Dialect() *ir.Dialect {
	k := newKinds()
	return &ir.Dialect{
		Name:            "sdy",
		Ops:             format.OnDemand(slices.Concat(k.annotationOps(), k.collectiveOps(), k.computationOps()), directives()),
		Extensions:      []ir.Extension{keptShardings{}, bodies{}, encoding()},
		ParseAttr:       parseAttr,
		VerifyAttr:      verifyAttr,
		VerifyParamAttr: verifyParamAttr,
	}
}

// identity completes the row of an op that returns its one operand. syntax is
// what comes before the attributes and the type.
func identity(def ir.OpDef, operand *ir.TypeKind, syntax string) *ir.OpDef {
	def.Operands = []ir.ValueDef{{Name: "input", Kind: operand}}
	def.Results = []ir.ValueDef{{Name: "result", Kind: operand}}
	def.Traits |= ir.SameTypes | ir.ParsesAnySize
	def.Format = syntax + " attr-dict `:` type($result)"
	def.Infer = func(op ir.Op) ([]ir.Type, error) { return op.OperandTypes(), nil }
	return &def
}

func (k *kinds) annotationOps() []*ir.OpDef {
	sharding := []ir.PropDef{{Name: shardingProp, Kind: k.sharding}}
	return []*ir.OpDef{
		{
			Name: meshName, Summary: "Names a mesh.",
			Props:  []ir.PropDef{{Name: ir.SymbolNameAttr, Kind: ir.SymbolNameKind()}, {Name: meshProp, Kind: k.mesh}},
			Traits: ir.Symbol, Format: "$sym_name `=` $mesh attr-dict", Verify: verifyMeshOp,
		},
		{
			Name: constantName, Summary: "A constant that is never folded or pooled.",
			Results: []ir.ValueDef{{Name: "output", Kind: k.tensor}},
			Props:   []ir.PropDef{{Name: valueProp, Kind: k.elements}},
			Traits:  ir.Pure | ir.Standalone, Parse: parseConstant, Print: printConstant,
			Infer: func(op ir.Op) ([]ir.Type, error) { return []ir.Type{op.Attr(valueProp).(elements).Type()}, nil },
		},
		identity(ir.OpDef{
			Name: reshardName, Summary: "Gives a tensor another sharding.",
			Props: sharding, Traits: ir.Pure, Verify: verifyReshard,
		}, nil, "$input $sharding"),
		// It is not Pure, because one without uses still says how its operand is sharded.
		identity(ir.OpDef{
			Name: shardingConstraintName, Summary: "Tells propagation how a tensor is sharded.",
			Props: sharding, Verify: verifyReshard,
		}, nil, "$input $sharding"),
		{
			Name: shardingGroupName, Summary: "Puts a tensor in a group that is sharded alike.",
			Operands: []ir.ValueDef{{Name: "input", Kind: k.ranked}},
			Props:    []ir.PropDef{{Name: groupIDProp, Kind: ir.IntKind(64)}},
			Traits:   ir.SelfContained, Format: "$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)",
		},
		identity(ir.OpDef{
			Name: propagationBarrierName, Summary: "Lets shardings propagate in at most one direction.",
			Props:  []ir.PropDef{{Name: directionProp, Kind: k.direction}},
			Traits: ir.Pure | ir.SelfContained, Verify: verifyPropagationBarrier,
		}, k.ranked, "$input `allowed_direction` `` `=` `` $allowed_direction"),
		identity(ir.OpDef{
			Name: dataFlowEdgeName, Summary: "Holds the sharding of values that a loop or branch ties together.",
			Props: []ir.PropDef{{Name: shardingProp, Kind: k.sharding, Optional: true}}, Verify: verifyDataFlowEdge,
		}, nil, "$input (`sharding` `` `=` `` $sharding^)?"),
		identity(ir.OpDef{
			Name: funcDataFlowEdgeName, Summary: "Holds the sharding of a function's argument or a call's result.",
			Verify: verifyFuncDataFlowEdge,
		}, nil, "$input"),
	}
}

func (k *kinds) collectiveOps() []*ir.OpDef {
	reduction := ir.PropDef{Name: reductionProp, Kind: k.reduction, Optional: true}
	row := func(name, summary string, verify func(ir.Op) error, props ...ir.PropDef) *ir.OpDef {
		syntax := ""
		for _, prop := range props {
			if prop.Name == reductionProp {
				syntax += "`` custom<Reduction>($reduction_op) "
			} else {
				syntax += "$" + prop.Name + " "
			}
		}
		props = append(props, ir.PropDef{Name: outShardingProp, Kind: k.sharding})
		def := ir.OpDef{Name: name, Summary: summary, Props: props, Verify: verify}
		// As in Shardy, only an all_to_all is erased when unused or merged with its equal.
		if name == allToAllName {
			def.Traits = ir.Pure
		}
		return identity(def, k.tensor, syntax+"$input `out_sharding` `` `=` `` $out_sharding")
	}
	return []*ir.OpDef{
		row(allGatherName, "Takes minor axes off dimensions.",
			collective(0, verifyAllGather), ir.PropDef{Name: gatheringAxesProp, Kind: k.axesPerDim}),
		row(allSliceName, "Adds minor axes to dimensions, without communication.",
			collective(mayBeAbsent, verifyAllSlice), ir.PropDef{Name: slicingAxesProp, Kind: k.axesPerDim}),
		row(allToAllName, "Moves minor axes between dimensions.",
			collective(0, verifyAllToAll), ir.PropDef{Name: movesProp, Kind: k.moves}),
		row(allReduceName, "Combines the partial values along axes.",
			collective(mayBeAbsent, verifyAllReduce), reduction, ir.PropDef{Name: reductionAxesProp, Kind: k.axisList}),
		row(reduceScatterName, "Combines the partial values along axes, and splits the result on them.",
			collective(mayBeAbsent, verifyReduceScatter), reduction, ir.PropDef{Name: scatterAxesProp, Kind: k.axesPerDim}),
		row(collectivePermuteName, "Moves whole tiles between devices.",
			collective(mayReorderDevices, verifyCollectivePermute)),
		row(shardedToUnreducedName, "Pads tiles with zeros, so that minor axes become unreduced.",
			collective(0, verifyShardedToUnreduced), ir.PropDef{Name: axesProp, Kind: k.axesPerDim}),
		row(replicatedToUnreducedName, "Zeroes all copies but one, so that axes become unreduced.",
			collective(mayBeAbsent, verifyReplicatedToUnreduced), ir.PropDef{Name: axesProp, Kind: k.axisList}),
	}
}

func (k *kinds) computationOps() []*ir.OpDef {
	const (
		in     = "`in_shardings` `` `=` `` $in_shardings"
		out    = "`out_shardings` `` `=` `` $out_shardings"
		body   = " custom<Body>($body) attr-dict `:` functional-type($inputs, results)"
		traits = ir.Pure | ir.Isolated | ir.SingleBlock
	)
	inputs, outputs := []ir.ValueDef{{Name: "inputs", Variadic: true}}, []ir.ValueDef{{Name: "outputs", Variadic: true}}
	regions := []ir.RegionDef{{Name: "body"}}
	return []*ir.OpDef{
		{
			Name: manualComputationName, Summary: "Runs a body on the tiles that its manual axes cut.",
			Operands: inputs, Results: outputs, Regions: regions, Traits: traits,
			Props: []ir.PropDef{
				{Name: inShardingsProp, Kind: k.perValue},
				{Name: outShardingsProp, Kind: k.perValue},
				{Name: manualAxesProp, Kind: k.manualAxes},
			},
			Format: "`(` $inputs `)` " + in + " " + out + " `manual_axes` `` `=` `` $manual_axes" + body,
			Verify: verifyManualComputation,
		},
		{
			Name: namedComputationName, Summary: "A call with its callee in place.",
			Operands: inputs, Results: outputs, Regions: regions, Traits: traits,
			Props: []ir.PropDef{
				{Name: labelProp, Kind: ir.StringKind()},
				{Name: inShardingsProp, Kind: k.perValue, Optional: true},
				{Name: outShardingsProp, Kind: k.perValue, Optional: true},
			},
			Format: "`<` $name `>` `` `(` $inputs `)` (" + in + "^)? (" + out + "^)?" + body,
			Verify: verifyNamedComputation,
		},
		{
			Name: returnName, Summary: "Ends the body of a manual or named computation.",
			Operands: inputs, Traits: ir.Pure | ir.Terminator,
			Format: "attr-dict ($inputs^ `:` type($inputs))?",
		},
	}
}
