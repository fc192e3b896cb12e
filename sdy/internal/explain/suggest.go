package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/annotate"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/layout"
)

// Each suggestion takes a plan, so there are few of each kind, and each changes few families.
const maxSuggestions, maxFamilies = 4, 32

// An idleAxis is one along which the devices repeat a share of their arithmetic, the most in the heaviest node.
type idleAxis struct {
	sdy.Axis
	size     int64
	share    float64
	heaviest *graph.Node
}

func (idle idleAxis) String() string {
	return fmt.Sprintf("All %d devices along %s repeat the same work, in %.0f%% of their arithmetic.", idle.size, idle.Name, 100*idle.share)
}

// idleAxes lists the axes of the first mesh on which a tenth of the arithmetic, or more, is repeated.
func (x *explainer) idleAxes() (list []idleAxis) {
	if len(x.meshes) == 0 {
		return nil
	}
	for _, whole := range x.meshes[0].Axes() {
		idle := idleAxis{Axis: sdy.Axis{Name: whole.Name}, size: whole.Size}
		var all, repeated, most float64
		uses := map[*layout.Layout]bool{}
		splits := func(l *layout.Layout) bool {
			if _, ok := uses[l]; !ok {
				uses[l] = l != nil && (l.Mesh() != x.meshes[0] || slices.ContainsFunc(slices.Concat(l.SplitAxes(), l.Partial()), idle.Overlaps))
			}
			return uses[l]
		}
		for i, s := range x.Choice {
			if s.Flops == 0 {
				continue
			}
			n := &x.Nodes[i]
			flops := s.Flops * x.runs(n.Scope)
			if all += flops; !slices.ContainsFunc(s.Layouts, splits) && !slices.ContainsFunc(x.Scopes[n.Scope].Manual, idle.Overlaps) {
				if repeated += flops; flops > most {
					most, idle.heaviest = flops, n
				}
			}
		}
		if idle.share = repeated / cmp.Or(all, 1); idle.size > 1 && idle.share >= 0.1 {
			list = append(list, idle)
		}
	}
	return list
}

// A pick chooses the dimension that gets an axis, among those that it divides, given the sizes of the tiles.
type pick func(dims []int, tile []int64) int

func firstDim(dims []int, _ []int64) int { return dims[0] }
func lastDim(dims []int, _ []int64) int  { return dims[len(dims)-1] }
func largestDim(dims []int, tile []int64) int {
	return slices.MaxFunc(dims, func(a, b int) int { return cmp.Compare(tile[a], tile[b]) })
}

// split returns the flags that add axes to those families of arguments that lack them, and the families that they change.
func (a *adviser) split(families []*family, axes []sdy.Axis, choose pick) (flags []string, changed []*family) {
	mesh := a.meshes[0]
	for _, f := range families {
		t, _ := f.t.(*ir.TensorType)
		if t == nil || !t.Static() || f.kind == Results || f.layout != nil && (f.layout.Mesh() != mesh || len(f.layout.Partial()) > 0) {
			continue
		}
		dims, tile, added := f.layout.Dims(t.Rank()), f.layout.Tile(t.Shape()), false
		for _, axis := range axes {
			var divided []int
			for d, size := range tile {
				if size > 0 && size%mesh.AxisSize(axis) == 0 && size*mesh.Size(dims[d]) == t.Dim(d) {
					divided = append(divided, d)
				}
			}
			if len(divided) > 0 && !slices.ContainsFunc(f.layout.SplitAxes(), axis.Overlaps) {
				d := choose(divided, tile)
				dims[d], tile[d], added = append(slices.Clip(dims[d]), axis), tile[d]/mesh.AxisSize(axis), true
			}
		}
		if added {
			if flags, changed = append(flags, a.flags(f, dims, false)...), append(changed, f); len(changed) == maxFamilies {
				break
			}
		}
	}
	return flags, changed
}

func (a *adviser) ofKind(kinds ...MemoryKind) []*family {
	return slices.DeleteFunc(slices.Clone(a.families), func(f *family) bool { return !slices.Contains(kinds, f.kind) })
}

// forIdleAxes tries each idle axis on the batch, on the weights, and on the arguments nearest to the heaviest repeated op.
func (a *adviser) forIdleAxes() (list []suggestion) {
	for _, idle := range a.idleAxes() {
		var s suggestion
		add := func(families []*family, choose pick) {
			flags, _ := a.split(families, []sdy.Axis{idle.Axis}, choose)
			s = append(s, Advice{Kind: AdviceIdleAxis, Text: idle.String(), Change: Change{Shard: flags}})
		}
		add(a.ofKind(Inputs), firstDim)
		add(a.ofKind(Parameters, OptimizerState), lastDim)
		var operands []ir.Value
		var nearest []*family
		for _, u := range a.Operands(idle.heaviest) {
			operands = append(operands, a.Values[u.Value].IR)
		}
		search(operands, func(v ir.Value) ([]ir.Value, bool) {
			if id, ok := a.ValueOf(v); ok && a.familyOf[a.Values[id].Node] != nil {
				nearest = append(nearest, a.familyOf[a.Values[id].Node])
			}
			return a.sources(v), len(nearest) == 2
		})
		for _, f := range nearest {
			add([]*family{f}, largestDim)
		}
		list = append(list, s)
	}
	return list[:min(len(list), maxSuggestions)]
}

