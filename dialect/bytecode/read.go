package bytecode

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Header is the start of a file.
type Header struct {
	Version int
	// Producer names the writer, such as "MLIR21.0.0git" or "StableHLO_v1.8.0".
	Producer string
}

// ReadOptions adjust [Read].
type ReadOptions struct {
	// Translation, if set, is a dialect whose ops become registered ones.
	Translation *Translation
	// Offset is where the bytecode starts in its file, for errors.
	Offset int
}

// Read reads the module in src.Text, and verifies it. Its constants stay in
// src.Text, uncopied. The error is an [*ir.Error], or several joined.
func Read(c *ir.Context, src ir.Source, opts ReadOptions) (*ir.Module, Header, error) {
	if len(src.Text) > ir.MaxSourceBytes {
		return nil, Header{}, &ir.Error{Pos: ir.Position{File: src.Name}, Message: "the file is longer than the limit of 2 GiB; pass large constants as arguments"}
	}
	f := &file{ctx: c, translation: opts.Translation, m: ir.NewNamedModule(c, src.Name)}
	f.r = Reader{cursor: cursor{&input{src.Name, src.Text, opts.Offset}, 0, len(src.Text)}, f: f}
	if err := f.read(); err != nil {
		return nil, f.Header, err
	}
	if err := f.m.Verify(); err != nil {
		return nil, f.Header, err
	}
	return f.m, f.Header, nil
}

// A file is the state of one read.
type file struct {
	Header
	ctx         *ir.Context
	translation *Translation
	m           *ir.Module
	r           Reader // of the entry being decoded

	strings    []string
	dialects   []storedDialect
	names      []opName
	attrs      []entry
	types      []entry
	decoded    []decoded
	properties []cursor
	resources  []ir.Resource // the zero Resource for another dialect's
}

type storedDialect struct {
	name       string
	encoding   *Encoding
	translated bool
	known      bool
}

func (f *file) read() (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			err = f.r.errorf("internal error: %v", r)
		}
	}()
	sections := f.sections(f.r.cursor)
	f.readStrings(sections[stringSection])
	f.readNames(sections[dialectSection])
	f.readOffsets(sections[entryOffsetSection], sections[entrySection])
	if s := sections[propertySection]; s.more() {
		f.properties = make([]cursor, s.Count())
		for i := range f.properties {
			f.properties[i] = s.take(s.Uint())
		}
		s.done("the properties")
	}
	if sections[resourceOffsetSection].more() {
		f.readResources(sections[resourceOffsetSection], sections[resourceSection])
	}
	f.readOps(sections[opSection])
	return nil
}

// sections reads the header and finds the sections. One that may be absent is then empty.
func (f *file) sections(c cursor) (sections [numSections]cursor) {
	if !strings.HasPrefix(c.rest(), Magic) {
		c.Failf("this is not MLIR bytecode, which starts with %q", Magic)
	}
	c.take(uint64(len(Magic)))
	version := c.Uint()
	producer, _, _ := strings.Cut(c.rest(), "\x00")
	c.take(uint64(len(producer)) + 1)
	if version > Version {
		c.Failf("this is version %d of MLIR bytecode, from %.40q, and the newest known is %d; save it for an older version, or as text", version, producer, Version)
	}
	f.Header = Header{int(version), strings.Clone(producer)}
	for c.more() {
		start := c
		id, body := c.section()
		if sections[id].in != nil {
			start.damagedf("section %d appears twice", id)
		}
		sections[id] = body
	}
	for id := range sections {
		if sections[id].in == nil && (id <= opSection || id == propertySection && f.Version >= versionProperties) {
			c.Failf("the file ends without section %d; it is truncated or damaged, so save or copy it again, in binary mode", id)
		} else if sections[id].in == nil {
			sections[id] = c
		}
	}
	return sections
}

// readStrings reads the lengths, last string first, and then the strings, each of which ends in a NUL.
func (f *file) readStrings(c cursor) {
	sizes := make([]uint64, c.Count())
	for i := range slices.Backward(sizes) {
		if sizes[i] = c.Uint(); sizes[i] == 0 {
			c.damagedf("a string lacks its end")
		}
	}
	f.strings = make([]string, len(sizes))
	for i, size := range sizes {
		f.strings[i] = c.take(size).rest()[:size-1]
	}
	c.done("the strings")
}

