package compiler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

const (
	halfProducts = ".{f16.f16.f16.f16,f32.f16.f16.f32,f32.bf16.bf16.f32}"
	byteFloats   = "E4M3 E5M2"
	narrowFloats = byteFloats + " E3M2 E2M3 E2M1"
)

var matrixSpellings = []spelling{
	{"mma.m8n8k4.{step0,step1}.{row,col}.{row,col}.f16.f16.f16.f16.{align23,align24}.batch4", 4},
	{"mma.m8n8k4.{step0,step1,step2,step3}.{row,col}.{row,col}.f32.f16.f16.{f16,f32}.{align23,align24}.batch4", 4},
	{"mma.m16n8k8.row.col" + halfProducts + ".{align24,align25}.batch8", 4},
	{"mma.m16n8k16.row.col" + halfProducts + ".{align24.batch8,align25.batch16}", 4},
	{"mma.m16n8k4.row.col.f32.tf32.tf32.f32.{align24,align25}.batch4", 4},
	{"mma.m16n8k8.row.col.f32.tf32.tf32.f32.{align24.batch4,align25.batch8}", 4},
	{"mma.m16n8k16.row.col.f16.{e4m3,e5m2}.{e4m3,e5m2}.f16.{align13,align25}.batch16", 4},
	{"mma.m16n8k16.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32.{align13,align25}.batch16", 4},
	{"mma.m16n8k32.row.col.f16.{e4m3,e5m2}.{e4m3,e5m2}.f16.{align13.batch16,align25.batch32}", 4},
	{"mma.m16n8k32.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32.{align13.batch16,align25.batch32}", 4},
	{"mma.{m8n8k16,m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{u8,s8}.{u8,s8}.s32", 4},
	{"mma.{m8n8k32,m16n8k32,m16n8k64}.row.col{,.satfinite}.s32.{u4,s4}.{u4,s4}.s32", 4},
	{"mma.{m8n8k128,m16n8k128,m16n8k256}.row.col.s32.b1.b1.s32.{and,xor}.popc", 4},
	{"mma.m8n8k4.row.col" + roundings + ".f64.f64.f64.f64", 4},
	{"mma.sp.m16n8k32.row.col" + halfProducts + ".{align24.batch8,align25.batch16}", 6},
	{"mma.sp.m16n8k16.row.col.f32.tf32.tf32.f32.{align24.batch4,align25.batch8}", 6},
	{"mma.sp.m16n8k64.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32.{align13.batch16,align25.batch32}", 6},
	{"mma.sp.m16n8k64.row.col{,.satfinite}.s32.{u8,s8}.{u8,s8}.s32", 6},
	{"{ldmatrix,stmatrix}.m8n8.{x1,x2,x4}{,.trans}.shared.b16", 2},
	{"movmatrix.m8n8.trans.b16", 2},
}

// fragment is a thread's share of a matrix, or of what describes one.
func fragment(name string) role { return src(name).only(register) }

