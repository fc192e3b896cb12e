package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
)

func (t *Table) hasRecords() bool { return t.own.hasRecords() }

// Verify returns an error at the first op in root that contradicts its record in the embedder's [Records].
func (t *Table) Verify(root ir.Op) error {
	if !t.hasRecords() {
		return nil
	}
	for op := range root.Walk() {
		if r := t.Record(op); r.verified {
			if err := r.verify(op); err != nil {
				return err
			}
		}
	}
	return nil
}

func wrongRecord(op ir.Op, format string, args ...any) error {
	return op.Errorf("its record is wrong: %s", fmt.Sprintf(format, args...))
}

func (r *Record) verify(op ir.Op) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = wrongRecord(op, "a function of it panics: %v", cause)
		}
	}()
	switch {
	case (r.Window == nil) != (r.SetWindow == nil):
		return wrongRecord(op, "Window and SetWindow need each other")
	case r.Edges != nil && r.Rule != nil:
		return wrongRecord(op, "it has both Rule and Edges; keep one")
	case r.Edges != nil:
		return verifyEdges(op, r.Edges(op))
	}
	b := new(builder)
	if !b.start(op, append(op.OperandTypes(), op.ResultTypes()...), op.NumOperands()) {
		return nil // no rule describes a tuple or a dynamic size
	}
	if r.Flops != nil {
		if flops := r.Flops(op, b.shapes); !(flops >= 0) || math.IsInf(flops, 0) {
			return wrongRecord(op, "Flops returns %v", flops)
		}
	}
	if r.Combiners != nil {
		if by := r.Combiners(op); by != nil && len(by) != op.NumResults() {
			return wrongRecord(op, "Combiners returns %d for %d results", len(by), op.NumResults())
		} else if slices.ContainsFunc(by, func(c local.Combiner) bool { return c.OpName() == "" }) {
			return wrongRecord(op, "Combiners returns one that package local does not define")
		}
	}
	if r.Rule == nil {
		return nil
	}
	spec, ok := r.Rule(op)
	if !ok {
		return nil
	}
	rule, err := New(spec)
	if err != nil {
		return wrongRecord(op, "in its Rule, %v", err)
	} else if err := b.verifyRule(rule); err != nil || r.Window == nil {
		return err
	}
	return r.verifyWindows(b, rule)
}

func (b *builder) verifyRule(r *Rule) error {
	if b.result != r.NumOperands() || len(b.shapes) != r.NumTensors() {
		return wrongRecord(b.op, "its Rule has %d operands and %d results", r.NumOperands(), r.NumTensors()-r.NumOperands())
	}
	for t, shape := range b.shapes {
		if len(shape) != len(r.Dims(t)) {
			return wrongRecord(b.op, "its Rule lists %d dimensions for tensor %d, which has %d", len(r.Dims(t)), t, len(shape))
		}
		for d, factors := range r.Dims(t) {
			size, exact := int64(1), true
			for _, f := range factors {
				size, exact = size*r.Factor(f).Size, exact && r.Factor(f).Local()
			}
			if exact && size != shape[d] {
				return wrongRecord(b.op, "its Rule gives size %d to dimension %d of tensor %d, which has %d", size, d, t, shape[d])
			}
		}
	}
	for f := range r.NumFactors() {
		for t := b.result; t < len(b.shapes) && r.Factor(f).Kind == sdy.Reduce; t++ {
			if r.DimOf(t, f) >= 0 {
				return wrongRecord(b.op, "its Rule reduces factor %d, which result %d has", f, t-b.result)
			}
		}
	}
	return nil
}

func (r *Record) verifyWindows(b *builder, rule *Rule) error {
	op := b.op
	if op.NumOperands() == 0 || op.NumResults() != 1 {
		return wrongRecord(op, "an op with a Window needs an operand, and one result")
	}
	for d, size := range b.shapes[0] {
		w, ok := r.window(op, d)
		if !ok {
			continue
		}
		factors := rule.Dims(0)[d]
		tied := len(factors) == 1 && rule.Factor(factors[0]).Kind == sdy.Permute && d < b.rank(b.result) && slices.Equal(rule.Dims(b.result)[d], factors)
		for t := 1; t < b.result; t++ {
			tied = tied && rule.DimOf(t, factors[0]) < 0
		}
		switch {
		case !tied:
			return wrongRecord(op, "dimension %d has a Window, so its Rule must give it one Permute factor, which only the same dimension of the result shares", d)
		case min(w.Size, w.Stride, w.Dilation, w.BaseDilation) < 1:
			return wrongRecord(op, "dimension %d has %v, but the size, the stride and the dilations must be positive", d, w)
		case w.Count(size) != b.shapes[b.result][d]:
			return wrongRecord(op, "dimension %d has %v, which makes %d of its %d elements, but the result has %d", d, w, w.Count(size), size, b.shapes[b.result][d])
		}
	}
	if r.Fill == nil {
		return nil
	}
	i, scalar := r.Fill(op), op.Operand(0).Tensor().WithShape(nil)
	if i < 0 || i >= op.NumOperands() || op.Operand(i).Tensor() != scalar {
		return wrongRecord(op, "Fill returns %d, which is no operand of type %v", i, scalar)
	}
	return nil
}

func verifyEdges(op ir.Op, edges []sdy.Edge) error {
	sources, targets := map[ir.Use]bool{}, map[ir.Value]bool{}
	for i, edge := range edges {
		if len(edge.Targets) == 0 || !edge.Targets[0].Valid() || edge.Targets[0].Def() != op || len(edge.Sources) == 0 {
			return wrongRecord(op, "edge %d needs a source, and a result of the op as its first target", i)
		}
		var err error
		typ := edge.Targets[0].Type()
		for k, v := range edge.Targets {
			if !v.Valid() || k > 0 && (v.Def().Valid() || v.Block().Parent() != op) || v.Type() != typ || targets[v] {
				err = wrongRecord(op, "target %d of edge %d must be an argument of the op's regions, of type %v, and in no other edge", k, i, typ)
			}
			targets[v] = true
		}
		for k, use := range edge.Sources {
			own := use.Op == op || use.Op.Valid() && use.Op.Is(ir.Terminator) && use.Op.Parent() == op
			if !own || use.Index < 0 || use.Index >= use.Op.NumOperands() || use.Op.Operand(use.Index).Type() != typ || sources[use] {
				err = cmp.Or(err, wrongRecord(op, "source %d of edge %d must be an operand of the op or of its terminators, of type %v, and in no other edge", k, i, typ))
			}
			sources[use] = true
		}
		if err != nil {
			return err
		}
	}
	return nil
}
