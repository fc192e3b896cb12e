package hlosharding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/shard"
)

// Parse reads a sharding in any of XLA's forms: a list of devices (V1), an iota
// (V2), named axes (V3), a keyword, or a tuple of those. Unlike XLA it refuses
// devices that are repeated, negative, or not as many as the tiles.
func Parse(text string) (*Sharding, error) {
	p := &parser{text: text, rest: text}
	var s *Sharding
	if p.expect("{"); p.at("{") || p.at("}") {
		s = &Sharding{kind: tuple}
		p.list("}", func() {
			p.expect("{")
			s.leaves = append(s.leaves, p.leaf())
		})
	} else {
		s = p.leaf()
	}
	if p.skip(); p.rest != "" {
		p.expected("the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	return s, nil
}

// A parser keeps its first error, and from then on has no text left.
type parser struct {
	text, rest string
	err        error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("at character %d of the sharding: %s", len(p.text)-len(p.rest)+1, fmt.Sprintf(format, args...))
	}
	p.rest = ""
}

func (p *parser) check(err error) {
	if err != nil {
		p.fail("%v", err)
	}
}

func (p *parser) expected(what string) {
	if p.skip(); p.rest == "" {
		p.fail("expected %s, but the text ends", what)
	} else {
		p.fail("expected %s, found %.12q", what, p.rest)
	}
}

// skip passes blanks and /*comments*/.
func (p *parser) skip() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n")
		comment, ok := strings.CutPrefix(p.rest, "/*")
		if ok {
			_, comment, ok = strings.Cut(comment, "*/")
		}
		if !ok {
			return
		}
		p.rest = comment
	}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// at reports whether token is next. A word must be whole.
func (p *parser) at(token string) bool {
	p.skip()
	after, ok := strings.CutPrefix(p.rest, token)
	return ok && (after == "" || !isLetter(token[0]) || !isLetter(after[0]))
}

func (p *parser) accept(token string) bool {
	ok := p.at(token)
	if ok {
		p.rest = p.rest[len(token):]
	}
	return ok
}

func (p *parser) expect(tokens ...string) {
	for _, token := range tokens {
		if !p.accept(token) {
			p.expected("'" + token + "'")
		}
	}
}

// list reads comma-separated items, perhaps none, and then end.
func (p *parser) list(end string, item func()) {
	if p.accept(end) {
		return
	}
	for item(); p.accept(","); {
		item()
	}
	p.expect(end)
}

func (p *parser) int() int64 {
	p.skip()
	n := 0
	for n < len(p.rest) && isDigit(p.rest[n]) {
		n++
	}
	v, err := strconv.ParseInt(p.rest[:n], 10, 64)
	if err != nil {
		p.expected("a number from 0 to 2^63-1")
		return 0
	}
	p.rest = p.rest[n:]
	return v
}

func (p *parser) ints() []int64 {
	values := []int64{p.int()}
	for p.accept(",") {
		values = append(values, p.int())
	}
	return values
}

// quoted reads a string in single or double quotes, in which a backslash protects the next character.
func (p *parser) quoted() string {
	if !p.at("'") && !p.at(`"`) {
		p.expected("a name in quotes")
		return ""
	}
	var value []byte
	for i := 1; i < len(p.rest); i++ {
		if p.rest[i] == p.rest[0] {
			p.rest = p.rest[i+1:]
			return string(value)
		}
		if p.rest[i] == '\\' && i+1 < len(p.rest) {
			i++
		}
		value = append(value, p.rest[i])
	}
	p.fail("the quote is never closed")
	return ""
}

// metadata passes "={...}".
func (p *parser) metadata() {
	p.expect("=", "{")
	for depth := 1; depth > 0 && p.err == nil; {
		switch {
		case p.accept("{"):
			depth++
		case p.accept("}"):
			depth--
		case p.at(`"`) || p.rest == "":
			p.quoted()
		default:
			p.rest = p.rest[1:]
		}
	}
}

