package compare

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// Options configure a check. Arguments and results are numbered as in the
// interpreter's flat lists, where a tuple has an entry for each leaf.
type Options struct {
	// Func names the one function to check. By default all entry points are, and
	// Args and Ranges are those of the one that [interp.Entry] finds.
	Func string
	// Seed determines the drawn arguments.
	Seed uint64
	// Args has global arguments. Those that are nil or left out are drawn.
	Args []*tensor.Tensor
	// Ranges says where to draw some arguments from.
	Ranges map[int]Range
	// Rounds is how many sets of arguments to try, besides those that a verdict
	// needs. By default it is 2 to 8, as the arguments need, or fewer for a large program.
	Rounds int
	// Tolerance, if set, decides alone, and the programs run in their own types.
	Tolerance *Tolerance
	// Replicas is how many replicas the devices form. By default that is the
	// per-device module's mhlo.num_replicas, or 1.
	Replicas int64
	// Rules holds the embedder's sharding rules, which the stand-ins for its calls obey.
	Rules rule.Set
	// Run configures the interpreter for both programs. The check sets Before, After and StandIn itself.
	Run interp.Options
	// Progress, if set, hears of each run as it starts.
	Progress func(stage string)
}

// A Range is a closed interval.
type Range struct{ Low, High float64 }

// A Tolerance accepts a float if |got - want| <= Absolute + Relative * |want|.
type Tolerance struct{ Relative, Absolute float64 }

// A Report says how much a check of one function has shown.
type Report struct {
	Func    string
	Devices int64
	Rounds  int
	Results []ResultReport
	// Effects is the most outfeeds, sends and other effects that a round compared.
	Effects int
	// Untested lists the ops of the per-device program on which, for the arguments
	// that were tried, no compared value depends beyond its tolerance.
	Untested []ir.Op
	// Unreached lists the branches and loop bodies of the per-device program that never ran.
	Unreached []ir.Region
	// StoodIn names the calls and inputs for which the check made up a function.
	StoodIn []string
	// Others has the reports of the module's other entry points.
	Others []*Report
}

// A ResultReport describes the comparison of one result.
type ResultReport struct {
	Type ir.Type // global
	// Finite is the share of finite elements, from 0 to 1, in the round where it was highest.
	Finite float64
	// MaxError is the largest difference between finite values in the first round that the result passed.
	MaxError float64
}

// Weak reports whether so few elements were finite that their agreeing proves little.
func (r ResultReport) Weak() bool { return r.Finite < 0.5 }

// A Mismatch is the first element at which a device's tile differs from the
// global result, or the first effect that differs.
type Mismatch struct {
	Func string
	// Effect is the op of the per-device program whose operand Result differs, or
	// of either program that happens too often. For a result it is the zero Op.
	Effect ir.Op
	Result int
	Device int64   // of an unreduced result, the one that holds the first part
	Index  []int64 // in the global result
	// Got and Want are the whole result, from the device and one holder of each
	// other tile, and from the global program, in the type that the check computed
	// in. They are nil if an effect happens GotTimes instead of WantTimes.
	Got, Want           *tensor.Tensor
	GotTimes, WantTimes int
	Differing           int              // how many of their elements differ
	Args                []*tensor.Tensor // the global arguments that show it
	// First is the first op of the global program, on the way to the difference,
	// whose tiles the devices do not compute. It is the zero Op if none was found.
	First ir.Op
}

// Error gives the result, the device, the index and both values.
func (m *Mismatch) Error() string {
	if m.Want == nil {
		return fmt.Sprintf("this effect happens %s on the devices, but %s in the global program", times(m.GotTimes), times(m.WantTimes))
	}
	what, one := "result", slices.Repeat([]int64{1}, len(m.Index))
	if m.Effect.Valid() {
		what = "operand"
	}
	return fmt.Sprintf("%s %d differs on device %d at index %v: got %s, but the global program gives %s (%d of %d elements differ)",
		what, m.Result, m.Device, m.Index, m.Got.Slice(m.Index, one).ElementString(0), m.Want.Slice(m.Index, one).ElementString(0), m.Differing, m.Want.Len())
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times")
}

// An Inconclusive says that the programs agreed, but that a fault might not have shown.
type Inconclusive struct {
	Func string
	// Collectives lists those that run and feed a compared value, but stayed untested.
	// Without any, the cause is that no compared value was finite and depended on the arguments.
	Collectives []ir.Op
}

// Error gives the cause.
func (e *Inconclusive) Error() string {
	if len(e.Collectives) == 0 {
		return fmt.Sprintf("inconclusive: no result of @%s is finite and depends on the arguments that were tried", e.Func)
	}
	text := "inconclusive: a fault in this collective would not have shown for the arguments that were tried"
	if others := len(e.Collectives) - 1; others > 0 {
		text += fmt.Sprintf(", nor one in %d more", others)
	}
	return text
}
