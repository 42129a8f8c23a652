package report

import (
	"encoding/json"
	"maps"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// Timing is the figures that only the simulator gives. A functional run has none, rather than zeros.
type Timing struct {
	// Cycles include LaunchLatency.
	Cycles        int64   `json:"cycles"`
	LaunchLatency int64   `json:"launch_latency"`
	Microseconds  float64 `json:"microseconds"`
	// Estimated tells that -sample has not timed all of it. Interval should then hold what timing it all would give.
	Estimated bool      `json:"estimated"`
	Interval  *[2]int64 `json:"cycles_interval,omitempty"`
	// Simulated is the simulator's gpu_sim_insn, which leaves out threads that fail a guard.
	Simulated int64 `json:"gpu_sim_insn"`
	wire.Traffic
	IPC       float64 `json:"ipc"`
	Distorted bool    `json:"timing_distorted"`
	Stalls    Stalls  `json:"stalls"`
	// Counters are those that the user's code in the simulator has given to ptxplus_count.
	Counters map[string]float64 `json:"counters,omitempty"`
}

// Stalls are cycles, summed over warps, by wire.Stall. In JSON they have names.
type Stalls [wire.StallReasons]int64

// StallNames are in the order of wire.Stall.
var StallNames = [wire.StallReasons]string{"barrier", "fence", "memory", "dependency", "fetch", "unit", "not_selected"}

// MarshalJSON writes an object.
func (s Stalls) MarshalJSON() ([]byte, error) {
	byName := map[string]int64{}
	for reason, cycles := range s {
		byName[StallNames[reason]] = cycles
	}
	return json.Marshal(byName)
}

// UnmarshalJSON reads that object.
func (s *Stalls) UnmarshalJSON(text []byte) error {
	var byName map[string]int64
	err := json.Unmarshal(text, &byName)
	for reason, name := range StallNames {
		s[reason] = byName[name]
	}
	return err
}

func (t *Timing) interval() [2]int64 {
	if t.Interval == nil {
		return [2]int64{t.Cycles, t.Cycles}
	}
	return *t.Interval
}

// plus gives the totals of two, without their IPC. The first may be nil.
func (t *Timing) plus(other Timing) *Timing {
	if t == nil {
		return &other
	}
	if t.Estimated || other.Estimated {
		// Estimates that rest on one measurement err together, so their margins add up.
		a, b := t.interval(), other.interval()
		other.Estimated, other.Interval = true, &[2]int64{a[0] + b[0], a[1] + b[1]}
	}
	other.Cycles += t.Cycles
	other.LaunchLatency += t.LaunchLatency
	other.Microseconds += t.Microseconds
	other.Simulated += t.Simulated
	other.L1Accesses += t.L1Accesses
	other.L1Misses += t.L1Misses
	other.L2Accesses += t.L2Accesses
	other.L2Misses += t.L2Misses
	other.DRAMReads += t.DRAMReads
	other.DRAMWrites += t.DRAMWrites
	other.DRAMBytes += t.DRAMBytes
	other.Distorted = other.Distorted || t.Distorted
	for reason, cycles := range t.Stalls {
		other.Stalls[reason] += cycles
	}
	counters := map[string]float64{}
	maps.Copy(counters, other.Counters)
	for name, value := range t.Counters {
		counters[name] += value
	}
	other.Counters = counters
	return &other
}
