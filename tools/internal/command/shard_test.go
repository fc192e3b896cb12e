package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/tools/internal/command"
)

// A shardFolder is a scratch folder in which "@" stands for the folder's own path.
type shardFolder struct {
	*testing.T
	dir string
}

func newShardFolder(t *testing.T) shardFolder { return shardFolder{t, t.TempDir()} }

func (f shardFolder) save(name string, data *tensor.Tensor) {
	path := filepath.Join(f.dir, name)
	require.NoError(f, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(f, os.WriteFile(path, tensor.EncodeNPY(data), 0o666))
}

func (f shardFolder) holds(name string, want *tensor.Tensor) {
	f.Helper()
	got, err := tensor.LoadNPY(filepath.Join(f.dir, name), want.DType())
	require.NoError(f, err)
	require.True(f, got.Equal(want), "%s holds %v, not %v", name, got, want)
}

// run runs a command line whose arguments are separated by "|", and returns its error message.
func (f shardFolder) run(line string) string {
	f.Helper()
	var stdout, stderr strings.Builder
	args := strings.Split(strings.ReplaceAll(line, "@/", f.dir+"/"), "|")
	status := command.Run(f.Context(), args, strings.NewReader(""), &stdout, &stderr)
	require.Equal(f, status != 0, stderr.Len() > 0, line)
	return stderr.String()
}

func floatVector(values ...float32) *tensor.Tensor { return tensor.Of(values, int64(len(values))) }

func TestShardNotations(t *testing.T) {
	whole := tensor.Of([]int32{1, 2, 3, 4, 5, 6}, 3, 2)
	// Each says that device 1 holds the last row's first element, and padding.
	for _, flags := range []string{
		`--mesh|x=2,y=2|--sharding|[{"y"}, {"x"}]`,
		`--mesh|"x" = 2, "y" = 2|--sharding|<@m, [{"y", ?}p1, {"x"}]>`,
		`--mesh|["é"=4]|--sharding|[{"é":(2)2}, {"é":(1)2}]`,
		`--mesh|<["x"=2, "y"=2], device_ids=[0, 2, 1, 3]>|--sharding|#sdy.sharding<@m, [{"x"}, {"y"}]>`,
		`--sharding|#sdy.sharding<mesh<["x"=2, "y"=2]>, [{"y"}, {"x"}]>`,
		`--sharding|{devices=[2,2]0,2,1,3}`,
		`--mesh|x=4|--sharding|{devices=[2,2]<=[2,2]T(1,0)}`,
		`--sharding|{mesh['x'=2,'y'=2], [{'y'}, {'x'}]}`,
	} {
		f := newShardFolder(t)
		f.save("in.npy", whole)
		require.Empty(t, f.run("shard|@/in.npy|-o|@/s|"+flags))
		f.holds("s/device1.npy", tensor.Of([]int32{5, 0}, 2, 1))
		require.Empty(t, f.run("unshard|@/s|--shape|3x2|-o|@/out.npy|"+flags))
		f.holds("out.npy", whole)
	}
}

func TestUnshardGroupsAndSums(t *testing.T) {
	f := newShardFolder(t)
	for device, name := range []string{"device0", "device1", "device2", "device03"} {
		f.save("s/"+name+".npy", floatVector(float32(device+1)))
	}
	f.save("s/notes.npy", floatVector())
	require.Empty(t, f.run("unshard|@/s|--shape|(2,)|-o|@/m.npy|--sharding|{devices=[2,2]<=[4] last_tile_dims={manual}}"))
	f.holds("m.group0.npy", floatVector(1, 3))
	f.holds("m.group1.npy", floatVector(2, 4))
	require.Empty(t, f.run("unshard|@/s|--shape|1|-o|@/all.npy|--sharding|{manual}"))
	f.holds("all.group3.npy", floatVector(4))
	require.Empty(t, f.run(`unshard|@/s|--shape|2|-o|@/sum.npy|--mesh|x=2,y=2|--sharding|[{"x"}], unreduced={"y"}`))
	f.holds("sum.npy", floatVector(3, 7))
}

func TestShardOpaqueScalar(t *testing.T) {
	f, scalar := newShardFolder(t), tensor.New(tensor.Small(smallfloat.F8E4M3FN))
	scalar.SetFloat(0, 1.5)
	f.save("in.npy", scalar)
	require.Contains(t, f.run("shard|@/in.npy|-o|@/s|--sharding|{maximal device=5}"), "as in --dtype")
	require.Empty(t, f.run("shard|@/in.npy|-o|@/s|--sharding|{maximal device=5}|--dtype|f8E4M3FN"))
	require.Empty(t, f.run("unshard|@/s|--shape||-o|@/out.npy|--sharding|{replicated}|--dtype|f8E4M3FN"))
	f.holds("out.npy", scalar)
}

func TestShardRefusals(t *testing.T) {
	f := newShardFolder(t)
	f.save("in.npy", floatVector(1, 2))
	f.save("s/device0.npy", floatVector(1))
	f.save("s/device1.npy", floatVector(2))
	const shard, unshard = "shard|@/in.npy|-o|@/s|--sharding|", "unshard|@/s|-o|@/in.npy|--sharding|"
	for line, want := range map[string]string{
		"shard|@/in.npy|-o|@/s":                           "--sharding is required",
		shard + `{"x"}, {}`:                               "expected sdy's notation",
		shard + `[{"x"}]`:                                 "as in --mesh",
		shard + `[{"z"}]|--mesh|x=2`:                      `no axis "z"`,
		shard + `[{"x"}]|--mesh|x`:                        "expected NAME=SIZE",
		shard + `[{"x"}, {}]|--mesh|x=2`:                  "is for rank 2",
		shard + `<mesh<["x"=2]>, [{"x"}]>|--mesh|x=4`:     "differs from --mesh",
		shard + "{replicated}":                            "how many devices",
		shard + "{devices=[2]<=[2]}|--mesh|x=4":           "is for 2 devices, but --mesh has 4",
		shard + "{devices=[2]<=[2]}|--dtype|bf16":         "holds f32 elements",
		shard + "{maximal device=0}":                      "device1.npy is left from another sharding",
		unshard + "{replicated}":                          "--shape is required",
		unshard + "{replicated}|--shape|-1":               "expected sizes",
		unshard + "{replicated}|--shape|1":                "device 0 and device 1 are replicas",
		unshard + "{unreduced}|--shape|1":                 "how many devices",
		unshard + "{maximal device=0}|--shape|1":          "device 1 has a shard",
		unshard + "{devices=[3]<=[3]}|--shape|3":          "no shard from device 2",
		unshard + "{devices=[2]<=[2]}|--shape|4":          "device 0 holds a tensor<1xf32>",
		unshard + "{manual}|--shape|1|--mesh|x=3":         "manual group 2",
		"unshard|@/|-o|@/o|--shape|1|--sharding|{manual}": "has no files named device0.npy",
	} {
		require.Contains(t, f.run(line), want, line)
	}
	f.holds("in.npy", floatVector(1, 2))
	f.holds("s/device0.npy", floatVector(1))
}

func TestShapeBesideShards(t *testing.T) {
	const flags = `--mesh|x=2|--sharding|[{"x"}]`
	f, whole := newShardFolder(t), floatVector(1, 2, 3, 4)
	f.save("w.npy", whole)
	require.Empty(t, f.run("shard|@/w.npy|-o|@/s|"+flags))
	require.Empty(t, f.run("unshard|@/s|-o|@/back.npy|"+flags))
	f.holds("back.npy", whole)
	// Three elements would have tiles of the same shape.
	require.Contains(t, f.run("unshard|@/s|--shape|3|-o|@/back.npy|"+flags), "cut from the shape [4]")
	require.Contains(t, f.run("unshard|@/s|-o|@/s/device0.npy|"+flags), "would overwrite a shard")
	require.Contains(t, f.run("shard|@/s/device0.npy|-o|@/s|"+flags), "would overwrite the input")

	record := filepath.Join(f.dir, "s", "shape.json")
	require.NoError(t, os.WriteFile(record, []byte(`{"version":2}`), 0o666))
	require.Contains(t, f.run("unshard|@/s|-o|@/back.npy|"+flags), "is not of the form")
	require.NoError(t, os.Remove(record))
	require.Contains(t, f.run("unshard|@/s|-o|@/back.npy|"+flags), "--shape is required")
}

func TestShardCountsTheDevicesOfAReplicatedGrid(t *testing.T) {
	f, whole := newShardFolder(t), floatVector(1, 2)
	f.save("w.npy", whole)
	require.Empty(t, f.run("shard|@/w.npy|-o|@/s|--sharding|{devices=[1,4]<=[4] last_tile_dim_replicate}"))
	f.holds("s/device3.npy", whole)
}

func TestALargeTensorOnManyDevices(t *testing.T) {
	const flags = `--mesh|x=100,y=2|--sharding|[{}, {"x"}]`
	f, whole := newShardFolder(t), tensor.New(tensor.Int32, 2000, 1001)
	for i := range whole.Len() {
		whole.SetInt(i, int64(i))
	}
	f.save("w.npy", whole)
	require.Empty(t, f.run("shard|@/w.npy|-o|@/s|"+flags))
	f.holds("s/device179.npy", whole.Slice([]int64{0, 89 * 11}, []int64{2000, 11}))
	require.Empty(t, f.run("unshard|@/s|-o|@/back.npy|"+flags))
	f.holds("back.npy", whole)

	changed := whole.Slice([]int64{0, 89 * 11}, []int64{2000, 11})
	changed.SetInt(changed.Len()-1, -1)
	f.save("s/device179.npy", changed)
	require.Contains(t, f.run("unshard|@/s|-o|@/back.npy|"+flags), "device 178 and device 179 are replicas, but at index [1999 989]")
	f.holds("back.npy", whole)
}

func TestAFailedShardLeavesNoMixOfOldAndNew(t *testing.T) {
	const flags = `--mesh|x=2|--sharding|[{"x"}]`
	f := newShardFolder(t)
	f.save("w.npy", floatVector(1, 2))
	f.save("s/device0.npy", floatVector(7))
	require.NoError(t, os.Mkdir(filepath.Join(f.dir, "s", "device1.npy"), 0o777))
	require.Contains(t, f.run("shard|@/w.npy|-o|@/s|"+flags), "cannot write")
	f.holds("s/device0.npy", floatVector(7))

	require.Contains(t, f.run(`shard|@/w.npy|-o|@/new|--mesh|x=2|--sharding|[{"x"}, {}]`), "is for rank 2")
	require.NoDirExists(t, filepath.Join(f.dir, "new"))
}
