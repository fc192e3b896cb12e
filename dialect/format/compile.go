package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A compiler reads one Format string. It keeps its first error and then reads nothing more.
type compiler struct {
	*format
	rest       string
	directives map[string]Directive
	err        error

	hasDict, hasProps bool
	hasRegions        []bool
	// What was last printed decides whether a space comes next.
	afterOpener, afterPunctuation bool
}

func compile(def *ir.OpDef, directives map[string]Directive) (*format, error) {
	f := &format{def: def}
	f.hasValues, f.hasTypes = make([]bool, f.firstResult()), make([]bool, f.allResults()+1)
	c := compiler{format: f, rest: def.Format, directives: directives, hasRegions: make([]bool, len(def.Regions)+1)}
	f.elements = c.sequence(nil)
	if c.accept(")") || c.accept("|") {
		c.failf("a ')' closes nothing, or a '|' is outside an oilist")
	}
	if c.err != nil {
		return nil, c.err
	}
	if operands, _ := def.Segmented(); !f.hasValues[f.allOperands()] {
		if f.countsOperands = operands || def.Traits&ir.EqualGroups != 0; operands {
			f.named = append(f.named, ir.OperandSegmentsAttr)
		}
	}
	if _, results := def.Segmented(); !f.hasTypes[f.allResults()] && slices.Contains(f.hasTypes[f.firstResult():], true) {
		if f.countsResults = results || def.Traits&ir.EqualGroups != 0; results {
			f.named = append(f.named, ir.ResultSegmentsAttr)
		}
	}
	if f.notAttrs = f.named; c.hasProps {
		f.notAttrs = []string{ir.OperandSegmentsAttr, ir.ResultSegmentsAttr}
		for _, prop := range def.Props {
			f.notAttrs = append(f.notAttrs, prop.Name)
		}
	}
	return f, c.checkComplete()
}

func (c *compiler) failf(format string, args ...any) {
	if c.err == nil {
		c.err, c.rest = fmt.Errorf(format, args...), ""
	}
}

func (c *compiler) peek(token string) bool {
	c.rest = strings.TrimSpace(c.rest)
	return strings.HasPrefix(c.rest, token)
}

func (c *compiler) accept(token string) bool {
	found := c.peek(token)
	if found {
		c.rest = c.rest[len(token):]
	}
	return found
}

func (c *compiler) expect(token string) {
	if !c.accept(token) {
		c.failf("expected %q before %q", token, c.rest)
	}
}

