package affine

import (
	"math"
	"math/bits"
	"slices"
)

// limit bounds every finite number in a Form, so that adding two forms cannot overflow.
const limit = 1 << 60

// A Form is what is known of an integer at each point of a box.
type Form struct {
	// Low and High bound it. The least and the greatest int64 stand for no bound.
	Low, High int64
	// Exact says that it is Offset plus, for each dimension d, Step(d) times the point's
	// distance from the box's start. Low and High are then reached.
	Exact  bool
	Offset int64
	steps  []int64 // nil if all are 0; always 0 where the box has one point
}

var unknown = Form{Low: math.MinInt64, High: math.MaxInt64}

func constant(n int64) Form {
	if n < -limit || n > limit {
		return unknown
	}
	return Form{Low: n, High: n, Exact: true, Offset: n}
}

func between(low, high int64) Form {
	if low == high {
		return constant(low)
	}
	return Form{Low: low, High: high}
}

// Step is how much an exact form grows from one point to the next in dimension d.
func (f Form) Step(d int) int64 {
	if f.steps == nil {
		return 0
	}
	return f.steps[d]
}

// Constant returns the one value that f has everywhere, if it has one.
func (f Form) Constant() (n int64, ok bool) { return f.Low, f.Low == f.High }

func (f Form) bounded() bool { return -limit <= f.Low && f.High <= limit }

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

// times is f * n.
func (f Form) times(n int64) Form {
	if n == 0 {
		return constant(0)
	}
	if over, product := bits.Mul64(max(magnitude(f.Low), magnitude(f.High)), magnitude(n)); !f.bounded() || over != 0 || product > limit {
		return unknown
	}
	g := Form{Low: min(f.Low*n, f.High*n), High: max(f.Low*n, f.High*n), Exact: f.Exact, Offset: f.Offset * n, steps: slices.Clone(f.steps)}
	for d := range g.steps {
		g.steps[d] *= n
	}
	return g
}

// A space is the size of a box in each dimension, which arithmetic on forms needs for their bounds.
type space []int64

// exact makes a form whose terms are known not to overflow.
func (s space) exact(offset int64, steps []int64) Form {
	f := Form{Low: offset, High: offset, Exact: true, Offset: offset, steps: steps}
	for d, step := range steps {
		f.Low += min(step*(s[d]-1), 0)
		f.High += max(step*(s[d]-1), 0)
	}
	switch {
	case !f.bounded():
		return unknown
	case f.Low == f.High:
		return constant(offset)
	}
	return f
}

// coordinate counts along dimension d.
func (s space) coordinate(d int, start int64) Form {
	if s[d] == 1 {
		return constant(start)
	}
	steps := make([]int64, len(s))
	steps[d] = 1
	return s.exact(start, steps)
}

func (s space) add(f, g Form) Form {
	if !f.bounded() || !g.bounded() {
		return unknown
	}
	if !f.Exact || !g.Exact {
		if sum := between(f.Low+g.Low, f.High+g.High); sum.bounded() {
			return sum
		}
		return unknown
	}
	steps := f.steps
	if steps == nil {
		steps = g.steps
	} else if g.steps != nil {
		steps = slices.Clone(steps)
		for d := range steps {
			steps[d] += g.steps[d]
		}
	}
	return s.exact(f.Offset+g.Offset, steps)
}

func (s space) subtract(f, g Form) Form { return s.add(f, g.times(-1)) }

func multiply(f, g Form) Form {
	if n, ok := g.Constant(); ok {
		return f.times(n)
	} else if n, ok := f.Constant(); ok {
		return g.times(n)
	}
	return unknown
}

// divide returns the quotient, rounded towards zero, and the remainder. They are exact where
// the terms that g does not divide stay between two of its multiples: 8i + j + 3, for
// j up to 4, divided by 8 is i and leaves j + 3.
func (s space) divide(f, g Form) (quotient, remainder Form) {
	n, ok := g.Constant()
	switch {
	case !ok || n <= 0 || !f.bounded():
		return unknown, unknown
	case f.Low/n == f.High/n:
		return constant(f.Low / n), s.add(f, constant(-(f.Low/n)*n))
	case f.Low < 0:
		return between(f.Low/n, f.High/n), between(1-n, n-1)
	case f.Exact:
		whole, rest := make([]int64, len(s)), make([]int64, len(s))
		for d := range s {
			if step := f.Step(d); step%n == 0 {
				whole[d] = step / n
			} else {
				rest[d] = step
			}
		}
		if r := s.exact(f.Offset%n, rest); r.Low >= 0 && r.High < n {
			return s.exact(f.Offset/n, whole), r
		}
	}
	return between(f.Low/n, f.High/n), between(0, n-1)
}

// atMost reports whether f + gap <= g everywhere, for a gap of 0 or 1.
func (s space) atMost(f, g Form, gap int64) bool {
	return f.High <= limit && f.High+gap <= g.Low || f.Exact && g.Exact && s.subtract(g, f).Low >= gap
}

func (s space) min(f, g Form) Form {
	switch {
	case s.atMost(f, g, 0):
		return f
	case s.atMost(g, f, 0):
		return g
	}
	return between(min(f.Low, g.Low), min(f.High, g.High))
}

func (s space) max(f, g Form) Form {
	switch {
	case s.atMost(f, g, 0):
		return g
	case s.atMost(g, f, 0):
		return f
	}
	return between(max(f.Low, g.Low), max(f.High, g.High))
}

// Clamp is f held within low through high.
func (f Form) Clamp(low, high int64) Form {
	if low <= f.Low && f.High <= high {
		return f
	}
	return between(min(max(f.Low, low), high), min(max(f.High, low), high))
}

// truth is the boolean that is known to be 1, to be 0, or neither.
func truth(always, never bool) Form {
	switch {
	case always:
		return constant(1)
	case never:
		return constant(0)
	}
	return between(0, 1)
}
