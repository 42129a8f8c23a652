package sass

import (
	"fmt"
	"math/bits"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
)

const (
	controlBits = 21
	// voltaControlShift is where the control bits start in an instruction's second word.
	voltaControlShift = 41
)

func control(word uint64, shift int) instlist.Control {
	return instlist.Control(word >> shift & (1<<controlBits - 1))
}

// hexInComment reads the number of an address or encoding token.
func (p *parser) hexInComment(t lexer.Token) (value uint64, digits int) {
	rest := p.file.Text[t.Start+2 : t.End-2]
	if x := strings.IndexByte(rest, 'x'); x >= 0 {
		rest = rest[x+1:]
	}
	for word, found := lexer.HexWord(rest); found; word, found = lexer.HexWord(rest) {
		value, digits, rest = value<<32|uint64(word), digits+8, rest[8:]
	}
	for _, c := range []byte(rest) {
		if c > ' ' {
			value = value<<4 | uint64(lexer.HexDigit(c))
			digits++
		}
	}
	return value, digits
}

// word reads an encoding of 64 bits, or of 32 for a short sm_1x instruction.
func (p *parser) word(t lexer.Token) (value uint64, short bool) {
	value, digits := p.hexInComment(t)
	short = digits == 8 && p.family == instlist.Tesla
	if digits != 16 && !short {
		p.failf(t.Start, "encoding has %d digits", digits)
	}
	return value, short
}

func setEncoding(inst *instlist.Inst, value uint64, short bool) {
	inst.Encoding, inst.Encoded = value, true
	if short {
		inst.Size = 4
	}
}

// beginEncoded starts an instruction of CUDA 4, which prints the encoding first and its low word on the left.
func (p *parser) beginEncoded(address, encoding lexer.Token) {
	p.begin(address)
	value, short := p.word(encoding)
	if !short {
		value = bits.RotateLeft64(value, 32)
	}
	setEncoding(&p.inst, value, short)
}

// lateEncoding reads a word that follows an instruction or stands on a line of its own.
func (p *parser) lateEncoding(t lexer.Token) {
	value, short := p.word(t)
	var last *instlist.Inst
	if len(p.insts) > 0 {
		last = &p.insts[len(p.insts)-1]
	}
	switch {
	case last != nil && !last.Encoded:
		setEncoding(last, value, short)
	case p.family == instlist.Maxwell:
		p.schedule = schedulingWord{value: value, group: p.nextPC() / instlist.MaxwellGroup, known: true}
	case p.family == instlist.Volta && last != nil && !last.Scheduled:
		last.UpperEncoding = value
		last.Control, last.Scheduled = control(value, voltaControlShift), true
	case p.family == instlist.Volta && p.kernel != nil:
		p.unprinted(t, value)
	case p.errors.Err() == nil:
		p.failf(t.Start, "this encoding belongs to no instruction (is a line missing?)")
	}
}

// unprinted stands in for an instruction that cuobjdump cannot decode, of which it prints only the two words.
func (p *parser) unprinted(t lexer.Token, word uint64) {
	pc := p.nextPC()
	if p.kernel.Refusal == "" {
		p.kernel.Refusal = fmt.Sprintf("cuobjdump could not print the instruction at %#x; a later release may", pc)
	}
	p.insts = append(p.insts, instlist.Inst{
		Pos: t.Start, End: t.End, PC: pc, Size: 16, Op: "UNPRINTED", Encoding: word, Encoded: true,
	})
}

// schedulingWord holds the control bits of a group of three instructions on sm_5x and sm_6x.
type schedulingWord struct {
	value uint64
	group uint32
	known bool
}

// apply gives an instruction of the word's group its control bits.
func (w schedulingWord) apply(inst *instlist.Inst) {
	if w.known && inst.PC/instlist.MaxwellGroup == w.group {
		place := int(inst.PC%instlist.MaxwellGroup)/8 - 1
		inst.Control, inst.Scheduled = control(w.value, controlBits*max(place, 0)), true
	}
}

// checkSchedule refuses a function that has control bits for only some of its instructions.
func (p *parser) checkSchedule() {
	for i := 1; i < len(p.insts) && p.errors.Err() == nil; i++ {
		lacking := &p.insts[i]
		if lacking.Scheduled == p.insts[0].Scheduled {
			continue
		}
		if lacking.Scheduled {
			lacking = &p.insts[0]
		}
		p.failf(lacking.Pos, "the word with this instruction's control bits is absent (is a line missing?)")
	}
}
