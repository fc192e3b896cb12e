package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// This file writes the parts of the text that are about other layouts: advice, and the comparison.

func (p *textReport) advice() {
	if p.Advice == nil {
		return
	} else if len(p.Advice) == 0 {
		p.heading("Advice: none of the changes that were tried saves anything.")
		return
	}
	p.heading("Advice, each piece priced on its own")
	for i, a := range p.Advice {
		number := fmt.Sprintf("%*d. ", len(strconv.Itoa(len(p.Advice))), i+1)
		indent := strings.Repeat(" ", len(number))
		p.wrap(number, a.Text+" "+savings(a.Saving, p.Totals))
		for _, step := range steps(a.Change) {
			p.WriteString(indent + "  " + printable(step) + "\n") // unwrapped, to be pasted
		}
	}
}

// steps lists what to type, or to do, to make a change.
func steps(c spmd.Change) (list []string) {
	for _, flag := range c.Shard {
		quoted, err := syntax.Quote(flag, syntax.LangBash)
		if err != nil { // it holds a byte that no shell takes
			quoted = strconv.Quote(flag)
		}
		list = append(list, "--shard "+quoted)
	}
	if c.Delete != nil {
		list = append(list, "delete the constraint"+at(*c.Delete))
	}
	return list
}

// savings says what a change saves, and what it costs.
func savings(saving spmd.Figures, now spmd.Totals) string {
	var saves, adds []string
	for _, figure := range []struct {
		saved, now float64
		format     func(float64) string
		noun       string
	}{
		{saving.Seconds, now.Seconds, cost.FormatSeconds, ""},
		{saving.Bytes, now.Bytes, cost.FormatBytes, " received"},
		{saving.Flops, now.Flops, cost.FormatFlops, ""},
		{float64(saving.Memory), float64(now.Memory), cost.FormatBytes, " of memory"},
	} {
		text := figure.format(math.Abs(figure.saved)) + figure.noun
		if figure.now > 0 {
			text += " (" + percent(math.Abs(figure.saved), figure.now) + ")"
		}
		if noise := figure.now / 1000; figure.saved > noise {
			saves = append(saves, text)
		} else if figure.saved < -noise {
			adds = append(adds, text)
		}
	}
	text := "This change saves " + strings.Join(saves, ", ")
	if len(adds) > 0 {
		text += ", and adds " + strings.Join(adds, ", ")
	}
	return text + "."
}

// totalsBeside returns a row for each total: its name, this layout's, the other's and the change.
func totalsBeside(e *spmd.Explanation) (rows [][]string) {
	this, other := e.Totals, e.Against.Totals
	add := func(name string, format func(float64) string, this, other float64) {
		change := ""
		if this > 0 && math.Abs(other/this-1) >= 0.005 {
			change = fmt.Sprintf("%+.0f%%", 100*(other/this-1))
		}
		rows = append(rows, []string{name, format(this), format(other), change})
	}
	if this.Bound != "" {
		add("time", cost.FormatSeconds, this.Seconds, other.Seconds)
		add("computing", cost.FormatSeconds, this.Computing, other.Computing)
		add("communicating", cost.FormatSeconds, this.Communicating, other.Communicating)
	}
	add("received", cost.FormatBytes, this.Bytes, other.Bytes)
	add("compute", cost.FormatFlops, this.Flops, other.Flops)
	add("memory", cost.FormatBytes, float64(this.Memory), float64(other.Memory))
	if answer := map[bool]string{true: "yes", false: "no"}; e.Memory.Fits != nil && e.Against.Fits != nil {
		rows = append(rows, []string{"fits", answer[*e.Memory.Fits], answer[*e.Against.Fits], ""})
	}
	return rows
}

func (p *textReport) comparison(top int) {
	other := p.Against
	if other == nil {
		return
	}
	p.WriteString("\n")
	name := "another layout"
	if other.File != p.File {
		name = other.File
	}
	p.wrap("", "Against "+name+" on "+devices(other.Devices, other.Mesh))
	p.table(append([][]string{{"", ">this", ">other", ""}}, totalsBeside(p.Explanation)...))
	if len(other.Groups) == 0 {
		p.wrap("", "No group differs.")
		return
	}
	amount := func(a spmd.Amount) string {
		if a.Kinds == nil {
			return "-"
		} else if p.timed() {
			return cost.FormatBytes(a.Bytes) + ", " + cost.FormatSeconds(a.Seconds)
		}
		return cost.FormatBytes(a.Bytes)
	}
	rows, shown := [][]string{{">this", ">other", "along", "cause and line"}}, first(other.Groups, top)
	for _, d := range shown {
		rows = append(rows, []string{amount(d.This), amount(d.Other), axesOf(d.Axes), describe(d.Reason, d.Op, d.Place, d.Backward)})
	}
	p.heading("Groups that differ")
	if p.table(rows); len(shown) < len(other.Groups) {
		p.wrap("", fmt.Sprintf("... and %d more", len(other.Groups)-len(shown)))
	}
}