func matrixRules() []rule {
	const (
		model    = "Sums as the published bit-accurate model of each generation does."
		assumed  = "Sums as the dense product does; no model of the sparse one is public."
		integers = "U8 S8 U4 S4"
	)
	sum := oneOf("sum", "F32 F16")
	fragments := roles{
		dst("d").words(sumWidth), fragment("a").suffixed("ROW").words(leftWidth),
		fragment("b").suffixed("COL").words(rightWidth), fragment("c").words(sumWidth),
	}
	sparse := slices.Concat(fragments, roles{fragment("metadata"), src("selector").only(immediate)})
	line := func(name string) role { return fragment(name).suffixed("ROW", "COL").pair() }
	blocks := mods{always("16"), oneOf("layout", "M88 MT88"), maybe("count", "2 4")}
	return []rule{
		{
			ops: "HMMA", to: 75,
			mods:     mods{always("884"), sum, oneOf("addend", "F32 F16"), oneOf("step", "STEP0 STEP1 STEP2 STEP3")},
			operands: roles{dst("d").pair(), line("a"), line("b"), fragment("c").pair()},
			unit:     tensorUnit, ptxplus: "mma", limits: model, lower: quadPairStep,
		},
		{
			ops: "HMMA", from: 75, mods: mods{oneOf("shape", "1688 1684 16816"), sum, maybe("left", "BF16 TF32")},
			operands: fragments, unit: tensorUnit, ptxplus: "mma", limits: model, lower: floatProduct,
		},
		{
			ops: "QMMA", from: 89,
			mods: mods{
				oneOf("shape", "16816 16832"), sum, oneOf("left", narrowFloats), oneOf("right", narrowFloats),
			},
			operands: fragments, unit: tensorUnit, ptxplus: "mma", limits: model, lower: floatProduct,
		},
		{
			ops: "IMMA", from: 72,
			mods: mods{
				oneOf("shape", "8816 8832 16816 16832 16864"), oneOf("left", integers), oneOf("right", integers),
				saturation,
			},
			operands: fragments, unit: tensorUnit, ptxplus: "mma",
			lower: integerProduct,
		},
		{
			ops: "HMMA", from: 80,
			mods:     mods{always("SP"), oneOf("shape", "16832 16816"), sum, maybe("left", "BF16 TF32")},
			operands: sparse, unit: tensorUnit, ptxplus: "mma.sp", limits: assumed, lower: floatProduct,
		},
		{
			ops: "QMMA", from: 89,
			mods: mods{
				always("SP"), oneOf("shape", "16864"), sum, oneOf("left", byteFloats), oneOf("right", byteFloats),
			},
			operands: sparse, unit: tensorUnit, ptxplus: "mma.sp", limits: assumed, lower: floatProduct,
		},
		{
			ops: "IMMA", from: 80,
			mods: mods{
				always("SP"), oneOf("shape", "16864"), oneOf("left", "U8 S8"), oneOf("right", "U8 S8"), saturation,
			},
			operands: sparse, unit: tensorUnit, ptxplus: "mma.sp", lower: integerProduct,
		},
		{
			ops: "BMMA", from: 75,
			mods:     mods{oneOf("shape", "88128 168128 168256"), oneOf("operation", "AND XOR"), always("POPC")},
			operands: fragments, unit: tensorUnit, ptxplus: "mma",
			lower: func(c *context) { c.multiplyMatrices(c.matrixTypes() + dotted(c.mod("operation")) + ".popc") },
		},
		{
			ops: "DMMA", from: 80, mods: mods{oneOf("shape", "884 8x8x4 16x8x4 16x8x8 16x8x16"), rounding},
			operands: fragments, unit: tensorUnit, ptxplus: "mma for each 8x8x4 block", lower: doubleProduct,
		},
		{
			ops: "LDSM", from: 75, mods: blocks, operands: roles{dst("d").words(matrixCount), addressRole},
			unit: memoryUnit, ptxplus: "ldmatrix",
			lower: func(c *context) {
				c.emit("ldmatrix"+c.matrixBlocks(), c.out("d"), c.address("address", sharedSpace))
			},
		},
		{
			ops: "STSM", from: hopper, mods: blocks, operands: roles{addressRole, fragment("a").words(matrixCount)},
			unit: memoryUnit, ptxplus: "stmatrix",
			lower: func(c *context) {
				c.emit("stmatrix"+c.matrixBlocks(), c.address("address", sharedSpace), c.get("a"))
			},
		},
		{
			ops: "MOVM", from: 75, mods: mods{always("16"), always("MT88")}, operands: roles{dst("d"), fragment("a")},
			unit: crossLaneUnit, ptxplus: "movmatrix",
			lower: func(c *context) { c.emit("movmatrix.m8n8.trans.b16", c.out("d"), c.get("a")) },
		},
	}
}

// matrixShape reads a shape such as 16816 or 16x8x4. Every product has 8 columns.
func (c *context) matrixShape() (rows, depth int) {
	shape := strings.ReplaceAll(c.mod("shape"), "x", "")
	if rest, tall := strings.CutPrefix(shape, "168"); tall {
		return 16, wholeNumber(rest)
	}
	return 8, wholeNumber(strings.TrimPrefix(shape, "88"))
}

// elementTypes gives the types of A, of B, and of C and D.
func (c *context) elementTypes() (left, right, sum string) {
	switch c.in.Op {
	case "DMMA":
		return "F64", "F64", "F64"
	case "BMMA", "BGMMA":
		return "B1", "B1", "S32"
	}
	left = c.modOr("left", "F16")
	inByte := func(name string) string {
		if name == "E2M1" && c.in.Op == "QMMA" {
			return "E2M1B8"
		}
		return name
	}
	return inByte(left), inByte(c.modOr("right", left)), c.modOr("sum", "S32")
}

// fragmentWidth is the number of registers in which a warp holds a matrix.
func fragmentWidth(elements int, elementType string) int {
	const bitsInWarp = 32 * 32
	return elements * bitsOf(elementType) / bitsInWarp
}

