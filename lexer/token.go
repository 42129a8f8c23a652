package lexer

import "cuobjdump_to_ptxplus/lexer/source"

// Kind is a token's shape. Punctuation is its own ASCII code.
type Kind uint8

// Kinds that more than one text uses.
const (
	EOF     Kind = 0
	Illegal Kind = 127 + iota
	Name
	Integer

	// SASS.
	Arch          // sm_NN, from "code for sm_NN"
	ArchFlags     // a whole .headerflags or .target line
	Size          // a whole .size line
	Label         // name:, with the end of its line
	Function      // the name, from "Function : name"
	FunctionEnd   // the row of dots
	Address       // /*0008*/
	Encoding      // /* 0x... */
	Register      // R1, R1L, UR4, P0, UP0, A1, C0, B0, RZ, PT, with any modifiers
	Modifiers     // .S32.C0
	Float         // 0.5, INF, QNAN
	PostIncrement // +++

	// ELF. A header's text is the section's name.
	SectionsHeader
	CallsHeader
	SymbolsHeader
	RelocationsHeader
	DataHeader
	InfoHeader
	LinesHeader
	EntriesHeader
	StringsHeader
	OtherHeader
	Field // a run of characters without white space
	EndOfLine
	HexRow   // a whole row of a section's contents
	Resource // "reg = 8", from the line that precedes code
	Attribute
	Format          // "Format:", which follows each Attribute
	SymbolReference // name(0x12); in SASS, `(name) or 32@lo(name)

	// DWARF as cuobjdump decodes it. Each starts a line of fields.
	Directories
	Files
	StringBase
	Statements
	SetAddress
	SetFile
	AdvanceLine
	AdvancePC
	CopyRow
	SpecialRow
	SetContext
	EndSequence
	Unit
	Entry
	EntryAttribute

	// PTX.
	Version
	Target
	AddressSize
	Kernel
	Func
	Align
	Section
	Directive
	String
	Operator
	Statement // in a body, the rest of a statement that has no braces, and any such that follow

	// PTXPlus.
	Code     // in an outline, a whole line of a function's code
	Part     // .lo, .b0
	Special  // %tid.x
	Bank     // constant3
	DataHalf // lo(name or hi(name
)

// Token is a kind and a byte range.
type Token struct {
	Kind       Kind
	Start, End source.Pos
}
