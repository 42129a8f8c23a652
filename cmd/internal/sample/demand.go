// Package sample decides which launches to time and how far, and estimates the figures of the rest.
//
// Every launch has run without timing before we hear of it, so we know what it asks of the GPU. A launch that asks much
// the same as one of its kernel that has been timed is estimated from that. Any other is replayed on the timing model
// until its rate is steady, and the remainder is estimated from that rate.
package sample

import (
	"math"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

const (
	lanes       = 32
	sectorBytes = 32
	schedulers  = 4
	// cyclesOfLoneWarp is about what an instruction takes in a warp that has no others to hide its latencies.
	cyclesOfLoneWarp = 8
)

// The resources of a GPU that a launch can be bound by.
const (
	issueSlots = iota
	threadLanes
	l1Requests
	l2Sectors
	dramSectors
	warpLatency
	resources
)

// demand is roughly how many cycles some work would keep each resource busy. No estimate takes these as its cycles.
// They only say how alike two pieces of work are, and scale what was measured of one to the other.
type demand [resources]float64

func (d demand) total() (cycles float64) {
	for _, part := range d {
		cycles += part
	}
	return cycles
}

// distance is the share of two demands in which they differ, from 0 to 2.
func distance(a, b demand) (share float64) {
	for i := range a {
		share += math.Abs(a[i] - b[i])
	}
	return 2 * share / (a.total() + b.total())
}

// mixDistance is distance for two demands as if they were of one size.
func mixDistance(a, b demand) float64 {
	factor := a.total() / b.total()
	for i := range b {
		b[i] *= factor
	}
	return distance(a, b)
}

// launch is a profile on a GPU.
type launch struct {
	*wire.LaunchProfile
	gpu *wire.Properties
}

func volume(shape [3]int64) float64 { return float64(shape[0] * shape[1] * shape[2]) }

func (l launch) instructions() float64 { return float64(l.Figures.WarpInstructions) }
func (l launch) blocks() float64       { return volume(l.Figures.Grid) }
func (l launch) warpsInBlock() float64 { return math.Ceil(volume(l.Figures.Block) / lanes) }
func (l launch) meanWarp() float64     { return l.instructions() / (l.blocks() * l.warpsInBlock()) }

// usedMultiprocessors are those that get a block.
func (l launch) usedMultiprocessors() float64 { return min(l.blocks(), float64(l.gpu.Multiprocessors)) }

// residentWarps are those that the GPU holds at once, which make one wave.
func (l launch) residentWarps() float64 {
	return min(l.blocks(), float64(l.gpu.Multiprocessors*l.BlocksPerMultiprocessor)) * l.warpsInBlock()
}

func (l launch) waves() float64 { return l.blocks() * l.warpsInBlock() / l.residentWarps() }

// busiestShare is that of the blocks which the multiprocessor with the most of them gets.
func (l launch) busiestShare() float64 {
	return math.Ceil(l.blocks()/float64(l.gpu.Multiprocessors)) / l.blocks()
}

// between is the demand of the launch from one count of its warp instructions to another.
func (l launch) between(from, to float64) demand {
	var requests, sectors, coldSectors float64
	length := l.instructions() / float64(len(l.Stretches))
	for i, stretch := range l.Stretches {
		inside := max(0, min(to, float64(i+1)*length)-max(from, float64(i)*length)) / length
		requests += inside * float64(stretch.Requests)
		sectors += inside * float64(stretch.Sectors)
		coldSectors += inside * float64(stretch.ColdSectors)
	}
	instructions, share := to-from, l.busiestShare()
	activeLanes := float64(l.Figures.SASSInstructions) / l.instructions() / lanes
	// The bus moves data twice in each of its cycles.
	dramBytesInCycle := 2 * float64(l.gpu.MemoryClockKHz) * float64(l.gpu.MemoryBusBits) / 8 / float64(l.gpu.ClockKHz)
	return demand{
		issueSlots:  instructions * share / schedulers,
		threadLanes: instructions * activeLanes * share / schedulers,
		l1Requests:  requests * share,
		l2Sectors:   sectors * share,
		dramSectors: coldSectors * sectorBytes / dramBytesInCycle,
		warpLatency: instructions / l.residentWarps() * cyclesOfLoneWarp,
	}
}

func (l launch) demand() demand {
	whole := l.between(0, l.instructions())
	whole[warpLatency] += (float64(l.LongestWarp) - l.meanWarp()) * cyclesOfLoneWarp
	return whole
}

// idleTail is the most instructions that the GPU could have executed, and did not, while the launch drains. Its last
// wave may be partly empty, its multiprocessors may have unequal shares, and its longest warp may start last.
func (l launch) idleTail() (lastWave, longestWarp float64) {
	byWaves := (math.Ceil(l.waves())/l.waves() - 1) * l.instructions()
	byShares := (l.busiestShare()*l.usedMultiprocessors() - 1) * l.instructions()
	return max(byWaves, byShares), (float64(l.LongestWarp) - l.meanWarp()) * l.residentWarps()
}
