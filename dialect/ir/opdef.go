package ir

// A Dialect is a named family of ops, types and attributes.
type Dialect struct {
	Name string
	Ops  []*OpDef

	// ParseType and ParseAttr read what follows the mnemonic in either
	// !name.mnemonic... or !name<mnemonic...> (# for attributes). They return
	// nil for a mnemonic that they do not know. The result must depend on the
	// text alone, because the parser reuses it for an equal spelling.
	ParseType func(p *Parser, mnemonic string) Type
	ParseAttr func(p *Parser, mnemonic string) Attr

	// VerifyAttr checks a discardable attribute named "name.*" on any op. It is
	// bound by the op's [SelfContained] trait.
	VerifyAttr func(op Op, attr NamedAttr) error
	// VerifyParamAttr checks such an attribute on an argument or result, of type
	// t, of the function op.
	VerifyParamAttr func(op Op, param Param, t Type, attr NamedAttr) error

	// Constant builds an op that yields value as type t, for folding. It returns
	// the zero Value if it cannot.
	Constant func(b *Builder, value Attr, t Type) Value

	// Extensions are for packages that this one knows nothing of, such as rewrite.Canonicalizations.
	Extensions []Extension
}

// An Extension is something that a dialect offers to another package, which finds it with [Extensions].
type Extension interface{ ExtendsDialect() }

// A Param names an argument or a result of a function.
type Param struct {
	Result bool
	Index  int
}

// An OpDef is everything that the IR knows about one kind of op. It must not
// change once it is in a Registry.
type OpDef struct {
	Name    string // with its dialect: "stablehlo.add"
	Summary string // one line, for generated documents

	Operands   []ValueDef
	Results    []ValueDef
	Props      []PropDef
	Regions    []RegionDef
	Successors int // how many blocks it may branch to; negative for any number
	Traits     Trait
	// Effects is what the op itself may do. If there are none, it may do anything unless it is [Pure].
	Effects Effects
	// Flow says how control passes through the regions. The verifier checks the types
	// along each edge, and passes drop dead values, convert types and find loops by them.
	Flow []Edge

	// Format is the custom syntax, which package format compiles into Parse and
	// Print. Both handle what follows the op's name. Without them the op has only
	// the generic form. Print may assume that the op verifies. It runs on several
	// goroutines, so it must only read: it may not create a type or an attribute.
	// What Parse makes must depend only on the text and the operands' types, because
	// the parser reuses it for a line that differs only in its value names.
	Format string
	Parse  func(p *Parser, s *OpState)
	Print  func(p *Printer, op Op)
	// ResultName and ArgName suggest SSA names, such as "cst", for results and
	// for the arguments of entry blocks. They return "" for the default. A name that
	// is taken gets a number, as in cst_0; one that already ends so gets another "_".
	ResultName func(op Op, i int) string
	ArgName    func(op Op, i int) string
	// DefaultDialect is the prefix that ops directly in its regions may omit.
	DefaultDialect string

	// Infer gives the result types of an op whose operands, properties and
	// regions match this row. It must not read the results, which a Builder adds
	// afterwards. The verifier compares each with the written type, by Compatible
	// if that is set and by identity otherwise.
	Infer      func(op Op) ([]Type, error)
	Compatible func(inferred, written Type) bool
	// ResultRule names the rule that a mismatch breaks, for its message: "constraint C5".
	ResultRule string
	// Verify checks what the table cannot say. It runs once the op matches this
	// row and its blocks have terminators, before Infer and before the ops in its
	// regions are verified. A plain error from either hook is placed at the op.
	Verify func(op Op) error

	// HasEffects, if set, overrides the Pure trait for one op.
	HasEffects func(op Op) bool
	// Speculatable, if set, reports whether one op without effects ends and is defined
	// whatever its operands are, as a division by a constant is. The default is that it is.
	Speculatable func(op Op) bool
	// Fold simplifies an op with one result, without changing the IR, to an
	// existing value or to a constant. It returns two zero values if it cannot.
	Fold func(op Op) (Value, Attr)
}

// A ValueDef describes a group of operands or results: one, any number, or at most one.
type ValueDef struct {
	Name     string
	Kind     *TypeKind // nil allows any type
	Variadic bool
	Optional bool
	// Forwarded operands are only passed on: a branch's to its successors, a group
	// or a list to each in order, and any other op's along an [Edge].
	Forwarded bool
	// Lists, if set, names a property that divides a variadic group of operands into lists.
	Lists string
}

// A TypeKind is a set of types.
type TypeKind struct {
	Name  string // completes "must be ...": "a tensor of integers"
	Match func(Type) bool
}

// A PropDef describes a property: an attribute that belongs to the op's meaning.
type PropDef struct {
	Name     string
	Kind     *AttrKind // nil allows any attribute
	Optional bool
	// Default is the printed form of the default value, which the custom form
	// leaves out. A required property that has one is filled in when it is absent.
	Default string
}

// An AttrKind is a set of attributes and, optionally, the short syntax that
// they have where a format names the property.
type AttrKind struct {
	Name  string // completes "must be ...": "an array of i64"
	Match func(Attr) bool
	Parse func(p *Parser) Attr
	Print func(p *Printer, a Attr)
}

// A RegionDef describes one region, or a variadic group that comes last.
type RegionDef struct {
	Name     string
	Variadic bool
	// Optional lets it have no block, even under [SingleBlock].
	Optional bool
	// OwnArgs counts its first arguments, to which no [Edge] passes a value, such as a loop's counter.
	OwnArgs int
}

// A Trait is a set of facts about a kind of op.
type Trait uint32

const (
	// Pure ops have no side effects, other than those of the ops in their regions.
	Pure Trait = 1 << iota
	// Commutative ops give the same results for any order of operands.
	Commutative
	// ConstantLike ops yield their "value" property.
	ConstantLike
	// Elementwise ops compute each element from the operands' at the same index.
	Elementwise
	// SameTypes ops have one type for all operands and results.
	SameTypes
	// Terminator ops end a block.
	Terminator
	// NoTerminator ops have blocks that need no terminator.
	NoTerminator
	// SingleBlock ops have exactly one block in each region.
	SingleBlock
	// GraphRegions ops allow a use before its definition in their regions.
	GraphRegions
	// Isolated ops have regions that use no value from outside.
	Isolated
	// Symbol ops are named by their "sym_name" property.
	Symbol
	// SymbolTable ops hold symbols with distinct names.
	SymbolTable
	// SelfContained ops verify and print by their own types and attributes, the ops around
	// them and symbols, and by their regions, never by the ops that define or use their
	// values. Of like ops in one block, the verifier then need check only the first.
	SelfContained
	// Unregistered ops belong to no known dialect.
	Unregistered
	// EqualGroups ops have equally many values in each variadic group, so they need no [OperandSegmentsAttr].
	EqualGroups
	// Standalone ops are [SelfContained], and depend neither on symbols nor on the ops around
	// them, but for the name of their parent. Like ops then verify and print alike in any block.
	Standalone
	// Hoisted constants gather at the start of the nearest isolated region, not of their own block.
	Hoisted
	// ParsesAnySize ops have a Parse that never looks at the sizes of the tensor types that it reads. The
	// parser then reuses what it makes for a line that differs in those too.
	ParsesAnySize
)

// Prop returns the row of the named property, or nil.
func (d *OpDef) Prop(name string) *PropDef {
	for i := range d.Props {
		if d.Props[i].Name == name {
			return &d.Props[i]
		}
	}
	return nil
}
