package filecheck

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A region is a half-open range of offsets in the input.
type region struct{ start, end int }

type matcher struct {
	ctx     context.Context
	in      *buffer
	vars    variables
	matched func(*Diagnostic)
}

func (m *matcher) report(d *directive, found region) {
	if m.matched != nil {
		remark := d.errorf("it matches").note(m.in, found.start, "the match is here")
		remark.severity = "remark"
		m.matched(remark)
	}
}

// block runs steps in order within r.
func (m *matcher) block(steps []step, r region) error {
	for _, s := range steps {
		from, nots, err := m.unordered(s.before, r)
		if err != nil {
			return err
		}
		found := region{r.end, r.end}
		if s.main != nil {
			if found, err = m.ordered(s.main, region{from, r.end}); err != nil {
				return err
			}
			m.report(s.main, found)
		}
		if err := m.forbid(nots, region{from, found.start}); err != nil {
			return err
		}
		r.start = found.end
	}
	return nil
}

// ordered matches a directive other than DAG and NOT; r starts where the previous match ended.
func (m *matcher) ordered(d *directive, r region) (region, error) {
	found, err := m.require(d, r)
	if err != nil {
		return found, err
	}
	for n := 1; n < d.count; n++ {
		rest := region{found.end, r.end}
		next, ok, err := m.find(d, rest)
		if err != nil {
			return found, err
		}
		if !ok {
			return found, m.missing(d, rest, fmt.Sprintf("found only %d of %d matches", n, d.count))
		}
		if next.end == found.end {
			break // an empty match repeats for ever
		}
		found.end = next.end
	}
	var problem string
	switch lines := strings.Count(m.in.text[r.start:found.start], "\n"); {
	case d.kind == kindSame && lines > 0:
		problem = "the first match is on a later line than the previous match"
	case d.kind != kindNext && d.kind != kindEmpty || lines == 1:
		return found, nil
	case lines == 0:
		problem = "the first match is on the same line as the previous match"
	default:
		problem = fmt.Sprintf("the first match is %d lines after the previous match, not 1", lines)
	}
	failure := d.errorf("%s", problem).note(m.in, r.start, "the previous match ended here")
	if next := strings.IndexByte(m.in.text[r.start:found.start], '\n'); next >= 0 && d.kind != kindSame {
		failure.note(m.in, r.start+next+1, "this is the next line")
	}
	return found, failure.note(m.in, found.start, "the first match is here")
}

// unordered matches groups of DAG directives and the NOT directives between them.
// It returns where the last group ends, and the NOT directives that follow it.
func (m *matcher) unordered(directives []*directive, r region) (end int, nots []*directive, err error) {
	var taken []region // the group's matches: sorted and disjoint
	for i, d := range directives {
		if d.kind == kindNot {
			nots = append(nots, d)
			continue
		}
		if taken, err = m.claim(d, r, taken); err != nil {
			return 0, nil, err
		}
		if i+1 == len(directives) || directives[i+1].kind == kindNot {
			if err := m.forbid(nots, region{r.start, taken[0].start}); err != nil {
				return 0, nil, err
			}
			r.start, nots, taken = taken[len(taken)-1].end, nil, nil
		}
	}
	return r.start, nots, nil
}

// claim adds to taken the first match of d that overlaps none of them.
func (m *matcher) claim(d *directive, r region, taken []region) ([]region, error) {
	found, err := m.require(d, r)
	for i := 0; err == nil; i++ {
		for i < len(taken) && taken[i].end <= found.start {
			i++
		}
		if i == len(taken) || found.end <= taken[i].start {
			m.report(d, found)
			return slices.Insert(taken, i, found), nil
		}
		var ok bool
		if found, ok, err = m.find(d, region{taken[i].end, r.end}); err == nil && !ok {
			err = d.errorf("every match is taken by an earlier directive of the group").
				note(m.in, taken[i].start, "the last one is here")
		}
	}
	return nil, err
}

func (m *matcher) forbid(nots []*directive, r region) error {
	for _, d := range nots {
		found, ok, err := m.find(d, r)
		if err != nil {
			return err
		}
		if ok {
			return d.errorf("the input holds this forbidden pattern").note(m.in, found.start, "it is here")
		}
	}
	return nil
}

func (m *matcher) require(d *directive, r region) (region, error) {
	found, ok, err := m.find(d, r)
	if err == nil && !ok {
		err = m.missing(d, r, "no match in the input")
	}
	return found, err
}

func (m *matcher) find(d *directive, r region) (region, bool, error) {
	if err := m.ctx.Err(); err != nil {
		return region{}, false, err
	}
	cuts, err := d.search(m.in.text[r.start:r.end], m.vars)
	if err != nil {
		return region{}, false, d.errorf("%v", err)
	}
	if cuts == nil {
		return region{}, false, nil
	}
	found := region{r.start + cuts[0], r.start + cuts[len(cuts)-1]}
	if d.kind == kindEmpty {
		found.start++ // the line break belongs to the line before
	}
	return found, true, nil
}

// missing explains that d has no match in r.
func (m *matcher) missing(d *directive, r region, problem string) error {
	pieces, err := d.resolve(m.vars)
	if err != nil {
		return d.errorf("%v", err)
	}
	var fixed []string
	for i, p := range pieces {
		if p.kind == pieceText {
			fixed = append(fixed, p.text)
		}
		if was := d.pieces[i]; was.kind == pieceUse {
			problem += fmt.Sprintf("; %s is %q", was.text, p.text)
		} else if was.value != nil {
			problem += "; a numeric expression is " + p.text
		}
	}
	failure := d.errorf("%s", problem).note(m.in, r.start, "the search began here")
	if at, ok := nearestLine(m.in.text, r, fixed); ok {
		line, _, _ := strings.Cut(m.in.text[at:r.end], "\n")
		failure.note(m.in, at+divergence(pieces, d.foldCase, line), "the nearest miss is here")
	}
	return failure
}

// divergence returns the offset in line at which the longest matching start of the pattern ends.
func divergence(pieces []piece, foldCase bool, line string) int {
	const maxPieces = 64 // each costs a compilation
	end := 0
	for i, p := range pieces[:min(len(pieces), maxPieces)] {
		if cuts, _ := searchRegexp(pieces[:i+1], foldCase, line); cuts != nil {
			end = cuts[i+1]
			continue
		}
		if p.kind != pieceText {
			break
		}
		// The longest start of the text that still matches, by bisection.
		partial := slices.Clone(pieces[:i+1])
		for lo, hi := 0, len(p.text); lo+1 < hi; {
			mid := (lo + hi) / 2
			partial[i].text = strings.ToValidUTF8(p.text[:mid], "")
			if cuts, _ := searchRegexp(partial, foldCase, line); cuts != nil {
				lo, end = mid, cuts[i+1]
			} else {
				hi = mid
			}
		}
		break
	}
	return end
}
