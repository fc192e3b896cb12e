package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/signature"
)

// A Result says what a search has found. Its JSON form is documented in docs/search.md.
type Result struct {
	// Version is 1. It changes when a field is removed or changes its meaning.
	Version  int    `json:"version"`
	File     string `json:"file"`
	Function string `json:"function"`
	Machine  string `json:"machine"`
	// DeviceMemory is what each device may hold, in bytes.
	DeviceMemory int64 `json:"device_memory"`
	Layout
	// Constraints counts those that were added to the program.
	Constraints int `json:"constraints"`
	// LowerBound is in seconds. No choice that the solver had on this mesh is faster, whatever the memory.
	LowerBound float64 `json:"lower_bound"`
	// Own is the input's own layout, if it has one, and DataParallel plain data parallelism, if the program has a batch.
	Own          *Figures `json:"own,omitzero"`
	DataParallel *Figures `json:"data_parallel,omitzero"`
	// Alternatives need less memory each than the one before, and more time.
	Alternatives []Layout `json:"alternatives"`
	Notes        []string `json:"notes"`
}

// A Layout is a mesh and a signature on it, with the figures of its plan.
type Layout struct {
	Mesh      []Axis `json:"mesh"`
	Arguments []Port `json:"arguments"`
	Results   []Port `json:"results"`
	Figures
}

// An Axis of a mesh. The last varies fastest among the devices.
type Axis struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Link is the index of the outermost of the machine's links that it crosses.
	Link int `json:"link"`
}

// A Port is an argument or a result.
type Port struct {
	// Name is JAX's, or else argN or resultN.
	Name string `json:"name"`
	Type string `json:"type"`
	// Spec lists the axes of each dimension, as a PartitionSpec does.
	Spec [][]string `json:"spec"`
	// Tied is, for a result, the argument that has its sharding, if any.
	Tied *int `json:"tied,omitzero"`
}

// Figures are those of one step on one device, as Explain gives them.
type Figures struct {
	Seconds       float64 `json:"seconds"`
	Computing     float64 `json:"computing"`
	Communicating float64 `json:"communicating"`
	Bytes         float64 `json:"bytes"`
	Memory        int64   `json:"memory"`
	Fits          bool    `json:"fits"`
}

// better reports whether f fits and g does not, or is faster, or is nearer to fitting.
func (f Figures) better(g Figures) bool {
	if f.Fits && g.Fits {
		return f.Seconds < g.Seconds
	}
	return f.Memory < g.Memory
}

func (s *searcher) figuresOf(p *plan.Plan, memory int64) (Figures, error) {
	f := p.FuncOf(p.Root.LookupSymbol(s.Func))
	total, err := p.Total(f)
	if err != nil {
		return Figures{}, err
	}
	peak := p.Memory(-1).Peak
	return Figures{total.Seconds(), total.Computing, total.Communicating, total.Bytes, peak, peak <= memory}, nil
}

// layoutOf describes an answer.
func (s *searcher) layoutOf(a *answer) Layout {
	l := Layout{Figures: a.Figures, Arguments: []Port{}, Results: []Port{}}
	for _, axis := range a.mesh.Axes() {
		span, links := a.mesh.Stride(sdy.Axis{Name: axis.Name})*axis.Size, s.Plan.Machine.Links
		inside := slices.IndexFunc(links, func(link cost.Link) bool {
			return link.Devices == 0 || link.Devices%span == 0 || link.Devices >= a.mesh.NumDevices()
		})
		if inside < 0 {
			inside = len(links) - 1
		}
		l.Mesh = append(l.Mesh, Axis{axis.Name, axis.Size, inside})
	}
	for i, p := range signature.Ports(s.entryOf(s.bare)) {
		port := Port{Name: cmp.Or(p.Name(), p.Selector()), Type: p.TypeIn(p.Func.Type()).String(), Spec: [][]string{}}
		for d := range a.signature[i].Rank() {
			names := []string{}
			for _, axis := range a.signature[i].Axes(d) {
				names = append(names, strings.ReplaceAll(axis.String(), `"`, ""))
			}
			port.Spec = append(port.Spec, names)
		}
		if !p.Result {
			l.Arguments = append(l.Arguments, port)
			continue
		}
		if arg, tied := s.ties[p.Index]; tied {
			port.Tied = &arg
		}
		l.Results = append(l.Results, port)
	}
	return l
}
