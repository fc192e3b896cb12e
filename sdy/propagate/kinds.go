package propagate

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// An opKind is what propagation needs to know of an op besides its rule.
type opKind uint8

const (
	_ opKind = iota
	plainOp
	literalOp // a constant or an iota
	elementwiseOp
	reshapeOp
	transposeOp
	broadcastOp
	sliceOp
	dynamicSliceOp // dynamic_update_slice too
	referringOp    // it may name a function without being a call

	whileOp
	edgeOp // any other op with [sdy.Edges]
	callOp
	returnOp
	manualOp

	constraintOp
	barrierOp
	markerOp // an identity that is left in a dump from the middle of Shardy's pipeline
	groupOp
	collectiveOp
)

// opKinds classifies each kind of op once.
type opKinds struct{ known table[opKind] }

func (k *opKinds) of(op ir.Op) opKind {
	kind := k.known.get(op.Kind())
	if kind == 0 {
		kind = classify(op)
		k.known.set(op.Kind(), kind)
	}
	return kind
}

func classify(op ir.Op) opKind {
	switch op.Name() {
	case "stablehlo.constant", "stablehlo.iota", "sdy.constant", "chlo.constant":
		return literalOp
	case "stablehlo.select", "stablehlo.clamp", "stablehlo.bitcast_convert":
		return elementwiseOp
	case "stablehlo.reshape":
		return reshapeOp
	case "stablehlo.transpose":
		return transposeOp
	case "stablehlo.broadcast_in_dim", "stablehlo.broadcast":
		return broadcastOp
	case "stablehlo.slice":
		return sliceOp
	case "stablehlo.dynamic_slice", "stablehlo.dynamic_update_slice":
		return dynamicSliceOp
	case "stablehlo.custom_call", "stablehlo.composite", "func.constant":
		return referringOp
	case "stablehlo.while":
		return whileOp
	case "stablehlo.case", "stablehlo.if", "stablehlo.optimization_barrier", "sdy.named_computation":
		return edgeOp
	case "func.call":
		return callOp
	case "func.return", "stablehlo.return": // go-xla ends functions with the latter
		return returnOp
	case "sdy.manual_computation":
		return manualOp
	case "sdy.sharding_constraint":
		return constraintOp
	case "sdy.propagation_barrier":
		return barrierOp
	case "sdy.data_flow_edge", "sdy.func_data_flow_edge":
		return markerOp
	case "sdy.sharding_group":
		return groupOp
	}
	switch {
	case sdy.IsCollective(op):
		return collectiveOp
	case op.Is(ir.Elementwise):
		return elementwiseOp
	}
	return plainOp
}
