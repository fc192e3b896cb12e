package filecheck

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// backtrackBudget bounds the steps spent on one pattern, as back-references can take exponential time.
const backtrackBudget = 50_000_000

// A backtracker matches patterns that use a variable they define, which package regexp cannot.
type backtracker struct {
	pieces     []piece
	programs   []*syntax.Prog // for each regexp piece
	foldCase   bool
	text       string
	cuts, best []int
	budget     int
}

func searchWithBackrefs(pieces []piece, foldCase bool, text string) ([]int, error) {
	loose, err := compile(pieces, foldCase)
	if err != nil {
		return nil, err
	}
	b := backtracker{pieces: pieces, programs: make([]*syntax.Prog, len(pieces)), foldCase: foldCase,
		text: text, cuts: make([]int, len(pieces)+1), budget: backtrackBudget}
	for i, p := range pieces {
		if p.kind == pieceRegexp {
			re, err := syntax.Parse(regexpFlags(foldCase)+p.text, syntax.Perl)
			if err != nil {
				return nil, err
			}
			if b.programs[i], err = syntax.Compile(re.Simplify()); err != nil {
				return nil, err
			}
		}
	}
	for from := 0; from <= len(text) && b.best == nil; {
		candidate := loose.FindStringIndex(text[from:])
		if candidate == nil {
			break
		}
		b.budget -= candidate[1]
		from += candidate[0]
		if b.extend(0, from); b.budget < 0 {
			return nil, errors.New("matching takes too long; narrow the expressions, or use the variable in a following -SAME")
		}
		_, size := utf8.DecodeRuneInString(text[from:])
		from += max(1, size)
	}
	return b.best, nil
}

// extend tries every way to match the pieces from i on at offset at, and keeps the
// longest match. Among equals, earlier pieces take as much as they can.
func (b *backtracker) extend(i, at int) {
	if b.budget--; b.budget < 0 {
		return
	}
	b.cuts[i] = at
	if i == len(b.pieces) {
		if b.best == nil || at > b.best[i] {
			b.best = slices.Clone(b.cuts)
		}
		return
	}
	p := b.pieces[i]
	switch p.kind {
	case pieceRegexp:
		for _, end := range slices.Backward(b.ends(b.programs[i], at)) {
			b.extend(i+1, end)
		}
		return
	case pieceBackref:
		p.text = b.text[b.cuts[p.target]:b.cuts[p.target+1]]
	}
	if end := at + len(p.text); end <= len(b.text) {
		if got := b.text[at:end]; got == p.text || b.foldCase && strings.EqualFold(got, p.text) {
			b.extend(i+1, end)
		}
	}
}

// ends lists, in ascending order, every offset at which a match of prog from at can end.
func (b *backtracker) ends(prog *syntax.Prog, at int) []int {
	var ends []int
	seenAt := make([]int, len(prog.Inst)) // one more than the last offset at which each instruction ran
	b.budget -= len(prog.Inst)
	previous := rune(-1)
	if at > 0 {
		previous, _ = utf8.DecodeLastRuneInString(b.text[:at])
	}
	work, next := []uint32{uint32(prog.Start)}, []uint32(nil)
	for len(work) > 0 && b.budget >= 0 {
		r, size := utf8.DecodeRuneInString(b.text[at:])
		if size == 0 {
			r = -1
		}
		for len(work) > 0 {
			pc := work[len(work)-1]
			if work = work[:len(work)-1]; seenAt[pc] == at+1 {
				continue
			}
			seenAt[pc] = at + 1
			b.budget--
			switch inst := &prog.Inst[pc]; inst.Op {
			case syntax.InstFail:
			case syntax.InstMatch:
				ends = append(ends, at)
			case syntax.InstAlt, syntax.InstAltMatch:
				work = append(work, inst.Out, inst.Arg)
			case syntax.InstNop, syntax.InstCapture:
				work = append(work, inst.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(inst.Arg)&^syntax.EmptyOpContext(previous, r) == 0 {
					work = append(work, inst.Out)
				}
			default:
				if size > 0 && inst.MatchRune(r) {
					next = append(next, inst.Out)
				}
			}
		}
		work, next, previous, at = next, work, r, at+size
	}
	return ends
}
