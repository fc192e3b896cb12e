package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/tools/internal/cli"
)

// A shapeRecord lies beside shards, which cannot tell their padding from data.
type shapeRecord struct {
	Version int     `json:"version"`
	Shape   []int64 `json:"shape"`
}

func shapePath(dir string) string { return filepath.Join(dir, "shape.json") }

func writeShape(w io.Writer, shape []int64) error {
	return json.NewEncoder(w).Encode(shapeRecord{Version: 1, Shape: append([]int64{}, shape...)})
}

// wholeShape returns the shape that the record in dir and the flag --shape agree on. One of them may be absent.
func wholeShape(cmd *cobra.Command, dir, flag string) ([]int64, error) {
	given, path := cmd.Flags().Changed("shape"), shapePath(dir)
	shape, err := parseShape(flag)
	if err != nil {
		return nil, flagError("shape", flag, err)
	}
	src, err := cli.Read(path, nil)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && given:
		return shape, nil
	case missing:
		return nil, usageError(cmd, fmt.Errorf("--shape is required, as there is no %s", path))
	case err != nil:
		return nil, err
	}
	var record shapeRecord
	switch err := json.Unmarshal([]byte(src.Text), &record); {
	case err != nil || record.Version != 1 || record.Shape == nil || slices.ContainsFunc(record.Shape, func(size int64) bool { return size < 0 }):
		return nil, fmt.Errorf(`%s is not of the form {"version":1,"shape":[5,4]}; correct it, or remove it and give --shape`, path)
	case given && !slices.Equal(shape, record.Shape):
		return nil, flagError("shape", flag, fmt.Errorf("%s says that the shards were cut from the shape %v; leave the flag out, or remove that file if they have been replaced since", path, record.Shape))
	}
	return record.Shape, nil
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
