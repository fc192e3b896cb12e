package arith

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Folds see each element as its bits, in a big.Int that is not negative and that they
// do not change. So one function serves every width, and scalars as well as tensors.

func inferConstant(op ir.Op) ([]ir.Type, error) {
	value := op.Attr("value")
	t := ir.TypeOf(value)
	if i, ok := t.(*ir.IntType); t == nil || ok && !i.Signless() {
		return nil, fmt.Errorf("its value must be a signless integer, a float or constant elements, not %.200s", value)
	}
	return []ir.Type{t}, nil
}

// valueOf returns the value of a constant, and nil for any other v. An attribute
// such as a sharding may give a constant another meaning, so that one is unknown.
func valueOf(v ir.Value) ir.Attr {
	if def := v.Def(); def.Is(ir.ConstantLike) && len(def.Attrs().Entries()) == 0 {
		if value := def.Props().Get("value"); ir.TypeOf(value) == v.Type() {
			return value
		}
	}
	return nil
}

// elements are the numbers of a constant. One stands for all of a splat.
type elements struct {
	one   *big.Int
	dense *ir.DenseAttr
}

func elementsOf(v ir.Value) (e elements, ok bool) {
	switch a := valueOf(v).(type) {
	case *ir.BoolAttr:
		e.one = truth(a.Value())
	case *ir.IntAttr:
		e.one = wrap(a.Big(), ir.BitWidth(a.Type()))
	case *ir.FloatAttr:
		e.one = a.BigBits()
	case *ir.DenseAttr:
		e.dense = a
	case *ir.ShapedDenseAttr:
		e.dense = a.Elements()
	default:
		return e, false
	}
	if e.dense != nil && e.dense.Splat() {
		return elements{one: e.dense.BigBits(0)}, true
	}
	return e, e.dense == nil || e.dense.Type().NumElements() > 0
}

func (e elements) at(i int) *big.Int {
	if e.one != nil {
		return e.one
	}
	return e.dense.BigBits(i)
}

// splatOf returns the bits of a scalar constant or a splat, or nil.
func splatOf(v ir.Value) *big.Int {
	e, _ := elementsOf(v)
	return e.one
}

func widthOf(v ir.Value) int { return ir.BitWidth(ir.ElemOf(v.Type())) }

func truth(b bool) *big.Int {
	if b {
		return big.NewInt(1)
	}
	return new(big.Int)
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// wrap returns the last bits of v.
func wrap(v *big.Int, width int) *big.Int {
	if v.Sign() >= 0 && v.BitLen() <= width {
		return v
	}
	mask := powerOfTwo(width)
	return mask.And(v, mask.Sub(mask, big.NewInt(1)))
}

// signed reads bits in two's complement.
func signed(bits *big.Int, width int) *big.Int {
	if width == 0 || bits.Bit(width-1) == 0 {
		return bits
	}
	v := powerOfTwo(width)
	return v.Sub(bits, v)
}

func unsigned(bits *big.Int, _ int) *big.Int { return bits }

// A reading is signed or unsigned.
type reading func(bits *big.Int, width int) *big.Int

// constantOf returns the constant of type t with n elements, each wrapped to its width.
// It returns nil if an element is nil, or if t has no constants.
func constantOf(c *ir.Context, t ir.Type, n int, element func(i int) *big.Int) ir.Attr {
	elem := ir.ElemOf(t)
	width, size := ir.BitWidth(elem), ir.ElementBytes(elem)
	shaped, isShaped := t.(ir.ShapedType)
	var data []byte
	for i := range n {
		bits := element(i)
		if bits == nil {
			return nil
		}
		switch f, isFloat := t.(*ir.FloatType); {
		case isFloat:
			return c.BigFloatAttr(f, bits)
		case ir.IsBool(t):
			return c.BoolAttr(bits.Bit(0) == 1)
		case !isShaped:
			return c.BigIntAttr(t, bits)
		}
		data = slices.Grow(data, size)[:len(data)+size]
		slices.Reverse(wrap(bits, width).FillBytes(data[len(data)-size:]))
	}
	if a, err := c.DenseElements(shaped, data); err == nil {
		return a
	}
	return nil
}

func splat(c *ir.Context, t ir.Type, bits *big.Int) ir.Attr {
	return constantOf(c, t, 1, func(int) *big.Int { return bits })
}

// evaluate gives a constant of type t by applying f at each index of values, or nil
// if one of them is no constant or f returns nil.
func evaluate(t ir.Type, f func(x, y, z *big.Int) *big.Int, values ...ir.Value) ir.Attr {
	for _, v := range values {
		if !v.Def().Is(ir.ConstantLike) {
			return nil
		}
	}
	var operands [3]elements
	n := 1
	for i := range operands {
		var ok bool
		if i >= len(values) {
			operands[i] = operands[0]
		} else if operands[i], ok = elementsOf(values[i]); !ok {
			return nil
		} else if dense := operands[i].dense; dense != nil {
			n = int(dense.Type().NumElements())
		}
	}
	return constantOf(values[0].Module().Context(), t, n, func(i int) *big.Int {
		return f(operands[0].at(i), operands[1].at(i), operands[2].at(i))
	})
}

// from returns the op that defines v, if it has the given name and no attribute that looking through it would lose.
func from(v ir.Value, name string) (def ir.Op, ok bool) {
	def = v.Def()
	full := def.Name()
	return def, len(full) == len(prefix)+len(name) && full[len(prefix):] == name && full[:len(prefix)] == prefix && len(def.Attrs().Entries()) == 0
}
