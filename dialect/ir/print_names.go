package ir

import (
	"slices"
	"strings"
	"unicode"
)

// names holds the printed names of values and blocks, by id.
type names struct {
	values []valueName
	blocks []int32
	// words[0] is "", for plain numbers, and words[1] is "arg". Each suggested word is
	// followed by its form for a clash, which takes a number.
	words []string

	generic bool
	taken   map[string]int32 // the suggested words that are in scope, with their places
	clashed struct {         // the last of those that was suggested again, as one is for each constant
		word string
		at   int32
	}
}

// A valueName prints as %, a word, a number unless it is negative, and #index for one of a group.
type valueName struct {
	word   int32
	number int32
	group  int32 // how many results share the name; 0 if the value has no name
	index  int32
}

// counters are the next free numbers. Sibling regions start from the same ones.
type counters struct{ value, arg, clash int32 }

// nameValues names what printing op may mention.
func nameValues(op Op, generic bool) *names {
	for !op.Is(Isolated) && op.Parent().Valid() {
		op = op.Parent()
	}
	n := &names{
		values: make([]valueName, op.m.values.n), blocks: make([]int32, op.m.blocks.n),
		words: []string{"", "arg"}, generic: generic, taken: map[string]int32{},
	}
	var c counters
	n.nameResults(op, &c)
	n.nameRegions([]Op{op}, &c)
	return n
}

// nameRegions goes backwards, as MLIR does. That shows only in the generic form,
// where numbers are never reused.
func (n *names) nameRegions(ops []Op, c *counters) {
	for i := len(ops) - 1; i >= 0; i-- {
		for k := ops[i].NumRegions() - 1; k >= 0; k-- {
			outer := *c
			n.nameRegion(ops[i].Region(k), c)
			if !n.generic {
				*c = outer
			}
		}
	}
}

func (n *names) nameRegion(r Region, c *counters) {
	firstWord, suggest := len(n.words), r.Parent().Def().ArgName
	var nested []Op
	for i := range r.NumBlocks() {
		b := r.Block(i)
		n.blocks[b.id] = int32(i)
		for k := range b.NumArgs() {
			word := ""
			if i == 0 && suggest != nil && !n.generic {
				word = suggest(r.Parent(), k)
			}
			if i == 0 && word == "" {
				n.values[b.Arg(k).id] = valueName{word: 1, number: c.arg, group: 1}
				c.arg++
			} else {
				n.values[b.Arg(k).id] = n.fresh(word, c)
			}
		}
		for op := b.First(); op.Valid(); op = op.Next() {
			n.nameResults(op, c)
			if op.NumRegions() > 0 {
				nested = append(nested, op)
			}
		}
	}
	lastWord := len(n.words)
	n.nameRegions(nested, c)
	for i := firstWord; i < lastWord; i += 2 {
		delete(n.taken, n.words[i])
		n.clashed.word = ""
	}
}

// nameResults starts a group at the first result, and at each one with a suggested name.
func (n *names) nameResults(op Op, c *counters) {
	results, suggest := op.data().results, op.Def().ResultName
	if results.n == 1 && suggest == nil { // as nearly always
		n.values[results.first] = n.fresh("", c)
		return
	}
	var head *valueName
	for i := range int(results.n) {
		name, word := &n.values[results.at(i)], ""
		if suggest != nil && !n.generic {
			word = suggest(op, i)
		}
		if head == nil || word != "" {
			*name, head = n.fresh(word, c), name
			continue
		}
		head.group++
		*name = *head
		name.index = head.group - 1
	}
}

func (n *names) fresh(word string, c *counters) valueName {
	if word == "" {
		c.value++
		return valueName{number: c.value - 1, group: 1}
	}
	if word == n.clashed.word {
		c.clash++
		return valueName{word: n.clashed.at + 1, number: c.clash - 1, group: 1}
	}
	given := word
	if stem := strings.TrimRightFunc(word, unicode.IsDigit); stem != word && strings.HasSuffix(stem, "_") {
		word += "_" // or it could be what a clash makes of another word
	}
	if at, taken := n.taken[word]; taken {
		n.clashed.word, n.clashed.at = given, at
		return n.fresh(given, c)
	}
	at := int32(len(n.words))
	n.taken[word], n.words = at, append(n.words, word, word+"_")
	return valueName{word: at, number: -1, group: 1}
}

func (p *Printer) baseName(name valueName) {
	buf := append(p.buf, '%')
	if name.word != 0 {
		buf = append(buf, p.names.words[name.word]...)
	}
	if name.number >= 0 {
		// Names are most of what is left to print, and strconv would copy each.
		first := len(buf)
		for n := uint32(name.number); n > 0 || len(buf) == first; n /= 10 {
			buf = append(buf, '0'+byte(n%10))
		}
		slices.Reverse(buf[first:])
	}
	p.buf = buf
}

// Value writes the name of v.
func (p *Printer) Value(v Value) *Printer {
	name, start := p.names.values[v.id], len(p.buf)
	if name.group == 0 {
		p.Text("<<unknown value>>")
	} else if p.baseName(name); name.group > 1 {
		p.Text("#").Int(int64(name.index))
	}
	if p.recording {
		p.mentions = append(p.mentions, mention{start, len(p.buf), v})
	}
	return p
}

// Successor writes the name of b.
func (p *Printer) Successor(b Block) *Printer { return p.Text("^bb").Int(int64(p.names.blocks[b.id])) }

func (p *Printer) resultNames(op Op) {
	results := op.data().results
	for i := 0; i < int(results.n); {
		name := p.names.values[results.at(i)]
		p.Comma(i).baseName(name)
		if name.group > 1 {
			p.Text(":").Int(int64(name.group))
		}
		i += int(name.group)
	}
	if results.n > 0 {
		p.Text(" = ")
	}
}
