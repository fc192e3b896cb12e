package filecheck

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

type variables struct {
	texts   map[string]string
	numbers map[string]*big.Int
}

func (v variables) clone() variables { return variables{maps.Clone(v.texts), maps.Clone(v.numbers)} }

func (v variables) forgetLocals() {
	maps.DeleteFunc(v.texts, func(name, _ string) bool { return name[0] != '$' })
	maps.DeleteFunc(v.numbers, func(name string, _ *big.Int) bool { return name[0] != '$' })
}

// resolve returns d's pieces with values in place: only text, regexps and back-references remain.
func (d *directive) resolve(vars variables) ([]piece, error) {
	pieces := slices.Clone(d.pieces)
	for i := range pieces {
		switch p := &pieces[i]; {
		case p.kind == pieceUse:
			value, ok := vars.texts[p.text]
			if !ok {
				return nil, fmt.Errorf("variable %s is not defined; capture it first with [[%[1]s:...]]", p.text)
			}
			p.kind, p.text = pieceText, value
		case p.kind == pieceNumber && p.value == nil:
			p.kind, p.text = pieceRegexp, p.format.wildcard()
		case p.kind == pieceNumber:
			value, err := p.value(vars)
			if err != nil {
				return nil, err
			}
			if p.text, err = p.format.write(value); err != nil {
				return nil, err
			}
			p.kind = pieceText
		}
	}
	return pieces, nil
}

// search finds d's first match in text and defines its variables. It returns
// the offset at which each piece starts and then the end, or nil.
func (d *directive) search(text string, vars variables) ([]int, error) {
	pieces, err := d.resolve(vars)
	if err != nil {
		return nil, err
	}
	var cuts []int
	switch {
	case slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == pieceBackref }):
		cuts, err = searchWithBackrefs(pieces, d.foldCase, text)
	case d.foldCase || slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == pieceRegexp }):
		cuts, err = searchRegexp(pieces, d.foldCase, text)
	default:
		cuts = searchText(pieces, text)
	}
	if cuts == nil {
		return nil, err
	}
	for i, p := range d.pieces {
		if matched := text[cuts[i]:cuts[i+1]]; p.defines != "" && p.kind == pieceNumber {
			vars.numbers[p.defines] = p.format.read(matched)
		} else if p.defines != "" {
			vars.texts[p.defines] = matched
		}
	}
	return cuts, nil
}

func searchText(pieces []piece, text string) []int {
	var whole strings.Builder
	for _, p := range pieces {
		whole.WriteString(p.text)
	}
	at := strings.Index(text, whole.String())
	if at < 0 {
		return nil
	}
	cuts := []int{at}
	for _, p := range pieces {
		at += len(p.text)
		cuts = append(cuts, at)
	}
	return cuts
}

func searchRegexp(pieces []piece, foldCase bool, text string) ([]int, error) {
	re, err := compile(pieces, foldCase)
	if err != nil {
		return nil, err
	}
	groups := re.FindStringSubmatchIndex(text)
	if groups == nil {
		return nil, nil
	}
	cuts := []int{groups[0]}
	for i := range pieces {
		cuts = append(cuts, groups[2*i+3])
	}
	return cuts, nil
}

// compile makes a group of each piece. A back-reference is loosened to its target's expression.
func compile(pieces []piece, foldCase bool) (*regexp.Regexp, error) {
	var b strings.Builder
	b.WriteString(regexpFlags(foldCase))
	for _, p := range pieces {
		switch p.kind {
		case pieceText:
			p.text = regexp.QuoteMeta(p.text)
		case pieceBackref:
			p.text = pieces[p.target].text
		}
		b.WriteString("(" + p.text + ")")
	}
	re, err := regexp.Compile(b.String())
	if err == nil {
		re.Longest()
	}
	return re, err
}

func regexpFlags(foldCase bool) string {
	if foldCase {
		return "(?mi)"
	}
	return "(?m)"
}
