package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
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
	c := &checker{op: op, shardings: make([]*sdy.Sharding, op.NumOperands()+op.NumResults())}
	copy(c.shardings, operands)
	copy(c.shardings[op.NumOperands():], results)
	if err := c.read(); err != nil || c.mesh == nil {
		return nil, err
	}
	if c.split() {
		if err := c.claim(); err != nil {
			return nil, err
		}
	}
	if c.split() {
		if err := c.compareFactors(t.Of(op)); err != nil {
			return nil, err
		}
	}
	return c.partials()
}

// A checker numbers an op's tensors from its operands through its results.
//
// An op's rule cannot tell whether a dimension that speaks of position stays
// within its shards. So a claim, where the op has one, first proves that for such
// dimensions and takes their axes away. The rule judges the rest.
type checker struct {
	op        ir.Op
	shardings []*sdy.Sharding
	mesh      *sdy.Mesh      // nil if no value is split or unreduced
	axes      [][][]sdy.Axis // by tensor and dimension: those yet to be judged
	reduced   []sdy.Axis     // that split what the op reduces
	regroups  bool           // the lowering gives each device its own count of groups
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
	if axes := c.mesh.WithoutSizeOne(c.shardings[t].Axes(d)); len(axes) > 0 {
		state = "split on " + checkNames(axes)
	}
	return fmt.Sprintf("dimension %d of %s is %s", d, c.name(t), state)
}

func checkNames(axes []sdy.Axis) string { return strings.Trim(sdy.FormatAxes(axes), "{}") }

func (c *checker) refuse(t, d int, why string, args ...any) error {
	return fmt.Errorf("%s, but %s%s", c.describe(t, d), fmt.Sprintf(why, args...), checkRemedy)
}

// read finds the mesh, and the axes of each dimension.
func (c *checker) read() error {
	c.axes = make([][][]sdy.Axis, len(c.shardings))
	first, single := -1, -1
	for t, s := range c.shardings {
		tensor := c.value(t).Tensor()
		if tensor != nil {
			c.axes[t] = make([][]sdy.Axis, tensor.Rank())
		}
		mesh := s.Mesh(c.op)
		if mesh.IsMaximal() {
			single = t
		}
		if s.IsReplicated() {
			continue
		}
		all := append(s.SplitAxes(), s.Unreduced()...)
		switch {
		case mesh == nil || slices.ContainsFunc(all, func(a sdy.Axis) bool { return mesh.AxisIndex(a.Name) < 0 }):
			return fmt.Errorf("the sharding of %s does not fit mesh %v", c.name(t), s.MeshRef())
		case mesh.Size(all) == 1:
			c.shardings[t] = nil
			continue
		case tensor == nil:
			return fmt.Errorf("%s is split, but has type %v; take the tensor out of it first", c.name(t), c.value(t).Type())
		case s.Rank() != tensor.Rank():
			return fmt.Errorf("the sharding of %s does not fit %v", c.name(t), tensor)
		case first >= 0 && mesh != c.mesh:
			return fmt.Errorf("%s is on mesh %v, but %s is on mesh %v%s", c.name(first), c.shardings[first].MeshRef(), c.name(t), s.MeshRef(), checkRemedy)
		}
		first, c.mesh = t, mesh
		for d := range c.axes[t] {
			c.axes[t][d] = mesh.WithoutSizeOne(s.Axes(d))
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
	device := c.shardings[single].Mesh(c.op)
	for t, s := range c.shardings {
		mesh := s.Mesh(c.op)
		if t == spread || mesh != device && (t >= c.result(0) || mesh.IsMaximal()) {
			return fmt.Errorf("%s is on device %d alone, but %s is not%s", c.name(single), device.Device(0), c.name(t), checkRemedy)
		}
	}
	return nil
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

// A checkDim is a dimension of a tensor.
type checkDim struct{ t, d int }

// take demands that dimensions are split alike, and returns their axes as judged.
func (c *checker) take(dims ...checkDim) ([]sdy.Axis, error) {
	axes := c.axes[dims[0].t][dims[0].d]
	for _, at := range dims {
		if !slices.Equal(c.axes[at.t][at.d], axes) {
			return nil, c.differ(dims[0], at)
		}
		c.axes[at.t][at.d] = nil
	}
	return axes, nil
}

func (c *checker) differ(a, b checkDim) error {
	return c.refuse(a.t, a.d, "%s, and the op pairs their elements", c.describe(b.t, b.d))
}

// compareFactors judges what no claim has taken, by the op's rule.
func (c *checker) compareFactors(r *Rule) error {
	if r == nil {
		t, d, _ := c.firstSplit()
		return fmt.Errorf("%s, but %w; give it one, or run --sdy-partition, which gathers its operands", c.describe(t, d), ErrNoRule)
	}
	p := r.Project(c.mesh, nil)
	for t, dims := range c.axes {
		for d, axes := range dims {
			if p.SetDim(t, d, axes); len(r.Dims(t)[d]) > 1 && !p.Exact(t) {
				return c.refuse(t, d, "the op regroups that dimension in parts that its shards do not line up with")
			}
		}
	}
	for f := range r.NumFactors() {
		var split, other checkDim
		var axes []sdy.Axis
		for t := range c.axes {
			if axes = p.Axes(t, f); len(axes) > 0 {
				split = checkDim{t, r.DimOf(t, f)}
				break
			}
		}
		if len(axes) == 0 {
			continue
		}
		switch factor := r.Factor(f); {
		case factor.Kind == sdy.Permute:
			return c.refuse(split.t, split.d, "the op moves its elements between shards")
		case !factor.Local() && !(factor.Kind == sdy.PassThrough && c.regroups):
			return c.refuse(split.t, split.d, "the op needs all of it on one device")
		}
		for other.t = range c.axes {
			if other.d = r.DimOf(other.t, f); other.d >= 0 && !slices.Equal(p.Axes(other.t, f), axes) {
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
func (c *checker) reduce(at checkDim, axes []sdy.Axis) error {
	if len(axes) == 0 {
		return nil
	}
	if Combiners(c.op) == nil {
		return c.refuse(at.t, at.d, "the op does not merge along it by a sum, product, max, min, and, or or xor for each result")
	}
	if checkConflict(axes, c.reduced) {
		return c.refuse(at.t, at.d, "those axes also split another dimension that the op reduces")
	}
	for t := c.result(0); t < len(c.shardings); t++ {
		if checkConflict(axes, c.shardings[t].SplitAxes()) {
			return c.refuse(at.t, at.d, "those axes also split %s, so no device sees all that its tile depends on", c.name(t))
		}
	}
	c.reduced = append(c.reduced, axes...)
	return nil
}

func checkConflict(a, b []sdy.Axis) bool {
	return slices.ContainsFunc(a, func(x sdy.Axis) bool { return slices.ContainsFunc(b, x.Conflicts) })
}
