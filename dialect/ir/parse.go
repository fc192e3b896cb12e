package ir

import (
	"fmt"
	"math"
	"strings"
)

// Limits on input. The parser refuses what passes them.
const (
	// MaxSourceBytes is the length of the longest text.
	MaxSourceBytes = math.MaxInt32
	// MaxNesting bounds the depth of regions, types, attributes and locations.
	MaxNesting = 10_000
	// MaxExpansion bounds the results of one op, and the ops that inlining may create.
	MaxExpansion = 10_000_000
)

// A Parser reads IR text. The hooks of a dialect are given one. Its methods do
// not return errors: the first fault ends the whole parse.
type Parser struct {
	text
	pos      int // of the next token
	tokenEnd int // of the last token
	ctx      *Context
	m        *Module

	regionDepth, valueDepth int
	within                  int32 // the kind of the op being read, whose default dialect holds
	opLoc                   Loc
	states                  []*OpState // reused, by region depth
	scope

	// Spellings that were read before are not read again.
	spelledTypes  map[string]Type
	spelledAttrs  map[string]Attr
	shortForms    map[shortForm]Attr
	lines         lineQueue
	models        pages[model] // by the key of a line
	places        []operandPlace
	forms         pages[formModel] // by the form of a line
	numberedTypes pages[int32]     // ids, by the number of a spelling
	written       []writtenType    // since the last op began
	anySize       bool             // the last op that was read would be the same with other sizes in its types
	recentTypes   recent[Type]
	recentAttrs   recent[Attr]
	recentDicts   recent[Attr]

	aliases   map[string]printable // by name, with its # or !
	expanded  int64                // the weight of all uses of aliases
	charged   int64                // the bytes of all elements of more than 64 bits
	lateLocs  pages[lateLoc]
	blobs     map[string]*blob
	distincts map[int64]*DistinctAttr
}

func newParser(c *Context, src Source) *Parser {
	p := &Parser{
		text: text{src.Text}, ctx: c, m: newStorage(c, &source{Source: src}), within: c.kind(moduleName),
		spelledTypes: map[string]Type{}, spelledAttrs: map[string]Attr{}, shortForms: map[shortForm]Attr{},
	}
	p.advance(len(p.src) - len(strings.TrimPrefix(p.src, "\uFEFF")))
	return p
}

// run returns the error that ends parse, if any.
func (p *Parser) run(parse func()) (err error) {
	if len(p.src) > MaxSourceBytes {
		return &Error{Pos: Position{p.m.source.Name, 1, 1}, Message: "the text is longer than the limit of 2 GiB; pass large constants as arguments"}
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case syntaxError:
			err = r.err
		default:
			err = p.m.Errorf(locAt(min(p.pos, len(p.src))), "internal error: %v", r)
		}
	}()
	parse()
	if p.pos < len(p.src) {
		p.Expected("the end of the input")
	}
	return nil
}

// Parse reads a module and verifies it. Text that is not one module op is put
// inside one. The error is an [*Error], or several joined.
func Parse(c *Context, src Source) (*Module, error) {
	p := newParser(c, src)
	if err := p.run(p.file); err != nil {
		return nil, err
	}
	if err := p.m.Verify(); err != nil {
		return nil, err
	}
	return p.m, nil
}

// ParseType reads one type.
func (c *Context) ParseType(text string) (t Type, err error) {
	p := newParser(c, Source{Text: text})
	err = p.run(func() { t = p.Type() })
	return t, err
}

// ParseAttr reads one attribute.
func (c *Context) ParseAttr(text string) (a Attr, err error) {
	p := newParser(c, Source{Text: text})
	err = p.run(func() { a = p.Attr() })
	return a, err
}

// Context is where p interns what it reads.
func (p *Parser) Context() *Context { return p.ctx }

// Module is what p builds.
func (p *Parser) Module() *Module { return p.m }

// OpLoc is the location of the op being read, for what its syntax only implies.
func (p *Parser) OpLoc() Loc { return p.opLoc }

