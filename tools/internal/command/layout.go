package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/shard"
)

// layoutFlags are what shard and unshard are told about a tensor's tiles.
type layoutFlags struct{ sharding, mesh, dtype string }

func (f *layoutFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.sharding, "sharding", "", `the sharding, as '[{"x"}, {}]' or '{devices=[2,1]<=[2]}' (required)`)
	cmd.Flags().StringVar(&f.mesh, "mesh", "", `the mesh, as 'x=2,y=4' or '<["x"=2], device_ids=[1, 0]>'`)
	cmd.Flags().StringVar(&f.dtype, "dtype", "", "the element type, such as f8E4M3FN, where the .npy format cannot name it")
}

// oneArgWith accepts a command line with one argument and all of the named flags.
func oneArgWith(arg string, flags ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageError(cmd, fmt.Errorf("expected one %s, but got %d arguments", arg, len(args)))
		}
		for _, flag := range flags {
			if !cmd.Flags().Changed(flag) {
				return usageError(cmd, fmt.Errorf("--%s is required", flag))
			}
		}
		return nil
	}
}

// layout resolves the flags. seen is the number of devices that files suggest, or 0.
func (f *layoutFlags) layout(seen int64) (*shard.Layout, error) {
	c := ir.NewContext(ir.NewRegistry(sdy.Dialect()))
	mesh, err := parseMesh(c, strings.TrimSpace(f.mesh))
	if err != nil {
		return nil, flagError("mesh", f.mesh, err)
	}
	var l *shard.Layout
	if text := strings.TrimSpace(f.sharding); strings.HasPrefix(text, "{") && !strings.HasPrefix(text, `{"`) {
		l, err = xlaLayout(text, mesh, seen)
	} else {
		l, err = sdyLayout(c, text, mesh)
	}
	if err != nil {
		return nil, flagError("sharding", f.sharding, err)
	}
	return l, nil
}

// flagError drops the position of a parser's error, which is in text that the user did not write.
func flagError(flag, value string, err error) error {
	if located, ok := errors.AsType[*ir.Error](err); ok {
		err = errors.New(located.Message)
	}
	return fmt.Errorf("--%s '%.200s': %w", flag, value, err)
}

// parseMesh returns nil for empty text.
func parseMesh(c *ir.Context, text string) (*sdy.Mesh, error) {
	switch {
	case text == "":
		return nil, nil
	case text[0] == '[':
		return parseAs[*sdy.Mesh](c, "#sdy.mesh<"+text+">")
	case text[0] == '<':
		return parseAs[*sdy.Mesh](c, "#sdy.mesh"+text)
	case text[0] == '#':
		return parseAs[*sdy.Mesh](c, text)
	}
	var axes []sdy.MeshAxis
	for item := range strings.SplitSeq(text, ",") {
		axis, number, _ := strings.Cut(item, "=")
		size, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		if axis = strings.Trim(axis, " \t\"'"); err != nil || axis == "" {
			return nil, fmt.Errorf("expected NAME=SIZE, as in x=2,y=4, but found %.40q", item)
		}
		axes = append(axes, sdy.MeshAxis{Name: axis, Size: size})
	}
	return sdy.NewMesh(c, axes, nil)
}

func parseAs[T ir.Attr](c *ir.Context, text string) (T, error) {
	attr, err := c.ParseAttr(text)
	value, ok := attr.(T)
	if err == nil && !ok {
		err = errors.New("that is an attribute of another kind")
	}
	return value, err
}

func sdyLayout(c *ir.Context, text string, mesh *sdy.Mesh) (*shard.Layout, error) {
	switch {
	case strings.HasPrefix(text, "["):
		text = "#sdy.sharding<@mesh, " + text + ">"
	case strings.HasPrefix(text, "<"):
		text = "#sdy.sharding" + text
	case !strings.HasPrefix(text, "#"):
		return nil, errors.New(`expected sdy's notation, as in [{"x"}, {}], or XLA's, as in {devices=[2,1]<=[2]}`)
	}
	s, err := parseAs[*sdy.Sharding](c, text)
	if err != nil {
		return nil, err
	}
	switch inlined := s.MeshRef().Inlined; {
	case inlined == nil && mesh == nil:
		return nil, errors.New("the sizes of its axes are unknown; add them, as in --mesh x=2,y=4")
	case mesh == nil:
		mesh = inlined
	case inlined != nil && inlined != mesh:
		return nil, errors.New("it has a mesh of its own, which differs from --mesh; leave one out")
	}
	return shard.LayoutOf(mesh, s)
}

func xlaLayout(text string, mesh *sdy.Mesh, seen int64) (*shard.Layout, error) {
	s, err := hlosharding.Parse(text)
	if err != nil {
		return nil, err
	}
	own := s.WrittenDevices()
	if mesh != nil {
		// A sharding on one device leaves the rest of a mesh idle.
		if own > 1 && own != mesh.NumDevices() {
			return nil, fmt.Errorf("it is for %d devices, but --mesh has %d", own, mesh.NumDevices())
		}
		return s.Layout(mesh.NumDevices())
	}
	if own > 0 {
		return s.Layout(own)
	}
	l, err := s.Layout(max(seen, 2))
	// Files cannot count the terms of a sum: without the last one, it would be wrong unnoticed.
	if err == nil && (seen == 0 || l.Grid().Parts > 1) {
		return nil, errors.New("it does not say how many devices there are; add them, as in --mesh x=8")
	}
	if err != nil {
		return nil, err
	}
	return s.Layout(seen)
}

// open opens a .npy file, whose elements must be of the type that --dtype gives, if any.
func (f *layoutFlags) open(path string) (*tensor.NPYFile, error) {
	if f.dtype == "" {
		data, err := tensor.OpenNPY(path, 0)
		if err != nil && isOpaque(path) {
			return nil, fmt.Errorf("%s does not name its one-byte element type; give it, as in --dtype f8E4M3FN", path)
		}
		return data, err
	}
	t, err := ir.NewContext(ir.NewRegistry()).ParseType(f.dtype)
	dtype := tensor.DTypeOf(t)
	if err != nil || dtype == 0 {
		return nil, flagError("dtype", f.dtype, errors.New("expected an element type as MLIR spells it, such as f8E4M3FN, bf16 or i4"))
	}
	data, err := tensor.OpenNPY(path, dtype)
	if err == nil && data.DType() != dtype {
		return nil, fmt.Errorf("%s holds %v elements, but --dtype is %v", path, data.DType(), dtype)
	}
	return data, err
}

// isOpaque reports whether a file that did not load only lacks an element type.
func isOpaque(path string) bool {
	_, err := tensor.OpenNPY(path, tensor.Small(smallfloat.F8E4M3FN))
	return err == nil
}

// A shardFile is a file named deviceN.npy.
type shardFile struct {
	device int64
	path   string
}

func shardPath(dir string, device int64) string {
	return filepath.Join(dir, "device"+strconv.FormatInt(device, 10)+".npy")
}

func shardFiles(dir string) ([]shardFile, error) {
	entries, err := os.ReadDir(dir)
	var files []shardFile
	for _, entry := range entries {
		rest, isDevice := strings.CutPrefix(entry.Name(), "device")
		number, isNPY := strings.CutSuffix(rest, ".npy")
		if device, err := strconv.ParseUint(number, 10, 62); isDevice && isNPY && err == nil {
			files = append(files, shardFile{int64(device), filepath.Join(dir, entry.Name())})
		}
	}
	return files, err
}
