package handwritten

import (
	"fmt"
	"slices"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
)

// Module is hand-written cases for sm_50 or later, in kernels named case0, case1 and so on.
type Module struct {
	Arch  instlist.Arch
	Cases []Case
	Texts asm.Texts
}

// A case runs as one block, or else as blocks of one thread. These leave the address of its inputs in R2 and R3.
const (
	threadNumber  = "S2R R0, SR_TID.X; S2R R2, SR_CTAID.X; IADD3 R0, R0, R2, RZ;"
	maxwellBefore = threadNumber + "ISCADD R2.CC, R0, c[0x0][0x140], 0x5; IADD.X R3, RZ, c[0x0][0x144];" +
		"LDG.E.128 R4, [R2]; LDG.E.CG.128 R8, [R2+0x10];"
	maxwellAfter = "; STG.E.128 [R2+0x10], R8; EXIT"
	voltaBefore  = threadNumber + "LDC.64 R2, c[0x0][%#x]; IMAD.WIDE R2, R0, 0x20, R2;" +
		"LDG.E.128.CONSTANT R4, [R2.64]; LDG.E.LTC128B.128 R8, [R2.64+0x10];"
	voltaAfter = "; STG.E.128.STRONG.SYS [R2.64+0x10], R8; EXIT"
)

// OnePointer is the .nv.info section of a kernel with that parameter.
func OnePointer(arch instlist.Arch) string {
	return fmt.Sprintf("Attribute: EIATTR_PARAM_CBANK\nValue: 0x1 %#x\n", 8<<16|arch.Descriptor().ParamBase) +
		"Attribute: EIATTR_KPARAM_INFO\nValue: Index : 0x0 Ordinal : 0x0 Offset : 0x0 Size : 0x8\n"
}

// Assemble names the cases, and wraps each in code that loads its inputs and stores its result.
func Assemble(arch instlist.Arch, cases ...Case) Module {
	for i := range cases {
		cases[i].Name = fmt.Sprint("case", i)
		cases[i].Info = OnePointer(arch)
	}
	before, after := fmt.Sprintf(voltaBefore, arch.Descriptor().ParamBase), voltaAfter
	if arch.Descriptor().Family == instlist.Maxwell {
		before, after = maxwellBefore, maxwellAfter
	}
	return Module{arch, cases, AssembleCases(asm.Module{Arch: arch}, before, cases, after)}
}

// Modules returns all the cases for sm_50 and later.
func Modules() []Module {
	return []Module{
		Assemble(90, slices.Concat(hopperCases(), hopperFloatCases(), convergenceCases())...),
		Assemble(61, slices.Concat(maxwellCases(), maxwellFloatCases(), tokenCases())...),
		Assemble(120, slices.Concat(blackwellCases(), blackwellFloatCases())...),
	}
}
