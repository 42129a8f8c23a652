package compiler

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/refusal"
	"cuobjdump_to_ptxplus/instlist"
)

// place is an address: in a data section, or else in a function.
type place struct {
	section  *dataSection
	function *Function
	offset   int64
}

// resolve finds what a relocation names, or says why it cannot.
func (m *Module) resolve(r instlist.Relocation) (target place, reason string) {
	symbol := r.Target
	if symbol == nil {
		return place{}, fmt.Sprintf("nothing tells which symbol %s a relocation means", r.Symbol)
	}
	target = place{
		section:  m.sectionOf[m.list.SectionOf(symbol)],
		function: m.functionOf[m.list.CodeOf(symbol)],
		offset:   int64(symbol.Value) + r.Addend,
	}
	if symbol.Section == 0 {
		target.function = m.services[symbol.Name]
	}
	if target.function == nil && slices.Contains(m.list.Omitted, r.Symbol) {
		return place{}, "the listing leaves out the code of " + r.Symbol + "; make it without -fun"
	}
	if strings.HasPrefix(r.Symbol, ".nv.unified.") {
		return place{}, "it asks the driver's own table for the size of a texture or a surface, which has no public " +
			"layout; CUDA 12.8 compiles that otherwise"
	}
	if target.section == nil && target.function == nil {
		return place{}, r.Symbol + " is not defined in this module (link relocatable objects first)"
	}
	return target, ""
}

func (m *Module) relocateData(section *instlist.Section) {
	const addressBank = ".nv.constant4"
	s := m.sectionOf[section]
	if len(section.Relocations) > 0 {
		s.contents = slices.Clone(s.contents)
		s.unresolved = map[int]string{}
	}
	for _, r := range section.Relocations {
		reason := m.relocatePointer(s, r)
		switch {
		case reason == "":
		case strings.HasPrefix(section.Name, addressBank):
			// Code names the words of this bank, so only that code is refused.
			s.unresolved[r.Offset] = reason
		default:
			m.faults = append(m.faults, refusal.Refusal{File: m.list.ELF, Pos: r.Pos, Reason: reason})
		}
	}
}

// pointerSizes has the relocations of data that we translate.
var pointerSizes = map[string]int{
	"R_CUDA_64": 8, "R_CUDA_G64": 8,
	// Before Volta, a function's address has 32 bits.
	"R_CUDA_32": 4,
	// A kernel's descriptor is read only to launch it from the device, which is refused. Its address stands in.
	"R_CUDA_FUNC_DESC_64": 8,
}

func (m *Module) relocatePointer(s *dataSection, r instlist.Relocation) (reason string) {
	untranslated := "relocation " + r.Type + " of " + r.Symbol + " has no translation"
	size := pointerSizes[r.Type]
	if size == 0 || r.Offset+size > len(s.contents) {
		return untranslated
	}
	target, reason := m.resolve(r)
	if reason != "" {
		return reason
	}
	field := s.contents[r.Offset:][:size]
	var wide [8]byte
	if !r.Explicit {
		copy(wide[:], field)
		target.offset += int64(binary.LittleEndian.Uint64(wide[:]))
	}
	switch {
	case target.function != nil:
		binary.LittleEndian.PutUint64(wide[:], uint64(int64(target.function.address)+target.offset))
		copy(field, wide[:])
	case size == len(wide):
		s.pointers = append(s.pointers, pointer{r.Offset, target})
	default:
		return untranslated
	}
	return ""
}

// relocated is an immediate that a relocation turns into an address, or into one of its halves.
func (c *context) relocated(r instlist.Relocation, printed int64, words int) value {
	target, reason := c.resolve(r)
	if reason != "" {
		c.refusef("%s", reason)
		return zero
	}
	c.relocationUsed = true
	if !r.Explicit {
		target.offset += printed
	}
	var address value
	if target.function != nil {
		c.function.uses = append(c.function.uses, target.function)
		address = imm64(uint64(int64(target.function.address) + target.offset))
	} else if target.offset > math.MaxInt32 {
		c.refusef("%s lies more than 2 GiB into its section", r.Symbol)
		return zero
	} else {
		table, offset := uint16(target.section.index), uint32(target.offset)
		address = value{words: [4]word{{addressLowWord, table, offset}, {addressHighWord, table, offset}}, count: 2}
	}
	switch {
	case strings.HasPrefix(r.Type, "R_CUDA_FUNC_DESC"):
		c.refusef("it names kernel %s, and %s", r.Symbol, noDeviceLaunches)
		return zero
	case !strings.HasPrefix(r.Type, "R_CUDA_ABS"):
	case strings.Contains(r.Type, "_HI_"):
		return address.word(1)
	case words == 2:
		return address
	case strings.Contains(r.Type, "_LO_") || target.function != nil:
		return address.word(0)
	}
	c.refusef("relocation %s has no translation (link relocatable objects first)", r.Type)
	return zero
}
