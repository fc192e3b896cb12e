package opgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An op is a row with its names: "dot_general" and "DotGeneral".
type op struct {
	*Options
	def           *ir.OpDef
	short, goName string
}

func (o op) hides(name string) bool { return slices.Contains(o.Hidden, o.short+"."+name) }

func (o op) view(f *file) {
	view := o.goName + "Op"
	f.declare(view, "// %s is %s: %s.\ntype %[1]s struct{ ir.Op }", view, o.def.Name, strings.TrimSuffix(o.def.Summary, "."))
	f.declare(view+".OpName", "// OpName implements [ir.View].\nfunc (%s) OpName() string { return %q }", view, o.def.Name)
	method := func(name, doc, signature, body string) {
		f.declare(view+"."+name, "// %s %s.\nfunc (op %s) %[1]s%[4]s { %s }", name, doc, view, signature, body)
	}
	fixed := true // whether the operand's index is that of its group
	for i, d := range o.def.Operands {
		switch fixed = fixed && !d.Variadic && !d.Optional; {
		case o.hides(d.Name):
		case d.Variadic:
			method(camel(d.Name), "lists the operands "+d.Name, "() []ir.Value", fmt.Sprintf("return op.OperandGroup(%d)", i))
		case d.Optional:
			method(camel(d.Name), "is the operand "+d.Name+", or the zero Value", "() ir.Value", fmt.Sprintf("return op.OptionalOperand(%d)", i))
		case fixed:
			method(camel(d.Name), "is the operand "+d.Name, "() ir.Value", fmt.Sprintf("return op.Operand(%d)", i))
		default:
			method(camel(d.Name), "is the operand "+d.Name, "() ir.Value", fmt.Sprintf("return op.OperandGroup(%d)[0]", i))
		}
	}
	if _, segmented := o.def.Segmented(); segmented {
		for i, d := range o.def.Results {
			method(camel(d.Name), "lists the results "+d.Name, "() []ir.Value", fmt.Sprintf("return op.ResultGroup(%d)", i))
		}
	}
	for _, prop := range o.def.Props {
		if o.hides(prop.Name) {
			continue
		}
		c, name := o.codec(prop), cmp.Or(o.Names[o.short+"."+prop.Name], camel(prop.Name))
		doc := "is the property " + prop.Name
		if prop.Optional {
			doc += ", or the zero value"
		}
		method(name, doc, "() "+c.Type, "return "+fill(c.Read, fmt.Sprintf("op.Props().Get(%q)", prop.Name)))
		method("Set"+name, "changes the property "+prop.Name, "(v "+c.Type+")",
			withContext("op", fmt.Sprintf("op.SetAttr(%q, %s)", prop.Name, fill(c.Write, "v"))))
	}
	for i, d := range o.def.Regions {
		if d.Variadic {
			method(camel(d.Name), "lists the regions "+d.Name, "() []ir.Region", fmt.Sprintf("return op.Regions()[%d:]", i))
		} else {
			method(camel(d.Name), "is the region "+d.Name, "() ir.Region", fmt.Sprintf("return op.Region(%d)", i))
		}
	}
}

// withContext declares c before code that needs it.
func withContext(holder, code string) string {
	if strings.Contains(code, "(c,") || strings.Contains(code, " c.") {
		return "\nc := " + holder + ".Context()\n" + code + "\n"
	}
	return code
}

