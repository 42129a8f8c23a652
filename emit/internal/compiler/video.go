package compiler

import (
	"slices"
	"strings"
)

// Maxwell's scalar video instructions are PTX's vadd and its relatives. They work on a field of each source, without
// overflow, and a second step merges the outcome with a third source.

func videoRules() []rule {
	const types = "U8 S8 U16 S16 U32 S32"
	source := func(name string) role { return src(name).suffixed("B0", "B1", "B2", "B3", "H0", "H1") }
	sources := mods{maybe("a", types), maybe("b", types)}
	second := maybe("second", "ACC MIN MAX MRG_16L MRG_16H MRG_8B0 MRG_8B1 MRG_8B2 MRG_8B3")
	video := func(op string, own mods, ptxplus string, first func(c *context, a, b value) value) rule {
		return rule{
			ops: op, mods: slices.Concat(own, sources, mods{flag("UD"), flag("SD"), flag("SAT"), second}),
			operands: roles{dst("d"), source("a"), source("b").signed(), src("c")},
			unit:     integerUnit, ptxplus: ptxplus + " in 64 bits, then the second step",
			lower: func(c *context) { c.finishVideo(first(c, c.videoSource("a"), c.videoSource("b"))) },
		}
	}
	return forMaxwell(
		video("VADD", nil, "add", func(c *context, a, b value) value { return c.calc64("add.u64", a, b) }),
		video("VABSDIFF", nil, "max less min", func(c *context, a, b value) value {
			return c.calc64("sub.u64", c.calc64("max.s64", a, b), c.calc64("min.s64", a, b))
		}),
		video("VMNMX", mods{flag("MX")}, "min or max", func(c *context, a, b value) value {
			return c.calc64(c.choose("MX", "max.s64", "min.s64"), a, b)
		}),
		video("VSET", mods{integerRelation}, "setp", func(c *context, a, b value) value {
			return c.calc64("setp"+dotted(c.mod("relation"))+".s64", a, b)
		}),
		video("VSHL", mods{flag("W")}, "shl", func(c *context, a, b value) value {
			return c.calc64("shl.b64", a, c.videoCount(b))
		}),
		video("VSHR", mods{flag("W")}, "shr", func(c *context, a, b value) value {
			return c.calc64("shr.s64", a, c.videoCount(b))
		}),
		rule{
			ops: "VMAD", mods: append(sources, flag("PO")),
			operands: roles{dst("d"), source("a").signed(), source("b").signed(), src("c").signed()},
			unit:     multiplyUnit, ptxplus: "mad.lo", lower: multiplyFields,
		},
	)
}

// videoField extends the field that a source's suffix names, by the type in the group of the same name.
func (c *context) videoField(name string) value {
	return c.field(c.get(name), parseFieldType(c.mod(name)), selectorNumber(c.suffix(name)))
}

func (c *context) videoSource(name string) value {
	return c.widen(c.videoField(name), parseFieldType(c.mod(name)).signed)
}

func (c *context) videoCount(count value) value {
	if c.has("W") {
		return c.calc("and.b32", count.word(0), imm(31))
	}
	return c.calc("min.u32", count.word(0), imm(32))
}

func (c *context) finishVideo(outcome value) {
	second := c.mod("second")
	// A difference and a comparison are unsigned unless they say otherwise.
	unsigned := c.has("UD") || c.in.Op == "VABSDIFF" || c.in.Op == "VSET"
	t := fieldType{bits: 32, signed: c.has("SD") || !unsigned}
	field := 0
	if place, merges := strings.CutPrefix(second, "MRG_8"); merges {
		t.bits, field = 8, selectorNumber(place)
	} else if place, merges := strings.CutPrefix(second, "MRG_16"); merges {
		t.bits, field = 16, strings.Index("LH", place)
	}
	if c.has("SAT") {
		outcome = c.saturate(outcome, t)
	}
	switch second {
	case "":
		c.move(c.out("d"), outcome.word(0))
	case "ACC":
		c.emit("add.u32", c.out("d"), outcome.word(0), c.get("c"))
	case "MIN", "MAX":
		c.emit(strings.ToLower(second)+".s64", c.out("d"), outcome, c.widen(c.get("c"), t.signed))
	default:
		merged := c.calc("mov.u32", c.get("c"))
		c.move(merged.withPart(t.part(field)), outcome.word(0))
		c.move(c.out("d"), merged)
	}
}

func multiplyFields(c *context) {
	addend := c.get("c")
	if c.has("PO") {
		addend = c.calc("add.u32", addend, one)
	}
	c.emit("mad.lo.u32", c.out("d"), c.videoField("a"), c.videoField("b"), addend)
}
