package command

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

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
	whole, err := flags.load(file)
	if err != nil {
		return err
	}
	pieces, err := shard.Shard(whole, l)
	if err != nil {
		return fmt.Errorf("%s holds a %s: %w", file, whole.TypeString(), err)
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
	for _, p := range pieces {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		if err := saveNPY(cmd, shardPath(dir, p.Device), p.Data); err != nil {
			return err
		}
	}
	return writeShape(dir, whole.Shape())
}
