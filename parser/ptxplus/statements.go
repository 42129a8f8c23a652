package ptxplus

// The grammar's actions for a function's code.

import (
	"strings"

	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

func (p *parser) frame(function, file lexer.Token, line uint64) {
	p.newFrames = append(p.newFrames, Frame{p.quoted(function), p.quoted(file), p.narrow(file, line)})
}

func (p *parser) location() { p.frames, p.newFrames = p.newFrames, nil }

func (p *parser) slot(directive lexer.Token, offset uint64, sass, unitName lexer.Token) {
	slot := Slot{Pos: directive.Start, Offset: p.narrow(directive, offset), SASS: p.quoted(sass), Frames: p.frames}
	if len(p.slots) > 0 && slot.Offset <= p.slots[len(p.slots)-1].Offset {
		p.errorf(directive.Start, "the address must be past the instruction before")
	}
	unit, found := p.module.unitIndexes[p.text(unitName)]
	if !found {
		p.errorf(unitName.Start, "there is no such .unit")
	}
	stall, scheduled := p.take("stall", 15)
	slot.Unit, slot.Scheduled = unit, scheduled
	slot.Mistimed = p.takeOrZero("mistimed", 1) != 0
	slot.Control = Control{
		Stall:        uint8(stall),
		Yield:        p.takeOrZero("yield", 1) != 0,
		WriteCounter: p.takeCounter("write", directive),
		ReadCounter:  p.takeCounter("read", directive),
		WaitMask:     uint8(p.takeOrZero("wait", 63)),
		KeptByPlace:  uint8(p.takeOrZero("reuse", 15)),
	}
	for _, register := range p.takeAll("keep", maxRegisters-1) {
		slot.Control.Kept = append(slot.Control.Kept, uint8(register))
	}
	p.slots = append(p.slots, slot)
}

func (p *parser) takeCounter(name string, at lexer.Token) uint8 {
	const counters = 6
	counter, found := p.take(name, NoCounter)
	if !found {
		return NoCounter
	}
	if counter == counters {
		p.errorf(at.Start, "%s must name one of the counters 0 to %d", name, counters-1)
	}
	return uint8(counter)
}

func (p *parser) instruction(mnemonic lexer.Token) {
	instruction := p.pending
	p.pending = Instruction{}
	if len(p.slots) == 0 {
		p.errorf(mnemonic.Start, "an instruction must follow a .sass line")
		return
	}
	slot := &p.slots[len(p.slots)-1]
	if len(slot.Instructions) == maxInstructionsInSlot {
		p.errorf(mnemonic.Start, "a .sass line has more than %d instructions", maxInstructionsInSlot)
	}
	instruction.Pos, instruction.Mnemonic = mnemonic.Start, p.text(mnemonic)
	slot.Instructions = append(slot.Instructions, instruction)
}

func (p *parser) guard() { p.pending.Guard = p.takeOperand() }

func (p *parser) endOperand() {
	const usualOperands = 4
	if p.pending.Operands == nil {
		p.pending.Operands = make([]Operand, 0, usualOperands)
	}
	p.pending.Operands = append(p.pending.Operands, p.takeOperand())
}

func (p *parser) takeOperand() Operand {
	if !p.operand.IsAddress {
		p.operand.Words = p.takeWords()
	}
	operand := p.operand
	p.operand = Operand{}
	return operand
}

// takeWords returns the words since the last call. Those of many operands share one allocation.
func (p *parser) takeWords() []Word {
	const slab = 512
	count := len(p.words)
	words := p.words[:count:count]
	p.words = p.words[count:]
	if cap(p.words) < maxWordsInOperand {
		p.words = make([]Word, 0, slab)
	}
	return words
}

func (p *parser) mark(mark Marks) { p.operand.Marks |= mark }

var parts = map[string]Part{
	".lo": Lo, ".hi": Hi, ".lolo": LoLo, ".hihi": HiHi, ".hilo": HiLo,
	".b0": Byte0, ".b1": Byte1, ".b2": Byte2, ".b3": Byte3,
}

func (p *parser) part(t lexer.Token) {
	p.operand.Part = parts[p.text(t)]
	if p.operand.Part == Whole || len(p.words) > 1 {
		p.errorf(t.Start, "unknown part of a word")
	}
}

func (p *parser) base() { p.operand.IsAddress, p.operand.Words = true, p.takeWords() }

func (p *parser) offset(amount uint64) { p.operand.Offset += int64(amount) }

func (p *parser) index() {
	if p.operand.Index != nil {
		p.errorf(p.operand.Pos, "an address has at most two registers")
	}
	p.operand.Index = p.takeWords()
}

func (p *parser) word(word Word) {
	if p.operand.Pos == 0 {
		p.operand.Pos = p.last.Start
	}
	if len(p.words) == maxWordsInOperand {
		p.errorf(p.operand.Pos, "an operand has at most four words")
	}
	p.words = append(p.words, word)
}

var registerFiles = []struct {
	prefix string
	kind   WordKind
	count  uint32
}{
	{"$r", General, maxRegisters},
	{"$t", Temporary, 32},
	{"$p", Predicate, 7},
	{"$ur", Uniform, maxRegisters},
	{"$up", UniformPredicate, 7},
	{"$cc", Flag, 4},
	{"$b", Barrier, 16},
}

func (p *parser) register(t lexer.Token) {
	text := p.text(t)
	prefix := text[:strings.IndexAny(text, "0123456789")]
	number := p.numberAfter(t, prefix)
	for _, file := range registerFiles {
		if file.prefix == prefix && number < file.count {
			p.word(Word{Kind: file.kind, Number: number})
			return
		}
	}
	p.errorf(t.Start, "there is no such register")
}

func (p *parser) immediate(t lexer.Token) {
	p.word(Word{Kind: Immediate, Number: p.numberAfter(t, "")})
}

func (p *parser) special(t lexer.Token) { p.word(Word{Kind: Special, Name: p.text(t)[len("%"):]}) }

func (p *parser) label(t lexer.Token) { p.word(Word{Kind: Label, Number: p.numberAfter(t, "l")}) }

func (p *parser) constant(t lexer.Token, offset uint64) {
	bank := p.numberAfter(t, "constant")
	if bank >= ConstantBanks {
		p.errorf(t.Start, "there is no such constant bank")
	}
	p.word(Word{Kind: Constant, Index: int(bank), Number: p.narrow(t, offset)})
}

func (p *parser) dataHalf(t lexer.Token, offset uint64) {
	word := Word{Kind: DataLow, Number: p.narrow(t, offset)}
	if strings.HasPrefix(p.text(t), "hi") {
		word.Kind = DataHigh
	}
	t.Start += source.Pos(strings.LastIndexAny(p.text(t), "( \t\r") + 1)
	word.Index, _ = p.dataNamed(t)
	p.word(word)
}
