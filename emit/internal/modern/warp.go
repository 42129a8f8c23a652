package modern

import (
	"math/bits"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
)

func warpRules() []rule {
	const converged = "The lanes must have reconverged at a post-dominator."
	return lower.Join(
		variants("SHFL", lower.Row{Mods: "!IDX|UP|DOWN|BFLY", Forms: "p r r x x", PTXPlus: "two stores and a load in the exchange area", Limits: converged}, shuffle),
		variants("VOTE VOTEU", lower.Row{Mods: "!ANY|ALL|EQ", Forms: "p p~; ru p p~", PTXPlus: "vote, activemask", Limits: converged}, vote),
		variants("MATCH", lower.Row{Mods: "!ANY|ALL U64", Forms: "r r; p r r", PTXPlus: "a routine over the exchange area", Limits: converged}, match),
		variants("REDUX", lower.Row{From: 80, Mods: "SUM|MIN|MAX|OR|XOR S32", Forms: "u r", PTXPlus: "a routine over the exchange area", Limits: converged}, reduce),
	)
}

// Lanes pass values through shared memory far above any that a kernel can
// have. The simulator's shfl is right only if the active lanes start at lane 0.
const (
	exchangeArea = 0x10_0000
	// exchangeStride separates the words of one lane; each word has a place for every lane of every warp.
	exchangeStride = 0x4000
	// shuffled is the word of SHFL, which is 0 between shuffles.
	shuffled = 8
	// barrierCounters has a word for each barrier.
	barrierCounters = exchangeArea - 0x80
)

// exchange is a word of the lane whose Slot is place.
func exchange(place value, word int) value {
	return lower.Mem("", place, int64(exchangeArea+word*exchangeStride))
}

func (c *context) publish(word int, v value) { c.Op("st.shared.u32", exchange(slot, word), v) }

func shuffle(c *context) {
	dst, data, operand, control, mode := c.dst(1), c.raw(2), c.raw(3), c.raw(4), c.mods[0]
	// The GPU reads 0 from a lane that is not active, and NVIDIA's own reduction sample depends on that.
	c.publish(shuffled, data)
	defer c.publish(shuffled, zero)
	// The control word has the last lane in its low byte and a mask of the segment's bits above.
	width := 32 - control.Bits()>>8&31
	regular := control.IsImm() && width&(width-1) == 0 && !c.wanted(c.predicate(0))
	last, step := control.Bits()&31, operand.Bits()&31
	switch {
	case regular && mode == "IDX" && last == 31:
		c.Access("ld.shared.u32", dst, exchange(c.Calc("bfi.b32", operand, slot, lower.Imm(2), lower.Imm(bits.TrailingZeros32(width))), shuffled))
	case regular && mode == "BFLY" && last == 31 && operand.IsImm() && step < width:
		c.Access("ld.shared.u32", dst, exchange(c.Calc("xor.b32", slot, lower.Imm(4*step)), shuffled))
	case control == lower.Imm(31) && mode == "DOWN" && operand.IsImm():
		c.shuffleIf(c.Calc("setp.le.u32", lane, lower.Imm(31-step)), exchange(slot, shuffled).Plus(4*int(step)))
	case control.IsZero() && mode == "UP" && operand.IsImm():
		c.shuffleIf(c.Calc("setp.ge.u32", lane, lower.Imm(step)), exchange(slot, shuffled).Plus(-4*int(step)))
	default:
		mask := c.Calc("bfe.u32", control, lower.Imm(8), lower.Imm(5))
		first := c.Calc("and.b32", lane, mask)
		bound := c.Calc("or.b32", first, c.Calc("andn.b32", c.Calc("and.b32", control, lower.Imm(31)), mask))
		from, name := lower.Imm(step), "setp.le.s32"
		if !operand.IsImm() {
			from = c.Calc("and.b32", operand, lower.Imm(31))
		}
		switch mode {
		case "IDX":
			from = c.Calc("or.b32", first, c.Calc("andn.b32", from, mask))
		case "UP":
			from, name = c.Calc("sub.s32", lane, from), "setp.ge.s32"
		case "DOWN":
			from = c.Calc("add.s32", lane, from)
		default:
			from = c.Calc("xor.b32", lane, from)
		}
		c.shuffleIf(c.Calc(name, from, bound), exchange(c.Calc("bfi.b32", from, slot, lower.Imm(2), lower.Imm(5)), shuffled))
	}
}

