package transform

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

func dropUnusedOperands(_ *rewrite.Rewriter, op sdy.ManualComputationOp) error {
	body := op.Body().Entry()
	args := slices.DeleteFunc(body.Args(), func(arg ir.Value) bool { return !arg.Used() })
	if len(args) == 0 && op.NumResults() == 0 && body.NumArgs() > 0 {
		args = append(args, body.Arg(0)) // some sharding has to say which mesh the body runs on
	}
	if len(args) == body.NumArgs() {
		return rewrite.NoMatch
	}
	operands, shardings := make([]ir.Value, len(args)), make([]*sdy.Sharding, len(args))
	for i, arg := range args {
		operands[i], shardings[i] = op.Operand(arg.Index()), op.InShardings()[arg.Index()]
	}
	body.SetArgs(args)
	op.SetOperands(operands)
	op.SetInShardings(shardings)
	return nil
}

// inlineManual replaces a manual computation by its body if the manual axes
// cut nothing, so that the body already works on whole tensors.
func inlineManual(rw *rewrite.Rewriter, op sdy.ManualComputationOp) error {
	mesh, body := op.Mesh(), op.Body().Entry()
	if mesh.IsMaximal() || len(op.ManualAxes()) > 0 && (mesh == nil || mesh.Size(op.ManualAxes()) > 1) {
		return rewrite.NoMatch
	}
	for inner := range op.Walk() {
		if speaksOfDevices(inner) {
			return rewrite.NoMatch
		}
	}
	returned := body.Last()
	for i, arg := range body.Args() {
		if !canStandIn(op.Operand(i), arg) {
			return rewrite.NoMatch
		}
	}
	for i, result := range op.Results() {
		v := returned.Operand(i)
		if !v.Def().Valid() {
			v = op.Operand(v.Index())
		}
		if !canStandIn(v, result) {
			return rewrite.NoMatch
		}
	}
	for i, arg := range body.Args() {
		arg.ReplaceUses(op.Operand(i))
	}
	results := returned.Operands()
	returned.Erase()
	body.MoveOpsTo(ir.Before(op.Op))
	rw.Replace(op.Op, results...)
	return nil
}

// speaksOfDevices reports whether op has no meaning on global tensors, outside a manual computation.
func speaksOfDevices(op ir.Op) bool {
	switch op.Name() {
	case stablehlo.PartitionIDOp{}.OpName(), stablehlo.ReplicaIDOp{}.OpName(), stablehlo.CollectivePermuteOp{}.OpName():
		return true
	}
	return op.Props().Get("replica_groups") != nil
}
