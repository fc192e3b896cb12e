package scf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
)

// staticBounds name the lower bounds, upper bounds and steps of a forall. Each
// that is [ir.Dynamic] is the next operand of the group with the same index.
func staticBounds() [3]string {
	return [...]string{"staticLowerBound", "staticUpperBound", "staticStep"}
}

func parallelOps() []*ir.OpDef {
	index := kind("an index", isIndex)
	bounds := func(last ir.ValueDef) []ir.ValueDef {
		many := func(name string) ir.ValueDef { return ir.ValueDef{Name: name, Kind: index, Variadic: true} }
		return []ir.ValueDef{many("lower_bounds"), many("upper_bounds"), many("steps"), last}
	}
	tensor := kind("a ranked tensor", func(t ir.Type) bool {
		tensor, ok := t.(*ir.TensorType)
		return ok && tensor.Ranked()
	})
	var static []ir.PropDef
	for _, name := range staticBounds() {
		static = append(static, ir.PropDef{Name: name, Kind: ir.I64ArrayKind()})
	}
	results, body, repeats := []ir.ValueDef{{Name: "results", Variadic: true}}, []ir.RegionDef{{Name: "body", OwnArgs: allArgs}}, []ir.Edge{{From: 0, To: 0}}
	const structured = ir.Pure | ir.SingleBlock
	return []*ir.OpDef{{
		Name: "scf.parallel", Summary: "a nest of loops whose trips may run in any order, and whose values are reduced", Traits: structured,
		Operands: bounds(ir.ValueDef{Name: "inits", Variadic: true}), Results: results, Regions: body, Flow: repeats,
		Parse: parseParallel, Print: printParallel, Verify: verifyParallel, Speculatable: never,
	}, {
		Name: reduceName, Summary: "the values of one trip of scf.parallel, each with the region that combines two", Traits: structured | ir.Terminator,
		Operands: []ir.ValueDef{{Name: "values", Variadic: true}}, Regions: []ir.RegionDef{{Name: "reductions", Variadic: true}},
		Format: "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict", Verify: verifyReduce,
	}, {
		Name: "scf.reduce.return", Summary: "the combination of two values", Traits: ir.Pure | ir.Terminator,
		Operands: []ir.ValueDef{{Name: "value"}}, Format: "$value attr-dict `:` type($value)", Verify: inside(reduceName),
	}, {
		Name: "scf.forall", Summary: "a body that many threads run, which write to shared tensors", Traits: structured,
		Operands: bounds(ir.ValueDef{Name: "outputs", Kind: tensor, Variadic: true}), Results: results, Regions: body, Flow: repeats,
		Props: append(static, ir.PropDef{Name: "mapping", Kind: ir.KindOf[*ir.ArrayAttr]("a list"), Optional: true}),
		Parse: parseForall, Print: printForall, Verify: verifyForall, Speculatable: never,
	}, {
		Name: inParallelName, Summary: "the writes of one thread of scf.forall", Traits: structured | ir.Terminator | ir.NoTerminator,
		Regions: []ir.RegionDef{{Name: "body"}}, Verify: inside("scf.forall"),
		Parse: func(p *ir.Parser, s *ir.OpState) {
			if s.Regions = []ir.Region{p.Region(nil)}; s.Regions[0].NumBlocks() == 0 {
				s.Regions[0].AddBlock(nil)
			}
			p.AttrDict(s)
		},
		Print: func(p *ir.Printer, op ir.Op) { p.Text(" ").Region(op.Region(0), false).AttrDict(op) },
	}}
}

func parseCounters(p *ir.Parser) (counters []ir.Argument) {
	p.List("(", ")", func() {
		counter := p.ArgumentName()
		counter.Type = p.Context().IndexType()
		counters = append(counters, counter)
	})
	return counters
}

func printValues(p *ir.Printer, before string, values []ir.Value) *ir.Printer {
	p.Text(before + "(")
	for i, v := range values {
		p.Comma(i).Value(v)
	}
	return p.Text(")")
}

func parseParallel(p *ir.Parser, s *ir.OpState) {
	counters := parseCounters(p)
	for _, token := range [...]string{"=", "to", "step"} {
		var values []ir.Value
		p.Expect(token)
		p.List("(", ")", func() { values = append(values, p.Resolve(p.Operand(), p.Context().IndexType())) })
		s.AddGroup(values...)
	}
	var inits []ir.OperandRef
	if p.Accept("init") {
		p.List("(", ")", func() { inits = append(inits, p.Operand()) })
	}
	parseResults(p, s)
	p.AddOperands(s, inits, s.Types)
	s.OperandGroups, s.Regions = append(s.OperandGroups, len(inits)), []ir.Region{parseBody(p, counters, reduceName)}
	p.AttrDict(s)
}

func printParallel(p *ir.Printer, op ir.Op) {
	printValues(p, " ", op.Region(0).Entry().Args())
	for group, before := range [...]string{" = ", " to ", " step ", " init "} {
		if values := op.OperandGroup(group); len(values) > 0 {
			printValues(p, before, values)
		}
	}
	printResults(p, op, true).Text(" ").Region(op.Region(0), false).AttrDict(op, ir.OperandSegmentsAttr)
}

func typesOf(values []ir.Value) []ir.Type {
	types := make([]ir.Type, len(values))
	for i, v := range values {
		types[i] = v.Type()
	}
	return types
}

