package stablehlo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// ConvDims give the roles of the dimensions of a convolution's input, kernel and output.
type ConvDims struct {
	InputBatch, InputFeature                int64
	InputSpatial                            []int64
	KernelInputFeature, KernelOutputFeature int64
	KernelSpatial                           []int64
	OutputBatch, OutputFeature              int64
	OutputSpatial                           []int64
}

func (d *ConvDims) fields() []syntax.Field {
	return []syntax.Field{
		{Name: "input_batch_dimension", Int: &d.InputBatch},
		{Name: "input_feature_dimension", Int: &d.InputFeature},
		{Name: "input_spatial_dimensions", List: &d.InputSpatial},
		{Name: "kernel_input_feature_dimension", Int: &d.KernelInputFeature},
		{Name: "kernel_output_feature_dimension", Int: &d.KernelOutputFeature},
		{Name: "kernel_spatial_dimensions", List: &d.KernelSpatial},
		{Name: "output_batch_dimension", Int: &d.OutputBatch},
		{Name: "output_feature_dimension", Int: &d.OutputFeature},
		{Name: "output_spatial_dimensions", List: &d.OutputSpatial},
	}
}

// A convLayout lists one tensor's dimensions by role: the two that have letters, then the spatial ones.
type convLayout []int64

func (d ConvDims) layouts() [3]convLayout {
	return [3]convLayout{
		append(convLayout{d.InputBatch, d.InputFeature}, d.InputSpatial...),
		append(convLayout{d.KernelInputFeature, d.KernelOutputFeature}, d.KernelSpatial...),
		append(convLayout{d.OutputBatch, d.OutputFeature}, d.OutputSpatial...),
	}
}

// inverse gives the role of each dimension, or nil if l is no permutation.
func (l convLayout) inverse() []int64 {
	roles := slices.Repeat([]int64{-1}, len(l))
	for role, d := range l {
		if d < 0 || d >= int64(len(l)) || roles[d] >= 0 {
			return nil
		}
		roles[d] = int64(role)
	}
	return roles
}

// print uses the raw form for numbers that the compact form cannot spell.
func (d ConvDims) print(p *ir.Printer) {
	for _, l := range d.layouts() {
		if l.inverse() == nil {
			syntax.PrintFields(p.Text(".conv<raw "), d.fields(), false)
			return
		}
	}
	d.printCompact(p.Text(".conv<"))
	p.Text(">")
}

// printCompact writes [b, 0, f]x[0, i, o]->[b, 0, f].
func (d ConvDims) printCompact(p *ir.Printer) {
	for i, l := range d.layouts() {
		p.Text([]string{"[", "x[", "->["}[i])
		for k, role := range l.inverse() {
			if p.Comma(k); role < 2 {
				p.Text([]string{"bf", "io", "bf"}[i][role : role+1])
			} else {
				p.Int(role - 2)
			}
		}
		p.Text("]")
	}
}

func parseConvAttr(p *ir.Parser) ir.Attr {
	p.Expect("<")
	if p.Accept("raw") {
		var d ConvDims
		syntax.ParseFields(p, d.fields(), false)
		return NewAttr(p.Context(), d)
	}
	a := parseCompactConv(p)
	p.Expect(">")
	return a
}

func parseCompactConv(p *ir.Parser) ir.Attr {
	in := parseConvLayout(p, "b", "f")
	p.Expect("x")
	kernel := parseConvLayout(p, "i", "o")
	p.Expect("->")
	out := parseConvLayout(p, "b", "f")
	return NewAttr(p.Context(), ConvDims{in[0], in[1], in[2:], kernel[0], kernel[1], kernel[2:], out[0], out[1], out[2:]})
}

func parseConvLayout(p *ir.Parser, letters ...string) convLayout {
	var roles convLayout
	pos := p.Pos()
	p.List("[", "]", func() {
		if !p.PeekNumber() {
			roles = append(roles, int64(syntax.ParseChoice(p, letters)))
		} else if n := p.Int(); n >= 0 {
			roles = append(roles, n+2)
		} else {
			roles = append(roles, -1)
		}
	})
	layout := roles.inverse()
	if len(layout) < 2 {
		p.FailAt(pos, "a convolution's layout must name %s, %s and the spatial dimensions 0, 1, ... once each", letters[0], letters[1])
	}
	return layout
}
