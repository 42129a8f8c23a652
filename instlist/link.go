package instlist

import (
	"encoding/binary"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/lexer/source"
)

// The ELF text refers to sections and symbols by name, but linking can leave several of one name:
// each source file brings its own static functions. This file tells them apart.

// essential lists, by prefix, the sections whose absence would change the output.
var essential = []string{
	".text.", ".nv.constant", ".nv.global.init", ".nv.info", ".nv.local",
	".rel.nv.constant", ".rela.nv.constant", ".rel.nv.global", ".rela.nv.global", ".rel.text.", ".rela.text.",
}

func isEssential(name string) bool {
	return slices.ContainsFunc(essential, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// indexSections gives each section its ELF index. Sections of one name are printed in the order of their indexes.
func (m *merger) indexSections() {
	m.sectionsByName = make(map[string][]*Section, len(m.Sections))
	m.sectionByIndex = make(map[int]*Section, len(m.Sections))
	m.symbolsByName = make(map[string][]*Symbol, len(m.Symbols))
	if len(m.Symbols) == 0 {
		m.errors.Addf(m.ELF, source.NoPos, "has no symbol table (is the file cut short?)")
	}
	headers := make(map[string][]*SectionHeader, len(m.Headers))
	for i := range m.Headers {
		header := &m.Headers[i]
		headers[header.Name] = append(headers[header.Name], header)
	}
	for _, section := range m.Sections {
		n := len(m.sectionsByName[section.Name])
		m.sectionsByName[section.Name] = append(m.sectionsByName[section.Name], section)
		if n < len(headers[section.Name]) {
			section.Header = headers[section.Name][n]
			m.sectionByIndex[section.Header.Index] = section
		} else if n > 0 && !strings.Contains(section.Name, "debug") {
			m.errors.Addf(m.ELF, section.Pos,
				"section %s appears twice; for a listing of several modules use `convert`", section.Name)
		}
	}
	for i := range m.Symbols {
		symbol := &m.Symbols[i]
		m.symbolsByName[symbol.Name] = append(m.symbolsByName[symbol.Name], symbol)
		if symbol.Type == SectionSymbol && symbol.Section != 0 && m.sectionByIndex[symbol.Section] == nil {
			m.sectionByIndex[symbol.Section] = m.sectionNamedBy(symbol)
		}
	}
}

// sectionNamedBy returns the section of a section symbol that the table of sections does not settle.
func (m *merger) sectionNamedBy(symbol *Symbol) *Section {
	if section := m.section(symbol.Name); section != nil && section.Header == nil {
		return section
	}
	if isEssential(symbol.Name) {
		m.errors.Addf(m.ELF, symbol.Pos,
			"section %s is in the symbol table but not in the text (is the file cut short?)", symbol.Name)
	}
	// cuobjdump prints nothing for .nv.global.
	return &Section{Pos: symbol.Pos, Name: symbol.Name}
}

// section returns the first section of a name, or nil.
func (l *InstList) section(name string) *Section {
	if sections := l.sectionsByName[name]; len(sections) > 0 {
		return sections[0]
	}
	return nil
}

// parent returns the section of that name to which child belongs, or nil.
func (l *InstList) parent(child *Section, name string) *Section {
	if len(l.sectionsByName[name]) < 2 {
		return l.section(name)
	}
	if child.Header != nil {
		if parent := l.sectionByIndex[child.Header.Info]; parent != nil && parent.Name == name {
			return parent
		}
	}
	return nil
}

// owner returns the function to which a section such as .nv.info.NAME belongs, or nil.
func (l *InstList) owner(section *Section, prefix string) *Kernel {
	name, found := strings.CutPrefix(section.Name, prefix)
	if !found {
		return nil
	}
	return l.kernelByText[l.parent(section, ".text."+name)]
}

// resolveRelocations hands each relocation to the section that it patches, and finds its symbol.
func (m *merger) resolveRelocations() {
	callees := map[*Kernel][]*Symbol{}
	for _, call := range m.Calls {
		if caller, callee := m.symbol(call.Caller), m.symbol(call.Callee); caller != nil && callee != nil {
			callees[m.CodeOf(caller)] = append(callees[m.CodeOf(caller)], callee)
		}
	}
	for _, section := range m.Sections {
		name, found := strings.CutPrefix(section.Name, ".rela.")
		if !found {
			name, found = strings.CutPrefix(section.Name, ".rel.")
		}
		if !found {
			continue
		}
		patched := m.parent(section, "."+name)
		if patched == nil {
			continue
		}
		k := m.kernelByText[patched]
		for i := range section.Relocations {
			r := &section.Relocations[i]
			r.Target = m.resolve(r.Symbol, k, callees[k])
		}
		patched.Relocations = append(patched.Relocations, section.Relocations...)
	}
}

// symbol returns the symbol with an index, or nil.
func (l *InstList) symbol(index int) *Symbol {
	if index <= 0 || index >= len(l.Symbols) {
		return nil
	}
	return &l.Symbols[index]
}

// resolve returns the symbol that a name means in the code of k, which is nil for data.
func (m *merger) resolve(name string, k *Kernel, callees []*Symbol) *Symbol {
	candidates := m.Lookup(name)
	if len(candidates) == 1 {
		return candidates[0]
	}
	if k == nil {
		return nil
	}
	// A source file has one function of a name: the one at hand, or the one that it is known to call.
	var found *Symbol
	for _, candidate := range candidates {
		if m.CodeOf(candidate) != k && !slices.Contains(callees, candidate) {
			continue
		}
		if found != nil {
			return nil
		}
		found = candidate
	}
	return found
}

// ResolveFrom settles the relocations that the text leaves open, such as two source
// files' $str, by the symbol indexes in the 64-bit cubin of which it is the listing.
func (l *InstList) ResolveFrom(cubin []byte) {
	type place struct{ section, offset int }
	symbolAt := map[place]*Symbol{}
	const offsetAndInfo = 16
	for _, header := range l.Headers {
		isTable := strings.HasPrefix(header.Name, ".rel") && header.EntrySize >= offsetAndInfo
		if !isTable || header.Offset+header.Size > len(cubin) {
			continue
		}
		for at := header.Offset; at+header.EntrySize <= header.Offset+header.Size; at += header.EntrySize {
			offset, info := binary.LittleEndian.Uint64(cubin[at:]), binary.LittleEndian.Uint64(cubin[at+8:])
			symbolAt[place{header.Info, int(offset)}] = l.symbol(int(info >> 32))
		}
	}
	for index, section := range l.sectionByIndex {
		for i := range section.Relocations {
			r := &section.Relocations[i]
			symbol := symbolAt[place{index, r.Offset}]
			if r.Target == nil && symbol != nil && symbol.Name == r.Symbol {
				r.Target = symbol
			}
		}
	}
}
