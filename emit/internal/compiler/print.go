package compiler

import (
	"fmt"
	"strconv"
)

var wordPrefixes = [...]string{
	generalWord: "$r", uniformWord: "$ur", predicateWord: "$p", uniformPredicateWord: "$up",
	flagWord: "$cc", barrierWord: "$b", temporaryWord: "$t",
}

var partSuffixes = [...]string{"", ".lo", ".hi", ".lolo", ".hihi", ".b0", ".b1", ".b2", ".b3"}

func appendHex(out []byte, n uint32) []byte {
	return strconv.AppendUint(append(out, "0x"...), uint64(n), 16)
}

// appendOffset pads to four digits, as cuobjdump does.
func appendOffset(out []byte, n uint32) []byte {
	out = append(out, "0x"...)
	for limit := uint32(0x1000); limit > 1 && n < limit; limit >>= 4 {
		out = append(out, '0')
	}
	return strconv.AppendUint(out, uint64(n), 16)
}

func (m *Module) appendWord(out []byte, w word) []byte {
	switch w.kind {
	case immediateWord:
		return appendHex(out, w.n)
	case discardedWord:
		return append(out, '_')
	case constantWord:
		out = strconv.AppendUint(append(out, "constant"...), uint64(w.table), 10)
		return append(appendHex(append(out, '['), w.n), ']')
	case specialWord:
		return append(append(out, '%'), specialNames[w.n]...)
	case labelWord:
		return appendOffset(append(out, 'l'), w.n)
	case addressLowWord:
		return m.appendDataAddress(append(out, "lo"...), w)
	case addressHighWord:
		return m.appendDataAddress(append(out, "hi"...), w)
	}
	return strconv.AppendUint(append(out, wordPrefixes[w.kind]...), uint64(w.n), 10)
}

func (m *Module) appendDataAddress(out []byte, w word) []byte {
	out = append(append(out, '('), m.sections[w.table].name...)
	return append(appendHex(append(out, '+'), w.n), ')')
}

func (m *Module) appendWords(out []byte, words []word) []byte {
	if len(words) == 1 {
		return m.appendWord(out, words[0])
	}
	out = append(out, '{')
	for i, w := range words {
		if i > 0 {
			out = append(out, ',')
		}
		out = m.appendWord(out, w)
	}
	return append(out, '}')
}

func (m *Module) appendAddress(out []byte, v *value) []byte {
	out = m.appendWords(append(out, '['), v.words[:v.count])
	if v.indexCount > 0 {
		out = m.appendWords(append(out, '+'), v.words[v.count:][:v.indexCount])
	}
	if v.offset > 0 {
		out = appendHex(append(out, '+'), uint32(v.offset))
	} else if v.offset < 0 {
		out = appendHex(append(out, '-'), uint32(-v.offset))
	}
	return append(out, ']')
}

func (m *Module) appendValue(out []byte, v *value) []byte {
	if v.isAddress {
		return m.appendAddress(out, v)
	}
	out = appendIf(out, v.logicalNot, "!")
	out = appendIf(out, v.negated, "-")
	out = appendIf(out, v.inverted, "~")
	out = appendIf(out, v.absolute, "|")
	out = append(m.appendWords(out, v.words[:v.count]), partSuffixes[v.part]...)
	return appendIf(out, v.absolute, "|")
}

func appendIf(out []byte, condition bool, text string) []byte {
	if condition {
		return append(out, text...)
	}
	return out
}

// appendQuoted keeps any text on one line and within its quotes.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, b := range []byte(text) {
		if b < ' ' || b == 0x7f || b == '"' || b == '\\' {
			out = fmt.Appendf(out, `\x%02x`, b)
		} else {
			out = append(out, b)
		}
	}
	return append(out, '"')
}
