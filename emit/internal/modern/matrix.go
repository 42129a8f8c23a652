package modern

import (
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
)

func matrixRules() []rule {
	const (
		how    = "a routine over the exchange area"
		model  = "Sums as the published bit-accurate model of each generation does."
		blocks = "!16 !M88|MT88 2|4"
	)
	return lower.Join(
		variants("HMMA", lower.Row{From: 75, Mods: "!1684|1688|16816 !F16|F32 BF16|TF32", Forms: "r r r r", PTXPlus: how, Limits: model}, floatProduct),
		variants("HMMA", lower.Row{To: 75, Mods: "!884 !F16|F32 !F16|F32 !STEP0|STEP1|STEP2|STEP3", Forms: "r r. r. r", PTXPlus: how, Limits: model}, quadPairStep),
		variants("IMMA", lower.Row{From: 75, Mods: "!8816|8832|16816|16832|16864 !U8|S8|U4|S4 !U8|S8|U4|S4 SAT", Forms: "r r. r. r", PTXPlus: how}, integerProduct),
		variants("DMMA", lower.Row{From: 80, Mods: "!884|8x8x4", Forms: "r r r r", PTXPlus: "eight exact fused multiply-adds"}, doubleProduct),
		variants("LDSM", lower.Row{From: 75, Mods: blocks, Forms: "r m", PTXPlus: "loads, with row addresses from the exchange area"}, moveMatrices),
		variants("STSM", lower.Row{From: 90, Mods: blocks, Forms: "m r", PTXPlus: "stores, with row addresses from the exchange area"}, moveMatrices),
		variants("MOVM", lower.Row{From: 75, Mods: "!16 !MT88", Forms: "r r", PTXPlus: "a store and two loads in the exchange area"}, transpose),
	)
}

// The fragments of A go to the first words of the exchange area, and those of B from here on.
const firstWordOfB = 4

// laneBits returns the warp's place plus bits of the lane number, moved to start at bit "to".
func (c *context) laneBits(place value, from, count, to int) value {
	return c.Calc("bfi.b32", c.Calc("shr.u32", lane, lower.Imm(from)), c.Calc("and.b32", place, lower.Imm(^127)), lower.Imm(2+to), lower.Imm(count))
}

// fragments finds the elements that one lane's results need. A row of A is spread
// over four lanes, and so is a column of B; see the PTX manual's matrix fragments.
type fragments struct {
	bits int
	// rows and columns are the places of the first lane with this lane's row and column.
	rows, columns value
}

func (c *context) fragments(place value, bits int) fragments {
	return fragments{bits, c.Calc("and.b32", place, lower.Imm(^15)), c.laneBits(place, 0, 2, 3)}
}

// element is a field of a word in the exchange area.
type element struct {
	at    value
	field int
}

// terms returns the two factors of term k of a result.
func (f fragments) terms(result, k int) (a, b element) {
	perWord := 32 / f.bits
	within, group := 4*(k/perWord%4), k/(4*perWord)
	return element{exchange(f.rows, result/2+2*group).Plus(within), k % perWord},
		element{exchange(f.columns, firstWordOfB+group).Plus(16*(result%2) + within), k % perWord}
}

func (c *context) fetch(e element) value { return c.Calc("ld.shared.u32", e.at) }

// multiplyMatrices publishes A and B and calls a routine that turns C into D in place.
func (c *context) multiplyMatrices(variant string, wordsOfA, wordsOfB, wordsIn, wordsOut int, build func(place value)) {
	for n := range wordsOfA {
		c.publish(n, c.word(1, n))
	}
	for n := range wordsOfB {
		c.publish(firstWordOfB+n, c.word(2, n))
	}
	move := map[int]string{1: "mov.u32", 2: "mov.bb64", 4: "mov.bb128"}
	registers := func(count int) value {
		if count == 1 {
			return lower.RoutineReg(0)
		}
		return lower.RoutineVector(0, count)
	}
	c.Op(move[wordsIn], registers(wordsIn), c.words(3, wordsIn))
	c.Call(&lower.Routine{Name: strings.ToLower(c.in.Op + strings.ReplaceAll(c.in.Mods+variant, ".", "_")), Build: func() { build(slot) }})
	c.Op(move[wordsOut], c.dstWords(0, wordsOut), registers(wordsOut))
}

