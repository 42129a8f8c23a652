package instlist

import (
	"fmt"
	"slices"
)

// This file describes kernels by their code alone, for a listing without ELF text.

// NeedsELF returns the refusal for a kernel that needs something from the ELF text.
func NeedsELF(what string) string {
	return fmt.Sprintf("needs %s, which only the ELF text has; `cuobjdump -elf -sass` prints it", what)
}

func (m *merger) derive() {
	for _, k := range m.Kernels {
		k.Text = &Section{Name: ".text." + k.Name, Size: k.Size()}
		k.Derived = true
		// A scheduling word has its three instructions, so a shorter group has lost one.
		grouped := m.Arch.Descriptor().Family == Maxwell && len(k.Insts) > 0 && k.Insts[0].Scheduled
		if !k.Closed || grouped && k.Size()%MaxwellGroup != 0 {
			m.reportCutFunction(k)
		}
		if m.Arch.Tesla() {
			k.Entry = true
			k.Refusal = "sm_1x code needs its PTX and ELF text; `cuobjdump -ptx -elf -sass` prints them"
			continue
		}
		k.Entry = isEntry(k)
		k.ParamBase = m.Arch.Descriptor().ParamBase
		k.Regs, k.Params = registersNamed(k), parametersRead(k)
		if what := firstMissing(k); what != "" && k.Refusal == "" {
			k.Refusal = NeedsELF(what)
		}
	}
}

// isEntry tells a kernel from a device function. Only a kernel takes its stack pointer
// from bank 0, and one that needs no stack ends its threads and never returns.
func isEntry(k *Kernel) bool {
	stackPointer := Register{General, 1}
	exits, returns := false, false
	for i := range k.Insts {
		in := &k.Insts[i]
		if n := len(in.Args); n >= 2 && in.Args[0].Reg == stackPointer && in.Args[n-1].Space == Constant {
			return true
		}
		exits = exits || in.Op == "EXIT"
		returns = returns || in.Op == "RET"
	}
	return exits && !returns
}

// accessSize is the most bytes that an operand of the instruction can cover.
func accessSize(in *Inst) int {
	switch {
	case in.Has("128"):
		return 16
	case in.Has("64"), in.Has("WIDE"), in.Has("F64"), in.Has("S64"), in.Has("U64"), in.Op[0] == 'D':
		return 8
	}
	return 4
}

// registersNamed is one more than the highest register that the code names.
func registersNamed(k *Kernel) int {
	count := 0
	for i := range k.Insts {
		for _, arg := range k.Insts[i].Args {
			if arg.Reg.File == General && arg.Reg != RZ {
				count = max(count, int(arg.Reg.Num)+1)
			}
		}
	}
	return count
}

// parametersRead returns one block that covers what the code reads at fixed offsets.
func parametersRead(k *Kernel) []Param {
	size := 0
	for i := range k.Insts {
		in := &k.Insts[i]
		for _, arg := range in.Args {
			offset := arg.Imm - int64(k.ParamBase)
			if arg.Space == Constant && arg.Bank == 0 && offset >= 0 && offset < MaxParamSize {
				size = max(size, int(offset)+accessSize(in))
			}
		}
	}
	if size == 0 || !k.Entry {
		return nil
	}
	return []Param{{Size: min(size, MaxParamSize)}}
}

// firstMissing names the first thing that the code needs and does not hold, or returns "".
func firstMissing(k *Kernel) string {
	zeroed := map[Register]uint32{}
	for i := range k.Insts {
		in := &k.Insts[i]
		for _, arg := range in.Args {
			if arg.Space == Constant && arg.Bank != 0 {
				return fmt.Sprintf("constant bank %d", arg.Bank)
			}
		}
		if in.Op == "JCAL" || in.Op == "CALL" && in.Has("ABS") {
			return fmt.Sprintf("the target of the call at %#x", in.PC)
		}
		// Before relocation an address is two moves of the immediate 0. A real zero is RZ.
		if !movesImmediateZero(in) {
			continue
		}
		half := in.Args[0].Reg
		if pc, found := zeroed[Register{half.File, half.Num ^ 1}]; found {
			return fmt.Sprintf("the relocations that may put an address in the moves at %#x and %#x", pc, in.PC)
		}
		zeroed[half] = in.PC
	}
	return ""
}

func movesImmediateZero(in *Inst) bool {
	return slices.Contains([]string{"MOV", "MOV32I", "UMOV"}, in.Op) &&
		len(in.Args) >= 2 && in.Args[1] == Operand{Kind: Int}
}
