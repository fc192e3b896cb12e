package stablehlo

import (
	"errors"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// The ops below have no inference or constraints: written result types are trusted.

func written(op ir.Op) ([]ir.Type, error) {
	if op.NumResults() == 0 {
		return nil, errors.New("result types are not inferred for this op")
	}
	return op.ResultTypes(), nil
}

func writtenOne(op ir.Op) (ir.Type, error) {
	ts, err := written(op)
	if err != nil {
		return nil, err
	}
	return ts[0], nil
}

func inferReal(op ir.Op) ([]ir.Type, error)                { return written(op) }
func inferToken(op ir.Op) ([]ir.Type, error)               { return []ir.Type{NewTokenType(op.Context())}, nil }
func inferOperandTypes(op ir.Op) ([]ir.Type, error)        { return op.OperandTypes(), nil }
func inferProcessID(op ir.Op) ([]ir.Type, error)           { return written(op) }
func verifySameShape(ir.Op) error                          { return nil }
func verifyReshape(ir.Op) error                            { return nil }
func isSized(t *ir.TensorType) bool                        { return t.Ranked() }
func storedAs(a, b ir.Type) bool                           { return spec.CompatibleShape(a, b) }
func onChannel(op ir.Op) bool                              { return op.Attr("channel_handle") != nil }
func isLayout(ir.Attr) bool                                { return true }
func callHasEffects(op ir.Op) bool                         { return CustomCallOp{op}.HasSideEffect() }
func (op ClampOp) infer() (ir.Type, error)                 { return writtenOne(op.Op) }
func (op ComplexOp) infer() (ir.Type, error)               { return writtenOne(op.Op) }
func (op SelectOp) infer() (ir.Type, error)                { return writtenOne(op.Op) }
func (op UniformDequantizeOp) infer() (ir.Type, error)     { return writtenOne(op.Op) }
func (op BroadcastOp) infer() (ir.Type, error)             { return writtenOne(op.Op) }
func (op ConcatenateOp) infer() (ir.Type, error)           { return writtenOne(op.Op) }
func (op GetDimensionSizeOp) infer() (ir.Type, error)      { return writtenOne(op.Op) }
func (op PadOp) infer() (ir.Type, error)                   { return writtenOne(op.Op) }
func (op ReverseOp) infer() (ir.Type, error)               { return writtenOne(op.Op) }
func (op SliceOp) infer() (ir.Type, error)                 { return writtenOne(op.Op) }
func (op TransposeOp) infer() (ir.Type, error)             { return writtenOne(op.Op) }
func (op SetDimensionSizeOp) infer() (ir.Type, error)      { return writtenOne(op.Op) }
func (op DynamicGatherOp) infer() (ir.Type, error)         { return writtenOne(op.Op) }
func (op DynamicSliceOp) infer() (ir.Type, error)          { return writtenOne(op.Op) }
func (op DynamicUpdateSliceOp) infer() (ir.Type, error)    { return writtenOne(op.Op) }
func (op GatherOp) infer() (ir.Type, error)                { return writtenOne(op.Op) }
func (op BatchNormInferenceOp) infer() (ir.Type, error)    { return writtenOne(op.Op) }
func (op CholeskyOp) infer() (ir.Type, error)              { return writtenOne(op.Op) }
func (op ConvolutionOp) infer() (ir.Type, error)           { return writtenOne(op.Op) }
func (op DotOp) infer() (ir.Type, error)                   { return writtenOne(op.Op) }
func (op DotGeneralOp) infer() (ir.Type, error)            { return writtenOne(op.Op) }
func (op DynamicConvOp) infer() (ir.Type, error)           { return writtenOne(op.Op) }
func (op FftOp) infer() (ir.Type, error)                   { return writtenOne(op.Op) }
func (op TriangularSolveOp) infer() (ir.Type, error)       { return writtenOne(op.Op) }
func (op MapOp) infer() (ir.Type, error)                   { return writtenOne(op.Op) }
func (op SelectAndScatterOp) infer() (ir.Type, error)      { return writtenOne(op.Op) }
func (op GetTupleElementOp) infer() (ir.Type, error)       { return writtenOne(op.Op) }
func (op TupleOp) infer() (ir.Type, error)                 { return writtenOne(op.Op) }
func (op CollectivePermuteOp) infer() (ir.Type, error)     { return writtenOne(op.Op) }
func (op AsyncStartOp) infer() (ir.Type, error)            { return writtenOne(op.Op) }
func (op RngOp) infer() (ir.Type, error)                   { return writtenOne(op.Op) }
func (op ReducePrecisionOp) infer() ([]ir.Type, error)     { return written(op.Op) }
func (op ScatterOp) infer() ([]ir.Type, error)             { return written(op.Op) }
func (op BatchNormGradOp) infer() ([]ir.Type, error)       { return written(op.Op) }
func (op BatchNormTrainingOp) infer() ([]ir.Type, error)   { return written(op.Op) }
func (op ReduceOp) infer() ([]ir.Type, error)              { return written(op.Op) }
func (op ReduceWindowOp) infer() ([]ir.Type, error)        { return written(op.Op) }
func (op SortOp) infer() ([]ir.Type, error)                { return written(op.Op) }
func (op CaseOp) infer() ([]ir.Type, error)                { return written(op.Op) }
func (op IfOp) infer() ([]ir.Type, error)                  { return written(op.Op) }
func (op WhileOp) infer() ([]ir.Type, error)               { return written(op.Op) }
func (op AllReduceOp) infer() ([]ir.Type, error)           { return written(op.Op) }
func (op AllToAllOp) infer() ([]ir.Type, error)            { return written(op.Op) }
func (op CollectiveBroadcastOp) infer() ([]ir.Type, error) { return written(op.Op) }
func (op CollectiveReduceOp) infer() ([]ir.Type, error)    { return written(op.Op) }
func (op AsyncDoneOp) infer() ([]ir.Type, error)           { return written(op.Op) }
func (op AddOp) verify() error                             { return nil }
func (op BitcastConvertOp) verify() error                  { return nil }
func (op UniformQuantizeOp) verify() error                 { return nil }
func (op BroadcastInDimOp) verify() error                  { return nil }
func (op IotaOp) verify() error                            { return nil }
func (op DynamicBroadcastInDimOp) verify() error           { return nil }
func (op DynamicIotaOp) verify() error                     { return nil }
func (op DynamicPadOp) verify() error                      { return nil }
func (op DynamicReshapeOp) verify() error                  { return nil }
func (op RealDynamicSliceOp) verify() error                { return nil }
func (op ReturnOp) verify() error                          { return nil }
func (op AllGatherOp) verify() error                       { return nil }
func (op ReduceScatterOp) verify() error                   { return nil }
func (op CompositeOp) verify() error                       { return nil }
func (op CustomCallOp) verify() error                      { return nil }
func (op InfeedOp) verify() error                          { return nil }
func (op RecvOp) verify() error                            { return nil }
func (op RngBitGeneratorOp) verify() error                 { return nil }
func (op SendOp) verify() error                            { return nil }
