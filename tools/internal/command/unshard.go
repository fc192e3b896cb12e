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
)

func unshardCommand() *cobra.Command {
	var flags layoutFlags
	var shapeText, out string
	cmd := &cobra.Command{
		Use:   "unshard DIR --sharding TEXT [--mesh MESH] --shape SHAPE -o OUT.npy",
		Short: "Put the tiles that devices hold together into one tensor",
		Long: `Unshard reads DIR/deviceN.npy, cuts the padding, compares replicas and combines unreduced parts.
A manual sharding gives OUT.groupN.npy for each manual group, and --shape is then that of one group.`,
		Example: `  shardwright unshard shards --mesh x=2,y=4 --sharding '[{"x"}, {"y"}]' --shape 5x4 -o w.npy
  shardwright unshard shards --sharding '{devices=[2,4]<=[8]}' --shape 5x4 -o w.npy`,
		Args: oneArgWith("folder", "sharding", "shape", "output"),
		RunE: func(cmd *cobra.Command, args []string) error {
			shape, err := parseShape(shapeText)
			if err != nil {
				return flagError("shape", shapeText, err)
			}
			return unshardFolder(cmd, &flags, args[0], shape, out)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&shapeText, "shape", "", "the shape of the whole tensor, as 5x4, or '' for a scalar (required)")
	cmd.Flags().StringVarP(&out, "output", "o", "", "the .npy file to write (required)")
	return cmd
}

// parseShape reads 5x4, and NumPy's (5, 4) too.
func parseShape(text string) ([]int64, error) {
	text = strings.Trim(text, " ()[],")
	if text == "" {
		return nil, nil
	}
	var shape []int64
	for item := range strings.SplitSeq(strings.ReplaceAll(text, ",", "x"), "x") {
		size, err := strconv.ParseUint(strings.TrimSpace(item), 10, 63)
		if err != nil {
			return nil, errors.New("expected sizes as in 5x4, or '' for a scalar")
		}
		shape = append(shape, int64(size))
	}
	return shape, nil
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
		seen = max(seen, f.device+1)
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
