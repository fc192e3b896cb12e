package filecheck

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// translate rewrites a POSIX extended expression in Go's syntax, without capturing groups.
// In POSIX a backslash makes any character literal, and is itself literal in brackets.
func translate(posix string) (string, error) {
	var b strings.Builder
	repeated := false
	for s := posix; s != ""; {
		n, repeats := 1, false
		switch c := s[0]; {
		case c == '\\':
			if len(s) == 1 {
				return "", fmt.Errorf("regular expression %q ends in a backslash", posix)
			}
			if '1' <= s[1] && s[1] <= '9' {
				return "", fmt.Errorf("regular expression %q has a numbered back-reference; capture with [[NAME:...]] and repeat with [[NAME]]", posix)
			}
			b.WriteString(regexp.QuoteMeta(s[1:2]))
			n = 2
		case c == '[':
			n = bracketLength(s)
			b.WriteString(strings.ReplaceAll(s[:n], `\`, `\\`))
		default:
			repeats = c == '*' || c == '+' || c == '?' || c == '{' && len(s) > 1 && isDigit(s[1])
			b.WriteByte(c)
		}
		if repeats && repeated {
			return "", fmt.Errorf("regular expression %q repeats a repetition; POSIX has no lazy matching", posix)
		}
		s, repeated = s[n:], repeats
	}
	if posix == "" {
		return "", errors.New("the regular expression is empty")
	}
	re, err := syntax.Parse(b.String(), syntax.POSIX)
	if err != nil {
		return "", fmt.Errorf("in %q: %w", posix, err)
	}
	return dropCaptures(re).String(), nil
}

// bracketLength measures the bracket expression that s starts with.
func bracketLength(s string) int {
	i := len(s) - len(strings.TrimPrefix(strings.TrimPrefix(s[1:], "^"), "]"))
	for ; i < len(s); i++ {
		if s[i] == ']' {
			return i + 1
		}
		if strings.HasPrefix(s[i:], "[:") {
			if n := strings.Index(s[i+2:], ":]"); n >= 0 {
				i += n + 3
			}
		}
	}
	return len(s)
}

func dropCaptures(re *syntax.Regexp) *syntax.Regexp {
	if re.Op == syntax.OpCapture {
		return dropCaptures(re.Sub[0])
	}
	for i, sub := range re.Sub {
		re.Sub[i] = dropCaptures(sub)
	}
	return re
}
