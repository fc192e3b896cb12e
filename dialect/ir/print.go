package ir

import (
	"io"
	"slices"
	"strconv"
)

// A Printer writes IR text. The hooks of a dialect are given one. Its methods
// return it, so that calls chain.
type Printer struct {
	buf []byte
	w   io.Writer // if set, buf is emptied into it as it fills
	err error

	opts           PrintOptions
	uncached       bool // do not remember the text of each level of a nested type or attribute
	concurrent     bool // long blocks may be printed by several goroutines
	indent         int
	defaultDialect string
	names          *names
	locs           *locAliases
	aliases        *aliases
	blobs          []*blob

	// While it spells a key of this Context, parts gathers what the text does not identify.
	spelling  *Context
	parts     []printable
	outlining bool // write an alias for each volatile part, and gather those in parts

	templates []template // by shape
	texts     []byte     // of the templates
	floats    *[8]spelledFloat
	holes     []hole
	recording bool // buf holds all of an op that may become a template
	mentions  []mention
}

const flushBytes = 1 << 17

func (p *Printer) flush(atLeast int) {
	if p.w != nil && len(p.buf) >= atLeast {
		p.write(p.buf)
		p.buf, p.recording = p.buf[:0], false
	}
}

func (p *Printer) write(text []byte) {
	if p.err == nil {
		_, p.err = p.w.Write(text)
	}
}

// Text writes s as it is.
func (p *Printer) Text(s string) *Printer {
	p.buf = append(p.buf, s...)
	return p
}

// Comma writes ", " unless i, the index of the next item in a list, is 0.
func (p *Printer) Comma(i int) *Printer {
	if i > 0 {
		p.buf = append(p.buf, ", "...)
	}
	return p
}

// Newline starts a line at the current op's indentation.
func (p *Printer) Newline() *Printer {
	p.flush(flushBytes)
	p.buf = append(p.buf, '\n')
	for range p.indent {
		p.buf = append(p.buf, "  "...)
	}
	return p
}

// Int writes v in decimal.
func (p *Printer) Int(v int64) *Printer {
	p.buf = strconv.AppendInt(p.buf, v, 10)
	return p
}

// Ints writes [1, 2, 3].
func (p *Printer) Ints(values []int64) *Printer {
	p.Text("[")
	for i, v := range values {
		p.Comma(i).Int(v)
	}
	return p.Text("]")
}

// Bool writes true or false.
func (p *Printer) Bool(v bool) *Printer { return p.Text(strconv.FormatBool(v)) }

const hexDigits = "0123456789ABCDEF"

// Quoted writes s as a string literal.
func (p *Printer) Quoted(s string) *Printer {
	p.Text(`"`)
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\\':
			p.Text(`\\`)
		case c < ' ' || c > '~' || c == '"':
			p.buf = append(p.buf, '\\', hexDigits[c>>4], hexDigits[c&15])
		default:
			p.buf = append(p.buf, c)
		}
	}
	return p.Text(`"`)
}

// name writes s bare if it is an identifier, and quoted otherwise.
func (p *Printer) name(s string) *Printer {
	bare := s != "" && class[s[0]]&identStart != 0
	for i := 0; bare && i < len(s); i++ {
		bare = class[s[i]]&identChar != 0
	}
	if bare {
		return p.Text(s)
	}
	return p.Quoted(s)
}

// Symbol writes @name.
func (p *Printer) Symbol(name string) *Printer { return p.Text("@").name(name) }

// Type writes t.
func (p *Printer) Type(t Type) *Printer { return p.interned(t) }

// Attr writes a.
func (p *Printer) Attr(a Attr) *Printer { return p.interned(a) }

