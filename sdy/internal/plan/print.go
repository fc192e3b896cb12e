package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/layout"
)

// String prints the plan in the order of the program: a line for each copy, and for each node that is not replicated.
//
//	@main
//	  line 5: copy tensor<8x8xf32> <@mesh, [{"x"}, {}]> -> replicated by all_gather, for operand 1 of stablehlo.dot_general
//	  line 5: stablehlo.dot_general local (<@mesh, [{"x"}, {}]>, replicated) -> (<@mesh, [{"x"}, {}]>)
func (p *Plan) String() string {
	type line struct {
		at    int32
		scope graph.ScopeID
		op    ir.Op
		text  string
	}
	var lines []line
	for _, c := range p.Copies {
		how := []string{"running its op again"}
		if c.Repeat == nil {
			how = nil
			for _, s := range c.Route.Steps {
				how = append(how, s.Kind.String())
			}
		}
		u := p.Uses[c.Cause]
		lines = append(lines, line{c.At, c.Scope, c.Before, fmt.Sprintf("copy %v %v -> %v by %s, for operand %d of %s",
			p.Values[c.Value].IR.Type(), c.From, c.To, strings.Join(how, " and "), u.Index, u.Op.Name())})
	}
	list := func(layouts []*layout.Layout) string {
		var parts []string
		for _, l := range layouts {
			parts = append(parts, l.String())
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	for i, s := range p.Choice {
		switch n := &p.Nodes[i]; {
		case layout.MeshOf(s.Layouts...) == nil || n.Scope < 0:
		case n.Signature == nil:
			lines = append(lines, line{n.At, n.Scope, n.Op, fmt.Sprintf("%s %v %d %v", n.Op.Name(), n.Role, n.Index, s.Layouts[0])})
		default:
			name, operands := n.Op.Name(), n.Signature.NumOperands
			if n.Group != nil {
				name += fmt.Sprintf(" and %d more", len(n.Group.Ops)-1)
			}
			lines = append(lines, line{n.At, n.Scope, n.Op, fmt.Sprintf("%s %v %s -> %s", name, s.Method, list(s.Layouts[:operands]), list(s.Layouts[operands:]))})
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	var out strings.Builder
	for i, l := range lines {
		if f := p.Scopes[l.scope].Func; i == 0 || f != p.Scopes[lines[i-1].scope].Func {
			fmt.Fprintf(&out, "@%s\n", p.Funcs[f].SymbolName())
		}
		for s := l.scope; s >= 0; s = p.Scopes[s].Parent {
			out.WriteString("  ")
		}
		fmt.Fprintf(&out, "line %d: %s\n", l.op.Module().Position(l.op.Loc()).Line, l.text)
	}
	return out.String()
}
