package registry

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/rewrite/pass"
)

// absences say what does the job of each pass of upstream's that we lack. docs/differences.md is made from them.
func absences() [][2]string {
	return [][2]string{
		{"sdy-basic-propagate sdy-aggressive-propagate sdy-op-priority-propagate sdy-user-priority-propagate",
			"--sdy-propagation-pipeline propagates, with priorities"},
		{"sdy-import-pipeline sdy-export-pipeline sdy-add-data-flow-edges sdy-add-func-data-flow-edges sdy-sink-data-flow-edges " +
			"sdy-sink-func-data-flow-edges sdy-apply-sharding-constraints sdy-constant-or-scalar-splitter sdy-constant-or-scalar-merger " +
			"sdy-manual-axes-cleanup sdy-sharding-group-import sdy-remove-sharding-groups sdy-import-func-calls sdy-export-named-computations " +
			"sdy-flatten-call-graph sdy-unflatten-call-graph sdy-pre-order-funcs sdy-propagate-sharding-from-func-to-call sdy-propagate-to-func-results " +
			"sdy-remove-sub-axes-in-input-output-shardings sdy-update-non-divisible-input-output-shardings",
			"--sdy-propagation-pipeline prepares the module and cleans it up by itself"},
		{"sdy-insert-func-call-reshards sdy-remove-all-gather-reduce-scatter-for-cmv1", "--sdy-insert-explicit-reshards chooses every reshard, and --sdy-partition does all steps"},
		{"sdy-inline-meshes", "meshes stay named; --sdy-drop-sharding-and-mesh removes them"},
		{"sdy-remove-propagation-debug-info", "the IR holds none; shardwright explain says where each sharding comes from"},
		{"sdy-save-module print-ir", "--mlir-print-ir-after=PASS prints the module between passes"},
		{"stablehlo-aggressive-folder stablehlo-aggressive-simplification stablehlo-target-independent-optimization sccp remove-dead-values",
			"--canonicalize folds and simplifies, where that is exact"},
		{"stablehlo-legalize-to-vhlo vhlo-to-version stablehlo-serialize", "--emit-portable writes a portable artifact"},
		{"vhlo-legalize-to-stablehlo stablehlo-deserialize", "a portable artifact is read as StableHLO, with no pass"},
		{"chlo-pre-serialization-pipeline", "--chlo-legalize-to-stablehlo expands CHLO"},
		{"stablehlo-legalize-composite-to-call", "--sdy-partition turns composites into calls"},
		{"shape-legalize-to-stablehlo", "the shape dialect is not read, so run it first with stablehlo-opt"},
		{"stablehlo-compatibility-expander stablehlo-complex-math-expander stablehlo-convert-to-signless stablehlo-legalize-deprecated-ops " +
			"stablehlo-legalize-qdq-to-quantized-op stablehlo-legalize-quant-to-math stablehlo-legalize-quantized-op-to-qdq " +
			"stablehlo-legalize-to-linalg stablehlo-wrap-in-composite",
			"run it with stablehlo-opt, on the output of shardwright partition --emit=plain"},
	}
}

// absent lists those of upstream's passes that are not among have.
func absent(have []pass.Pass) (list []pass.Pass) {
	for _, row := range absences() {
		for name := range strings.FieldsSeq(row[0]) {
			if !slices.ContainsFunc(have, func(p pass.Pass) bool { return p.Name == name }) {
				list = append(list, pass.Pass{Name: name, Instead: row[1]})
			}
		}
	}
	return list
}