func (o op) builder(f *file) {
	def := o.def
	params, state, doc := []string{"b *ir.Builder"}, fmt.Sprintf("Name: %q,\n", def.Name), ""
	single := len(def.Results) == 1 && !def.Results[0].Variadic && !def.Results[0].Optional
	operandSegments, resultSegments := def.Segmented()
	if resultSegments {
		var types list
		for _, d := range def.Results {
			params = append(params, types.add(param(d.Name)+"Types", "ir.Type", d.Variadic || d.Optional))
		}
		state += types.field("Types", "ir.Type") + types.sizes("ResultGroups")
	} else if inferred := def.Infer != nil || def.Traits&ir.SameTypes != 0; len(def.Results) > 0 && (!inferred || slices.Contains(o.Typed, o.short)) {
		if single {
			params, state = append(params, "result ir.Type"), state+"Types: prop.Types(result),\n"
		} else {
			params, state = append(params, "results []ir.Type"), state+"Types: results,\n"
		}
		if inferred {
			doc = " A nil result type is inferred."
		}
	}
	var operands, regions list
	attrs := ""
	for _, d := range def.Operands {
		switch name := param(d.Name); {
		case d.Lists != "":
			operands.add("slices.Concat("+name+"...)", "", true)
			params, attrs = append(params, name+" [][]ir.Value"), attrs+fmt.Sprintf("{Name: %q, Value: prop.Lengths(c, %s)},\n", d.Lists, name)
		case d.Optional:
			operands.add(name+".Present()", "", true)
			params = append(params, name+" ir.Value")
		default:
			params = append(params, operands.add(name, "ir.Value", d.Variadic))
		}
	}
	if def.Successors == 1 {
		params, state = append(params, "successor ir.Block"), state+"Successors: []ir.Block{successor},\n"
	} else if def.Successors != 0 {
		params, state = append(params, "successors []ir.Block"), state+"Successors: successors,\n"
	}
	for _, prop := range def.Props {
		counts := prop.Name == ir.OperandSegmentsAttr && operandSegments || prop.Name == ir.ResultSegmentsAttr && resultSegments
		if !counts && !slices.Contains(o.Rare, prop.Name) {
			c := o.codec(prop)
			params = append(params, param(prop.Name)+" "+c.Type)
			attrs += fmt.Sprintf("{Name: %q, Value: %s},\n", prop.Name, fill(c.Write, param(prop.Name)))
		}
	}
	for _, d := range def.Regions {
		params = append(params, regions.add(param(d.Name), "ir.Region", d.Variadic))
	}
	state += operands.field("Operands", "ir.Value")
	if operandSegments {
		state += operands.sizes("OperandGroups")
	}
	if attrs != "" {
		state += "Attrs: []ir.NamedAttr{\n" + attrs + "},\n"
	}
	create := "b.Create(ir.OpState{\n" + state + regions.field("Regions", "ir.Region") + "})"
	result, value := "[]ir.Value", create+".Results()"
	if single {
		result, value = "ir.Value", create+".Result(0)"
	} else if len(def.Results) == 0 {
		result, value = o.goName+"Op", o.goName+"Op{"+create+"}"
	}
	f.declare(o.goName, "// %s builds %s: see [%[1]sOp].%[3]s\nfunc %[1]s(%[4]s) %s {%s}",
		o.goName, def.Name, doc, signature(params), result, withContext("b", "return "+value))
}

// signature joins parameters, names a shared type once, and makes a last list of values variadic.
func signature(params []string) string {
	for i := range params[1:] {
		if name, goType, _ := strings.Cut(params[i], " "); strings.HasSuffix(params[i+1], " "+goType) {
			params[i] = name
		}
	}
	if last := len(params) - 1; last > 0 && strings.Contains(params[last-1], " ") && !strings.Contains(params[last], "[][]") {
		params[last] = strings.NewReplacer("[]ir.Value", "...ir.Value", "[]ir.Region", "...ir.Region").Replace(params[last])
	}
	return strings.Join(params, ", ")
}

// A list gathers parameters, single or variadic, into one slice.
type list []struct {
	names    string
	variadic bool
}

// add returns the declaration of the parameter.
func (l *list) add(name, goType string, variadic bool) string {
	if last := len(*l) - 1; last >= 0 && !variadic && !(*l)[last].variadic {
		(*l)[last].names += ", " + name
	} else {
		*l = append(*l, list{{name, variadic}}...)
	}
	if variadic {
		return name + " []" + goType
	}
	return name + " " + goType
}

func (l list) field(name, goType string) string {
	var parts []string
	for _, part := range l {
		if part.variadic {
			parts = append(parts, part.names)
		} else {
			parts = append(parts, "[]"+goType+"{"+part.names+"}")
		}
	}
	switch len(parts) {
	case 0:
		return ""
	case 1:
		return name + ": " + parts[0] + ",\n"
	}
	return name + ": slices.Concat(" + strings.Join(parts, ", ") + "),\n"
}

// sizes counts the values of each parameter.
func (l list) sizes(name string) string {
	var counts []string
	for _, part := range l {
		if part.variadic {
			counts = append(counts, "len("+part.names+")")
		} else {
			counts = append(counts, slices.Repeat([]string{"1"}, strings.Count(part.names, ",")+1)...)
		}
	}
	return name + ": []int{" + strings.Join(counts, ", ") + "},\n"
}
