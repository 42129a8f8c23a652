//go:build cuda || simulator

package instructions

import (
	"fmt"
	"math"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestFaults(t *testing.T) {
	const inThread37 = "ISETP.EQ.AND P0, PT, R0, 0x25, PT; @P0 "
	for code, want := range map[string]string{
		"STG.E [RZ.64], R4":             "the illegal address",
		"LDG.E R10, [R2.64+0x100000]":   "the illegal address",
		"LDG.E.64 R10, [R2.64+0x4]":     "the misaligned address",
		"ATOMS.ADD R10, [RZ+0x402], R4": "the misaligned address",
		"LDS R10, [RZ+0x10000]":         "illegal shared address",
		"STL [RZ+0x400], R4":            "illegal local address",
		"BPT.TRAP 0x1":                  "a trap",
		"RET.ABS.NODEC R10 0x8":         "an address that has no instruction",
	} {
		t.Run(code, func(t *testing.T) {
			w := handwritten.Assemble(90, handwritten.Ints(inThread37+code, nil))
			running.Execute(t, "-functional", w).Failed(t, 1, want, "kernel case0", "at 0x80",
				"thread [37,0,0] of block [0,0,0]")
		})
	}
}

func TestReportsDeadlocks(t *testing.T) {
	for name, code := range map[string]string{
		"warps at two barriers": "ISETP.LT.AND P0, PT, R0, 0x40, PT; @P0 BAR.SYNC 0x1; @!P0 BAR.SYNC 0x2",
		"lanes at two barriers": "ISETP.LT.AND P0, PT, R0, 0x3, PT; @P0 BRA L1; WARPSYNC.ALL; L1: BAR.SYNC 0x0",
	} {
		t.Run(name, func(t *testing.T) {
			w := handwritten.Assemble(90, handwritten.Ints(code, nil))
			running.Execute(t, "-functional", w).Failed(t, 1, "deadlock")
		})
	}
}

// withData is a case whose thread 5 executes some PTXPlus, with the address of some data in R4 and R5.
func withData(t *testing.T, data []byte, code string, edits ...string) cli.Outcome {
	declarations := fmt.Sprintf(`.data text 256
.bytes 0 %x
.data addresses 8
.pointer addresses 0 text 0
.pointer text 0xc0 text 0x60
.entry "case0"`, data)
	code = "setp.eq.u32 $p0, %tid.x, 5; ld.const.b64 {$r4,$r5}, 4, [0]; add.u64 {$r6,$r7}, {$r4,$r5}, 0x90; " +
		".sass 0x0078 \"\" integer\n\t" + code
	written := handwritten.Assemble(90, handwritten.PTXPlus(code, handwritten.IntInputs, nil))
	edits = append(edits, `.entry "case0"`, declarations, ".sass 0x0000 ", ".bank 4 addresses\n.sass 0x0000 ")
	return running.Execute(t, "-functional", written, edits...)
}

func TestPrints(t *testing.T) {
	data := make([]byte, 0xc0)
	copy(data, "%d|%5.2f|%c|%#llx|%-*u|%hhd|%%|%.3s\n")
	copy(data[0x60:], "string")
	// Each argument is aligned to its size. The last is the pointer at 0xc0.
	for offset, value := range map[int]uint64{
		0x90: 0xffffffd6, 0x98: math.Float64bits(2.5), 0xa0: 'x', 0xa8: 1 << 40,
		0xb0: handwritten.Pair(4, 7), 0xb8: 0x1ff,
	} {
		handwritten.Words.PutUint64(data[offset:], value)
	}
	result := withData(t, data, "@$p0 vprintf $r4, {$r4,$r5}, {$r6,$r7}").Succeeded(t)
	expect.Contains(t, result.Stdout, "-42| 2.50|x|0x10000000000|7   |-1|%|str\n")
}

func TestFailsAssertions(t *testing.T) {
	withData(t, []byte("name"), "@$p0 assertfail {$r4,$r5}, {$r4,$r5}, 12, {$r4,$r5}").Failed(t, 1,
		"name:12: name: block: [0,0,0], thread: [5,0,0] Assertion `name` failed.\n", "kernel case0")
}

// A fault in edited code is found before any of it runs.
func TestEditedCodeIsChecked(t *testing.T) {
	result := withData(t, []byte{0}, "nop", "exit;", "frob;")
	result.Failed(t, 1, "cases.ptxplus:", "frob")
	expect.Same(t, "output", "", result.Stdout)
}
