package lower

import (
	"strings"

	"cuobjdump_to_ptxplus/lexer/source"
)

// CheckName refuses a name that the simulator cannot read.
func (l *Listing) CheckName(name string, pos source.Pos, file *source.File) {
	if !Identifier(name) {
		l.Refuse(file, pos, "the simulator cannot read the name "+name)
	}
}

// Identifier reports whether the simulator's lexer reads name as one identifier.
func Identifier(name string) bool {
	for i, c := range []byte(name) {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_'
		if !letter && c != '$' && (i > 0 || c != '%') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != "" && name != "$" && name != "%" && name != "_" && name != "WARP_SZ" && name != "CPTX_END"
}

const opcodes = " abs activemask add addc addp and andn atom bar barrier bfe bfi bfind bra break breakaddr brev brkpt brx call callp clz cnot cos cvt cvta" +
	" div dp4a ex2 exit fma isspacep ld ldu lg2 mad mad24 madc madp max membar min mov mul mul24 nandn neg nop norn not or orn pmevent popc" +
	" prefetch prefetchu prmt rcp red rem ret retp rsqrt sad selp set setp shf shfl shl shr sin slct sqrt sst ssy st sub subc suld suq sured surst" +
	" tex trap txq vabsdiff vadd vmad vmax vmin vote vset vshl vshr vsub wmma xor "

// IsOpcode reports whether the simulator's lexer takes a name for an instruction.
func IsOpcode(name string) bool { return strings.Contains(opcodes, " "+name+" ") }

// ShieldName precedes a kernel. After .func, and up to the next brace, the
// simulator's lexer sees no opcodes, so the kernel may be named like one.
func (l *Listing) ShieldName(kernel string) {
	if IsOpcode(kernel) {
		l.Printf("\n.func $before_%s\n", kernel)
	}
}