func (p *Parser) file() {
	switch {
	case strings.HasPrefix(p.src, "ML\xefR"):
		p.Failf("this is MLIR bytecode, where text is expected; read it with artifact.Read or bytecode.Read, or print it with sdy-opt")
	case strings.Contains(p.src[:min(2, len(p.src))], "\x00"):
		p.Failf("this is binary data, or UTF-16 without a byte-order mark; save the text as UTF-8")
	case p.Peek("HloModule"):
		p.Failf("this is XLA's HLO text, not MLIR; export StableHLO with jax.jit(f).lower(...).as_text(), " +
			"before compile() and without dialect='hlo'")
	}
	defer p.lines.start(p.src)()
	top := p.m.NewRegion().AddBlock(nil)
	outer := p.enterRegion()
	for p.pos < len(p.src) {
		switch {
		case p.Peek("#"), p.Peek("!"):
			p.aliasDefinition()
		case p.Peek("{-#"):
			p.fileMetadata()
		default:
			p.op(top)
		}
	}
	p.leaveRegion(outer)
	p.refuseUndefined(0)
	p.resolveLateLocs()
	if first := top.First(); first.Name() == moduleName && first == top.Last() {
		first.unlink()
		p.m.root = first.d.id
	} else {
		p.m.wrap(top, Loc{})
	}
}

func (p *Parser) aliasDefinition() {
	pos := p.Pos()
	name := p.sigilName(p.peek(), "the name of an alias")
	if strings.Contains(name, ".") {
		p.FailAt(pos, "an alias cannot have a dot in its name, which marks a dialect: %s", name)
	}
	if p.aliases[name] != nil {
		p.FailAt(pos, "alias %s is defined twice", name)
	}
	p.Expect("=")
	if p.aliases == nil {
		p.aliases = map[string]printable{}
	}
	// A definition costs nothing until it is used.
	defer func(expanded int64) { p.expanded = expanded }(p.expanded)
	if name[0] == '#' {
		p.aliases[name] = p.Attr()
	} else {
		p.aliases[name] = p.Type()
	}
}

// alias returns what a name stands for, where the printer will write it out in full.
func (p *Parser) alias(pos Pos, name string) printable {
	x := p.aliases[name]
	if x == nil {
		p.FailAt(pos, "alias %s is not defined before this use", name)
	}
	p.checkDepth(pos, p.valueDepth+int(x.base().depth))
	p.charge(pos, x)
	return x
}

// charge refuses text that aliases have made far longer than the input.
func (p *Parser) charge(pos Pos, x printable) {
	if p.expanded += x.base().weight; p.expanded > p.allowance() {
		p.FailAt(pos, "aliases expand to more than 64 times the size of the input; write nested aliases out, or share less")
	}
}

func (p *Parser) allowance() int64 { return 16<<20 + 64*int64(len(p.src)) }

func (p *Parser) checkDepth(pos Pos, depth int) {
	if depth > MaxNesting {
		p.FailAt(pos, "nesting is deeper than the limit of %d", MaxNesting)
	}
}

// descend enters a type, attribute or location. The caller decrements valueDepth to leave it.
func (p *Parser) descend() {
	p.checkDepth(p.Pos(), p.valueDepth)
	p.valueDepth++
}

// fileMetadata reads {-# dialect_resources: { builtin: { name: "0x..." } } #-}.
// Entries that other tools own are dropped, as MLIR drops them.
func (p *Parser) fileMetadata() {
	section := func(open, close string, entry func(key string)) {
		p.List(open, close, func() {
			key := p.name()
			p.Expect(":")
			entry(key)
		})
	}
	section("{-#", "#-}", func(kind string) {
		if kind != "dialect_resources" && kind != "external_resources" {
			p.Failf("unknown file metadata %q", kind)
		}
		section("{", "}", func(owner string) {
			section("{", "}", func(name string) {
				pos := p.Pos()
				if kind != "dialect_resources" || owner != builtinName {
					p.Attr()
				} else if b := p.blob(name); b.data != nil {
					p.FailAt(pos, "resource %s is defined twice", name)
				} else if b.data = p.hexString(); len(b.data) < 4 {
					p.FailAt(pos, "resource %s lacks the four bytes of its alignment", name)
				}
			})
		})
	})
}

func (p *Parser) blob(name string) *blob {
	if p.blobs[name] == nil {
		if p.blobs == nil {
			p.blobs = map[string]*blob{}
		}
		p.blobs[name] = &blob{name: strings.Clone(name)}
	}
	return p.blobs[name]
}

// name reads a bare identifier or a string.
func (p *Parser) name() string {
	if p.peek() == '"' {
		return p.Quoted()
	}
	if p.PeekKeyword() == "" {
		p.Expected("a name")
	}
	return p.Keyword()
}

// plural returns "1 operand" or "2 operands".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
