package tensor

import "strconv"

// TypeString spells a tensor type as MLIR does, such as "tensor<2x3xf32>".
func TypeString(dtype DType, shape []int64) string {
	b := []byte("tensor<")
	for _, size := range shape {
		b = append(strconv.AppendInt(b, size, 10), 'x')
	}
	return string(b) + dtype.String() + ">"
}

// TypeString spells t's type as MLIR does.
func (t *Tensor) TypeString() string { return TypeString(t.dtype, t.shape) }

// ElementString returns element i with the fewest digits that identify it in its storage.
func (t *Tensor) ElementString(i int) string { return string(t.appendElement(nil, i)) }

func (t *Tensor) appendElement(b []byte, i int) []byte {
	switch d := t.dtype; {
	case d == Bool:
		return strconv.AppendBool(b, t.data[i] != 0)
	case d.IsSigned():
		return strconv.AppendInt(b, t.Int(i), 10)
	case d.IsInteger():
		return strconv.AppendUint(b, t.word(i), 10)
	case d.IsComplex():
		return append(b, strconv.FormatComplex(t.Complex(i), 'g', -1, d.Bits())...)
	}
	return strconv.AppendFloat(b, t.Float(i), 'g', -1, t.dtype.Size()*8)
}

// String returns the type and the elements as nested lists. Past 1,000 elements
// it keeps only the first and last three entries of each list.
func (t *Tensor) String() string {
	b := append([]byte(t.TypeString()), ' ')
	if len(t.data) == 0 {
		return string(b) + "[]"
	}
	return string(t.appendList(b, t.shape, 0))
}

func (t *Tensor) appendList(b []byte, shape []int64, at int64) []byte {
	const whole, edge = 1000, 3
	if len(shape) == 0 {
		return t.appendElement(b, int(at))
	}
	b = append(b, '[')
	for i := int64(0); i < shape[0]; i++ {
		if i > 0 {
			b = append(b, ", "...)
		}
		if i == edge && shape[0] > 2*edge && t.Len() > whole {
			b, i = append(b, "..., "...), shape[0]-edge
		}
		b = t.appendList(b, shape[1:], at*shape[0]+i)
	}
	return append(b, ']')
}
