package compiler

import (
	"fmt"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

const constantBanks = 32

// dataSection is a constant bank or a section of global variables. The runtime chooses its address.
type dataSection struct {
	index    int
	name     string
	size     int
	contents []byte
	pointers []pointer
	// unresolved says, by offset, why a pointer has no value.
	unresolved map[int]string
}

// pointer is eight bytes that hold the address of data.
type pointer struct {
	at     int
	target place
}

func (m *Module) layOutData() {
	var order []*instlist.Section
	include := func(section *instlist.Section, size int) {
		if m.sectionOf[section] == nil {
			kind, _, _ := strings.Cut(strings.TrimPrefix(section.Name, ".nv."), ".")
			name := fmt.Sprintf("%s_%d", kind, len(m.sections))
			m.sectionOf[section] = &dataSection{index: len(m.sections), name: name, contents: section.Data}
			m.sections = append(m.sections, m.sectionOf[section])
			order = append(order, section)
		}
		m.sectionOf[section].size = max(m.sectionOf[section].size, section.Size, size)
	}
	for _, bank := range m.list.Banks {
		if bank.Index != 0 {
			include(bank.Section, 0)
		}
	}
	for _, v := range m.list.Variables {
		include(v.Section, v.Value+v.Size)
	}
	for _, section := range order {
		m.relocateData(section)
	}
}

func (m *Module) appendData(out []byte) []byte {
	const bytesOnLine = 32
	for _, s := range m.sections {
		out = fmt.Appendf(out, "\n.data %s %d\n", s.name, s.size)
		for at := 0; at < len(s.contents); at += bytesOnLine {
			line := s.contents[at:min(at+bytesOnLine, len(s.contents))]
			if slices.Max(line) != 0 {
				out = fmt.Appendf(out, ".bytes %#x %x\n", at, line)
			}
		}
	}
	for _, s := range m.sections {
		for _, p := range s.pointers {
			out = fmt.Appendf(out, ".pointer %s %#x %s %#x\n", s.name, p.at, p.target.section.name,
				uint64(p.target.offset))
		}
	}
	for _, v := range m.list.Variables {
		out = appendQuoted(append(out, ".variable "...), v.Name)
		out = fmt.Appendf(out, " %s %#x %d\n", m.sectionOf[v.Section].name, v.Value, v.Size)
	}
	return out
}