// shuffleIf reads another lane's value if that lane is in range, and else keeps the lane's own.
func (c *context) shuffleIf(inRange, from value) {
	if c.dst(1) != c.raw(2) {
		c.Op("mov.u32", c.dst(1), c.raw(2))
	}
	c.AccessIf(lower.If(inRange), "ld.shared.u32", c.dst(1), from)
	if c.wanted(c.predicate(0)) {
		c.setPredicate(c.predicate(0), func(dst value) { c.Op("mov.u32", dst, inRange) })
	}
}

func vote(c *context) {
	last := len(c.in.Args) - 1
	source, result := c.predicate(last), c.predicate(last-1)
	c.BranchOver()
	if source.isTrue() && last == 2 && result.constant {
		c.Op("activemask.b32", c.dst(0))
		return
	}
	ballot := c.boolean(source)
	if last == 2 {
		c.Op("vote.ballot.b32", c.dst(0), ballot)
	}
	c.setPredicate(result, func(dst value) {
		if c.mods[0] == "EQ" {
			// The simulator's vote.uni gives the opposite.
			c.Op("xor.b32", dst, c.Calc("vote.any.pred", ballot), c.Calc("vote.all.pred", ballot))
		} else {
			c.Op("vote."+strings.ToLower(c.mods[0])+".pred", dst, ballot)
		}
	})
}

// overLanes is a routine that runs step for each active lane, with that lane's
// bit in $h4 and its place in $h5. It takes the caller's Slot in $h3.
func overLanes(name, first, step string) *lower.Routine {
	return &lower.Routine{Name: name, Body: first + `
	activemask.b32 $h2;
	l_next@: clz.b32 $h6, $h2; sub.u32 $h6, 31, $h6; shl.b32 $h4, 1, $h6; bfi.b32 $h5, $h6, $h3, 2, 5;
	ld.shared.u32 $h7, [$h5+0x100000];` + step + `
	xor.b32 $h8|$h2, $h2, $h4; @$h8 bra l_next@;`}
}

func match(c *context) {
	last := len(c.in.Args) - 1
	c.publish(0, c.raw(last))
	name, second := "match", ""
	if c.mods[1] != "" {
		c.publish(1, c.word(last, 1))
		name, second = "match64", "ld.shared.u32 $h7, [$h5+0x104000]; ld.shared.u32 $h9, [$h3+0x104000]; @$h8 setp.eq.u32 $h8, $h7, $h9;"
	}
	c.Op("mov.u32", lower.RoutineReg(3), slot)
	c.Call(overLanes(name, "mov.u32 $h0, 0; ld.shared.u32 $h1, [$h3+0x100000];", "setp.eq.u32 $h8, $h7, $h1;"+second+"@$h8 or.b32 $h0, $h0, $h4;"))
	if c.mods[0] == "ANY" {
		c.Op("mov.u32", c.dst(last-1), lower.RoutineReg(0))
		return
	}
	all := c.Calc("setp.eq.u32", lower.RoutineReg(0), c.Calc("activemask.b32"))
	c.Op("selp.u32", c.dst(last-1), lower.RoutineReg(0), zero, all)
	if last == 2 {
		c.setPredicate(c.predicate(0), func(dst value) { c.Op("mov.u32", dst, all) })
	}
}

func reduce(c *context) {
	operation := map[string]string{"": "and", "SUM": "add", "MIN": "min", "MAX": "max", "OR": "or", "XOR": "xor"}[c.mods[0]]
	kind, first := "u32", "mov.u32 $h0, 0;"
	if c.mods[1] != "" {
		kind = "s32"
	}
	if operation != "add" && operation != "xor" {
		first = "ld.shared.u32 $h0, [$h3+0x100000];"
	}
	c.publish(0, c.raw(1))
	c.Op("mov.u32", lower.RoutineReg(3), slot)
	c.Call(overLanes("redux_"+operation+kind, first, operation+"."+kind+" $h0, $h0, $h7;"))
	c.Op("mov.u32", c.dst(0), lower.RoutineReg(0))
}
