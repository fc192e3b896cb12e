package filecheck

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A format is a printf-like way to write a number. The zero value means none was chosen.
type format struct {
	verb      byte // u, d, x or X
	precision int
	prefixed  bool // by 0x
}

var formatSyntax = regexp.MustCompile(`^%(#?)(?:\.([0-9]{1,3}))?([udxX])$`)

func parseFormat(s string) (format, error) {
	m := formatSyntax.FindStringSubmatch(s)
	if m == nil || m[1] != "" && (m[3] == "u" || m[3] == "d") {
		return format{}, fmt.Errorf("%q is not a number format such as %%u, %%d, %%#x or %%.8X", s)
	}
	precision, _ := strconv.Atoi(m[2]) // zero when absent
	return format{m[3][0], precision, m[1] != ""}, nil
}

func (f format) base() int {
	if f.verb == 'x' || f.verb == 'X' {
		return 16
	}
	return 10
}

func (f format) prefix() string {
	if f.prefixed {
		return "0x"
	}
	return ""
}

// wildcard is the expression for any number in the format.
func (f format) wildcard() string {
	lead, letters := f.prefix(), ""
	switch f.verb {
	case 'd':
		lead = "-?"
	case 'x':
		letters = "a-f"
	case 'X':
		letters = "A-F"
	}
	if f.precision == 0 {
		return fmt.Sprintf("%s[0-9%s]+", lead, letters)
	}
	return fmt.Sprintf("%s(?:[1-9%[2]s][0-9%[2]s]*)?[0-9%[2]s]{%d}", lead, letters, f.precision)
}

func (f format) write(v *big.Int) (string, error) {
	digits, negative := strings.CutPrefix(v.Text(f.base()), "-")
	if f.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	digits = f.prefix() + strings.Repeat("0", max(0, f.precision-len(digits))) + digits
	if !negative {
		return digits, nil
	}
	if f.verb != 'd' {
		return "", fmt.Errorf("the value %v is negative but its format is unsigned; write %%d", v)
	}
	return "-" + digits, nil
}

// read parses text that matched the wildcard.
func (f format) read(s string) *big.Int {
	v, _ := new(big.Int).SetString(s[len(f.prefix()):], f.base())
	return v
}

// An expr computes a number. Results are never modified.
type expr func(variables) (*big.Int, error)

// number parses "%FORMAT, NAME: == EXPRESSION", where every part is optional.
func (p *parser) number(s string, line int, earlier []piece) (piece, error) {
	out := piece{kind: pieceNumber}
	var err error
	if s = trimBlanks(s); strings.HasPrefix(s, "%") {
		spec, rest, ok := strings.Cut(s, ",")
		if !ok {
			return out, errors.New("a comma must follow the number format")
		}
		if out.format, err = parseFormat(trimBlanks(spec)); err != nil {
			return out, err
		}
		s = rest
	}
	if name, rest, ok := strings.Cut(s, ":"); ok {
		if out.defines, s = trimBlanks(name), rest; !isName(out.defines) {
			return out, fmt.Errorf("%q is not a variable name", out.defines)
		}
	}
	e := exprParser{parser: p, rest: s, line: line, earlier: earlier}
	if e.accept("==") || e.rest != "" {
		if out.value, err = e.sum(); err != nil {
			return out, err
		}
		if e.rest != "" {
			return out, fmt.Errorf("unexpected %q; the operators are + and -, and mul, div, min and max are functions", e.rest)
		}
	}
	if out.format == (format{}) {
		if len(slices.Compact(e.used)) > 1 {
			return out, errors.New("the variables have different formats; choose one, as in [[#%x, ...]]")
		}
		out.format = cmp.Or(append(e.used, format{verb: 'u'})...)
	}
	if out.defines != "" {
		if p.texts[out.defines] {
			return out, fmt.Errorf("%s is already a string variable; choose another name", out.defines)
		}
		if old, ok := p.formats[out.defines]; ok && old != out.format {
			return out, fmt.Errorf("%s was defined with another format; keep it or choose another name", out.defines)
		}
		p.formats[out.defines] = out.format
	}
	return out, nil
}

