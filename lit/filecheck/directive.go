package filecheck

import (
	"slices"
	"strconv"
	"strings"
)

type kind int

const (
	kindPlain kind = iota
	kindNext
	kindSame
	kindEmpty
	kindNot
	kindDAG
	kindLabel
)

// suffixes is indexed by kind. A COUNT is a plain directive that repeats.
var suffixes = [...]string{"", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-LABEL"}

type directive struct {
	prefix  string
	name    string // as written, such as CHECK-NEXT
	kind    kind
	count   int
	literal bool

	buf          *buffer
	offset, line int // of the pattern

	pieces   []piece
	foldCase bool
}

func (d *directive) errorf(format string, args ...any) *Diagnostic {
	return d.buf.errorf(d.offset, d.name+": "+format, args...)
}

type parser struct {
	opts     options
	formats  map[string]format // the numeric variables defined so far
	texts    map[string]bool   // the string variables defined so far
	warnings []*Diagnostic
}

// scan returns the directives of buf; a line holds at most one.
func (p *parser) scan(buf *buffer) ([]*directive, error) {
	var directives []*directive
	offset, number := 0, 0
	for line := range strings.SplitSeq(buf.text, "\n") {
		number++
		d, comment, err := p.scanLine(buf, offset, number, line)
		switch {
		case err != nil:
			return nil, err
		case d != nil:
			directives = append(directives, d)
		case !comment:
			p.warnNearMiss(buf, offset, line)
		}
		offset += len(line) + 1
	}
	return directives, nil
}

func (p *parser) scanLine(buf *buffer, offset, number int, line string) (d *directive, comment bool, err error) {
	for at := 0; at < len(line); {
		word := line[at : at+span(line[at:], isWordByte)]
		start := at
		at += max(1, len(word))
		if word == "" {
			continue
		}
		rest := line[at:]
		if slices.Contains(p.opts.CommentPrefixes, word) && strings.HasPrefix(rest, ":") {
			return nil, true, nil
		}
		pattern, literal, ok := cutColon(rest)
		if !ok {
			continue
		}
		d := &directive{name: word, literal: literal, buf: buf, offset: offset + start, line: number}
		if ok, err := p.classify(d); err != nil {
			return nil, false, err
		} else if !ok {
			continue
		}
		if !p.opts.StrictWhitespace || !p.opts.MatchFullLines {
			pattern = pattern[span(pattern, isBlank):]
		}
		d.offset = offset + len(line) - len(pattern)
		return d, false, p.pattern(d, strings.TrimSuffix(pattern, "\r"))
	}
	return nil, false, nil
}

// cutColon removes the ":" or "{LITERAL}:" that follows a directive's name.
func cutColon(s string) (pattern string, literal, ok bool) {
	if pattern, ok = strings.CutPrefix(s, ":"); ok {
		return pattern, false, true
	}
	if s, ok = strings.CutPrefix(s, "{"); ok {
		if s, ok = strings.CutPrefix(s[span(s, isBlank):], "LITERAL"); ok {
			pattern, ok = strings.CutPrefix(s[span(s, isBlank):], "}:")
		}
	}
	return pattern, ok, ok
}

// classify fills in d from its name, and reports whether that names a directive.
func (p *parser) classify(d *directive) (bool, error) {
	for _, prefix := range p.opts.Prefixes {
		if strings.HasPrefix(d.name, prefix) && len(prefix) > len(d.prefix) {
			if _, ok := kindOf(d.name[len(prefix):]); ok {
				d.prefix = prefix
			}
		}
	}
	if d.prefix == "" {
		return false, p.refuseMalformed(d)
	}
	suffix := d.name[len(d.prefix):]
	d.kind, _ = kindOf(suffix)
	d.count = 1
	if digits, ok := strings.CutPrefix(suffix, "-COUNT-"); ok {
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil || n <= 0 {
			return false, d.errorf("the count must be a positive number, as in %s-COUNT-3", d.prefix)
		}
		d.count = int(n)
	}
	return true, nil
}

func kindOf(suffix string) (kind, bool) {
	if strings.HasPrefix(suffix, "-COUNT-") {
		return kindPlain, true
	}
	i := slices.Index(suffixes[:], suffix)
	return kind(i), i >= 0
}

// refuseMalformed rejects the misspellings that LLVM rejects too.
func (p *parser) refuseMalformed(d *directive) error {
	for _, prefix := range p.opts.Prefixes {
		suffix, ok := strings.CutPrefix(d.name, prefix)
		if !ok || suffix == "" {
			continue
		}
		if _, ok := kindOf("-" + suffix[1:]); ok && suffix[0] == '_' {
			return d.errorf("write %s-%s, with a hyphen", prefix, suffix[1:])
		}
		for _, k := range []kind{kindNext, kindSame, kindEmpty, kindDAG} {
			if suffix == suffixes[k]+"-NOT" || suffix == "-NOT"+suffixes[k] {
				return d.errorf("-NOT does not combine with %s; use %s-NOT alone", suffixes[k], prefix)
			}
		}
	}
	return nil
}
