package ir

import "fmt"

// A module stores types and attributes by their ids, which mean something else in another
// Context, and values and blocks likewise. So whatever enters one is checked here.

func foreignError(x printable) error {
	if x.base().self == nil {
		return fmt.Errorf("a %T was not made by a Context; create it with ir.InternType or ir.InternAttr", x)
	}
	return fmt.Errorf("%.200s, or a part of it, belongs to another Context; copy it with an ir.Importer", x)
}

// refuse records a fault that a method without an error result has met, for [Module.Verify] to report.
func (m *Module) refuse(loc Loc, err error) {
	if m.refused == nil {
		m.refused = m.newError(loc, "", err)
	}
}

// admits reports whether x belongs to m's Context.
func (m *Module) admits(loc Loc, x printable) bool {
	if m.ctx.owns(x) {
		return true
	}
	m.refuse(loc, foreignError(x))
	return false
}

// typeID is that of t or, if t is refused, that of none.
func (m *Module) typeID(loc Loc, t Type) int32 {
	if n := t.base(); n.ctx == m.ctx && !n.mixed {
		return n.id
	}
	m.refuse(loc, foreignError(t))
	return m.ctx.NoneType().id
}

// same reports whether what is being moved into m is m's own.
func (m *Module) same(owner *Module, what string) bool {
	if owner != m {
		m.refuse(Loc{}, fmt.Errorf("%s belongs to another module; copy it with Builder.Clone", what))
	}
	return owner == m
}

// checkOwners returns an error if a part of s is not m's.
func (m *Module) checkOwners(s *OpState) error {
	for _, t := range s.Types {
		if !m.ctx.owns(t) {
			return fmt.Errorf("%s: %w", s.Name, foreignError(t))
		}
	}
	for _, attrs := range [...][]NamedAttr{s.Attrs, s.Props} {
		for _, a := range attrs {
			if a.Value != nil && !m.ctx.owns(a.Value) {
				return fmt.Errorf("%s: attribute %q: %w", s.Name, a.Name, foreignError(a.Value))
			}
		}
	}
	for _, r := range s.Regions {
		if r.m != m {
			return fmt.Errorf("%s: a region is the zero Region, or belongs to another module", s.Name)
		}
	}
	for _, b := range s.Successors {
		if b.m != m {
			return fmt.Errorf("%s: a successor is the zero Block, or belongs to another module", s.Name)
		}
	}
	return nil
}
