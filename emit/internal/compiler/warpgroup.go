package compiler

// Hopper's products of a whole warpgroup, which is four warps. Each computes 16 of the 64 rows.

import (
	"fmt"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

const anyLayout = ".{row,col}.{row,col}"

var warpgroupSpellings = []spelling{
	{"wgmma.m16n8k16" + anyLayout + halfProducts + ".align25.batch16", 6},
	{"wgmma.sp.m16n8k32" + anyLayout + halfProducts + ".align25.batch16", 8},
	{"wgmma.m16n8k8.row.col.f32.tf32.tf32.f32.align25.batch8", 6},
	{"wgmma.sp.m16n8k16.row.col.f32.tf32.tf32.f32.align25.batch8", 8},
	{"wgmma.m16n8k32.row.col.f16.{e4m3,e5m2}.{e4m3,e5m2}.f16.align13.batch32", 6},
	{"wgmma.m16n8k32.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32.align13.batch32", 6},
	{"wgmma.sp.m16n8k64.row.col.f16.{e4m3,e5m2}.{e4m3,e5m2}.f16.align13.batch32", 8},
	{"wgmma.sp.m16n8k64.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32.align13.batch32", 8},
	{"wgmma.m16n8k32.row.col{,.satfinite}.s32.{u8,s8}.{u8,s8}.s32", 6},
	{"wgmma.sp.m16n8k64.row.col{,.satfinite}.s32.{u8,s8}.{u8,s8}.s32", 8},
	{"wgmma.m16n8k256.row.col.s32.b1.b1.s32.and.popc", 6},
	{"wgmma.commit_group", 0},
	{"wgmma.wait_group", 1},
}

const (
	// A tensor core works through B so many columns at a time.
	columnsInPass = 8
	mostColumns   = 256
)

// warpgroupShapes is a group for every width at some depths.
func warpgroupShapes(depths ...int) group {
	shapes := group{name: "shape", required: true}
	var shown []string
	for _, depth := range depths {
		shown = append(shown, fmt.Sprint("64xNx", depth))
		for columns := columnsInPass; columns <= mostColumns; columns += columnsInPass {
			shapes.choices = append(shapes.choices, fmt.Sprintf("64x%dx%d", columns, depth))
		}
	}
	shapes.shown = strings.Join(shown, "/")
	return shapes
}

func warpgroupRules() []rule {
	sum, sparse := oneOf("sum", "F32 F16"), flag("SP")
	groupName := src("gsb0").only(keyword)
	operands := roles{
		dst("d"), src("a").only(register).signed().optional(), src("descriptors").only(matrixDescriptors),
		src("c").only(register), srcPredicate("adds").optional(),
		src("metadata").only(register).optional(), src("selector").only(immediate).optional(), groupName.optional(),
	}
	product := func(op string, groups ...group) rule {
		return rule{
			ops: op, from: hopper, to: hopper, mods: groups, operands: operands, unit: warpgroupUnit,
			ptxplus: "wgmma", lower: warpgroupProduct,
		}
	}
	return []rule{
		product("HGMMA", sparse, warpgroupShapes(16, 8, 32), sum, maybe("left", "BF16 TF32")),
		product("QGMMA", sparse, warpgroupShapes(32, 64), sum, oneOf("left", byteFloats), oneOf("right", byteFloats)),
		product("IGMMA", sparse, warpgroupShapes(32, 64), oneOf("left", "U8 S8"), oneOf("right", "U8 S8"), saturation),
		product("BGMMA", warpgroupShapes(256), always("AND"), always("POPC")),
		{
			ops: "WARPGROUP", from: hopper, to: hopper, mods: mods{always("ARRIVE")},
			unit: branchUnit, ptxplus: "nop", lower: nothing,
		},
		{
			ops: "WARPGROUP", from: hopper, to: hopper, mods: mods{always("DEPBAR"), always("LE")},
			operands: roles{groupName, src("bound").only(immediate)}, unit: branchUnit, ptxplus: "wgmma.wait_group",
			lower: func(c *context) {
				c.requireFirstGroup()
				c.emit("wgmma.wait_group", c.get("bound"))
			},
		},
		{
			ops: "USETMAXREG", from: hopper, mods: mods{oneOf("change", "DEALLOC TRY_ALLOC"), always("CTAPOOL")},
			operands: roles{dstPredicate("granted").optional(), src("registers").only(immediate)},
			unit:     uniformUnit, ptxplus: "mov", limits: "A warp never waits for others to give up registers.",
			lower: func(c *context) { c.move(c.out("granted"), one) },
		},
	}
}

func (c *context) requireFirstGroup() {
	if c.arg("gsb0").Text != "gsb0" {
		c.refusef("expected gsb0")
	}
}

func warpgroupProduct(c *context) {
	// The compiler closes an empty group with a product that has no result.
	if !c.arg("d").Reg.Hardwired() {
		c.multiplyInWarpgroup()
	}
	if c.arg("gsb0") != nil {
		c.requireFirstGroup()
		c.emit("wgmma.commit_group")
	}
}

// descriptorMarks returns a test for the marks that follow gdesc[...].
func (c *context) descriptorMarks() (has func(string) bool) {
	marks := strings.Split(c.arg("descriptors").Text, ".")[1:]
	for _, mark := range marks {
		if !slices.Contains([]string{"negA", "negB", "tnspA", "tnspB"}, mark) {
			c.refusef("unknown mark .%s", mark)
		}
	}
	return func(mark string) bool { return slices.Contains(marks, mark) }
}

func (c *context) multiplyInWarpgroup() {
	const rows = 16
	shape := strings.Split(c.mod("shape"), "x")
	columns, depth := wholeNumber(shape[1]), wholeNumber(shape[2])
	left, _, sum := c.elementTypes()
	for _, name := range []string{"d", "c"} {
		r := c.arg(name).Reg
		if r.File != instlist.General ||
			!r.Hardwired() && int(r.Num)+fragmentWidth(rows*columns, sum) > int(instlist.RZ.Num) {
			c.refusef("the sums do not fit the general registers")
		}
	}

	has := c.descriptorMarks()
	descriptors := c.registers(c.arg("descriptors").Offset, 4, false)
	a, b := list(descriptors.word(0), descriptors.word(1)), list(descriptors.word(2), descriptors.word(3))
	a.negated, b.negated = has("negA"), has("negB")
	if inRegisters := c.arg("a"); inRegisters != nil {
		a = c.registers(inRegisters.Reg, 4, false)
		a.negated = inRegisters.Is(instlist.Negated)
	}

	leftLayout, rightLayout := ".row", ".col"
	if has("tnspA") {
		leftLayout = ".col"
	}
	if has("tnspB") {
		rightLayout = ".row"
	}
	mnemonic := fmt.Sprintf("wgmma%s.m16n8k%d%s%s%s%s", c.choose("SP", ".sp", ""), depth,
		leftLayout, rightLayout, c.choose("SAT", ".satfinite", ""), c.matrixTypes())
	operands := []value{c.out("d"), a, b, c.get("c"), c.condition("adds"), imm(columns)}
	terms := depth
	if c.has("SP") {
		terms /= 2
		operands = append(operands, c.get("metadata"), c.get("selector"))
	}
	switch c.in.Op {
	case "HGMMA":
		mnemonic += accumulation(c.arch, bitsOf(left), terms)
	case "QGMMA":
		// As in Ada, a sum of bytes keeps few bits.
		mnemonic += ".align13.batch32"
	case "BGMMA":
		mnemonic += ".and.popc"
	}
	if !isMnemonic(mnemonic) {
		c.refusef("no product of this shape and these types is known")
		return
	}
	c.emit(mnemonic, operands...)
}
