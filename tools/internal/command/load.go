package command

import (
	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

// load is loadArtifact for a command that needs only the module.
func load(cmd *cobra.Command, file string) (*ir.Module, error) {
	a, err := loadArtifact(cmd, file)
	if err != nil {
		return nil, err
	}
	return a.Module, nil
}

// loadArtifact reads and verifies the named file, or standard input for "-", in any form and in a context of its own.
func loadArtifact(cmd *cobra.Command, file string) (*artifact.Artifact, error) {
	src, err := cli.Read(file, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	c := ir.NewContext(spmd.Registry())
	c.AllowUnregistered = true // other dialects' attributes are harmless, and their ops are reported where they matter
	a, err := artifact.Read(c, src)
	if err != nil {
		return nil, err
	} else if m := a.Module; !m.Body().First().Valid() {
		return nil, m.Errorf(m.Op().Loc(), "the input holds no program; see whether its export failed")
	}
	return a, nil
}
