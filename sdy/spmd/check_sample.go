package spmd

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// SampleArgs draws global arguments for f: floats from -1..1, or less in a large
// matrix, and integers from 0..7. They depend only on their types, so a global function and its per-device
// form get the same. It reads the options Seed, Args, Ranges and Run.MaxMemory.
func SampleArgs(f fn.FuncOp, opts CheckOptions) ([]*tensor.Tensor, error) {
	if !f.Valid() || !f.Entry().Valid() {
		return nil, &ir.Error{Message: "there is no function to draw arguments for"}
	}
	s, err := newSampler(f, cmp.Or(sdy.GlobalType(f.Op), f.Type()), opts)
	if err != nil {
		return nil, err
	}
	return s.draw(0, signedUnit), nil
}

// A floatStyle is a way to draw floats. Each later one keeps more functions in their domain.
type floatStyle int

const (
	signedUnit       floatStyle = iota // -1..1
	positive                           // for roots, logarithms and quotients
	smallPositive                      // for exponentials and long products
	positiveDefinite                   // for factorizations: square matrices are symmetric with a dominant diagonal
	aboveOne                           // for acosh and zeta
	numStyles
)

func (s floatStyle) interval() Range {
	return [numStyles]Range{{-1, 1}, {0.05, 0.95}, {0.001, 0.05}, {0.05, 0.95}, {1.05, 2}}[s]
}

// An argument is an entry in a flat list of arguments. A token has no dtype.
type argument struct {
	place  int // among the function's arguments
	dtype  tensor.DType
	shape  []int64
	given  *tensor.Tensor
	within *Range
	role
}

type sampler struct {
	args    []argument
	seed    uint64
	devices int64
}

func newSampler(f fn.FuncOp, global *ir.FuncType, opts CheckOptions) (*sampler, error) {
	s := &sampler{seed: opts.Seed}
	left := cmp.Or(max(opts.Run.MaxMemory, 0), interp.DefaultMaxMemory)
	for place, input := range global.Inputs() {
		for _, t := range interp.Flatten(input) {
			i, arg := len(s.args), argument{place: place, dtype: interp.StorageOf(t)}
			switch shaped, isTensor := t.(*ir.TensorType); {
			case i < len(opts.Args) && opts.Args[i] != nil:
				if arg.given, arg.shape = opts.Args[i], opts.Args[i].Shape(); interp.Conform([]ir.Type{t}, opts.Args[i:i+1]) != nil {
					return nil, f.Errorf("argument %d must be a %s, but is a %s", i, t, arg.given.TypeString())
				}
			case !isTensor:
			case !shaped.Static() || arg.dtype == 0:
				return nil, f.Errorf("cannot draw argument %d, a %s; give its value", i, t)
			default:
				arg.shape = shaped.Shape()
				if left -= tensor.Footprint(arg.dtype, arg.shape); left < 0 {
					return nil, f.Errorf("%w: there is no room for argument %d, a %s", interp.ErrMemory, i, t)
				}
			}
			s.args = append(s.args, arg)
		}
	}
	if len(opts.Args) > len(s.args) {
		return nil, f.Errorf("it takes %d arguments, but %d are given", len(s.args), len(opts.Args))
	}
	for _, i := range slices.Sorted(maps.Keys(opts.Ranges)) {
		r := opts.Ranges[i]
		if i < 0 || i >= len(s.args) || s.args[i].dtype == 0 || s.args[i].given != nil {
			return nil, f.Errorf("there is a range for argument %d, which is not among those drawn of its %d", i, len(s.args))
		}
		if dtype := s.args[i].dtype; dtype.IsInteger() {
			least, greatest := dtype.Limits()
			r = Range{max(math.Ceil(r.Low), float64(least)), min(math.Floor(r.High), float64(greatest))}
		}
		if !(r.Low <= r.High) || math.IsInf(r.Low, 0) || math.IsInf(r.High, 0) {
			return nil, f.Errorf("the range %v..%v of argument %d must be finite and hold a value of type %v",
				opts.Ranges[i].Low, opts.Ranges[i].High, i, s.args[i].dtype)
		}
		s.args[i].within = &r
	}
	return s, nil
}

