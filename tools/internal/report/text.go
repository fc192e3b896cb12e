package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// Text writes e in lines of at most width columns. It lists the top costliest collectives, or all for 0.
func Text(w io.Writer, e *spmd.Explanation, top, width int) error {
	p := &page{width: width}
	title := fmt.Sprintf("@%s on %s", e.Function, Counted(e.Devices, "device"))
	if e.Mesh != "" {
		title += " (" + e.Mesh + ")"
	}
	if len(e.Collectives) == 0 {
		p.wrap("", title+": no communication")
	} else {
		p.wrap("", fmt.Sprintf("%s: %s, %s received per device", title, Counted(int64(len(e.Collectives)), "collective"), cost.FormatBytes(e.Totals.Bytes)))
	}
	p.collectives(e, min(cmp.Or(top, len(e.Collectives)), len(e.Collectives)))
	p.shares("Received by axis", e.Totals.ByAxes, e.Totals.Bytes)
	p.shares("Received by cause", e.Totals.ByReason, e.Totals.Bytes)
	p.heading("Per device")
	p.wrap("  memory   ", fmt.Sprintf("%s at its peak, against %s unsharded", cost.FormatBytes(float64(e.Totals.Memory)), cost.FormatBytes(float64(e.Totals.UnshardedMemory))))
	p.wrap("  compute  ", cost.FormatFlops(e.Totals.Flops))
	p.replicated(e)
	p.WriteString("\n")
	for _, note := range e.Notes {
		p.wrap("note: ", note)
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// A page is text that is being laid out.
type page struct {
	strings.Builder
	width int
}

func (p *page) heading(text string) { p.WriteString("\n" + text + "\n") }

func (p *page) collectives(e *spmd.Explanation, shown int) {
	for i, c := range e.Collectives[:shown] {
		number := fmt.Sprintf("%*d. ", len(strconv.Itoa(shown)), i+1)
		indent := strings.Repeat(" ", len(number))
		p.WriteString("\n")
		p.wrap(number, fmt.Sprintf("%s along %s: %s (%s), %s", c.Kind, cmp.Or(strings.Join(c.Axes, "+"), "no axis"),
			cost.FormatBytes(c.Bytes), percent(c.Bytes, e.Totals.Bytes), trips(c)))
		p.wrap(indent, c.Op+at(c.Place))
		p.wrap(indent, c.Cause.Text)
	}
	if rest := e.Collectives[shown:]; len(rest) > 0 {
		var bytes float64
		for _, c := range rest {
			bytes += c.Bytes
		}
		p.WriteString("\n")
		p.wrap("", fmt.Sprintf("... and %d more, with %s (%s); --top 0 lists them all", len(rest), cost.FormatBytes(bytes), percent(bytes, e.Totals.Bytes)))
	}
}

func trips(c spmd.Collective) string {
	text := fmt.Sprintf("%.0f trips of %s", c.TripCount, cost.FormatBytes(c.BytesPerRun))
	if !c.TripCountKnown {
		text = cost.FormatBytes(c.BytesPerRun) + " on each of an unknown number of trips"
	} else if c.TripCount == 1 {
		text = "once"
	}
	if c.Conditional {
		text += ", in a branch"
	}
	if c.Conditional && c.Bytes == 0 {
		text += " that is not the costliest (" + cost.FormatBytes(c.BytesPerRun) + " if taken)"
	}
	return text
}

// at returns such text as " at train.py:12 (input line 40)".
func at(place spmd.Place) string {
	switch {
	case place.Source != "" && place.Line != 0:
		return fmt.Sprintf(" at %s (input line %d)", place.Source, place.Line)
	case place.Source != "":
		return " at " + place.Source
	case place.Line != 0:
		return fmt.Sprint(" on input line ", place.Line)
	}
	return ""
}

func percent(part, total float64) string {
	if part > 0 && part < total/200 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*part/cmp.Or(total, 1))
}

func (p *page) shares(title string, shares []spmd.Share, total float64) {
	if len(shares) > 0 {
		p.heading(title)
	}
	for _, s := range shares {
		p.wrap(fmt.Sprintf("  %9s %4s  ", cost.FormatBytes(s.Bytes), percent(s.Bytes, total)), s.Name+", in "+Counted(int64(s.Collectives), "collective"))
	}
}

func (p *page) replicated(e *spmd.Explanation) {
	const shown = 5
	if len(e.Replicated) > 0 {
		p.heading("Large tensors left replicated")
	}
	for _, r := range e.Replicated[:min(len(e.Replicated), shown)] {
		p.wrap(fmt.Sprintf("  %9s  ", cost.FormatBytes(float64(r.Bytes))), r.Tensor+", "+r.Name+at(r.Place))
	}
	if len(e.Replicated) > shown {
		p.wrap("  ", "... and more, which --json and --html list")
	}
}

// wrap writes text after lead, and indents the lines that follow to match.
func (p *page) wrap(lead, text string) {
	room, used := p.width-len(lead), 0
	p.WriteString(lead)
	for _, word := range words(printable(text), room) {
		n := utf8.RuneCountInString(word)
		if used > 0 && used+1+n > room {
			p.WriteString("\n" + strings.Repeat(" ", len(lead)))
			used = 0
		} else if used > 0 {
			p.WriteString(" ")
			used++
		}
		p.WriteString(word)
		used += n
	}
	p.WriteString("\n")
}

// words splits text at spaces, but keeps a sharding in brackets together where it fits
// in room. A longer word, most likely a path, keeps its end.
func words(text string, room int) (list []string) {
	open := false
	for word := range strings.FieldsSeq(text) {
		if runes := []rune(word); len(runes) > room {
			word = "..." + string(runes[len(runes)-room+3:])
		}
		if open && len(list[len(list)-1])+1+len(word) <= room {
			list[len(list)-1] += " " + word
		} else {
			list = append(list, word)
		}
		last := list[len(list)-1]
		open = strings.Count(last, "[") > strings.Count(last, "]")
	}
	return list
}
