package sdy

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Factors are named i to z, and then z_1, z_2 and so on.
const (
	factorLetters = "ijklmnopqrstuvwxyz"
	lastLetter    = len(factorLetters) - 1
)

func factorName(f int) string {
	if 0 <= f && f <= lastLetter {
		return factorLetters[f : f+1]
	}
	return "z_" + strconv.Itoa(f-lastLetter)
}

// factorSets lists, in the order of the syntax, the sets that follow the sizes.
// The one without a kind holds the blocked factors.
var factorSets = [...]factorSet{
	{"reduction", Reduce}, {"need_replication", NeedReplication}, {"permutation", Permute}, {"blocked_propagation", PassThrough},
}

type factorSet struct {
	keyword string
	kind    FactorKind
}

func (s factorSet) has(f Factor) bool {
	if s.kind == PassThrough {
		return f.Blocked
	}
	return f.Kind == s.kind
}

func printDimFactors(p *ir.Printer, factors []int) {
	for _, f := range factors {
		p.Text(factorName(f))
	}
}

func printTensorFactors(p *ir.Printer, dims [][]int) { printList(p, "[", dims, "]", printDimFactors) }

// Print implements [ir.Attr].
func (r *OpShardingRule) Print(p *ir.Printer) {
	printList(p, "#sdy.op_sharding_rule<(", r.spec.Operands, ")", printTensorFactors)
	printList(p, "->(", r.spec.Results, ")", printTensorFactors)
	if len(r.spec.Factors) > 0 {
		p.Text(" {")
		for i, f := range r.spec.Factors {
			p.Comma(i).Text(factorName(i)).Text("=").Int(f.Size)
		}
		p.Text("}")
	}
	for _, set := range factorSets {
		if !slices.ContainsFunc(r.spec.Factors, set.has) {
			continue
		}
		p.Text(" ").Text(set.keyword).Text("={")
		n := 0
		for i, f := range r.spec.Factors {
			if set.has(f) {
				p.Comma(n).Text(factorName(i))
				n++
			}
		}
		p.Text("}")
	}
	if r.spec.Custom {
		p.Text(", custom")
	}
	p.Text(">")
}

// parseDimFactors reads factor names that are run together, as in ijz_1.
func parseDimFactors(p *ir.Parser) []int {
	var factors []int
	pos, word := p.Pos(), p.Keyword()
	for rest := word; rest != ""; {
		f := strings.IndexByte(factorLetters, rest[0])
		if numbered, ok := strings.CutPrefix(rest, "z_"); ok {
			rest = strings.TrimLeft(numbered, "0123456789")
			n, ok := parseDecimal(numbered[:len(numbered)-len(rest)])
			if f += int(n); !ok || n == 0 || n > math.MaxInt32/2 {
				f = -1
			}
		} else {
			rest = rest[1:]
		}
		if f < 0 {
			p.FailAt(pos, "%s does not name factors, which are i, j, ..., z and then z_1, z_2, ...", word)
		}
		factors = append(factors, f)
	}
	return factors
}

func parseTensorFactors(p *ir.Parser) [][]int { return parseList(p, "[", "]", parseDimFactors) }

func parseRule(p *ir.Parser) *OpShardingRule {
	spec := RuleSpec{Operands: parseList(p, "(", ")", parseTensorFactors)}
	p.Expect("->")
	spec.Results = parseList(p, "(", ")", parseTensorFactors)
	if p.Peek("{") {
		p.List("{", "}", func() {
			if name := factorName(len(spec.Factors)); !p.Accept(name) {
				p.Expected("factor " + name + ", as sizes are listed in order")
			}
			p.Expect("=")
			spec.Factors = append(spec.Factors, Factor{Size: p.Int()})
		})
	}
	for _, set := range factorSets {
		if p.Accept(set.keyword) {
			p.Expect("=")
			set.parse(p, spec.Factors)
		}
	}
	if spec.Custom = p.Accept(","); spec.Custom {
		p.Expect("custom")
	}
	return NewOpShardingRule(p.Context(), spec)
}

// parse reads {i, k}, and puts those of factors in s.
func (s factorSet) parse(p *ir.Parser, factors []Factor) {
	last := -1
	p.List("{", "}", func() {
		pos, named := p.Pos(), parseDimFactors(p)
		switch f := named[0]; {
		case len(named) > 1:
			p.FailAt(pos, "the factors of %s are separated by commas", s.keyword)
		case f >= len(factors):
			p.FailAt(pos, "factor %s has no size", factorName(f))
		case f <= last:
			p.FailAt(pos, "the factors of %s are listed in order, each once", s.keyword)
		case s.kind == PassThrough:
			factors[f].Blocked = true
		case factors[f].Kind != PassThrough:
			p.FailAt(pos, "factor %s can be in only one of reduction, need_replication and permutation", factorName(f))
		default:
			factors[f].Kind = s.kind
		}
		last = named[0]
	})
}
