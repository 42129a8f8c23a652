package instlist

import (
	"strconv"
	"strings"
)

// Bank is a constant bank. Kernel is nil for one that the module shares.
type Bank struct {
	Index  int
	Kernel *Kernel
	*Section
}

// Variable is an object in global or constant memory.
type Variable struct {
	*Symbol
	Section *Section
	// Bank is nil for a variable in global memory.
	Bank *Bank
}

// Init returns the variable's first contents, or nil if they are zero by default.
func (v *Variable) Init() []byte {
	if len(v.Section.Data) == 0 {
		return nil
	}
	return v.Section.Data[v.Value : v.Value+v.Size]
}

// Bank returns the constant bank that k sees under an index, or nil.
func (l *InstList) Bank(k *Kernel, index int) *Bank {
	for _, bank := range k.Banks {
		if bank.Index == index {
			return bank
		}
	}
	for _, bank := range k.moduleBanks {
		if bank.Index == index {
			return bank
		}
	}
	return nil
}

// mergeMemory turns sections into constant banks, local memory and variables.
func (m *merger) mergeMemory() {
	bankOf := map[*Section]*Bank{}
	var moduleBanks []*Bank
	for _, section := range m.Sections {
		if k := m.owner(section, ".nv.local."); k != nil {
			m.Locals = append(m.Locals, k)
		}
		rest, found := strings.CutPrefix(section.Name, ".nv.constant")
		if !found {
			continue
		}
		number, function, owned := strings.Cut(rest, ".")
		index, err := strconv.ParseUint(number, 10, 5)
		bank := &Bank{Index: int(index), Kernel: m.owner(section, ".nv.constant"+number+"."), Section: section}
		switch {
		case owned && bank.Kernel == nil && m.section(".text."+function) != nil && len(m.Omitted) > 0:
			// Its function was left out of the SASS.
			continue
		case err != nil || owned && bank.Kernel == nil:
			m.errors.Addf(m.ELF, section.Pos, "section %s names no constant bank of this module", section.Name)
		case section.Size > MaxBankSize:
			m.errors.Addf(m.ELF, section.Pos, "constant bank is larger than the limit of %d bytes", MaxBankSize)
		case section.Size == 0 && m.Arch.Tesla():
			m.errors.Addf(m.ELF, section.Pos, "constant bank has no contents (is the file cut short?)")
		case owned:
			bank.Kernel.Banks = append(bank.Kernel.Banks, bank)
		default:
			moduleBanks = append(moduleBanks, bank)
		}
		m.Banks = append(m.Banks, bank)
		bankOf[section] = bank
	}
	for _, k := range m.Kernels {
		k.moduleBanks = moduleBanks
	}
	m.mergeVariables(bankOf)
}

func (m *merger) mergeVariables(bankOf map[*Section]*Bank) {
	for i := range m.Symbols {
		symbol := &m.Symbols[i]
		section := m.SectionOf(symbol)
		if section == nil || symbol.Type != ObjectSymbol && symbol.Type != RelocatableObjectSymbol {
			continue
		}
		bank := bankOf[section]
		inModuleBank := bank != nil && bank.Kernel == nil
		if !inModuleBank && !strings.HasPrefix(section.Name, ".nv.global") {
			continue
		}
		// cuobjdump may print nothing for .nv.global, which leaves its size unknown.
		sized := section.Name != ".nv.global" || section.Size > 0
		if end := symbol.Value + symbol.Size; end > MaxVariableSize {
			m.errors.Addf(m.ELF, symbol.Pos, "variable %s ends past the limit of %d MiB",
				symbol.Name, MaxVariableSize>>20)
		} else if sized && end > section.Size {
			m.errors.Addf(m.ELF, symbol.Pos, "variable %s ends past the %d bytes of %s (is the file cut short?)",
				symbol.Name, section.Size, section.Name)
		}
		m.Variables = append(m.Variables, &Variable{Symbol: symbol, Section: section, Bank: bank})
	}
}
