package handwritten

import (
	"slices"

	"cuobjdump_to_ptxplus/tests/internal/asm"
)

const (
	// TeslaBefore leaves the address of c in R1.
	TeslaBefore = "I2I.U32.U16 R0, R0L; SHL R1, R0, 0x5; IADD R1, g [0x4], R1; GLD.U128 R4, global14 [R1]; " +
		"IADD32I R1, R1, 0x10; GLD.U128 R8, global14 [R1];"
	TeslaAfter = "; L99: GST.U128 global14 [R1], R8 #781"
	// readFlags puts C0 into R11, as withFlags has it.
	readFlags = "; IADD R11 (C0.EQU), R11, 0x1; IADD R11 (C0.SIGN), R11, 0x2; IADD R11 (C0.CARRY), R11, 0x4; " +
		"IADD R11 (C0.OVERFLOW), R11, 0x8"
)

// TeslaCases returns all the cases for sm_13, and their module.
func TeslaCases() ([]Case, asm.Texts) {
	cases := slices.Concat(integerCases(), floatCases(), conversionCases(), memoryCases(), controlCases())
	return cases, AssembleCases(DataModule, TeslaBefore, cases, TeslaAfter)
}
