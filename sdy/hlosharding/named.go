package hlosharding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/shard"
)

// Named returns s on mesh in the form with named axes (V3). It drops priorities, which that form lacks.
func Named(mesh *sdy.Mesh, s *sdy.Sharding, manualAxes ...sdy.Axis) (*Sharding, error) {
	if _, err := exportLayout(mesh, s, manualAxes); err != nil {
		return nil, err
	}
	return newNamed(mesh.Axes(), newOrder(slices.Clone(mesh.DeviceIDs()), len(mesh.DeviceIDs()) > 1), s.Spec(), mesh.Union(manualAxes))
}

// newNamed checks a named sharding. Its attributes live in a context of their
// own, so that it can be shared between goroutines.
func newNamed(axes []sdy.MeshAxis, devices order, spec sdy.ShardingSpec, manualAxes []sdy.Axis) (*Sharding, error) {
	for i, a := range axes {
		if n, err := strconv.Atoi(a.Name); err == nil && n != i {
			return nil, fmt.Errorf("axis %d is named %q, which reads as an index; rename it", i, a.Name)
		}
	}
	c := ir.NewContext(ir.NewRegistry())
	mesh, err := sdy.NewMesh(c, axes, devices.ids())
	if err != nil {
		return nil, err
	}
	if mesh.DeviceIDs() == nil {
		devices = order{}
	}
	spec.Mesh = sdy.MeshRef{Inlined: mesh}
	for d := range spec.Dims {
		spec.Dims[d].HasPriority = false
	}
	s := &Sharding{kind: named, devices: devices, mesh: mesh, axes: sdy.NewSharding(c, spec), manualAxes: manualAxes}
	if _, err := shard.LayoutOf(mesh, s.axes, manualAxes...); err != nil {
		return nil, err
	}
	if set := mesh.Union(manualAxes); !slices.Equal(set, manualAxes) {
		return nil, fmt.Errorf("manual axes are merged and in the order of the mesh; write %s", axesString(set, false))
	}
	if sdy.Overlap(manualAxes, spec.Replicated) {
		return nil, fmt.Errorf("no part of %s can be replicated too", axesString(manualAxes, false))
	}
	return s, nil
}

func (p *parser) named() *Sharding {
	var axes []sdy.MeshAxis
	var devices order
	var spec sdy.ShardingSpec
	var manualAxes []sdy.Axis
	sets := [...]*[]sdy.Axis{manual: &manualAxes, unreduced: &spec.Unreduced, replicated: &spec.Replicated}
	if p.accept("maximal_mesh") {
		p.expect("[", "device_id", "=")
		devices.list = []int64{p.int()}
		p.expect("]")
	} else {
		axes, devices = p.mesh()
		if k, ok := p.keyword(replicated); !ok {
			p.expect("[")
			p.list("]", func() { spec.Dims = append(spec.Dims, p.dim(axes)) })
		} else if k != replicated {
			*sets[k] = wholeAxes(axes)
		}
	}
	for p.accept(",") {
		switch k, ok := p.keyword(replicated); {
		case ok && *sets[k] != nil:
			p.fail("the %s axes are given twice", keywords[k])
		case ok:
			p.expect("=")
			set := p.dim(axes)
			if *sets[k] = set.Axes; set.Open {
				p.fail("only a dimension can be left open with '?'")
			}
		case p.accept("metadata"):
			p.metadata()
		default:
			p.expected("replicated, unreduced, manual or metadata")
		}
	}
	if p.expect("}"); p.err != nil {
		return nil
	}
	s, err := newNamed(axes, devices, spec, manualAxes)
	p.check(err)
	return s
}

func (p *parser) mesh() (axes []sdy.MeshAxis, devices order) {
	p.expect("mesh", "[")
	p.list("]", func() {
		name := p.quoted()
		p.expect("=")
		axes = append(axes, sdy.MeshAxis{Name: name, Size: p.int()})
	})
	if p.accept(","); p.accept("device_ids") {
		if p.expect("=", "("); !p.at("[") {
			devices.list = p.ints()
		} else if o := p.iota(); p.err == nil {
			devices = newOrder(o.ids(), true)
		}
		p.expect(")")
		p.accept(",")
	}
	return axes, devices
}

func (p *parser) dim(mesh []sdy.MeshAxis) sdy.Dim {
	var d sdy.Dim
	p.expect("{")
	p.list("}", func() {
		if d.Open {
			p.fail("'?' comes last in a dimension")
		}
		if d.Open = p.accept("?"); d.Open {
			return
		}
		a := sdy.Axis{Name: p.quoted()}
		if i, err := strconv.Atoi(a.Name); err == nil && 0 <= i && i < len(mesh) {
			a.Name = mesh[i].Name
		}
		if p.accept(":") {
			p.expect("(")
			a.PreSize = p.int()
			p.expect(")")
			if a.Size = p.int(); a.Size < 2 {
				p.fail("a sub-axis has a size of at least 2")
			}
		}
		d.Axes = append(d.Axes, a)
	})
	return d
}

func wholeAxes(mesh []sdy.MeshAxis) []sdy.Axis {
	var axes []sdy.Axis
	for _, a := range mesh {
		axes = append(axes, sdy.Axis{Name: a.Name})
	}
	return axes
}

func (s *Sharding) namedString() string {
	if s.mesh.IsMaximal() {
		return "maximal_mesh[device_id=" + joinInts(s.mesh.DeviceIDs()) + "]"
	}
	var items []string
	for _, a := range s.mesh.Axes() {
		items = append(items, quote(a.Name)+"="+strconv.FormatInt(a.Size, 10))
	}
	text := "mesh[" + strings.Join(items, ",") + "], "
	if s.devices.len() > 0 {
		text += "device_ids=(" + s.devices.String() + "), "
	}
	sets := [...][]sdy.Axis{manual: s.manualAxes, unreduced: s.axes.Unreduced(), replicated: s.axes.Replicated()}
	if s.axes.Rank() == 0 {
		if len(slices.Concat(sets[:]...)) == 0 {
			return text + keywords[replicated]
		}
		for _, k := range []kind{manual, unreduced} {
			if slices.Equal(sets[k], wholeAxes(s.mesh.Axes())) {
				return text + keywords[k]
			}
		}
	}
	items = nil
	for d := range s.axes.Rank() {
		items = append(items, axesString(s.axes.Axes(d), s.axes.Dim(d).Open))
	}
	text += "[" + strings.Join(items, ", ") + "]"
	for k, set := range slices.Backward(sets[:]) {
		if len(set) > 0 {
			text += ", " + keywords[k] + "=" + axesString(set, false)
		}
	}
	return text
}

func axesString(axes []sdy.Axis, open bool) string {
	var items []string
	for _, a := range axes {
		item := quote(a.Name)
		if a.IsSub() {
			item += ":(" + strconv.FormatInt(a.PreSize, 10) + ")" + strconv.FormatInt(a.Size, 10)
		}
		items = append(items, item)
	}
	if open {
		items = append(items, "?")
	}
	return "{" + strings.Join(items, ", ") + "}"
}

var quoteEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func quote(name string) string { return "'" + quoteEscapes.Replace(name) + "'" }
