// Package report shows what a partitioned program costs: in a few lines, as text
// for a terminal, and as a page.
package report

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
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
		p, err := spmd.PriceOf(ctx, f, spmd.Options{})
		if err != nil {
			continue
		}
		replicas, partitions := sdy.DeviceCounts(f)
		fmt.Fprintf(&text, "@%s on %s: %s\n", printable(f.SymbolName()), Counted(replicas*partitions, "device"), kinds(p.Collectives))
		if replicas*partitions == 1 {
			text.WriteString("  the program has no mesh of several devices; give it one with --mesh and --shard\n")
			continue
		}
		fmt.Fprintf(&text, "  each device receives %s, does %s and holds up to %s\n", cost.FormatBytes(p.Bytes), cost.FormatFlops(p.Flops), cost.FormatBytes(float64(p.Memory)))
		communicates = communicates || len(p.Collectives) > 0
	}
	if communicates {
		text.WriteString("shardwright explain gives the cause of each collective\n")
	}
	return text.String()
}

// kinds returns such text as "3 all_gather, 1 all_reduce".
func kinds(collectives []string) string {
	if len(collectives) == 0 {
		return "no communication"
	}
	counts := map[string]int{}
	for _, kind := range collectives {
		counts[kind]++
	}
	var parts []string
	for _, kind := range slices.Compact(slices.Clone(collectives)) {
		parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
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

// printable keeps a name from the input from driving the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, s)
}
