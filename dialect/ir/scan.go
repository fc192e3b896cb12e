package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Pos is an offset into the text that a Parser reads.
type Pos int

// syntaxError unwinds the parser. It never leaves this package as a panic.
type syntaxError struct{ err error }

// Pos is where the next token starts.
func (p *Parser) Pos() Pos { return Pos(p.pos) }

// FailAt ends the parse with an error at pos.
func (p *Parser) FailAt(pos Pos, format string, args ...any) {
	panic(syntaxError{p.m.Errorf(locAt(int(pos)), format, args...)})
}

// Failf ends the parse with an error at the next token.
func (p *Parser) Failf(format string, args ...any) { p.FailAt(p.Pos(), format, args...) }

// Expected ends the parse with an error that says what should have come next.
// If that is missing from the end of a line, the error is on that line.
func (p *Parser) Expected(what string) {
	at := p.pos
	if p.pos == len(p.src) || strings.Contains(p.src[p.tokenEnd:p.pos], "\n") {
		at = p.tokenEnd
	}
	p.FailAt(Pos(at), "expected %s, found %s", what, p.describe())
}

func (p *Parser) describe() string {
	if p.pos == len(p.src) {
		return "the end of the input"
	}
	if p.Peek("\x1b[") {
		return "a terminal's colour code; save the text without colours"
	}
	if end := p.scan(p.pos+1, identChar); class[p.peek()]&identChar != 0 || end > p.pos+1 && strings.IndexByte("%#@!^", p.peek()) >= 0 {
		return strconv.Quote(p.src[p.pos:min(end, p.pos+40)])
	}
	return fmt.Sprintf("%.1q", p.src[p.pos:min(len(p.src), p.pos+4)])
}

func locAt(offset int) Loc { return Loc{offset: uint32(offset) + 1} }

const (
	digit = 1 << iota
	hexDigit
	identStart
	identChar
	nameChar // of %names and ^names
	space
)

var class = func() (table [256]uint8) {
	mark := func(chars string, bits uint8) {
		for _, c := range chars {
			table[c] |= bits
		}
	}
	mark("0123456789", digit|hexDigit|identChar|nameChar)
	mark("abcdefABCDEF", hexDigit)
	mark("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", identStart|identChar|nameChar)
	mark("$.", identChar|nameChar)
	mark("-", nameChar)
	mark(" \t\r\n", space)
	return table
}()

// A text is input, with the ways to look at it that need no parser.
type text struct{ src string }

// at is the byte at i, or 0 past the end.
func (t *text) at(i int) byte {
	if i < len(t.src) {
		return t.src[i]
	}
	return 0
}

// scan returns the end of the run of bytes of a class that starts at i.
func (t *text) scan(i int, bits uint8) int {
	for src := t.src; i < len(src) && class[src[i]]&bits != 0; {
		i++
	}
	return i
}

// nameEnd returns the end of the name whose sigil is at i.
func (t *text) nameEnd(i int) int {
	if class[t.at(i+1)]&digit != 0 {
		return t.scan(i+1, digit)
	}
	return t.scan(i+1, nameChar)
}

func (p *Parser) peek() byte { return p.at(p.pos) }

// advance consumes the text before end, and the space and comments after it.
func (p *Parser) advance(end int) {
	p.tokenEnd = end
	for end = p.scan(end, space); p.at(end) == '/' && p.at(end+1) == '/'; end = p.scan(end, space) {
		if n := strings.IndexAny(p.src[end:], "\r\n"); n >= 0 {
			end += n
		} else {
			end = len(p.src)
		}
	}
	p.pos = end
}

// take consumes and returns the text before end.
func (p *Parser) take(end int) string {
	text := p.src[p.pos:end]
	p.advance(end)
	return text
}

// Peek reports whether token, a keyword or punctuation, comes next. A sigil such
// as "%" or "@" tells whether a name of that kind does.
func (p *Parser) Peek(token string) bool {
	return p.peek() == token[0] && (len(token) == 1 || strings.HasPrefix(p.src[p.pos:], token)) &&
		class[token[len(token)-1]]&class[p.at(p.pos+len(token))]&identChar == 0
}

// Accept consumes token if it comes next.
func (p *Parser) Accept(token string) bool {
	if !p.Peek(token) {
		return false
	}
	p.advance(p.pos + len(token))
	return true
}

