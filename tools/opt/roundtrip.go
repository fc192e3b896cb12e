package opt

import (
	"fmt"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// verifyRoundTrip finds the faults of a dialect's printers and parsers: each printed form of m must read back as m.
func verifyRoundTrip(m *ir.Module) error {
	text := func(m *ir.Module, generic bool) (string, error) {
		var out strings.Builder
		err := m.Print(&out, ir.PrintOptions{Generic: generic})
		return out.String(), err
	}
	want, err := text(m, true)
	if err != nil {
		return err
	}
	for _, form := range []string{"custom", "generic"} {
		printed, err := text(m, form == "generic")
		if err != nil {
			return err
		}
		c := ir.NewContext(m.Context().Registry())
		c.AllowUnregistered = m.Context().AllowUnregistered
		back, err := ir.Parse(c, ir.Source{Name: "<" + form + " form>", Text: printed})
		if err != nil {
			return m.Errorf(m.Op().Loc(), "its %s form does not read back: %s", form, err)
		}
		got, err := text(back, true)
		if err != nil {
			return err
		} else if got != want {
			return m.Errorf(m.Op().Loc(), "its %s form reads back as another program: %s", form, firstDifference(want, got))
		}
	}
	return nil
}

func firstDifference(want, got string) string {
	for line := range strings.Lines(want) {
		rest, same := strings.CutPrefix(got, line)
		if !same {
			other, _, _ := strings.Cut(got, "\n")
			return fmt.Sprintf("%.500s becomes %.500s", strings.TrimSpace(line), strings.TrimSpace(other))
		}
		got = rest
	}
	return "it has more lines"
}
