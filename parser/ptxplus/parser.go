package ptxplus

import (
	"cmp"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Parse reads a file's declarations.
func Parse(file *source.File) (*Module, error) {
	m := &Module{
		File:        file,
		unitIndexes: map[string]int{},
		dataIndexes: map[string]int{},
		kernels:     map[string]*Function{},
	}
	p := &parser{
		module: m, scanner: lexer.New(file), start: tDeclarations,
		readsDeclarations: true, addresses: map[uint32]bool{},
	}
	p.scanner.Outline()
	yyParse(p)
	if p.errors.Err() == nil && m.InstructionBytes == 0 {
		p.errorf(source.NoPos, "has no .target line")
	}
	slices.SortFunc(m.Functions, func(a, b *Function) int { return cmp.Compare(a.Address, b.Address) })
	return m, p.errors.Err()
}

// ParseFile is Parse for the file at a path.
func ParseFile(path string) (*Module, error) {
	file, err := source.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(file)
}

// Slots parses a function's code. It may be called from several goroutines.
func (m *Module) Slots(f *Function) ([]Slot, error) {
	p := &parser{module: m, scanner: lexer.NewRange(m.File, int(f.Start), int(f.End)), start: tBody}
	yyParse(p)
	return p.slots, p.errors.Err()
}

type parser struct {
	module  *Module
	scanner *lexer.Scanner
	errors  source.List
	// start is the made-up first token, until the grammar has taken it.
	start int
	last  lexer.Token
	// settings are those of the current line that no action has taken yet.
	settings []setting

	// readsDeclarations is false while a function's code is parsed.
	readsDeclarations bool
	versionRead       bool
	// addresses are those of the functions so far, and current is the last of them.
	addresses map[uint32]bool
	current   *Function

	slots []Slot
	// frames are those of the last .loc line, and newFrames those of the one being read.
	frames, newFrames []Frame
	// pending, operand and words are the instruction, the operand and its words that are being read.
	pending Instruction
	operand Operand
	words   []Word
}

var grammarTokens = [256]int{
	lexer.Code: tCode, lexer.Name: tName, lexer.String: tString, lexer.Register: tRegister, lexer.Special: tSpecial,
	lexer.Integer: tInteger, lexer.Part: tPart, lexer.Label: tLabel, lexer.Bank: tBank, lexer.DataHalf: tDataHalf,
	lexer.EndOfLine: tEndOfLine, lexer.Illegal: tIllegal,
}

var directives = map[string]int{
	".ptxplus": tVersion, ".target": tTarget, ".unit": tUnit, ".driver": tDriver, ".data": tData, ".bytes": tBytes,
	".pointer": tPointer, ".variable": tVariable, ".entry": tEntry, ".func": tFunc, ".refused": tRefused,
	".parameter": tParameter, ".bank": tBankDirective, ".loc": tLoc, ".sass": tSass,
}

func (p *parser) Lex(value *yySymType) int {
	if start := p.start; start != 0 {
		p.start = 0
		return start
	}
	// Stop at the first fault, since later ones would mostly follow from it.
	if len(p.errors.Diagnostics) > 0 {
		return tIllegal
	}
	p.last = p.scanner.PTXPlus()
	value.token = p.last
	if p.last.Kind != lexer.Directive {
		return cmp.Or(grammarTokens[p.last.Kind], int(p.last.Kind))
	}
	directive := cmp.Or(directives[p.text(p.last)], tIllegal)
	if p.readsDeclarations || directive == tLoc || directive == tSass {
		return directive
	}
	// A declaration among a function's code has been read with the others.
	for p.last.Kind != lexer.EndOfLine && p.last.Kind != lexer.EOF {
		p.last = p.scanner.PTXPlus()
	}
	return tEndOfLine
}

func (p *parser) Error(string) {
	switch {
	case p.readsDeclarations && !p.versionRead:
		p.errorf(p.last.Start, "expected .ptxplus and a version; convert the program again")
	case p.last.Kind == lexer.Directive:
		p.errorf(p.last.Start, "%s is unknown, or out of place", p.text(p.last))
	default:
		p.errorf(p.last.Start, "%s", p.scanner.Unexpected(p.last))
	}
}

// errorf keeps only the first complaint.
func (p *parser) errorf(pos source.Pos, format string, args ...any) {
	if len(p.errors.Diagnostics) == 0 {
		p.errors.Addf(p.module.File, pos, format, args...)
	}
}

func (p *parser) text(t lexer.Token) string { return p.scanner.Text(t) }

// number reads a decimal or 0x number. A minus sign wraps around.
func (p *parser) number(t lexer.Token) uint64 {
	digits, negative := strings.CutPrefix(p.text(t), "-")
	digits, isHex := strings.CutPrefix(digits, "0x")
	base := 10
	if isHex {
		base = 16
	}
	value, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		p.errorf(t.Start, "expected a number of up to 64 bits")
	}
	if negative {
		return -value
	}
	return value
}

// numberAfter reads the 32-bit number that ends a token such as $r12.
func (p *parser) numberAfter(t lexer.Token, prefix string) uint32 {
	t.Start += source.Pos(len(prefix))
	return p.narrow(t, p.number(t))
}

func (p *parser) narrow(t lexer.Token, value uint64) uint32 {
	if value > math.MaxUint32 {
		p.errorf(t.Start, "the number does not fit 32 bits")
	}
	return uint32(value)
}

// quoted reads a string, in which \xNN stands for any byte.
func (p *parser) quoted(t lexer.Token) string {
	rest := strings.Trim(p.text(t), `"`)
	if !strings.Contains(rest, `\x`) {
		return rest
	}
	var text strings.Builder
	for {
		before, after, found := strings.Cut(rest, `\x`)
		text.WriteString(before)
		if !found {
			return text.String()
		}
		escaped, err := hex.DecodeString(after[:min(2, len(after))])
		if err != nil || len(escaped) == 0 {
			p.errorf(t.Start, `expected two hexadecimal digits after \x`)
			return ""
		}
		text.Write(escaped)
		rest = after[2:]
	}
}
