package ir

import "strings"

// A recent has the last few spellings of types, of dialects' attributes, or of dictionaries. Neighbouring ops mostly share those, and
// comparing is faster than finding a spelling's end and hashing it. Each ends with its closing bracket, so
// any text that starts with one means the same.
type recent[T printable] struct {
	spellings [4]string
	values    [4]T
	added     uint
}

func (r *recent[T]) add(spelling string, value T) {
	r.added++
	i := r.added % uint(len(r.values))
	r.spellings[i], r.values[i] = spelling, value
}

// read consumes one of the spellings, if it comes next.
func (r *recent[T]) read(p *Parser) (value T, ok bool) {
	for age := range min(r.added, uint(len(r.values))) {
		if i := (r.added - age) % uint(len(r.values)); strings.HasPrefix(p.src[p.pos:], r.spellings[i]) {
			p.advance(p.pos + len(r.spellings[i]))
			return r.values[i], true
		}
	}
	return value, false
}
