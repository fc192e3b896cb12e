package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A family is the arguments, or the results, of the entry point that have one type and layout,
// and whose names differ only in numbers, as those of a model's layers do.
type family struct {
	// name has a * for each number that differs, as in params['layers'][*]['w1']. It is "" for ports without names.
	name   string
	kind   MemoryKind
	ports  []signature.Port
	t      ir.Type
	layout *layout.Layout
}

// bytes is what a device holds of all members.
func (f *family) bytes() float64 {
	return float64(len(f.ports)) * float64(pricing.TileBytes(f.t, f.layout))
}

// String names the family in a message.
func (f *family) String() string {
	if f.name != "" {
		return f.name
	} else if len(f.ports) == 1 {
		return f.ports[0].Selector()
	}
	return f.ports[0].Selector() + " and its like"
}

// findFamilies sorts the ports of the entry point into families, the largest first.
func (x *explainer) findFamilies() {
	type key struct {
		words  string
		result bool
		t      ir.Type
		layout *layout.Layout
		given  bool
	}
	f, index := &x.Funcs[x.entry], map[key]*family{}
	nodes, names := slices.Concat(f.Args, f.Results), map[*family][]string{}
	moments := map[string][]*family{}
	x.ports, x.familyOf = signature.Ports(f.FuncOp), map[graph.NodeID]*family{}
	for i, p := range x.ports {
		name := p.Name()
		if name == p.Selector() || name == "result" {
			name = ""
		}
		parts, n := splitNumbers(name), nodes[i]
		k := key{result: p.Result, t: x.Nodes[n].Type, layout: x.Choice[n].Layouts[0], given: !p.Result && signature.IsDonated(p.Func, p.Index)}
		for at := 0; at < len(parts); at += 2 {
			k.words += parts[at] + "0"
		}
		like := index[k]
		if like == nil {
			like = &family{kind: Results, t: k.t, layout: k.layout}
			if !p.Result {
				like.kind = kindOf(name, k.t, k.given)
				if moment := momentName().FindStringSubmatch(name); moment != nil {
					moments[moment[1]] = append(moments[moment[1]], like)
				}
			}
			index[k], names[like], x.families = like, parts, append(x.families, like)
		}
		for at, part := range parts {
			if names[like][at] != part {
				names[like][at] = "*"
			}
		}
		like.ports, x.familyOf[n] = append(like.ports, p), like
	}
	if len(moments) == 2 {
		for _, like := range slices.Concat(moments["m"], moments["v"]) {
			like.kind = OptimizerState
		}
	}
	for _, like := range x.families {
		like.name = strings.Join(names[like], "")
	}
	slices.SortStableFunc(x.families, func(a, b *family) int { return cmp.Compare(b.bytes(), a.bytes()) })
}

// splitNumbers cuts a name into text and numbers by turns, starting and ending with text.
func splitNumbers(name string) (parts []string) {
	const digits = "0123456789"
	for {
		at := strings.IndexAny(name, digits)
		if at < 0 {
			return append(parts, name)
		}
		rest := strings.TrimLeft(name[at:], digits)
		parts, name = append(parts, name[:at], name[at:len(name)-len(rest)]), rest
	}
}

var (
	optimizerName = pattern(`(?i)\b(opt|opt_?state|optimi[sz]er\w*|adam\w*|mu|nu|momentum|trace|v_row|v_col|acc_grads|ema)\b`)
	// Adam's moments are also called m and v, but a v alone holds variables.
	momentName    = pattern(`^(?:\w+\[')?([mv])(?:'\])?[.\[]`)
	parameterName = pattern(`(?i)param|weight|kernel|bias|^[wb]\d*$|^w_|^w[a-z]$`)
	inputName     = pattern(`(?i)^(batch|inputs?|data|args|kwargs|xs?|ys?)\b|cache`)
)

// kindOf guesses what an argument is. A program does not say, so its name has to.
func kindOf(name string, t ir.Type, donated bool) MemoryKind {
	tensor, _ := t.(*ir.TensorType)
	floats := false
	if tensor != nil {
		_, floats = tensor.Elem().(*ir.FloatType)
	}
	switch {
	case optimizerName().MatchString(name):
		return OptimizerState
	case parameterName().MatchString(name), floats && !inputName().MatchString(name) && (donated || strings.ContainsAny(name, "[.")):
		return Parameters
	}
	return Inputs
}

// argumentBehind returns the family of the argument that v is, or is made from alone in a few steps, or nil.
func (x *explainer) argumentBehind(v graph.ValueID) *family {
	const steps = 8
	for range steps {
		id := x.Values[v].Node
		n := &x.Nodes[id]
		if f := x.familyOf[id]; f != nil {
			return f
		}
		switch {
		case n.Signature == nil && len(x.into[id]) > 0 && n.Role != graph.Result:
			v = x.into[id][0]
		case n.Signature != nil && n.Signature.NumOperands > 0 && !slices.ContainsFunc(x.Operands(n)[1:min(n.Signature.NumOperands, fanOut)], x.holdsMany):
			v = x.Operands(n)[0].Value
		default:
			return nil
		}
	}
	return nil
}

// holdsMany reports whether an operand is more than a scalar, such as an index.
func (x *explainer) holdsMany(u graph.Use) bool {
	t := x.Values[u.Value].IR.Tensor()
	return t == nil || t.Rank() > 0
}

// pattern compiles a regular expression on first use, which spares every other command's start.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
