package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// Text writes e in lines of at most width columns. It lists the top costliest groups, or all for 0.
func Text(w io.Writer, e *spmd.Explanation, top, width int) error {
	p := &textReport{page{width: width}, e}
	title := fmt.Sprintf("@%s on %s", e.Function, devices(e.Devices, e.Mesh))
	if len(e.Collectives) == 0 {
		p.wrap("", title+": no communication")
	} else {
		p.wrap("", fmt.Sprintf("%s: %s, %s received per device", title, Counted(int64(len(e.Collectives)), "collective"), cost.FormatBytes(e.Totals.Bytes)))
	}
	p.totals()
	shown := p.groups(top)
	p.comparison(top)
	p.advice()
	p.causes(shown)
	if len(e.Collectives) > 0 {
		p.WriteString("\n")
		p.shares("Received by axis:  ", e.Totals.ByAxes)
		p.shares("Received by cause: ", e.Totals.ByReason)
	}
	p.memory()
	p.replicated()
	p.WriteString("\n")
	for _, note := range e.Notes {
		p.wrap("note: ", note)
	}
	if e.Advice == nil && e.Devices > 1 {
		p.wrap("note: ", "Advice needs more plans, so only --advice and --html compute it.")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

type textReport struct {
	page
	*spmd.Explanation
}

func devices(n int64, mesh string) string {
	if mesh == "" {
		return Counted(n, "device")
	}
	return Counted(n, "device") + " (" + mesh + ")"
}

func size(bytes int64) string { return cost.FormatBytes(float64(bytes)) }

func (p *textReport) timed() bool { return p.Totals.Bound != "" }

func (p *textReport) totals() {
	t := p.Totals
	if p.timed() {
		p.wrap("  time     ", fmt.Sprintf("%s on %s, bound by %s (%s computing, %s communicating)", cost.FormatSeconds(t.Seconds),
			cmp.Or(p.Machine, "the machine"), t.Bound, cost.FormatSeconds(t.Computing), cost.FormatSeconds(t.Communicating)))
	} else {
		p.wrap("  time     ", "needs --machine")
	}
	verdict := ""
	if fits := p.Memory.Fits; fits != nil && *fits {
		verdict = "; it fits in " + size(p.Memory.Limit)
	} else if fits != nil {
		verdict = "; it does not fit in " + size(p.Memory.Limit)
	}
	p.wrap("  memory   ", fmt.Sprintf("%s at its peak, against %s unsharded%s", size(t.Memory), size(t.UnshardedMemory), verdict))
	p.wrap("  compute  ", cost.FormatFlops(t.Flops))
	const shown = 3
	var unknown []string
	for _, loop := range p.UnknownLoops[:min(len(p.UnknownLoops), shown)] {
		unknown = append(unknown, "the trip count of the loop"+at(loop))
	}
	for _, op := range p.Unpriced[:min(len(p.Unpriced), shown)] {
		unknown = append(unknown, "the cost of "+op.Op+at(op.Place))
	}
	if rest := len(p.UnknownLoops) + len(p.Unpriced) - len(unknown); rest > 0 {
		unknown = append(unknown, fmt.Sprint(rest, " more, which --json lists"))
	}
	if len(unknown) > 0 {
		p.wrap("  unknown  ", strings.Join(unknown, "; "))
	}
}

// groups writes a row for each of the costliest groups, and returns those.
func (p *textReport) groups(top int) []spmd.Group {
	shown := first(p.Groups, top)
	if len(shown) == 0 {
		return nil
	}
	rows := [][]string{{">", ">received", ">", ">time", ">count", "collective", "along", "cause and line"}}
	for i, g := range shown {
		count := fmt.Sprintf("%.0f", g.Count)
		if !g.TripCountKnown {
			count += "+"
		}
		rows = append(rows, []string{
			fmt.Sprint(i+1, "."), cost.FormatBytes(g.Bytes), percent(g.Bytes, p.Totals.Bytes), cost.FormatSeconds(g.Seconds),
			count, kindsOf(g.Kinds), axesOf(g.Axes), describe(g.Reason, g.Op, g.Place, g.Backward),
		})
	}
	if !p.timed() {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 3, 4)
		}
	}
	p.WriteString("\n")
	p.table(rows)
	if rest := p.Groups[len(shown):]; len(rest) > 0 {
		var bytes float64
		for _, g := range rest {
			bytes += g.Bytes
		}
		p.wrap("", fmt.Sprintf("... and %d more, with %s (%s); --top 0 lists all groups", len(rest), cost.FormatBytes(bytes), percent(bytes, p.Totals.Bytes)))
	}
	return shown
}

// first returns the first n of a list, or all for 0.
func first[T any](list []T, n int) []T { return list[:min(cmp.Or(n, len(list)), len(list))] }

