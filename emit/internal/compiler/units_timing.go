package compiler

import (
	"maps"

	"cuobjdump_to_ptxplus/instlist"
)

// unitTiming is how a unit takes time. docs/timing.md gives the source of each figure.
type unitTiming struct {
	pipe pipe
	work work
	// latency is the cycles from issue until the instruction lowers its counter. The SASS's own stall counts cover
	// instructions that raise none. Memory may take longer.
	latency int
	// interval is the cycles for which an instruction occupies its pipe.
	interval int
	// repeat, unless 0, is the interval between instructions that only one half of the pipe can execute.
	repeat int
	// ignoresCounters says that the latency is fixed on this GPU, although the compiler sets a counter as well.
	ignoresCounters bool
}

// pipe is where an instruction executes.
type pipe string

const (
	// The simulator has these, as many of each as its configuration says.
	intPipe    pipe = "int"
	fp32Pipe   pipe = "fp32"
	fp64Pipe   pipe = "fp64"
	sfuPipe    pipe = "sfu"
	tensorPipe pipe = "tensor"
	memoryPipe pipe = "memory"
	// Each scheduler has one of these.
	uniformPipe pipe = "uniform"
	branchPipe  pipe = "branch"
	// A multiprocessor has one of these.
	barrierPipe    pipe = "barrier"
	shufflePipe    pipe = "shuffle"
	sharedFP64Pipe pipe = "shared_fp64"
)

// work is the class of an instruction in the simulator's power model and in its -ptx_opcode options.
type work string

const (
	otherWork   work = "other"
	intWork     work = "int"
	imadWork    work = "imad"
	ffmaWork    work = "ffma"
	dfmaWork    work = "dfma"
	sfuWork     work = "sfu"
	tensorWork  work = "tensor"
	textureWork work = "texture"
)

func timing(p pipe, w work, latency, interval int) unitTiming {
	return unitTiming{pipe: p, work: w, latency: latency, interval: interval}
}

func fixedTiming(p pipe, w work, latency, interval int) unitTiming {
	return unitTiming{pipe: p, work: w, latency: latency, interval: interval, ignoresCounters: true}
}

const (
	// slowDoubleLatency is that of the few FP64 lanes that the schedulers of a graphics GPU share.
	slowDoubleLatency = 48
	sfuLatency        = 14
	shuffleLatency    = 25
	barrierLatency    = 23
	// A bulk copy takes 170 cycles longer than a load, of which the instructions of its barrier take 20.
	bulkCopyLatency     = 150
	remoteSharedLatency = 180
)

func unitTimings(arch instlist.Arch) map[unit]unitTiming {
	timings := map[unit]unitTiming{
		branchUnit:          timing(branchPipe, otherWork, 2, 1),
		specialRegisterUnit: timing(shufflePipe, otherWork, shuffleLatency, 1),
		crossLaneUnit:       timing(shufflePipe, intWork, shuffleLatency, 1),
		sharedMemoryUnit:    timing(memoryPipe, otherWork, 1, 1),
		constantUnit:        timing(memoryPipe, otherWork, shuffleLatency, 1),
		textureUnit:         timing(memoryPipe, textureWork, 82, 1),
	}
	if arch <= pascal {
		maps.Copy(timings, maxwellTimings(arch))
	} else {
		maps.Copy(timings, voltaTimings(arch))
		maps.Copy(timings, tensorTimings(arch))
	}
	return timings
}

// maxwellTimings are for schedulers with 32 lanes.
func maxwellTimings(arch instlist.Arch) map[unit]unitTiming {
	timings := map[unit]unitTiming{
		integerUnit:         timing(intPipe, intWork, 6, 1),
		multiplyUnit:        timing(fp32Pipe, imadWork, 6, 1),
		wideMultiplyUnit:    timing(fp32Pipe, imadWork, 6, 1),
		floatUnit:           timing(fp32Pipe, ffmaWork, 6, 1),
		halfUnit:            fixedTiming(fp32Pipe, ffmaWork, 6, 1),
		doubleUnit:          timing(sharedFP64Pipe, dfmaWork, slowDoubleLatency, 8),
		bitCountUnit:        timing(sfuPipe, intWork, sfuLatency, 4),
		specialFunctionUnit: timing(sfuPipe, sfuWork, sfuLatency, 4),
		conversionUnit:      timing(sfuPipe, sfuWork, sfuLatency, 4),
		wideConversionUnit:  timing(sharedFP64Pipe, dfmaWork, slowDoubleLatency, 8),
		memoryUnit:          timing(memoryPipe, otherWork, 1, 1),
		barrierUnit:         timing(barrierPipe, otherWork, barrierLatency, 1),
		arriveUnit:          timing(barrierPipe, otherWork, 1, 1),
	}
	switch arch {
	case 60:
		timings[doubleUnit] = fixedTiming(fp64Pipe, dfmaWork, 8, 2)
		timings[wideConversionUnit] = timings[conversionUnit]
	case 61:
		timings[halfUnit] = timing(sharedFP64Pipe, ffmaWork, slowDoubleLatency, 32)
	}
	return timings
}

