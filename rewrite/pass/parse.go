package pass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// maxNesting bounds the anchors around a pass.
const maxNesting = 100

// Parse reads a pipeline such as builtin.module(a{x=1 y},func.func(b,c)), made of
// the known passes. The outer builtin.module(...) may be left out.
func Parse(text string, known []Pass) (*Pipeline, error) {
	p := parser{text: text, known: known, pipeline: &Pipeline{}}
	err := p.list(nil, true)
	if err == nil && p.pos < len(text) {
		err = p.expected(`"," or the end`)
	}
	if err != nil {
		return nil, fmt.Errorf("in the pass pipeline, at column %d: %w", p.pos+1, err)
	}
	return p.pipeline, nil
}

type parser struct {
	text     string
	pos      int
	known    []Pass
	pipeline *Pipeline
}

const spaces = " \t\r\n"

func (p *parser) skipSpace() { p.pos = len(p.text) - len(strings.TrimLeft(p.text[p.pos:], spaces)) }

func (p *parser) at(c byte) bool { return p.pos < len(p.text) && p.text[p.pos] == c }

func (p *parser) accept(c byte) bool {
	if p.skipSpace(); !p.at(c) {
		return false
	}
	p.pos++
	return true
}

// until reads up to a space or any of the stops.
func (p *parser) until(stops string) string {
	rest := p.text[p.pos:]
	if i := strings.IndexAny(rest, spaces+stops); i >= 0 {
		rest = rest[:i]
	}
	p.pos += len(rest)
	return rest
}

func (p *parser) expected(what string) error {
	if p.pos == len(p.text) {
		return fmt.Errorf("expected %s, but the text ends", what)
	}
	return fmt.Errorf("expected %s, found %.20q", what, p.text[p.pos:])
}

// list reads elements that run on the ops which path leads to from the module.
func (p *parser) list(path []string, outermost bool) error {
	if p.skipSpace(); p.pos == len(p.text) || p.at(')') {
		return nil
	}
	for {
		if err := p.element(path, outermost); err != nil || !p.accept(',') {
			return err
		}
	}
}

func (p *parser) element(path []string, outermost bool) error {
	p.skipSpace()
	start := p.pos
	name := p.until(`(){},="'`)
	if name == "" {
		return p.expected("the name of a pass or an op")
	}
	if p.accept('(') {
		if !outermost || name != moduleOp && name != AnyOp {
			path = append(slices.Clip(path), name)
		}
		if len(path) > maxNesting {
			return fmt.Errorf("ops are nested more than %d deep", maxNesting)
		}
		if err := p.list(path, false); err != nil {
			return err
		}
		if !p.accept(')') {
			return p.expected(`"," or ")"`)
		}
		return nil
	}
	var options []option
	if p.accept('{') {
		var err error
		if options, err = p.options(); err != nil {
			return err
		}
		if !p.accept('}') {
			return p.expected(`"}"`)
		}
	}
	pass, err := find(name, p.known)
	if err == nil {
		err = p.pipeline.add(path, pass, options)
	}
	if err != nil {
		p.pos = start
	}
	return err
}

func find(name string, known []Pass) (Pass, error) {
	names := make([]string, len(known))
	for i, p := range known {
		if p.Name == name {
			return p, nil
		}
		names[i] = p.Name
	}
	if near := ir.Nearest(name, slices.Values(names)); near != "" {
		return Pass{}, fmt.Errorf("unknown pass %q; did you mean %q?", name, near)
	}
	return Pass{}, fmt.Errorf("unknown pass %q; --help lists the passes", name)
}

// An option is name=value, or a bare name that turns a boolean on.
type option struct {
	name, value string
	bare        bool
}

// options reads options up to a closing brace or the end.
func (p *parser) options() ([]option, error) {
	var options []option
	for p.skipSpace(); p.pos < len(p.text) && !p.at('}'); p.skipSpace() {
		o := option{name: p.until(`{}="'`)}
		if o.name == "" {
			return nil, p.expected("the name of an option")
		}
		if o.bare = !p.at('='); !o.bare {
			p.pos++
			var err error
			if o.value, err = p.value(); err != nil {
				return nil, err
			}
		}
		options = append(options, o)
	}
	return options, nil
}

// value reads a word, or any text in quotes or in balanced braces.
func (p *parser) value() (string, error) {
	rest := p.text[p.pos:]
	switch {
	case p.at('"') || p.at('\''):
		value, _, closed := strings.Cut(rest[1:], rest[:1])
		if !closed {
			return "", fmt.Errorf("the quote %s is never closed", rest[:1])
		}
		p.pos += len(value) + 2
		return value, nil
	case p.at('{'):
		depth := 0
		for i := range len(rest) {
			if rest[i] == '{' {
				depth++
			} else if rest[i] == '}' {
				if depth--; depth == 0 {
					p.pos += i + 1
					return rest[1:i], nil
				}
			}
		}
		return "", fmt.Errorf("the brace is never closed")
	}
	return p.until(`{}"'`), nil
}

// String returns o in a form that options reads back.
func (o option) String() string {
	switch {
	case o.bare:
		return o.name
	case !strings.ContainsAny(o.value, spaces+`{}"'`):
		return o.name + "=" + o.value
	case !strings.Contains(o.value, `"`):
		return o.name + `="` + o.value + `"`
	case !strings.Contains(o.value, "'"):
		return o.name + "='" + o.value + "'"
	}
	return o.name + "={" + o.value + "}" // only braces can have held both quotes
}