// forReplicated tries the axes that they lack on the optimizer's state, on all of the model, and on the largest inputs.
func (a *adviser) forReplicated() (list []suggestion) {
	if len(a.meshes) == 0 {
		return nil
	}
	axes := a.meshes[0].WithoutSizeOne(a.meshes[0].Complement(nil))
	add := func(families []*family) {
		families = slices.DeleteFunc(families, func(f *family) bool { return f.bytes() < float64(a.now.Memory)/200 })
		flags, changed := a.split(families, axes, largestDim)
		var bytes float64
		var kinds []string
		for _, f := range changed {
			if bytes += f.bytes(); !slices.Contains(kinds, string(f.kind)) {
				kinds = append(kinds, string(f.kind))
			}
		}
		what := strings.Join(kinds, " and ")
		if len(changed) == 0 || bytes < float64(a.now.Memory)/25 {
			return
		} else if len(changed) == 1 {
			what = changed[0].String()
		}
		lacking := slices.DeleteFunc(slices.Clone(axes), func(axis sdy.Axis) bool {
			return !slices.ContainsFunc(changed, func(f *family) bool { return !slices.ContainsFunc(f.layout.SplitAxes(), axis.Overlaps) })
		})
		text := fmt.Sprintf("Each device holds %s of %s, replicated along %s.", cost.FormatBytes(bytes), what, sdy.FormatAxes(lacking))
		list = append(list, suggestion{{Kind: AdviceReplicated, Text: text, Change: Change{Shard: flags}}})
	}
	add(a.ofKind(OptimizerState))
	add(a.ofKind(Parameters, OptimizerState))
	for _, f := range a.ofKind(Inputs) {
		if len(list) < maxSuggestions {
			add([]*family{f})
		}
	}
	return list
}

// A suspect is an annotation that collectives are blamed on: a line of constraints, or a family.
type suspect struct {
	line   Place
	family *family
}

// A charge is what a suspect is blamed for, and the layout that the costliest of that needs of it, if that is known.
type charge struct {
	suspect
	bytes, most float64
	needs       *layout.Layout
}

// forAnnotations tries the program without each of the annotations that the most bytes are blamed on.
func (a *adviser) forAnnotations(collectives []Collective) (list []suggestion) {
	var lines, families []*charge
	index := map[suspect]*charge{}
	blame := func(s suspect, bytes float64) *charge {
		if index[s] == nil {
			if index[s] = (&charge{suspect: s}); s.family != nil {
				families = append(families, index[s])
			} else if s.line != (Place{}) {
				lines = append(lines, index[s])
			}
		}
		index[s].bytes += bytes
		return index[s]
	}
	for i, c := range collectives {
		for _, annotation := range c.Cause.annotations() {
			if annotation.On == (sdy.ShardingConstraintOp{}).OpName() {
				blame(suspect{line: deletionOf(a.m, annotation.site.Loc)}, c.Bytes)
			} else if port := a.input.annotations[annotation.site].port; port.Func == a.Funcs[a.entry].FuncOp {
				blame(suspect{family: a.familyOf[a.nodeOf(port.Param)]}, c.Bytes)
			}
		}
		if made := a.total.Collectives[i]; made.Copy != plan.Original {
			moved := a.Copies[made.Copy]
			if f := a.argumentBehind(moved.Value); f != nil && f.layout == moved.From && sameShape(f.t, a.Values[moved.Value].IR.Type()) {
				if blamed := blame(suspect{family: f}, 0); c.Bytes > blamed.most {
					blamed.most, blamed.needs = c.Bytes, moved.To
				}
			}
		}
	}
	for _, loc := range a.input.constraints { // one may also make devices repeat work
		blame(suspect{line: deletionOf(a.m, loc)}, 0)
	}
	// A result that takes a donated buffer changes with its argument.
	takers := map[*family]bool{}
	for _, result := range annotate.Donations(a.Funcs[a.entry].FuncOp) {
		if result >= 0 {
			takers[a.familyOf[a.Funcs[a.entry].Results[result]]] = true
		}
	}
	families = slices.DeleteFunc(families, func(c *charge) bool { return takers[c.family] || c.bytes < a.now.Bytes/100 })
	for _, charges := range [][]*charge{lines, families} {
		slices.SortStableFunc(charges, func(x, y *charge) int { return cmp.Compare(y.bytes, x.bytes) })
		for _, c := range charges[:min(len(charges), maxSuggestions)] {
			list = append(list, a.without(c))
		}
	}
	return list
}

// without deletes a line of constraints. It gives a family the layout in which it is needed, or leaves it to propagation.
func (a *adviser) without(c *charge) suggestion {
	const verdict = " costs more than it saves."
	if c.family == nil {
		name := Annotation{On: sdy.ShardingConstraintOp{}.OpName(), Place: c.line}.name()
		return suggestion{{Kind: AdviceAnnotation, Text: "T" + name[1:] + verdict, Change: Change{Delete: &c.line}}}
	}
	t, ok := c.family.t.(*ir.TensorType)
	if !ok || t.Rank() == 0 {
		return nil
	}
	text := fmt.Sprintf("The sharding %s of %v%s", a.shardingText(c.family.layout.Sharding(), t.Rank()), c.family, verdict)
	return suggestion{{Kind: AdviceAnnotation, Text: text, Change: Change{Shard: a.flags(c.family, c.needs.Dims(t.Rank()), c.most == 0)}}}
}

func (a *adviser) nodeOf(p ir.Param) graph.NodeID {
	if p.Result {
		return a.Funcs[a.entry].Results[p.Index]
	}
	return a.Funcs[a.entry].Args[p.Index]
}

func sameShape(a, b ir.Type) bool {
	x, _ := a.(*ir.TensorType)
	y, _ := b.(*ir.TensorType)
	return x != nil && y != nil && slices.Equal(x.Shape(), y.Shape())
}
