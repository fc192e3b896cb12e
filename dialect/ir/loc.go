package ir

import (
	"iter"
	"slices"
	"strings"
)

// A Loc says where an op or a block argument comes from: a place in the text
// that its module was parsed from, and the loc(...) written there, if any. It
// has meaning only in that module and its clones. The zero Loc is unknown.
type Loc struct {
	offset uint32 // plus one; 0 if there is none
	attr   int32
}

// With returns l with the written location replaced.
func (l Loc) With(written *LocAttr) Loc { return Loc{l.offset, written.id} }

type locKind byte

const (
	unknownLoc locKind = iota
	fileLoc
	nameLoc
	callSiteLoc
	fusedLoc
)

// A LocAttr is a written location: unknown, a place in a file, a name around
// another location, a call site, or a fusion of several.
type LocAttr struct {
	AttrBase
	locFields
	frame *LocAttr // the innermost file location in it
}

type locFields struct {
	kind     locKind
	name     string
	span     [4]int64 // line, column, end line, end column
	children []*LocAttr
	metadata Attr
}

// FileLoc returns the location "file":line:col.
func (c *Context) FileLoc(file string, line, col int) *LocAttr {
	return c.locAttr(locFields{kind: fileLoc, name: file, span: [4]int64{int64(line), int64(col), int64(line), int64(col)}})
}

// NameLoc returns the location "name"(child). The child may be nil.
func (c *Context) NameLoc(name string, child *LocAttr) *LocAttr {
	f := locFields{kind: nameLoc, name: name}
	if child != nil && child.kind != unknownLoc {
		f.children = []*LocAttr{child}
	}
	return c.locAttr(f)
}

// CallSiteLoc returns the location callsite(callee at caller).
func (c *Context) CallSiteLoc(callee, caller *LocAttr) *LocAttr {
	return c.locAttr(locFields{kind: callSiteLoc, children: []*LocAttr{callee, caller}})
}

func (c *Context) locAttr(f locFields) *LocAttr {
	key := c.keyOf(keyOfAll(c, keyOfString(append(c.newKey(keyLoc), byte(f.kind)), f.name), f.children), f.metadata)
	for _, n := range f.span {
		key = keyOfInt(key, n)
	}
	return intern(c, key, func(string) *LocAttr {
		l := &LocAttr{locFields: f}
		l.name, l.children = strings.Clone(f.name), adopt(&l.interned, f.children)
		if f.metadata != nil {
			l.nest(f.metadata)
		}
		if f.kind == fileLoc {
			l.frame = l
		}
		for _, child := range l.children {
			if l.frame == nil {
				l.frame = child.frame
			}
		}
		return l
	})
}

// Name is the name of a named location, such as JAX gives to arguments and ops.
// A call site has its callee's. It is "" for any other, and for nil.
func (l *LocAttr) Name() string {
	for l != nil && l.kind == callSiteLoc {
		l = l.children[0]
	}
	if l == nil || l.kind != nameLoc {
		return ""
	}
	return l.name
}

// Frame is the innermost place in a file that l names: for JAX, the Python line
// behind the op. Its Line is 0 if there is none, or if l is nil.
func (l *LocAttr) Frame() Position {
	if l == nil || l.frame == nil {
		return Position{}
	}
	return Position{File: l.frame.name, Line: int(l.frame.span[0]), Col: int(l.frame.span[1])}
}

// OwnFrame is the innermost frame that is not in an installed Python package. If there is none, it is
// [LocAttr.Frame], and own is false.
func (l *LocAttr) OwnFrame() (frame Position, own bool) {
	left := 256 // locations share their parts, so a short text can name very many
	for frame := range l.Frames() {
		if left--; left < 0 {
			break
		} else if frame.Line != 0 && !strings.Contains(frame.File, "site-packages") && !strings.Contains(frame.File, "dist-packages") {
			return frame, true
		}
	}
	return l.Frame(), false
}

// Frames yields every place in a file that l names, innermost first: for JAX, the Python stack.
func (l *LocAttr) Frames() iter.Seq[Position] {
	return func(yield func(Position) bool) { l.frames(yield) }
}

func (l *LocAttr) frames(yield func(Position) bool) bool {
	if l == nil || l.frame == nil {
		return true
	} else if l.kind == fileLoc {
		return yield(l.Frame())
	}
	return !slices.ContainsFunc(l.children, func(child *LocAttr) bool { return !child.frames(yield) })
}

// Print implements [Attr].
func (l *LocAttr) Print(p *Printer) {
	p.Text("loc(")
	l.printBody(p, nil)
	p.Text(")")
}

// printBody prints what stands inside loc(...), naming children by alias where they have one.
func (l *LocAttr) printBody(p *Printer, aliases *locAliases) {
	child := func(c *LocAttr) {
		if !aliases.print(p, c) {
			c.printBody(p, aliases)
		}
	}
	switch l.kind {
	case unknownLoc:
		p.Text("unknown")
	case fileLoc:
		p.Quoted(l.name).Text(":").Int(l.span[0]).Text(":").Int(l.span[1])
		if l.span[2] != l.span[0] {
			p.Text(" to ").Int(l.span[2]).Text(":").Int(l.span[3])
		} else if l.span[3] != l.span[1] {
			p.Text(" to :").Int(l.span[3])
		}
	case nameLoc:
		p.Quoted(l.name)
		for _, c := range l.children {
			p.Text("(")
			child(c)
			p.Text(")")
		}
	case callSiteLoc:
		p.Text("callsite(")
		child(l.children[0])
		p.Text(" at ")
		child(l.children[1])
		p.Text(")")
	case fusedLoc:
		p.Text("fused")
		if l.metadata != nil {
			p.Text("<").Attr(l.metadata).Text(">")
		}
		p.Text("[")
		for i, c := range l.children {
			p.Comma(i)
			child(c)
		}
		p.Text("]")
	}
}
