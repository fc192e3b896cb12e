// Package text reads files as editors save them.
package text

import (
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns all of r with its byte-order mark applied and CRLF turned to LF.
func Read(r io.Reader) (string, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// ReadFile is Read on a file.
func ReadFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return Read(f)
}
