package ir

import (
	"hash/maphash"
	"strings"

	"github.com/shardwright/shardwright/dialect/memo"
)

// A keyTable maps keys to values. Unlike a map, it hashes a new key once and needs
// no allocation for it. The zero keyTable is empty.
type keyTable[V any] struct {
	slots   []memo.Slot // at most half of them used
	entries pages[keyEntry[V]]
	store   *strings.Builder // the latest keys lie in it
}

type keyEntry[V any] struct {
	key   string
	value V
}

var keySeed = maphash.MakeSeed()

// at returns the entry of key, which has the zero V if key is new.
func (t *keyTable[V]) at(key []byte) *keyEntry[V] {
	if 2*int(t.entries.n) >= len(t.slots) {
		t.slots = memo.Doubled(t.slots, 256)
	}
	hash, mask := uint32(maphash.Bytes(keySeed, key)), uint32(len(t.slots)-1)
	for i := hash; ; i++ {
		s := &t.slots[i&mask]
		if s.At == 0 {
			*s = memo.Slot{Hash: hash, At: uint32(t.entries.alloc(1))}
			e := t.entries.at(int32(s.At))
			e.key = t.keep(key)
			return e
		} else if s.Hash == hash && t.entries.at(int32(s.At)).key == string(key) {
			return t.entries.at(int32(s.At))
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
