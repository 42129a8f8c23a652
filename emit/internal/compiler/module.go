// Package compiler translates sm_50 and later into PTXPlus for our library.
//
// Each SASS instruction becomes one slot: a .sass line, which says how it issues, and the few PTXPlus instructions that
// compute it. No rule looks past its own instruction. docs/ptxplus.md describes the text.
package compiler

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/emit/internal/refusal"
	"cuobjdump_to_ptxplus/instlist"
)

// formatVersion is on the first line of the output. Every later release must still read it.
const formatVersion = 1

// Module translates one module.
type Module struct {
	// Functions has the code sections in order, and then the driver's functions that they name.
	Functions []*Function

	list       *instlist.InstList
	arch       instlist.Arch
	descriptor *instlist.Descriptor
	annotation annotate.Options

	functionOf map[*instlist.Kernel]*Function
	services   map[string]*Function
	sections   []*dataSection
	sectionOf  map[*instlist.Section]*dataSection
	// faults stop every kernel.
	faults []refusal.Refusal
}

const (
	// firstAddress keeps null and small numbers from being function pointers.
	firstAddress      = 0x10_0000
	functionAlignment = 0x1000
)

// New lays out a module's code and data. Translate then does its functions, in any order or in parallel.
func New(list *instlist.InstList, annotation annotate.Options) *Module {
	m := &Module{
		list: list, arch: list.Arch, descriptor: list.Arch.Descriptor(), annotation: annotation,
		functionOf: map[*instlist.Kernel]*Function{},
		services:   map[string]*Function{},
		sectionOf:  map[*instlist.Section]*dataSection{},
	}
	address := uint32(firstAddress)
	place := func(name string, size int) *Function {
		f := &Function{name: name, address: address}
		address += uint32(size/functionAlignment+1) * functionAlignment
		m.Functions = append(m.Functions, f)
		return f
	}
	for _, k := range list.Kernels {
		m.functionOf[k] = place(k.Name, k.Size())
		m.functionOf[k].Source = k
	}
	for _, symbol := range list.Symbols {
		if symbol.Type == instlist.FunctionSymbol && symbol.Section == 0 && m.services[symbol.Name] == nil {
			m.services[symbol.Name] = place(symbol.Name, 0)
		}
	}
	m.layOutData()
	return m
}

// Header is the text before the first function.
func (m *Module) Header() []byte {
	d, data := m.descriptor, m.appendData(nil)
	out := fmt.Appendf(nil, ".ptxplus %d\n.target %s instruction_bytes=%d", formatVersion, m.arch, d.InstSize())
	out = fmt.Appendf(out, " shared_window=%#x local_window=%#x", d.SharedWindow, d.LocalWindow)
	out = fmt.Appendf(out, " reserved_shared=%d source=%#x\n\n", d.ReservedShared, m.digest(data))
	out = append(m.appendUnits(out), '\n')
	for _, offset := range slices.Sorted(maps.Keys(m.descriptor.DriverWords)) {
		out = fmt.Appendf(out, ".driver %#x %s\n", offset, m.descriptor.DriverWords[offset])
	}
	return append(out, data...)
}

// digest changes with the module's code, declarations and data, but not with its source lines. By it, `run -code`
// tells that an edited file was made from another build of the program.
func (m *Module) digest(data []byte) uint64 {
	hash := sha256.New()
	hash.Write(data)
	var text []byte
	for _, k := range m.list.Kernels {
		text = m.appendEntry(text[:0], m.functionOf[k])
		for i := range k.Insts {
			text = append(text, k.Insts[i].Text(m.list.SASS)...)
			text = binary.LittleEndian.AppendUint32(text, uint32(k.Insts[i].Control))
		}
		hash.Write(text)
	}
	return binary.BigEndian.Uint64(hash.Sum(nil))
}

// Reachable returns a translated function and all that it calls or takes the address of.
func (m *Module) Reachable(f *Function) []*Function {
	reached := []*Function{f}
	seen := map[*Function]bool{f: true}
	for i := 0; i < len(reached); i++ {
		for _, used := range reached[i].uses {
			if !seen[used] {
				seen[used] = true
				reached = append(reached, used)
			}
		}
	}
	return reached
}

// IsKernel reports whether the host can launch the function.
func (f *Function) IsKernel() bool { return f.Source != nil && f.Source.Entry }

// Refusals returns all that stops a translated function from running. For a kernel, that includes
// the refusals of what it calls.
func (m *Module) Refusals(f *Function) []refusal.Refusal {
	if !f.IsKernel() {
		return f.refusals
	}
	refusals := slices.Clone(m.faults)
	for _, reached := range m.Reachable(f) {
		if !reached.isOptional {
			refusals = append(refusals, reached.refusals...)
		}
	}
	return refusals
}

// Declaration is the text that precedes a function's Code. With a reason, the function is marked as refused.
func (m *Module) Declaration(f *Function, reason string) []byte {
	var out []byte
	if f.IsKernel() {
		out = m.appendEntry(out, f)
	} else {
		out = fmt.Appendf(appendQuoted([]byte("\n.func "), f.name), " %#x\n", f.address)
	}
	if reason == "" && f.Source != nil && f.Source.Derived {
		reason = "it was converted without the ELF text, so its parameters and resources are unknown; " +
			"`cuobjdump -elf -sass` prints it"
	}
	if reason != "" {
		out = append(appendQuoted(append(out, ".refused "...), reason), '\n')
	}
	return out
}

func (m *Module) appendEntry(out []byte, f *Function) []byte {
	k := f.Source
	out = appendQuoted(append(out, "\n.entry "...), k.Name)
	out = fmt.Appendf(out, " %#x registers=%d shared=%d shared_base=%d local=%d max_threads=%d parameter_base=%#x",
		f.address, k.Regs, max(k.SharedSize-m.descriptor.SharedBase, 0), m.descriptor.SharedBase, k.LocalSize,
		k.MaxThreads, m.paramBase(k))
	if k.Block != [3]int{} {
		out = fmt.Appendf(out, " block_x=%d block_y=%d block_z=%d", k.Block[0], k.Block[1], k.Block[2])
	}
	if k.Cluster != [3]int{} {
		out = fmt.Appendf(out, " cluster_x=%d cluster_y=%d cluster_z=%d", k.Cluster[0], k.Cluster[1], k.Cluster[2])
	}
	if k.MaxClusterBlocks != 0 {
		out = fmt.Appendf(out, " max_cluster=%d", k.MaxClusterBlocks)
	}
	out = append(appendIf(out, k.NeedsCluster, " needs_cluster=1"), '\n')
	for _, p := range k.Params {
		out = fmt.Appendf(out, ".parameter %#x %d\n", p.Offset, p.Size)
	}
	for index := 1; index < constantBanks; index++ {
		if bank := m.list.Bank(k, index); bank != nil {
			out = fmt.Appendf(out, ".bank %d %s\n", index, m.sectionOf[bank.Section].name)
		}
	}
	return out
}
