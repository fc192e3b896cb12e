// Package report shows what a partitioned program costs: in a few lines, as text
// for a terminal, and as a page.
package report

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
)

// Summary describes each entry point of a per-device module in a few lines. It
// leaves out one that cannot be priced.
func Summary(ctx context.Context, m *ir.Module) string {
	var text strings.Builder
	communicates := false
	for f := range fn.Funcs(m) {
		if sdy.GlobalType(f.Op) == nil {
			continue
		}
		p, err := cost.Of(ctx, f)
		if err != nil {
			continue
		}
		replicas, partitions := sdy.DeviceCounts(f)
		fmt.Fprintf(&text, "@%s on %s: %s\n", printable(f.SymbolName()), Counted(replicas*partitions, "device"), kinds(p.Transfers))
		if replicas*partitions == 1 {
			text.WriteString("  the program has no mesh of several devices; give it one with --mesh and --shard\n")
			continue
		}
		fmt.Fprintf(&text, "  each device receives %s, does %s and holds up to %s\n", Bytes(p.Received), flops(p.Flops), Bytes(float64(p.Memory)))
		communicates = communicates || len(p.Transfers) > 0
	}
	if communicates {
		text.WriteString("shardwright explain gives the cause of each collective\n")
	}
	return text.String()
}

// kinds returns such text as "3 all_gather, 1 all_reduce".
func kinds(transfers []cost.Transfer) string {
	if len(transfers) == 0 {
		return "no communication"
	}
	var counts [cost.CollectiveReduce + 1]int
	for _, t := range transfers {
		counts[t.Kind]++
	}
	var parts []string
	for kind, n := range counts {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", cost.Collective(kind)))
		}
	}
	return strings.Join(parts, ", ")
}

// Counted returns such text as "1 device" or "8 devices".
func Counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

// Bytes returns such text as "1.5 MiB".
func Bytes(n float64) string { return scaled(n, 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB") }

func flops(n float64) string {
	return scaled(n, 1000, "flop", "kflop", "Mflop", "Gflop", "Tflop", "Pflop", "Eflop")
}

// scaled rounds n to three digits in the largest unit that it fills.
func scaled(n, step float64, units ...string) string {
	for ; n >= step && len(units) > 1; units = units[1:] {
		n /= step
	}
	if n >= 100 {
		return strconv.FormatFloat(math.Round(n), 'g', 6, 64) + " " + units[0]
	}
	return strconv.FormatFloat(n, 'g', 3, 64) + " " + units[0]
}

// printable keeps a name from the input from driving the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, s)
}
