package vhlo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
)

// An attrList is the properties and attributes of one op.
type attrList []ir.NamedAttr

func (l attrList) get(name string) ir.Attr {
	if i := l.index(name); i >= 0 {
		return l[i].Value
	}
	return nil
}

func (l attrList) index(name string) int {
	return slices.IndexFunc(l, func(a ir.NamedAttr) bool { return a.Name == name })
}

// set removes the entry for nil.
func (l *attrList) set(name string, value ir.Attr) {
	switch i := l.index(name); {
	case i >= 0 && value == nil:
		*l = slices.Delete(*l, i, i+1)
	case i >= 0:
		(*l)[i].Value = value
	case value != nil:
		*l = append(*l, ir.NamedAttr{Name: name, Value: value})
	}
}

func (l *attrList) take(name string) ir.Attr {
	a := l.get(name)
	l.set(name, nil)
	return a
}

// opReader describes a stored op such as "gather_v2", or returns nil if it is unknown.
func opReader(c *ir.Context, stored string) *bytecode.OpReader {
	cut := strings.LastIndex(stored, "_v")
	if cut < 0 {
		return nil
	}
	name := stored[:cut]
	r, ok := rowOf(name)
	revision, err := strconv.ParseUint(stored[cut+len("_v"):], 10, 8)
	if !ok || err != nil || revision < 1 || int(revision) > 1+len(r.revisions) {
		return nil
	}
	version := append([]Version{r.since}, r.revisions...)[revision-1]
	return &bytecode.OpReader{
		Props: r.props(version),
		Name: func(parent *ir.OpDef) string {
			if name == "func" || name == "call" || name == "return" && parent.Name == "func.func" {
				return "func." + name
			}
			return "stablehlo." + name
		},
		Attrs: func(stored []ir.NamedAttr) ([]ir.NamedAttr, error) { return r.upgrade(c, stored, version) },
	}
}

// upgrade turns the fields of an op of some version into StableHLO's properties.
func (r row) upgrade(c *ir.Context, stored attrList, version Version) (attrList, error) {
	attrs := slices.Clone(stored)
	for _, f := range r.fields {
		a := stored.get(f.name)
		switch {
		case a == nil && f.in(version):
			return nil, fmt.Errorf("it lacks the attribute %q", f.name)
		case a == nil || f.until != 0 || f.fallback != nil && f.fallback.is(a, stored):
			attrs.set(f.name, nil)
		case f.form != nil:
			converted := f.form.up(c, a)
			if converted == nil {
				return nil, fmt.Errorf("%s cannot be %.60s", f.name, a)
			}
			attrs.set(f.name, converted)
		}
	}
	for _, record := range r.records {
		a, err := record.join(c, &attrs)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", record.prop, err)
		}
		attrs.set(record.prop, a)
	}
	return attrs, nil
}

// A downgrade spells a program for one target.
type downgrade struct {
	c      *ir.Context
	target Version
}

func (d downgrade) lacks(what string, since Version) error {
	return fmt.Errorf("%s needs StableHLO %s or later, but the target is %s; raise the target", what, since, d.target)
}

func (d downgrade) opWriter(def *ir.OpDef) (*bytecode.OpWriter, error) {
	dialect, name, _ := strings.Cut(def.Name, ".")
	if dialect != "stablehlo" && dialect != "func" {
		return nil, nil
	}
	r, ok := rowOf(name)
	if !ok || def.Name == "func.constant" {
		return nil, fmt.Errorf("a portable artifact cannot hold this op; write plain bytecode or text")
	} else if d.target < r.since {
		return nil, d.lacks("this op", r.since)
	}
	revision := 1
	for _, since := range r.revisions {
		if since <= d.target {
			revision++
		}
	}
	w := &bytecode.OpWriter{
		Name: name + "_v" + strconv.Itoa(revision), Props: r.props(d.target),
		Attrs: func(attrs []ir.NamedAttr) ([]ir.NamedAttr, error) { return d.fields(r, attrs) },
	}
	if limits := slices.DeleteFunc(r.limits, func(l limit) bool { return l.since <= d.target }); len(limits) > 0 {
		slices.SortFunc(limits, func(a, b limit) int { return int(b.since) - int(a.since) }) // the error names the latest
		w.Check = func(op ir.Op) error {
			if i := slices.IndexFunc(limits, func(l limit) bool { return l.used(op) }); i >= 0 {
				return d.lacks(limits[i].what, limits[i].since)
			}
			return nil
		}
	}
	return w, nil
}

// fields turns StableHLO's properties into the fields that the op has in the target.
func (d downgrade) fields(r row, attrs attrList) (attrList, error) {
	for _, record := range r.records {
		if a := attrs.take(record.prop); a != nil {
			record.split(d.c, a, &attrs)
		}
	}
	for _, f := range r.fields {
		if a := attrs.get(f.name); a != nil && f.form != nil {
			attrs.set(f.name, f.form.down(d.c, a))
		}
	}
	for _, f := range r.fields {
		switch a := attrs.get(f.name); {
		case a != nil && d.target < f.since && !f.fallback.is(a, attrs):
			return nil, d.lacks(f.name, f.since)
		case d.target < f.since:
			attrs.set(f.name, nil)
		case a == nil && f.fallback == nil:
			return nil, fmt.Errorf("a portable artifact needs its %s; write that out", f.name)
		case a == nil && f.in(d.target):
			attrs.set(f.name, f.fallback.make(d.c, attrs))
		}
	}
	return attrs, nil
}
