// Package asm writes what cuobjdump would print for hand-written SASS, and converts such texts.
package asm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// Kernel is a kernel written by hand. Instructions are separated by
// semicolons, may start with a label such as "L1:", and may end in "#" and the
// high word of their encoding.
type Kernel struct {
	Name, Code string
	// Params is the PTX parameter list; the default is one pointer.
	Params string
	// Bank1 is the words of the kernel's constant bank, which may be labels.
	Bank1 string
	// Info is added to its .nv.info section.
	Info string
}

// Module assembles kernels into what cuobjdump would print.
type Module struct {
	// Arch is sm_13 by default.
	Arch    instlist.Arch
	Kernels []Kernel
	// Declarations is added to the PTX.
	Declarations string
	// Sections come first, so the n-th has the ELF index n, counted from 1.
	Sections []ELFSection
	// Symbols are rows "value size info other section name", numbered from 1.
	Symbols []string
}

// ELFSection is a section's name and its contents as cuobjdump prints them.
type ELFSection struct{ Name, Words string }

var (
	labelPattern = regexp.MustCompile(`\bL\d+\b`)
	shortOpcode  = regexp.MustCompile(`^[A-Z]+32[. ]`)
)

// assemble returns the SASS, and the words of the text section and of bank 1.
func (k Kernel) assemble(arch instlist.Arch) (listing, words, bank string) {
	type line struct {
		pc, size int
		text     string
	}
	var lines []line
	var out, hex strings.Builder
	addresses, pc := map[string]string{}, 0
	for text := range strings.SplitSeq(k.Code, ";") {
		if arch.Descriptor().Family == instlist.Maxwell && pc%instlist.MaxwellGroup == 0 {
			// A scheduling word stands here.
			pc += 8
			hex.WriteString("0x00000000 0x00000000\n")
		}
		if label, rest, found := strings.Cut(text, ":"); found {
			addresses[strings.TrimSpace(label)] = fmt.Sprintf("%#x", pc)
			text = rest
		}
		text = strings.TrimSpace(text)
		size := arch.Descriptor().InstSize()
		if arch.Tesla() {
			size = pick.If(shortOpcode.MatchString(text), 4, 8)
		}
		lines = append(lines, line{pc, size, text})
		pc += size
	}
	resolve := func(text string) string {
		return labelPattern.ReplaceAllStringFunc(text, func(label string) string { return addresses[label] })
	}
	for _, l := range lines {
		text, given, _ := strings.Cut(l.text, " #")
		high := must.Get(strconv.ParseUint(cmp.Or(given, "780"), 16, 32))
		if !arch.Tesla() {
			fmt.Fprintf(&out, "        /*%04x*/  %s ;\n", l.pc, resolve(text))
			hex.WriteString(strings.Repeat("0x00000000 ", l.size/4) + "\n")
		} else if l.size == 4 {
			fmt.Fprintf(&out, "\t/*%04x*/     /*0x00000000        */ \t%s;\n", l.pc, resolve(text))
			hex.WriteString("0x00000000\n")
		} else {
			fmt.Fprintf(&out, "\t/*%04x*/     /*0x00000001%08x*/ \t%s;\n", l.pc, high, resolve(text))
			fmt.Fprintf(&hex, "0x00000001  0x%08x\n", high)
		}
	}
	for word := range strings.FieldsSeq(resolve(k.Bank1)) {
		bank += fmt.Sprintf("0x%08x  ", must.Get(strconv.ParseUint(word, 0, 32)))
	}
	return out.String(), hex.String(), bank
}

// Texts returns the module's PTX, SASS and ELF texts.
func (m Module) Texts() Texts {
	var ptx, sass, bodies, table strings.Builder
	ptx.WriteString("\t.version 1.4\n\t.target sm_13\n" + m.Declarations + "\n")
	arch := cmp.Or(m.Arch, 13)
	fmt.Fprintf(&sass, "\tcode for %s\n", arch)
	symbols, index := slices.Clone(m.Symbols), 0
	section := func(name, body string) {
		index++
		symbols = append(symbols, fmt.Sprintf("0 0 3 0 %d %s", index, name))
		if strings.HasPrefix(name, ".rel") {
			name = ".section " + name
		}
		if name != ".nv.global" {
			fmt.Fprintf(&bodies, "\n%s\tPROGBITS\n%s\n", name, body)
		}
	}
	for _, s := range m.Sections {
		section(s.Name, s.Words)
	}
	for _, k := range m.Kernels {
		listing, words, bank := k.assemble(arch)
		fmt.Fprintf(&ptx, "\t.entry %s (%s)\n\t{\n\texit;\n\t}\n", k.Name, cmp.Or(k.Params, ".param .u64 data_"+k.Name))
		fmt.Fprintf(&sass, "\t\tFunction : %s\n%s\t\t..........\n\n", k.Name, listing)
		section(".text."+k.Name, "bar = 1\treg = 16\tlmem=64\tsmem=8256\n"+words)
		symbols = append(symbols, fmt.Sprintf("0 0 12 10 %d %s", index, k.Name))
		if bank != "" {
			section(".nv.constant1."+k.Name, bank)
		}
		if k.Info != "" {
			section(".nv.info."+k.Name, k.Info)
		}
	}
	table.WriteString(".section .symtab\tSYMTAB\n index value size info other shndx name\n   0 0 0 0 0 0 (null)\n")
	for i, symbol := range symbols {
		fmt.Fprintf(&table, "   %d %s\n", i+1, symbol)
	}
	return Texts{ptx.String(), sass.String(), table.String() + bodies.String()}
}

// OneKernel is a module of one kernel named k.
func OneKernel(code string) Texts {
	return Module{Kernels: []Kernel{{Name: "k", Code: code, Bank1: "1 2 3 4"}}}.Texts()
}

// IMAD is the high word of a long IMAD with an adder mode and a condition register.
func IMAD(mode, register int) string { return fmt.Sprintf(" #%x", mode<<26|register<<12|0x780) }
