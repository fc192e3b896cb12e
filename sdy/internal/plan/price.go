package plan

import (
	"maps"
	"slices"

	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Without a machine, prices are in bytes that a device receives. They are free of scale,
// so that a scaled-down model gets the plan of the full one.
const (
	// flopPrice is for work beyond what propagation leaves a device. It is far above that of any
	// hardware: users shard a program to divide its work, so repeating work must be a clear win.
	flopPrice = 0.25
	// These only break ties: for fewer collectives, for less work, and for smaller tiles.
	stepPrice, spareFlopPrice, tilePrice = 1e-2, 1e-6, 1e-4
	// resultShare makes a large result a little cheaper than as large a copy. So where gathering an
	// operand and scattering a partial result move the same bytes, the operand stays split.
	resultShare = 0.999
)

// costs turns what a plan takes into one price: seconds on a machine, and otherwise bytes.
type costs struct {
	model *pricing.Model
	// tile is the price of holding a byte for one run of an op.
	tile      float64
	transfers map[*rule.Strategy]pricing.Cost
}

func newCosts(model *pricing.Model) *costs {
	c := &costs{model, tilePrice, map[*rule.Strategy]pricing.Cost{}}
	if m := model.Machine(); m != nil {
		c.tile /= m.Links[0].Bandwidth
	}
	return c
}

// of is the cost of one run of a strategy.
func (c *costs) of(s *rule.Strategy) pricing.Cost {
	work := c.model.Work(s.Flops, s.Traffic)
	if len(s.Transfers) == 0 {
		return work
	}
	moved, ok := c.transfers[s]
	if !ok {
		moved = c.model.Transfers(s.Transfers...)
		c.transfers[s] = moved
	}
	return work.Plus(moved, 1)
}

// price leaves out what so many flops would cost, if there is no machine.
func (c *costs) price(total pricing.Cost, flops float64) float64 {
	if c.model.Machine() != nil {
		return total.Seconds()
	}
	return scaleFree(total, flops)
}

func scaleFree(c pricing.Cost, flops float64) float64 {
	return c.Bytes + stepPrice*c.Collectives + flopPrice*max(c.Flops-flops, 0) + spareFlopPrice*c.Flops
}

// node is the cost of one run of a node with a strategy. An op that fuses into its
// users is written to memory after all if a function or a loop returns it.
func (c *costs) node(k *kind, s *rule.Strategy) pricing.Cost {
	total := c.of(s)
	if k.returned {
		last := len(s.Layouts) - 1
		total = total.Plus(c.model.Work(0, 2*float64(pricing.TileBytes(k.types[last], s.Layouts[last]))), 1)
	}
	return total
}

// nodePrice is the price of one run of a node with a strategy.
func (p *planner) nodePrice(k *kind, s *rule.Strategy) float64 {
	if k.priced == s {
		return k.price
	}
	price := p.costs.price(p.costs.node(k, s), k.start.Flops)
	for t := k.operands; t < len(k.types); t++ {
		price += resultShare * p.costs.tile * float64(pricing.TileBytes(k.types[t], s.Layouts[t]))
	}
	k.priced, k.price = s, price
	return price
}

// A rent is a price on memory: for each byte that is held at some positions of the program.
type rent struct {
	at    []int32   // ascending
	total []float64 // of the prices up to each
}

// over is the price of holding a byte from one position through another.
func (r rent) over(first, last int32) float64 {
	if len(r.at) == 0 || last < first {
		return 0
	}
	below := func(at int32) float64 {
		if i, _ := slices.BinarySearch(r.at, at); i > 0 {
			return r.total[i-1]
		}
		return 0
	}
	return below(last+1) - below(first)
}

func newRent(prices map[int32]float64, scale float64) (r rent) {
	var sum float64
	for _, at := range slices.Sorted(maps.Keys(prices)) {
		sum += scale * prices[at]
		r.at, r.total = append(r.at, at), append(r.total, sum)
	}
	return r
}
