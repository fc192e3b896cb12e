package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// A Partial says that the devices along Axes each hold a part of a value, which
// By combines. Axes is in the form that [sdy.Mesh.Union] gives, and is empty for
// a value that is complete.
type Partial struct {
	Axes []sdy.Axis
	By   local.Combiner
}

// ErrNoRule is what [Table.Check] wraps for an op that has split values but no rule.
var ErrNoRule = errors.New("the op has no sharding rule")

// checkRemedy ends the errors that the partitioner would have prevented.
const checkRemedy = "; reshard the value first, or run --sdy-partition, which does"

// A Proof is what Check has found out of an op that is local. It must not be modified.
type Proof struct {
	// Partials has an entry for each result, or is nil if all are complete.
	Partials []Partial
	// Cut lists the split dimensions of the first operand of which the op reads or
	// writes only a part, so that a device must find out whether that is its own.
	Cut []int

	err error
	// partial is the layout in which the only result comes out, once a strategy has asked for it.
	partial *layout.Layout
}

// Check reports whether each device can compute its tiles of op's results from
// its tiles of the operands, if they have the given shardings. A nil sharding is
// replicated, and so are those missing from the end of a list. Check does not
// read the shardings that op has now, so it can try others. op must verify and
// have its global types.
//
// The answer has a [Partial] for each result, or is nil if all are complete. A
// result is partial along the axes that split what op reduces, and along those
// of unreduced operands if op is linear in them. What the results' shardings say
// is unreduced plays no part.
//
// Axes of size 1 count as absent. A size need not divide where padding every
// tensor alike would make it; padding is the caller's task. Ops that only pass
// values on, such as loops, calls and sdy's collectives, are no matter for Check.
// The error says why op is not local, and has no location.
func (t *Table) Check(op ir.Op, operands, results []*sdy.Sharding) ([]Partial, error) {
	if !op.Valid() || len(operands) > op.NumOperands() || len(results) > op.NumResults() {
		return nil, errors.New("there are more shardings than the op has values")
	}
	root := op
	for !root.Is(ir.SymbolTable) && root.Parent().Valid() {
		root = root.Parent()
	}
	sig, table := t.Signature(op), layout.NewTable(root)
	c := &checker{sig: sig, op: op, layouts: make([]*layout.Layout, len(sig.Types))}
	for i, s := range slices.Concat(operands, make([]*sdy.Sharding, op.NumOperands()-len(operands)), results) {
		mesh := s.Mesh(op)
		if !s.IsReplicated() && (mesh == nil || slices.ContainsFunc(append(s.SplitAxes(), s.Unreduced()...), func(a sdy.Axis) bool { return mesh.AxisIndex(a.Name) < 0 })) {
			return nil, fmt.Errorf("the sharding of %s does not fit mesh %v", c.name(i), s.MeshRef())
		} else if tensor := sig.Tensor(i); tensor != nil && !s.IsReplicated() && s.Rank() != tensor.Rank() {
			return nil, fmt.Errorf("the sharding of %s does not fit %v", c.name(i), tensor)
		}
		c.layouts[i] = table.Of(s)
	}
	proof := c.prove()
	return proof.Partials, proof.err
}

// Prove is [Table.Check] for an op with the signature s, and a layout for each of its tensors.
func (s *Signature) Prove(op ir.Op, layouts []*layout.Layout) (*Proof, error) {
	proof := s.proof(op, layouts)
	if proof.err != nil {
		return nil, (&checker{sig: s, op: op, layouts: slices.Clone(layouts)}).prove().err // in the words of this very op
	}
	return proof, nil
}

// proof may have been worked out for another op of the family.
func (s *Signature) proof(op ir.Op, layouts []*layout.Layout) *Proof {
	return s.proofs.of(layouts, s.table, &s.table.store.proofChains, func(layouts []*layout.Layout) *Proof {
		return (&checker{sig: s, op: op, layouts: layouts}).prove()
	})
}

// A checker numbers an op's tensors from its operands through its results.
//
// An op's rule cannot tell whether a dimension that speaks of position stays within
// its shards. So the record's own check, where it has one, first proves that for such
// dimensions and takes their axes away. The rule judges the rest.
type checker struct {
	sig      *Signature
	op       ir.Op
	layouts  []*layout.Layout
	mesh     *sdy.Mesh      // nil if no value is split or unreduced
	axes     [][][]sdy.Axis // by tensor and dimension: those yet to be judged
	reduced  []sdy.Axis     // that split what the op reduces
	cuts     []int
	regroups bool // the lowering gives each device its own count of groups
}

