package vhlo

import (
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// A form converts between what VHLO holds and what StableHLO does. up returns nil for a value of the wrong kind.
type form struct {
	up, down func(c *ir.Context, a ir.Attr) ir.Attr
}

// maxList bounds a list of dimensions, which a splat holds in a few bytes.
const maxList = 1 << 12

var (
	// intList is a tensor in VHLO, and an array of i64 or i1 in StableHLO.
	intList = &form{
		up: func(c *ir.Context, a ir.Attr) ir.Attr {
			dense, ok := a.(*ir.DenseAttr)
			if !ok || dense.Splat() && dense.Type().NumElements() > maxList || dense.Type().Elem() != c.IntType(64) && !ir.IsBool(dense.Type().Elem()) {
				return nil
			}
			return c.DenseArrayAttr(dense.Type().Elem(), dense.Ints())
		},
		down: func(c *ir.Context, a ir.Attr) ir.Attr { return tensorOf(c, a.(*ir.DenseArrayAttr)) },
	}
	// A symbol is a string in VHLO. The writer spells every symbol so.
	symbol = &form{
		up: func(c *ir.Context, a ir.Attr) ir.Attr {
			if name, ok := a.(*ir.StringAttr); ok {
				return c.SymbolRefAttr(name.Value())
			}
			return nil
		},
		down: unchanged,
	}
	symbolList = &form{
		up: func(c *ir.Context, a ir.Attr) ir.Attr {
			symbols := prop.List(a, func(a ir.Attr) ir.Attr { return symbol.up(c, a) })
			if symbols == nil || slices.Contains(symbols, nil) {
				return nil
			}
			return c.ArrayAttr(symbols)
		},
		down: unchanged,
	}
	// unitFlag is true in VHLO, and a unit in StableHLO.
	unitFlag = &form{
		up:   func(c *ir.Context, a ir.Attr) ir.Attr { return prop.If(prop.Value[bool](a), c.UnitAttr()) },
		down: func(c *ir.Context, _ ir.Attr) ir.Attr { return c.BoolAttr(true) },
	}
	// apiVersion has a code of its own in VHLO, which is read as StableHLO's integer.
	apiVersion = &form{
		up:   unchanged,
		down: func(c *ir.Context, a ir.Attr) ir.Attr { return newAPIVersion(c, prop.Value[int64](a)) },
	}
)

func unchanged(_ *ir.Context, a ir.Attr) ir.Attr { return a }

func tensorOf(c *ir.Context, a *ir.DenseArrayAttr) *ir.DenseAttr {
	return filled(c, a.Elem(), a.Values(), int64(len(a.Values())))
}

// filled returns a tensor of integers with all its values, or with one for each element.
func filled(c *ir.Context, elem ir.Type, values []int64, shape ...int64) *ir.DenseAttr {
	t := c.TensorType(shape, elem)
	a, _ := c.DenseInts(t, values[:min(int64(len(values)), t.NumElements())]) // the type is right, so this cannot fail
	return a
}

// typedFFI is the api_version whose backend_config is a dictionary.
const typedFFI = 4

type apiVersionAttr struct {
	ir.AttrBase
	value int64
}

func newAPIVersion(c *ir.Context, n int64) ir.Attr {
	return ir.InternAttr(c, &apiVersionAttr{value: n})
}

func (a *apiVersionAttr) Value() int64        { return a.value }
func (a *apiVersionAttr) Print(p *ir.Printer) { p.Text("#vhlo.api_version<").Int(a.value).Text(">") }

// A defaultValue is what VHLO holds where StableHLO leaves a property out. Both functions are given the op's other fields.
type defaultValue struct {
	make func(c *ir.Context, op attrList) ir.Attr
	is   func(a ir.Attr, op attrList) bool
}

func spelled(text string, make func(c *ir.Context) ir.Attr) *defaultValue {
	return &defaultValue{
		make: func(c *ir.Context, _ attrList) ir.Attr { return make(c) },
		is:   func(a ir.Attr, _ attrList) bool { return isSpelled(a, text) },
	}
}

// isSpelled compares a's text, which is cached, unless a may be large.
func isSpelled(a ir.Attr, text string) bool {
	switch a := a.(type) {
	case *ir.ArrayAttr:
		return len(a.Elems()) == 0 && text == "[]"
	case *ir.DictAttr:
		return len(a.Entries()) == 0 && text == "{}"
	case *ir.StringAttr:
		return a.Value() == "" && text == `""`
	case *ir.DenseAttr, nil:
		return false
	}
	return a.String() == text
}

func integer(n int64) *defaultValue {
	return &defaultValue{
		make: func(c *ir.Context, _ attrList) ir.Attr { return c.I64Attr(n) },
		is:   func(a ir.Attr, _ attrList) bool { i, ok := a.(*ir.IntAttr); return ok && i.Value() == n },
	}
}

// window is a default that has one value throughout, and a row for each dimension of the op's window.
func window(width int, value int64, columns ...int64) *defaultValue {
	return &defaultValue{
		make: func(c *ir.Context, op attrList) ir.Attr {
			dims := op.get("window_dimensions")
			if spatial := op.get("input_spatial_dimensions"); spatial != nil {
				dims = spatial
			}
			return filled(c, c.IntType(width), []int64{value}, append([]int64{dims.(*ir.DenseAttr).Type().Dim(0)}, columns...)...)
		},
		is: func(a ir.Attr, _ attrList) bool {
			dense, ok := a.(*ir.DenseAttr)
			return ok && dense.Splat() && ir.BitWidth(dense.Type().Elem()) == width && dense.Int(0) == value
		},
	}
}

var (
	isFalse     = spelled("false", func(c *ir.Context) ir.Attr { return c.BoolAttr(false) })
	emptyString = spelled(`""`, func(c *ir.Context) ir.Attr { return c.StringAttr("") })
	emptyArray  = spelled("[]", func(c *ir.Context) ir.Attr { return c.ArrayAttr(nil) })
	emptyDict   = spelled("{}", func(c *ir.Context) ir.Attr { return c.DictAttr(nil) })
	noneType    = spelled("none", func(c *ir.Context) ir.Attr { return c.TypeAttr(c.NoneType()) })

	defaultComparison = spelled("#stablehlo<comparison_type NOTYPE>", func(c *ir.Context) ir.Attr {
		return stablehlo.NewAttr(c, stablehlo.CompareDefault)
	})
	defaultAccuracy = spelled("#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>", func(c *ir.Context) ir.Attr {
		return stablehlo.NewResultAccuracyAttr(c, stablehlo.ResultAccuracy{})
	})

	allOnes, noPadding, noReversal = window(64, 1), window(64, 0, 2), window(1, 0)

	noElements = &defaultValue{
		make: func(c *ir.Context, _ attrList) ir.Attr { return filled(c, c.IntType(64), nil, 0) },
		is: func(a ir.Attr, _ attrList) bool {
			dense, ok := a.(*ir.DenseAttr)
			return ok && dense.Type().NumElements() == 0
		},
	}
	defaultPrecision = &defaultValue{
		make: func(c *ir.Context, _ attrList) ir.Attr {
			return c.ArrayAttr(slices.Repeat([]ir.Attr{stablehlo.NewAttr(c, stablehlo.PrecisionDefault)}, 2))
		},
		is: func(a ir.Attr, _ attrList) bool {
			array, ok := a.(*ir.ArrayAttr)
			return ok && !slices.ContainsFunc(array.Elems(), func(a ir.Attr) bool { return !isSpelled(a, "#stablehlo<precision DEFAULT>") })
		},
	}
	firstAPI = &defaultValue{
		make: func(c *ir.Context, _ attrList) ir.Attr { return newAPIVersion(c, 1) },
		is:   func(a ir.Attr, _ attrList) bool { return prop.Value[int64](a) == 1 },
	}
	noConfig = &defaultValue{
		make: func(c *ir.Context, op attrList) ir.Attr {
			if prop.Value[int64](op.get("api_version")) == typedFFI {
				return c.DictAttr(nil)
			}
			return c.StringAttr("")
		},
		is: func(a ir.Attr, _ attrList) bool { return isSpelled(a, `""`) || isSpelled(a, "{}") },
	}
	// The two lists of layouts are left out together.
	noLayouts = &defaultValue{
		make: emptyArray.make,
		is: func(_ ir.Attr, op attrList) bool {
			return isSpelled(op.get("operand_layouts"), "[]") && isSpelled(op.get("result_layouts"), "[]")
		},
	}
)

// A record is a property of StableHLO whose members are separate fields in VHLO.
type record struct {
	prop string
	// join takes the members from attrs. It returns nil if all have their defaults.
	join  func(c *ir.Context, attrs *attrList) (ir.Attr, error)
	split func(c *ir.Context, a ir.Attr, attrs *attrList)
}

var errMember = errors.New("a member has the wrong kind of value")

// intRecord is a record of integers and lists of them.
func intRecord[T stablehlo.AttrValue](property string, members func(*T) []syntax.Field) record {
	return record{
		prop: property,
		join: func(c *ir.Context, attrs *attrList) (ir.Attr, error) {
			var value T
			before := len(*attrs)
			for _, m := range members(&value) {
				a := attrs.take(m.Name)
				if list, ok := a.(*ir.DenseArrayAttr); ok && m.List != nil {
					*m.List = list.Values()
				} else if n, ok := a.(*ir.IntAttr); ok && m.Int != nil {
					*m.Int = n.Value()
				} else if a != nil {
					return nil, errMember
				}
			}
			if len(*attrs) == before {
				return nil, nil
			}
			return stablehlo.NewAttr(c, value), nil
		},
		split: func(c *ir.Context, a ir.Attr, attrs *attrList) {
			value := prop.Value[T](a)
			for _, m := range members(&value) {
				if m.List != nil {
					attrs.set(m.Name, c.I64ArrayAttr(*m.List))
				} else {
					attrs.set(m.Name, c.I64Attr(*m.Int))
				}
			}
		},
	}
}

// channelRecord is typed for send and recv. A collective's channel has no type in VHLO.
func channelRecord(typed bool) record {
	return intRecord("channel_handle", func(c *stablehlo.Channel) []syntax.Field {
		members := []syntax.Field{{Name: "channel_id", Int: &c.Handle}}
		if typed {
			members = append(members, syntax.Field{Name: "channel_type", Int: &c.Type})
		}
		return members
	})
}

var algorithmFields = [...]string{
	"lhs_precision_type", "rhs_precision_type", "accumulation_type",
	"lhs_component_count", "rhs_component_count", "num_primitive_operations", "allow_imprecise_accumulation",
}

func algorithmRecord() record {
	return record{
		prop: "algorithm",
		join: func(c *ir.Context, attrs *attrList) (ir.Attr, error) {
			var m [len(algorithmFields)]ir.Attr
			for i, name := range algorithmFields {
				m[i] = attrs.take(name)
			}
			if m == [len(m)]ir.Attr{} {
				return nil, nil
			}
			typ, count := prop.Value[ir.Type], prop.Value[int64]
			a, err := c.ParseAttr(stablehlo.NewAttr(c, stablehlo.DotAlgorithm{ // the parser checks it
				LhsPrecisionType: typ(m[0]), RhsPrecisionType: typ(m[1]), AccumulationType: typ(m[2]),
				LhsComponentCount: count(m[3]), RhsComponentCount: count(m[4]), NumPrimitiveOperations: count(m[5]),
				AllowImpreciseAccumulation: prop.Value[bool](m[6]),
			}).String())
			if located, ok := errors.AsType[*ir.Error](err); ok {
				return nil, errors.New(located.Message)
			}
			return a, err
		},
		split: func(c *ir.Context, a ir.Attr, attrs *attrList) {
			value := prop.Value[stablehlo.DotAlgorithm](a)
			for i, member := range []ir.Attr{
				c.TypeAttr(value.LhsPrecisionType), c.TypeAttr(value.RhsPrecisionType), c.TypeAttr(value.AccumulationType),
				c.I64Attr(value.LhsComponentCount), c.I64Attr(value.RhsComponentCount), c.I64Attr(value.NumPrimitiveOperations),
				c.BoolAttr(value.AllowImpreciseAccumulation),
			} {
				attrs.set(algorithmFields[i], member)
			}
		},
	}
}
