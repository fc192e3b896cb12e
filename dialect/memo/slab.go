package memo

import "slices"

// A Slab hands out small values from blocks, each of which is freed as a whole. The zero Slab is ready to use.
type Slab[T any] struct {
	free  []T
	block int // the length of the last one
}

// New returns a pointer to a zero T.
func (s *Slab[T]) New() *T { return &s.Make(1)[0] }

// Make returns n zero values, with no spare capacity.
func (s *Slab[T]) Make(n int) []T {
	if n > len(s.free) {
		s.block = min(max(2*s.block, 4), 256) // a small program must not pay for a large block
		s.free = make([]T, max(n, s.block))
	}
	list := s.free[:n:n]
	s.free = s.free[n:]
	return list
}

// Clone returns a copy of list.
func (s *Slab[T]) Clone(list []T) []T { return append(s.Make(len(list))[:0], list...) }

// Append doubles the capacity of a full list. By itself, append grows a long one by so little that it leaves four times its size as garbage.
func Append[T any](list []T, value T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, value)
}
