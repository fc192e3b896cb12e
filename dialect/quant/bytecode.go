package quant

import (
	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
)

const (
	perTensorCode = 4
	perAxisCode   = 5

	signedFlag = 1
)

func encoding() *bytecode.Encoding {
	return &bytecode.Encoding{
		ReadType: func(r *bytecode.Reader, code uint64) ir.Type {
			if code != perTensorCode && code != perAxisCode {
				return nil
			}
			return ReadUniform(r, code == perAxisCode)
		},
		WriteType: func(w *bytecode.Writer, t ir.Type) bool {
			u := t.(*UniformType)
			if u.params.PerAxis {
				u.WriteFields(w.Uint(perAxisCode))
			} else {
				u.WriteFields(w.Uint(perTensorCode))
			}
			return true
		},
	}
}

// ReadUniform reads what [UniformType.WriteFields] writes.
func ReadUniform(r *bytecode.Reader, perAxis bool) *UniformType {
	c, flags, width := r.Context(), r.Uint(), bytecode.As[*ir.IntType](r, r.Type()).Width()
	q := Params{Storage: c.UintType(width), Expressed: bytecode.As[*ir.FloatType](r, r.Type()), PerAxis: perAxis}
	if flags&signedFlag != 0 {
		q.Storage = c.IntType(width)
	}
	if perAxis {
		q.Axis, q.Min, q.Max, q.Scales, q.ZeroPoints = int64(r.Uint()), r.Int(), r.Int(), bytecode.List(r, (*bytecode.Reader).Float64), r.Ints()
	} else {
		q.Scales, q.ZeroPoints, q.Min, q.Max = []float64{r.Float64()}, []int64{r.Int()}, r.Int(), r.Int()
	}
	t, err := NewUniform(c, q)
	return bytecode.Must(r, t, err)
}

// WriteFields writes the parameters as bytecode holds them after the type's code, in this dialect and in VHLO.
func (t *UniformType) WriteFields(w *bytecode.Writer) {
	q, flags := t.params, uint64(signedFlag)
	if q.Storage.Unsigned() {
		flags = 0
	}
	if w.Uint(flags).Type(w.Context().IntType(q.Storage.Width())).Type(q.Expressed); q.PerAxis {
		bytecode.WriteList(w.Uint(uint64(q.Axis)).Int(q.Min).Int(q.Max), q.Scales, (*bytecode.Writer).Float64).Ints(q.ZeroPoints)
	} else {
		w.Float64(q.Scales[0]).Int(q.ZeroPoints[0]).Int(q.Min).Int(q.Max)
	}
}
