package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Memory is counted as XLA allocates it. The arguments and results of an entry function are held
// throughout, and a donated argument shares its result's buffer. An update and a loop's carry are
// in place. An elementwise op with one user that can compute it on the way has no buffer, and
// keeps its operands alive instead. What lies in the host's memory does not count.

// A Timeline is what one device holds while a function runs.
type Timeline struct {
	// Peak is the most bytes, and PeakAt the position where that is, after those of the calls that lead there.
	Peak   int64
	PeakAt []int32
	// Buffers has those of all functions.
	Buffers []Buffer

	live  []int64 // by time; that of a callee leaves out its callers'
	lives []life  // by value
}

// A Buffer holds a value, or a copy of it.
type Buffer struct {
	Value graph.ValueID
	Copy  CopyID
	Bytes int64
	// Whole says that it is an argument or a result of an entry function.
	Whole      bool
	start, end time
}

// A time is one of three moments at a position: while the copies before an op are made, while it runs, and after it.
type time int32

func copying(at int32) time { return time(3 * at) }
func running(at int32) time { return time(3*at + 1) }
func after(at int32) time   { return time(3*at + 2) }

// A life is where a value or some copy of it is needed.
type life struct {
	first, last   int32
	stored, whole bool
}

// A need is what the users of a version ask of it.
type need struct {
	end time
	// stored says that one needs it in memory, and forks that several need it.
	stored, forks, used bool
	// lodged says that it lies in the buffer of a carry or of an entry function's result.
	lodged bool
	// virtual says that it has no buffer, so that its users read its operands.
	virtual bool
}

type counter struct {
	*Plan
	Timeline
	values, copies []need
	onHost         []bool // by value
}

// Memory returns the timeline of function f, or of the entry function with the highest peak for -1.
func (p *Plan) Memory(f int32) Timeline {
	c := counter{Plan: p, values: make([]need, len(p.Values)), copies: make([]need, len(p.Copies))}
	c.lives, c.live = make([]life, len(p.Values)), make([]int64, after(p.End+1))
	c.findHosted()
	copies := len(p.Copies)
	for v := range slices.Backward(p.Values) {
		first := copies
		for first > 0 && p.Copies[first-1].Value == graph.ValueID(v) {
			first--
		}
		c.count(graph.ValueID(v), CopyID(first), CopyID(copies))
		copies = first
	}
	var roots []int32
	for i := range p.Funcs {
		if len(p.Funcs[i].Scopes) > 0 && (int32(i) == f || f < 0 && p.Funcs[i].Entry) {
			roots = append(roots, int32(i))
			c.countSignature(&p.Funcs[i])
		}
	}
	// Sizes are capped, so that these sums cannot overflow.
	for _, b := range c.Buffers {
		c.live[b.start] += b.Bytes
		c.live[b.end+1] -= b.Bytes
	}
	for t := 1; t < len(c.live); t++ {
		c.live[t] += c.live[t-1]
	}
	c.findPeak(roots)
	return c.Timeline
}

func (c *counter) findPeak(roots []int32) {
	// A function's peak is at a position, and in a callee if that is a call.
	type place struct {
		at     int32
		callee *place
	}
	peaks, places := make([]int64, len(c.Funcs)), make([]*place, len(c.Funcs))
	var highest *place
	isRoot := make([]bool, len(c.Funcs))
	for _, i := range roots {
		isRoot[i] = true
	}
	for _, i := range slices.Backward(c.CallersFirst(roots...)) {
		f := &c.Funcs[i]
		if len(f.Scopes) == 0 {
			continue
		}
		callees := map[time]int32{}
		for _, call := range f.Calls {
			c.live[running(call.At)] += peaks[call.Callee]
			callees[running(call.At)] = call.Callee
		}
		first, last := c.span(f)
		at := first + time(slices.Index(c.live[first:last+1], slices.Max(c.live[first:last+1])))
		here := &place{at: int32(at / 3)}
		if callee, ok := callees[at]; ok {
			here.callee = places[callee] // nil for a recursion
		}
		peaks[i], places[i] = c.live[at], here
		if isRoot[i] && peaks[i] >= c.Peak {
			c.Peak, highest = peaks[i], here
		}
	}
	for ; highest != nil; highest = highest.callee {
		c.PeakAt = append(c.PeakAt, highest.at)
	}
}

func (p *Plan) span(f *graph.Func) (first, last time) {
	return copying(p.Scopes[f.Scopes[0]].Start), after(p.Scopes[f.Scopes[len(f.Scopes)-1]].End)
}

// At is the most bytes that the function of a position holds there.
func (t Timeline) At(position int32) int64 {
	return slices.Max(t.live[copying(position):copying(position+1)])
}

