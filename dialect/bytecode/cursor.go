package bytecode

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An input is a whole file.
type input struct {
	name, data string
	offset     int // of data, in a file that holds more
}

// A cursor reads a stretch of the input. Positions count from the start of the file.
type cursor struct {
	in       *input
	pos, end int
}

// Failf ends the read with an error at the current byte.
func (c *cursor) Failf(format string, args ...any) {
	panic(failure{c.errorf(format, args...)})
}

func (c *cursor) errorf(format string, args ...any) *ir.Error {
	return &ir.Error{Pos: ir.Position{File: c.in.name}, Message: fmt.Sprintf("at byte %d: ", c.in.offset+c.pos) + fmt.Sprintf(format, args...)}
}

// damagedf is Failf for bytes that no producer writes.
func (c *cursor) damagedf(format string, args ...any) {
	c.Failf("%s; the file is damaged, so save or copy it again, in binary mode", fmt.Sprintf(format, args...))
}

func (c *cursor) more() bool { return c.pos < c.end }

// take returns a cursor over the next n bytes, and skips them.
func (c *cursor) take(n uint64) cursor {
	if left := c.end - c.pos; n > uint64(left) && c.end == len(c.in.data) {
		c.Failf("the file ends after %d more bytes, where %d are needed; it is truncated or damaged, so save or copy it again, in binary mode", left, n)
	} else if n > uint64(left) {
		c.damagedf("%d bytes are needed, but the record has only %d more", n, left)
	}
	c.pos += int(n)
	return cursor{c.in, c.pos - int(n), c.pos}
}

func (c cursor) rest() string { return c.in.data[c.pos:c.end] }

// bytes is rest without a copy, and must not be modified. It is never nil.
func (c cursor) bytes() []byte {
	if !c.more() {
		return []byte{}
	}
	return unsafe.Slice(unsafe.StringData(c.rest()), c.end-c.pos)
}

func (c *cursor) byte() byte { return c.in.data[c.take(1).pos] }

// Bool reads a boolean of one byte.
func (c *cursor) Bool() bool { return c.byte() != 0 }

// Uint reads an unsigned integer. The trailing zeros of its first byte count the bytes that follow.
func (c *cursor) Uint() uint64 {
	if c.end-c.pos >= 8 {
		s := c.in.data[c.pos : c.pos+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 | uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if n := bits.TrailingZeros8(s[0]) + 1; n <= 8 {
			c.pos += n
			return word << (64 - 8*n) >> (64 - 7*n)
		}
	}
	first := c.byte()
	n := bits.TrailingZeros8(first)
	var word uint64
	for i, b := range []byte(c.take(uint64(n)).rest()) {
		word |= uint64(b) << (8 * i)
	}
	if n == 8 {
		return word
	}
	return (word<<8 | uint64(first)) >> (n + 1)
}

// Int reads a signed integer.
func (c *cursor) Int() int64 {
	n := c.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Flagged reads an unsigned integer that has a flag in its lowest bit.
func (c *cursor) Flagged() (uint64, bool) {
	n := c.Uint()
	return n >> 1, n&1 != 0
}

// Count reads the length of a list whose items follow, and take at least a byte each.
func (c *cursor) Count() int { return c.fitting(c.Uint()) }

func (c *cursor) fitting(n uint64) int {
	if n > uint64(c.end-c.pos) {
		c.damagedf("a list of %d items cannot fit in the %d bytes that are left", n, c.end-c.pos)
	}
	return int(n)
}

// Ints reads a list of signed integers.
func (c *cursor) Ints() []int64 {
	values := make([]int64, c.Count())
	for i := range values {
		values[i] = c.Int()
	}
	return values
}

// Blob reads bytes, which must not be modified.
func (c *cursor) Blob() []byte { return c.take(c.Uint()).bytes() }

// index checks that i is among the n entries of a table.
func (c *cursor) index(i uint64, n int, what string) int {
	if i >= uint64(n) {
		c.badIndex(i, n, what)
	}
	return int(i)
}

func (c *cursor) badIndex(i uint64, n int, what string) {
	c.damagedf("%s %d is named, but there are only %d", what, i, n)
}

func (c *cursor) align(alignment uint64) {
	if bits.OnesCount64(alignment) != 1 || alignment > 1<<31 {
		c.damagedf("%d is no alignment", alignment)
	}
	c.take(-uint64(c.pos) & (alignment - 1))
}

func (c *cursor) section() (id int, body cursor) {
	kind, size := c.byte(), c.Uint()
	if kind&alignedSection != 0 {
		c.align(c.Uint())
	}
	return c.index(uint64(kind&^alignedSection), numSections, "section"), c.take(size)
}

// done refuses bytes that are left over.
func (c *cursor) done(what string) {
	if c.more() {
		c.damagedf("%d bytes are left over after %s", c.end-c.pos, what)
	}
}

// appendUint appends what [cursor.Uint] reads.
func appendUint(buf []byte, v uint64) []byte {
	if v < 1<<7 {
		return append(buf, byte(v<<1|1))
	}
	return appendLongUint(buf, v)
}

func appendLongUint(buf []byte, v uint64) []byte {
	n := (bits.Len64(v) + 6) / 7
	if n > 8 {
		buf, n = append(buf, 0), 8
	} else {
		v = (v<<1 | 1) << (n - 1)
	}
	return append(buf, byte(v), byte(v>>8), byte(v>>16), byte(v>>24), byte(v>>32), byte(v>>40), byte(v>>48), byte(v>>56))[:len(buf)+n]
}

func flagged(v uint64, flag bool) uint64 {
	if flag {
		return v<<1 | 1
	}
	return v << 1
}
