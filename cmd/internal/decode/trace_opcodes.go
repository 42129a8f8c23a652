package decode

// Accel-Sim has a table of opcodes for each of a few architectures, and stops at any opcode that its table lacks.

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// traceVersion picks Accel-Sim's newest table that is not newer than an architecture, or else its oldest.
func traceVersion(arch uint32) uint32 {
	for _, known := range []uint32{86, 80, 75, 70, 61} {
		if arch >= known {
			return known
		}
	}
	return 60
}

// knownOpcodes are those of ours that the tables have, with the first and the last version that has them.
var knownOpcodes = []struct {
	from, to uint32
	opcodes  []string
}{
	{60, 86, strings.Fields(`
		ATOM ATOMG ATOMS B2R BAR BMOV BMSK BPT BRA BREAK BREV BRX BSSY BSYNC CALL CCTL CCTLT CS2R DADD DEPBAR
		DFMA DMUL DSETP ERRBAR EXIT F2F F2I FADD FADD32I FCHK FFMA FFMA32I FLO FMNMX FMUL FMUL32I FRND FSEL FSET
		FSETP HADD2 HFMA2 HMUL2 HSET2 HSETP2 I2F I2I I2IP IABS IADD IADD3 IADD32I IDP IMAD IMMA IMNMX IMUL
		IMUL32I ISCADD ISCADD32I ISETP JMX LD LDC LDG LDL LDS LEA LEPC LOP LOP3 LOP32I MATCH MEMBAR MOV MOV32I
		MUFU NANOSLEEP NOP P2R PLOP3 POPC PRMT PSETP QSPC R2P RED RET S2R SEL SGXT SHF SHFL SHR ST STG STL STS
		TEX TLD TLD4 TXD TXQ VABSDIFF VABSDIFF4 VOTE WARPSYNC YIELD`)},
	{60, 61, strings.Fields(`
		BFE BFI BRK CAL CONT CSET CSETP DMNMX DSET FCMP ICMP ISET JCAL PBK PCNT PRET PSET RRO SHL SSY SYNC TEXS
		TLD4S TLDS VADD VMNMX XMAD`)},
	{70, 86, strings.Fields(`HADD2_32I HFMA2_32I HMMA HMUL2_32I`)},
	{75, 86, strings.Fields(`
		BMMA BRXU F2FP LDSM MOVM R2UR S2UR SHL SULD SUST UBMSK UBREV UFLO UIADD3 UIMAD UISETP ULDC ULEA ULOP3
		UMOV UP2UR UPLOP3 UPOPC UPRMT UR2UP USEL USGXT USHF VOTEU`)},
	{80, 86, strings.Fields(`DMMA F2IP HMNMX2 I2FP LDGDEPBAR LDGSTS REDUX UF2FP`)},
}

// olderOpcodes stand in for newer ones that do the same to memory.
var olderOpcodes = map[string]string{"STSM": "STS", "REDG": "RED", "LDCU": "ULDC"}

// pipeOpcodes stand in for the other newer ones. An instruction of any other pipe becomes a NOP.
var pipeOpcodes = map[wire.Pipe]string{
	wire.PipeInteger: "IADD3", wire.PipeSingle: "FFMA", wire.PipeWide: "DFMA", wire.PipeSharedWide: "DFMA",
	wire.PipeSpecial: "MUFU", wire.PipeTensor: "HMMA", wire.PipeUniform: "UIADD3", wire.PipeShuffle: "SHFL",
}

// tracedOpcode returns an opcode that Accel-Sim knows.
func tracedOpcode(opcode string, version uint32, pipe wire.Pipe) string {
	for _, choice := range []string{opcode, olderOpcodes[opcode], pipeOpcodes[pipe]} {
		for _, known := range knownOpcodes {
			if known.from <= version && version <= known.to && slices.Contains(known.opcodes, choice) {
				return choice
			}
		}
	}
	return "NOP"
}
