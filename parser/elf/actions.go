// Package elf parses the text that `cuobjdump -elf` prints.
package elf

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

//go:generate go run ../../cmd/internal/generate/grammar grammar.y

// Parse adds the sections and symbols in file to list.
func Parse(list *instlist.InstList, file *source.File) error {
	list.ELF = file
	p := &parser{list: list, file: file, scanner: lexer.New(file)}
	yyParse(p)
	p.nameCallFiles()
	return p.errors.Err()
}

type parser struct {
	list    *instlist.InstList
	file    *source.File
	scanner *lexer.Scanner
	last    lexer.Token
	errors  source.List

	section *instlist.Section
	// fields are those of the row being read.
	fields []lexer.Token
	// inCalls tells that the rows of .nv.callgraph are direct calls.
	inCalls bool
	// formatted tells that the latest attribute has had its Format line.
	formatted bool
	lines     lineProgram
	entries   entryReader
}

var grammarTokens = [256]int{
	lexer.SymbolsHeader: tSymbols, lexer.RelocationsHeader: tRelocations, lexer.DataHeader: tData,
	lexer.InfoHeader: tInfo, lexer.LinesHeader: tLines, lexer.EntriesHeader: tEntries,
	lexer.StringsHeader: tStrings, lexer.OtherHeader: tOther, lexer.Field: tField,
	lexer.EndOfLine: tEndOfLine, lexer.HexRow: tHexRow, lexer.Resource: tResource,
	lexer.SectionsHeader: tSections, lexer.CallsHeader: tCalls, lexer.Format: tFormat,
	lexer.Attribute: tAttribute, lexer.Integer: tInteger, lexer.SymbolReference: tSymbolReference,
	lexer.Directories: tDirectories, lexer.Files: tFiles, lexer.StringBase: tStringBase,
	lexer.Statements: tStatements, lexer.SetAddress: tSetAddress, lexer.SetFile: tSetFile,
	lexer.AdvanceLine: tAdvanceLine, lexer.AdvancePC: tAdvancePC, lexer.CopyRow: tCopyRow,
	lexer.SpecialRow: tSpecialRow, lexer.SetContext: tSetContext, lexer.EndSequence: tEndSequence,
	lexer.Unit: tUnit, lexer.Entry: tEntry, lexer.EntryAttribute: tEntryAttribute, lexer.Illegal: tIllegal,
}

func (p *parser) Lex(value *yySymType) int {
	if p.errors.Full() {
		return 0
	}
	p.last = p.scanner.ELF()
	value.token = p.last
	return grammarTokens[p.last.Kind]
}

func (p *parser) Error(string) {
	p.errors.Addf(p.file, p.last.Start, "cannot read this ELF listing: %s", p.scanner.Unexpected(p.last))
}

func (p *parser) text(t lexer.Token) string { return p.scanner.Text(t) }

func (p *parser) noFields()                { p.fields = p.fields[:0] }
func (p *parser) firstField(t lexer.Token) { p.fields = append(p.fields[:0], t) }
func (p *parser) field(t lexer.Token)      { p.fields = append(p.fields, t) }

// from returns the row's text from field i on, with its inner spaces.
func (p *parser) from(i int) string {
	if i >= len(p.fields) {
		return ""
	}
	return p.file.Text[p.fields[i].Start:p.fields[len(p.fields)-1].End]
}

// parseNumber reads digits in base, or in hexadecimal after 0x.
func parseNumber(text string, base int) (int, bool) {
	if digits, found := strings.CutPrefix(text, "0x"); found {
		text, base = digits, 16
	}
	value, err := strconv.ParseUint(text, base, 48)
	return int(value), err == nil
}

func (p *parser) number(t lexer.Token, base int) int {
	value, ok := parseNumber(p.text(t), base)
	if !ok {
		p.errors.Addf(p.file, t.Start, "expected a number of at most 48 bits")
	}
	return value
}

func (p *parser) open(name lexer.Token) {
	p.section = &instlist.Section{Pos: name.Start, Name: p.text(name)}
	p.list.Sections = append(p.list.Sections, p.section)
}

// header reads "index offset size entry-size align type flags link info name", all in hexadecimal.
func (p *parser) header() {
	f := p.fields
	if len(f) < 10 {
		p.errors.Addf(p.file, f[0].Start, "section has too few columns (is the file cut short?)")
		return
	}
	if want := len(p.list.Headers) + 1; p.number(f[0], 16) != want && p.errors.Err() == nil {
		p.errors.Addf(p.file, f[0].Start, "expected section %x (is a line missing?)", want)
	}
	p.list.Headers = append(p.list.Headers, instlist.SectionHeader{
		Pos: f[0].Start, Index: p.number(f[0], 16), Offset: p.number(f[1], 16),
		Size: p.number(f[2], 16), EntrySize: p.number(f[3], 16),
		NoBits: p.text(f[5]) == "NOBITS", Info: p.number(f[len(f)-2], 16), Name: p.text(f[len(f)-1]),
	})
}

// call reads "<caller,callee>". A negative callee starts a list of another kind.
func (p *parser) call() {
	first, second, _ := strings.Cut(strings.Trim(p.from(0), "<>"), ",")
	caller, callerOK := parseNumber(first, 10)
	callee, calleeOK := parseNumber(second, 10)
	if strings.HasPrefix(second, "-") {
		p.inCalls = second == "-1"
	} else if p.inCalls && callerOK && calleeOK {
		p.list.Calls = append(p.list.Calls, instlist.Call{Caller: caller, Callee: callee})
	}
}

