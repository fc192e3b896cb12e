package lit

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/lit/internal/text"
)

// splitFileTool returns split-file, with relative paths starting at dir.
func splitFileTool(dir string) Tool {
	return func(_ context.Context, args []string, _ io.Reader, _, stderr io.Writer) int {
		if err := splitFile(dir, args); err != nil {
			fmt.Fprintln(stderr, "split-file: error:", err)
			return 1
		}
		return 0
	}
}

func splitFile(dir string, args []string) error {
	flags := flag.NewFlagSet("split-file", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	keepLines := flags.Bool("leading-lines", false, "")
	dropLines := flags.Bool("no-leading-lines", false, "")
	if err := flags.Parse(args); err != nil || flags.NArg() != 2 {
		return errors.New("usage: split-file [--leading-lines] FILE FOLDER")
	}
	paths := slices.Clone(flags.Args())
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(dir, path)
		}
	}
	content, err := text.ReadFile(paths[0])
	if err != nil {
		return err
	}
	parts, err := splitParts(content, *keepLines && !*dropLines)
	if err != nil {
		return fmt.Errorf("%s:%w", flags.Arg(0), err)
	}
	for _, p := range parts {
		path := filepath.Join(paths[1], p.name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(p.content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

type part struct{ name, content string }

var partHeader = regexp.MustCompile(`(?m)^(?://|.)--- (.*)\n?`)

// splitParts cuts content at its "//--- NAME" lines. With keepLines, blank lines preserve line numbers.
func splitParts(content string, keepLines bool) ([]part, error) {
	headers := partHeader.FindAllStringSubmatchIndex(content, -1)
	if headers == nil {
		return nil, errors.New("1: no line of the form '//--- NAME' starts a part")
	}
	var parts []part
	for i, at := range headers {
		end := len(content)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		line := 1 + strings.Count(content[:at[0]], "\n")
		p := part{filepath.Clean(strings.TrimSpace(content[at[2]:at[3]])), content[at[1]:end]}
		if !filepath.IsLocal(p.name) || p.name == "." {
			return nil, fmt.Errorf("%d: the part name %q must be a file inside the output folder", line, p.name)
		}
		if slices.ContainsFunc(parts, func(q part) bool { return q.name == p.name }) {
			return nil, fmt.Errorf("%d: an earlier part is also named %q", line, p.name)
		}
		if keepLines {
			p.content = strings.Repeat("\n", line) + p.content
		}
		parts = append(parts, p)
	}
	return parts, nil
}