// voltaTimings are for schedulers whose pipes have 16 lanes.
func voltaTimings(arch instlist.Arch) map[unit]unitTiming {
	timings := map[unit]unitTiming{
		integerUnit:         timing(intPipe, intWork, 4, 2),
		multiplyUnit:        timing(fp32Pipe, imadWork, 5, 2),
		wideMultiplyUnit:    timing(fp32Pipe, imadWork, 5, 4),
		floatUnit:           timing(fp32Pipe, ffmaWork, 4, 2),
		halfUnit:            fixedTiming(tensorPipe, ffmaWork, 6, 2),
		doubleUnit:          timing(sharedFP64Pipe, dfmaWork, slowDoubleLatency, 16),
		bitCountUnit:        timing(sfuPipe, intWork, sfuLatency, 8),
		specialFunctionUnit: timing(sfuPipe, sfuWork, sfuLatency, 8),
		conversionUnit:      timing(sfuPipe, sfuWork, sfuLatency, 8),
		wideConversionUnit:  timing(sharedFP64Pipe, dfmaWork, slowDoubleLatency, 16),
		memoryUnit:          timing(memoryPipe, otherWork, 1, 2),
		uniformUnit:         timing(uniformPipe, intWork, 4, 2),
		barrierUnit:         timing(barrierPipe, otherWork, barrierLatency, 2),
		arriveUnit:          timing(barrierPipe, otherWork, 1, 2),
	}
	if arch >= 86 {
		// There are two FP32 pipes, and only one of them multiplies integers.
		timings[floatUnit] = timing(fp32Pipe, ffmaWork, 4, 1)
		timings[multiplyUnit] = unitTiming{pipe: fp32Pipe, work: imadWork, latency: 5, interval: 1, repeat: 2}
		timings[wideMultiplyUnit] = unitTiming{pipe: fp32Pipe, work: imadWork, latency: 5, interval: 2, repeat: 4}
		timings[halfUnit] = fixedTiming(fp32Pipe, ffmaWork, 6, 2)
	}
	if arch.ForDataCentres() {
		timings[doubleUnit] = fixedTiming(fp64Pipe, dfmaWork, 8, 4)
		timings[wideConversionUnit] = timings[conversionUnit]
	} else {
		timings[sharedMemoryUnit] = timings[memoryUnit]
	}
	if arch >= hopper {
		timings[bulkCopyUnit] = timing(uniformPipe, otherWork, bulkCopyLatency, 2)
		timings[remoteSharedUnit] = timing(memoryPipe, otherWork, remoteSharedLatency, 1)
	}
	switch arch {
	case 75:
		timings[crossLaneUnit] = timing(shufflePipe, intWork, shuffleLatency, 2)
	case 80:
		timings[halfUnit] = fixedTiming(tensorPipe, ffmaWork, 6, 1)
	case 90, 100:
		timings[halfUnit] = fixedTiming(fp32Pipe, ffmaWork, 6, 1)
		timings[doubleUnit] = fixedTiming(fp64Pipe, dfmaWork, 8, 2)
	}
	return timings
}

// halvesFloatSums reports whether tensor cores sum floats at half the rate of halves. Those of a GeForce do, and the
// default configurations of these architectures are GeForces.
func halvesFloatSums(arch instlist.Arch) bool {
	return arch == 75 || arch == 86 || arch == 89 || arch == 120
}

func tensorTimings(arch instlist.Arch) map[unit]unitTiming {
	// From tensor256Unit to tensor4096Unit.
	intervals := [...]int{2, 4, 8, 16, 32}
	switch arch {
	case 80:
		intervals = [...]int{4, 4, 4, 8, 16}
	case 90:
		intervals = [...]int{4, 4, 4, 6, 12}
	case 100:
		intervals = [...]int{8, 8, 8, 8, 16}
	case 120:
		intervals = [...]int{16, 16, 16, 16, 32}
	}
	// The stall counts cover a result's latency, so this only keeps the pipe busy for the power model.
	const drain = 8
	timings := map[unit]unitTiming{}
	for i, interval := range intervals {
		timings[tensor256Unit+unit(i)] = fixedTiming(tensorPipe, tensorWork, interval+drain, interval)
	}
	if arch == hopper {
		const latency, passCycles = 32, 4
		timings[warpgroupUnit] = fixedTiming(tensorPipe, tensorWork, latency, passCycles)
	}
	switch {
	case arch < 80:
	case arch.ForDataCentres():
		for i, interval := range []int{16, 32, 64} {
			timings[doubleTensor4Unit+unit(i)] = timing(tensorPipe, tensorWork, interval+drain, interval)
		}
	default:
		// Two lanes do the 256 multiply-adds of an 8x8x4 product.
		for i, interval := range []int{128, 512, 1024} {
			timings[doubleTensor4Unit+unit(i)] = timing(sharedFP64Pipe, dfmaWork, interval+slowDoubleLatency, interval)
		}
	}
	return timings
}
