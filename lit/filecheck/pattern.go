package filecheck

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

type pieceKind int

const (
	pieceText    pieceKind = iota // text
	pieceRegexp                   // text is in Go's syntax
	pieceUse                      // the string variable called text
	pieceBackref                  // whatever the piece at index target matched
	pieceNumber                   // value in format, or any number if value is nil
)

// A piece is one stretch of a pattern.
type piece struct {
	kind    pieceKind
	text    string
	target  int
	value   expr
	format  format
	defines string // the variable that takes the matched text
}

// pattern parses text into d.pieces.
func (p *parser) pattern(d *directive, text string) error {
	if !p.opts.StrictWhitespace || !p.opts.MatchFullLines {
		text = strings.TrimRight(text, " \t")
	}
	d.foldCase = p.opts.IgnoreCase
	switch {
	case d.kind == kindEmpty && text != "":
		return d.errorf("this directive takes no pattern")
	case d.kind == kindEmpty:
		d.pieces = []piece{{kind: pieceRegexp, text: `\n$`}}
		return nil
	case text == "":
		return d.errorf("the pattern is empty; a blank line is matched by -EMPTY")
	case d.literal:
		d.pieces = []piece{{text: text}}
		return nil
	}
	for rest := text; rest != ""; {
		next, n, err := p.piece(d, rest)
		if err == nil && d.kind == kindLabel && next.hasVariable() {
			err = errors.New("a label is matched before variables are known, so it cannot use or define one")
		}
		if err != nil {
			return d.buf.errorf(d.offset+len(text)-len(rest), "%s: %v", d.name, err)
		}
		d.pieces, rest = append(d.pieces, next), rest[n:]
	}
	if p.opts.MatchFullLines && d.kind != kindNot {
		blanks := " *"
		if p.opts.StrictWhitespace {
			blanks = ""
		}
		for i := range d.pieces {
			d.pieces[i].target++
		}
		d.pieces = slices.Concat([]piece{{kind: pieceRegexp, text: "^" + blanks}}, d.pieces,
			[]piece{{kind: pieceRegexp, text: blanks + "$"}})
	}
	return nil
}

func (p piece) hasVariable() bool {
	return p.kind == pieceUse || p.value != nil || p.kind == pieceRegexp && p.defines != ""
}

// piece parses the piece that s starts with, and returns its length.
func (p *parser) piece(d *directive, s string) (piece, int, error) {
	switch {
	case strings.HasPrefix(s, "{{"):
		body, _, ok := strings.Cut(s[2:], "}}")
		if !ok {
			return piece{}, 0, errors.New("'{{' has no '}}'; use {LITERAL} to match braces as they are")
		}
		re, err := translate(body)
		return piece{kind: pieceRegexp, text: re}, len(body) + 4, err
	case strings.HasPrefix(s, "[[") && !strings.HasPrefix(s, "[[["):
		body, ok := variableBody(s[2:])
		if !ok {
			return piece{}, 0, errors.New("'[[' has no matching ']]'; use {LITERAL} to match brackets as they are")
		}
		next, err := p.variable(d, body)
		return next, len(body) + 4, err
	}
	n := 1
	for n < len(s) && !strings.HasPrefix(s[n:], "{{") && !strings.HasPrefix(s[n:], "[[") {
		n++
	}
	return piece{text: s[:n]}, n, nil
}

// variableBody returns s up to the "]]" that is outside every bracket expression.
func variableBody(s string) (string, bool) {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '[':
			depth++
		case ']':
			if depth == 0 {
				return s[:i], strings.HasPrefix(s[i:], "]]")
			}
			depth--
		}
	}
	return "", false
}

// variable parses what stands between "[[" and "]]".
func (p *parser) variable(d *directive, body string) (piece, error) {
	if numeric, ok := strings.CutPrefix(body, "#"); ok {
		return p.number(numeric, d.line, d.pieces)
	}
	if strings.HasPrefix(body, "@LINE") && !strings.ContainsAny(body, " \t:") {
		return p.number(body, d.line, d.pieces)
	}
	name, source, defines := strings.Cut(body, ":")
	if !isName(name) {
		return piece{}, fmt.Errorf("%q is not a variable name; use {LITERAL} to match brackets as they are", name)
	}
	if defines {
		if err := p.declareText(name); err != nil || source == "" {
			return piece{kind: pieceRegexp, defines: name}, err
		}
		re, err := translate(source)
		return piece{kind: pieceRegexp, text: re, defines: name}, err
	}
	for i, earlier := range slices.Backward(d.pieces) {
		if earlier.kind == pieceRegexp && earlier.defines == name {
			return piece{kind: pieceBackref, target: i}, nil
		}
	}
	return piece{kind: pieceUse, text: name}, nil
}

func (p *parser) declareText(name string) error {
	if _, ok := p.formats[name]; ok {
		return fmt.Errorf("%s is already a numeric variable; choose another name", name)
	}
	p.texts[name] = true
	return nil
}

func isName(s string) bool {
	s = strings.TrimPrefix(s, "$")
	return s != "" && !isDigit(s[0]) && span(s, isNameByte) == len(s)
}

// defines evaluates options.Defines.
func (p *parser) defines() (variables, error) {
	vars := variables{map[string]string{}, map[string]*big.Int{}}
	for _, definition := range p.opts.Defines {
		if err := p.define(vars, definition); err != nil {
			return vars, fmt.Errorf("-D%s: %w", definition, err)
		}
	}
	return vars, nil
}

func (p *parser) define(vars variables, definition string) error {
	name, value, ok := strings.Cut(definition, "=")
	name, numeric := strings.CutPrefix(name, "#")
	if !ok || !numeric && !isName(name) || numeric && trimBlanks(value) == "" {
		return errors.New("expected NAME=TEXT or #NAME=EXPRESSION")
	}
	if !numeric {
		vars.texts[name] = value
		return p.declareText(name)
	}
	number, err := p.number(name+":"+value, 0, nil)
	if err == nil {
		vars.numbers[number.defines], err = number.value(vars)
	}
	return err
}
