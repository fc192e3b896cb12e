package lit

import (
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// substitutions maps %s and its like to their values.
type substitutions map[string]string

func newSubstitutions(file, scratch string) substitutions {
	return substitutions{
		"%%": "%",
		"%s": file,
		"%S": filepath.Dir(file),
		"%p": filepath.Dir(file),
		"%t": filepath.Join(scratch, filepath.Base(file)+".tmp"),
		"%T": scratch,
	}
}

var (
	placeholder = regexp.MustCompile(`%[%sSptT]`)
	// In a bare word, braces are quoted as well: lit does not expand {a,b}, and patterns are full of them.
	bareSpecial = regexp.MustCompile(`\\.|[{}]|` + placeholder.String())
	doubleQuote = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
)

func (s substitutions) inText(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return s[name] })
}

// apply substitutes in a command that is already parsed, so that no character of a path can act as syntax.
func (s substitutions) apply(root syntax.Node) {
	var words []*syntax.Word
	syntax.Walk(root, func(node syntax.Node) bool {
		if word, ok := node.(*syntax.Word); ok {
			words = append(words, word)
		}
		return true
	})
	for _, word := range words {
		var parts []syntax.WordPart
		for _, part := range word.Parts {
			switch part := part.(type) {
			case *syntax.Lit:
				parts = append(parts, s.inBareWord(part.Value)...)
				continue
			case *syntax.SglQuoted:
				part.Value = s.inText(part.Value)
			case *syntax.DblQuoted:
				for _, inner := range part.Parts {
					if lit, ok := inner.(*syntax.Lit); ok {
						lit.Value = placeholder.ReplaceAllStringFunc(lit.Value, func(name string) string {
							return doubleQuote.Replace(s[name])
						})
					}
				}
			}
			parts = append(parts, part)
		}
		word.Parts = parts
	}
}

func (s substitutions) inBareWord(word string) []syntax.WordPart {
	var parts []syntax.WordPart
	done := 0
	for _, at := range bareSpecial.FindAllStringIndex(word, -1) {
		special := strings.TrimPrefix(word[at[0]:at[1]], `\`)
		parts = append(parts, &syntax.Lit{Value: word[done:at[0]]}, &syntax.SglQuoted{Value: s.inText(special)})
		done = at[1]
	}
	return append(parts, &syntax.Lit{Value: word[done:]})
}
