package gpu

// Our extra options, for what the simulator's cannot say of a GPU. They stand in a configuration like the others.

import (
	"fmt"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

const (
	extraPrefix           = "ptxplus_"
	blocksOption          = "ptxplus_blocks_in_cycle"
	fetchLatencyOption    = "ptxplus_fetch_latency"
	constantLatencyOption = "ptxplus_constant_latency"
	hashOption            = "ptxplus_hash_channels"
	farLatencyOption      = "ptxplus_l2_far_latency"
	uncachedLatencyOption = "ptxplus_uncached_latency"
	atomicLatencyOption   = "ptxplus_atomic_latency"
	fetchBytesOption      = "ptxplus_l2_fetch_bytes"
	repliesOption         = "ptxplus_replies_in_cycle"
)

func extraFields(extras *wire.Extras) map[string]*uint32 {
	return map[string]*uint32{
		blocksOption:          &extras.BlocksInCycle,
		fetchLatencyOption:    &extras.FetchLatency,
		constantLatencyOption: &extras.ConstantLatency,
		hashOption:            &extras.HashChannels,
		farLatencyOption:      &extras.FarLatency,
		uncachedLatencyOption: &extras.UncachedLatency,
		atomicLatencyOption:   &extras.AtomicLatency,
		fetchBytesOption:      &extras.FetchBytes,
		repliesOption:         &extras.RepliesInCycle,
		"ptxplus_every_cycle": &extras.EveryCycle,
	}
}

func isExtraOption(name string) bool { return strings.HasPrefix(name, extraPrefix) }

// Extras reads those options. One that is absent is 0, which leaves the simulator as it is.
func (c *Configuration) Extras() (extras wire.Extras, err error) {
	const largest = 10000
	fields := extraFields(&extras)
	for _, option := range c.options {
		if !isExtraOption(option.Name) {
			continue
		}
		field, isKnown := fields[option.Name]
		if !isKnown {
			return extras, fmt.Errorf("there is no option -%s", option.Name)
		}
		value, valid := parseInteger(option.Value)
		if !valid || value < 0 || value > largest {
			return extras, fmt.Errorf("-%s takes %s, not %s", option.Name, wholeNumber(0, largest), option.Value)
		}
		*field = uint32(value)
	}
	if !isFetchSize(float64(extras.FetchBytes)) {
		return extras, fmt.Errorf("-%s takes 32, 64 or 128, not %d", fetchBytesOption, extras.FetchBytes)
	}
	return extras, nil
}

// isFetchSize reports whether L2 can read that many bytes for a miss. 0 means that the size is not given.
func isFetchSize(bytes float64) bool {
	return bytes == 0 || bytes == sectorBytes || bytes == 2*sectorBytes || bytes == lineBytes
}
