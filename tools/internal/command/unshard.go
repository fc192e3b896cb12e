package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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
	pieces := map[int64]shard.Source{}
	for _, f := range files {
		if pieces[f.device] != nil {
			return fmt.Errorf("%s: device %d has two shards", dir, f.device)
		} else if pieces[f.device], err = flags.open(f.path); err != nil {
			return err
		}
	}
	join := func(files []io.Writer) error {
		var failed error
		wholes := npyWriters(files, shape)
		err := shard.Join(pieces, l, shape, func(group int64, part *tensor.Tensor) error {
			failed = cmp.Or(cmd.Context().Err(), wholes[group].add(part))
			return failed
		})
		if err != nil {
			return cmp.Or(failed, fmt.Errorf("%s: %w", dir, err))
		}
		return nil
	}
	if !manual {
		return cli.Write(out, cmd.OutOrStdout(), func(w io.Writer) error { return join([]io.Writer{w}) })
	}
	names := make([]string, l.Grid().Groups)
	for id := range names {
		names[id] = strings.TrimSuffix(out, ".npy") + ".group" + strconv.Itoa(id) + ".npy"
	}
	if err = cli.WriteAll(names, join); err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), strings.Join(names, "\n"))
	}
	return err
}
