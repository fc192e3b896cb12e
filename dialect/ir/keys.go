package ir

import (
	"hash/maphash"
	"slices"
	"strings"
)

// A keyTable numbers distinct keys from 0, in order of appearance. Unlike a map, it
// hashes a new key once and needs no allocation for it. The zero keyTable is empty.
type keyTable struct {
	slots []keySlot // a power of two, at most half of them used
	keys  []string
	store *strings.Builder // the latest keys lie in it
}

// A keySlot is free while its count, which is 1 more than its key's number, is 0.
type keySlot struct{ hash, count uint32 }

var keySeed = maphash.MakeSeed()

// number returns the number of key, which is the next one if key is new.
func (t *keyTable) number(key []byte) (n int, isNew bool) {
	if 2*len(t.keys) >= len(t.slots) {
		t.grow()
	}
	hash, mask := uint32(maphash.Bytes(keySeed, key)), uint32(len(t.slots)-1)
	for i := hash; ; i++ {
		switch s := &t.slots[i&mask]; {
		case s.count == 0:
			t.keys = append(t.keys, t.keep(key))
			*s = keySlot{hash, uint32(len(t.keys))}
			return len(t.keys) - 1, true
		case s.hash == hash && t.keys[s.count-1] == string(key):
			return int(s.count - 1), false
		}
	}
}

func (t *keyTable) grow() {
	old := t.slots
	t.slots = make([]keySlot, max(64, 4*len(old)))
	t.keys = slices.Grow(t.keys, len(t.slots)/2-len(t.keys))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.count != 0 {
			i := s.hash
			for t.slots[i&mask].count != 0 {
				i++
			}
			t.slots[i&mask] = s
		}
	}
}

func (t *keyTable) keep(key []byte) string {
	if t.store == nil || t.store.Cap()-t.store.Len() < len(key) {
		t.store = new(strings.Builder)
		t.store.Grow(max(len(key), min(8*len(t.slots), 32<<10)))
	}
	t.store.Write(key)
	return t.store.String()[t.store.Len()-len(key):]
}

func (t *keyTable) clone() keyTable {
	return keyTable{slots: slices.Clone(t.slots), keys: slices.Clone(t.keys)}
}