func (p *Printer) interned(x printable) *Printer {
	p.flush(flushBytes) // a signature can be one very long line
	n := x.base()
	if p.spelling != nil && n.self != nil && (n.aliased || !p.spelling.owns(x)) {
		p.parts = append(p.parts, x)
		return p.Text(x.String())
	}
	if p.outlining && n.volatile {
		p.parts = append(p.parts, x)
		return p.Text(partName(len(p.parts)-1, x))
	}
	if n.aliased {
		return p.aliasedValue(x)
	}
	if text := n.text.Load(); text != nil && !n.volatile {
		return p.Text(*text)
	}
	// Most dictionaries that no template covers occur once.
	if _, dict := x.(*DictAttr); dict || n.volatile || p.uncached || n.self == nil {
		x.Print(p)
		return p
	}
	// The text has to stay whole in the buffer, to be remembered from there.
	w, start := p.w, len(p.buf)
	p.w, p.uncached = nil, true
	x.Print(p)
	p.w, p.uncached = w, false
	n.text.Store(new(string(p.buf[start:])))
	return p
}

// Types writes A, B.
func (p *Printer) Types(types []Type) *Printer {
	for i, t := range types {
		p.Comma(i).Type(t)
	}
	return p
}

// FuncType writes (A, B) -> C.
func (p *Printer) FuncType(inputs, results []Type) *Printer {
	p.Text("(").Types(inputs).Text(") -> ")
	if len(results) == 1 {
		if _, nested := results[0].(*FuncType); !nested {
			return p.Type(results[0])
		}
	}
	return p.Text("(").Types(results).Text(")")
}

// Signature writes the types of op's operands and results as a function type.
func (p *Printer) Signature(op Op) *Printer {
	var room [8]Type
	types, n := op.appendTypes(room[:0]), op.NumOperands()
	return p.FuncType(types[:n], types[n:])
}

func (p *Printer) entry(e NamedAttr) {
	p.name(e.Name)
	if _, unit := e.Value.(*UnitAttr); !unit {
		p.Text(" = ").Attr(e.Value)
	}
}

// AttrDict writes " {...}" with op's properties and attributes, less those that
// are named or have their default value. It writes nothing if none is left.
func (p *Printer) AttrDict(op Op, except ...string) *Printer { return p.attrDict(" ", op, except) }

// KeywordAttrDict is like AttrDict, and writes " attributes {...}".
func (p *Printer) KeywordAttrDict(op Op, except ...string) *Printer {
	return p.attrDict(" attributes ", op, except)
}

// PropDict writes " <{...}>" with op's properties, less those that are named or
// have their default value. It writes nothing if none is left.
func (p *Printer) PropDict(op Op, except ...string) *Printer {
	entries := slices.DeleteFunc(slices.Clone(op.Props().entries), func(e NamedAttr) bool {
		return slices.Contains(except, e.Name) || op.IsDefault(e.Name)
	})
	if len(entries) > 0 {
		p.Text(" <").entries(entries).Text(">")
	}
	return p
}

func (p *Printer) attrDict(prefix string, op Op, except []string) *Printer {
	var room [8]NamedAttr
	entries, attrs := room[:0], op.Attrs()
	for _, e := range op.Props().entries {
		if !slices.Contains(except, e.Name) && !op.IsDefault(e.Name) {
			entries = append(entries, e)
		}
	}
	props := len(entries)
	for _, e := range attrs.entries {
		if !slices.Contains(except, e.Name) {
			entries = append(entries, e)
		}
	}
	switch {
	case len(entries) == 0:
		return p
	case props == 0 && len(entries) == len(attrs.entries):
		return p.Text(prefix).Attr(attrs)
	}
	sortEntries(entries)
	return p.Text(prefix).entries(entries)
}

func (p *Printer) entries(entries []NamedAttr) *Printer {
	p.Text("{")
	for i, e := range entries {
		p.Comma(i).entry(e)
	}
	return p.Text("}")
}

// IsDefault reports whether the named property is absent or has its default value.
func (op Op) IsDefault(name string) bool {
	a := op.Props().Get(name)
	if a == nil {
		return true
	}
	prop := op.Def().Prop(name)
	return prop != nil && prop.Default != "" && a.String() == prop.Default
}