func (c *checker) prove() *Proof {
	err := c.read()
	if err != nil || c.mesh == nil {
		return &Proof{err: err}
	}
	if c.split() && c.dynamic() {
		err = c.checkDynamic()
	} else if c.split() && c.sig.record.check != nil {
		err = c.sig.record.check(c)
	}
	if err == nil && c.split() {
		err = c.compareFactors(c.sig.Rule)
	}
	if err != nil {
		return &Proof{err: err}
	}
	partials, err := c.partials()
	return &Proof{Partials: partials, Cut: c.cuts, err: err}
}

// read finds the mesh, and the axes of each dimension.
func (c *checker) read() error {
	c.axes = make([][][]sdy.Axis, len(c.layouts))
	first, single := -1, -1
	for t, l := range c.layouts {
		tensor := c.sig.Tensor(t)
		if tensor != nil {
			c.axes[t] = l.Dims(tensor.Rank())
		}
		switch {
		case l == nil:
		case l.Single():
			single = t
		case tensor == nil:
			return fmt.Errorf("%s is split, but has type %v; take the tensor out of it first", c.name(t), c.sig.Types[t])
		case first >= 0 && l.Mesh() != c.mesh:
			return fmt.Errorf("%s is on mesh %v, but %s is on mesh %v%s", c.name(first), c.layouts[first].Sharding().MeshRef(), c.name(t), l.Sharding().MeshRef(), checkRemedy)
		default:
			first, c.mesh = t, l.Mesh()
		}
	}
	if single >= 0 {
		return c.onOneDevice(single, first)
	}
	return nil
}

// onOneDevice judges an op with a tensor on a maximal mesh. It runs on that device,
// which also holds whatever is replicated. spread is a tensor that is split, or -1.
func (c *checker) onOneDevice(single, spread int) error {
	device := c.layouts[single].Mesh()
	for t, l := range c.layouts {
		if t == spread || l.Mesh() != device && (t >= c.result(0) || l.Single()) {
			return fmt.Errorf("%s is on device %d alone, but %s is not%s", c.name(single), device.Device(0), c.name(t), checkRemedy)
		}
	}
	return nil
}

func (c *checker) dynamic() bool {
	return slices.ContainsFunc(c.sig.Types, func(t ir.Type) bool {
		tensor, ok := t.(*ir.TensorType)
		return ok && !tensor.Static()
	})
}

// checkDynamic judges an op with dynamic sizes, which no rule can describe.
func (c *checker) checkDynamic() error {
	if !c.op.Is(ir.Elementwise) {
		t, d, _ := c.firstSplit()
		return c.refuse(t, d, "the op has a tensor of dynamic shape")
	}
	for d := range c.axes[0] {
		if _, err := c.take(c.column(d, 0, len(c.axes))...); err != nil {
			return err
		}
	}
	return nil
}

// column lists dimension d of the tensors from first up to end.
func (c *checker) column(d, first, end int) []site {
	var dims []site
	for t := first; t < end; t++ {
		dims = append(dims, site{t, d})
	}
	return dims
}

// tileSize is the size of dimension d of operand 0 on each device, rounded up.
func (c *checker) tileSize(d int, axes []sdy.Axis) int64 {
	shards := c.mesh.Size(axes)
	return (c.size(0, d) + shards - 1) / shards
}

func (c *checker) value(t int) ir.Value {
	if n := c.op.NumOperands(); t >= n {
		return c.op.Result(t - n)
	}
	return c.op.Operand(t)
}

// result is the number of result i among the tensors.
func (c *checker) result(i int) int { return c.op.NumOperands() + i }

func (c *checker) size(t, d int) int64 { return c.value(t).Tensor().Dim(d) }

func (c *checker) name(t int) string {
	if n := c.op.NumOperands(); t >= n {
		return fmt.Sprint("result ", t-n)
	}
	return fmt.Sprint("operand ", t)
}

// describe says how a dimension is split, for a message.
func (c *checker) describe(t, d int) string {
	state := "whole"
	if axes := c.layouts[t].Axes(d); len(axes) > 0 {
		state = "split on " + axisNames(axes)
	}
	return fmt.Sprintf("dimension %d of %s is %s", d, c.name(t), state)
}

