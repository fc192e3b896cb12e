package docs

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/shardwright/shardwright/"

// goList returns the words of each line that go list prints.
func goList(t *testing.T, args ...string) (lines [][]string) {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir = ".."
	out, err := cmd.Output()
	for line := range strings.Lines(string(must(t, out, err))) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, words)
		}
	}
	return lines
}

func TestPackagesImportOnlyThoseAbove(t *testing.T) {
	var rows []string
	for _, m := range regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|").FindAllStringSubmatch(read(t, "architecture.md"), -1) {
		rows = append(rows, module+m[1])
	}
	// The programs under docs/examples count as docs, not as the package of example files.
	rank := func(pkg string) int {
		for folder := pkg; folder != "."; folder = path.Dir(folder) {
			if i := slices.Index(rows, folder); i >= 0 && (folder == pkg || folder != module+"docs/examples") {
				return i
			}
		}
		t.Fatalf("architecture.md has no row for %s", pkg)
		return 0
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		for _, imported := range line[1:] {
			if strings.HasPrefix(imported, module) && rank(imported) > rank(line[0]) {
				t.Errorf("%s imports %s, which is below it", line[0], imported)
			}
		}
	}
}

func TestTheEngineLinksOnlyTheStandardLibrary(t *testing.T) {
	engine := regexp.MustCompile("^" + regexp.QuoteMeta(module) + "(dialect/.*|rewrite(/.*)?|convert)$")
	for _, line := range goList(t, "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./dialect/...", "./rewrite/...", "./convert") {
		if !engine.MatchString(line[0]) {
			t.Errorf("the engine links %s", line[0])
		}
	}
}
