package opt

import (
	"fmt"
	"io"
	"slices"
	"time"
)

// A clock sums the time of each phase, in the order of their first appearance.
type clock struct{ phases []phase }

type phase struct {
	name    string
	elapsed time.Duration
}

func (c *clock) add(name string, elapsed time.Duration) {
	if i := slices.IndexFunc(c.phases, func(p phase) bool { return p.name == name }); i >= 0 {
		c.phases[i].elapsed += elapsed
	} else {
		c.phases = append(c.phases, phase{name, elapsed})
	}
}

func (c *clock) report(w io.Writer, start time.Time) {
	total := max(time.Since(start), 1)
	fmt.Fprintln(w, "Execution time report")
	for _, p := range append(c.phases, phase{"total", total}) {
		fmt.Fprintf(w, "%10.4f s (%5.1f%%)  %s\n", p.elapsed.Seconds(), 100*float64(p.elapsed)/float64(total), p.name)
	}
}
