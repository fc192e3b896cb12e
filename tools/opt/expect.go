package opt

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An expectation is a comment such as: expected-error @+1 {{part of the message}}.
type expectation struct {
	pos      ir.Position // of the comment
	severity string
	line     int // where the diagnostic must be; 0 for one without a place
	text     string
	pattern  *regexp.Regexp
	met      bool
}

// checkExpectations returns an error for each diagnostic that src does not
// announce, and for each announcement that nothing meets. Notes may go unannounced.
func checkExpectations(src ir.Source, diagnostics []*ir.Error) []*ir.Error {
	expected, failures := parseExpectations(src)
	meet := func(severity string, pos ir.Position, message string) bool {
		found := false
		for _, e := range expected {
			if e.severity == severity && e.line == pos.Line && e.pattern.MatchString(message) {
				if found = true; !e.met {
					e.met = true
					break
				}
			}
		}
		return found
	}
	for _, d := range diagnostics {
		severity := "error"
		if d.Warning {
			severity = "warning"
		}
		if !meet(severity, d.Pos, d.Message) {
			unexpected := *d
			unexpected.Warning, unexpected.Message = false, "unexpected "+severity+": "+d.Message
			failures = append(failures, &unexpected)
		}
		for _, n := range d.Notes {
			meet("note", n.Pos, n.Message)
		}
	}
	for _, e := range expected {
		if !e.met {
			failures = append(failures, &ir.Error{Pos: e.pos, Message: fmt.Sprintf("expected %s %q was not produced on line %d", e.severity, e.text, e.line)})
		}
	}
	return failures
}

func parseExpectations(src ir.Source) (expected []*expectation, failures []*ir.Error) {
	// Compiled here, so that runs without --verify-diagnostics do not pay for it.
	syntax := regexp.MustCompile(`expected-(error|warning|note|remark)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}`)
	lines := slices.Collect(strings.Lines(src.Text))
	// skip returns the nearest line in a direction that is not itself an announcement.
	skip := func(i, step int) int {
		for i += step; 0 <= i && i < len(lines) && syntax.MatchString(lines[i]); {
			i += step
		}
		return i
	}
	for i, line := range lines {
		match := syntax.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		first := src.SkippedLines + 1
		e := &expectation{severity: match[1], text: match[4]}
		e.pos = ir.Position{File: src.Name, Line: first + i, Col: strings.Index(line, match[0]) + 1}
		switch where := match[3]; where {
		case "above":
			e.line = first + skip(i, -1)
		case "below":
			e.line = first + skip(i, +1)
		case "unknown":
		default:
			offset, _ := strconv.Atoi(where) // 0 for the comment's own line
			e.line = first + i + offset
		}
		var err error
		if e.pattern, err = compileMessage(e.text, match[2] != ""); err != nil {
			failures = append(failures, &ir.Error{Pos: e.pos, Message: err.Error()})
			continue
		}
		expected = append(expected, e)
	}
	return expected, failures
}

// compileMessage matches text literally but, if blocks is set, for its {{regex}} parts.
func compileMessage(text string, blocks bool) (*regexp.Regexp, error) {
	var expr strings.Builder
	for blocks && strings.Contains(text, "{{") {
		literal, rest, _ := strings.Cut(text, "{{")
		block, rest, closed := strings.Cut(rest, "}}")
		if !closed {
			return nil, fmt.Errorf("the {{ before %q is never closed", block)
		}
		expr.WriteString(regexp.QuoteMeta(literal) + "(?:" + block + ")")
		text = rest
	}
	return regexp.Compile(expr.String() + regexp.QuoteMeta(text))
}