// Expect consumes each token in turn, or fails.
func (p *Parser) Expect(tokens ...string) {
	for _, token := range tokens {
		if !p.Accept(token) {
			if class[token[0]]&identStart != 0 {
				p.Failf("expected '%s', found %s", token, p.describe())
			}
			p.Expected("'" + token + "'")
		}
	}
}

// PeekKeyword returns the bare identifier that comes next, or "".
func (p *Parser) PeekKeyword() string {
	if class[p.peek()]&identStart == 0 {
		return ""
	}
	return p.src[p.pos:p.scan(p.pos, identChar)]
}

// Keyword reads a bare identifier.
func (p *Parser) Keyword() string {
	word := p.PeekKeyword()
	if word == "" {
		p.Failf("expected a keyword, found %s", p.describe())
	}
	p.advance(p.pos + len(word))
	return word
}

// Bool reads true or false.
func (p *Parser) Bool() bool {
	if p.Accept("true") {
		return true
	}
	if !p.Accept("false") {
		p.Expected("true or false")
	}
	return false
}

// A number is a numeric literal whose type is not known yet.
type number struct {
	pos      Pos
	text     string // without the sign
	negative bool
	float    bool
	hex      bool
}

func (n number) digits() (text string, base int) {
	if n.hex {
		return n.text[2:], 16
	}
	return n.text, 10
}

func (n number) float64() float64 {
	v, _ := strconv.ParseFloat(n.text, 64) // out of range is infinite, as in MLIR
	if n.negative {
		return -v
	}
	return v
}

// PeekNumber reports whether an integer or a float comes next.
func (p *Parser) PeekNumber() bool {
	return class[p.peek()]&digit != 0 || p.peek() == '-' && p.at(p.pos+1) != '>'
}

func (p *Parser) number() number {
	n := number{pos: p.Pos(), negative: p.PeekNumber() && p.Accept("-")}
	end := p.scan(p.pos, digit)
	switch {
	case end == p.pos:
		p.Expected("a number")
	case p.peek() == '0' && p.at(p.pos+1) == 'x' && class[p.at(p.pos+2)]&hexDigit != 0:
		n.hex, end = true, p.scan(p.pos+2, hexDigit)
	case p.at(end) == '.':
		n.float, end = true, p.scan(end+1, digit)
		if p.at(end)|0x20 == 'e' {
			exponent := end + 1
			if c := p.at(exponent); c == '+' || c == '-' {
				exponent++
			}
			if after := p.scan(exponent, digit); after > exponent {
				end = after
			}
		}
	}
	n.text = p.take(end)
	return n
}

func (p *Parser) magnitude(n number) uint64 {
	if n.float {
		p.FailAt(n.pos, "expected an integer, found %.40s", n.text)
	}
	text, base := n.digits()
	v, err := strconv.ParseUint(text, base, 64)
	if err != nil {
		p.FailAt(n.pos, "%.40s does not fit in 64 bits", n.text)
	}
	return v
}

// Int reads an integer that fits an int64.
func (p *Parser) Int() int64 {
	n := p.number()
	v := p.magnitude(n)
	if n.negative && v <= 1<<63 {
		return -int64(v)
	}
	if v > math.MaxInt64 {
		p.FailAt(n.pos, "%s does not fit in a signed 64-bit integer", n.text)
	}
	return int64(v)
}

// Float reads a literal of type f64.
func (p *Parser) Float() float64 {
	return math.Float64frombits(p.scalarBits(p.number(), p.ctx.F64Type()))
}

// scalarBits gives n the integer, index or float type t.
func (p *Parser) scalarBits(n number, t Type) uint64 {
	if f, ok := t.(*FloatType); ok && n.float {
		return f.Encode(n.float64())
	}
	p.checkInteger(n, t)
	v, limit := p.magnitude(n), uint64(math.MaxUint64)>>(64-BitWidth(t))
	i, _ := t.(*IntType)
	_, index := t.(*IndexType)
	switch {
	case n.negative && i != nil && (i.Unsigned() || i.width == 0):
		limit = 0
	case n.negative:
		limit = limit/2 + 1
	case index || i != nil && i.prefix == "si":
		limit /= 2
	}
	if v > limit {
		p.outOfRange(n, t)
	}
	if n.negative {
		return -v
	}
	return v
}

