package sdy

import "github.com/shardwright/shardwright/dialect/ir"

// A partAttr is a piece of a larger attribute standing alone, such as
// #sdy<axis_ref"x">. It means nothing to sdy. Bytecode holds each piece so.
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

func newPart[T any](c *ir.Context, mnemonic string, value T, print func(*ir.Printer, T)) ir.Attr {
	return ir.InternAttr(c, &partAttr[T]{mnemonic: mnemonic, value: value, print: print})
}

const subAxisMnemonic = "sub_axis_info"

func axisPart(c *ir.Context, a Axis) ir.Attr    { return newPart(c, "axis_ref", a, printAxis) }
func subAxisPart(c *ir.Context, a Axis) ir.Attr { return newPart(c, subAxisMnemonic, a, printSubAxis) }
func meshAxisPart(c *ir.Context, a MeshAxis) ir.Attr {
	return newPart(c, "mesh_axis", a, printMeshAxis)
}
func dimPart(c *ir.Context, d Dim) ir.Attr   { return newPart(c, "dimension_sharding", d, printDim) }
func movePart(c *ir.Context, m Move) ir.Attr { return newPart(c, "all_to_all_param", m, printMove) }

func tensorFactorsPart(c *ir.Context, dims [][]int) ir.Attr {
	return newPart(c, "tensor_mapping", dims, printTensorFactors)
}

// Shardy prints dim_mapping and edge_value_ref without the space, and then cannot read them.
func dimFactorsPart(c *ir.Context, factors []int) ir.Attr {
	return newPart(c, "dim_mapping ", factors, printDimFactors)
}

// parsePart returns nil for a mnemonic that is not that of a part.
func parsePart(p *ir.Parser, mnemonic string) ir.Attr {
	switch c := p.Context(); mnemonic {
	case "axis_ref":
		return axisPart(c, parseAxis(p))
	case subAxisMnemonic:
		return subAxisPart(c, parseSubAxis(p))
	case "mesh_axis":
		return meshAxisPart(c, parseMeshAxis(p))
	case "dimension_sharding":
		return dimPart(c, parseDim(p))
	case "all_to_all_param":
		return movePart(c, parseMove(p))
	case "tensor_mapping":
		return tensorFactorsPart(c, parseTensorFactors(p))
	case "dim_mapping":
		return dimFactorsPart(c, parseDimFactors(p))
	case "axis_to_propagation_details":
		return newPart(c, "axis_to_propagation_details", parseTraceFlow(p), printTraceFlow)
	case "edge_value_ref":
		return newPart(c, "edge_value_ref ", parseTraceValue(p), printTraceValue)
	}
	return nil
}
