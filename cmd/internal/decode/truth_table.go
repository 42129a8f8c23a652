package decode

import (
	"sync"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// As in PTX, a function of three inputs is named by its value on these, which are followed here by 0 and by all ones.
var truthInputs = [...]uint8{0xf0, 0xcc, 0xaa, 0x00, 0xff}

// recipe computes a function in one operation. Its sources are indexes of truthInputs.
type recipe struct {
	op      wire.Op
	sources []int
}

// recipes has the cheapest for each truth table that has one.
var recipes = sync.OnceValue(func() map[uint8]recipe {
	found := map[uint8]recipe{}
	for _, candidate := range []struct {
		op      wire.Op
		sources int
		of      func(a, b, c uint8) uint8
	}{
		{wire.OpMove, 1, func(a, _, _ uint8) uint8 { return a }},
		{wire.OpBitAnd, 2, func(a, b, _ uint8) uint8 { return a & b }},
		{wire.OpBitOr, 2, func(a, b, _ uint8) uint8 { return a | b }},
		{wire.OpBitXor, 2, func(a, b, _ uint8) uint8 { return a ^ b }},
		{wire.OpBitAndNot, 2, func(a, b, _ uint8) uint8 { return a &^ b }},
		{wire.OpBitAndOr, 3, func(a, b, c uint8) uint8 { return a&b | c }},
		{wire.OpBitAndXor, 3, func(a, b, c uint8) uint8 { return a&b ^ c }},
		{wire.OpBitXorThree, 3, func(a, b, c uint8) uint8 { return a ^ b ^ c }},
		{wire.OpBitSelect, 3, func(a, b, c uint8) uint8 { return a&c | b&^c }},
	} {
		const count = len(truthInputs)
		for n := range count * count * count {
			sources := []int{n % count, n / count % count, n / count / count}
			table := candidate.of(truthInputs[sources[0]], truthInputs[sources[1]], truthInputs[sources[2]])
			if _, known := found[table]; !known {
				found[table] = recipe{candidate.op, sources[:candidate.sources]}
			}
		}
	}
	return found
})

// applyTable evaluates a truth table on each bit of three bytes.
func applyTable(table uint8, inputs [3]uint8) (result uint8) {
	for bit := range 8 {
		index := (inputs[0]>>bit&1)<<2 | (inputs[1]>>bit&1)<<1 | inputs[2]>>bit&1
		result |= (table >> index & 1) << bit
	}
	return result
}

// normalForm has a bit for each product of inputs whose exclusive sum is the function. The bits of its index say which
// inputs the product has, the first input's being the highest.
func normalForm(table uint8) uint8 {
	table ^= table << 1 & 0xaa
	table ^= table << 2 & 0xcc
	return table ^ table<<4
}

// bitFunction applies a truth table to each bit of three words.
func (l *lowering) bitFunction(table uint8, a, b, c value) value {
	inputs := [len(truthInputs)]value{a, b, c, zero, literal(allOnes)}
	// Inputs that are fixed or repeated drop out of the table.
	var patterns [3]uint8
	for i := range patterns {
		for other, input := range inputs {
			if input == inputs[i] {
				patterns[i] = truthInputs[other]
			}
		}
	}
	table = applyTable(table, patterns)
	r, found := recipes()[table]
	if !found {
		return l.word(l.on(wire.OpBitFunction, a, b, c).withImmediate(int32(normalForm(table))))
	}
	sources := make([]value, len(r.sources))
	for i, input := range r.sources {
		sources[i] = inputs[input]
	}
	if r.op == wire.OpMove {
		return sources[0]
	}
	return l.word(l.on(r.op, sources...))
}
