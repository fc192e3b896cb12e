package jaxexport

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A table holds the fields that are present, by id. Tables are shared, so they never change.
type table map[int]value

// A value is one field. Its schema says which members count.
type value struct {
	built  flatbuffers.UOffsetT // if it is in the builder already
	at     int                  // where bytes lie in the file
	bytes  string               // of a scalar, a vector or a text
	texts  []string
	tables []table
}

// with returns t with a field replaced.
func (t table) with(id int, v value) table {
	changed := table{}
	maps.Copy(changed, t)
	changed[id] = v
	return changed
}

// child returns the table in a field, or nil.
func (t table) child(id int) table {
	if tables := t[id].tables; len(tables) > 0 {
		return tables[0]
	}
	return nil
}

func tables(list ...table) value { return value{tables: list} }

// uint is the value of a scalar, and 0 for one that is absent.
func (v value) uint() int {
	var word [4]byte
	copy(word[:], v.bytes)
	return int(binary.LittleEndian.Uint32(word[:]))
}

// uints lists the elements of a vector.
func (v value) uints(width int) []int {
	list := make([]int, len(v.bytes)/width)
	for i := range list {
		list[i] = value{bytes: v.bytes[i*width:][:width]}.uint()
	}
	return list
}

// uints returns a vector, or for one element a scalar.
func uints(width int, list ...int) value {
	var data []byte
	for _, n := range list {
		data = binary.LittleEndian.AppendUint32(data, uint32(n))[:len(data)+width]
	}
	return value{bytes: string(data)}
}

// A decoder reads a flatbuffer. The library's accessors trust every offset, so this checks each.
type decoder struct {
	ir.Source
	// budget falls with all that is read. Offsets may lead to one place many times.
	budget int
	tables int // so far
	err    error
}

func (d *decoder) failf(at int, format string, args ...any) {
	if d.err == nil {
		d.err = &ir.Error{Pos: ir.Position{File: d.Name}, Message: fmt.Sprintf("at byte %d: ", at) + fmt.Sprintf(format, args...) +
			"; this JAX export is truncated or damaged, so save or copy it again, in binary mode"}
	}
}

// take returns n bytes, or none after a fault.
func (d *decoder) take(at, n int) value {
	if at < 0 || n < 0 || at > len(d.Text) || n > len(d.Text)-at {
		d.failf(min(max(at, 0), len(d.Text)), "%d bytes are needed at %d, but the file has %d", n, at, len(d.Text))
	} else if d.budget -= n; d.budget < 0 {
		d.failf(at, "its tables refer to each other too often")
	}
	if d.err != nil {
		return value{}
	}
	return value{at: at, bytes: d.Text[at : at+n]}
}

func (d *decoder) follow(at int) int { return at + d.take(at, 4).uint() }

// vector returns the elements of the vector that the offset at a place leads to.
func (d *decoder) vector(at, width int) value {
	at = d.follow(at)
	return d.take(at+4, width*d.take(at, 4).uint())
}

// table returns the table that the offset at a place leads to.
func (d *decoder) table(at int, s *schema, depth int) table {
	if at = d.follow(at); depth > ir.MaxNesting {
		d.failf(at, "nesting is deeper than the limit of %d", ir.MaxNesting)
	} else if d.tables++; 8*d.tables > len(d.Text) { // each takes four bytes, and so does its offset
		d.failf(at, "its tables refer to each other too often")
	}
	// A table starts with the distance back to its list of offsets, which starts with two sizes.
	list := at - int(int32(d.take(at, 4).uint()))
	offsets := d.take(list+4, min(d.take(list, 2).uint()-4, 2*len(*s))).uints(2)
	t := table{}
	for id, offset := range offsets {
		if offset != 0 && d.err == nil {
			t[id] = d.field(at+offset, (*s)[id], depth)
		}
	}
	return t
}

func (d *decoder) field(at int, f field, depth int) (v value) {
	switch f.kind {
	case scalarField:
		return d.take(at, f.width)
	case vectorField, textField:
		return d.vector(at, f.width)
	case tableField:
		return tables(d.table(at, f.table, depth+1))
	}
	list := d.vector(at, 4)
	for i := 0; i < len(list.bytes) && d.err == nil; i += 4 {
		if f.kind == textsField {
			v.texts = append(v.texts, d.vector(list.at+i, 1).bytes)
		} else {
			v.tables = append(v.tables, d.table(list.at+i, f.table, depth+1))
		}
	}
	return v
}

func (t table) build(b *flatbuffers.Builder, s *schema) flatbuffers.UOffsetT {
	ids, offsets := slices.Sorted(maps.Keys(t)), map[int]flatbuffers.UOffsetT{}
	for _, id := range ids {
		if f := (*s)[id]; f.kind != scalarField {
			offsets[id] = t[id].build(b, f)
		}
	}
	b.StartObject(len(*s))
	for _, id := range ids {
		switch f, n := (*s)[id], t[id].uint(); {
		case f.kind != scalarField:
			b.PrependUOffsetT(offsets[id])
		case f.width == 1:
			b.PrependUint8(uint8(n))
		case f.width == 2:
			b.PrependUint16(uint16(n))
		default:
			b.PrependUint32(uint32(n))
		}
		b.Slot(id)
	}
	return b.EndObject()
}

func (v value) build(b *flatbuffers.Builder, f field) flatbuffers.UOffsetT {
	switch {
	case v.built != 0:
		return v.built
	case f.kind == tableField:
		return v.tables[0].build(b, f.table)
	case f.kind == textField, f.kind == vectorField && f.width == 1: // bytes are a text whose final NUL is never read
		return b.CreateString(v.bytes)
	case f.kind == vectorField:
		b.StartVector(f.width, len(v.bytes)/f.width, f.width)
		for i := range len(v.bytes) {
			b.PlaceByte(v.bytes[len(v.bytes)-1-i])
		}
		return b.EndVector(len(v.bytes) / f.width)
	}
	var offsets []flatbuffers.UOffsetT
	for _, text := range v.texts {
		offsets = append(offsets, b.CreateString(text))
	}
	for _, t := range v.tables {
		offsets = append(offsets, t.build(b, f.table))
	}
	return b.CreateVectorOfTables(offsets)
}
