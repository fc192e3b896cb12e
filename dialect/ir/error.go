package ir

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Position is a place in a file. Line and Col count from 1, and Col counts
// bytes. Line is 0 if the place is unknown.
type Position struct {
	File      string
	Line, Col int
}

// String returns FILE:LINE:COL, or as much of it as is known.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// An Error is a located error or warning.
type Error struct {
	Pos     Position
	Warning bool
	Message string
	Notes   []Note

	excerpt string
	cause   error
}

// A Note adds a remedy or a related place to an Error.
type Note struct {
	Pos     Position
	Message string

	excerpt string
}

// Error returns FILE:LINE:COL: error: MESSAGE, and a line for each note.
func (e *Error) Error() string { return e.format(false) }

// Detail is like Error, with the source line and a caret under each position.
func (e *Error) Detail() string { return e.format(true) }

// Unwrap returns the error that e locates, if any.
func (e *Error) Unwrap() error { return e.cause }

func (e *Error) format(excerpts bool) string {
	var lines []string
	add := func(pos Position, severity, message, excerpt string) {
		line := severity + ": " + message
		if where := pos.String(); where != "" {
			line = where + ": " + line
		}
		if lines = append(lines, line); excerpts && excerpt != "" {
			lines = append(lines, excerpt)
		}
	}
	severity := "error"
	if e.Warning {
		severity = "warning"
	}
	add(e.Pos, severity, e.Message, e.excerpt)
	for _, n := range e.Notes {
		add(n.Pos, "note", n.Message, n.excerpt)
	}
	return strings.Join(lines, "\n")
}

// NoteAt adds a note at an op, and returns e.
func (e *Error) NoteAt(op Op, format string, args ...any) *Error {
	pos, excerpt := op.m.place(op.Loc())
	e.Notes = append(e.Notes, Note{pos, fmt.Sprintf(format, args...), excerpt})
	return e
}

// Errorf returns an error at op, whose message starts with the op's name.
func (op Op) Errorf(format string, args ...any) *Error {
	return op.m.newError(op.Loc(), op.Name()+": ", fmt.Errorf(format, args...))
}

// Errorf returns an error at a location of m.
func (m *Module) Errorf(loc Loc, format string, args ...any) *Error {
	return m.newError(loc, "", fmt.Errorf(format, args...))
}

// Warnf adds a warning at op to its module's, unless that has it already.
func (op Op) Warnf(format string, args ...any) {
	w := op.Errorf(format, args...)
	w.Warning = true
	recent := op.m.warnings[max(0, len(op.m.warnings)-64):]
	if !slices.ContainsFunc(recent, func(old *Error) bool { return old.Pos == w.Pos && old.Message == w.Message }) {
		op.m.warnings = append(op.m.warnings, w)
	}
}

// Warnings lists the warnings so far, oldest first.
func (m *Module) Warnings() []*Error { return slices.Clone(m.warnings) }

// locate places err at op, unless it has a place already.
func (op Op) locate(err error) error { return op.m.locate(op.Loc(), op.Name()+": ", err) }

func (m *Module) locate(loc Loc, prefix string, err error) error {
	if _, ok := errors.AsType[*Error](err); ok || err == nil {
		return err
	}
	return m.newError(loc, prefix, err)
}

// recoverHook turns the panic of a dialect's hook into an error at op.
func (op Op) recoverHook(err *error) {
	if r := recover(); r != nil {
		*err = op.Errorf("internal error: %v", r)
	}
}

func (m *Module) newError(loc Loc, prefix string, cause error) *Error {
	text := cause.Error()
	if inner, ok := errors.AsType[*Error](cause); ok { // its place, severity and op would be said twice
		text = strings.Replace(text, inner.Error(), strings.TrimPrefix(inner.Message, prefix), 1)
	}
	e := &Error{Message: prefix + text, cause: cause}
	e.Pos, e.excerpt = m.place(loc)
	if frame, _ := m.Written(loc).OwnFrame(); frame.Line != 0 && frame != e.Pos {
		e.Notes = []Note{{Pos: frame, Message: "the op comes from here"}}
	}
	return e
}

// Written is the loc(...) that was written for loc, or nil.
func (m *Module) Written(loc Loc) *LocAttr {
	written, _ := m.ctx.attrs[loc.attr].(*LocAttr)
	return written
}

// Position is the place of loc in the text that m was parsed from or, for an op
// that was built, the place that its written location names.
func (m *Module) Position(loc Loc) Position {
	if loc.offset != 0 {
		return m.source.position(int(loc.offset - 1))
	}
	if frame := m.Written(loc).Frame(); frame.Line != 0 {
		return frame
	}
	return Position{File: m.source.Name}
}

func (m *Module) place(loc Loc) (pos Position, excerpt string) {
	if loc.offset != 0 && m.source.files == nil {
		excerpt = m.source.excerpt(int(loc.offset - 1))
	}
	return m.Position(loc), excerpt
}

// A Source is text to parse.
type Source struct {
	Name string
	Text string
	// SkippedLines is the number of lines in the file before Text, if that is a piece of it.
	SkippedLines int
}

// Source is the text that m was parsed from. It is empty for a module that was built.
func (m *Module) Source() Source { return m.source.Source }

type source struct {
	Source
	once   sync.Once
	starts []int32 // of lines; found only when a position is first needed

	// A module from a stored form has no text, and its offsets index places.
	places pages[storedPlace]
	files  []string
}

func (s *source) position(offset int) Position {
	if s.files != nil {
		p := s.places.at(int32(offset))
		return Position{s.files[p.file], int(p.line), int(p.col)}
	}
	s.once.Do(func() {
		start := 0
		for line := range strings.SplitAfterSeq(s.Text, "\n") {
			s.starts = append(s.starts, int32(start))
			start += len(line)
		}
	})
	line, found := slices.BinarySearch(s.starts, int32(offset))
	if !found {
		line--
	}
	return Position{s.Name, s.SkippedLines + line + 1, offset - int(s.starts[line]) + 1}
}

// excerpt is the part of a line around offset, above a caret.
func (s *source) excerpt(offset int) string {
	const reach = 80
	before, after := s.Text[max(0, offset-reach):offset], s.Text[offset:min(len(s.Text), offset+reach)]
	if i := strings.LastIndexByte(before, '\n'); i >= 0 {
		before = before[i+1:]
	} else if offset > reach {
		before = "..." + before
	}
	if i := strings.IndexAny(after, "\r\n"); i >= 0 {
		after = after[:i]
	} else if offset+reach < len(s.Text) {
		after += "..."
	}
	before, after = printableText(before), printableText(after)
	return before + after + "\n" + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// printableText keeps the input from moving the caret or driving a terminal.
func printableText(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || 0x7f <= r && r < 0xa0 {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(s, ""))
}
