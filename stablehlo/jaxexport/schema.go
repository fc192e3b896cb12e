package jaxexport

// A schema lists the fields of a kind of table, by their ids.
type schema []field

type field struct {
	kind  fieldKind
	width int     // in bytes, of a scalar or of a vector's elements
	table *schema // of a table, or of a list's elements
}

type fieldKind uint8

const (
	scalarField fieldKind = iota
	vectorField
	textField
	textsField
	tableField
	tablesField
)

func scalar(width int) field { return field{kind: scalarField, width: width} }
func vector(width int) field { return field{kind: vectorField, width: width} }
func one(s *schema) field    { return field{kind: tableField, table: s} }
func many(s *schema) field   { return field{kind: tablesField, table: s} }

// newestVersion is that of the schema below. A later one's new fields are not read, and so not written back.
const newestVersion = 12

// The ids of the fields of an export.
const (
	exportVersion = iota
	exportFunction
	exportInTree
	exportInAvals
	exportOutTree
	exportOutAvals
	exportShortDevices
	exportInShardings
	exportOutShardings
	exportPlatforms
	exportOrderedEffects
	exportUnorderedEffects
	exportDisabledChecks
	exportModule
	exportConvention
	exportKept
	exportGlobalConstants
	exportVJP
	exportDevices
	// Since version 10, arguments and results are indices into the first three of these.
	exportAvals
	exportMeshes
	exportShardings
	exportInAvalIndices
	exportOutAvalIndices
	exportInShardingIndices
	exportOutShardingIndices
	exportJAXVersion
)

// The ids of the fields of the other tables.
const (
	treeKind, treeChildren, treeKeys                   = 0, 1, 2
	avalShape                                          = 1
	meshSizes, meshNames, meshTypes, meshDevice        = 0, 1, 2, 3
	specDims, specReduced, specUnreduced, dimAxes      = 0, 1, 2, 0
	namedMesh, namedSpec, namedMemory, namedMeshIndex  = 0, 1, 2, 3
	shardingKind, shardingProto, shardingNamedSharding = 0, 1, 2
)

// Values of fields.
const (
	leafTree, dictTree = 0, 4
	autoAxis           = 1
)

// exportSchema returns that of the root table.
func exportSchema() *schema {
	text, texts := field{kind: textField, width: 1}, field{kind: textsField}
	var tree, export schema
	tree = schema{treeKind: scalar(1), treeChildren: many(&tree), treeKeys: texts, text, vector(1)}
	aval := &schema{scalar(1), avalShape: texts, scalar(1), scalar(1)}
	mesh := &schema{meshSizes: vector(4), meshNames: texts, meshTypes: vector(1), meshDevice: one(&schema{text, scalar(4), text})}
	spec := &schema{specDims: many(&schema{dimAxes: texts}), specReduced: texts, specUnreduced: texts}
	named := &schema{namedMesh: one(mesh), namedSpec: one(spec), namedMemory: text, namedMeshIndex: scalar(4)}
	sharding := &schema{shardingKind: scalar(1), shardingProto: vector(1), shardingNamedSharding: one(named)}
	effect := &schema{text}
	export = schema{
		exportVersion: scalar(2), exportFunction: text, exportInTree: one(&tree), exportInAvals: many(aval),
		exportOutTree: one(&tree), exportOutAvals: many(aval), exportShortDevices: scalar(2),
		exportInShardings: many(sharding), exportOutShardings: many(sharding), exportPlatforms: texts,
		exportOrderedEffects: many(effect), exportUnorderedEffects: many(effect), exportDisabledChecks: many(&schema{scalar(1), text}),
		exportModule: vector(1), exportConvention: scalar(2), exportKept: vector(2), exportGlobalConstants: scalar(1),
		exportVJP: one(&export), exportDevices: scalar(4),
		exportAvals: many(aval), exportMeshes: many(mesh), exportShardings: many(named),
		exportInAvalIndices: vector(4), exportOutAvalIndices: vector(4),
		exportInShardingIndices: vector(4), exportOutShardingIndices: vector(4), exportJAXVersion: text,
	}
	return &export
}
