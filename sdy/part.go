package sdy

import (
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A partAttr is a piece of a larger attribute standing alone, such as
// #sdy<axis_ref"x">. It means nothing to sdy, and is only printed back.
type partAttr[T any] struct {
	ir.AttrBase
	mnemonic string
	value    T
	print    func(*ir.Printer, T)
}

func (a *partAttr[T]) Print(p *ir.Printer) {
	a.print(p.Text("#sdy<").Text(a.mnemonic), a.value)
	p.Text(">")
}

func newPart[T any](p *ir.Parser, mnemonic string, parse func(*ir.Parser) T, print func(*ir.Printer, T)) ir.Attr {
	return ir.InternAttr(p.Context(), &partAttr[T]{mnemonic: strings.Clone(mnemonic), value: parse(p), print: print})
}

// parsePart returns nil for a mnemonic that is not that of a part.
func parsePart(p *ir.Parser, mnemonic string) ir.Attr {
	switch mnemonic {
	case "axis_ref":
		return newPart(p, mnemonic, parseAxis, printAxis)
	case "sub_axis_info":
		return newPart(p, mnemonic, parseSubAxis, printSubAxis)
	case "mesh_axis":
		return newPart(p, mnemonic, parseMeshAxis, printMeshAxis)
	case "dimension_sharding":
		return newPart(p, mnemonic, parseDim, printDim)
	case "all_to_all_param":
		return newPart(p, mnemonic, parseMove, printMove)
	case "tensor_mapping":
		return newPart(p, mnemonic, parseTensorFactors, printTensorFactors)
	case "axis_to_propagation_details":
		return newPart(p, mnemonic, parseTraceFlow, printTraceFlow)
	// Shardy prints these two without the space, and then cannot read them.
	case "dim_mapping":
		return newPart(p, mnemonic+" ", parseDimFactors, printDimFactors)
	case "edge_value_ref":
		return newPart(p, mnemonic+" ", parseTraceValue, printTraceValue)
	}
	return nil
}
