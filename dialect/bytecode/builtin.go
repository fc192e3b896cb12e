package bytecode

import "github.com/shardwright/shardwright/dialect/smallfloat"

// The codes of builtin attributes.
const (
	arrayCode = iota
	dictCode
	stringCode
	typedStringCode
	symbolCode
	nestedSymbolCode
	typeAttrCode
	unitCode
	intCode
	floatCode
	callSiteLocCode
	fileLocCode
	fusedLocCode
	fusedWithMetadataLocCode
	nameLocCode
	unknownLocCode
	resourceCode
	denseArrayCode
	denseCode
	denseStringsCode
	sparseCode
	distinctCode
	rangeLocCode
	affineMapCode
)

// The codes of builtin types.
const (
	intTypeCode = iota
	indexCode
	funcCode
	bf16Code
	f16Code
	f32Code
	f64Code
	f80Code
	f128Code
	complexCode
	memRefCode
	memRefWithSpaceCode
	noneCode
	tensorCode
	tensorWithEncodingCode
	tupleCode
	unrankedMemRefCode
	unrankedMemRefWithSpaceCode
	unrankedTensorCode
	vectorCode
	scalableVectorCode
	firstSmallFloatCode
)

// smallFloats have the codes from firstSmallFloatCode on. MLIR gave them those only
// in 2026, so we write them as text, which every version reads.
var smallFloats = [...]smallfloat.Format{
	smallfloat.TF32, smallfloat.F8E5M2, smallfloat.F8E4M3, smallfloat.F8E4M3FN, smallfloat.F8E5M2FNUZ, smallfloat.F8E4M3FNUZ,
	smallfloat.F8E4M3B11FNUZ, smallfloat.F8E3M4, smallfloat.F4E2M1FN, smallfloat.F6E2M3FN, smallfloat.F6E3M2FN, smallfloat.F8E8M0FNU,
}

// The low two bits of an integer type's width.
const (
	signless = iota
	signed
	unsigned
)

// allTrue is the one byte of a splat of true. Other booleans are packed, eight to a byte.
const allTrue = 0xFF
