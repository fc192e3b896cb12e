package filecheck

import (
	"regexp"
	"slices"
	"strings"
)

// commentHead captures the first word of a comment, a modifier, and a colon with the blanks before it.
var commentHead = regexp.MustCompile(`(?:^|//+|[#;])[ \t]*([A-Za-z][\w-]*)(\{\w*\})?([ \t]*:)?`)

const maxWarnings = 20

// warnNearMiss warns if line, which holds no directive, opens a comment with something like one.
func (p *parser) warnNearMiss(buf *buffer, offset int, line string) {
	if len(p.warnings) >= maxWarnings {
		return
	}
	for _, at := range commentHead.FindAllStringSubmatchIndex(line, 2) {
		word, colon := line[at[2]:at[3]], at[6] >= 0
		meant := p.intended(word, colon, buf.text)
		if meant == "" || !colon && meant == word && slices.Contains(p.opts.Prefixes, word) && isProse(line[at[1]:]) {
			continue
		}
		if at[4] >= 0 {
			meant += "{LITERAL}"
		}
		p.warnings = append(p.warnings, buf.diagnostic("warning", offset+at[2],
			"'%s' is not a directive, so this line checks nothing; did you mean '%s:'?", line[at[2]:at[1]], meant))
		return
	}
}

// isProse tells "CHECK lines below pin the order" from a pattern that lost its colon.
func isProse(s string) bool {
	return len(strings.Fields(s)) > 1 && !strings.ContainsAny(s, "%=@{[<")
}

// intended returns the directive that word is probably meant to be, or "".
func (p *parser) intended(word string, colon bool, file string) string {
	if !colon {
		for _, prefix := range p.opts.Prefixes {
			if suffix, ok := strings.CutPrefix(word, prefix); ok {
				if _, ok := kindOf(suffix); ok {
					return word
				}
			}
		}
		return ""
	}
	best, least := "", 3
	upper := strings.ToUpper(word)
	for _, prefix := range p.opts.Prefixes {
		for _, suffix := range append(suffixes[:], "-COUNT") {
			name := prefix + suffix
			if len(word) > len(name)+2 || word != upper && suffix == "" {
				continue // "Check:" opens many a sentence
			}
			d := editDistance(upper, strings.ToUpper(name))
			if d < least && d <= len(name)/5 {
				best, least = name, d
			}
		}
	}
	if best == "" || least > 0 && isOtherPrefix(word, p.opts.Prefixes, file) {
		return ""
	}
	if strings.HasSuffix(best, "-COUNT") {
		best += "-n"
	}
	return best
}

var prefixFlag = regexp.MustCompile(`-check-prefix(?:es)?[= ]["']?([\w,-]+)`)

// isOtherPrefix reports whether word is a directive for another of the file's RUN lines.
func isOtherPrefix(word string, active []string, file string) bool {
	others := []string{"CHECK"}
	for _, flag := range prefixFlag.FindAllStringSubmatch(file, -1) {
		others = append(others, strings.Split(flag[1], ",")...)
	}
	return slices.ContainsFunc(others, func(prefix string) bool {
		suffix, ok := strings.CutPrefix(word, prefix)
		_, known := kindOf(suffix)
		return ok && known && !slices.Contains(active, prefix)
	})
}

// editDistance counts the insertions, deletions, replacements and swaps of neighbours from a to b.
func editDistance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, row[j]+1, old[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// nearestLine returns the offset of the line of r that shares the most with
// the fixed text of a pattern, if any shares enough to be worth showing.
func nearestLine(text string, r region, fixed []string) (int, bool) {
	const gram, maxLines = 3, 4096
	var grams []string
	for _, s := range fixed {
		for i := 0; i+gram <= len(s) && len(grams) < 1024; i++ {
			grams = append(grams, s[i:i+gram])
		}
	}
	best, bestScore := 0, len(grams)/3
	found, offset, lines := false, r.start, 0
	for line := range strings.Lines(text[r.start:r.end]) {
		score := 0
		for _, g := range grams {
			if strings.Contains(line, g) {
				score++
			}
		}
		if score > bestScore {
			best, bestScore, found = offset+span(line, isBlank), score, true
		}
		offset += len(line)
		if lines++; lines == maxLines {
			break
		}
	}
	return best, found
}
