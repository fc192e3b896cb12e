package filecheck

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Diagnostic is a message about a place in the check file or the input.
type Diagnostic struct {
	File         string
	Line, Column int // from 1; columns count bytes of the text as it was given
	Message      string
	Notes        []*Diagnostic

	severity string
	source   string // the line pointed at
}

// Error renders the message, its source line with a caret, and its notes.
func (d *Diagnostic) Error() string {
	const reach = 100 // bytes shown on each side of the caret
	at := min(max(d.Column-1, 0), len(d.source))
	before, after := d.source[:at], d.source[at:]
	if len(before) > reach {
		before = "..." + strings.ToValidUTF8(before[len(before)-reach:], "")
	}
	if len(after) > 2*reach {
		after = strings.ToValidUTF8(after[:2*reach], "") + "..."
	}
	s := fmt.Sprintf("%s:%d:%d: %s: %s\n%s\n%s^", d.File, d.Line, d.Column, d.severity, d.Message,
		strings.ReplaceAll(before+after, "\t", " "), strings.Repeat(" ", utf8.RuneCountInString(before)))
	for _, note := range d.Notes {
		s += "\n" + note.Error()
	}
	return s
}

func (d *Diagnostic) note(b *buffer, offset int, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, b.diagnostic("note", offset, format, args...))
	return d
}

// A buffer is a source in the form that is matched: LF line ends and, unless
// whitespace is strict, one space for each run of blanks.
type buffer struct {
	name, text string
	given      string // text before blanks were merged
}

func newBuffer(src namedText, strict bool) *buffer {
	given := strings.ReplaceAll(src.Text, "\r\n", "\n")
	if strict {
		return &buffer{src.Name, given, given}
	}
	merged := make([]byte, 0, len(given))
	for i := range len(given) {
		if c := given[i]; !isBlank(c) {
			merged = append(merged, c)
		} else if i == 0 || !isBlank(given[i-1]) {
			merged = append(merged, ' ')
		}
	}
	return &buffer{src.Name, string(merged), given}
}

func (b *buffer) errorf(offset int, format string, args ...any) *Diagnostic {
	return b.diagnostic("error", offset, format, args...)
}

func (b *buffer) diagnostic(severity string, offset int, format string, args ...any) *Diagnostic {
	at := offset
	if len(b.text) != len(b.given) {
		at = 0
		for range offset {
			at += max(1, span(b.given[at:], isBlank))
		}
	}
	start := strings.LastIndexByte(b.given[:at], '\n') + 1
	source, _, _ := strings.Cut(b.given[start:], "\n")
	return &Diagnostic{
		File: b.name, Line: 1 + strings.Count(b.given[:start], "\n"), Column: at - start + 1,
		Message: fmt.Sprintf(format, args...), severity: severity, source: source,
	}
}

// span counts the leading bytes of s that satisfy ok.
func span(s string, ok func(byte) bool) int {
	n := 0
	for n < len(s) && ok(s[n]) {
		n++
	}
	return n
}

func isBlank(c byte) bool    { return c == ' ' || c == '\t' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isNameByte(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWordByte(c byte) bool { return isNameByte(c) || c == '-' }

func trimBlanks(s string) string { return strings.Trim(s, " \t") }