// Largest lists the buffers that are live at the peak, the largest first.
func (t Timeline) Largest() (live []Buffer) {
	var times []time
	for _, at := range t.PeakAt {
		moments := t.live[copying(at):copying(at+1)]
		times = append(times, copying(at)+time(slices.Index(moments, slices.Max(moments))))
	}
	slices.Sort(times)
	for _, b := range t.Buffers {
		if i, _ := slices.BinarySearch(times, b.start); i < len(times) && times[i] <= b.end {
			live = append(live, b)
		}
	}
	slices.SortStableFunc(live, func(a, b Buffer) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Value, b.Value)) })
	return live
}

// maxBuffer is a petabyte.
const maxBuffer = 1 << 50

func (c *counter) add(b Buffer, l *layout.Layout) {
	if b.Bytes = min(pricing.TileBytes(c.Values[b.Value].IR.Type(), l), maxBuffer); b.Bytes > 0 && !c.onHost[b.Value] {
		b.end = max(b.end, b.start)
		c.Buffers = append(c.Buffers, b)
	}
}

// findHosted marks the values in the host's memory: those put there, and what they are written into or cut from.
func (c *counter) findHosted() {
	c.onHost = make([]bool, len(c.Values))
	ports, found := make([]bool, len(c.Nodes)), false
	for range 2 { // a loop's yield comes after its arguments
		for i, v := range c.Values {
			n := &c.Nodes[v.Node]
			switch {
			case n.Role == graph.Argument && isOnHost(fn.FuncOp{Op: n.Op}.ArgAttrs(int(n.Index))), ports[v.Node]:
				c.onHost[i] = true
			case n.Signature == nil:
			case n.Signature.OnHost:
				c.onHost[i] = true
			case found && (n.Signature.Storage == rule.Updated || n.Signature.Storage == rule.Viewed):
				c.onHost[i] = slices.ContainsFunc(c.Operands(n), func(u graph.Use) bool { return c.onHost[u.Value] })
			}
			if c.onHost[i] {
				found = true
				for _, u := range c.UsesOf(graph.ValueID(i)) {
					ports[c.Uses[u].Node] = c.Nodes[c.Uses[u].Node].Signature == nil
				}
			}
		}
		if !found {
			return
		}
	}
}

func isOnHost(attrs *ir.DictAttr) bool {
	kind, _ := attrs.Get("mhlo.memory_kind").(*ir.StringAttr)
	return kind != nil && strings.HasSuffix(kind.Value(), "host")
}

// countSignature adds the arguments and results of f. A result takes a donated buffer of its size.
func (c *counter) countSignature(f *graph.Func) {
	first, last := c.span(&c.Funcs[c.Scopes[f.Scopes[0]].Func])
	donated := map[int64]int{}
	for i, n := range f.Args {
		v := c.Nodes[n].First
		c.add(Buffer{Value: v, Copy: Original, Whole: true, start: first, end: last}, c.LayoutOf(v))
		if c.lives[v].whole = true; signature.IsDonated(f.FuncOp, i) && !c.onHost[v] {
			donated[pricing.TileBytes(c.Nodes[n].Type, c.LayoutOf(v))]++
		}
	}
	end, _ := slices.BinarySearchFunc(c.Uses, int32(last/3)+1, func(u graph.Use, at int32) int { return cmp.Compare(u.At, at) })
	for u := graph.UseID(max(end-len(f.Results), 0)); int(u) < end; u++ {
		n := &c.Nodes[c.Uses[u].Node]
		if n.Role != graph.Result || isOnHost(f.ResultAttrs(int(n.Index))) {
			continue
		}
		if bytes := pricing.TileBytes(n.Type, c.Needs(u)); donated[bytes] > 0 {
			donated[bytes]--
		} else {
			c.add(Buffer{Value: c.Uses[u].Value, Copy: c.Sources[u], Whole: true, start: first, end: last}, c.Needs(u))
		}
	}
}

