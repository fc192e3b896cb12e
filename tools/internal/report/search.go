package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// Search writes what a search has found.
func Search(w io.Writer, r *spmd.SearchResult) error {
	var text bytes.Buffer
	devices, levels := int64(1), false
	for _, a := range r.Mesh {
		devices, levels = devices*a.Size, levels || a.Link > 0
	}
	fmt.Fprintf(&text, "@%s on %s of %s, within %s each\n\nmesh: %s", printable(r.Function), Counted(devices, "device"),
		printable(cmp.Or(r.Machine, "the machine")), cost.FormatBytes(float64(r.DeviceMemory)), meshOf(r.Layout))
	for _, a := range r.Mesh {
		if levels && a.Link == 0 {
			fmt.Fprintf(&text, "; %s lies on the fast links", printable(a.Name))
		}
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\n\n")
	specs(table, "argument", r.Arguments)
	if untied := slices.DeleteFunc(slices.Clone(r.Results), func(p spmd.SearchPort) bool { return p.Tied != nil }); len(untied) > 0 {
		fmt.Fprintln(table)
		specs(table, "result", untied)
		if len(untied) < len(r.Results) {
			fmt.Fprint(table, "The other results are sharded as the arguments that they replace.\n")
		}
	} else if len(r.Results) > 0 {
		fmt.Fprint(table, "The results are sharded as the arguments that they replace.\n")
	}
	fmt.Fprint(table, "\nlayout\tstep\tcomputing\tcommunicating\tmemory\n")
	row := func(name string, f *spmd.SearchFigures) {
		if f == nil {
			return
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s", name, cost.FormatSeconds(f.Seconds), cost.FormatSeconds(f.Computing), cost.FormatSeconds(f.Communicating), cost.FormatBytes(float64(f.Memory)))
		if !f.Fits {
			fmt.Fprint(table, " (does not fit)")
		}
		fmt.Fprintln(table)
	}
	row("found", &r.Figures)
	row("the input's own", r.Own)
	row("data parallel", r.DataParallel)
	for _, l := range r.Alternatives {
		row("leaner, on "+meshOf(l), &l.Figures)
	}
	fmt.Fprintf(table, "\nThe solver's lower bound on this mesh is %s. The program needs %s.\n", cost.FormatSeconds(r.LowerBound), Counted(int64(r.Constraints), "more constraint"))
	if len(r.Alternatives) > 0 {
		fmt.Fprint(table, "To take a leaner layout, search again with its memory as --device-memory.\n")
	}
	for _, note := range r.Notes {
		fmt.Fprintln(table, printable(note))
	}
	table.Flush()
	_, err := w.Write(text.Bytes())
	return err
}

func meshOf(l spmd.SearchLayout) string {
	var axes []string
	for _, a := range l.Mesh {
		axes = append(axes, fmt.Sprint(printable(a.Name), "=", a.Size))
	}
	return strings.Join(axes, ",")
}
