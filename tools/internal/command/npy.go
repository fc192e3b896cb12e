package command

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

// An npyWriter writes a .npy file of a known shape from its parts, in row-major order.
type npyWriter struct {
	io.Writer
	shape   []int64
	started bool
}

func npyWriters(files []io.Writer, shape []int64) []npyWriter {
	writers := make([]npyWriter, len(files))
	for i, file := range files {
		writers[i] = npyWriter{Writer: file, shape: shape}
	}
	return writers
}

func (w *npyWriter) add(part *tensor.Tensor) (err error) {
	if !w.started {
		w.started = true
		_, err = w.Write(tensor.NPYHeader(part.DType(), w.shape))
	}
	if err == nil {
		_, err = w.Write(tensor.NPYElements(part))
	}
	return err
}

func saveNPY(cmd *cobra.Command, path string, t *tensor.Tensor) error {
	return cli.Write(path, cmd.OutOrStdout(), func(w io.Writer) error { return (&npyWriter{Writer: w, shape: t.Shape()}).add(t) })
}