// verifyBody checks that op's body takes an index for each of rank dimensions and then more, and that op gives the types of its last operands.
func verifyBody(op ir.Op, rank int, more []ir.Type, terminator string) error {
	want := append(slices.Repeat([]ir.Type{op.Context().IndexType()}, rank), more...)
	if got := op.Region(0).Entry().ArgTypes(); !slices.Equal(got, want) {
		return fmt.Errorf("its body must take %v, not %v", want, got)
	} else if given := typesOf(op.OperandGroup(3)); !slices.Equal(given, op.ResultTypes()) {
		return fmt.Errorf("its results must have the types of its initial values, %v", given)
	}
	return endsIn(op.Region(0), terminator)
}

func verifyParallel(op ir.Op) error {
	steps := op.OperandGroup(2)
	if n := len(steps); n == 0 || len(op.OperandGroup(0)) != n || len(op.OperandGroup(1)) != n {
		return errors.New("needs a lower bound, an upper bound and a step for each of one or more dimensions")
	}
	for _, v := range steps {
		if step, known := arith.IntValue(v); known && step <= 0 {
			return fmt.Errorf("its steps must be positive, not %d", step)
		}
	}
	if err := verifyBody(op, len(steps), nil, reduceName); err != nil {
		return err
	}
	if reduced := op.Region(0).Entry().Last().OperandTypes(); !slices.Equal(reduced, op.ResultTypes()) {
		return fmt.Errorf("its body must reduce %v, not %v", op.ResultTypes(), reduced)
	}
	return nil
}

func verifyReduce(op ir.Op) error {
	if op.NumRegions() != op.NumOperands() {
		return errors.New("needs a region for each value")
	}
	for i, t := range op.OperandTypes() {
		b := op.Region(i).Entry()
		if !slices.Equal(b.ArgTypes(), []ir.Type{t, t}) || !slices.Equal(b.Last().OperandTypes(), []ir.Type{t}) {
			return fmt.Errorf("region %d must combine two values of type %s into one", i, t)
		} else if err := endsIn(op.Region(i), "scf.reduce.return"); err != nil {
			return err
		}
	}
	return inside("scf.parallel")(op)
}

func parseForall(p *ir.Parser, s *ir.OpState) {
	counters, c := parseCounters(p), p.Context()
	normalized := p.Peek("in")
	for i, token := range [...]string{"=", "to", "step"} {
		var static []int64
		var values []ir.Value
		if normalized && i != 1 {
			static = slices.Repeat([]int64{int64(i / 2)}, len(counters))
		} else {
			if normalized {
				token = "in"
			}
			p.Expect(token)
			p.List("(", ")", func() {
				if p.Peek("%") {
					static, values = append(static, ir.Dynamic), append(values, p.Resolve(p.Operand(), c.IndexType()))
				} else {
					static = append(static, p.Int())
				}
			})
		}
		s.AddGroup(values...)
		s.Set(staticBounds()[i], c.I64ArrayAttr(static))
	}
	var shared assignments
	if p.Accept("shared_outs") {
		shared = parseAssignments(p)
	}
	parseResults(p, s)
	args := append(counters, shared.add(p, s, s.Types)...)
	s.OperandGroups, s.Regions = append(s.OperandGroups, len(s.Types)), []ir.Region{parseBody(p, args, inParallelName)}
	p.AttrDict(s)
}

func printForall(p *ir.Printer, op ir.Op) {
	names, body := staticBounds(), op.Region(0).Entry()
	bound := func(i int) []int64 { return prop.Ints(op.Attr(names[i])) }
	all := func(i int, value int64) bool {
		return !slices.ContainsFunc(bound(i), func(n int64) bool { return n != value })
	}
	printValues(p, " ", body.Args()[:len(bound(0))])
	words := [...]string{" = (", " to (", " step ("}
	if all(0, 0) && all(2, 1) {
		words = [...]string{"", " in (", ""}
	}
	for i, word := range words {
		if word == "" {
			continue
		}
		values := op.OperandGroup(i)
		p.Text(word)
		for k, n := range bound(i) {
			if p.Comma(k); n == ir.Dynamic {
				p.Value(values[0])
				values = values[1:]
			} else {
				p.Int(n)
			}
		}
		p.Text(")")
	}
	printResults(printAssignments(p, op, "shared_outs", op.NumResults()), op, false).Text(" ")
	if writes := body.Last().Region(0).Entry(); op.NumResults() > 0 || writes.First().Valid() {
		p.Region(op.Region(0), false)
	} else {
		p.OpenRegion(op.Region(0))
	}
	p.AttrDict(op, append(names[:], ir.OperandSegmentsAttr)...)
}

func verifyForall(op ir.Op) error {
	rank := len(prop.Ints(op.Attr(staticBounds()[0])))
	for i, name := range staticBounds() {
		static := prop.Ints(op.Attr(name))
		dynamic := slices.DeleteFunc(slices.Clone(static), func(n int64) bool { return n != ir.Dynamic })
		if len(static) != rank || len(dynamic) != len(op.OperandGroup(i)) {
			return fmt.Errorf("%s must have an entry for each of %d dimensions, and an operand for each entry that is dynamic", name, rank)
		}
	}
	return verifyBody(op, rank, typesOf(op.OperandGroup(3)), inParallelName)
}
