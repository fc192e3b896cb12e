package stablehlo

import (
	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// The codes of types in bytecode.
const (
	tokenCode = iota
	futureCode
)

// The codes of attributes in bytecode.
const (
	channelCode = iota + 1
	directionCode
	comparisonTypeCode
	convCode
	dotCode
	fftCode
	gatherCode
	precisionCode
	rngAlgorithmCode
	rngDistributionCode
	scatterCode
	transposeCode
	boundsCode
	aliasCode
	dotAlgorithmCode
	accuracyModeCode
	accuracyCode
	meshGroupsCode
	subAxisCode
	axisRefCode
	meshAxisCode
	meshCode
)

func encoding(defs []*ir.OpDef) *bytecode.Encoding {
	later := map[string][]string{
		"stablehlo.collective_broadcast": {"has_dynamic_root"},
		"stablehlo.custom_call":          {"result_tilings"},
		"stablehlo.dot_general":          {"algorithm"},
		"stablehlo.recv":                 {"source_target_pairs"},
		"stablehlo.send":                 {"source_target_pairs"},
	}
	for _, def := range defs {
		if def.Prop("result_accuracy") != nil {
			later[def.Name] = []string{"result_accuracy"}
		}
	}
	return &bytecode.Encoding{ReadType: readType, ReadAttr: readAttr, WriteAttr: writeAttr, LaterProps: later}
}

func readType(r *bytecode.Reader, code uint64) ir.Type {
	switch code {
	case tokenCode:
		return NewTokenType(r.Context())
	case futureCode:
		return r.ParseType(NewFutureType(r.Context(), r.Types()).String()) // the parser checks the elements
	}
	return nil
}

func readAttr(r *bytecode.Reader, code uint64) ir.Attr {
	switch c := r.Context(); code {
	case directionCode:
		return readEnum[ComparisonDirection](r, 0)
	case comparisonTypeCode:
		return readEnum[ComparisonType](r, 0)
	case fftCode:
		return readEnum[FftType](r, 0)
	case precisionCode:
		return readEnum[Precision](r, 0)
	case rngAlgorithmCode:
		return readEnum[RngAlgorithm](r, 0)
	case rngDistributionCode:
		return readEnum[RngDistribution](r, 1)
	case transposeCode:
		return readEnum[TransposeMode](r, 0)
	case accuracyModeCode:
		return readEnum[AccuracyMode](r, 0)
	case channelCode:
		return readRecord[Channel](r)
	case convCode:
		return readRecord[ConvDims](r)
	case dotCode:
		return readRecord[DotDims](r)
	case gatherCode:
		return readRecord[GatherDims](r)
	case scatterCode:
		return readRecord[ScatterDims](r)
	case aliasCode:
		return readRecord[OutputOperandAlias](r)
	case boundsCode:
		return r.ParseAttr(NewBoundsAttr(c, r.Ints()).String())
	case dotAlgorithmCode:
		a := DotAlgorithm{r.Type(), r.Type(), r.Type(), r.Int(), r.Int(), r.Int(), r.Bool()}
		return NewAttr(c, bytecode.Must(r, a, a.verify()))
	case accuracyCode:
		a := ResultAccuracy{r.Float64(), r.Float64(), r.Int(), readValue[AccuracyMode](r)}
		return NewResultAccuracyAttr(c, bytecode.Must(r, a, a.verify()))
	}
	return readMeshAttr(r, code)
}

func readMeshAttr(r *bytecode.Reader, code uint64) ir.Attr {
	switch c := r.Context(); code {
	case subAxisCode:
		return spec.ReadSubAxis(r)
	case axisRefCode:
		a := AxisRef{Name: r.Text()}
		if r.Bool() {
			sub := bytecode.As[*spec.SubAxisAttr](r, r.Attr())
			a.PreSize, a.Size = sub.PreSize, sub.Size
		}
		return NewAttr(c, a)
	case meshAxisCode:
		return NewAttr(c, MeshAxis{r.Text(), spec.ReadSize(r)})
	case meshCode:
		axes := r.Attr()
		if !r.Bool() {
			return spec.MeshOfParts(r, axes, nil)
		}
		return spec.MeshOfParts(r, axes, r.Attr())
	case meshGroupsCode:
		return spec.MeshGroupsOfParts(r, r.Attr(), c.ArrayAttr(r.Attrs()))
	}
	return nil
}

func readValue[T AttrValue](r *bytecode.Reader) T { return bytecode.As[*Attr[T]](r, r.Attr()).value }

// readEnum reads a value of an enumeration whose codes start at first.
func readEnum[E enum](r *bytecode.Reader, first uint64) ir.Attr {
	value := r.Uint() - first
	if value >= uint64(len(E(0).keywords())) {
		r.Failf("%d is not the code of one of %q", value+first, E(0).keywords())
	}
	return NewAttr(r.Context(), E(value))
}

func readRecord[T AttrValue, P interface {
	*T
	record
}](r *bytecode.Reader) ir.Attr {
	var v T
	for _, f := range P(&v).fields() {
		if f.List != nil {
			*f.List = r.Ints()
		} else {
			*f.Int = r.Int()
		}
	}
	return NewAttr(r.Context(), v)
}

// writeAttr writes the attributes that programs have many of. The rest are text, which readers of every age take.
func writeAttr(w *bytecode.Writer, a ir.Attr) bool {
	var fields []syntax.Field
	switch a := a.(type) {
	case *Attr[Channel]:
		w, fields = w.Uint(channelCode), a.value.fields()
	case *Attr[ConvDims]:
		w, fields = w.Uint(convCode), a.value.fields()
	case *Attr[DotDims]:
		w, fields = w.Uint(dotCode), a.value.fields()
	default:
		return false
	}
	for _, f := range fields {
		if f.List != nil {
			w.Ints(*f.List)
		} else {
			w.Int(*f.Int)
		}
	}
	return true
}
