package ir

import (
	"hash/maphash"
	"strings"
)

// A keyTable maps keys to values. Unlike a map, it hashes a new key once and needs
// no allocation for it. The zero keyTable is empty.
type keyTable[V any] struct {
	slots   []keySlot // a power of two, at most half of them used
	entries pages[keyEntry[V]]
	store   *strings.Builder // the latest keys lie in it
}

// A keySlot is free while its entry is 0.
type keySlot struct {
	hash  uint32
	entry int32
}

type keyEntry[V any] struct {
	key   string
	value V
}

var keySeed = maphash.MakeSeed()

// at returns the entry of key, which has the zero V if key is new.
func (t *keyTable[V]) at(key []byte) *keyEntry[V] {
	if 2*int(t.entries.n) >= len(t.slots) {
		t.grow()
	}
	hash, mask := uint32(maphash.Bytes(keySeed, key)), uint32(len(t.slots)-1)
	for i := hash; ; i++ {
		s := &t.slots[i&mask]
		if s.entry == 0 {
			*s = keySlot{hash, t.entries.alloc(1)}
			e := t.entries.at(s.entry)
			e.key = t.keep(key)
			return e
		} else if s.hash == hash && t.entries.at(s.entry).key == string(key) {
			return t.entries.at(s.entry)
		}
	}
}

func (t *keyTable[V]) grow() {
	old := t.slots
	t.slots = make([]keySlot, max(256, 2*len(old)))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.entry != 0 {
			i := s.hash
			for t.slots[i&mask].entry != 0 {
				i++
			}
			t.slots[i&mask] = s
		}
	}
}

func (t *keyTable[V]) keep(key []byte) string {
	if t.store == nil || t.store.Cap()-t.store.Len() < len(key) {
		t.store = new(strings.Builder)
		t.store.Grow(max(len(key), min(8*len(t.slots), 32<<10)))
	}
	t.store.Write(key)
	return t.store.String()[t.store.Len()-len(key):]
}