func isWordChar(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (c *compiler) word() string {
	rest := strings.TrimLeftFunc(c.rest, isWordChar)
	word := c.rest[:len(c.rest)-len(rest)]
	c.rest = rest
	return word
}

// sequence reads elements up to a ')', a '|' or the end. It stores a term marked with ^ in anchor.
func (c *compiler) sequence(anchor *[]term) (elements []element) {
	for !c.peek(")") && !c.peek("|") && c.rest != "" {
		e := c.element()
		if c.accept("^") {
			if anchor == nil || *anchor != nil || len(e.terms) == 0 {
				c.failf("a ^ must follow one variable in an optional group")
				break
			}
			*anchor = e.terms
		}
		if last := len(elements) - 1; last >= 0 && elements[last].readsBrace() && e.kind == variable && e.terms[0].kind == regionTerm {
			c.failf("a region after attr-dict is ambiguous; use attr-dict-with-keyword")
		}
		elements = append(elements, e)
	}
	return elements
}

func (e *element) readsBrace() bool { return e.kind == attrDict && e.text == "" }

func (c *compiler) element() element {
	switch {
	case c.accept("`"):
		return c.literal()
	case c.accept("("):
		return c.group()
	case c.accept("oilist"):
		return c.oilist()
	case c.accept("prop-dict"):
		c.hasProps, c.afterPunctuation = true, false
		return element{kind: propDict}
	case c.accept("attr-dict"):
		e := element{kind: attrDict}
		if c.accept("-with-keyword") {
			e.text = "attributes"
		}
		c.hasDict, c.afterPunctuation = true, false
		return e
	}
	e := element{kind: variable, space: !c.afterOpener || !c.afterPunctuation}
	c.afterOpener, c.afterPunctuation = false, false
	switch {
	case c.accept("successors"):
		e.kind = successors
	case c.accept("functional-type("):
		e.kind = functionalType
		e.terms = append(e.terms, c.typeTerm())
		c.expect(",")
		e.terms = append(e.terms, c.typeTerm())
		c.expect(")")
	case c.accept("custom<"):
		name := c.word()
		if e.kind, e.directive = custom, c.directives[name]; e.directive.Parse == nil || e.directive.Print == nil {
			c.failf("there is no directive %q", name)
		}
		c.expect(">(")
		for more := !c.peek(")"); more; more = c.accept(",") {
			e.terms = append(e.terms, c.term())
		}
		c.expect(")")
	default:
		e.terms = []term{c.term()}
	}
	return e
}

func (c *compiler) literal() element {
	text, rest, closed := strings.Cut(c.rest, "`")
	if c.rest = rest; !closed {
		c.failf("a ` is not closed")
	}
	if text == "" || text == " " || text == `\n` {
		c.afterOpener, c.afterPunctuation = true, true
		return element{kind: whitespace, text: text}
	}
	tight := "<>(){}[],"
	if c.afterPunctuation {
		tight = ">)}],"
	}
	e := element{kind: literal, text: text, space: !c.afterOpener && (len(text) > 1 || !strings.Contains(tight, text))}
	c.afterOpener, c.afterPunctuation = len(text) == 1 && strings.Contains("<({[", text), !isWordChar(rune(text[0]))
	return e
}

func (c *compiler) group() element {
	e := element{kind: optional}
	opener, punctuation := c.afterOpener, c.afterPunctuation
	e.then = c.sequence(&e.terms)
	c.expect(")")
	if c.accept(":") {
		c.afterOpener, c.afterPunctuation = opener, punctuation
		c.expect("(")
		e.otherwise = c.sequence(nil)
		c.expect(")")
	}
	c.expect("?")
	c.markFlags(e.then)
	if e.terms == nil {
		c.failf("an optional group needs a ^ anchor")
	} else if first := e.firstRead(); first.kind != literal && (first.kind != variable || first.terms[0].typeOf || first.terms[0].kind == propTerm) {
		c.failf("an optional group must start with a literal, an operand or a region")
	}
	return e
}

func (c *compiler) oilist() element {
	e := element{kind: oilist}
	c.expect("(")
	for more := true; more; more = c.accept("|") {
		c.afterOpener, c.afterPunctuation = false, false
		clause := element{kind: optional, then: c.sequence(nil)}
		for _, part := range clause.then {
			clause.terms = append(clause.terms, part.terms...)
		}
		if len(clause.terms) == 0 || clause.then[0].kind != literal {
			c.failf("each clause of an oilist needs a keyword and then a variable")
		}
		for _, t := range clause.terms {
			if prop := c.def.Prop(t.name); t.kind == propTerm && prop != nil && !prop.Optional && prop.Default == "" ||
				t.kind <= resultTerm && !t.variadic && !t.optional {
				c.failf("%s is in an oilist, so it must be optional or variadic", t.name)
			}
		}
		c.markFlags(clause.then)
		e.then = append(e.then, clause)
	}
	c.expect(")")
	c.afterOpener, c.afterPunctuation = false, false
	return e
}

// markFlags finds the unit properties of a group or clause.
func (c *compiler) markFlags(elements []element) {
	for i := 1; i < len(elements); i++ {
		if e := &elements[i]; e.kind == variable {
			if k := e.terms[0].attrKind; k != nil && k.Parse == nil && k.Match(&ir.UnitAttr{}) && !k.Match(&ir.BoolAttr{}) {
				e.terms[0].flag, e.space = true, false
			}
		}
	}
}

// firstRead is the element of an optional group whose presence in the text decides it.
func (e *element) firstRead() *element {
	return &e.then[slices.IndexFunc(e.then, func(e element) bool { return e.kind != whitespace })]
}

func (c *compiler) term() term {
	switch {
	case c.accept("type("):
		defer c.expect(")")
		return c.typeTerm()
	case c.accept("qualified("):
		defer c.expect(")")
		t := c.term()
		t.attrKind = nil
		return t
	}
	t := c.variable()
	switch t.kind {
	case operandTerm:
		c.mark(&c.hasValues[t.slot], t)
	case regionTerm:
		c.mark(&c.hasRegions[t.index], t)
	case propTerm:
		c.named = append(c.named, t.name)
	case resultTerm:
		c.failf("results appear only as type(%s)", t.name)
	}
	return t
}

func (c *compiler) typeTerm() term {
	t := c.variable()
	if t.typeOf = true; t.kind != operandTerm && t.kind != resultTerm {
		c.failf("%s has no type", t.name)
	}
	c.mark(&c.hasTypes[t.slot], t)
	return t
}

func (c *compiler) mark(seen *bool, t term) {
	if *seen {
		c.failf("%s appears twice", t.name)
	}
	*seen = true
}

func (c *compiler) variable() term {
	def := c.def
	switch {
	case c.accept("operands"):
		return term{kind: operandTerm, name: "operands", index: len(def.Operands), slot: c.allOperands(), variadic: true}
	case c.accept("results"):
		return term{kind: resultTerm, name: "results", index: len(def.Results), slot: c.allResults(), variadic: true}
	case c.accept("regions"):
		return term{kind: regionTerm, name: "regions", index: len(def.Regions), variadic: true}
	}
	c.expect("$")
	name := c.word()
	named := func(d ir.ValueDef) bool { return d.Name == name }
	if i := slices.IndexFunc(def.Operands, named); i >= 0 {
		return term{kind: operandTerm, name: name, index: i, slot: i, variadic: def.Operands[i].Variadic, optional: def.Operands[i].Optional}
	}
	if i := slices.IndexFunc(def.Results, named); i >= 0 {
		return term{kind: resultTerm, name: name, index: i, slot: c.firstResult() + i, variadic: def.Results[i].Variadic, optional: def.Results[i].Optional}
	}
	if i := slices.IndexFunc(def.Regions, func(d ir.RegionDef) bool { return d.Name == name }); i >= 0 {
		return term{kind: regionTerm, name: name, index: i, variadic: def.Regions[i].Variadic}
	}
	if prop := def.Prop(name); prop != nil {
		return term{kind: propTerm, name: name, attrKind: prop.Kind}
	}
	c.failf("the op has nothing named %q", name)
	return term{kind: propTerm}
}

func (c *compiler) checkComplete() error {
	def := c.def
	if !c.hasDict {
		return errors.New("attr-dict is missing")
	}
	for i, d := range def.Operands {
		if c.hasValues[i] == c.hasValues[c.allOperands()] {
			return fmt.Errorf("operand %s must appear exactly once", d.Name)
		}
	}
	for i, d := range def.Regions {
		if c.hasRegions[i] == c.hasRegions[len(def.Regions)] {
			return fmt.Errorf("region %s must appear exactly once", d.Name)
		}
	}
	sameTypes := def.Traits&ir.SameTypes != 0 && slices.Contains(c.hasTypes, true)
	for i, d := range def.Results {
		inferred := def.Infer != nil && !slices.Contains(c.hasTypes[c.firstResult():], true)
		if !c.hasTypes[c.firstResult()+i] && !c.hasTypes[c.allResults()] && !inferred && (!sameTypes || d.Variadic || d.Optional) {
			return fmt.Errorf("the type of result %s is neither given nor inferred", d.Name)
		}
	}
	return nil
}
