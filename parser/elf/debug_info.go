package elf

import (
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
)

// The actions for .debug_info. Like those for line tables, they report nothing.

// entryReader follows the tree of .debug_info.
type entryReader struct {
	// units counts the compilation units so far, and unitOffset is where the last one starts.
	units, unitOffset int
	// current is the subprogram or inlined call being read, if there is one.
	current *instlist.DebugEntry
	calls   []callFile
}

// callFile waits for the file table, which cuobjdump prints after .debug_info.
type callFile struct {
	section           *instlist.Section
	entry, unit, file int
}

func (p *parser) compilationUnit() {
	p.entries.units++
	p.entries.unitOffset, _ = parseNumber(strings.TrimSuffix(p.from(0), ":"), 16)
}

// entry reads "<depth><offset>: Abbrev Number: N (0x2e DW_TAG_subprogram)".
func (p *parser) entry(t lexer.Token) {
	_, digits, _ := strings.Cut(strings.TrimSuffix(p.text(t), ">:"), "><")
	offset, _ := parseNumber(digits, 16)
	offset += p.entries.unitOffset
	if p.entries.current != nil {
		p.entries.current.End, p.entries.current = offset, nil
	}
	inlined := strings.HasSuffix(p.from(0), "DW_TAG_inlined_subroutine)")
	if inlined || strings.HasSuffix(p.from(0), "DW_TAG_subprogram)") {
		// End lies past every offset until the next entry sets it.
		entry := instlist.DebugEntry{Offset: offset, End: len(p.file.Text), Inlined: inlined}
		p.section.Entries = append(p.section.Entries, entry)
		p.entries.current = &p.section.Entries[len(p.section.Entries)-1]
	}
}

func (p *parser) entryAttribute(name lexer.Token) {
	entry := p.entries.current
	if entry == nil || len(p.section.Entries) == 0 {
		return
	}
	number, _ := parseNumber(strings.Trim(p.from(0), "<>"), 16)
	switch p.text(name) {
	case "DW_AT_MIPS_linkage_name", "DW_AT_linkage_name":
		entry.Name = p.from(0)
	case "DW_AT_name":
		if entry.Name == "" {
			entry.Name = p.from(0)
		}
	case "DW_AT_abstract_origin":
		entry.Origin = p.entries.unitOffset + number
	case "DW_AT_low_pc":
		entry.Low = number
	case "DW_AT_high_pc":
		entry.High = number
	case "DW_AT_call_line":
		entry.CallLine = number
	case "DW_AT_call_file":
		call := callFile{p.section, len(p.section.Entries) - 1, p.entries.units - 1, number}
		p.entries.calls = append(p.entries.calls, call)
	}
}

// nameCallFiles gives each inlined call its file, once the line tables have been read.
func (p *parser) nameCallFiles() {
	for _, call := range p.entries.calls {
		if call.unit >= 0 && call.unit < len(p.lines.unitFiles) {
			call.section.Entries[call.entry].CallFile = element(p.lines.unitFiles[call.unit], call.file)
		}
	}
}
