package elf

import (
	"path"
	"strconv"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
)

// The actions for DWARF's line tables. They report nothing, since damaged debug information must not block a
// conversion. A sequence with a line that cannot be read is left empty.

type table uint8

const (
	noTable table = iota
	directoryTable
	fileTable
)

// lineProgram is the state machine of a DWARF line table.
type lineProgram struct {
	table              table
	directories, files []string
	stringBase         int
	row                instlist.SequenceRow
	rows               []instlist.SequenceRow
	damaged            bool
	// unitFiles keeps the file table of each compilation unit of .debug_line for .debug_info.
	unitFiles [][]string
}

// value reads the signed number in field i of a statement.
func (p *parser) value(i int) int {
	if i < len(p.fields) {
		if value, err := strconv.ParseInt(p.text(p.fields[i]), 0, 48); err == nil {
			return int(value)
		}
	}
	p.lines.damaged = true
	return 0
}

func (p *parser) openLines(name lexer.Token) {
	p.open(name)
	p.lines = lineProgram{unitFiles: p.lines.unitFiles}
}

func (p *parser) startUnit() {
	p.lines = lineProgram{table: directoryTable, row: instlist.SequenceRow{Line: 1}, unitFiles: p.lines.unitFiles}
}

func (p *parser) startTable(t table) {
	p.lines.table = t
	if t == noTable && p.section.Name == ".debug_line" {
		p.lines.unitFiles = append(p.lines.unitFiles, p.lines.files)
	}
}

// tableRow reads a directory, or "entry directory time size name".
func (p *parser) tableRow() {
	l := &p.lines
	if l.table == directoryTable {
		l.directories = append(l.directories, p.from(0))
	} else if l.table == fileTable && p.text(p.fields[0]) == strconv.Itoa(len(l.files)+1) {
		name := p.from(4)
		if !path.IsAbs(name) {
			name = path.Join(element(l.directories, p.value(1)), name)
		}
		l.files = append(l.files, name)
	}
}

// element indexes a DWARF table, which counts from 1.
func element(list []string, index int) string {
	if index < 1 || index > len(list) {
		return ""
	}
	return list[index-1]
}

func (p *parser) stringBase() { p.lines.stringBase = p.value(0) }

// setAddress reads "set Address to N".
func (p *parser) setAddress() {
	p.lines.row.Address = p.value(3)
	if len(p.lines.rows) == 0 {
		p.lines.row.File = element(p.lines.files, 1)
	}
}

func (p *parser) setFile()     { p.lines.row.File = element(p.lines.files, p.value(0)) }
func (p *parser) advanceLine() { p.lines.row.Line = p.value(2) }
func (p *parser) advancePC()   { p.lines.row.Address = p.value(2) }
func (p *parser) copyRow()     { p.lines.rows = append(p.lines.rows, p.lines.row) }

// setContext reads "N and function offset to N".
func (p *parser) setContext() {
	p.lines.row.Context, p.lines.row.NameOffset = p.value(0), p.lines.stringBase+p.value(5)
}

// specialRow reads "N to ADDRESS and Line by N to LINE".
func (p *parser) specialRow() {
	p.lines.row.Address, p.lines.row.Line = p.value(2), p.value(8)
	p.copyRow()
}

func (p *parser) endSequence() {
	l := &p.lines
	p.copyRow()
	if l.damaged {
		l.rows = nil
	}
	p.section.Sequences = append(p.section.Sequences, instlist.Sequence{Rows: l.rows})
	l.row, l.rows, l.damaged = instlist.SequenceRow{Line: 1}, nil, false
}

func (p *parser) debugString() { p.section.Strings = append(p.section.Strings, p.from(0)) }
