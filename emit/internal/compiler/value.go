package compiler

// wordKind says where 32 bits of a PTXPlus operand are.
type wordKind uint8

const (
	immediateWord wordKind = iota
	discardedWord
	generalWord
	uniformWord
	predicateWord
	uniformPredicateWord
	flagWord
	barrierWord
	temporaryWord
	// constantWord is at offset n of the bank in table.
	constantWord
	// specialWord is specialNames[n].
	specialWord
	// labelWord is the address of offset n of the current function.
	labelWord
	// addressLowWord and addressHighWord are the address of offset n of the data section in table.
	addressLowWord
	addressHighWord
)

type word struct {
	kind  wordKind
	table uint16
	n     uint32
}

// part selects from a word. A source is extended with zeros, and a destination keeps the rest.
type part uint8

const (
	whole part = iota
	lowHalf
	highHalf
	// lowLow and highHigh repeat one half in both.
	lowLow
	highHigh
	// byte0 is followed by the other three.
	byte0
)

// value is an operand of a PTXPlus instruction.
type value struct {
	// words has the least significant first.
	words [4]word
	count uint8
	part  part

	negated, absolute, inverted, logicalNot bool

	// An address is the sum of its first count words, its next indexCount words and offset.
	isAddress  bool
	indexCount uint8
	offset     int32
}

func oneWord(kind wordKind, n int) value {
	return value{words: [4]word{{kind: kind, n: uint32(n)}}, count: 1}
}

// imm is a 32-bit immediate. The library extends it with zeros.
func imm[T int | int64 | uint32](n T) value { return oneWord(immediateWord, int(n)) }

func imm64(n uint64) value { return list(imm(uint32(n)), imm(uint32(n>>32))) }

func label(offset int64) value { return oneWord(labelWord, int(offset)) }

var (
	zero    = imm(0)
	one     = imm(1)
	allOnes = imm(-1)
	discard = oneWord(discardedWord, 0)
)

// list joins values into a wider one, the least significant first.
func list(values ...value) (joined value) {
	for _, v := range values {
		joined.count += uint8(copy(joined.words[joined.count:], v.words[:v.count]))
	}
	return joined
}

// word returns the n-th 32 bits, without marks.
func (v value) word(n int) value {
	if n >= int(v.count) {
		return zero
	}
	return value{words: [4]word{v.words[n]}, count: 1}
}

// plain returns v without its marks.
func (v value) plain() value { return value{words: v.words, count: v.count, part: v.part} }

func (v value) withPart(p part) value {
	v.part = p
	return v
}

// neg negates in the type of the instruction that reads it.
func (v value) neg() value {
	v.negated = !v.negated
	return v
}

// not negates a predicate.
func (v value) not() value {
	if v.isImm() {
		return imm(v.bits() ^ 1)
	}
	v.logicalNot = !v.logicalNot
	return v
}

// complement inverts every bit.
func (v value) complement() value {
	v.inverted = !v.inverted
	return v
}

// markedAs gives v the -x and |x| of another value.
func (v value) markedAs(other value) value {
	v.negated, v.absolute = other.negated, other.absolute
	return v
}

// isImm reports whether v is an immediate without marks.
func (v value) isImm() bool {
	return v == imm(v.bits()) || v == list(imm(v.bits()), imm(v.words[1].n))
}

// bits is the first word of an immediate.
func (v value) bits() uint32 { return v.words[0].n }

func (v value) isZero() bool { return v == zero || v == imm64(0) }

// discarded reports whether a destination keeps nothing.
func (v value) discarded() bool {
	for _, w := range v.words[:v.count] {
		if w.kind != discardedWord {
			return false
		}
	}
	return true
}
