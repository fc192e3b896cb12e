package chlo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// The properties that count a scan's inputs and inits, and its outputs and carries.
const (
	operandSegments = "operandSegmentSizes"
	resultSegments  = "resultSegmentSizes"
)

func segmentsKind() *ir.AttrKind {
	return &ir.AttrKind{Name: "two counts in an array<i32: ...>", Match: func(a ir.Attr) bool {
		array, ok := a.(*ir.DenseArrayAttr)
		return ok && array.Elem().String() == "i32" && len(array.Values()) == 2 && slices.Min(array.Values()) >= 0
	}}
}

func setSegments(c *ir.Context, s *ir.OpState, inputs, inits, results int) {
	s.Set(operandSegments, c.DenseArrayAttr(c.IntType(32), []int64{int64(inputs), int64(inits)}))
	s.Set(resultSegments, c.DenseArrayAttr(c.IntType(32), []int64{int64(max(results-inits, 0)), int64(inits)}))
}

// segments reads one of the two properties.
func segments(op ir.Op, name string) (first, second int) {
	if counts := prop.Ints(op.Props().Get(name)); len(counts) == 2 {
		return int(counts[0]), int(counts[1])
	}
	return 0, 0
}

func parseScan(p *ir.Parser, s *ir.OpState) {
	var refs []ir.OperandRef
	operand := func() { refs = append(refs, p.Operand()) }
	p.List("(", ")", operand)
	inputs := len(refs)
	p.Expect("inits")
	p.List("(", ")", operand)
	p.Expect("dimension", "=")
	s.Set("dimension", p.Context().I64Attr(p.Int()))
	p.KeywordAttrDict(s)
	s.Regions = []ir.Region{p.Region(nil)}
	p.Expect(":")
	var types []ir.Type
	types, s.Types = p.FuncType(nil, []ir.Type{})
	p.AddOperands(s, refs, types)
	setSegments(p.Context(), s, inputs, len(refs)-inputs, len(s.Types))
}

func printScan(p *ir.Printer, op ir.Op) {
	inputs, _ := segments(op, operandSegments)
	p.Text("(").Operands(op, 0, inputs).Text(") inits (").Operands(op, inputs, op.NumOperands()).
		Text(") dimension=").Int(prop.Value[int64](op.Props().Get("dimension"))).Text(" ").
		KeywordAttrDict(op, "dimension", operandSegments, resultSegments).
		Text(" ").Region(op.Region(0), true).Text(" : ").Signature(op)
}

func scanArgName(op ir.Op, i int) string {
	if inputs, _ := segments(op, operandSegments); i < inputs {
		return "input"
	}
	return "carry"
}

func inferScan(op ir.Op) ([]ir.Type, error) {
	inputs, inits := segments(op, operandSegments)
	outputs, carries := segments(op, resultSegments)
	args, types := op.Region(0).Entry().ArgTypes(), spec.Yields(op.Region(0))
	switch {
	case inputs+inits != op.NumOperands() || carries != inits:
		return nil, spec.Errorf("", "%s must count the operands, and %s a carry for each init", operandSegments, resultSegments)
	case inputs+outputs == 0:
		return nil, spec.Errorf("", "needs at least one input or output")
	case len(args) != inputs+inits || len(types) != outputs+carries:
		return nil, spec.Errorf("", "the body must take %d arguments and return %d values, not %d and %d", inputs+inits, outputs+carries, len(args), len(types))
	case !spec.AllCompatible(args[inputs:], op.OperandTypes()[inputs:]) || !spec.AllCompatible(args[inputs:], types[outputs:]):
		return nil, spec.Errorf("", "the body must take and return the types of the inits, (%s), last", spec.Types(op.OperandTypes()[inputs:]))
	}
	steps, err := scanSteps(op, args[:inputs])
	if err != nil {
		return nil, err
	}
	d := prop.Value[int64](op.Props().Get("dimension"))
	for i, t := range types[:outputs] {
		slice, ok := t.(*ir.TensorType)
		if !ok || !slice.Ranked() || d < 0 || d > int64(slice.Rank()) {
			return nil, spec.Errorf("", "values of type %s cannot be stacked along dimension %d", t, d)
		}
		types[i] = spec.TensorOf(op.Context(), slices.Insert(spec.Dims(slice), int(d), steps), slice.Elem())
	}
	return types, nil
}

// scanSteps returns the dimension that is scanned, once the body's first arguments prove to be slices of the inputs.
func scanSteps(op ir.Op, args []ir.Type) (spec.Dim, error) {
	d, steps := prop.Value[int64](op.Props().Get("dimension")), spec.Sized(ir.Dynamic)
	if size := ir.AttrOf[*ir.IntAttr](op, "scan_dim_size"); size != nil {
		if steps.Size = size.Value(); steps.Size < 0 {
			return steps, spec.AtLeast("", "scan_dim_size", 0, steps.Size)
		}
	}
	for i, arg := range args {
		t := op.Operand(i).Tensor()
		if err := spec.InRange("", "dimension", t.Rank(), d); err != nil {
			return steps, err
		}
		dims := spec.Dims(t)
		merged, ok := steps.Merge(dims[d])
		if !ok {
			return steps, spec.Errorf("", "the scan has %d steps, which does not fit input %d, %s", steps.Limit(), i, t)
		}
		if slice := spec.TensorOf(op.Context(), slices.Delete(dims, int(d), int(d)+1), t.Elem()); !spec.Compatible(slice, arg) {
			return steps, spec.Errorf("", "argument %d of the body must be a slice of its input, %s, not %s", i, slice, arg)
		}
		steps = merged
	}
	return steps, nil
}

// Scan builds chlo.scan: see [ScanOp]. The body takes a slice of each input and
// the carried values, and returns a slice of each output and the next carried
// values. The results are the outputs and the last carried values.
func Scan(b *ir.Builder, inputs, inits []ir.Value, dimension int64, isReverse bool, body ir.Region) []ir.Value {
	c, results := b.Context(), 0
	if body.Valid() && body.NumBlocks() > 0 && body.Entry().Last().Valid() {
		results = body.Entry().Last().NumOperands()
	}
	s := ir.OpState{Name: "chlo.scan", Operands: slices.Concat(inputs, inits), Regions: []ir.Region{body}}
	s.Set("dimension", c.I64Attr(dimension))
	s.Set("is_reverse", prop.If(isReverse, c.BoolAttr(true)))
	setSegments(c, &s, len(inputs), len(inits), results)
	return b.Create(s).Results()
}

// Inputs lists the operands that are scanned.
func (op ScanOp) Inputs() []ir.Value {
	inputs, _ := segments(op.Op, operandSegments)
	return op.Operands()[:inputs:inputs]
}

// Inits lists the operands that are the first carried values.
func (op ScanOp) Inits() []ir.Value { return op.Operands()[len(op.Inputs()):] }
