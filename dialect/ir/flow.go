package ir

import (
	"iter"
	"slices"
)

// Outside stands, in an [Edge], for the op itself: for its operands at the start, and for its results at the end.
const Outside = -1

// An Edge is a way that control can pass within an op. From and To are [Outside] or
// index the OpDef's Regions. Along it go the Forwarded operands of the op, or of a
// terminator of the region, to the op's results or to the region's arguments.
//
// A counted loop has four: Outside to its body, the body to itself, the body to
// Outside and, for no trips at all, Outside to Outside.
type Edge struct{ From, To int }

// A Transfer passes N operands of an op, from index First on, to as many block arguments or results.
type Transfer struct {
	From     Op
	First, N int

	results span
	args    []blockArg
}

// To is the value that operand First+i is passed to.
func (t Transfer) To(i int) Value {
	if t.args != nil {
		return Value{t.From.m, t.args[i].value}
	}
	return Value{t.From.m, t.results.at(i)}
}

// forwarded calls run for each Forwarded group of op's operands, or for each list of such a group.
func (op Op) forwarded(run func(start, end int)) {
	defs := op.Def().Operands
	for i := range defs {
		if !defs[i].Forwarded {
			continue
		}
		start, end := op.OperandRange(i)
		if defs[i].Lists == "" {
			run(start, end)
			continue
		}
		for _, n := range op.counts(defs[i].Lists) {
			run(start, start+int(n))
			start += int(n)
		}
	}
}

// Forwards reports whether the row says where the op passes values: to its successors, through its regions, or out of its block.
func (d *OpDef) Forwards() bool {
	for i := range d.Operands {
		if d.Operands[i].Forwarded {
			return true
		}
	}
	return d.Flow != nil
}

// SuccessorOperands returns a new slice of what a branch passes to successor i.
func (op Op) SuccessorOperands(i int) (values []Value) {
	op.forwarded(func(start, end int) {
		if i--; i == -1 {
			values = collect(start, end, op.Operand)
		}
	})
	return values
}

// SetSuccessor changes successor i of a branch, and what the branch passes to it.
func (op Op) SetSuccessor(i int, to Block, args []Value) {
	successors := op.Successors()
	successors[i] = to
	op.SetSuccessors(successors)
	for group, def := range op.Def().Operands {
		switch lists := op.counts(def.Lists); {
		case !def.Forwarded:
		case def.Lists == "" && i == 0:
			op.SetOperandGroup(group, args)
			return
		case def.Lists == "":
			i--
		case i >= len(lists):
			i -= len(lists)
		default:
			start := sum(lists[:i])
			op.SetOperandGroup(group, slices.Replace(op.OperandGroup(group), start, start+int(lists[i]), args...))
			lists = slices.Clone(lists)
			lists[i] = int64(len(args))
			op.SetAttr(def.Lists, op.m.ctx.DenseArrayAttr(op.m.ctx.IntType(32), lists))
			return
		}
	}
}

// Transfers yields what op passes to each of its successors in order, or what passes
// along the edges between its regions. It yields nothing if the row does not say.
func (op Op) Transfers() iter.Seq[Transfer] {
	return func(yield func(Transfer) bool) {
		more := true
		op.transfers(func(t Transfer) { more = more && yield(t) })
	}
}

func (op Op) transfers(yield func(Transfer)) {
	def := op.Def()
	if def.Successors != 0 {
		successors := op.m.successors[op.d.id]
		op.forwarded(func(start, end int) {
			if len(successors) > 0 {
				yield(Transfer{From: op, First: start, N: end - start, args: op.m.blocks.at(successors[0]).args})
				successors = successors[1:]
			}
		})
	}
	for _, edge := range def.Flow {
		for to, last := op.edgeEnd(edge.To); to <= last; to++ {
			var t Transfer
			if to == Outside {
				t.results = op.d.results
			} else if entry := op.Region(to).Entry(); !entry.Valid() {
				continue
			} else if own := def.Regions[edge.To].OwnArgs; entry.NumArgs() > own {
				t.args = entry.data().args[own:]
			}
			op.sendAlong(edge, t, yield)
		}
	}
}

// edgeEnd gives the first and the last of the regions that one end of an edge stands for.
func (op Op) edgeEnd(end int) (first, last int) {
	if end != Outside && op.Def().Regions[end].Variadic {
		return end, op.NumRegions() - 1
	}
	return end, end
}

// sendAlong yields t from each op at the start of an edge.
func (op Op) sendAlong(edge Edge, t Transfer, yield func(Transfer)) {
	send := func(from Op) {
		t.From, t.First, t.N = from, 0, 0
		from.forwarded(func(start, end int) { t.First, t.N = start, end-start })
		yield(t)
	}
	if edge.From == Outside {
		send(op)
		return
	}
	for i, end := op.edgeEnd(edge.From); i <= end; i++ {
		for _, id := range op.Region(i).data().blocks {
			if last := (Block{op.m, id}).Last(); last.Def().Successors == 0 && last.Def().Forwards() {
				send(last)
			}
		}
	}
}

// Repeats reports whether the edges of r's op can lead from r back to it, as they do for the body of a loop.
func (r Region) Repeats() bool {
	def := r.Parent().Def()
	start := min(r.Index(), len(def.Regions)-1)
	for reached, i := []int{start}, 0; i < len(reached); i++ {
		for _, edge := range def.Flow {
			if edge.From != reached[i] || edge.To == Outside {
				continue
			} else if edge.To == start {
				return true
			} else if !slices.Contains(reached, edge.To) {
				reached = append(reached, edge.To)
			}
		}
	}
	return false
}

func (op Op) verifyTransfers() (err error) {
	def, lists := op.Def(), 0
	if def.Flow == nil {
		if op.forwarded(func(_, _ int) { lists++ }); def.Forwards() && lists != len(op.m.successors[op.d.id]) {
			return op.Errorf("has operands for %s, not for %d", plural(lists, "successor"), len(op.m.successors[op.d.id]))
		}
	}
	for i := range op.NumRegions() {
		for _, id := range op.Region(i).data().blocks {
			if last := (Block{op.m, id}).Last(); !last.Valid() {
				return op.Errorf("a block of region %d is empty; it needs at least a terminator", i)
			} else if operands := last.Def().Operands; len(operands) > 1 { // so its groups must be sound
				if err := last.verifyInputs(); err != nil {
					return err
				}
			}
		}
	}
	op.transfers(func(t Transfer) {
		targets := len(t.args) + int(t.results.n)
		alike := t.N == targets
		for i := 0; alike && i < t.N; i++ {
			alike = t.From.Operand(t.First+i).data().typ == t.To(i).data().typ
		}
		if alike || err != nil {
			return
		}
		target := "its target"
		if t.From != op {
			target = op.Name()
		}
		var got, want Printer
		got.Types(t.From.OperandTypes()[t.First : t.First+t.N])
		want.Types(collect(0, targets, func(i int) Type { return t.To(i).Type() }))
		err = t.From.Errorf("passes on (%s), but %s takes (%s)", got.buf, target, want.buf)
	})
	return err
}
