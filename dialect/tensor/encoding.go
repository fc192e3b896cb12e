package tensor

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/shardwright/shardwright/dialect/smallfloat"
)

// encodedSize returns the whole bytes that hold an element's encoding.
func (d DType) encodedSize() int { return (d.Bits() + 7) / 8 }

// storedAsEncoded reports whether elements lie in memory as their little-endian encodings.
func (d DType) storedAsEncoded() bool {
	return d == d.Storage() && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
}

// decode fills a real tensor from encodings that each take whole bytes.
func (t *Tensor) decode(raw []byte, bigEndian bool) {
	if t.dtype.storedAsEncoded() && !bigEndian {
		copy(t.data, raw)
		return
	}
	size := t.dtype.encodedSize()
	if table := t.codeTable(); table != nil && !bigEndian {
		words := reinterpret[uint32](t.data)
		for i := range words {
			words[i] = table.words[uint16(raw[i*size])|uint16(raw[i*size+size-1])<<8]
		}
		return
	}
	for i := range t.Len() {
		var word [8]byte
		copy(word[:], raw[i*size:(i+1)*size])
		if bigEndian {
			slices.Reverse(word[:size])
		}
		if t.dtype == Bool {
			word[0] = min(word[0], 1)
		}
		t.SetBits(i, binary.LittleEndian.Uint64(word[:]))
	}
}

// encoded returns the little-endian encodings of a real tensor, each in whole bytes. They may be its own data.
func (t *Tensor) encoded() []byte {
	if t.dtype.storedAsEncoded() {
		return t.data
	}
	size := t.dtype.encodedSize()
	out := make([]byte, t.Len()*size, t.Len()*size+8)
	if table := t.codeTable(); table != nil {
		for i, word := range reinterpret[uint32](t.data) {
			code := table.codes[word>>spareBits]
			if table.words[code] != word { // a NaN that arithmetic has made
				code = uint16(t.Bits(i))
			}
			out[i*size+size-1], out[i*size] = byte(code>>8), byte(code)
		}
		return out
	}
	for i := range t.Len() {
		binary.LittleEndian.PutUint64(out[i*size:cap(out)], t.Bits(i))
	}
	return out
}

// spareBits are those of a float32 that no format of up to 16 bits uses.
const spareBits = 13

// A codeTable converts between the encodings of a small float and its storage.
type codeTable struct {
	words [1 << 16]uint32 // by encoding; of one of a single byte, the upper is ignored
	codes [1 << (32 - spareBits)]uint16
}

var codeTables [smallfloat.F4E2M1FN + 1]struct {
	sync.Once
	*codeTable
}

// codeTable returns that of t's type, or nil if it has none or t is too small to repay it.
func (t *Tensor) codeTable() *codeTable {
	f, ok := t.dtype.Format()
	if !ok || f.Bits() > 16 || t.Len() < 1<<12 {
		return nil
	}
	known := &codeTables[f]
	known.Do(func() {
		known.codeTable = &codeTable{}
		one := New(t.dtype)
		for code := range known.words {
			one.SetBits(0, uint64(code))
			known.words[code] = uint32(one.word(0))
			known.codes[one.word(0)>>spareBits] = uint16(one.Bits(0))
		}
	})
	return known.codeTable
}