// symbol reads "index value size info other shndx name". CUDA 4 prints info
// and other in hexadecimal without a prefix, and the rest in decimal.
func (p *parser) symbol() {
	const entryFlag = 0x10
	f := p.fields
	switch {
	case len(f) < 6:
		p.errors.Addf(p.file, f[0].Start, "symbol has too few columns (is the file cut short?)")
	case len(p.from(6)) > instlist.MaxNameLength+len(".nv.constant16."):
		p.errors.Addf(p.file, f[6].Start, "name is longer than the limit of %d characters", instlist.MaxNameLength)
	case p.number(f[0], 10) != len(p.list.Symbols) && p.errors.Err() == nil:
		p.errors.Addf(p.file, f[0].Start, "expected symbol %d (is a line missing?)", len(p.list.Symbols))
	default:
		p.list.Symbols = append(p.list.Symbols, instlist.Symbol{
			Pos: f[0].Start, Name: p.from(6), Value: p.number(f[1], 10), Size: p.number(f[2], 10),
			Type: instlist.SymbolType(p.number(f[3], 16) & 15), Entry: p.number(f[4], 16)&entryFlag != 0,
			Section: p.number(f[5], 10),
		})
	}
}

// relocation reads "offset symbol type [addend]".
func (p *parser) relocation() {
	f := p.fields
	offset, ok := parseNumber(p.text(f[0]), 10)
	r := instlist.Relocation{Pos: f[0].Start, Offset: offset, Explicit: strings.HasPrefix(p.section.Name, ".rela.")}
	if r.Explicit && len(f) > 1 {
		addend, err := strconv.ParseUint(p.text(f[len(f)-1]), 0, 64)
		r.Addend = int64(addend)
		ok = ok && err == nil
		f = f[:len(f)-1]
	}
	switch {
	case ok && len(f) == 3:
		r.Symbol, r.Type = p.text(f[1]), p.text(f[2])
	case ok && len(f) == 2 && strings.HasPrefix(p.text(f[1]), "R_"):
		r.Type = p.text(f[1])
	case strings.Contains(p.section.Name, "debug"):
		// Damaged debug information must not block a conversion.
		return
	default:
		p.errors.Addf(p.file, r.Pos, "expected an offset, a symbol and a relocation type (is the file cut short?)")
		return
	}
	p.section.Relocations = append(p.section.Relocations, r)
}

// resource reads "name = number".
func (p *parser) resource(t lexer.Token) {
	name, digits, _ := strings.Cut(p.text(t), "=")
	t.Start = t.End - source.Pos(len(strings.TrimSpace(digits)))
	value := p.number(t, 10)
	resources := &p.section.Resources
	switch strings.TrimSpace(name) {
	case "bar":
		resources.Barriers = value
	case "reg":
		resources.Regs = value
	case "lmem":
		resources.Local = value
	case "smem":
		resources.Shared, resources.Given = value, true
	}
}

// hexRow reads little-endian words, and the single bytes that may end a section.
func (p *parser) hexRow(t lexer.Token) {
	row, section := p.text(t), p.section
	// Doubling, where append adds only a quarter, keeps a long section from being copied often.
	if cap(section.Data)-len(section.Data) < len(row) {
		section.Data = slices.Grow(section.Data, len(section.Data)+len(row))
	}
	var value uint32
	digits := 0
	for i := 0; i < len(row); i++ {
		switch c := row[i]; {
		case c == 'x':
			digits = 0
			if word, found := lexer.HexWord(row[i+1:]); found {
				value, digits = word, 8
				i += 8
			}
		case c > ' ':
			value = value<<4 | uint32(lexer.HexDigit(c))
			digits++
		case digits == 8:
			section.Data = binary.LittleEndian.AppendUint32(section.Data, value)
			digits = 0
		case digits == 2:
			section.Data = append(section.Data, byte(value))
			digits = 0
		case digits != 0:
			p.errors.Addf(p.file, t.Start+source.Pos(i-digits), "expected two or eight digits (is the file cut short?)")
			return
		}
	}
	section.Size = len(section.Data)
}

func (p *parser) attribute(name lexer.Token) {
	p.section.Attributes = append(p.section.Attributes, instlist.Attribute{Pos: name.Start, Name: p.text(name)})
	p.formatted = false
}

func (p *parser) format(t lexer.Token) {
	if p.formatted {
		p.errors.Addf(p.file, t.Start, "this record has no Attribute line (is a line missing?)")
	}
	p.formatted = true
}

func (p *parser) lastAttribute() *instlist.Attribute {
	return &p.section.Attributes[len(p.section.Attributes)-1]
}

func (p *parser) attributeValue(t lexer.Token) {
	// A number of more than 48 bits saturates. No attribute that we read has one.
	value, _ := parseNumber(p.text(t), 10)
	p.lastAttribute().Values = append(p.lastAttribute().Values, int64(value))
}

func (p *parser) attributeSymbol(t lexer.Token) {
	name, rest, _ := strings.Cut(p.text(t), "(")
	index, _ := parseNumber(strings.TrimSuffix(rest, ")"), 16)
	attribute := p.lastAttribute()
	attribute.Symbols = append(attribute.Symbols, instlist.SymbolReference{Name: name, Index: index})
}