// aim makes s draw the indices that tell most about a program on so many devices.
func (s *sampler) aim(flow *dataFlow, devices int64) {
	s.devices = devices
	if slices.ContainsFunc(s.args, func(a argument) bool { return a.free() && a.dtype.IsInteger() }) {
		roles := flow.roles()
		for i, a := range s.args {
			s.args[i].role = roles[a.place]
		}
	}
}

func (a *argument) free() bool { return a.dtype != 0 && a.given == nil && a.within == nil }

// drawsFloats reports whether the style makes a difference.
func (s *sampler) drawsFloats() bool {
	return slices.ContainsFunc(s.args, func(a argument) bool { return a.free() && !a.dtype.IsInteger() })
}

// rounds returns how many rounds give each index and predicate a fair choice of
// values. Two try both kinds of junk, and coarse floats need more to show a small fault.
func (s *sampler) rounds() int {
	rounds := 2
	for _, a := range s.args {
		if _, coarse := a.dtype.Format(); coarse && a.given == nil {
			rounds = max(rounds, 4)
		}
		n := int(min(tensor.Count(a.shape), 16))
		if a.given == nil && n > 0 && (len(a.extents) > 0 || a.dtype == tensor.Bool && n == 1) {
			rounds = max(rounds, min(1+(16+n-1)/n, 8))
		}
	}
	return rounds
}

func (s *sampler) draw(round int, style floatStyle) []*tensor.Tensor {
	args := make([]*tensor.Tensor, len(s.args))
	for i, a := range s.args {
		if args[i] = a.given; a.given != nil || a.dtype == 0 {
			continue
		}
		args[i] = tensor.New(a.dtype, a.shape...)
		random := rand.New(rand.NewPCG(s.seed, uint64(i)<<32|uint64(round)))
		if a.dtype.IsInteger() {
			s.drawInts(args[i], &a, random, round)
		} else {
			drawFloats(args[i], a.within, style, random)
		}
	}
	return args
}

func drawFloats(t *tensor.Tensor, within *Range, style floatStyle, random *rand.Rand) {
	r, parts, shape, rank := style.interval(), t.Parts(), t.Shape(), t.Rank()
	if within != nil {
		r = *within
	} else if rank >= 2 && t.Len() > 0 && style < aboveOne {
		// As in initializing a network, large matrices get small elements. Otherwise
		// each product would amplify the last one's rounding, and saturate what follows.
		scale := min(1, math.Sqrt(8/math.Sqrt(float64(shape[rank-1]*shape[rank-2]))))
		r = Range{r.Low * scale, r.High * scale}
	}
	for i := range parts.Len() {
		u := random.Float64()
		parts.SetFloat(i, (1-u)*r.Low+u*r.High)
	}
	if within != nil || style != positiveDefinite || rank < 2 || shape[rank-1] != shape[rank-2] {
		return
	}
	n := int(shape[rank-1])
	for i := range t.Len() {
		if row, col := i/n%n, i%n; row == col {
			t.SetFloat(i, t.Float(i)+float64(2*n))
		} else if col < row {
			mirror := t.Complex(i + (col-row)*(n-1))
			t.SetComplex(i, complex(real(mirror), -imag(mirror)))
		}
	}
}

