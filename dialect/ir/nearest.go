package ir

import "iter"

// Nearest returns the candidate that name is most likely a misspelling of, or
// "" if none is close. The order of the candidates does not matter.
func Nearest(name string, candidates iter.Seq[string]) string {
	best, limit := "", min(3, max(1, len(name)/3))
	for c := range candidates {
		if len(c) > len(name)+limit || len(name) > len(c)+limit {
			continue
		}
		if d := editDistance(name, c); d < limit || d == limit && (best == "" || c < best) {
			best, limit = c, d
		}
	}
	return best
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	before, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, above, row = above, row, before
		row[0] = i + 1
		for j := range len(b) {
			d := above[j]
			if a[i] != b[j] {
				d = 1 + min(d, above[j+1], row[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				d = min(d, before[j-1]+1)
			}
			row[j+1] = d
		}
	}
	return row[len(b)]
}