// matrixShape reads a modifier such as 16816.
func matrixShape(modifier string) (rows, depth int) {
	if rest, tall := strings.CutPrefix(modifier, "168"); tall {
		depth, _ = strconv.Atoi(rest)
		return 16, depth
	}
	depth, _ = strconv.Atoi(modifier[2:])
	return 8, depth
}

func integerProduct(c *context) {
	rows, depth := matrixShape(c.mods[0])
	left, right, saturate := lower.ParseInt(c.mods[1]), lower.ParseInt(c.mods[2]), c.in.Has("SAT")
	wordsOfB, results := depth*left.Bits/128, rows/4
	if left.Bits != right.Bits || wordsOfB < 1 || wordsOfB > 2 || c.suffix(1) != "ROW" || c.suffix(2) != "COL" {
		c.Refusef("no matrix product has these types and layouts")
		return
	}
	c.multiplyMatrices("", wordsOfB*rows/8, wordsOfB, results, results, func(place value) {
		f, sum := c.fragments(place, left.Bits), c.Temp()
		for result := range results {
			c.Op("mov.u32", sum, zero)
			for k := range depth {
				c.Scope(func() {
					a, b := f.terms(result, k)
					c.Op("mad.lo.u32", sum, c.field(c.fetch(a), left, a.field), c.field(c.fetch(b), right, b.field), sum)
				})
			}
			d := lower.RoutineReg(result)
			if !saturate {
				c.Op("add.u32", d, d, sum)
				continue
			}
			wide := c.Calc("add.s64", c.Calc("cvt.s64.s32", d), c.Calc("cvt.s64.s32", sum))
			c.Op("min.s64", d, c.Calc("max.s64", wide, lower.Imm(1<<31)), lower.Imm(1<<31-1))
		}
	})
}

// accumulator describes how a tensor core adds products to one result.
type accumulator struct {
	// input is F16, BF16 or TF32.
	input           string
	halfIn, halfOut bool
	fractionBits    int
	// batch is how many products are summed before each rounding.
	batch int
}

func (c *context) accumulator(input string, halfIn, halfOut bool, depth int) accumulator {
	a := accumulator{input, halfIn, halfOut, 24, depth}
	switch arch := c.list.Arch; {
	case arch < 75:
		a.fractionBits = 23
	case arch >= 90:
		a.fractionBits = 25
	case input == "TF32":
		a.batch = min(depth, 4)
	default:
		a.batch = min(depth, 8)
	}
	return a
}

// exponentOf returns the biased exponent that a float has in its own format.
func (c *context) exponentOf(single value, half bool) value {
	exponent := c.Calc("max.u32", c.Calc("bfe.u32", single, lower.Imm(23), lower.Imm(8)), one)
	if half {
		c.OpIf(lower.If(c.Calc("setp.ne.f32", single, zero)), "max.u32", exponent, exponent, lower.Imm(127-14))
	}
	return exponent
}

func (c *context) factor(a accumulator, e element) value {
	if a.input == "TF32" {
		return c.Calc("and.b32", c.fetch(e), lower.Imm(0xffffe000))
	}
	return c.widenHalf(c.fetch(e), e.field, a.input == "BF16")
}