const (
	maxOperands = 1000    // bounds the recursion of parsing and evaluation
	maxBits     = 1 << 16 // stops repeated squaring from filling memory
)

type exprParser struct {
	*parser
	rest     string
	line     int
	earlier  []piece  // of the same pattern
	used     []format // of each variable met
	operands int
}

func (e *exprParser) accept(token string) (ok bool) {
	e.rest, ok = strings.CutPrefix(trimBlanks(e.rest), token)
	return ok
}

func (e *exprParser) sum() (expr, error) {
	left, err := e.operand()
	for err == nil {
		name := "add"
		if e.accept("-") {
			name = "sub"
		} else if !e.accept("+") {
			break
		}
		var right expr
		right, err = e.operand()
		left = apply(name, left, right)
	}
	return left, err
}

// sumThen parses a sum and the token that closes it.
func (e *exprParser) sumThen(token string) (expr, error) {
	value, err := e.sum()
	if err == nil && !e.accept(token) {
		err = fmt.Errorf("expected '%s' in the numeric expression", token)
	}
	return value, err
}

func (e *exprParser) operand() (expr, error) {
	if e.operands++; e.operands > maxOperands {
		return nil, fmt.Errorf("a numeric expression may have at most %d operands", maxOperands)
	}
	if e.accept("(") {
		return e.sumThen(")")
	}
	n := 0
	if e.rest != "" && strings.IndexByte("-$@", e.rest[0]) >= 0 {
		n = 1
	}
	n += span(e.rest[n:], isNameByte)
	word := e.rest[:n]
	e.rest = e.rest[n:]
	switch {
	case word == "@LINE":
		e.used = append(e.used, format{verb: 'u'})
		return constant(big.NewInt(int64(e.line))), nil
	case isName(word) && e.accept("("):
		return e.call(word)
	case isName(word):
		return e.variable(word)
	}
	v, ok := new(big.Int).SetString(word, 0)
	if !ok {
		return nil, fmt.Errorf("expected a number or a variable, found %q", word+e.rest)
	}
	return constant(v), nil
}

func (e *exprParser) variable(name string) (expr, error) {
	if slices.ContainsFunc(e.earlier, func(p piece) bool { return p.kind == pieceNumber && p.defines == name }) {
		return nil, fmt.Errorf("numeric variable %s is defined by this same directive; use it in a following -SAME", name)
	}
	e.used = append(e.used, cmp.Or(e.formats[name], format{verb: 'u'}))
	return func(vars variables) (*big.Int, error) {
		if v, ok := vars.numbers[name]; ok {
			return v, nil
		}
		return nil, fmt.Errorf("numeric variable %s is not defined", name)
	}, nil
}

func (e *exprParser) call(name string) (expr, error) {
	if !slices.Contains([]string{"add", "sub", "mul", "div", "min", "max"}, name) {
		return nil, fmt.Errorf("unknown function %s; there are add, sub, mul, div, min and max", name)
	}
	left, err := e.sumThen(",")
	if err != nil {
		return nil, err
	}
	right, err := e.sumThen(")")
	return apply(name, left, right), err
}

func constant(v *big.Int) expr {
	return func(variables) (*big.Int, error) { return v, nil }
}

func apply(name string, left, right expr) expr {
	return func(vars variables) (*big.Int, error) {
		a, err := left(vars)
		if err != nil {
			return nil, err
		}
		b, err := right(vars)
		if err != nil {
			return nil, err
		}
		switch name {
		case "add":
			return new(big.Int).Add(a, b), nil
		case "sub":
			return new(big.Int).Sub(a, b), nil
		case "mul":
			if a.BitLen()+b.BitLen() > maxBits {
				return nil, fmt.Errorf("the product has more than %d bits", maxBits)
			}
			return new(big.Int).Mul(a, b), nil
		case "div":
			if b.Sign() == 0 {
				return nil, errors.New("division by zero")
			}
			return new(big.Int).Quo(a, b), nil
		}
		if (a.Cmp(b) < 0) == (name == "min") {
			return a, nil
		}
		return b, nil
	}
}
