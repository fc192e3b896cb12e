package command

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

func unshardCommand() *cobra.Command {
	var flags layoutFlags
	var shapeText, out string
	cmd := &cobra.Command{
		Use:   "unshard DIR --sharding TEXT [--mesh MESH] [--shape SHAPE] -o OUT.npy",
		Short: "Put the tiles that devices hold together into one tensor",
		Long: `Unshard reads DIR/deviceN.npy, cuts the padding, compares replicas and combines unreduced parts.
The shape is that in DIR/shape.json, which shard writes; a folder without one needs --shape.
A manual sharding gives OUT.groupN.npy for each manual group, and --shape is then that of one group.`,
		Example: `  shardwright unshard shards --mesh x=2,y=4 --sharding '[{"x"}, {"y"}]' -o w.npy
  shardwright unshard shards --sharding '{devices=[2,4]<=[8]}' --shape 5x4 -o w.npy`,
		Args: oneArgWith("folder", "sharding", "output"),
		RunE: func(cmd *cobra.Command, args []string) error {
			shape, err := wholeShape(cmd, args[0], shapeText)
			if err != nil {
				return err
			}
			return unshardFolder(cmd, &flags, args[0], shape, out)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&shapeText, "shape", "", "the shape of the whole tensor, as 5x4, or '' for a scalar (default that in DIR/shape.json)")
	cmd.Flags().StringVarP(&out, "output", "o", "", "the .npy file to write (required)")
	return cmd
}

func unshardFolder(cmd *cobra.Command, flags *layoutFlags, dir string, shape []int64, out string) error {
	files, err := shardFiles(dir)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("%s has no files named device0.npy, device1.npy and so on", dir)
	}
	var seen int64
	for _, f := range files {
		if seen = max(seen, f.device+1); cli.Overwrites(out, f.path, nil) {
			return fmt.Errorf("-o %s would overwrite a shard; name another file", out)
		}
	}
	l, err := flags.layout(min(seen, sdy.MaxDevices))
	if err != nil {
		return err
	}
	manual := l.Grid().Groups > 0
	if manual && (out == "" || out == "-") {
		return errors.New("a manual sharding gives a file for each group, so -o must name a file")
	}
	pieces := make([]shard.Piece, len(files))
	for i, f := range files {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		pieces[i].Device = f.device
		if pieces[i].Data, err = flags.load(f.path); err != nil {
			return err
		}
	}
	groups, err := shard.FactorManual(pieces, l)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	// Nothing is written until every group is whole.
	wholes := make([]*tensor.Tensor, len(groups))
	for id, g := range groups {
		if wholes[id], err = shard.Unshard(g.Pieces, g.Layout, shape); err != nil && manual {
			return fmt.Errorf("%s: manual group %d: %w", dir, id, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
	}
	if !manual {
		return saveNPY(cmd, out, wholes[0])
	}
	for id, whole := range wholes {
		path := strings.TrimSuffix(out, ".npy") + ".group" + strconv.Itoa(id) + ".npy"
		if err := saveNPY(cmd, path, whole); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), path)
	}
	return nil
}
