package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

func shardCommand() *cobra.Command {
	var flags layoutFlags
	var dir string
	cmd := &cobra.Command{
		Use:   "shard IN.npy --sharding TEXT [--mesh MESH] -o DIR",
		Short: "Cut a tensor into the tile that each device holds",
		Long: `Shard writes DIR/deviceN.npy for each device of a sharding, given in sdy's or XLA's notation.
A dimension of size n in k shards has tiles of ceil(n/k), padded with zeros.
DIR/shape.json records the shape of the whole tensor, for unshard.`,
		Example: `  shardwright shard w.npy --mesh x=2,y=4 --sharding '[{"x"}, {"y"}]' -o shards
  shardwright shard w.npy --sharding '{devices=[2,4]<=[8]}' -o shards`,
		Args: oneArgWith(".npy file", "sharding", "output"),
		RunE: func(cmd *cobra.Command, args []string) error { return shardFileInto(cmd, &flags, args[0], dir) },
	}
	flags.register(cmd)
	cmd.Flags().StringVarP(&dir, "output", "o", "", "the folder for the shards (required)")
	return cmd
}

func shardFileInto(cmd *cobra.Command, flags *layoutFlags, file, dir string) error {
	l, err := flags.layout(0)
	if err != nil {
		return err
	}
	whole, err := flags.open(file)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(dir) // which takes only the empty folder of a failed run
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	old, err := shardFiles(dir)
	if err != nil {
		return err
	}
	devices := l.Devices()
	for _, f := range old {
		if _, ok := slices.BinarySearch(devices, f.device); !ok || f.path != shardPath(dir, f.device) {
			return fmt.Errorf("%s is left from another sharding, and would be mixed with the new shards; remove it, or choose another folder", f.path)
		} else if cli.SameFile(f.path, file) {
			return fmt.Errorf("the shard %s would overwrite the input; choose another folder", f.path)
		}
	}
	var names []string
	for _, device := range devices {
		names = append(names, shardPath(dir, device))
	}
	return cli.WriteAll(append(names, shapePath(dir)), func(files []io.Writer) error {
		var failed error
		tiles := npyWriters(files[:len(devices)], l.TileShape(whole.Shape()))
		err := shard.Cut(whole, l, func(p shard.Piece) error {
			i, _ := slices.BinarySearch(devices, p.Device)
			failed = cmp.Or(cmd.Context().Err(), tiles[i].add(p.Data))
			return failed
		})
		if err != nil {
			return cmp.Or(failed, fmt.Errorf("%s holds a %s: %w", file, tensor.TypeString(whole.DType(), whole.Shape()), err))
		}
		return writeShape(files[len(devices)], whole.Shape())
	})
}
