package sdy

import (
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// What the full form of each attribute starts with.
const (
	attrPrefix     = "#sdy."
	meshHead       = "#sdy.mesh"
	shardingHead   = "#sdy.sharding"
	perValueHead   = "#sdy.sharding_per_value<"
	axisListHead   = "#sdy<axis_ref_list"
	axesPerDimHead = "#sdy<list_of_axis_ref_lists"
	movesHead      = "#sdy<all_to_all_param_list"
	manualAxesHead = "#sdy<manual_axes"
)

// String returns "x" or "x":(1)2 for a message. Unlike printed IR, it leaves accents unescaped.
func (a Axis) String() string {
	if a.PreSize == 0 && a.Size == 0 {
		return strconv.Quote(a.Name)
	}
	return strconv.Quote(a.Name) + ":(" + strconv.FormatInt(a.PreSize, 10) + ")" + strconv.FormatInt(a.Size, 10)
}

// FormatAxes returns {"x", "y":(1)2} for a message.
func FormatAxes(axes []Axis) string {
	names := make([]string, len(axes))
	for i, a := range axes {
		names[i] = a.String()
	}
	return "{" + strings.Join(names, ", ") + "}"
}

// printList writes items, separated by commas, between open and close.
func printList[T any](p *ir.Printer, open string, items []T, close string, print func(*ir.Printer, T)) {
	p.Text(open)
	for i, item := range items {
		print(p.Comma(i), item)
	}
	p.Text(close)
}

func printAxis(p *ir.Printer, a Axis) {
	p.Quoted(a.Name)
	if a.PreSize != 0 || a.Size != 0 {
		printSubAxis(p.Text(":"), a)
	}
}

func printSubAxis(p *ir.Printer, a Axis) { p.Text("(").Int(a.PreSize).Text(")").Int(a.Size) }

func printAxes(p *ir.Printer, axes []Axis) { printList(p, "{", axes, "}", printAxis) }

func printMeshAxis(p *ir.Printer, a MeshAxis) { p.Quoted(a.Name).Text("=").Int(a.Size) }

// Print implements [ir.Attr].
func (m *Mesh) Print(p *ir.Printer) {
	printList(p, meshHead+"<[", m.axes, "]", printMeshAxis)
	if m.deviceIDs != nil {
		p.Text(", device_ids=").Ints(m.deviceIDs)
	}
	p.Text(">")
}

func printDim(p *ir.Printer, d Dim) {
	printList(p, "{", d.Axes, "", printAxis)
	if d.Open {
		p.Comma(len(d.Axes)).Text("?")
	}
	p.Text("}")
	if d.HasPriority {
		p.Text("p").Int(d.Priority)
	}
}

// Print implements [ir.Attr].
func (s *Sharding) Print(p *ir.Printer) {
	p.Text(shardingHead + "<")
	if ref := s.spec.Mesh; ref.Inlined != nil {
		p.Text(ref.String())
	} else {
		p.Symbol(ref.Name)
	}
	printList(p, ", [", s.spec.Dims, "]", printDim)
	if len(s.spec.Replicated) > 0 {
		printAxes(p.Text(", replicated="), s.spec.Replicated)
	}
	if len(s.spec.Unreduced) > 0 {
		if p.Text(", unreduced="); s.spec.Reduction != Sum {
			p.Text(s.spec.Reduction.String())
		}
		printAxes(p, s.spec.Unreduced)
	}
	p.Text(">")
}

// Print implements [ir.Attr].
func (a *PerValue) Print(p *ir.Printer) {
	printList(p, perValueHead+"[", a.shardings, "]>", func(p *ir.Printer, s *Sharding) { p.Text(s.String()[len(shardingHead):]) })
}

func (a *axisListAttr) Print(p *ir.Printer) { printList(p, axisListHead+"{", a.axes, "}>", printAxis) }

func (m *manualAxesAttr) Print(p *ir.Printer) {
	printList(p, manualAxesHead+"{", m.axes, "}>", printAxis)
}

func (a *axesPerDimAttr) Print(p *ir.Printer) {
	printList(p, axesPerDimHead+"[", a.lists, "]>", printAxes)
}

func printMove(p *ir.Printer, m Move) {
	printAxes(p, m.Axes)
	p.Text(": ").Int(m.Src).Text("->").Int(m.Dst)
}

func (a *movesAttr) Print(p *ir.Printer) { printList(p, movesHead+"[", a.moves, "]>", printMove) }
