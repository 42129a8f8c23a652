// Package instlist is the typed model of one module of GPU machine code. The
// parsers fill it, Merge joins their parts, and emit writes PTXPlus from it.
// It does no I/O and knows no PTXPlus spelling.
package instlist

import "cuobjdump_to_ptxplus/lexer/source"

// Limits on what a module may declare, all well above real use.
const (
	MaxNameLength   = 1 << 16
	MaxVariableSize = 1 << 28
	MaxParamSize    = 1 << 15
	MaxParams       = 1 << 12
	MaxBankSize     = 1 << 16
)

// InstList is one module. Slices keep the order of the input.
type InstList struct {
	// SASS, ELF and PTX are the texts that positions refer to. ELF and PTX may be nil.
	SASS, ELF, PTX *source.File

	// From the sass text.
	Arch    Arch
	Kernels []*Kernel

	// From the elf text.
	Headers  []SectionHeader
	Calls    []Call
	Sections []*Section
	Symbols  []Symbol

	// From the ptx text.
	Version    string
	Targets    []string
	Textures   []string
	Constants  []string
	Signatures []Signature
	// TextureTypes maps a texture to the type that it is read in, such as ".f32".
	TextureTypes map[string]string

	// Built by Merge.
	Banks     []*Bank
	Variables []*Variable
	// Locals holds the kernels that have local memory.
	Locals []*Kernel
	// Omitted names the functions that the ELF text has and the SASS leaves out, as with `cuobjdump -fun`.
	Omitted []string

	sectionsByName map[string][]*Section
	kernelByText   map[*Section]*Kernel
	sectionByIndex map[int]*Section
	symbolsByName  map[string][]*Symbol
	kernelByName   map[string]*Kernel
}

// Signature is a kernel as its PTX declares it.
type Signature struct {
	Pos    source.Pos
	Name   string
	Params []Param
}

// Param is a kernel parameter. Name, Type, Align and Length come from PTX and
// may be absent; Offset is from the start of the parameter block.
type Param struct {
	Name, Type    string
	Align, Length int
	Offset, Size  int
	// TexturesAfter counts the textures that the PTX declares between a kernel's last parameter and the next kernel.
	TexturesAfter int
}

// Empty reports whether there is nothing to translate, as in the module that
// nvcc adds when it links, or one of which `cuobjdump -fun` has left no function.
func (l *InstList) Empty() bool {
	return len(l.Kernels) == 0 && (len(l.Variables) == 0 || len(l.Omitted) > 0)
}

// Kernel returns the kernel or function of that name, or nil.
func (l *InstList) Kernel(name string) *Kernel { return l.kernelByName[name] }

// SectionOf returns the section that defines a symbol, or nil.
func (l *InstList) SectionOf(s *Symbol) *Section { return l.sectionByIndex[s.Section] }

// Lookup returns every symbol of that name; linking can leave several.
func (l *InstList) Lookup(name string) []*Symbol { return l.symbolsByName[name] }
