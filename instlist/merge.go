package instlist

import (
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/lexer/source"
)

// Merge joins what the three parsers read: it gives each kernel its constant
// banks, local memory, parameters and debug information. The texts describe
// each other, so it also finds those that were cut short or do not belong together.
func (l *InstList) Merge() error {
	m := &merger{InstList: l}
	for _, step := range []func(){m.index, m.checkCode, m.mergeMemory, m.mergeAttributes, m.mergeSignatures, l.mergeDebug} {
		if step(); m.errors.Err() != nil {
			break
		}
	}
	return m.errors.Err()
}

type merger struct {
	*InstList
	errors source.List
}

// dumped lists the sections whose absence would change the output.
var dumped = []string{".text.", ".nv.constant", ".nv.global.init", ".nv.info", ".nv.local", ".rel.nv.", ".rela.nv."}

func (m *merger) index() {
	m.sectionByName = make(map[string]*Section, len(m.Sections))
	m.sectionByIndex = make(map[int]*Section, len(m.Sections))
	m.symbolsByName = make(map[string][]*Symbol, len(m.Symbols))
	m.kernelByName = make(map[string]*Kernel, len(m.Kernels))
	for _, section := range m.Sections {
		if m.sectionByName[section.Name] == nil {
			m.sectionByName[section.Name] = section
		} else if !strings.Contains(section.Name, "debug") {
			m.errors.Addf(m.ELF, section.Pos, "section %s appears twice; for a listing of several modules use `convert`", section.Name)
		}
	}
	if len(m.Symbols) == 0 {
		m.errors.Addf(m.ELF, source.NoPos, "has no symbol table (is the file cut short?)")
	}
	for i := range m.Symbols {
		symbol := &m.Symbols[i]
		m.symbolsByName[symbol.Name] = append(m.symbolsByName[symbol.Name], symbol)
		if symbol.Type != SectionSymbol || symbol.Section == 0 {
			continue
		}
		section := m.sectionByName[symbol.Name]
		if section == nil {
			if slices.ContainsFunc(dumped, func(prefix string) bool { return strings.HasPrefix(symbol.Name, prefix) }) {
				m.errors.Addf(m.ELF, symbol.Pos, "section %s is in the symbol table but not in the text (is the file cut short?)", symbol.Name)
			}
			// cuobjdump prints nothing for .nv.global.
			section = &Section{Pos: symbol.Pos, Name: symbol.Name}
		}
		m.sectionByIndex[symbol.Section] = section
	}
	for _, section := range m.Sections {
		name, found := strings.CutPrefix(section.Name, ".rela")
		if !found {
			name, found = strings.CutPrefix(section.Name, ".rel")
		}
		if target := m.sectionByName[name]; found && target != nil {
			target.Relocations = append(target.Relocations, section.Relocations...)
		}
	}
	for _, k := range m.Kernels {
		if m.kernelByName[k.Name] != nil {
			m.errors.Addf(m.SASS, k.Pos, "function %s appears twice", k.Name)
		}
		m.kernelByName[k.Name] = k
	}
}

// checkCode compares the sass text's functions with the elf text's.
func (m *merger) checkCode() {
	for _, k := range m.Kernels {
		k.Text = m.sectionByName[".text."+k.Name]
		switch {
		case k.Text == nil:
			m.errors.Addf(m.SASS, k.Pos, "function %s is not in %s (is that file cut short, or from another program?)", k.Name, m.ELF.Name)
		case k.Text.Size > k.Size() || !k.Closed:
			m.errors.Addf(m.SASS, k.Pos, "function %s stops after %d bytes of code, before its end (is the file cut short?)", k.Name, k.Size())
		case k.Text.Size < k.Size():
			m.errors.Addf(m.ELF, k.Text.Pos, "section holds %d bytes, but %s has %d (is the file cut short, or from another program?)", k.Text.Size, m.SASS.Name, k.Size())
		default:
			k.Regs, k.SharedSize, k.LocalSize = k.Text.Resources.Regs, k.Text.Resources.Shared, k.Text.Resources.Local
		}
	}
	for _, section := range m.Sections {
		if name, found := strings.CutPrefix(section.Name, ".text."); found && m.Kernel(name) == nil {
			m.errors.Addf(m.SASS, source.NoPos, "lacks function %s, which %s has (is the file cut short, or from another program?)", name, m.ELF.Name)
		}
	}
	for i := range m.Symbols {
		symbol := &m.Symbols[i]
		if k := m.CodeOf(symbol); k == nil || symbol.Type != FunctionSymbol {
			continue
		} else if symbol.Name == k.Name {
			k.Entry = symbol.Entry
		} else {
			k.Functions = append(k.Functions, symbol)
		}
	}
}

// CodeOf returns the kernel whose text section defines a symbol, or nil.
func (l *InstList) CodeOf(symbol *Symbol) *Kernel {
	if section := l.SectionOf(symbol); section != nil {
		if name, found := strings.CutPrefix(section.Name, ".text."); found {
			return l.Kernel(name)
		}
	}
	return nil
}

// mergeMemory turns sections into constant banks, local memory and variables.
func (m *merger) mergeMemory() {
	bankOf := map[*Section]*Bank{}
	var shared []*Bank
	for _, section := range m.Sections {
		if name, found := strings.CutPrefix(section.Name, ".nv.local."); found && m.Kernel(name) != nil {
			m.Locals = append(m.Locals, m.Kernel(name))
		}
		rest, found := strings.CutPrefix(section.Name, ".nv.constant")
		if !found {
			continue
		}
		number, owner, owned := strings.Cut(rest, ".")
		index, err := strconv.ParseUint(number, 10, 5)
		bank := &Bank{Index: int(index), Kernel: m.Kernel(owner), Section: section}
		switch {
		case err != nil || owned && bank.Kernel == nil:
			m.errors.Addf(m.ELF, section.Pos, "section %s names no constant bank of this module", section.Name)
		case section.Size > MaxBankSize:
			m.errors.Addf(m.ELF, section.Pos, "constant bank is larger than the limit of %d bytes", MaxBankSize)
		case section.Size == 0 && m.Arch.Tesla():
			m.errors.Addf(m.ELF, section.Pos, "constant bank has no contents (is the file cut short?)")
		case owned:
			bank.Kernel.Banks = append(bank.Kernel.Banks, bank)
		default:
			shared = append(shared, bank)
		}
		m.Banks = append(m.Banks, bank)
		bankOf[section] = bank
	}
	for _, k := range m.Kernels {
		k.moduleBanks = shared
	}
	for i := range m.Symbols {
		symbol := &m.Symbols[i]
		section := m.SectionOf(symbol)
		if section == nil || symbol.Type != ObjectSymbol && symbol.Type != RelocatableObjectSymbol {
			continue
		}
		bank := bankOf[section]
		if bank == nil && !strings.HasPrefix(section.Name, ".nv.global") || bank != nil && bank.Kernel != nil {
			continue
		}
		if symbol.Value+symbol.Size > MaxVariableSize {
			m.errors.Addf(m.ELF, symbol.Pos, "variable %s ends past the limit of %d MiB", symbol.Name, MaxVariableSize>>20)
		} else if (section.Name != ".nv.global" || section.Size > 0) && symbol.Value+symbol.Size > section.Size {
			m.errors.Addf(m.ELF, symbol.Pos, "variable %s ends past the %d bytes of %s (is the file cut short?)", symbol.Name, section.Size, section.Name)
		}
		m.Variables = append(m.Variables, &Variable{Symbol: symbol, Section: section, Bank: bank})
	}
}