func axisNames(axes []sdy.Axis) string { return strings.Trim(sdy.FormatAxes(axes), "{}") }

func (c *checker) refuse(t, d int, why string, args ...any) error {
	return fmt.Errorf("%s, but %s%s", c.describe(t, d), fmt.Sprintf(why, args...), checkRemedy)
}

// firstSplit returns a dimension whose axes are yet to be judged.
func (c *checker) firstSplit() (t, d int, ok bool) {
	for t, dims := range c.axes {
		for d, axes := range dims {
			if len(axes) > 0 {
				return t, d, true
			}
		}
	}
	return 0, 0, false
}

func (c *checker) split() bool {
	_, _, ok := c.firstSplit()
	return ok
}

// take demands that dimensions are split alike, and returns their axes as judged.
func (c *checker) take(dims ...site) ([]sdy.Axis, error) {
	axes := c.axes[dims[0].tensor][dims[0].dim]
	for _, at := range dims {
		if !slices.Equal(c.axes[at.tensor][at.dim], axes) {
			return nil, c.differ(dims[0], at)
		}
		c.axes[at.tensor][at.dim] = nil
	}
	return axes, nil
}

func (c *checker) differ(a, b site) error {
	return c.refuse(a.tensor, a.dim, "%s, and the op pairs their elements", c.describe(b.tensor, b.dim))
}

// compareFactors judges what the record's own check has not taken, by the op's rule.
func (c *checker) compareFactors(r *Rule) error {
	if r == nil {
		t, d, _ := c.firstSplit()
		return fmt.Errorf("%s, but %w; give it one, or run --sdy-partition, which gathers its operands", c.describe(t, d), ErrNoRule)
	}
	p := &c.sig.table.store.projection
	p.Reset(r, c.mesh, nil)
	for t, dims := range c.axes {
		for d, axes := range dims {
			if p.SetDim(t, d, axes); len(r.Dims(t)[d]) > 1 && !p.Exact(t) {
				return c.refuse(t, d, "the op regroups that dimension in parts that its shards do not line up with")
			}
		}
	}
	for f := range r.NumFactors() {
		var split, other site
		var axes []sdy.Axis
		for t := range c.axes {
			if axes = p.Axes(t, f); len(axes) > 0 {
				split = site{t, r.DimOf(t, f)}
				break
			}
		}
		if len(axes) == 0 {
			continue
		}
		switch factor := r.Factor(f); {
		case factor.Kind == sdy.Permute:
			return c.refuse(split.tensor, split.dim, "the op moves its elements between shards")
		case !factor.Local() && !(factor.Kind == sdy.PassThrough && c.regroups):
			return c.refuse(split.tensor, split.dim, "the op needs all of it on one device")
		}
		for other.tensor = range c.axes {
			if other.dim = r.DimOf(other.tensor, f); other.dim >= 0 && !slices.Equal(p.Axes(other.tensor, f), axes) {
				return c.differ(split, other)
			}
		}
		if r.Factor(f).Kind == sdy.Reduce {
			if err := c.reduce(split, axes); err != nil {
				return err
			}
		}
	}
	return nil
}

// reduce records that the shards of a dimension each yield a part of the results.
func (c *checker) reduce(at site, axes []sdy.Axis) error {
	if len(axes) == 0 {
		return nil
	}
	if c.sig.combiners(c.op) == nil {
		return c.refuse(at.tensor, at.dim, "the op does not merge along it by a sum, product, max, min, and, or or xor for each result")
	}
	if conflict(axes, c.reduced) {
		return c.refuse(at.tensor, at.dim, "those axes also split another dimension that the op reduces")
	}
	for t := c.result(0); t < len(c.layouts); t++ {
		if conflict(axes, c.layouts[t].SplitAxes()) {
			return c.refuse(at.tensor, at.dim, "those axes also split %s, so no device sees all that its tile depends on", c.name(t))
		}
	}
	c.reduced = append(c.reduced, axes...)
	return nil
}

func conflict(a, b []sdy.Axis) bool {
	return slices.ContainsFunc(a, func(x sdy.Axis) bool { return slices.ContainsFunc(b, x.Conflicts) })
}
