package compiler

import (
	"fmt"
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/emit/internal/refusal"
	"cuobjdump_to_ptxplus/instlist"
)

// Function is a kernel, a device function that was compiled apart, or a function of the driver's.
type Function struct {
	// Source is nil for a function of the driver's.
	Source *instlist.Kernel
	// The rest is filled by Translate.
	Code          []byte
	SASS, PTXPlus int
	// Distorted tells that the listing lacks scheduling bits, or that an instruction has no true timing.
	Distorted bool
	// Rules holds the index of each row that was used.
	Rules map[int]bool

	name    string
	address uint32
	// uses has the functions that it calls or takes the address of.
	uses     []*Function
	refusals []refusal.Refusal

	// relocations is keyed by an instruction's offset.
	relocations map[uint32]instlist.Relocation
	// location is the source position that Code stated last.
	location []instlist.Frame
	// isOptional tells that its refusal ends a run only if it is called, and does not refuse the kernels that name it.
	isOptional bool
	// readsSign tells that some instruction may read the condition code's sign. Otherwise sums do not compute it.
	readsSign bool
}

// Translate fills in a function.
func (m *Module) Translate(f *Function) {
	c := &context{Module: m, function: f, slot: slot{guard: one}}
	if f.Source == nil {
		c.service()
		return
	}
	k := f.Source
	m.checkDeclaration(f)
	f.readsSign = m.arch <= pascal && slices.ContainsFunc(k.Insts, readsSign)
	f.Rules = map[int]bool{}
	f.relocations = map[uint32]instlist.Relocation{}
	for _, r := range k.Text.Relocations {
		f.relocations[uint32(r.Offset)] = r
	}
	const typicalSlotBytes = 128
	insts := unpadded(k.Insts)
	f.Code = make([]byte, 0, typicalSlotBytes*len(insts))
	annotator := annotate.Annotator{Options: m.annotation}
	for i := range insts {
		c.translate(&insts[i])
		f.SASS++
		if c.refusal != "" {
			f.refusals = append(f.refusals,
				refusal.Refusal{File: m.list.SASS, Pos: c.in.Pos, Inst: c.in, Reason: c.refusal})
			continue
		}
		f.Code = annotator.Append(f.Code, m.list, k, c.in)
		c.appendLocation()
		c.appendSlot(c.in.Text(m.list.SASS))
	}
}

// paramBase is where a kernel's parameters start in bank 0. Before sm_90, more than 4 KiB of them lie further on.
func (m *Module) paramBase(k *instlist.Kernel) int { return max(k.ParamBase, m.descriptor.ParamBase) }

func (m *Module) checkDeclaration(f *Function) {
	k := f.Source
	refuse := func(reason string) {
		f.refusals = append(f.refusals, refusal.Refusal{File: m.list.SASS, Pos: k.Pos, Reason: reason})
	}
	if k.Refusal != "" {
		refuse(k.Refusal)
	}
	if slices.ContainsFunc(k.Params, func(p instlist.Param) bool { return p.Size == 0 }) {
		refuse("the ELF text does not describe every parameter")
	}
	if k.ParamBase != 0 && k.ParamBase < m.descriptor.ParamBase {
		refuse(fmt.Sprintf("the parameters start at %#x, where %s has the driver's words", k.ParamBase, m.arch))
	}
	for _, name := range k.Externs {
		if service := m.services[name]; service != nil {
			f.uses = append(f.uses, service)
		}
	}
}

// unpadded drops the NOPs and the endless branch that follow a function's code.
func unpadded(insts []instlist.Inst) []instlist.Inst {
	for len(insts) > 1 && insts[len(insts)-1].Op == "NOP" {
		insts = insts[:len(insts)-1]
	}
	last := len(insts) - 1
	if last < 1 {
		return insts
	}
	goesToLast := func(in instlist.Inst) bool {
		return in.Op == "BRA" && len(in.Args) > 0 && in.Args[len(in.Args)-1].Imm == int64(insts[last].PC)
	}
	before := last - 1
	for before > 0 && insts[before].Op == "NOP" {
		before--
	}
	if goesToLast(insts[last]) && leaves(&insts[before]) && !slices.ContainsFunc(insts[:last], goesToLast) {
		return insts[:last]
	}
	return insts
}

// leaves reports whether an instruction never goes on to the next.
func leaves(in *instlist.Inst) bool {
	guarded := in.Guard.Reg.File != instlist.NoFile
	conditional := len(in.Args) > 0 && kindOf(&in.Args[0])&(predicate|keyword) != 0
	jumps := slices.Contains([]string{"BRA", "BRX", "EXIT", "RET", "BPT", "SYNC", "BRK"}, in.Op)
	return jumps && !guarded && !conditional
}