// dims reads the sizes of a grid of devices, in brackets.
func (p *parser) dims() []int64 {
	p.expect("[")
	dims := p.ints()
	if n := tensor.Count(dims); n < 1 || n > sdy.MaxDevices {
		p.fail("[%.40s] must span between 1 and %d devices", joinInts(dims), sdy.MaxDevices)
	}
	p.expect("]")
	return dims
}

func (p *parser) iota() order {
	o := order{dims: p.dims(), perm: []int64{0}}
	if len(o.dims) > 1 || p.at("T") {
		p.expect("T", "(")
		if o.perm = p.ints(); len(o.perm) != len(o.dims) || !isPermutation(o.perm) {
			p.fail("T must list each of the %d dimensions once", len(o.dims))
		}
		p.expect(")")
	}
	return o
}

// keyword reads one of the keywords up to last, if one is next.
func (p *parser) keyword(last kind) (kind, bool) {
	i := slices.IndexFunc(keywords[:last+1], p.accept)
	return kind(i), i >= 0
}

// leaf reads what follows the opening brace of a sharding that is not a tuple.
func (p *parser) leaf() *Sharding {
	if p.at("mesh") || p.at("maximal_mesh") {
		return p.named()
	}
	s := &Sharding{kind: tiled}
	var dims []int64
	var kinds []kind
	seen := map[string]bool{}
	for p.err == nil && (len(seen) == 0 || !p.accept("}")) {
		part := "kind"
		switch k, ok := p.keyword(unknown); {
		case ok:
			s.kind = k
		case p.accept("maximal"):
			s.kind = maximal
		case p.accept("device"):
			p.expect("=")
			part, s.devices = "device", order{list: []int64{p.int()}}
		case p.accept("devices"):
			p.expect("=")
			if dims = p.dims(); p.accept("<=") {
				s.devices = p.iota()
			} else {
				s.devices = order{list: p.ints()}
			}
		case p.accept("last_tile_dim_replicate"):
			part, kinds = "list of subgroups", []kind{replicated}
		case p.accept("last_tile_dims"):
			part, kinds = "list of subgroups", p.subgroups()
		case p.accept("shard_as"):
			part, s.link, s.linkID = "shard group", "shard_as", p.int()
		case p.accept("shard_like"):
			part, s.link, s.linkID = "shard group", "shard_like", p.int()
		case p.accept("metadata"):
			part = "metadata"
			p.metadata()
		case seen["kind"]:
			p.expected("'}'")
		default:
			p.expected("replicated, manual, unreduced, unknown, maximal, devices or mesh")
		}
		if seen[part] {
			p.fail("a sharding has only one %s", part)
		}
		seen[part] = true
	}
	switch {
	case !seen["kind"]:
		p.fail("the sharding has no kind, such as replicated or devices=[...]")
	case seen["device"] != (s.kind == maximal):
		p.fail("maximal and device=N go together")
	case len(kinds) > len(dims):
		p.fail("there are more subgroups than dimensions in devices=[...]")
	case s.kind == tiled && tensor.Count(dims) != s.devices.len():
		p.fail("[%.40s] has %d places, but %d devices are given", joinInts(dims), tensor.Count(dims), s.devices.len())
	case s.kind == tiled && s.devices.len() == 1 && s.devices.list != nil:
		p.fail("a list needs two devices or more; write {maximal device=N}")
	case s.devices.list != nil:
		_, err := shard.NewLayout(shard.Grid{Devices: s.devices.list})
		p.check(err)
	}
	if p.err != nil || s.kind != tiled {
		return s
	}
	normal := newTiled(dims, kinds, s.devices.ids(), s.devices.list == nil)
	normal.link, normal.linkID = s.link, s.linkID
	return normal
}

func (p *parser) subgroups() []kind {
	var kinds []kind
	p.expect("=", "{")
	p.list("}", func() {
		k, ok := p.keyword(replicated)
		if !ok {
			p.expected("manual, unreduced or replicated")
		}
		kinds = append(kinds, k)
	})
	return kinds
}
