package sdy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// traceAttr is what Shardy's debug dumps record of propagation through an op:
// #sdy.propagation_edges<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>.
type traceAttr struct {
	ir.AttrBase
	steps []traceStep
}

type traceStep struct {
	index int64
	flows []traceFlow
}

// A traceFlow says that an axis went from one value to others.
type traceFlow struct {
	axis Axis
	from traceValue
	to   []traceValue
}

type traceValue struct {
	side  int // an index into traceSides
	index int64
}

var traceSides = [...]string{"operand", "result"}

func parseTraceValue(p *ir.Parser) traceValue {
	side, ok := acceptOneOf(p, traceSides[:])
	if !ok {
		p.Expected("operand-N or result-N")
	}
	p.Expect("-")
	return traceValue{side, p.Int()}
}

func printTraceValue(p *ir.Printer, v traceValue) { p.Text(traceSides[v.side]).Text("-").Int(v.index) }

func parseTraceFlow(p *ir.Parser) traceFlow {
	p.Expect("{")
	f := traceFlow{axis: parseAxis(p)}
	f.axis.Name = strings.Clone(f.axis.Name)
	p.Expect("=")
	f.from = parseTraceValue(p)
	p.Expect("->")
	f.to = parseList(p, "[", "]", parseTraceValue)
	p.Expect("}")
	return f
}

func printTraceFlow(p *ir.Printer, f traceFlow) {
	printAxis(p.Text("{"), f.axis)
	printTraceValue(p.Text(" = "), f.from)
	printList(p, " -> [", f.to, "]}", printTraceValue)
}

func parseTraceStep(p *ir.Parser) traceStep {
	p.Expect("{", "step", "-")
	s := traceStep{index: p.Int()}
	p.Expect("=")
	s.flows = parseList(p, "[", "]", parseTraceFlow)
	p.Expect("}")
	return s
}

func printTraceStep(p *ir.Printer, s traceStep) {
	printList(p.Text("{step-").Int(s.index), " = [", s.flows, "]}", printTraceFlow)
}

func parseTrace(p *ir.Parser) *traceAttr {
	seen := map[int64]bool{}
	return ir.InternAttr(p.Context(), &traceAttr{steps: parseList(p, "[", "]", func(p *ir.Parser) traceStep {
		pos, step := p.Pos(), parseTraceStep(p)
		if step.index < 0 || seen[step.index] {
			p.FailAt(pos, "step %d is negative or repeated", step.index)
		}
		seen[step.index] = true
		return step
	})})
}

func (a *traceAttr) Print(p *ir.Printer) {
	printList(p, "#sdy.propagation_edges<[", a.steps, "]>", printTraceStep)
}

func verifyTraceList(attr ir.NamedAttr) error {
	if !ir.ArrayKind(ir.KindOf[*traceAttr]("")).Match(attr.Value) {
		return fmt.Errorf("%s must be a list of #sdy.propagation_edges<[...]>", attr.Name)
	}
	return nil
}

func verifyTrace(op ir.Op, attr ir.NamedAttr) error {
	trace, ok := attr.Value.(*traceAttr)
	if !ok {
		return fmt.Errorf("%s must be a #sdy.propagation_edges<[...]>", attr.Name)
	}
	meshes := meshesAround(op)
	for _, step := range trace.steps {
		for _, flow := range step.flows {
			if err := flow.verify(op, meshes); err != nil {
				return fmt.Errorf("%s: step %d: %w", attr.Name, step.index, err)
			}
		}
	}
	return nil
}

// meshesAround lists the meshes of op's operands and results.
func meshesAround(op ir.Op) []*Mesh {
	var meshes []*Mesh
	add := func(s *Sharding) {
		if m := s.Mesh(op); m != nil && !slices.Contains(meshes, m) {
			meshes = append(meshes, m)
		}
	}
	for _, v := range append(op.Operands(), op.Results()...) {
		add(ShardingOf(v))
	}
	if _, ok := ir.As[fn.ReturnOp](op); ok {
		for i := range op.NumOperands() {
			add(FuncResultSharding(op.Parent(), i))
		}
	}
	return meshes
}

func (f traceFlow) verify(op ir.Op, meshes []*Mesh) error {
	if !slices.ContainsFunc(meshes, func(m *Mesh) bool { return m.AxisIndex(f.axis.Name) >= 0 }) {
		return fmt.Errorf("no operand or result is sharded on a mesh with axis %q", f.axis.Name)
	}
	// The values of an edge op are those of its edge, not its own.
	ofEdge := op.Name() == dataFlowEdgeName || op.Name() == funcDataFlowEdgeName
	counts := [len(traceSides)]int{op.NumOperands(), op.NumResults()}
	seen := map[traceValue]bool{}
	for _, v := range append([]traceValue{f.from}, f.to...) {
		if v.index < 0 || !ofEdge && v.index >= int64(counts[v.side]) {
			return fmt.Errorf("the op has no %s %d", traceSides[v.side], v.index)
		}
		if seen[v] {
			return errors.New("the source and the targets of an axis must all differ")
		}
		seen[v] = true
	}
	return nil
}
