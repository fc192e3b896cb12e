package filecheck

import (
	"io"
	"regexp"
)

// A painter colours the diagnostics that are written to it, whole lines at a time.
type painter struct{ w io.Writer }

var heading = regexp.MustCompile(`(?m)^(\S.*?: )(error|warning|note|remark)(: .*)$|^( *)\^$`)

func (p painter) Write(text []byte) (int, error) {
	const bold, reset = "\x1b[1m", "\x1b[0m"
	colours := map[string]string{"error": "\x1b[1;31m", "warning": "\x1b[1;35m", "note": "\x1b[1;36m", "remark": "\x1b[1;34m"}
	_, err := io.WriteString(p.w, heading.ReplaceAllStringFunc(string(text), func(line string) string {
		m := heading.FindStringSubmatch(line)
		if m[2] == "" {
			return m[4] + "\x1b[1;32m^" + reset
		}
		return bold + m[1] + reset + colours[m[2]] + m[2] + reset + bold + m[3] + reset
	}))
	return len(text), err
}
