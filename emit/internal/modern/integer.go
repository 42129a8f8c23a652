package modern

import (
	"cuobjdump_to_ptxplus/emit/internal/lower"
)

func integerRules() []rule {
	return lower.Join(
		variants("SHF USHF", lower.Row{Mods: "!L|R !U32|S32|U64|S64 W HI", Forms: "ru x x x", PTXPlus: "shl, shr or shf; a 64-bit shift for a variable funnel"}, funnelShift),
		variants("IABS", lower.Row{Forms: "r x", PTXPlus: "abs"}, func(c *context) { c.Op("abs.s32", c.dst(0), c.raw(1)) }),
		variants("IMNMX", lower.Row{Mods: "U32", Forms: "r x x p~", PTXPlus: "min, max"}, integerExtreme),
		variants("VIMNMX", lower.Row{From: 90, Mods: "U32 RELU", Forms: "r x x p~", PTXPlus: "min, max"}, integerExtreme),
		variants("VIMNMX3", lower.Row{From: 90, Mods: "U32 RELU", Forms: "r x x x p~", PTXPlus: "two min or max"}, integerExtreme),
		variants("VIADDMNMX", lower.Row{From: 90, Mods: "U32 RELU", Forms: "r x- x- x p~", PTXPlus: "add, then min or max"}, integerExtreme),
		variants("POPC UPOPC", lower.Row{Forms: "ru x~", PTXPlus: "popc"}, func(c *context) { c.Op("popc.b32", c.dst(0), c.src(1)) }),
		variants("BREV UBREV", lower.Row{Forms: "ru x", PTXPlus: "brev"}, func(c *context) { c.Op("brev.b32", c.dst(0), c.raw(1)) }),
		variants("FLO UFLO", lower.Row{Mods: "U32 SH", Forms: "ru x~", PTXPlus: "clz and sub"}, findLeadingOne),
		variants("SGXT USGXT", lower.Row{Mods: "U32 W", Forms: "ru x x", PTXPlus: "bfe, or two shifts"}, extend),
		variants("BMSK UBMSK", lower.Row{Mods: "W", Forms: "ru x x", PTXPlus: "two shl and not"}, func(c *context) {
			ones := c.Calc("not.b32", c.Calc("shl.b32", lower.Imm(-1), c.count(2, 31)))
			c.Op("shl.b32", c.dst(0), ones, c.count(1, 31))
		}),
		variants("PRMT UPRMT", lower.Row{Forms: "ru x x x", PTXPlus: "prmt, or bfe and bfi for each byte"}, permute),
		variants("IDP", lower.Row{Mods: "!4A|2A LO|HI !U8|S8|U16|S16 !U8|S8", Forms: "r x x x", PTXPlus: "bfe and mad for each product"}, dotProduct),
		variants("VABSDIFF", lower.Row{Mods: "U32", Forms: "r x x x", PTXPlus: "sad"}, func(c *context) {
			c.Op("sad"+c.signedUnless("U32"), c.dst(0), c.raw(1), c.raw(2), c.raw(3))
		}),
		variants("VABSDIFF4", lower.Row{Mods: "U8 ACC", Forms: "r x x x", PTXPlus: "bfe and sad for each byte"}, byteDifferences),
	)
}

// count returns a shift count, masked if the instruction wraps it.
func (c *context) count(i int, mask uint32) value {
	switch v := c.raw(i); {
	case !c.in.Has("W"):
		return v
	case v.IsImm():
		return lower.Imm(v.Bits() & mask)
	default:
		return c.Calc("and.b32", v, lower.Imm(mask))
	}
}

// funnelLeft computes the high word of high:low << count. The simulator's shf is wrong for 0.
func (c *context) funnelLeft(dst, low, high value, count int) {
	switch {
	case count >= 32:
		c.Op("shl.b32", dst, low, lower.Imm(count-32))
	case count == 0 || low.IsZero():
		c.Op("shl.b32", dst, high, lower.Imm(count))
	case high.IsZero():
		c.Op("shr.u32", dst, low, lower.Imm(32-count))
	default:
		c.Op("shf.l.wrap.b32", dst, low, high, lower.Imm(count))
	}
}

