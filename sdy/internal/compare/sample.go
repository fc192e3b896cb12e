package compare

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/placement"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// SampleArgs draws global arguments for f from their types alone.
func SampleArgs(f fn.FuncOp, opts Options) ([]*tensor.Tensor, error) {
	if !f.Valid() || !f.Entry().Valid() {
		return nil, &ir.Error{Message: "there is no function to draw arguments for"}
	}
	s, err := newSampler(f, cmp.Or(sdy.GlobalType(f.Op), f.Type()), opts)
	if err != nil {
		return nil, err
	}
	var needed int64
	for _, a := range s.args {
		needed += min(tensor.Footprint(a.dtype, a.shape), 1<<44)
	}
	if limit := cmp.Or(max(opts.Run.MaxMemory, 0), interp.DefaultMaxMemory); needed > limit {
		return nil, f.Errorf("%w for its arguments alone", &interp.MemoryError{Needed: needed, Limit: limit})
	}
	return s.draw(trial{}), nil
}

// A style is a way to draw the arguments that index nothing.
type style int

const (
	// Each of these keeps more functions in their domain than the one before.
	signedUnit       style = iota // -1..1
	positive                      // for roots, logarithms and quotients
	smallPositive                 // for exponentials and long products
	positiveDefinite              // for factorizations: square matrices are symmetric with a dominant diagonal
	aboveOne                      // for acosh and zeta

	// These get past thresholds, and out of saturation.
	large
	small
	wholeNumbers // -2..2, among which there are ties and exact zeros
	negative
	huge
	numStyles
)

func (s style) interval() Range {
	return [numStyles]Range{{-1, 1}, {0.05, 0.95}, {0.001, 0.05}, {0.05, 0.95}, {1.05, 2}, {-30, 30}, {-0.02, 0.02}, {-2.5, 2.5}, {-1, -0.05}, {-1e4, 1e4}}[s]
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

func newSampler(f fn.FuncOp, global *ir.FuncType, opts Options) (*sampler, error) {
	s := &sampler{seed: opts.Seed}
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

// aim makes s draw the arguments that tell most about a program on so many devices.
func (s *sampler) aim(f *flow, devices int64) {
	s.devices = devices
	roles := f.roles()
	for i, a := range s.args {
		s.args[i].role = roles[a.place]
	}
}

func (a *argument) free() bool { return a.dtype != 0 && a.given == nil && a.within == nil }

// drawsFloats reports whether the style makes a difference.
func (s *sampler) drawsFloats() bool {
	return slices.ContainsFunc(s.args, func(a argument) bool { return a.free() && !a.dtype.IsInteger() })
}

// rounds returns how many rounds it takes to try both kinds of junk and both values
// of a predicate, and how many give each index a fair choice of values.
func (s *sampler) rounds(p *placement.Placement) (least, most int) {
	least, most = 1, 2
	for i, a := range s.args {
		n := int(min(tensor.Count(a.shape), 16))
		if a.given == nil && n > 0 && (len(a.extents) > 0 || a.dtype == tensor.Bool && n == 1) {
			most = max(most, min(2+(16+n-1)/n, 9))
		}
		if a.given == nil && a.dtype == tensor.Bool && n == 1 || a.dtype != 0 && hasPadding(p.Args[i], a.shape) {
			least = 2
		}
	}
	return least, most
}

// furtherStyles lists what to try while something stays untested. A tolerance
// that the user chose may not suit large values.
func (s *sampler) furtherStyles(best style, usersTolerance bool) []style {
	switch {
	case !slices.ContainsFunc(s.args, func(a argument) bool { return a.dtype != 0 && a.given == nil }):
		return nil
	case usersTolerance:
		return []style{best, small, positive, negative, best}
	}
	return []style{large, small, wholeNumbers, positive, negative, huge, best, aboveOne}
}

func (s *sampler) draw(t trial) []*tensor.Tensor {
	args := make([]*tensor.Tensor, len(s.args))
	var drawing sync.WaitGroup
	for i, a := range s.args {
		if args[i] = a.given; a.given != nil || a.dtype == 0 {
			continue
		}
		source, how := rand.NewPCG(s.seed, uint64(i)<<32|uint64(t.round)), t.style
		if a.steers && (how == large || how == huge) { // or a loop might never end
			how = signedUnit
		}
		fill := func() {
			if args[i] = tensor.New(a.dtype, a.shape...); a.dtype.IsInteger() {
				s.drawInts(args[i], &a, how, rand.New(source), t)
			} else {
				drawFloats(args[i], &a, how, source)
			}
		}
		if tensor.Count(a.shape) < 1<<16 {
			fill()
		} else {
			drawing.Go(fill)
		}
	}
	drawing.Wait()
	return args
}

func drawFloats(t *tensor.Tensor, a *argument, how style, source *rand.PCG) {
	r, parts, shape, rank, within := how.interval(), t.Parts(), t.Shape(), t.Rank(), a.within
	if within != nil {
		r = *within
	} else if rank >= 2 && t.Len() > 0 && how != aboveOne && how != wholeNumbers {
		// As in initializing a network, large tensors get small elements. Otherwise
		// each product would amplify the last one's rounding, and saturate what follows.
		scale := min(1, math.Sqrt(8/math.Sqrt(float64(t.Len()))))
		r = Range{r.Low * scale, r.High * scale}
	}
	if within == nil && a.decays && how <= positive { // about as small as a gradient, which it would otherwise hide
		r = Range{r.Low / 1024, r.High / 1024}
	}
	whole := within == nil && how == wholeNumbers
	if within == nil && a.positive && r.Low < 0 && r.High > 0 {
		r.Low = r.High / 20
	}
	next := func() float64 {
		u := float64(source.Uint64()<<11>>11) / (1 << 53)
		x := (1-u)*r.Low + u*r.High
		if whole {
			x = math.Floor(x + 0.5)
		}
		return x
	}
	if parts.DType() == tensor.Float32 {
		data := tensor.Data[float32](parts)
		for i := range data {
			data[i] = float32(next())
		}
	} else {
		for i := range parts.Len() {
			parts.SetFloat(i, next())
		}
	}
	if within != nil || how != positiveDefinite || rank < 2 || shape[rank-1] != shape[rank-2] {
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

func (s *sampler) drawInts(t *tensor.Tensor, a *argument, how style, random *rand.Rand, in trial) {
	least, greatest := a.dtype.Limits()
	round := in.round
	limit := int64(min(greatest, math.MaxInt64))
	for i := range t.Len() {
		switch {
		case a.within != nil:
			t.SetInt(i, drawBetween(*a.within, random))
		case a.dtype == tensor.Bool && t.Len() == 1 && round < 2: // both branches are certain to run
			t.SetInt(i, int64((s.seed+uint64(round))%2))
		case len(a.extents) == 0 && (how == large || how == huge || how == negative) && !a.steers:
			r := how.interval()
			t.SetInt(i, drawBetween(Range{max(min(r.Low, -7), float64(least)), min(math.Ceil(r.High), float64(limit))}, random))
		case len(a.extents) == 0:
			t.SetInt(i, random.Int64N(min(limit, 7)+1))
		default:
			extent := a.extents[random.IntN(len(a.extents))]
			index := s.indexWithin(extent, random)
			if in.outside && (i+round)%2 == 1 {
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
