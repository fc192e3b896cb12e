package rewrite

const pageSize = 256

// A table is a side table by id. It is paged so that a run on one function of a
// large module pays only for that function's ids.
type table[T any] struct{ pages []*[pageSize]T }

// at returns the entry for id, which starts as the zero T and never moves.
func (t *table[T]) at(id int) *T {
	i := uint(id) / pageSize
	if i >= uint(len(t.pages)) {
		t.pages = append(t.pages, make([]*[pageSize]T, int(i)+1-len(t.pages))...)
	}
	if t.pages[i] == nil {
		t.pages[i] = new([pageSize]T)
	}
	return &t.pages[i][uint(id)%pageSize]
}