// pack joins two words in one 64-bit register.
func (c *context) pack(low, high value) value {
	parts := [2]value{low, high}
	for i, part := range parts {
		if !part.IsZero() {
			parts[i] = c.InRegister(part)
		}
	}
	return c.Calc("mov.b64", c.RequireWritten(lower.Vector(parts[:]...)))
}

func funnelShift(c *context) {
	kind, left, wantHigh := lower.ParseInt(c.mods[1]), c.mods[0] == "L", c.mods[3] != ""
	dst, low, count, high := c.dst(0), c.raw(1), c.count(2, uint32(kind.Bits-1)), c.raw(3)
	right := "shr" + lower.IntType{Bits: 32, Signed: kind.Signed}.String()
	n := int(min(count.Bits(), uint32(kind.Bits)))
	switch {
	case left && !wantHigh:
		c.Op("shl.b32", dst, low, count)
	case !left && wantHigh:
		c.Op(right, dst, high, count)
	case count.IsImm() && left:
		c.funnelLeft(dst, low, high, n)
	case count.IsImm() && n >= 32:
		c.Op(right, dst, high, lower.Imm(n-32))
	case count.IsImm():
		c.funnelLeft(dst, low, high, 32-n)
	case left:
		c.Op("shr.u64", dst, c.Calc("shl.b64", c.pack(low, high), c.Calc("min.u32", count, lower.Imm(kind.Bits))), lower.Imm(32))
	default:
		c.Op("shr"+lower.IntType{Bits: 64, Signed: kind.Signed}.String(), dst, c.pack(low, high), c.Calc("min.u32", count, lower.Imm(kind.Bits)))
	}
}

// extreme computes the minimum if p holds and else the maximum.
func (c *context) extreme(kind string, dst value, p predicate, x, y value) {
	switch {
	case p.isTrue():
		c.Op("min"+kind, dst, x, y)
	case p.isFalse():
		c.Op("max"+kind, dst, x, y)
	default:
		c.choose(".u32", dst, p, c.Calc("min"+kind, x, y), c.Calc("max"+kind, x, y))
	}
}

func integerExtreme(c *context) {
	last := len(c.in.Args) - 1
	kind, p, x := c.signedUnless("U32"), c.predicate(last), c.src(1)
	switch c.in.Op {
	case "VIADDMNMX":
		x = c.Calc("add.u32", x, c.src(2))
	case "VIMNMX3":
		x = c.Temp()
		c.extreme(kind, x, p, c.raw(1), c.raw(2))
	}
	if c.extreme(kind, c.dst(0), p, x, c.raw(last-1)); c.in.Has("RELU") {
		c.Op("max.s32", c.dst(0), c.dst(0), zero)
	}
}

// findLeadingOne gives -1 if there is none. The simulator's bfind hangs on that.
func findLeadingOne(c *context) {
	x := c.src(1)
	if !c.in.Has("U32") {
		x = c.Calc("xor.b32", x, c.Calc("shr.s32", x, lower.Imm(31)))
	}
	if zeros := c.Calc("clz.b32", x); c.in.Has("SH") {
		c.Op("or.b32", c.dst(0), zeros, c.Calc("set.eq.u32.u32", x, zero))
	} else {
		c.Op("sub.u32", c.dst(0), lower.Imm(31), zeros)
	}
}

func extend(c *context) {
	kind, width := c.signedUnless("U32"), c.count(2, 31)
	if width.IsImm() && width.Bits() > 0 && width.Bits() < 32 {
		c.Op("bfe"+kind, c.dst(0), c.raw(1), zero, width)
		return
	}
	spare := c.Calc("sub.u32", lower.Imm(32), c.Calc("min.u32", width, lower.Imm(32)))
	c.Op("shr"+kind, c.dst(0), c.Calc("shl.b32", c.raw(1), spare), spare)
}

// field extracts the n-th field of a type from a word.
func (c *context) field(word value, kind lower.IntType, n int) value {
	return c.Calc("bfe"+lower.IntType{Bits: 32, Signed: kind.Signed}.String(), word, lower.Imm(n*kind.Bits), lower.Imm(kind.Bits))
}

