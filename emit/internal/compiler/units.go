package compiler

import (
	"fmt"
	"math/bits"
	"slices"
)

// unit is a class of instructions with a pipe and a latency, as .unit declares it.
type unit uint8

const (
	integerUnit unit = iota + 1
	// multiplyUnit runs IMAD and its relatives, and wideMultiplyUnit those that make the product's upper half.
	multiplyUnit
	wideMultiplyUnit
	// bitCountUnit runs POPC, FLO and BREV.
	bitCountUnit
	floatUnit
	halfUnit
	doubleUnit
	specialFunctionUnit
	conversionUnit
	// wideConversionUnit converts from or to 64 bits.
	wideConversionUnit
	uniformUnit
	branchUnit
	// barrierUnit runs a BAR that waits, and arriveUnit one that does not.
	barrierUnit
	arriveUnit
	// specialRegisterUnit runs S2R.
	specialRegisterUnit
	// crossLaneUnit runs shuffles and the other exchanges between lanes.
	crossLaneUnit
	// memoryUnit reaches a cache, or may; sharedMemoryUnit does not.
	memoryUnit
	sharedMemoryUnit
	constantUnit
	textureUnit
	// bulkCopyUnit's latency is what the copy engine adds to that of memory.
	bulkCopyUnit
	// remoteSharedUnit only states the latency of another block's shared memory. No instruction has it.
	remoteSharedUnit
	// warpgroupUnit's interval is for 8 columns.
	warpgroupUnit

	// Matrix products, by how many half-precision multiply-adds would take as long. Each is twice the one before.
	tensor256Unit
	tensor512Unit
	tensor1024Unit
	tensor2048Unit
	tensor4096Unit
	// Products of doubles, by their depth.
	doubleTensor4Unit
	doubleTensor8Unit
	doubleTensor16Unit

	// tensorUnit is only for rows. An instruction gets one of those above.
	tensorUnit
)

var unitNames = [...]string{
	integerUnit: "integer", multiplyUnit: "multiply", wideMultiplyUnit: "wide_multiply", bitCountUnit: "bit_count",
	floatUnit: "float", halfUnit: "half", doubleUnit: "double", specialFunctionUnit: "special_function",
	conversionUnit: "conversion", wideConversionUnit: "wide_conversion", uniformUnit: "uniform", branchUnit: "branch",
	barrierUnit: "barrier", arriveUnit: "arrive", specialRegisterUnit: "special_register", crossLaneUnit: "cross_lane",
	memoryUnit: "memory", sharedMemoryUnit: "shared_memory", constantUnit: "constant", textureUnit: "texture",
	tensor256Unit: "tensor_256", tensor512Unit: "tensor_512", tensor1024Unit: "tensor_1024",
	tensor2048Unit: "tensor_2048", tensor4096Unit: "tensor_4096",
	doubleTensor4Unit: "double_tensor_4", doubleTensor8Unit: "double_tensor_8", doubleTensor16Unit: "double_tensor_16",
	bulkCopyUnit: "bulk_copy", remoteSharedUnit: "remote_shared", warpgroupUnit: "warpgroup", tensorUnit: "tensor",
}

func (u unit) String() string { return unitNames[u] }

// instructionUnit refines the row's unit. One row serves an opcode and its twin on the uniform datapath, and operands
// of every size.
func (c *context) instructionUnit() unit {
	switch {
	case c.in.Op[0] == 'U' && c.rule.unit != bulkCopyUnit:
		return uniformUnit
	case c.rule.unit == tensorUnit:
		return c.matrixUnit()
	case slices.Contains([]string{"LDS", "STS", "ATOMS", "LDSM", "STSM"}, c.in.Op):
		return sharedMemoryUnit
	case c.rule.unit == barrierUnit && c.has("ARV"):
		return arriveUnit
	case c.rule.unit == conversionUnit && (c.widthOf("to") == 2 || c.widthOf("from") == 2):
		return wideConversionUnit
	}
	return c.rule.unit
}

// matrixUnit goes by the size of the left factor, since a tensor core takes the same time for a register of any type.
func (c *context) matrixUnit() unit {
	if c.in.Op == "DMMA" {
		_, depth := c.matrixShape()
		return doubleTensor4Unit + doublings(depth/4)
	}
	sumsFloats := c.mod("sum") == "F32"
	chosen := tensor512Unit
	switch {
	case c.mod("step") == "":
		chosen += doublings(leftWidth(c))
	case sumsFloats:
		// Four steps make the product, where two do for halves.
		chosen = tensor256Unit
	}
	if sumsFloats && halvesFloatSums(c.arch) {
		chosen++
	}
	return chosen
}

// doublings is the logarithm of a power of two.
func doublings(n int) unit { return unit(bits.Len(uint(n)) - 1) }

// appendUnits declares the units of the module's architecture.
func (m *Module) appendUnits(out []byte) []byte {
	timings := unitTimings(m.arch)
	for u := integerUnit; u < tensorUnit; u++ {
		t, found := timings[u]
		if !found {
			continue
		}
		out = fmt.Appendf(out, ".unit %s pipe=%s work=%s latency=%d interval=%d", u, t.pipe, t.work, t.latency,
			t.interval)
		if t.repeat != 0 {
			out = fmt.Appendf(out, " repeat=%d", t.repeat)
		}
		out = append(appendIf(out, t.ignoresCounters, " counters=ignored"), '\n')
	}
	return out
}
