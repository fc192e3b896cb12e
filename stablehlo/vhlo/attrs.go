package vhlo

import (
	"math"
	"strings"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// The codes of attributes.
const (
	arrayCode = iota + 1
	boolCode
	directionCode
	comparisonTypeCode
	apiVersionCode
	dictCode
	fftCode
	floatCode
	intCode
	aliasCode
	precisionCode
	rngAlgorithmCode
	rngDistributionCode
	stringCode
	denseCode
	transposeCode
	typeCode
	boundsCode
	accuracyModeCode
	accuracyCode
	subAxisCode
	axisRefCode
	meshGroupsCode
	meshAxisCode
	meshCode
)

// firstDistribution is the code of [stablehlo.RngUniform]. Other enumerations start at 0.
const firstDistribution = 1

// readAttr lets the parser check what has rules of its own, by reading its text.
func readAttr(r *bytecode.Reader, code uint64) ir.Attr {
	switch c := r.Context(); code {
	case arrayCode:
		return c.ArrayAttr(r.Attrs())
	case boolCode:
		return c.BoolAttr(r.Uint() != 0)
	case dictCode:
		return r.Dict()
	case floatCode:
		return r.FloatAttr()
	case intCode:
		return r.IntAttr()
	case stringCode:
		return c.StringAttr(r.Text())
	case denseCode:
		return r.Dense()
	case typeCode:
		return c.TypeAttr(r.Type())
	case apiVersionCode:
		return c.IntAttr(c.IntType(32), int64(min(r.Uint(), math.MaxInt32)))

	case directionCode:
		return readEnum[stablehlo.ComparisonDirection](r, 0)
	case comparisonTypeCode:
		return readEnum[stablehlo.ComparisonType](r, 0)
	case fftCode:
		return readEnum[stablehlo.FftType](r, 0)
	case precisionCode:
		return readEnum[stablehlo.Precision](r, 0)
	case rngAlgorithmCode:
		return readEnum[stablehlo.RngAlgorithm](r, 0)
	case rngDistributionCode:
		return readEnum[stablehlo.RngDistribution](r, firstDistribution)
	case transposeCode:
		return readEnum[stablehlo.TransposeMode](r, 0)
	case accuracyModeCode:
		return readEnum[stablehlo.AccuracyMode](r, 0)

	case aliasCode:
		return stablehlo.NewAttr(c, stablehlo.OutputOperandAlias{OutputTupleIndices: r.Ints(), OperandIndex: r.Int(), OperandTupleIndices: r.Ints()})
	case boundsCode:
		return r.ParseAttr(stablehlo.NewBoundsAttr(c, r.Ints()).String())
	case accuracyCode:
		return r.ParseAttr(stablehlo.NewResultAccuracyAttr(c, stablehlo.ResultAccuracy{
			Atol: r.Float64(), Rtol: r.Float64(), Ulps: r.Int(), Mode: bytecode.As[*stablehlo.Attr[stablehlo.AccuracyMode]](r, r.Attr()).Value(),
		}).String())
	}
	return readMeshAttr(r, code)
}

func readMeshAttr(r *bytecode.Reader, code uint64) ir.Attr {
	switch c := r.Context(); code {
	case subAxisCode:
		return spec.ReadSubAxis(r)
	case axisRefCode:
		a := stablehlo.AxisRef{Name: r.StringAttr()}
		if r.Uint() != 0 {
			sub := bytecode.As[*spec.SubAxisAttr](r, r.Attr())
			a.PreSize, a.Size = sub.PreSize, sub.Size
		}
		return stablehlo.NewAttr(c, a)
	case meshAxisCode:
		return stablehlo.NewAttr(c, stablehlo.MeshAxis{Name: r.StringAttr(), Size: spec.ReadSize(r)})
	case meshCode:
		return spec.MeshOfParts(r, r.Attr(), r.OptionalAttr())
	case meshGroupsCode:
		mesh := r.Attr()
		if name := symbol.up(c, mesh); name != nil {
			mesh = name
		}
		return spec.MeshGroupsOfParts(r, mesh, r.Attr())
	}
	return nil
}

type enum interface {
	~uint8
	stablehlo.AttrValue
}

func readEnum[E enum](r *bytecode.Reader, first uint64) ir.Attr {
	return r.ParseAttr(stablehlo.NewAttr(r.Context(), E(min(r.Uint()-first, math.MaxUint8))).String())
}

func (d downgrade) writeAttr(w *bytecode.Writer, a ir.Attr) bool {
	switch a := a.(type) {
	case *ir.ArrayAttr:
		w.Uint(arrayCode).Attrs(a.Elems())
	case *ir.BoolAttr:
		w.Uint(boolCode).Flagged(0, a.Value())
	case *ir.DictAttr:
		w.Uint(dictCode).Dict(a)
	case *ir.FloatAttr:
		w.Uint(floatCode).FloatAttr(a)
	case *ir.IntAttr:
		w.Uint(intCode).IntAttr(a)
	case *ir.StringAttr:
		w.Uint(stringCode).Text(a.Value())
	case *ir.SymbolRefAttr:
		if len(a.Nested()) > 0 {
			return false
		}
		w.Uint(stringCode).Text(a.Name())
	case *ir.DenseAttr:
		w.Uint(denseCode).Dense(a)
	case *ir.DenseArrayAttr:
		if a.Elem() != d.c.IntType(64) && !ir.IsBool(a.Elem()) {
			return false
		}
		w.Uint(denseCode).Dense(tensorOf(d.c, a))
	case *ir.TypeAttr:
		w.Uint(typeCode).Type(a.Value())
	case *apiVersionAttr:
		w.Uint(apiVersionCode).Uint(uint64(a.value))

	case *stablehlo.Attr[stablehlo.ComparisonDirection]:
		w.Uint(directionCode).Uint(uint64(a.Value()))
	case *stablehlo.Attr[stablehlo.ComparisonType]:
		w.Uint(comparisonTypeCode).Uint(uint64(a.Value()))
	case *stablehlo.Attr[stablehlo.FftType]:
		w.Uint(fftCode).Uint(uint64(a.Value()))
	case *stablehlo.Attr[stablehlo.Precision]:
		w.Uint(precisionCode).Uint(uint64(a.Value()))
	case *stablehlo.Attr[stablehlo.RngAlgorithm]:
		w.Uint(rngAlgorithmCode).Uint(uint64(a.Value()))
	case *stablehlo.Attr[stablehlo.RngDistribution]:
		w.Uint(rngDistributionCode).Uint(firstDistribution + uint64(a.Value()))
	case *stablehlo.Attr[stablehlo.TransposeMode]:
		w.Uint(transposeCode).Uint(uint64(a.Value()))
	case *stablehlo.Attr[stablehlo.AccuracyMode]:
		d.need(w, a, v(1, 9)).Uint(accuracyModeCode).Uint(uint64(a.Value()))

	case *stablehlo.Attr[stablehlo.OutputOperandAlias]:
		alias := a.Value()
		w.Uint(aliasCode).Ints(alias.OutputTupleIndices).Int(alias.OperandIndex).Ints(alias.OperandTupleIndices)
	case *stablehlo.BoundsAttr:
		w.Uint(boundsCode).Ints(a.Value())
	case *stablehlo.ResultAccuracyAttr:
		accuracy := a.Value()
		d.need(w, a, v(1, 9)).Uint(accuracyCode).Float64(accuracy.Atol).Float64(accuracy.Rtol).Int(accuracy.Ulps).Attr(stablehlo.NewAttr(d.c, accuracy.Mode))
	default:
		return d.writeMeshAttr(w, a)
	}
	return true
}

func (d downgrade) writeMeshAttr(w *bytecode.Writer, a ir.Attr) bool {
	switch c, since := d.c, v(1, 16); a := a.(type) {
	case *spec.SubAxisAttr:
		w.Uint(subAxisCode).Int(a.PreSize).Int(a.Size)
	case *stablehlo.Attr[stablehlo.AxisRef]:
		axis := a.Value()
		if d.need(w, a, since).Uint(axisRefCode).StringAttr(axis.Name).Flagged(0, axis.Size != 0); axis.Size != 0 {
			w.Attr(spec.NewSubAxis(c, axis.PreSize, axis.Size))
		}
	case *stablehlo.Attr[stablehlo.MeshAxis]:
		d.need(w, a, since).Uint(meshAxisCode).StringAttr(a.Value().Name).Int(a.Value().Size)
	case *stablehlo.Attr[stablehlo.Mesh]:
		ids := a.Value().DeviceIDs
		d.need(w, a, since).Uint(meshCode).Attr(prop.ListAttr(c, a.Value().Axes, stablehlo.NewAttr)).OptionalAttr(prop.If(len(ids) > 0, c.I64ArrayAttr(ids)))
	case *stablehlo.Attr[stablehlo.MeshGroups]:
		groups := a.Value()
		if d.need(w, a, since).Uint(meshGroupsCode); groups.MeshName != "" {
			w.StringAttr(groups.MeshName)
		} else {
			w.Attr(stablehlo.NewAttr(c, groups.Mesh))
		}
		w.Attr(prop.ListAttr(c, groups.Axes, stablehlo.NewAttr))
	default:
		if strings.HasPrefix(a.String(), "#stablehlo") {
			w.Failf("a portable artifact holds %s only as the property that it is made for; remove it", a)
		}
		return false
	}
	return true
}
