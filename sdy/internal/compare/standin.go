package compare

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// standIns make up functions for what the interpreter cannot run, the same in both programs.
type standIns struct {
	seed     uint64
	hasQueue bool
	rules    map[callKey]*rule.Rule // of the global program's calls

	mu    sync.Mutex
	used  map[string]bool
	reads map[read]uint64
}

// A read is one device's use of an input from the host.
type read struct {
	identity string
	device   int64
}

func newStandIns(global *flow, opts Options) *standIns {
	s := &standIns{seed: opts.Seed, hasQueue: opts.Run.Infeed != nil, rules: map[callKey]*rule.Rule{}, used: map[string]bool{}}
	var table *rule.Table
	for _, op := range global.ops {
		if op.Name() == "stablehlo.custom_call" {
			if table == nil {
				table = rule.NewTable(opts.Rules)
			}
			if r := table.Of(op); r != nil {
				s.rules[callKey{signature: signature(op)}], s.rules[keyOf(op)] = r, r
			}
		}
	}
	return s
}

// A callKey is the same for a call and its per-device form, which may have lost its written rule.
type callKey struct{ signature, written string }

func keyOf(op ir.Op) callKey {
	return callKey{signature(op), fmt.Sprint(op.Attr(sdy.ShardingRuleAttr))}
}

func signature(op ir.Op) string {
	key := []byte(identity(op))
	for _, v := range append(op.Operands(), op.Results()...) {
		if t := v.Tensor(); t != nil {
			key = append(key, byte(t.Rank()))
		}
	}
	return string(key)
}

func (s *standIns) restart() { s.reads = map[read]uint64{} }

func (s *standIns) addUsed(names map[string]bool) { maps.Copy(names, s.used) }

func hash(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}

// resultsOf returns tensors for the leaves of op's results.
func resultsOf(d *interp.Device, op ir.Op) (results []*tensor.Tensor, err error) {
	for _, leaf := range interp.Flatten(op.ResultTypes()...) {
		var t *tensor.Tensor
		if shaped, ok := leaf.(*ir.TensorType); ok {
			if !shaped.Static() {
				return nil, op.Errorf("cannot stand in for a result of dynamic shape; a Go program can give a kernel in interp.Options.CustomCalls")
			}
			if err := d.Reserve(tensor.Footprint(interp.StorageOf(leaf), shaped.Shape())); err != nil {
				return nil, err
			}
			t = tensor.New(interp.StorageOf(leaf), shaped.Shape()...)
		}
		results = append(results, t)
	}
	return results, nil
}

// set stores a number of about -1..1, or for an integer type what becomes of it in 0..7.
func set(t *tensor.Tensor, at int, x float64) {
	if t.DType().IsInteger() {
		x = math.Floor(4 + 3.9*math.Sin(5*x))
		if t.DType() == tensor.Bool {
			x = math.Floor(x / 4)
		}
	}
	t.SetFloat(at, x)
}

// input returns the kernel of an op that reads from the host: the nth read of a channel gives the same on any device.
func (s *standIns) input(op ir.Op) interp.Kernel {
	if !isInput(op) || !isEffect(op) || s.hasQueue && op.Name() == "stablehlo.infeed" {
		return nil
	}
	id := identity(op)
	return func(d *interp.Device, op ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		from := read{id, d.ID()}
		s.mu.Lock()
		s.reads[from]++
		s.used[strings.TrimPrefix(op.Name(), "stablehlo.")] = true
		salt := scatter(hash(id) + s.seed + s.reads[from])
		s.mu.Unlock()
		results, err := resultsOf(d, op)
		for _, t := range results {
			for at := 0; t != nil && at < t.Len(); at++ {
				salt++
				set(t, at, float64(scatter(salt)>>56)/128-1)
			}
		}
		return results, err
	}
}

// call returns a smooth function of all operands that the rule of op is true of.
//
// Take the rule ([i, k, a], [k, j]) -> ([i, j, b]), where k is reduced and a and b must be whole. Each
// operand is first summed over its whole factors, with weights that depend on the position. Then
//
//	result[i, j, b] = Σ_k (x[i, k] + y[k, j]) · sin(phase(b) + x[i, k] + 2·y[k, j])
//
// Nothing depends on the position along i, j or k, so a device may run it on its
// tiles, and its results are then parts of the sum, to which padding with zeros
// adds nothing. A tile of a or b, or the wrong tile of any factor, gives other values.
func (s *standIns) call(op ir.Op) interp.Kernel {
	r, salt, name := cmp.Or(s.rules[keyOf(op)], s.rules[callKey{signature: signature(op)}]), hash(identity(op)), "@"+stablehlo.CustomCallOp{Op: op}.CallTargetName()
	isLapack := stablehlo.LapackRoutine(name[1:]) != ""
	return func(d *interp.Device, op ir.Op, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		s.mu.Lock()
		s.used[name] = true
		s.mu.Unlock()
		results, err := resultsOf(d, op)
		if err != nil {
			return nil, err
		}
		space := newSpace(r, slices.Concat(operands, results))
		var inputs []summary
		for i, t := range operands {
			if t != nil && t.Len() > 0 {
				inputs = append(inputs, space.summarize(i, t))
			}
		}
		for i, t := range results {
			// The last result of a LAPACK routine is its status, and 0 is success.
			if t != nil && t.Len() > 0 && !(isLapack && i == len(results)-1 && t.DType().IsInteger()) {
				space.fill(d, len(operands)+i, t, inputs, scatter(salt+uint64(i)))
			}
		}
		return results, d.Context().Err()
	}
}

// A space has the factors of one run of a call.
type space struct {
	sizes   []int64
	local   []bool // a device may hold a part of it
	reduced []bool
	tensors [][]int // the factors of each, from major to minor
}

