package instlist

import "slices"

// Limits are what a multiprocessor of an architecture has, and how it hands that out. The figures are those of the CUDA
// programming guide and of the toolkit's cuda_occupancy.h.
type Limits struct {
	Threads, Blocks   int
	RegistersPerBlock int
	// RegisterParts is how many schedulers divide the register file among them.
	RegisterParts int
	// SharedKiB are the sizes that shared memory can have, the largest last.
	SharedKiB []int
	// UnifiedKiB is what L1 and shared memory have between them, or 0 if they are apart. If they are apart, a block
	// can have at most 48 KiB.
	UnifiedKiB int
	// SharedGranule is the number of bytes to which a block's shared memory is rounded up.
	SharedGranule int
	// ConcurrentKernels counts for the whole GPU.
	ConcurrentKernels int
	// SinglesPerDouble is the ratio of the two precisions' throughputs.
	SinglesPerDouble int
	// SyncDepthLimit tells that cudaLimitDevRuntimeSyncDepth exists.
	SyncDepthLimit bool
}

// Limits returns the limits of an architecture from sm_50 on.
func (a Arch) Limits() Limits {
	l := Limits{
		Threads: 2048, Blocks: 32, RegistersPerBlock: 64 << 10, RegisterParts: 4, SharedKiB: []int{64},
		SharedGranule: 256, ConcurrentKernels: 128, SinglesPerDouble: 32, SyncDepthLimit: a < 90,
	}
	switch a {
	case 50:
		l.ConcurrentKernels = 32
	case 52, 61:
		l.SharedKiB, l.ConcurrentKernels = []int{96}, 32
	case 53, 62:
		l.RegistersPerBlock, l.ConcurrentKernels = 32<<10, 16
	case 60:
		l.RegisterParts = 2
	case 70:
		l.SharedKiB, l.UnifiedKiB = []int{0, 8, 16, 32, 64, 96}, 128
	case 72:
		l.SharedKiB, l.UnifiedKiB, l.ConcurrentKernels = []int{0, 8, 16, 32, 64, 96}, 128, 16
	case 75:
		l.Threads, l.Blocks, l.SharedKiB, l.UnifiedKiB = 1024, 16, []int{32, 64}, 96
	case 80:
		l.SharedKiB, l.UnifiedKiB = carveOutsUpTo(164), 192
	case 86:
		l.Threads, l.Blocks, l.SharedKiB, l.UnifiedKiB = 1536, 16, carveOutsUpTo(100), 128
	case 87:
		l.Threads, l.Blocks, l.SharedKiB, l.UnifiedKiB = 1536, 16, carveOutsUpTo(164), 192
	case 90, 100:
		l.SharedKiB, l.UnifiedKiB = carveOutsUpTo(228), 256
	default: // 89 and 120
		l.Threads, l.Blocks, l.SharedKiB, l.UnifiedKiB = 1536, 24, carveOutsUpTo(100), 128
	}
	if a >= 80 {
		l.SharedGranule = 128
	}
	switch {
	case a.ForDataCentres():
		l.SinglesPerDouble = 2
	case a >= 86:
		l.SinglesPerDouble = 64
	}
	return l
}

func carveOutsUpTo(largest int) []int {
	all := []int{0, 8, 16, 32, 64, 100, 132, 164, 196, 228}
	return all[:slices.Index(all, largest)+1]
}
