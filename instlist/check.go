package instlist

import (
	"encoding/binary"
	"strings"

	"cuobjdump_to_ptxplus/lexer/source"
)

// The texts describe themselves and each other. This file uses that to find
// one that is cut short, has lost a line, or comes from another program.

// checkSections compares what was printed of each section with the size that the tables give it.
func (m *merger) checkSections() {
	for i := range m.Headers {
		header := &m.Headers[i]
		section := m.sectionByIndex[header.Index]
		switch {
		case header.Name == ".symtab":
			m.checkSize(header, header.Pos, len(m.Symbols)*header.EntrySize)
		case !isEssential(header.Name) || header.Size == 0 || header.NoBits:
		case section == nil || section.Header != header:
			m.errors.Addf(m.ELF, header.Pos,
				"section %s is in the table but not in the text (is the file cut short?)", header.Name)
		case strings.HasPrefix(header.Name, ".rel"):
			m.checkSize(header, section.Pos, len(section.Relocations)*header.EntrySize)
		case !strings.HasPrefix(header.Name, ".nv.info"):
			m.checkSize(header, section.Pos, section.Size)
		}
	}
}

func (m *merger) checkSize(header *SectionHeader, pos source.Pos, printed int) {
	if printed != header.Size {
		m.errors.Addf(m.ELF, pos, "section %s has %d bytes, but the text shows %d (is a line missing?)",
			header.Name, header.Size, printed)
	}
}

const otherProgram = "(is the file cut short, or from another program?)"

// checkCode compares the sass text's functions with the elf text's.
func (m *merger) checkCode() {
	for _, k := range m.Kernels {
		switch {
		case k.Text == nil:
			m.errors.Addf(m.SASS, k.Pos, "function %s is not in %s (is that file cut short, or from another program?)",
				k.Name, m.ELF.Name)
		case k.Text.Size > k.Size() || !k.Closed:
			m.reportCutFunction(k)
		case k.Text.Size < k.Size():
			m.errors.Addf(m.ELF, k.Text.Pos, "section holds %d bytes, but %s has %d %s",
				k.Text.Size, m.SASS.Name, k.Size(), otherProgram)
		case !k.Text.Resources.Given:
			m.errors.Addf(m.ELF, k.Text.Pos, "the line with this function's smem is absent (is a line missing?)")
		case k.Text.Header != nil && !m.Arch.Tesla():
			m.checkEncodings(k)
		}
	}
	for _, section := range m.Sections {
		name, isCode := strings.CutPrefix(section.Name, ".text.")
		switch {
		case !isCode || m.kernelByText[section] != nil:
		case m.Arch.Tesla():
			m.errors.Addf(m.SASS, source.NoPos, "lacks function %s, which %s has %s", name, m.ELF.Name, otherProgram)
		default:
			m.Omitted = append(m.Omitted, name)
		}
	}
}

func (m *merger) reportCutFunction(k *Kernel) {
	m.errors.Addf(m.SASS, k.Pos, "function %s stops after %d bytes of code, before its end (is the file cut short?)",
		k.Name, k.Size())
}

// checkEncodings finds dumps of two builds whose functions have the same names and sizes.
func (m *merger) checkEncodings(k *Kernel) {
	for i := range k.Insts {
		in := &k.Insts[i]
		code := k.Text.Data[in.PC:]
		differs := in.Encoded && in.Encoding != binary.LittleEndian.Uint64(code)
		if in.Size == 16 && in.Scheduled {
			differs = differs || in.UpperEncoding != binary.LittleEndian.Uint64(code[8:])
		}
		if differs {
			m.errors.Addf(m.SASS, in.Pos, "%s has other code for function %s (is it from another build?)",
				m.ELF.Name, k.Name)
			return
		}
	}
}

// checkVariables finds a lost last symbol in the text of CUDA 4, which does not count its
// symbols: the PTX then declares a constant that has none, and bank 0 has room for it.
func (m *merger) checkVariables() {
	bank := m.section(".nv.constant0")
	if bank == nil || m.Headers != nil {
		return
	}
	end := 0
	for _, v := range m.Variables {
		if v.Section == bank {
			end = max(end, v.Value+v.Size)
		}
	}
	for _, name := range m.Constants {
		if end < bank.Size && m.Lookup(name) == nil {
			m.errors.Addf(m.ELF, bank.Pos, "no symbol places %s in this bank (is a line missing?)", name)
		}
	}
}