// accumulate adds a batch of products to sum, a float. The terms are aligned to
// the largest exponent and truncated there, and only their total is rounded.
func (c *context) accumulate(a accumulator, sum value, halfIn bool, terms func(k int) (x, y element)) {
	// Exponents carry twice the bias of a float.
	largest := c.Calc("add.u32", c.exponentOf(sum, halfIn), lower.Imm(127))
	products := []value{c.Widen(sum)}
	for k := range a.batch {
		products = append(products, c.TempVector(2))
		c.Scope(func() {
			x, y := terms(k)
			left, right := c.factor(a, x), c.factor(a, y)
			c.Op("mul.ff64", products[k+1], c.Widen(left), c.Widen(right))
			c.Op("max.u32", largest, largest, c.Calc("add.u32", c.exponentOf(left, a.input == "F16"), c.exponentOf(right, a.input == "F16")))
		})
	}
	unit := lower.Vector(zero, c.Calc("mad.lo.u32", largest, lower.Imm(1<<20), lower.Imm((1023-254-a.fractionBits)<<20)))
	scale, total := c.CalcPair("rcp.rn.ff64", unit), c.CalcPair("mov.bb64", c.zeros(2))
	for _, product := range products {
		c.Op("mul.ff64", product, product, scale)
		c.Op("cvt.rzi.ff64.ff64", product, product)
		c.Op("add.ff64", total, total, product)
	}
	c.Op("mul.ff64", total, total, unit)
	if a.halfOut {
		c.Halves(sum, c.NarrowToOdd(total))
		c.Op("cvt.f32.f16", sum, sum)
		return
	}
	c.Narrow(sum, total, lower.TowardZero)
	c.OpIf(lower.Unless(c.Calc("set.ge.abs.u32.ff64", total, c.Double(0x1p128))), "cvt.rn.f32.ff64", sum, total)
}

// accumulateAll turns each result's C into its D, in the routine's registers.
func (c *context) accumulateAll(a accumulator, results, depth int, terms func(result, k int) (x, y element)) {
	sums := make([]value, results)
	for result := range sums {
		if a.halfIn {
			sums[result] = c.widenHalf(lower.RoutineReg(result/2), result%2, ieeeHalf)
		} else {
			sums[result] = c.InRegister(lower.RoutineReg(result))
		}
	}
	for result, sum := range sums {
		for first := 0; first < depth; first += a.batch {
			c.Scope(func() {
				c.accumulate(a, sum, a.halfIn, func(k int) (x, y element) { return terms(result, first+k) })
			})
		}
		if !a.halfOut {
			c.Op("mov.u32", lower.RoutineReg(result), sum)
		} else if result%2 == 1 {
			c.Scope(func() { c.Halves(lower.RoutineReg(result/2), sums[result-1], sum) })
		}
	}
}

func floatProduct(c *context) {
	_, depth := matrixShape(c.mods[0])
	input, bits, half, words := "F16", 16, c.mods[1] == "F16", 4
	if c.mods[2] != "" {
		input = c.mods[2]
	}
	if input == "TF32" {
		bits = 32
	}
	if half {
		words = 2
	}
	wordsOfB, a := depth*bits/128, c.accumulator(input, half, half, depth)
	if wordsOfB < 1 || wordsOfB > 2 {
		c.Refusef("no matrix product has this shape and type")
		return
	}
	c.multiplyMatrices("", 2*wordsOfB, wordsOfB, words, words, func(place value) {
		c.accumulateAll(a, 4, depth, c.fragments(place, bits).terms)
	})
}

// quadPairStep computes two registers of Volta's m8n8k4, in which lanes 4n to
// 4n+3 and 4n+16 to 4n+19 multiply their own 8x4 and 4x8 matrices.
func quadPairStep(c *context) {
	half, step, layoutOfA, layoutOfB := c.mods[1] == "F16", int(c.mods[3][4]-'0'), c.suffix(1), c.suffix(2)
	if c.mods[1] != c.mods[2] || half && step > 1 || layoutOfA != "ROW" && layoutOfA != "COL" || layoutOfB != "ROW" && layoutOfB != "COL" {
		c.Refusef("only one accumulator type with ROW or COL operands has a translation")
		return
	}
	a, results := c.accumulator("F16", half, half, 4), 2
	if half {
		results = 4
	}
	c.multiplyMatrices("."+layoutOfA+"."+layoutOfB, 2, 2, 2, 2, func(place value) {
		quad := c.Calc("and.b32", place, lower.Imm(^0x4f))
		// find returns where an element is, given its row of A or column of B in a register.
		find := func(index value, k, firstWord int, indexPicksLane bool) element {
			side, low := c.Calc("mad.lo.u32", c.Calc("shr.u32", index, lower.Imm(2)), lower.Imm(64), quad), c.Calc("and.b32", index, lower.Imm(3))
			if indexPicksLane {
				return element{exchange(c.Calc("mad.lo.u32", low, lower.Imm(4), side), firstWord+k/2), k % 2}
			}
			// Reading a word two bytes on puts its high half first.
			word := c.Calc("mad.lo.u32", c.Calc("shr.u32", low, one), lower.Imm(exchangeStride), side)
			return element{exchange(c.Calc("mad.lo.u32", c.Calc("and.b32", low, one), lower.Imm(2), word), firstWord).Plus(4 * k), 0}
		}
		c.accumulateAll(a, results, 4, func(result, k int) (x, y element) {
			i := step*results + result
			row, column := c.Calc("and.b32", lane, lower.Imm(3)), lower.Imm(i)
			if !half {
				row = c.Calc("bfi.b32", lower.Imm(i>>1), row, one, one)
				column = c.Calc("or.b32", c.Calc("and.b32", lane, lower.Imm(2)), lower.Imm(i&5))
			}
			row = c.Calc("bfi.b32", c.Calc("shr.u32", lane, lower.Imm(4)), row, lower.Imm(2), one)
			return find(row, k, 0, layoutOfA == "ROW"), find(column, k, firstWordOfB, layoutOfB == "COL")
		})
	})
}

