package command

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

// inputFlags are what run and check share: which function runs, on what, and within which limit.
type inputFlags struct {
	function  string
	seed      uint64
	ranges    rangeFlag
	maxMemory sizeFlag
}

func (f *inputFlags) register(cmd *cobra.Command) {
	f.ranges, f.maxMemory = rangeFlag{}, sizeFlag(interp.DefaultMaxMemory)
	cmd.Flags().StringVar(&f.function, "func", "", "the `NAME` of the one function to run (default main or the only one; check takes every entry point)")
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "draw the arguments that have no file from seed `N`")
	cmd.Flags().Var(f.ranges, "range", "draw an argument from an interval, as in arg0=0..1; may be repeated")
	cmd.Flags().Var(&f.maxMemory, "max-memory", "refuse to hold more than this in live tensors, as in 500MB or 16GiB")
}

// options returns what the flags say.
func (f *inputFlags) options() spmd.CheckOptions {
	return spmd.CheckOptions{
		Func: strings.TrimPrefix(f.function, "@"), Seed: f.seed, Ranges: f.ranges,
		Run: interp.Options{Seed: f.seed, MaxMemory: int64(f.maxMemory)},
	}
}

// loadArgs reads the files of the first tensor arguments of entry. The other entries of its list are nil.
func (f *inputFlags) loadArgs(entry fn.FuncOp, files []string) (args []*tensor.Tensor, err error) {
	signature := entry.Type()
	if global := sdy.GlobalType(entry.Op); global != nil {
		signature = global
	}
	rest, left := inNumberOrder(files), int64(f.maxMemory)
	for i, t := range interp.Flatten(signature.Inputs()...) {
		args = append(args, nil)
		if _, isTensor := t.(*ir.TensorType); !isTensor || len(rest) == 0 {
			continue
		}
		if info, err := os.Stat(rest[0]); err == nil {
			if left -= info.Size(); left < 0 {
				return nil, fmt.Errorf("%w: there is no room for %s", interp.ErrMemory, rest[0])
			}
		}
		arg, err := tensor.LoadNPY(rest[0], interp.StorageOf(t))
		if err != nil {
			return nil, fmt.Errorf("argument %d, a %s: %w", i, t, err)
		}
		if interp.Conform([]ir.Type{t}, []*tensor.Tensor{arg}) != nil {
			return nil, fmt.Errorf("%s holds a %s, but argument %d of @%s is a %s", rest[0], arg.TypeString(), i, entry.SymbolName(), t)
		}
		args[i], rest = arg, rest[1:]
	}
	if len(rest) > 0 {
		return nil, fmt.Errorf("@%s takes %d tensors, but %d files are given", entry.SymbolName(), len(files)-len(rest), len(files))
	}
	return args, nil
}

// argNumber returns N for a file called argN.npy.
func argNumber(file string) (int, bool) {
	digits, ok := strings.CutPrefix(strings.TrimSuffix(filepath.Base(file), ".npy"), "arg")
	n, err := strconv.Atoi(digits)
	return n, ok && err == nil
}

// inNumberOrder undoes the order in which a shell expands arg*.npy, with arg10 before arg2.
func inNumberOrder(files []string) []string {
	ordered := make([]string, len(files))
	for _, file := range files {
		n, ok := argNumber(file)
		if !ok || n < 0 || n >= len(files) || ordered[n] != "" {
			return files
		}
		ordered[n] = file
	}
	if len(files) <= 10 || slices.Index(files, ordered[2]) < slices.Index(files, ordered[10]) {
		return files // the order is the user's own
	}
	return ordered
}

// withRemedy adds the flag that lifts a limit to the error of a run.
func withRemedy(err error) error {
	if !errors.Is(err, interp.ErrMemory) {
		return err
	}
	located := cli.Diagnostics(err)[0]
	remedy := "raise the limit with --max-memory"
	if refusal, ok := errors.AsType[*interp.MemoryError](err); ok {
		remedy += " " + refusal.Size() + ", or scale the model down"
	}
	located.Notes = append(located.Notes, ir.Note{Message: remedy})
	return located
}

// A rangeFlag collects argN=LOW..HIGH.
type rangeFlag map[int]spmd.Range

func (r rangeFlag) Type() string   { return "argN=LOW..HIGH" }
func (r rangeFlag) String() string { return "" }

func (r rangeFlag) Set(text string) error {
	arg, interval, _ := strings.Cut(strings.ReplaceAll(text, " ", ""), "=")
	lowText, highText, _ := strings.Cut(interval, "..")
	n, ok := argNumber(arg)
	low, lowErr := strconv.ParseFloat(lowText, 64)
	high, highErr := strconv.ParseFloat(highText, 64)
	if !ok || lowErr != nil || highErr != nil || !(low <= high) {
		return errors.New("expected an argument and an interval from low to high, such as arg0=-1..1")
	}
	r[n] = spmd.Range{Low: low, High: high}
	return nil
}

// A sizeFlag is a number of bytes.
type sizeFlag int64

func (s *sizeFlag) Type() string { return "SIZE" }
func (s *sizeFlag) String() string {
	if *s == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(*s)/(1<<30), 'g', -1, 64) + "GiB"
}

func (s *sizeFlag) Set(text string) error {
	text = strings.ToUpper(text)
	number := strings.TrimRight(text, "KMGTIB")
	unit := map[string]float64{
		"": 1, "B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12,
		"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40, "KIB": 1 << 10, "MIB": 1 << 20, "GIB": 1 << 30, "TIB": 1 << 40,
	}[text[len(number):]]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= unit; err != nil || !(n >= 1 && n < math.MaxInt64/2) {
		return errors.New("expected a positive size such as 500MB or 16GiB")
	}
	*s = sizeFlag(n)
	return nil
}
