// Package modern translates sm_70 to sm_90 code.
//
// The simulator's addresses have 32 bits, so no access reads the high word of
// its address, and liveness then reduces most 64-bit address arithmetic to one
// instruction for each of the GPU's.
package modern

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

type rule = lower.Rule[*context]

var variants = lower.Variants[*context]

var table = sync.OnceValue(func() *lower.Table[*context] {
	return lower.NewTable("", adderRules(), integerRules(), logicRules(), compareRules(), floatRules(), halfRules(),
		convertRules(), moveRules(), memoryRules(), atomicRules(), warpRules(), matrixRules(), controlRules())
})

// Rows lists the rules.
func Rows() []*lower.Row { return table().Rows() }

// Target translates one module.
type Target struct {
	list *instlist.InstList
	*Placement
	// contents is each data section after relocation.
	contents map[*instlist.Section][]byte
	// codeBase gives each text section an address, for function pointers.
	codeBase map[*instlist.Kernel]uint32
	// pointedTo is the functions whose address some data or code takes.
	pointedTo []*instlist.Kernel
	faults    []lower.Refusal
}

const (
	codeStart = 0x0100_0000
	// variableBank holds the __constant__ variables.
	variableBank = 3
	// addressBank holds the addresses of variables and functions.
	addressBank = 4
)

// The functions of the driver that have a translation, with made-up addresses.
var externs = map[string]uint32{"vprintf": 0x100, "__assertfail": 0x200}

// New prepares a module. placement may be nil.
func New(list *instlist.InstList, placement *Placement) *Target {
	if placement == nil {
		placement = new(Layout).Place(list)
	}
	t := &Target{list: list, Placement: placement, contents: map[*instlist.Section][]byte{}, codeBase: map[*instlist.Kernel]uint32{}}
	base := uint32(codeStart)
	for _, k := range list.Kernels {
		t.codeBase[k], base = base, base+uint32(k.Size())
	}
	pointedTo := map[*instlist.Kernel]bool{}
	for _, section := range list.Sections {
		_, data := t.addresses[section]
		if data {
			t.relocate(section)
		}
		for _, r := range section.Relocations {
			if k := list.Kernel(r.Symbol); k != nil && !k.Entry && !pointedTo[k] && (data || takesAddress(list, section, r)) {
				pointedTo[k], t.pointedTo = true, append(t.pointedTo, k)
			}
		}
	}
	return t
}

// takesAddress tells a function pointer in code from a call or a return address.
func takesAddress(list *instlist.InstList, section *instlist.Section, r instlist.Relocation) bool {
	name, code := strings.CutPrefix(section.Name, ".text.")
	return code && list.Kernel(name) != nil && r.Type == "R_CUDA_ABS32_LO_32" && r.Addend == 0
}

// addressOf returns the address of a symbol that a relocation names.
func (t *Target) addressOf(name string) (address uint32, refusal string) {
	symbols := t.list.Lookup(name)
	if len(symbols) != 1 {
		return 0, fmt.Sprintf("%d symbols are named %s, so a relocation is ambiguous", len(symbols), name)
	}
	symbol := symbols[0]
	if base, found := t.addresses[t.list.SectionOf(symbol)]; found {
		return uint32(base + symbol.Value), ""
	}
	if k := t.list.CodeOf(symbol); k != nil {
		return t.codeBase[k] + uint32(symbol.Value), ""
	}
	if symbol.Type == instlist.FunctionSymbol {
		// A function that has no translation is refused where it is called.
		return externs[name], ""
	}
	return 0, name + " is not defined in this module (link relocatable objects first)"
}

func (t *Target) relocate(section *instlist.Section) {
	data := section.Data
	if len(section.Relocations) > 0 {
		data = slices.Clone(data)
	}
	for _, r := range section.Relocations {
		address, refusal := t.addressOf(r.Symbol)
		if r.Type != "R_CUDA_64" && r.Type != "R_CUDA_G64" || r.Offset+8 > len(data) {
			refusal = "relocation " + r.Type + " of " + section.Name + " has no translation"
		}
		if refusal != "" {
			t.faults = append(t.faults, lower.Refusal{File: t.list.ELF, Pos: r.Pos, Reason: refusal})
			continue
		}
		addend := uint64(r.Addend)
		if !r.Explicit {
			addend = binary.LittleEndian.Uint64(data[r.Offset:])
		}
		binary.LittleEndian.PutUint64(data[r.Offset:], uint64(address)+addend)
	}
	t.contents[section] = data
}

// sectionName names the array that holds a data section. A constant one has to start with c.
func (t *Target) sectionName(section *instlist.Section) string {
	kind, _, _ := strings.Cut(strings.TrimPrefix(section.Name, ".nv."), ".")
	return fmt.Sprintf("%s_%x", kind, t.addresses[section])
}

// Begin writes everything that precedes the kernels.
func (t *Target) Begin(out *lower.Listing) {
	out.Refusals = t.faults
	if t.overflows {
		out.Refuse(t.list.ELF, t.list.Symbols[0].Pos, fmt.Sprintf("static data is larger than the simulator's limit of %d MiB", (dataEnd-dataStart)>>20))
	}
	out.Printf(".version 7.0\n.target %s\n.address_size 64\n\n", t.list.Arch)
	// The first shared variable is at address 0, so .constptr can count from it.
	out.Printf(".shared .b8 $origin[1];\n")
	for _, section := range t.list.Sections {
		if data := t.contents[section]; len(data) > 0 {
			space := ".const"
			if strings.HasPrefix(section.Name, ".nv.global") {
				space = ".global"
			}
			out.Words(space+" .u32 "+t.sectionName(section), data)
			out.Printf(".constptr %s, $origin, %#x;\n", t.sectionName(section), t.addresses[section])
		}
	}
	for _, v := range t.list.Variables {
		if name := t.renamed[v.Name]; !compilerMade(name) && lower.Identifier(name) && len(t.list.Lookup(v.Name)) == 1 {
			space := ".global"
			if v.Bank != nil {
				space = ".const"
			}
			out.Variables = append(out.Variables, lower.Variable{Name: name, Address: t.addresses[v.Section] + v.Value})
			out.Printf("%s .b8 %s[%d];\n.constptr %s, $origin, %#x;\n", space, name, max(v.Size, 1), name, t.addresses[v.Section]+v.Value)
		}
	}
	if len(t.list.Lookup("vprintf")) > 0 {
		out.Printf(".extern .func vprintf(.param .b64 vprintf_param_0, .param .b64 vprintf_param_1);\n")
	}
}

// End writes what follows the kernels.
func (t *Target) End(*lower.Listing) {}

// Kernels returns the entry points. Each gets its own copy of the functions that it calls.
func (t *Target) Kernels() []*instlist.Kernel {
	return slices.DeleteFunc(slices.Clone(t.list.Kernels), func(k *instlist.Kernel) bool { return !k.Entry })
}
