package docs

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shardwright/shardwright/sdy/spmd"
)

var update = flag.Bool("update", false, "add new flags, passes and JSON fields to testdata/interface.txt")

var (
	helpFlag    = regexp.MustCompile(`^ +((?:-\w, )?--?[\w-]+)`)
	helpOption  = regexp.MustCompile(`^      ([a-z][\w-]+)[= ]`)
	helpCommand = regexp.MustCompile(`^  ([a-z]+)  `)
)

// names returns the flags, pass options and subcommands that a command's help lists.
func names(t *testing.T, bin string, command ...string) (all []string) {
	help, err := exec.Command(filepath.Join(bin, command[0]), append(command[1:], "--help")...).CombinedOutput()
	prefix, last := strings.Join(command, " ")+" ", ""
	for line := range strings.Lines(string(must(t, help, err))) {
		if m := helpFlag.FindStringSubmatch(line); m != nil {
			for last = range strings.SplitSeq(m[1], ", ") {
				all = append(all, prefix+last)
			}
		} else if m := helpOption.FindStringSubmatch(line); m != nil && command[0] == "sdy-opt" {
			all = append(all, prefix+last+"="+m[1])
		} else if m := helpCommand.FindStringSubmatch(line); m != nil && prefix == "shardwright " {
			all = append(all, names(t, bin, "shardwright", m[1])...)
		}
	}
	return all
}

// fields returns the path and kind of each leaf of a type's JSON.
func fields(path string, t reflect.Type) (all []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return fields(path, t.Elem())
	case reflect.Slice:
		return fields(path+"[]", t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); f.Anonymous && name == "" {
				all = append(all, fields(path, f.Type)...)
			} else if f.IsExported() && name != "-" {
				all = append(all, fields(path+"."+name, f.Type)...)
			}
		}
		return all
	}
	return []string{path + " " + t.Kind().String()}
}

func TestTheInterfaceOnlyGrows(t *testing.T) {
	const golden = "testdata/interface.txt"
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../tools/...").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	have := slices.Concat(fields("json explain", reflect.TypeFor[spmd.Explanation]()), fields("json manifest", reflect.TypeFor[spmd.Manifest]()))
	for _, tool := range []string{"shardwright", "sdy-opt", "sdy-lit", "filecheck"} {
		have = append(have, names(t, bin, tool)...)
	}
	pinned := strings.FieldsFunc(read(t, golden), func(r rune) bool { return r == '\n' })
	for _, name := range pinned {
		if !slices.Contains(have, name) {
			t.Errorf("%s is gone, and users rely on it", name)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(have, pinned))))
	if *update {
		if err := os.WriteFile(golden, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if len(all) != len(pinned) {
		t.Errorf("%s lacks new names; run go test ./docs -update", golden)
	}
}
