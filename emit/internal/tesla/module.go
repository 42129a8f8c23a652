// Package tesla translates sm_1x code. Where the simulator's own converter is right, the output equals its output byte
// for byte, odd spacing included.
package tesla

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/instlist"
)

// Module translates one module.
type Module struct {
	list       *instlist.InstList
	annotation annotate.Options
	// addresses maps a byte of bank 14 to the variable whose address is there.
	addresses map[int]string
	bankNames map[*instlist.Bank]string
}

// addressBank holds the addresses of global variables.
const addressBank = 14

// End follows the kernels.
const End = "//END INSTRUCTIONS\n"

// New prepares a module.
func New(list *instlist.InstList, annotation annotate.Options) *Module {
	m := &Module{
		list: list, annotation: annotation,
		addresses: map[int]string{}, bankNames: map[*instlist.Bank]string{},
	}
	globals := map[string]bool{}
	for _, v := range list.Variables {
		globals[v.Name] = v.Bank == nil
	}
	for _, bank := range list.Banks {
		m.bankNames[bank] = nameBank(bank)
		for _, r := range bank.Relocations {
			unfilled := r.Offset+4 <= len(bank.Data) && string(bank.Data[r.Offset:r.Offset+4]) == "\x00\x00\x00\x00"
			if bank.Index == addressBank && globals[r.Symbol] && unfilled && r.Addend == 0 {
				m.addresses[r.Offset] = r.Symbol
			}
		}
	}
	return m
}

func nameBank(bank *instlist.Bank) string {
	if bank.Kernel == nil {
		return fmt.Sprint("constant", bank.Index)
	}
	return fmt.Sprint("constant", bank.Index, bank.Kernel.Name)
}

// Begin returns everything that precedes the kernels.
func (m *Module) Begin() *Output {
	list, out := m.list, &Output{}
	out.printf("//HEADER\n.version %s+\n.target %s\n", list.Version, strings.Join(list.Targets, ", "))
	for _, name := range list.Textures {
		out.printf(".tex .u64 %s;\n", name)
	}
	out.printf("//END HEADER\n\n\n//INSTRUCTIONS\n\n")
	for _, owned := range []bool{false, true} {
		for _, bank := range list.Banks {
			if bank.Index != addressBank && (bank.Kernel != nil) == owned {
				out.words(m.bankNames[bank], bank.Data)
			}
		}
	}
	m.declareVariables(out)
	// Local memory is addressed by number, so these only keep the output familiar.
	for i := range list.Locals {
		out.printf(".local .b8 l%d[0];\n", i+1)
	}
	for _, section := range list.Sections {
		holdsAddresses := section.Name == fmt.Sprint(".nv.constant", addressBank)
		if len(section.Relocations) > 0 && isLoaded(section) && !holdsAddresses {
			out.refuse(list.ELF, section.Relocations[0].Pos,
				"a relocation of "+section.Name+" cannot be expressed in PTXPlus")
		}
	}
	return out
}

func isLoaded(section *instlist.Section) bool {
	return slices.ContainsFunc([]string{".nv.global", ".nv.constant", ".text."}, func(prefix string) bool {
		return strings.HasPrefix(section.Name, prefix)
	})
}

func (m *Module) declareVariables(out *Output) {
	out.printf("\n")
	for _, v := range m.list.Variables {
		out.checkName(v.Name, v.Pos, m.list.ELF)
		if isOpcode(v.Name) {
			out.refuse(m.list.ELF, v.Pos, "the simulator takes the variable "+v.Name+" for an instruction")
		}
		if v.Bank == nil {
			out.printf(".global .b8 %s[%d]%s;\n", v.Name, v.Size, initializer(v.Init()))
		}
	}
	out.printf("\n")
	for _, v := range m.list.Variables {
		if v.Bank != nil {
			out.printf(".const .b8 %s[%d];\n", v.Name, v.Size)
			out.printf(".constptr %s, %s, %d;\n", v.Name, m.bankNames[v.Bank], v.Value)
		}
	}
	out.printf("\n")
}

func initializer(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	text := []byte(" = {")
	for i, b := range data {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendInt(text, int64(b), 10)
	}
	return string(text) + "}"
}

// Kernels returns the kernels in the order of the output.
func (m *Module) Kernels() []*instlist.Kernel {
	kernels := slices.Clone(m.list.Kernels)
	slices.Reverse(kernels)
	return kernels
}
