package vhlo

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/stablehlo"
)

// The codes of the types that have fields.
const (
	complexCode            = 1
	funcCode               = 8
	tensorCode             = 20
	tensorWithEncodingCode = 21
	tupleCode              = 23
	quantizedCode          = 24
	unrankedTensorCode     = 25
	perAxisCode            = 30
	bufferCode             = 41
	futureCode             = 42
)

type simpleType struct {
	text  string
	since Version
}

// simpleTypes are those that have only a code, by that code.
var simpleTypes = [...]simpleType{
	0: {"i1", 0}, 9: {"index", 0}, 22: {"!stablehlo.token", 0}, 26: {"!shape.witness", 0}, 33: {"none", v(1, 6)},
	31: {"i2", v(1, 2)}, 10: {"i4", 0}, 11: {"i8", 0}, 12: {"i16", 0}, 13: {"i32", 0}, 14: {"i64", 0},
	32: {"ui2", v(1, 2)}, 15: {"ui4", 0}, 16: {"ui8", 0}, 17: {"ui16", 0}, 18: {"ui32", 0}, 19: {"ui64", 0},
	2: {"bf16", 0}, 3: {"f16", 0}, 4: {"f32", 0}, 5: {"f64", 0}, 34: {"tf32", v(1, 6)},
	6: {"f8E4M3FN", 0}, 7: {"f8E5M2", 0}, 27: {"f8E4M3FNUZ", v(0, 10)}, 28: {"f8E5M2FNUZ", v(0, 10)}, 29: {"f8E4M3B11FNUZ", v(0, 11)},
	35: {"f8E4M3", v(1, 7)}, 36: {"f8E3M4", v(1, 7)},
	37: {"f4E2M1FN", v(1, 8)}, 38: {"f6E2M3FN", v(1, 8)}, 39: {"f6E3M2FN", v(1, 8)}, 40: {"f8E8M0FNU", v(1, 8)},
}

func readType(r *bytecode.Reader, code uint64) ir.Type {
	switch c := r.Context(); code {
	case complexCode:
		return r.Complex()
	case funcCode:
		return c.FuncType(r.Types(), r.Types())
	case tensorCode:
		return r.Tensor(nil)
	case tensorWithEncodingCode:
		return r.Tensor(r.Attr())
	case unrankedTensorCode:
		return r.UnrankedTensor()
	case tupleCode:
		return c.TupleType(r.Types())
	case quantizedCode, perAxisCode:
		return quant.ReadUniform(r, code == perAxisCode)
	// The parser checks these two.
	case bufferCode:
		return r.ParseType(c.MemRefType(r.Ints(), r.Type(), nil, nil).String())
	case futureCode:
		return r.ParseType(stablehlo.NewFutureType(c, r.Types()).String())
	}
	if code < uint64(len(simpleTypes)) && simpleTypes[code].text != "" {
		return r.ParseType(simpleTypes[code].text)
	}
	return nil
}

// need fails the write if the target lacks x, a type or an attribute.
func (d downgrade) need(w *bytecode.Writer, x interface{ String() string }, since Version) *bytecode.Writer {
	if d.target < since {
		w.Failf("%w", d.lacks(x.String(), since))
	}
	return w
}

func (d downgrade) writeType(w *bytecode.Writer, t ir.Type) bool {
	switch t := t.(type) {
	case *ir.TensorType:
		switch {
		case !t.Ranked():
			w.Uint(unrankedTensorCode)
		case t.Encoding() == nil:
			w.Uint(tensorCode).Ints(t.Shape())
		default:
			if _, ok := t.Encoding().(*stablehlo.BoundsAttr); !ok {
				w.Failf("a portable artifact cannot hold the encoding of %s; remove it, or write plain bytecode or text", t)
			}
			w.Uint(tensorWithEncodingCode).Attr(t.Encoding()).Ints(t.Shape())
		}
		w.Type(t.Elem())
	case *ir.ComplexType:
		w.Uint(complexCode).Type(t.Elem())
	case *ir.FuncType:
		w.Uint(funcCode).Types(t.Inputs()).Types(t.Results())
	case *ir.TupleType:
		w.Uint(tupleCode).Types(t.Elems())
	case *stablehlo.FutureType:
		d.need(w, t, v(1, 15)).Uint(futureCode).Types(t.Elems())
	case *ir.MemRefType:
		if !t.Ranked() || t.Layout() != nil || t.MemorySpace() != nil {
			w.Failf("a portable artifact holds a buffer only with a rank, and without a layout or memory space, not %s", t)
		}
		d.need(w, t, v(1, 13)).Uint(bufferCode).Ints(t.Shape()).Type(t.Elem())
	case *quant.UniformType:
		if t.Params().PerAxis {
			t.WriteFields(d.need(w, t, v(0, 18)).Uint(perAxisCode))
		} else {
			t.WriteFields(w.Uint(quantizedCode))
		}
	default:
		text := t.String()
		code := slices.IndexFunc(simpleTypes[:], func(s simpleType) bool { return s.text == text })
		if code < 0 && strings.HasPrefix(text, "!") {
			return false // another dialect's
		} else if code < 0 {
			w.Failf("a portable artifact cannot hold the type %s; write plain bytecode or text", text)
		}
		d.need(w, t, simpleTypes[code].since).Count(code)
	}
	return true
}
