package convert_test

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// The hi dialect has pairs, which are tuples, and a structured loop. It is lowered
// to the lo dialect, which has only integers and branches.
func toy() *ir.Context {
	op := func(name string, traits ir.Trait, regions, successors int) *ir.OpDef {
		many := []ir.ValueDef{{Name: "values", Variadic: true}}
		return &ir.OpDef{Name: name, Operands: many, Results: many, Traits: traits, Regions: make([]ir.RegionDef, regions), Successors: successors}
	}
	return ir.NewContext(ir.NewRegistry(fn.Dialect(),
		&ir.Dialect{Name: "hi", Ops: []*ir.OpDef{
			op("hi.pair", 0, 0, 0), op("hi.first", 0, 0, 0), op("hi.step", 0, 0, 0), op("hi.sum", 0, 0, 0),
			op("hi.repeat", 0, 1, 0), op("hi.yield", ir.Terminator, 0, 0),
		}},
		&ir.Dialect{Name: "lo", Ops: []*ir.OpDef{
			op("lo.add", 0, 0, 0), op("lo.dec", 0, 0, 0),
			op("lo.br", ir.Terminator, 0, 1),
			op("lo.br_zero", ir.Terminator, 0, 2), // to the first block if its operand is 0, else to the second
		}},
	))
}

// splitPairs turns a tuple into its elements.
func splitPairs(t ir.Type, _ ir.Value) ([]ir.Type, error) {
	if tuple, ok := t.(*ir.TupleType); ok {
		return append([]ir.Type{}, tuple.Elems()...), nil
	}
	return nil, nil
}

func lowering() convert.Conversion {
	types := convert.TypeConverter(splitPairs)
	return convert.Conversion{
		Target: convert.Target{"hi": convert.Illegal, "lo": convert.Legal, "func": types.Legal},
		Types:  types,
		Patterns: append(convert.FuncPatterns(),
			convert.Pattern{Name: "pair", Op: "hi.pair", Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
				rw.ReplaceGroups(op, rw.Operands(op))
				return nil
			}},
			convert.Pattern{Name: "first", Op: "hi.first", Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
				rw.Replace(op, rw.Converted(op.Operand(0))[0])
				return nil
			}},
			convert.Pattern{Name: "sum", Op: "hi.sum", Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
				rw.Replace(op, scalar(rw.Builder, "lo.add", rw.Operands(op)...))
				return nil
			}},
			convert.Pattern{Name: "step", Op: "hi.step", Rewrite: lowerStep},
			convert.Pattern{Name: "repeat", Op: "hi.repeat", Rewrite: lowerRepeat},
		),
	}
}

func scalar(b *ir.Builder, name string, operands ...ir.Value) ir.Value {
	return b.Create(ir.OpState{Name: name, Operands: operands, Types: []ir.Type{b.Context().IntType(64)}}).Result(0)
}

// lowerStep takes (a, b) to (a+b, a) by way of ops that need lowering themselves.
func lowerStep(rw *convert.Rewriter, op ir.Op) error {
	p := op.Operand(0)
	parts := []ir.Value{scalar(rw.Builder, "hi.sum", p), scalar(rw.Builder, "hi.first", p)}
	rw.Replace(op, rw.Create(ir.OpState{Name: "hi.pair", Operands: parts, Types: op.ResultTypes()}).Result(0))
	return nil
}

// lowerRepeat turns hi.repeat(count, state) into a header block that counts down.
func lowerRepeat(rw *convert.Rewriter, op ir.Op) error {
	before, body := op.Block(), op.Region(0).Entry()
	region, operands := before.Region(), rw.Operands(op)
	branch := func(from ir.Block, name string, operands []ir.Value, to ...ir.Block) {
		rw.In(from).Create(ir.OpState{Name: name, Operands: operands, Successors: to})
	}
	after := before.SplitBefore(op)
	header := region.AddBlock(append(rw.Types(op.Operand(0)), rw.Types(op.Operand(1))...))
	count, state := header.Arg(0), header.Args()[1:]
	enter := region.AddBlock(nil)
	region.TakeBlocks(op.Region(0))
	rw.RetypeArgs(body)

	branch(before, "lo.br", operands, header)
	branch(header, "lo.br_zero", []ir.Value{count}, after, enter)
	branch(enter, "lo.br", state, body)
	yield := body.Last()
	branch(body, "lo.br", append([]ir.Value{scalar(rw.In(body), "lo.dec", count)}, rw.Operands(yield)...), header)
	yield.Erase()
	rw.ReplaceGroups(op, state)
	return nil
}

// execute runs a function of the lo dialect.
func execute(f ir.Op, args ...int64) []int64 {
	env := map[ir.Value]int64{}
	for b := f.Region(0).Entry(); ; {
		for i, a := range args {
			env[b.Arg(i)] = a
		}
		for op := range b.Ops() {
			args = nil
			for _, v := range op.Operands() {
				args = append(args, env[v])
			}
			switch op.Name() {
			case "lo.add":
				env[op.Result(0)] = args[0] + args[1]
			case "lo.dec":
				env[op.Result(0)] = args[0] - 1
			case "lo.br":
				b = op.Successors()[0]
			case "lo.br_zero":
				b, args = op.Successors()[min(args[0], 1)], nil
			case "func.call":
				for i, x := range execute(op.LookupSymbol(ir.AttrOf[*ir.SymbolRefAttr](op, "callee").Name()), args...) {
					env[op.Result(i)] = x
				}
			case "func.return":
				return args
			default:
				panic("cannot run " + op.Name())
			}
		}
	}
}