// count adds the buffers of v and of its copies, once those of its users are counted.
func (c *counter) count(v graph.ValueID, first, end CopyID) {
	value, own := &c.Values[v], &c.values[v]
	version := func(id CopyID) (*need, graph.ScopeID) {
		if id == Original {
			return own, value.Scope
		}
		return &c.copies[id], c.Copies[id].Scope
	}
	for _, id := range c.UsesOf(v) {
		n, scope := version(c.Sources[id])
		c.ask(n, &c.Uses[id], scope)
	}
	last := own.end
	for id := end - 1; id >= first; id-- {
		made, n := &c.Copies[id], &c.copies[id]
		if last = max(last, n.end); !n.lodged && (made.Repeat == nil || n.stored) {
			c.add(Buffer{Value: v, Copy: id, start: copying(made.At), end: n.end}, made.To)
		}
		if made.Repeat == nil {
			source, scope := version(made.Source)
			source.stored, source.end = true, max(source.end, copying(made.At), c.loopEnd(made.Scope, scope))
		}
	}
	node, start := &c.Nodes[value.Node], after(value.At)
	switch {
	case node.Role == graph.Carry && value.IR.Def().Valid():
		start = after(node.At)
	case node.Signature == nil:
		own.virtual = passesOn(node) || !value.IR.Def().Valid()
	case node.Signature.Storage == rule.Fused:
		own.virtual = !own.stored && !own.forks
	case node.Signature.Storage == rule.Viewed:
		own.virtual = !own.stored || c.isBitcast(node)
	case node.Signature.Storage != rule.Updated:
		start = running(value.At)
	}
	if !own.virtual && !own.lodged {
		c.add(Buffer{Value: v, Copy: Original, start: start, end: own.end}, c.LayoutOf(v))
	}
	c.lives[v] = life{first: int32(start / 3), last: int32(max(last, own.end) / 3), stored: !own.virtual && !own.lodged && !c.onHost[v]}
	if node.Role == graph.Result && !own.virtual {
		c.lives[v].stored = true
	}
}

// passesOn reports whether a port's value is its one operand, in the same buffer.
func passesOn(n *graph.Node) bool {
	return n.Role == graph.Constraint || n.Role == graph.Boundary || n.Role == graph.Edge && n.Op.NumRegions() == 0
}

// isBitcast reports whether a view has all the bytes of its operand, so that its users can read those.
func (c *counter) isBitcast(n *graph.Node) bool {
	types := n.Signature.Types
	return n.Signature.NumOperands > 0 && len(types) == n.Signature.NumOperands+1 && pricing.TileBytes(types[0], nil) == pricing.TileBytes(types[len(types)-1], nil)
}

// loopEnd is the end of the outermost loop around one scope but not around another, or 0.
func (c *counter) loopEnd(inner, outer graph.ScopeID) (end time) {
	for ; inner != outer && inner >= 0; inner = c.Scopes[inner].Parent {
		if c.Scopes[inner].Kind == graph.Loop {
			end = after(c.Scopes[inner].OwnerEnd)
		}
	}
	return end
}

// ask adds what a use needs to the needs of a version that is made in the given scope.
func (c *counter) ask(n *need, u *graph.Use, scope graph.ScopeID) {
	user, loop := &c.Nodes[u.Node], c.loopEnd(u.Scope, scope)
	n.forks, n.used, n.end = n.used && running(u.At) != n.end || n.forks, true, max(n.end, running(u.At), loop)
	n.stored = n.stored || loop > 0
	switch {
	case passesOn(user):
		result := c.values[c.portValue(u)]
		n.stored, n.forks = n.stored || result.stored || user.Role == graph.Edge, n.forks || result.forks
		n.lodged, n.end = n.lodged || result.lodged, max(n.end, result.end)
	case user.Role == graph.Carry && u.Op == user.Op:
		n.stored, n.lodged = true, n.lodged || c.values[c.portValue(u)].lodged
	case user.Signature == nil:
		n.stored = true
		n.lodged = n.lodged || user.Role == graph.Carry || user.Role == graph.Result && c.Funcs[c.Scopes[u.Scope].Func].Entry
	default:
		storage := user.Signature.Storage
		n.stored = n.stored || storage == rule.Stored || c.Choice[u.Node].Method != rule.Local
		first, end := 0, len(c.Results(user))
		if storage != rule.Fused && storage != rule.Viewed { // no result is virtual, so only the one in the use's place matters
			first, end = u.Index, min(end, u.Index+1)
		}
		for i := first; i < end; i++ {
			switch result := c.values[int(user.First)+i]; {
			case storage == rule.Updated && u.Index == i, result.virtual && result.stored && u.Index == 0:
				n.stored, n.lodged = true, n.lodged || result.lodged
				if result.virtual {
					n.end = max(n.end, result.end)
				}
			case result.virtual:
				n.forks, n.end = n.forks || result.forks, max(n.end, result.end)
			}
		}
	}
}

// portValue returns the value that a use becomes, after the port's op.
func (c *counter) portValue(u *graph.Use) graph.ValueID {
	n := &c.Nodes[u.Node]
	if n.Role == graph.Carry {
		v, _ := c.ValueOf(n.Op.Result(int(n.Index)))
		return v
	}
	return n.First
}
