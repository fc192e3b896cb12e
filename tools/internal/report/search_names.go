package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/sdy/spmd"
)

// A portRow stands for the ports whose names take any one choice for each part.
type portRow struct {
	parts     [][]string
	typ, spec string
}

// namePart cuts state['layers'][3].w into its root, keys and numbers, and what lies between them.
var namePart = regexp.MustCompile(`'[\w/]*[^\d'\W]'|\d+|[^\d'\[\].]+|.`)

// specs lists ports, with one row for those of one type and sharding whose names differ in one part, or in several independently.
func specs(w io.Writer, title string, ports []spmd.SearchPort) {
	var rows []portRow
	longest := 0
	for _, p := range ports {
		row := portRow{typ: strings.TrimSuffix(strings.TrimPrefix(p.Type, "tensor<"), ">"), spec: partitionSpec(p.Spec)}
		for _, part := range namePart.FindAllString(p.Name, -1) {
			row.parts = append(row.parts, []string{part})
		}
		rows, longest = append(rows, row), max(longest, len(row.parts))
	}
	// Numbers go first, so that layers are folded before anything else is.
	for _, numbers := range []bool{true, false} {
		for at := 1; at < longest; at++ {
			rows = mergeRows(rows, at, numbers)
		}
	}
	fmt.Fprintf(w, "%s\ttype\tsharding\n", title)
	for _, row := range rows {
		var name strings.Builder
		for _, choices := range row.parts {
			name.WriteString(shortened(choiceText(choices), len(choices)))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\n", printable(name.String()), printable(row.typ), printable(row.spec))
	}
}

func isNumber(part string) bool { return '0' <= part[0] && part[0] <= '9' }

// mergeRows joins the rows that differ only in one part, which is a number or is not.
func mergeRows(rows []portRow, at int, numbers bool) (merged []portRow) {
	index := map[string]int{}
	for _, row := range rows {
		if at < len(row.parts) && isNumber(row.parts[at][0]) == numbers {
			key := fmt.Sprintf("%q %q %s %s", row.parts[:at], row.parts[at+1:], row.typ, row.spec)
			if i, ok := index[key]; ok {
				merged[i].parts[at] = append(merged[i].parts[at], row.parts[at]...)
				continue
			}
			index[key] = len(merged)
		}
		merged = append(merged, row)
	}
	return merged
}

// choiceText returns such text as 0-3,7 or {'m','v'}.
func choiceText(choices []string) string {
	if len(choices) == 1 {
		return choices[0]
	} else if !isNumber(choices[0]) {
		return "{" + strings.Join(choices, ",") + "}"
	}
	var values []int
	for _, text := range choices {
		n, _ := strconv.Atoi(text)
		values = append(values, n)
	}
	slices.Sort(values)
	var runs []string
	for values = slices.Compact(values); len(values) > 0; {
		n := 1
		for n < len(values) && values[n] == values[0]+n {
			n++
		}
		if runs = append(runs, strconv.Itoa(values[0])); n > 1 {
			runs[len(runs)-1] += "-" + strconv.Itoa(values[n-1])
		}
		values = values[n:]
	}
	return strings.Join(runs, ",")
}

// partitionSpec returns such text as P('x', None, ('y', 'z')).
func partitionSpec(dims [][]string) string {
	var parts []string
	for _, axes := range dims {
		switch list := "'" + strings.Join(axes, "', '") + "'"; len(axes) {
		case 0:
			parts = append(parts, "None")
		case 1:
			parts = append(parts, list)
		default:
			parts = append(parts, "("+list+")")
		}
	}
	return "P(" + strings.Join(parts, ", ") + ")"
}

// shortened cuts a long list of n choices after a comma. The JSON has them all.
func shortened(list string, n int) string {
	const longest = 40
	if at := strings.LastIndexByte(list[:min(len(list), longest)], ','); len(list) > longest && n > 1 && at > 0 {
		return fmt.Sprintf("%s,... (%d in all)", list[:at], n)
	}
	return list
}
