package lit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A definition is a substitution that a DEFINE line has made.
type definition struct{ name, value string }

var (
	definitionLine = regexp.MustCompile(`^(%\{[A-Za-z_][\w:-]*\})\s*=\s*(.*)$`)
	lineNumber     = regexp.MustCompile(`%\(line *(?:([+-]) *(\d+))?\)`)
	conditional    = regexp.MustCompile(`%if\s|%\{|%\}`)
	elseBranch     = regexp.MustCompile(`^\s*%else\s*%\{`)
)

// maxCommand bounds what definitions that multiply each other may make of a command.
const maxCommand = 1 << 20

func (s *script) define(keyword, text string) error {
	m := definitionLine.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return fmt.Errorf("expected %s %%{name} = VALUE", keyword)
	}
	switch i := slices.IndexFunc(s.definitions, func(d definition) bool { return d.name == m[1] }); {
	case keyword == "DEFINE:" && i >= 0:
		return fmt.Errorf("%s is defined already; change it with REDEFINE", m[1])
	case keyword == "DEFINE:":
		s.definitions = append(s.definitions, definition{m[1], m[2]})
	case i < 0:
		return fmt.Errorf("%s is not defined yet; start it with DEFINE", m[1])
	default:
		s.definitions[i].value = m[2]
	}
	return nil
}

// outsideEscapes applies f to text with each %% hidden.
func outsideEscapes(text string, f func(string) string) string {
	return strings.ReplaceAll(f(strings.ReplaceAll(text, "%%", "\x00")), "\x00", "%%")
}

// withLine replaces %(line), %(line+1) and the like.
func withLine(text string, line int) string {
	return outsideEscapes(text, func(text string) string {
		return lineNumber.ReplaceAllStringFunc(text, func(use string) string {
			m := lineNumber.FindStringSubmatch(use)
			offset, _ := strconv.Atoi(m[1] + m[2]) // 0 if there is none
			return strconv.Itoa(line + offset)
		})
	})
}

// expand applies the definitions, the newest first, so that one may use the present value of an older one. It then settles each %if.
func (s *script) expand(text string, features []string) (_ string, err error) {
	for _, d := range slices.Backward(s.definitions) {
		if len(text)+strings.Count(text, d.name)*len(d.value) > maxCommand {
			return "", errors.New("definitions make this command longer than the limit of 1 MiB")
		}
		text = outsideEscapes(text, func(text string) string { return strings.ReplaceAll(text, d.name, d.value) })
	}
	return outsideEscapes(text, func(text string) string {
		var rest string
		if text, rest, err = branch(text, features); err == nil && rest != "" {
			err = errors.New("a %} closes no %if")
		}
		return text
	}), err
}

// branch settles the conditionals in text up to a %} that closes none of them. rest starts with that, or is empty.
func branch(text string, features []string) (settled, rest string, err error) {
	var out strings.Builder
	for {
		at := conditional.FindStringIndex(text)
		if at == nil {
			return out.String() + text, "", nil
		}
		out.WriteString(text[:at[0]])
		switch token := text[at[0]:at[1]]; token {
		case "%}":
			return out.String(), text[at[0]:], nil
		case "%{":
			out.WriteString(token)
			text = text[at[1]:]
			continue
		}
		condition, body, ok := strings.Cut(text[at[1]:], "%{")
		if !ok {
			return "", "", errors.New("expected %if CONDITION %{ ... %}")
		}
		holds, err := evaluate(strings.TrimSpace(condition), features)
		if err != nil {
			return "", "", fmt.Errorf("%%if %q is not feature names joined by &&, || and !: %w", condition, err)
		}
		for _, taken := range [...]bool{holds, !holds} {
			if body, text, err = branch(body, features); err != nil {
				return "", "", err
			} else if text, ok = strings.CutPrefix(text, "%}"); !ok {
				return "", "", errors.New("a branch of %if is never closed by %}")
			} else if taken {
				out.WriteString(body)
			}
			opener := elseBranch.FindString(text)
			if body = text[len(opener):]; opener == "" {
				break
			}
		}
	}
}
