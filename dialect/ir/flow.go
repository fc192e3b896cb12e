package ir

import "slices"

// Outside stands, in an [Edge], for the op itself: for its operands at the start, and for its results at the end.
const Outside = -1

// An Edge is a way that control can pass within an op. From and To are [Outside] or
// index the OpDef's Regions. Along it go the Forwarded operands of the op, or of a
// terminator of the region, to the op's results or to the region's arguments.
//
// A counted loop has four: Outside to its body, the body to itself, the body to
// Outside and, for no trips at all, Outside to Outside.
type Edge struct{ From, To int }

// A Transfer passes a run of an op's operands to as many block arguments or results.
type Transfer struct {
	From  Op
	First int // the index of the first operand
	To    []Value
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
	return d.Flow != nil || slices.ContainsFunc(d.Operands, func(group ValueDef) bool { return group.Forwarded })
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

// Transfers lists the values that op passes to each of its successors in order, or
// that pass along the edges between its regions. It is empty if the row does not say.
func (op Op) Transfers() (all []Transfer) {
	op.transfers(func(t Transfer, _ int) { all = append(all, t) })
	return all
}

// transfers also tells how many operands are passed, which is len(t.To) if op verifies.
func (op Op) transfers(yield func(t Transfer, n int)) {
	if successors := op.m.successors[op.d.id]; len(successors) > 0 {
		op.forwarded(func(start, end int) {
			var args []Value
			if len(successors) > 0 {
				args, successors = Block{op.m, successors[0]}.Args(), successors[1:]
			}
			yield(Transfer{op, start, args}, end-start)
		})
	}
	for _, edge := range op.Def().Flow {
		op.edgeEnds(edge.To, func(target Region) {
			var to []Value
			if !target.Valid() {
				to = op.Results()
			} else if args := target.Entry().Args(); len(args) > op.Def().Regions[edge.To].OwnArgs {
				to = args[op.Def().Regions[edge.To].OwnArgs:]
			}
			send := func(from Op) {
				first, n := 0, 0
				from.forwarded(func(start, end int) { first, n = start, end-start })
				yield(Transfer{from, first, to}, n)
			}
			op.edgeEnds(edge.From, func(source Region) {
				if !source.Valid() {
					send(op)
					return
				}
				for _, id := range source.data().blocks {
					if last := (Block{op.m, id}).Last(); len(op.m.successors[last.d.id]) == 0 && last.Def().Forwards() {
						send(last)
					}
				}
			})
		})
	}
}

// edgeEnds yields the regions with blocks that one end of an edge stands for, or the zero Region for Outside.
func (op Op) edgeEnds(end int, yield func(Region)) {
	if end == Outside {
		yield(Region{})
		return
	}
	for i := end; i == end && i < op.NumRegions() || op.Def().Regions[end].Variadic && i < op.NumRegions(); i++ {
		if r := op.Region(i); r.NumBlocks() > 0 {
			yield(r)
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
			} else if !last.Is(Unregistered) {
				if err := last.verifyInputs(); err != nil {
					return err
				}
			}
		}
	}
	op.transfers(func(t Transfer, n int) {
		alike := n == len(t.To)
		for i := 0; alike && i < n; i++ {
			alike = t.From.Operand(t.First+i).Type() == t.To[i].Type()
		}
		if alike || err != nil {
			return
		}
		target := "its target"
		if t.From != op {
			target = op.Name()
		}
		var got, want Printer
		got.Types(t.From.OperandTypes()[t.First : t.First+n])
		want.Types(collect(0, len(t.To), func(i int) Type { return t.To[i].Type() }))
		err = t.From.Errorf("passes on (%s), but %s takes (%s)", got.buf, target, want.buf)
	})
	return err
}