// terms is the number of products in each sum. A sparse A holds only half of its elements.
func (c *context) terms() int {
	_, depth := c.matrixShape()
	if c.has("SP") {
		return depth / 2
	}
	return depth
}

func leftWidth(c *context) int {
	rows, _ := c.matrixShape()
	left, _, _ := c.elementTypes()
	return fragmentWidth(rows*c.terms(), left)
}

func rightWidth(c *context) int {
	_, depth := c.matrixShape()
	_, right, _ := c.elementTypes()
	return fragmentWidth(depth*8, right)
}

func sumWidth(c *context) int {
	rows, _ := c.matrixShape()
	_, _, sum := c.elementTypes()
	return fragmentWidth(rows*8, sum)
}

func (c *context) matrixTypes() string {
	left, right, sum := c.elementTypes()
	return dotted(sum) + dotted(left) + dotted(right) + dotted(sum)
}

func (c *context) multiplyMatrices(modifiers string) {
	rows, depth := c.matrixShape()
	mnemonic := fmt.Sprintf("mma%s.m%dn8k%d.row.col%s", c.choose("SP", ".sp", ""), rows, depth, modifiers)
	switch {
	case !isMnemonic(mnemonic):
		c.refusef("no product of this shape and these types is known")
	case c.has("SP"):
		c.emit(mnemonic, c.out("d"), c.get("a"), c.get("b"), c.get("c"), c.get("metadata"), c.get("selector"))
	default:
		c.emit(mnemonic, c.out("d"), c.get("a"), c.get("b"), c.get("c"))
	}
}

func integerProduct(c *context) {
	c.multiplyMatrices(c.choose("SAT", ".satfinite", "") + c.matrixTypes())
}

// accumulation says how many bits of each term the tensor core keeps, and how many products it adds before it rounds.
// The figures are those of Microsoft's MMA-Sim.
func accumulation(arch instlist.Arch, factorBits, depth int) string {
	aligned, batch := 24, min(depth, 128/factorBits)
	switch {
	case arch < 75:
		aligned = 23
	case arch >= hopper:
		aligned, batch = 25, depth
	case factorBits == 8:
		aligned = 13
	}
	return fmt.Sprintf(".align%d.batch%d", aligned, batch)
}

func floatProduct(c *context) {
	left, _, _ := c.elementTypes()
	c.multiplyMatrices(c.matrixTypes() + accumulation(c.arch, bitsOf(left), c.terms()))
}

// quadPairStep computes two registers of Volta's m8n8k4.
func quadPairStep(c *context) {
	layouts := dotted(c.suffix("a")) + dotted(c.suffix("b"))
	types := dotted(c.mod("sum")) + ".f16.f16" + dotted(c.mod("addend"))
	mnemonic := "mma.m8n8k4" + dotted(c.mod("step")) + layouts + types + accumulation(c.arch, 16, 4)
	c.emit(mnemonic, c.out("d"), c.get("a"), c.get("b"), c.get("c"))
}

// doubleProduct works through the blocks of A. The products are added one by one, so the result is the same.
func doubleProduct(c *context) {
	const blockSum = 4
	mnemonic := "mma.m8n8k4.row.col" + c.roundingMode() + c.matrixTypes()
	rows, depth := c.matrixShape()
	if rows == 8 {
		c.emit(mnemonic, c.out("d"), c.get("a"), c.get("b"), c.get("c"))
		return
	}
	source := func(name string, skipped, words int) value {
		return c.registersAfter(c.arg(name).Reg, skipped, words, false)
	}
	sums := [2]value{c.temps(blockSum), c.temps(blockSum)}
	for half, sum := range sums {
		addend := source("c", blockSum*half, blockSum)
		for k := range depth / 4 {
			c.emit(mnemonic, sum, source("a", 4*k+2*half, 2), source("b", 2*k, 2), addend)
			addend = sum
		}
	}
	for n := 0; n < 2*blockSum; n += 2 {
		sum := sums[n/blockSum]
		c.move(c.registersAfter(c.arg("d").Reg, n, 2, true), list(sum.word(n%blockSum), sum.word(n%blockSum+1)))
	}
}

func matrixCount(c *context) int { return wholeNumber(c.modOr("count", "1")) }

func (c *context) matrixBlocks() string {
	return ".m8n8.x" + strconv.Itoa(matrixCount(c)) + c.choose("MT88", ".trans", "") + ".shared.b16"
}