func doubleProduct(c *context) {
	for n := range 2 {
		c.publish(n, c.word(1, n))
		c.publish(firstWordOfB+n, c.word(2, n))
	}
	f, sums := c.fragments(slot, 32), [2]value{}
	pair := func(e element) value {
		return lower.Vector(c.fetch(e), c.fetch(element{at: e.at.Plus(exchangeStride)}))
	}
	for result := range sums {
		sums[result] = c.CalcPair("mov.bb64", lower.Vector(c.word(3, 2*result), c.word(3, 2*result+1)))
		for k := range 4 {
			c.Scope(func() {
				a, b := f.terms(result, k)
				c.FusedDouble(sums[result], pair(a), pair(b), sums[result], lower.Nearest)
			})
		}
	}
	c.Op("mov.bb128", c.dstWords(0, 4), lower.Vector(sums[0].Part(0), sums[0].Part(1), sums[1].Part(0), sums[1].Part(1)))
}

// moveMatrices moves 8x8 matrices of halves, whose rows are at the addresses of eight lanes each.
func moveMatrices(c *context) {
	count, _ := strconv.Atoi(c.mods[2])
	stores, memory, registers := c.in.Op == "STSM", 1, 0
	if stores {
		memory, registers = 0, 1
	}
	at := c.address(memory, shared)
	c.publish(0, at.Base())
	// A lane has two neighbours in a row, or in a column if the matrix is transposed.
	owner, within := c.laneBits(slot, 2, 3, 0), c.Calc("and.b32", slot, lower.Imm(12))
	parts, kind := 1, ".u32"
	if c.mods[1] == "MT88" {
		owner, within, parts, kind = c.laneBits(slot, 0, 2, 1), c.Calc("and.b32", c.Calc("shr.u32", lane, one), lower.Imm(14)), 2, ".u16"
	}
	for n := range max(count, 1) {
		for part := range parts {
			row := c.fetch(element{at: exchange(owner, 0).Plus(32*n + 4*part)})
			address, data := lower.Mem("", c.Calc("add.u32", row, within), int64(at.Bits())), c.dstWord(registers, n)
			if stores {
				data = c.word(registers, n)
			}
			if part == 1 {
				data = data.Hi()
			}
			if stores {
				c.Op("st.shared"+kind, address, data)
			} else {
				c.Access("ld.shared"+kind, data, address)
			}
		}
	}
}

func transpose(c *context) {
	c.publish(0, c.raw(1))
	// Rows 2t and 2t+1 of column g are in lanes 8t + g/2 and four further on.
	at := c.Calc("add.u32", c.laneBits(slot, 0, 2, 3), c.Calc("and.b32", c.Calc("shr.u32", lane, one), lower.Imm(14)))
	c.Access("ld.shared.u16", c.dst(0), exchange(at, 0))
	c.Access("ld.shared.u16", c.dst(0).Hi(), exchange(at, 0).Plus(16))
}
