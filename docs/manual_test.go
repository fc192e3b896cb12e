package docs

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shardwright/shardwright/lit"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func must[T any](t *testing.T, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	return strings.ReplaceAll(string(must(t, text, err)), "\r\n", "\n")
}

// eachPage runs f as a subtest for each page of the manual.
func eachPage(t *testing.T, f func(t *testing.T, path, text string)) {
	paths, err := filepath.Glob("*.md")
	for _, path := range append(must(t, paths, err), "../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) { f(t, path, read(t, path)) })
	}
}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// blocks returns the fenced blocks of a page that are in one of the languages.
func blocks(page string, languages ...string) (bodies []string) {
	for _, m := range fence.FindAllStringSubmatch(page, -1) {
		if slices.Contains(languages, m[1]) {
			bodies = append(bodies, m[2])
		}
	}
	return bodies
}

type command struct{ line, output string }

// commands returns each "$ " line of a console block with what follows it,
// and each line of an sh block that runs one of the tools, whose output may be anything.
func commands(page string, tools lit.Tools) (all []command) {
	for _, block := range blocks(page, "console", "sh") {
		for line := range strings.Lines(block) {
			name, _, _ := strings.Cut(line, " ")
			switch {
			case name == "$":
				all = append(all, command{line: strings.TrimSpace(line[2:])})
			case strings.HasPrefix(block, "$ "):
				all[len(all)-1].output += line
			case tools[name] != nil:
				line, _, _ = strings.Cut(line, "  #")
				all = append(all, command{strings.TrimSpace(line), "...\n"})
			}
		}
	}
	return all
}

// matches reports whether got is want, in which "..." stands for any lines, or for any text within a line.
func matches(got, want string) bool {
	pattern := ""
	for line := range strings.Lines(want) {
		if line == "...\n" {
			pattern += `(?s:.*)`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")
		}
	}
	return regexp.MustCompile(`^` + pattern + `\n*$`).MatchString(got)
}

// The commands of a page run in order, in an empty folder that has the examples.
func TestCommandsPrintWhatIsShown(t *testing.T) {
	if _, err := exec.LookPath("grep"); err != nil {
		t.Skip("the manual's commands need grep, sed and cat")
	}
	runner := lit.Runner{Tools: sdytest.Tools()}
	eachPage(t, func(t *testing.T, _, page string) {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "docs", "examples"), os.DirFS("examples")); err != nil {
			t.Fatal(err)
		}
		t.Chdir(dir)
		for _, c := range commands(page, runner.Tools) {
			script := "RUN: { " + strings.ReplaceAll(c.line, "%", "%%") + "; } > printed.txt 2>&1\n"
			if err := os.WriteFile("command.test", []byte(script), 0o666); err != nil {
				t.Fatal(err)
			}
			result := runner.Run(t.Context(), "command.test")
			got, failed := read(t, "printed.txt"), result.Status != lit.Pass
			if failed != strings.Contains(c.output, "error: ") || !matches(got, c.output) {
				t.Errorf("$ %s\n%s, and printed:\n%s\nThe manual shows:\n%s", c.line, result.Status, got, c.output)
			}
		}
	})
}

func TestCodeIsQuotedFromTheExamples(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var examples strings.Builder
	err := filepath.WalkDir("examples", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			examples.WriteString(squeeze(read(t, path)))
		}
		return err
	})
	for _, block := range blocks(read(t, "library.md")+read(t, "files.md")+read(t, "tutorial.md"), "go", "python") {
		if !strings.Contains(must(t, examples.String(), err), squeeze(block)) {
			t.Errorf("no example holds:\n%s", block)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	eachPage(t, func(t *testing.T, path, page string) {
		for _, m := range link.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
			target, anchor := path, m[2]
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if heading := `(?im)^#+ ` + strings.ReplaceAll(anchor, "-", "[- ]") + `$`; anchor != "" && !regexp.MustCompile(heading).MatchString(read(t, target)) {
				t.Errorf("%s has no heading for #%s", target, anchor)
			}
		}
	})
}