func kindsOf(kinds []string) string {
	if len(kinds) > 1 {
		return kinds[0] + ",..."
	}
	return kinds[0]
}

func axesOf(axes []string) string { return cmp.Or(strings.Join(axes, "+"), "none") }

// describe returns such text as "partial train.py:12 backward".
func describe(reason spmd.Reason, op string, place spmd.Place, backward bool) string {
	text := string(reason) + " " + where(place)
	if place.Source == "" {
		text = string(reason) + " " + op[strings.IndexByte(op, '.')+1:] + " " + where(place)
	}
	if backward {
		text += " backward"
	}
	return text
}

// causes says why the costliest collective of each group is there.
func (p *textReport) causes(groups []spmd.Group) {
	if len(groups) > 0 {
		p.heading("Causes")
	}
	for i, g := range groups {
		c := p.Collectives[g.Collectives[0]]
		number := fmt.Sprintf("%*d. ", len(strconv.Itoa(len(groups))), i+1)
		each := trips(c)
		if len(g.Collectives) > 1 {
			each += fmt.Sprintf(", and %d more", len(g.Collectives)-1)
		}
		p.wrap(number, g.Op+at(g.Place)+": "+each)
		p.wrap(strings.Repeat(" ", len(number)), c.Cause.Text)
	}
}

func trips(c spmd.Collective) string {
	text := fmt.Sprintf("%.0f trips of %s", c.TripCount, cost.FormatBytes(c.BytesPerRun))
	if !c.TripCountKnown {
		text = cost.FormatBytes(c.BytesPerRun) + " on each of an unknown number of trips"
	} else if c.TripCount == 1 {
		text = cost.FormatBytes(c.BytesPerRun)
	}
	if c.Conditional {
		text += ", in a branch"
	}
	if c.Conditional && c.Bytes == 0 {
		text += " that is not the costliest"
	}
	return text
}

// at returns such text as " at train.py:12 (input line 40)".
func at(place spmd.Place) (text string) {
	if place.Source == "" && place.Line != 0 {
		return fmt.Sprint(" on input line ", place.Line)
	} else if place.Source == "" {
		return ""
	}
	if text = " at " + place.Source; place.Caller != "" {
		text += ", called from " + place.Caller
	}
	if place.Line != 0 {
		text += fmt.Sprintf(" (input line %d)", place.Line)
	}
	return text
}

// where is a short form of a place, such as "train.py:12" or "line 40".
func where(place spmd.Place) string {
	base := func(source string) string { return source[strings.LastIndexAny(source, `/\`)+1:] }
	switch {
	case place.Caller != "":
		return base(place.Source) + " from " + base(place.Caller)
	case place.Source == "" && place.Line != 0:
		return fmt.Sprint("line ", place.Line)
	}
	return base(place.Source)
}

func percent(part, total float64) string {
	if part > 0 && part < total/200 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*part/cmp.Or(total, 1))
}

func (p *textReport) shares(title string, shares []spmd.Share) {
	var parts []string
	for _, s := range shares {
		parts = append(parts, s.Name+" "+cost.FormatBytes(s.Bytes))
	}
	p.wrap(title, strings.Join(parts, ", "))
}

// memory lists each kind of buffer at the peak, with the largest of it.
func (p *textReport) memory() {
	const listed = 2
	m := p.Memory
	if len(m.ByKind) == 0 {
		return
	}
	pass := ""
	if m.Backward {
		pass = ", in the backward pass"
	}
	p.WriteString("\n")
	p.wrap("", "Memory at its peak, during "+m.Op+at(m.Place)+pass)
	for _, kind := range m.ByKind {
		p.wrap(fmt.Sprintf("  %9s %4s  ", size(kind.Bytes), percent(float64(kind.Bytes), float64(p.Totals.Memory))), string(kind.Kind))
		live := slices.DeleteFunc(slices.Clone(m.Live), func(h spmd.Holding) bool { return h.Kind != kind.Kind || h.Bytes < p.Totals.Memory/100 })
		for _, h := range first(live, listed) {
			name := strings.TrimPrefix(h.Name, "stablehlo.")
			if h.Count > 1 {
				name = fmt.Sprint(h.Count, " x ", name)
			}
			if h.Source != "" {
				name += " at " + where(h.Place)
			}
			p.wrap(fmt.Sprintf("%18s%9s  ", "", size(h.Bytes)), name)
		}
	}
}

func (p *textReport) replicated() {
	const shown = 3
	if len(p.Replicated) > 0 {
		p.heading("Large tensors left replicated")
	}
	for _, r := range first(p.Replicated, shown) {
		p.wrap(fmt.Sprintf("  %9s  ", size(r.Bytes)), strings.TrimSuffix(r.Tensor+", "+r.Name+", "+where(r.Place), ", "))
	}
	if len(p.Replicated) > shown {
		p.wrap("  ", "... and more, which --json and --html list")
	}
}
