// Package quant is the dialect of quantized element types, such as
// !quant.uniform<i8:f32, 0.5:3>. It has no ops.
//
// A stored integer q stands for the real number (q - zero point) * scale. Every
// [UniformType] has valid parameters: the parser and [NewUniform] refuse others.
package quant

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Dialect returns the quant dialect, for an [ir.Registry].
func Dialect() *ir.Dialect {
	return &ir.Dialect{Name: "quant", ParseType: parseType, Extensions: []ir.Extension{encoding()}}
}

// Params describe a uniform quantization.
type Params struct {
	// Storage is iN or uiN, of at most 32 bits. Stored values lie in [Min, Max];
	// if both are 0, they may be any that Storage holds.
	Storage  *ir.IntType
	Min, Max int64
	// Expressed is the type of the real numbers.
	Expressed *ir.FloatType
	// If PerAxis is set, each index of dimension Axis has its own scale and zero
	// point. Otherwise the tensor has one of each.
	PerAxis    bool
	Axis       int64
	Scales     []float64
	ZeroPoints []int64
}

// A UniformType is !quant.uniform<...>.
type UniformType struct {
	ir.TypeBase
	params Params
	scale  *ir.FloatType // the type in which scales are spelled
}

// NewUniform returns the type with the given parameters, or says which is invalid.
func NewUniform(c *ir.Context, q Params) (*UniformType, error) {
	if q.Storage == nil || q.Expressed == nil || q.Storage.Width() < 1 || q.Storage.Width() > 32 {
		return nil, errors.New("a quantized type needs a storage type of 1 to 32 bits and a float expressed type")
	}
	lo, hi := fullRange(q.Storage)
	if q.Min == 0 && q.Max == 0 {
		q.Min, q.Max = lo, hi
	}
	switch {
	case q.Min < lo || q.Max > hi || q.Min >= q.Max:
		return nil, fmt.Errorf("the storage range %d:%d must be increasing and within %d:%d", q.Min, q.Max, lo, hi)
	case len(q.Scales) == 0 || len(q.Scales) != len(q.ZeroPoints) || !q.PerAxis && len(q.Scales) > 1:
		return nil, errors.New("a quantized type needs one scale and zero point, or one of each for every index of its axis")
	case q.Axis < 0 || !q.PerAxis && q.Axis != 0:
		return nil, fmt.Errorf("%d cannot be the quantized dimension", q.Axis)
	}
	for _, scale := range q.Scales {
		if !(scale > 0) || math.IsInf(scale, 0) {
			return nil, fmt.Errorf("a scale must be positive and finite, not %v", scale)
		}
	}
	q.Scales, q.ZeroPoints = slices.Clone(q.Scales), slices.Clone(q.ZeroPoints)
	return ir.InternType(c, &UniformType{params: q, scale: c.F64Type()}), nil
}

func fullRange(t *ir.IntType) (lo, hi int64) {
	if t.Unsigned() {
		return 0, 1<<t.Width() - 1
	}
	return -1 << (t.Width() - 1), 1<<(t.Width()-1) - 1
}

// Params returns the parameters. The caller must not change their slices.
func (t *UniformType) Params() Params { return t.params }

// Print implements [ir.Type].
func (t *UniformType) Print(p *ir.Printer) {
	q, sign := t.params, "i"
	if q.Storage.Unsigned() {
		sign = "u"
	}
	p.Text("!quant.uniform<").Text(sign).Int(int64(q.Storage.Width()))
	if lo, hi := fullRange(q.Storage); lo != q.Min || hi != q.Max {
		p.Text("<").Int(q.Min).Text(":").Int(q.Max).Text(">")
	}
	p.Text(":").Type(q.Expressed)
	if q.PerAxis {
		p.Text(":").Int(q.Axis).Text(", {")
	} else {
		p.Text(", ")
	}
	for i, scale := range q.Scales {
		if i > 0 {
			p.Text(",")
		}
		if p.Float(t.scale, scale); q.ZeroPoints[i] != 0 {
			p.Text(":").Int(q.ZeroPoints[i])
		}
	}
	if q.PerAxis {
		p.Text("}")
	}
	p.Text(">")
}

func parseType(p *ir.Parser, mnemonic string) ir.Type {
	if mnemonic != "uniform" {
		return nil
	}
	start := p.Pos()
	p.Expect("<")
	q := Params{Storage: parseStorage(p)}
	if p.Accept("<") {
		q.Min = p.Int()
		p.Expect(":")
		if q.Max = p.Int(); q.Max == q.Min {
			p.Failf("the storage range %d:%d must be increasing", q.Min, q.Max)
		}
		p.Expect(">")
	}
	p.Expect(":")
	q.Expressed, _ = p.Type().(*ir.FloatType)
	if q.PerAxis = p.Accept(":"); q.PerAxis {
		q.Axis = p.Int()
	}
	p.Expect(",")
	pair := func() {
		scale, zero := p.Float(), int64(0)
		if p.Accept(":") {
			zero = p.Int()
		}
		q.Scales, q.ZeroPoints = append(q.Scales, scale), append(q.ZeroPoints, zero)
	}
	if q.PerAxis {
		p.List("{", "}", pair)
	} else {
		pair()
	}
	p.Expect(">")
	t, err := NewUniform(p.Context(), q)
	if err != nil {
		p.FailAt(start, "%v", err)
	}
	return t
}

// parseStorage reads iN, siN, uN or uiN.
func parseStorage(p *ir.Parser) *ir.IntType {
	pos, word := p.Pos(), p.Keyword()
	prefix := strings.TrimRight(word, "0123456789")
	if width, err := strconv.Atoi(word[len(prefix):]); err == nil {
		switch prefix {
		case "i", "si":
			return p.Context().IntType(width)
		case "u", "ui":
			return p.Context().UintType(width)
		}
	}
	p.FailAt(pos, "expected a storage type such as i8 or u8, found %s", word)
	return nil
}
