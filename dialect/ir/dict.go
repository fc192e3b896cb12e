package ir

import (
	"slices"
	"strings"
)

// A NamedAttr is an entry of a dictionary.
type NamedAttr struct {
	Name  string
	Value Attr
}

// A DictAttr maps names to attributes: {a = 1, b}.
type DictAttr struct {
	AttrBase
	entries []NamedAttr
	suits   *OpDef // the last row whose properties it was verified to be
}

// DictAttr returns the dictionary of entries, in any order. Of two entries
// with one name the later holds, and an entry whose value is nil is left out.
func (c *Context) DictAttr(entries []NamedAttr) *DictAttr {
	if len(entries) == 0 && c.empty != nil {
		return c.empty // without a write, so printers may ask for it
	}
	if len(entries) > 1 || len(entries) == 0 || entries[0].Value == nil || entries[0].Value.attr().ctx != c {
		return c.dictOf(entries)
	}
	alone := &entries[0].Value.attr().alone
	if *alone == nil || (*alone).entries[0].Name != entries[0].Name {
		*alone = c.dictOf(entries)
	}
	return *alone
}

func (c *Context) dictOf(entries []NamedAttr) *DictAttr {
	var room [8]NamedAttr
	var endRoom [8]int
	sorted, ends := append(room[:0], entries...), endRoom[:0] // where each name ends in the key
	sortEntries(sorted)
	kept, key := sorted[:0], c.newKey(keyDict)
	for i, e := range sorted {
		if e.Value != nil && (i+1 == len(sorted) || sorted[i+1].Name != e.Name) {
			key = keyOfString(c.keyOf(key, e.Value), e.Name)
			kept, ends = append(kept, e), append(ends, len(key))
		}
	}
	return intern(c, key, func(key string) *DictAttr {
		d := &DictAttr{entries: make([]NamedAttr, len(kept))}
		for i, e := range kept {
			d.entries[i] = NamedAttr{key[ends[i]-len(e.Name) : ends[i]], e.Value}
			d.nest(e.Value)
		}
		return d
	})
}

// Entries lists the entries by name. A nil dictionary has none.
func (d *DictAttr) Entries() []NamedAttr {
	if d == nil {
		return nil
	}
	return d.entries
}

// Get returns the named entry's value, or nil.
func (d *DictAttr) Get(name string) Attr {
	entries := d.Entries()
	for len(entries) > 16 { // below that, comparing for equality is faster
		if half := len(entries) / 2; name < entries[half].Name {
			entries = entries[:half]
		} else {
			entries = entries[half:]
		}
	}
	for i := range entries {
		if entries[i].Name == name {
			return entries[i].Value
		}
	}
	return nil
}

// With returns d with name set to value, or removed if value is nil.
func (d *DictAttr) With(name string, value Attr) *DictAttr {
	if d.Get(name) == value {
		return d
	}
	slot := uint(d.id)
	if value != nil {
		slot = 31*slot + uint(value.ID())
	}
	e := &d.ctx.edits[slot%uint(len(d.ctx.edits))]
	if e.from != d || e.entry != (NamedAttr{name, value}) {
		var room [8]NamedAttr
		*e = dictEdit{d, NamedAttr{name, value}, d.ctx.DictAttr(append(append(room[:0], d.entries...), NamedAttr{name, value}))}
	}
	return e.to
}

// A dictEdit is a recent call of With. A pass makes the same few edits to most ops.
type dictEdit struct {
	from  *DictAttr
	entry NamedAttr
	to    *DictAttr
}

// Print implements [Attr].
func (d *DictAttr) Print(p *Printer) { p.entries(d.entries) }

func sortEntries(entries []NamedAttr) {
	if len(entries) > 1 {
		slices.SortStableFunc(entries, func(a, b NamedAttr) int { return strings.Compare(a.Name, b.Name) })
	}
}
