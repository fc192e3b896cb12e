package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A page is text that is being laid out.
type page struct {
	strings.Builder
	width int
}

func (p *page) heading(text string) { p.WriteString("\n" + text + "\n") }

// table writes rows in columns, of which the last wraps. The first row has the titles, and one that starts with > aligns its column right.
func (p *page) table(rows [][]string) {
	const widest, narrowest = 24, 16
	last := len(rows[0]) - 1
	widths, right := make([]int, last), make([]bool, last)
	for i := range widths {
		rows[0][i], right[i] = strings.CutPrefix(rows[0][i], ">")
		for _, row := range rows {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(row[i]), widest))
		}
	}
	for _, row := range rows {
		var lead string
		for i, width := range widths {
			if !right[i] {
				width = -width
			}
			lead += fmt.Sprintf("%*s ", width, printable(row[i]))
		}
		if utf8.RuneCountInString(lead)+1+narrowest <= p.width && row[last] != "" {
			p.wrap(lead+" ", row[last])
		} else if p.WriteString(strings.TrimRight(lead, " ") + "\n"); row[last] != "" {
			p.wrap("    ", row[last])
		}
	}
}

// wrap writes text after lead, and indents the lines that follow to match.
func (p *page) wrap(lead, text string) {
	indent := utf8.RuneCountInString(lead)
	room, used := p.width-indent, 0
	p.WriteString(lead)
	for _, word := range words(printable(text), room) {
		n := utf8.RuneCountInString(word)
		if used > 0 && used+1+n > room {
			p.WriteString("\n" + strings.Repeat(" ", indent))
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

var unit = regexp.MustCompile(`^(B|.iB|[num]?s|.?flop)\W*$`)

// words splits text at spaces, but keeps a sharding in brackets, and a number with its unit, together
// where they fit in room. A longer word, most likely a path, keeps its end.
func words(text string, room int) (list []string) {
	open := false
	for word := range strings.FieldsSeq(text) {
		if runes := []rune(word); len(runes) > room {
			word = "..." + string(runes[len(runes)-room+3:])
		}
		if (open || len(list) > 0 && len(word) < 8 && unit.MatchString(word)) && len(list[len(list)-1])+1+len(word) <= room {
			list[len(list)-1] += " " + word
		} else {
			list = append(list, word)
		}
		last := list[len(list)-1]
		open = strings.Count(last, "[") > strings.Count(last, "]")
	}
	return list
}