func (s *sampler) drawInts(t *tensor.Tensor, a *argument, random *rand.Rand, round int) {
	least, greatest := a.dtype.Limits()
	limit := int64(min(greatest, math.MaxInt64))
	for i := range t.Len() {
		switch {
		case a.within != nil:
			t.SetInt(i, drawBetween(*a.within, random))
		case a.dtype == tensor.Bool && t.Len() == 1 && round < 2: // both branches are certain to run
			t.SetInt(i, int64((s.seed+uint64(round))%2))
		case len(a.extents) == 0:
			t.SetInt(i, random.Int64N(min(limit, 7)+1))
		default:
			extent := a.extents[random.IntN(len(a.extents))]
			index := s.indexWithin(extent, random)
			// The first round stays in range, because some programs answer any other index with NaN.
			if round > 0 && (i+round)%2 == 1 {
				outside := []int64{extent, -1, limit, extent + 1, least, -extent, 2 * extent, -extent - 1}
				index = outside[(i+round+int(s.seed%8)*2)/2%len(outside)]
				if a.steers && (index == limit || index == least) {
					index = extent
				} else if index < 0 && least == 0 && !a.steers { // the top bit of an unsigned index is no sign
					t.SetInt(i, index)
					continue
				}
			}
			t.SetInt(i, min(max(index, least), limit))
		}
	}
}

// indexWithin draws an index below extent, half of the time next to a border between shards.
func (s *sampler) indexWithin(extent int64, random *rand.Rand) int64 {
	if random.IntN(2) == 0 {
		return random.Int64N(extent)
	}
	shards := 1 + random.Int64N(s.devices)
	for s.devices%shards != 0 {
		shards++
	}
	border := ((extent-1)/shards + 1) * random.Int64N(shards+1)
	return min(max(border-random.Int64N(2), 0), extent-1)
}

// drawBetween returns the bits of an integer in r, whose ends are whole numbers of one 64-bit type.
func drawBetween(r Range, random *rand.Rand) int64 {
	bitsOf := func(x float64) uint64 {
		switch {
		case x < 0:
			return uint64(int64(x))
		case x == 1<<63 || x == 1<<64: // the greatest value of a type, rounded up
			return uint64(x/2)*2 - 1
		}
		return uint64(x)
	}
	low, span := bitsOf(r.Low), bitsOf(r.High)-bitsOf(r.Low)
	if span == math.MaxUint64 {
		return int64(random.Uint64())
	}
	return int64(low + random.Uint64N(span+1))
}

func hasPadding(l *shard.Layout, shape []int64) bool {
	for d, count := range l.Grid().Counts {
		if shape[d]%count != 0 {
			return true
		}
	}
	return false
}

// addJunk fills the padding of argument i on each device. NaN spoils any sum or
// product that reads it, and in later rounds large values win any comparison.
func addJunk(lists [][]*tensor.Tensor, i int, shape []int64, l *shard.Layout, round int) {
	if !hasPadding(l, shape) {
		return
	}
	for device, list := range lists {
		tile, _ := l.Tile(int64(device), shape)
		if slices.Equal(tile.Shape(), list[i].Shape()) {
			continue
		}
		junk := tensor.New(list[i].DType(), list[i].Shape()...)
		parts := junk.Parts()
		for at := range parts.Len() {
			v := [...]float64{77, -77, 0}[(at+at/3+device+round)%3]
			if round%2 == 0 && !junk.DType().IsInteger() {
				v = math.NaN()
			} else if v == 0 && junk.DType() != tensor.Bool {
				v = 101
			}
			parts.SetFloat(at, v)
		}
		tensor.Copy(junk.View(), list[i].View(), tile.Shape())
		list[i] = junk
	}
}

// spreadParts moves the values of an unreduced argument, which are all in its first part, to another in later rounds.
func spreadParts(lists [][]*tensor.Tensor, i int, l *shard.Layout, round int) {
	g := l.Grid()
	if g.Parts == 1 {
		return
	}
	replicas := len(g.Devices) / int(tensor.Count(g.Counts)*g.Parts)
	for holders := range slices.Chunk(g.Devices, int(g.Parts)*replicas) {
		for r, first := range holders[:replicas] {
			other := holders[round%int(g.Parts)*replicas+r]
			lists[first][i], lists[other][i] = lists[other][i], lists[first][i]
		}
	}
}