// checkInteger fails unless n is an integer that can stand for a value of type t.
func (p *Parser) checkInteger(n number, t Type) {
	switch t.(type) {
	case *FloatType:
		if !n.hex || n.negative {
			p.FailAt(n.pos, "a value of type %s needs a decimal point, or its bits in hexadecimal without a sign", t)
		}
	case *IntType, *IndexType:
		if n.float {
			p.FailAt(n.pos, "expected an integer, found %.40s", n.text)
		}
	default:
		p.FailAt(n.pos, "a number cannot have type %s", t)
	}
}

func (p *Parser) outOfRange(n number, t Type) {
	sign := ""
	if n.negative {
		sign = "-"
	}
	p.FailAt(n.pos, "%s%.40s is out of range for type %s", sign, n.text, t)
}

// stringEnd returns the end of the string literal that starts at i, and whether it has escapes.
func (p *Parser) stringEnd(start int) (end int, escapes bool) {
	for i := start + 1; ; {
		n := strings.IndexByte(p.src[i:], '"')
		if n < 0 || strings.IndexByte(p.src[i:i+n], '\n') >= 0 {
			p.FailAt(Pos(start), "this string is not closed on its line")
		}
		body := p.src[i : i+n]
		escapes = escapes || strings.IndexByte(body, '\\') >= 0
		if i += n + 1; (len(body)-len(strings.TrimRight(body, `\`)))%2 == 0 {
			return i, escapes
		}
	}
}

// Quoted reads a string literal and returns its value.
func (p *Parser) Quoted() string {
	if p.peek() != '"' {
		p.Expected("a string in double quotes")
	}
	start := p.pos
	end, escapes := p.stringEnd(start)
	p.advance(end)
	if !escapes {
		return p.src[start+1 : end-1]
	}
	value := make([]byte, 0, end-start)
	for i := start + 1; i < end-1; i++ {
		c := p.src[i]
		if c == '\\' {
			i++
			if k := strings.IndexByte(`"\nt`, p.src[i]); k >= 0 {
				c = "\"\\\n\t"[k]
			} else if code, err := strconv.ParseUint(p.src[i:i+2], 16, 8); err == nil {
				c, i = byte(code), i+1
			} else {
				p.FailAt(Pos(i-1), `unknown escape; a string takes \", \\, \n, \t and two hexadecimal digits`)
			}
		}
		value = append(value, c)
	}
	return string(value)
}

// Symbol reads @name or @"name", and returns the name.
func (p *Parser) Symbol() string {
	if p.peek() != '@' || p.at(p.pos+1) != '"' && class[p.at(p.pos+1)]&identStart == 0 {
		p.Expected("a symbol such as @name")
	}
	if p.pos++; p.peek() == '"' {
		return p.Quoted()
	}
	return p.Keyword()
}

// sigilName reads a name that starts with a sigil such as % or ^, and returns it with the sigil.
func (p *Parser) sigilName(sigil byte, what string) string {
	end := p.nameEnd(p.pos)
	if p.peek() != sigil || end == p.pos+1 {
		p.Expected(what)
	}
	return p.take(end)
}

// List reads open, any number of items separated by commas, and close.
func (p *Parser) List(open, close string, item func()) {
	p.Expect(open)
	if p.Accept(close) {
		return
	}
	for item(); !p.Accept(close); item() {
		if !p.Accept(",") {
			p.Expected("',' or '" + close + "'")
		}
	}
}

// Ints reads [1, 2, 3].
func (p *Parser) Ints() []int64 {
	values := make([]int64, 0, 4)
	p.List("[", "]", func() { values = append(values, p.Int()) })
	return values
}

// bracketEnd returns the end of the bracket that opens at start, or -1 if it
// does not close within limit bytes.
func (p *Parser) bracketEnd(start, limit int) int {
	src, depth := p.src[:min(len(p.src), start+limit)], 0
	for i := start; i < len(src); i++ {
		switch src[i] {
		case '<', '[', '(', '{':
			depth++
		case '>', ']', ')', '}':
			if src[i] == '>' && src[i-1] == '-' {
				continue
			}
			if depth--; depth == 0 {
				return i + 1
			}
		case '"':
			for i++; i < len(src) && src[i] != '"'; i++ {
				if src[i] == '\\' {
					i++
				}
			}
		}
	}
	return -1
}
