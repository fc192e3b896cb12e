package lit

import (
	"fmt"
	"go/build/constraint"
	"regexp"
	"slices"
	"strings"
)

// A script is what the keyword lines of a test file ask for.
type script struct {
	commands    []command
	definitions []definition
	runs        bool // it has a RUN line, though a %if may have left that empty
	xfail       bool
	skip        string // why the test does not apply, if so
}

type command struct {
	line int
	text string
}

var keywordLine = regexp.MustCompile(`(?:^|[^\w-])(RUN:|DEFINE:|REDEFINE:|XFAIL:|REQUIRES:|UNSUPPORTED:|END\.\s*$)(.*)`)

func parseScript(path, content string, features []string) (script, error) {
	var s script
	var open, pending string // the keyword and text of a line that ended in a backslash
	var start int
	for i, line := range strings.Split(content, "\n") {
		m := keywordLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		keyword, text := m[1], withLine(strings.TrimSpace(m[2]), i+1)
		if strings.HasPrefix(keyword, "END.") || open != "" && keyword != open {
			break
		}
		if open == "" {
			start = i + 1
		}
		if head, ok := strings.CutSuffix(text, `\`); ok {
			open, pending = keyword, pending+head+" "
			continue
		}
		if err := s.add(keyword, command{start, pending + text}, features); err != nil {
			return s, fmt.Errorf("%s:%d: error: %w", path, start, err)
		}
		open, pending = "", ""
	}
	if open != "" {
		return s, fmt.Errorf("%s:%d: error: the line ends in a backslash, but no %s line continues it", path, start, open)
	}
	if !s.runs {
		return s, fmt.Errorf("%s:1: error: the test has no RUN line; add one, or move the file to a folder named Inputs", path)
	}
	return s, nil
}

func (s *script) add(keyword string, c command, features []string) error {
	switch keyword {
	case "DEFINE:", "REDEFINE:":
		return s.define(keyword, c.text)
	case "RUN:":
		text, err := s.expand(c.text, features)
		if s.runs = s.runs || c.text != ""; strings.TrimSpace(text) != "" {
			s.commands = append(s.commands, command{c.line, text})
		}
		return err
	}
	for condition := range strings.SplitSeq(c.text, ",") {
		condition = strings.TrimSpace(condition)
		if keyword == "XFAIL:" && condition == "*" {
			s.xfail = true
			continue
		}
		holds, err := evaluate(condition, features)
		switch {
		case err != nil:
			return fmt.Errorf("%s %q is not feature names joined by &&, || and !: %w", keyword, condition, err)
		case keyword == "XFAIL:":
			s.xfail = s.xfail || holds
		case holds == (keyword == "UNSUPPORTED:"):
			s.skip = keyword + " " + condition
		}
	}
	return nil
}

var featureName = regexp.MustCompile(`[\w.=+-]+`)

// evaluate computes a condition on features. The grammar is that of Go's
// build constraints, once each name is replaced by its truth value.
func evaluate(condition string, features []string) (bool, error) {
	expr, err := constraint.Parse("//go:build " + featureName.ReplaceAllStringFunc(condition, func(name string) string {
		return fmt.Sprint(name == "true" || slices.Contains(features, name))
	}))
	if err != nil {
		return false, err
	}
	return expr.Eval(func(tag string) bool { return tag == "true" }), nil
}