// signExtensions are the selectors that extend one field, with its position and width.
var signExtensions = map[uint32][2]int{0x8880: {0, 8}, 0x9991: {8, 8}, 0xaaa2: {16, 8}, 0xbbb3: {24, 8}, 0x9910: {0, 16}, 0xbb32: {16, 16}}

// permute avoids two faults of the simulator's prmt: it cannot replicate a
// sign, and a negative first source overwrites the second.
func permute(c *context) {
	dst, sources, selector := c.dst(0), [2]value{c.raw(1), c.raw(3)}, c.raw(2)
	if !selector.IsImm() {
		permuteByRegister(c, c.pack(sources[0], sources[1]), selector)
		return
	}
	bits := selector.Bits() & 0xffff
	var used [8]bool
	for i := range 4 {
		used[bits>>(4*i)&7] = true
	}
	if place, found := signExtensions[bits]; found {
		c.Op("bfe.s32", dst, sources[0], lower.Imm(place[0]), lower.Imm(place[1]))
		return
	}
	if bits&0x8888 == 0 {
		for swap := range 2 {
			first, second, selector := sources[swap], sources[1-swap], lower.Imm(bits^uint32(0x4444*swap))
			if first.IsZero() || [4]bool(used[4-4*swap:]) == [4]bool{} {
				c.Op("prmt.b32", dst, first, second, selector)
				return
			}
		}
		for swap := range 2 {
			if !used[3+4*swap] {
				c.Op("prmt.b32", dst, c.Calc("and.b32", sources[swap], lower.Imm(0xffffff)), sources[1-swap], lower.Imm(bits^uint32(0x4444*swap)))
				return
			}
		}
	}
	result := zero
	for i := range 4 {
		nibble := int(bits >> (4 * i) & 15)
		part := c.Calc("shr.u32", sources[nibble>>2&1], lower.Imm(8*(nibble&3)))
		if nibble&8 != 0 {
			part = c.Calc("bfe.s32", part, lower.Imm(7), one)
		}
		result = c.Calc("bfi.b32", part, result, lower.Imm(8*i), lower.Imm(8))
	}
	c.Op("mov.u32", dst, result)
}

func permuteByRegister(c *context, both, selector value) {
	result := zero
	for i := range 4 {
		part := c.Calc("shr.u64", both, c.Calc("shl.b32", c.Calc("bfe.u32", selector, lower.Imm(4*i), lower.Imm(3)), lower.Imm(3)))
		c.OpIf(lower.Unless(c.Calc("shr.u32", selector, lower.Imm(4*i+3))), "bfe.s32", part, part, lower.Imm(7), one)
		result = c.Calc("bfi.b32", part, result, lower.Imm(8*i), lower.Imm(8))
	}
	c.Op("mov.u32", c.dst(0), result)
}

func dotProduct(c *context) {
	left, right, sum := lower.ParseInt(c.mods[2]), lower.ParseInt(c.mods[3]), c.raw(3)
	count, skip := 32/left.Bits, 0
	if c.mods[1] == "HI" {
		skip = 2
	}
	for i := range count {
		next := c.dst(0)
		if i < count-1 {
			next = c.Temp()
		}
		c.Op("mad.lo.u32", next, c.field(c.raw(1), left, i), c.field(c.raw(2), right, skip+i), sum)
		sum = next
	}
}

// byteDifferences sums the differences into its third source with .ACC, and else packs them.
func byteDifferences(c *context) {
	kind, result := lower.IntType{Bits: 8, Signed: !c.in.Has("U8")}, c.raw(3)
	for i := range 4 {
		x, y := c.field(c.raw(1), kind, i), c.field(c.raw(2), kind, i)
		if c.in.Has("ACC") {
			result = c.Calc("sad.s32", x, y, result)
		} else {
			result = c.Calc("bfi.b32", c.Calc("sad.s32", x, y, zero), result, lower.Imm(8*i), lower.Imm(8))
		}
	}
	c.Op("mov.u32", c.dst(0), result)
}