// newSpace finds the sizes that the factors of r have in tensors, which may be tiles. Without a rule all dimensions are whole.
func newSpace(r *rule.Rule, tensors []*tensor.Tensor) *space {
	s := &space{tensors: make([][]int, len(tensors))}
	add := func(size int64, local, reduced bool) int {
		s.sizes, s.local, s.reduced = append(s.sizes, size), append(s.local, local), append(s.reduced, reduced)
		return len(s.sizes) - 1
	}
	if r != nil && r.NumTensors() != len(tensors) {
		r = nil
	}
	for f := 0; r != nil && f < r.NumFactors(); f++ {
		add(0, r.Factor(f).Local(), r.Factor(f).Local() && r.Factor(f).Kind == sdy.Reduce)
	}
	for t, x := range tensors { // a dimension of one factor gives its size
		for d := 0; r != nil && x != nil && d < x.Rank(); d++ {
			if factors := r.Dims(t)[d]; len(factors) == 1 && s.sizes[factors[0]] == 0 {
				s.sizes[factors[0]] = x.Shape()[d]
			}
		}
	}
	for t, x := range tensors {
		for d := 0; x != nil && d < x.Rank(); d++ {
			size := x.Shape()[d]
			var factors []int
			if r != nil {
				factors = r.Dims(t)[d]
			}
			rest := size
			for _, f := range factors {
				if s.sizes[f] > 0 {
					rest /= s.sizes[f]
				}
			}
			for _, f := range slices.Backward(factors) { // the major factors of a dimension are split first
				if s.sizes[f] == 0 {
					s.sizes[f] = max(min(rest, r.Factor(f).Size), 1)
					rest /= s.sizes[f]
				}
			}
			if factors == nil || tensor.Count(s.extents(factors)) != size {
				factors = []int{add(size, false, false)}
			}
			s.tensors[t] = append(s.tensors[t], factors...)
		}
	}
	return s
}

func (s *space) extents(factors []int) []int64 {
	extents := make([]int64, len(factors))
	for i, f := range factors {
		extents[i] = s.sizes[f]
	}
	return extents
}

// offset is the row-major position of coordinates, which are by factor, among the given factors.
func (s *space) offset(factors []int, coordinates []int64) (at int64) {
	for _, f := range factors {
		at = at*s.sizes[f] + coordinates[f]
	}
	return at
}

// advance steps coordinates through the given factors, and reports false when they are back at zero.
func (s *space) advance(factors []int, coordinates []int64) bool {
	for _, f := range slices.Backward(factors) {
		if coordinates[f]++; coordinates[f] < s.sizes[f] {
			return true
		}
		coordinates[f] = 0
	}
	return false
}

// split returns the local and the whole factors of tensor t.
func (s *space) split(t int) (local, whole []int) {
	for _, f := range s.tensors[t] {
		if s.local[f] {
			local = append(local, f)
		} else {
			whole = append(whole, f)
		}
	}
	return local, whole
}

// A summary is an operand summed over its whole factors.
type summary struct {
	factors []int
	values  []float64
	scale   float64 // tells the operands apart
}

func (s *space) summarize(t int, x *tensor.Tensor) summary {
	local, whole := s.split(t)
	sum := summary{local, make([]float64, tensor.Count(s.extents(local))), weight(uint64(t))}
	coordinates, norm := make([]int64, len(s.sizes)), math.Sqrt(float64(tensor.Count(s.extents(whole))))
	for at := range x.Len() {
		z := x.Complex(at)
		v := math.Atan(real(z) + imag(z)/2) // so that neither an infinity nor a large integer drowns the rest
		if v != v {
			v = 2
		}
		position := s.offset(whole, coordinates)
		sum.values[s.offset(local, coordinates)] += v * weight(uint64(position)) * float64(1-position%2*2) / norm
		s.advance(s.tensors[t], coordinates)
	}
	return sum
}

func (s *space) fill(d *interp.Device, t int, out *tensor.Tensor, inputs []summary, salt uint64) {
	// A result that lacks a factor which passes through is the same for all its shards, and so cannot depend on it.
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(in summary) bool {
		return slices.ContainsFunc(in.factors, func(f int) bool { return !s.reduced[f] && !slices.Contains(s.tensors[t], f) })
	})
	var reduced []int
	for f := range s.sizes {
		if s.reduced[f] && !slices.Contains(s.tensors[t], f) && slices.ContainsFunc(inputs, func(in summary) bool { return slices.Contains(in.factors, f) }) {
			reduced = append(reduced, f)
		}
	}
	_, whole := s.split(t)
	coordinates, values := make([]int64, len(s.sizes)), make([]float64, len(inputs))
	for at := 0; at < out.Len() && (at%1024 > 0 || d.Context().Err() == nil); at++ {
		phase, total := float64(scatter(salt+uint64(s.offset(whole, coordinates)))>>54), 0.0
		for more := true; more; more = s.advance(reduced, coordinates) {
			angle, amplitude := phase, 1.0
			for i, in := range inputs {
				values[i] = in.values[s.offset(in.factors, coordinates)] * in.scale
				angle += values[i]
			}
			for _, f := range reduced {
				along := 0.0
				for i, in := range inputs {
					if slices.Contains(in.factors, f) {
						along += values[i]
					}
				}
				amplitude *= along
			}
			if term := amplitude * math.Sin(angle); out.DType().IsInteger() && len(reduced) > 0 {
				total += math.Round(4 * term) // each part of a sum of integers must be one
			} else {
				total += term
			}
		}
		if out.DType().IsInteger() && len(reduced) > 0 {
			out.SetInt(at, int64(total))
		} else {
			set(out, at, total)
		}
		s.advance(s.tensors[t], coordinates)
	}
}
