// Package memo has the storage for what a pass works out once for each distinct op.
// A program may have as many of those as it has ops, so an entry takes no allocation of its own.
package memo

import (
	"math/bits"
	"slices"
)

// A Map is keyed by short lists of numbers, such as the ids of an op's kind, attributes and types. The zero Map is empty.
type Map[V any] struct {
	slots []Slot // at most half of them used; each has where its key starts
	// keys has for each entry its index, the length of its key, and that key.
	keys   []int32
	values []V
}

// Len counts the entries.
func (m *Map[V]) Len() int { return len(m.values) }

// At returns the value of key, which is added with the zero V if it is new. The pointer is good until the next one is added.
func (m *Map[V]) At(key []int32) (value *V, isNew bool) {
	if 2*len(m.values) >= len(m.slots) {
		m.grow()
	}
	hash, mask := hashOf(key), uint32(len(m.slots)-1)
	for i := hash; ; i++ {
		s := &m.slots[i&mask]
		if s.At == 0 {
			if len(m.keys)+2+len(key) > cap(m.keys) {
				m.keys = slices.Grow(m.keys, len(m.keys)+2+len(key))
			}
			m.keys = append(m.keys, int32(len(m.values)), int32(len(key)))
			*s, m.keys = Slot{hash, uint32(len(m.keys))}, append(m.keys, key...)
			m.values = m.values[:len(m.values)+1]
			return &m.values[len(m.values)-1], true
		}
		if s.Hash == hash && slices.Equal(m.keys[s.At:][:m.keys[s.At-1]], key) {
			return &m.values[m.keys[s.At-2]], false
		}
	}
}

func hashOf(key []int32) uint32 {
	const odd = 0x9E3779B97F4A7C15
	hash := uint64(len(key))
	for _, n := range key {
		hash = (bits.RotateLeft64(hash, 23) ^ uint64(uint32(n))) * odd
	}
	high, low := bits.Mul64(hash, odd)
	return uint32((high ^ low) >> 24)
}

func (m *Map[V]) grow() {
	m.slots = Doubled(m.slots, 32)
	m.values = append(make([]V, 0, len(m.slots)/2), m.values...)
}

// A Slot of a table with linear probing leads to an entry. It is free while At is 0.
type Slot struct{ Hash, At uint32 }

// Doubled returns a table with twice the slots, or at least so many, which is a power of two.
func Doubled(old []Slot, least int) []Slot {
	slots := make([]Slot, max(least, 2*len(old)))
	mask := uint32(len(slots) - 1)
	for _, s := range old {
		if s.At != 0 {
			i := s.Hash
			for slots[i&mask].At != 0 {
				i++
			}
			slots[i&mask] = s
		}
	}
	return slots
}
