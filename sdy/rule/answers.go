package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy/layout"
)

// answers remembers a T for each list of layouts. Most signatures meet only one or two,
// so the first few are chained, and only the others get a map.
type answers[T any] struct {
	chain *answer[T]
	rest  map[layoutsKey]*T
}

type answer[T any] struct {
	layouts []*layout.Layout
	value   *T
	next    *answer[T]
}

const maxChained = 8

// A layoutsKey has the layouts of an op's tensors. Ops with more are few, and only have the chain.
type layoutsKey [8]*layout.Layout

// of returns what compute does for a copy of layouts, which it may keep but not change.
func (a *answers[T]) of(layouts []*layout.Layout, t *Table, links *memo.Slab[answer[T]], compute func([]*layout.Layout) *T) *T {
	chained := 0
	for link := a.chain; link != nil; link, chained = link.next, chained+1 {
		if slices.Equal(link.layouts, layouts) {
			return link.value
		}
	}
	var key layoutsKey
	keyed := chained >= maxChained && copy(key[:], layouts) == len(layouts)
	if keyed {
		if value, ok := a.rest[key]; ok {
			return value
		}
	}
	own := t.store.layouts.Clone(layouts)
	value := compute(own)
	if chained < maxChained {
		link := links.New()
		*link, a.chain = answer[T]{own, value, a.chain}, link
	} else if keyed {
		if a.rest == nil {
			a.rest = map[layoutsKey]*T{}
		}
		a.rest[key] = value
	}
	return value
}
