package instlist

import (
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/lexer/source"
)

// Merge joins what the three parsers read: it gives each kernel its constant
// banks, local memory, parameters and debug information. The texts describe
// each other, so it also finds those that were cut short or do not belong together.
func (l *InstList) Merge() error {
	m := &merger{InstList: l}
	steps := []func(){
		m.indexSections, m.checkSections, m.pairCode, m.checkCode, m.describeCode, m.resolveRelocations,
		m.mergeMemory, m.checkVariables, m.mergeAttributes, m.mergeSignatures, m.mergeDebug,
	}
	if l.ELF == nil {
		steps = []func(){m.pairCode, m.derive}
	}
	for _, step := range steps {
		step()
		if m.errors.Err() != nil {
			break
		}
	}
	return m.errors.Err()
}

type merger struct {
	*InstList
	errors source.List
}

// pairCode finds each function's text section.
func (m *merger) pairCode() {
	m.kernelByName = make(map[string]*Kernel, len(m.Kernels))
	m.kernelByText = make(map[*Section]*Kernel, len(m.Kernels))
	for _, k := range m.Kernels {
		if m.kernelByName[k.Name] != nil {
			m.errors.Addf(m.SASS, k.Pos, "function %s appears twice", k.Name)
		}
		m.kernelByName[k.Name] = k
		k.Text = m.textOf(k.Name)
		if k.Text != nil {
			m.kernelByText[k.Text] = k
		}
	}
}

// textOf returns the text section of a function, or nil.
func (m *merger) textOf(name string) *Section {
	if section := m.section(".text." + name); section != nil {
		return section
	}
	original, n := CutCopyNumber(name)
	if copies := m.sectionsByName[".text."+original]; n < len(copies) {
		return copies[n]
	}
	return nil
}

// CutCopyNumber splits NAME__n, cuobjdump's name for the n-th further copy of NAME. Other names come back with 0.
func CutCopyNumber(name string) (original string, n int) {
	at := strings.LastIndex(name, "__")
	if at < 0 {
		return name, 0
	}
	n, err := strconv.Atoi(name[at+len("__"):])
	if err != nil || n < 1 {
		return name, 0
	}
	return name[:at], n
}

// describeCode gives each function its resources and symbols.
func (m *merger) describeCode() {
	for _, k := range m.Kernels {
		k.Regs, k.SharedSize, k.LocalSize = k.Text.Resources.Regs, k.Text.Resources.Shared, k.Text.Resources.Local
	}
	for i := range m.Symbols {
		symbol := &m.Symbols[i]
		switch k := m.CodeOf(symbol); {
		case k == nil || symbol.Type != FunctionSymbol:
		case ".text."+symbol.Name == k.Text.Name:
			k.Entry = symbol.Entry
		default:
			k.Functions = append(k.Functions, symbol)
		}
	}
}

// CodeOf returns the kernel whose text section defines a symbol, or nil.
func (l *InstList) CodeOf(symbol *Symbol) *Kernel { return l.kernelByText[l.SectionOf(symbol)] }