func (f *file) stringAt(c *cursor, i uint64) string {
	return f.strings[c.index(i, len(f.strings), "string")]
}

// flaggedSince reads an integer that has had a flag since a version. Before, the flag is as given.
func (f *file) flaggedSince(c *cursor, version int, before bool) (uint64, bool) {
	if f.Version < version {
		return c.Uint(), before
	}
	return c.Flagged()
}

func (f *file) dialect(c *cursor) int { return c.index(c.Uint(), len(f.dialects), "dialect") }

func (f *file) readNames(c cursor) {
	f.dialects = make([]storedDialect, c.Count())
	for i := range f.dialects {
		name, versioned := f.flaggedSince(&c, versionDialectVersions, false)
		if versioned {
			c.section() // a dialect's codes never change their meaning, so its version is not needed
		}
		d := &f.dialects[i]
		switch d.name, d.known = f.stringAt(&c, name), true; {
		case d.name == builtinName:
			d.encoding = &Encoding{ReadType: readBuiltinType, ReadAttr: readBuiltinAttr}
		case f.translation != nil && d.name == f.translation.Dialect:
			d.encoding, d.translated = &f.translation.Encoding, true
		default:
			registered := f.ctx.Registry().DialectOf(d.name[:min(len(d.name), maxName)] + ".op")
			d.encoding, d.known = encodingOf(registered), registered != nil
		}
	}
	if f.Version >= versionOptionalArgLoc {
		f.names = make([]opName, 0, c.Count())
	}
	var unknown []string
	for c.more() {
		d := &f.dialects[f.dialect(&c)]
		for range c.Count() {
			i, registered := f.flaggedSince(&c, versionProperties, true)
			name := f.stringAt(&c, i)
			if len(d.name)+len(name) > maxName {
				c.damagedf("the name of an op is longer than %d bytes", maxName)
			}
			n := opName{name: d.name + "." + name, dialect: d, wasRegistered: registered}
			if d.translated {
				if n.reader = f.translation.ReadOp(name); n.reader == nil {
					unknown = append(unknown, n.name)
				} else {
					n.layout = requiredProps(n.reader.Props)
				}
			}
			f.names = append(f.names, n)
		}
	}
	if len(unknown) > 0 {
		c.Failf("the file has unknown ops, %q; %s", unknown[:min(len(unknown), 20)], f.translation.Unknown(f.Producer))
	}
}

// maxName bounds the name of an op, which many ops may share and each must copy.
const maxName = 1024

// readOffsets finds the attributes and types in data. They are decoded when they are first used.
func (f *file) readOffsets(c, data cursor) {
	attrs, types := c.Count(), c.Count()
	entries := make([]entry, 0, c.fitting(uint64(attrs)+uint64(types)))
	for c.more() {
		d := f.dialect(&c)
		for range c.Count() {
			size, binary := c.Flagged()
			body := data.take(size)
			entries = append(entries, entry{pos: uint32(body.pos), end: uint32(body.end), dialect: int32(d), binary: binary})
		}
	}
	if len(entries) != attrs+types {
		c.damagedf("%d attributes and types are announced, but %d are listed", attrs+types, len(entries))
	}
	f.attrs, f.types = entries[:attrs], entries[attrs:]
}

// readResources keeps the builtin dialect's blobs. Other tools' entries are dropped, as MLIR drops them.
func (f *file) readResources(c, data cursor) {
	group := func(each func(name string, kind byte, body cursor)) {
		for range c.Count() {
			name, size := f.stringAt(&c, c.Uint()), c.Uint()
			each(name, c.byte(), data.take(size))
		}
	}
	for range c.Count() {
		c.Uint() // the tool
		group(func(string, byte, cursor) {})
	}
	names := map[string]bool{}
	for c.more() {
		builtin := f.dialects[f.dialect(&c)].name == builtinName
		group(func(name string, kind byte, body cursor) {
			var r ir.Resource
			switch {
			case !builtin:
			case names[name] || len(name) > maxName:
				c.damagedf("resource %.40q is defined twice, or its name is too long", name)
			case !body.more():
				r = ir.NewResource(name, 0, nil)
			case kind != blobResource:
				c.damagedf("resource %q is not a blob", name)
			default:
				alignment, size := body.Uint(), body.Uint()
				body.align(alignment)
				r = ir.NewResource(name, uint32(alignment), body.take(size).bytes())
			}
			names[name], f.resources = builtin, append(f.resources, r)
		})
	}
}
