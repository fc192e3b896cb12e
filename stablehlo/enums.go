package stablehlo

import (
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// A ComparisonDirection is the relation that a compare tests.
type ComparisonDirection uint8

// The comparison directions.
const (
	EQ ComparisonDirection = iota
	NE
	GE
	GT
	LE
	LT
)

// A ComparisonType says how a compare orders elements.
type ComparisonType uint8

// The comparison types. CompareDefault, spelled NOTYPE, follows the element type.
const (
	CompareDefault ComparisonType = iota
	CompareFloat
	CompareTotalOrder
	CompareSigned
	CompareUnsigned
)

// A Precision trades speed for accuracy on one operand of a dot or a convolution.
type Precision uint8

// The precisions.
const (
	PrecisionDefault Precision = iota
	PrecisionHigh
	PrecisionHighest
)

// An FftType is a Fourier transform: forward or inverse, of complex or real values.
type FftType uint8

// The Fourier transforms.
const (
	FFT FftType = iota
	IFFT
	RFFT
	IRFFT
)

// A TransposeMode says what a triangular_solve does to its matrix first.
type TransposeMode uint8

// The transpose modes. No op accepts TransposeInvalid.
const (
	TransposeInvalid TransposeMode = iota
	NoTranspose
	Transposed
	Adjoint
)

// An RngDistribution is what an rng draws from.
type RngDistribution uint8

// The distributions.
const (
	RngUniform RngDistribution = iota
	RngNormal
)

// An RngAlgorithm is the generator of an rng_bit_generator.
type RngAlgorithm uint8

// The generators.
const (
	RngDefault RngAlgorithm = iota
	RngThreeFry
	RngPhilox
)

// An AccuracyMode says how a [ResultAccuracy] chooses an implementation.
type AccuracyMode uint8

// The accuracy modes.
const (
	AccuracyDefault AccuracyMode = iota
	AccuracyHighest
	AccuracyTolerance
)

// An enum is a value that is spelled as a keyword.
type enum interface {
	~uint8
	AttrValue
	String() string
	keywords() []string
}

func (ComparisonDirection) keywords() []string { return []string{"EQ", "NE", "GE", "GT", "LE", "LT"} }
func (ComparisonType) keywords() []string {
	return []string{"NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"}
}
func (Precision) keywords() []string { return precisionKeywords[:] }
func (FftType) keywords() []string   { return []string{"FFT", "IFFT", "RFFT", "IRFFT"} }
func (TransposeMode) keywords() []string {
	return []string{"TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"}
}
func (RngDistribution) keywords() []string { return []string{"UNIFORM", "NORMAL"} }
func (RngAlgorithm) keywords() []string    { return []string{"DEFAULT", "THREE_FRY", "PHILOX"} }
func (AccuracyMode) keywords() []string    { return []string{"DEFAULT", "HIGHEST", "TOLERANCE"} }

// Every dot spells two of these.
var precisionKeywords = [...]string{"DEFAULT", "HIGH", "HIGHEST"}

// String returns the keyword.
func (e ComparisonDirection) String() string { return keyword(e.keywords(), uint8(e)) }

// String returns the keyword.
func (e ComparisonType) String() string { return keyword(e.keywords(), uint8(e)) }

// String returns the keyword.
func (e Precision) String() string { return keyword(e.keywords(), uint8(e)) }

// String returns the keyword.
func (e FftType) String() string { return keyword(e.keywords(), uint8(e)) }

// String returns the keyword.
func (e TransposeMode) String() string { return keyword(e.keywords(), uint8(e)) }

// String returns the keyword.
func (e RngDistribution) String() string { return keyword(e.keywords(), uint8(e)) }

// String returns the keyword.
func (e RngAlgorithm) String() string { return keyword(e.keywords(), uint8(e)) }

// String returns the keyword.
func (e AccuracyMode) String() string { return keyword(e.keywords(), uint8(e)) }

func (e ComparisonDirection) print(p *ir.Printer) { printEnum(p, "<comparison_direction ", e) }
func (e ComparisonType) print(p *ir.Printer)      { printEnum(p, "<comparison_type ", e) }
func (e Precision) print(p *ir.Printer)           { printEnum(p, "<precision ", e) }
func (e FftType) print(p *ir.Printer)             { printEnum(p, "<fft_type ", e) }
func (e TransposeMode) print(p *ir.Printer)       { printEnum(p, "<transpose ", e) }
func (e RngDistribution) print(p *ir.Printer)     { printEnum(p, "<rng_distribution ", e) }
func (e RngAlgorithm) print(p *ir.Printer)        { printEnum(p, "<rng_algorithm ", e) }
func (e AccuracyMode) print(p *ir.Printer)        { printEnum(p, ".result_accuracy_mode<", e) }

func keyword(keywords []string, i uint8) string {
	if int(i) >= len(keywords) {
		return strconv.Itoa(int(i))
	}
	return keywords[i]
}

func printEnum[E enum](p *ir.Printer, open string, e E) { p.Text(open).Text(e.String()).Text(">") }

func parseEnum[E enum](p *ir.Parser) ir.Attr {
	return NewAttr(p.Context(), E(syntax.ParseChoice(p, E(0).keywords())))
}

// enumKind is the kind of the attributes that hold an E, whose short form is the keyword.
func enumKind[E enum](name string) *ir.AttrKind {
	return &ir.AttrKind{
		Name: name,
		Match: func(a ir.Attr) bool {
			e, ok := a.(*Attr[E])
			return ok && int(e.value) < len(e.value.keywords())
		},
		Parse: parseEnum[E],
		Print: func(p *ir.Printer, a ir.Attr) { p.Text(a.(*Attr[E]).value.String()) },
	}
}
