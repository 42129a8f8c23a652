package gpu

// Reads the files that describe GPUs.

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"cuobjdump_to_ptxplus/instlist"
)

// descriptionFormat is the version of those files.
const descriptionFormat = 1

// Description is what is published of a GPU. docs/gpus.md explains each key.
type Description struct {
	Format int
	Name   string
	Title  string
	Arch   string
	// PowerModel names the simulator's tested configuration whose power model is this GPU's, if there is one.
	PowerModel string `toml:"power_model"`
	// Validation is nil unless the GPU's cycles have been compared with hardware's.
	Validation *Validation
	// Sources has a citation for each key that a fact or an option gives as its source.
	Sources map[string]string
	Facts   Facts
	// Options are the simulator's own. They take the place of those that follow from the facts.
	Options map[string]Sourced[string]

	text string
}

// Validation is the result of comparing a GPU with hardware.
type Validation struct {
	ErrorPercent float64 `toml:"error_percent"`
	// On names what was measured, such as "81 kernels".
	On string
}

// Sourced is a value and the key of its source.
type Sourced[T any] struct {
	Value  T
	Source string
}

type number = Sourced[float64]

// Facts are a GPU's sizes, latencies and rates. Latencies count cycles of the multiprocessors, from an instruction's
// issue to that of one which uses its result. Those that are tagged as optional may be absent.
type Facts struct {
	Multiprocessors number `toml:"multiprocessors"`
	ClockMHz        number `toml:"clock_mhz"`
	LaunchCycles    number `toml:"launch_cycles"`
	BlocksInCycle   number `toml:"blocks_in_cycle,optional"`

	SharedLatency number `toml:"shared_latency"`
	L1Latency     number `toml:"l1_latency"`
	FetchLatency  number `toml:"fetch_latency,optional"`

	L2KiB          number `toml:"l2_kib"`
	L2Latency      number `toml:"l2_latency"`
	L2FarLatency   number `toml:"l2_far_latency,optional"`
	L2BytesInCycle number `toml:"l2_bytes_in_cycle"`
	L2FetchBytes   number `toml:"l2_fetch_bytes,optional"`
	AtomicCycles   number `toml:"atomic_cycles,optional"`

	DRAMLatency    number `toml:"dram_latency"`
	DRAMChannels   number `toml:"dram_channels"`
	DRAMBusBits    number `toml:"dram_bus_bits"`
	DRAMGBInSecond number `toml:"dram_gb_in_second"`
}

func parseDescription(text string) (*Description, error) {
	var version struct{ Format int }
	if _, err := toml.Decode(text, &version); err != nil {
		return nil, err
	}
	if version.Format == 0 {
		return nil, fmt.Errorf("lacks the line format = %d, with which a GPU's file starts", descriptionFormat)
	}
	if version.Format != descriptionFormat {
		return nil, fmt.Errorf("has format = %d, and this release reads format = %d", version.Format, descriptionFormat)
	}
	d := &Description{text: text}
	keys, err := toml.Decode(text, d)
	if err != nil {
		return nil, err
	}
	if unknown := keys.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("has the unknown key %s", unknown[0])
	}
	if arch, err := instlist.ParseArch(d.Arch); err != nil || !arch.Runnable() || arch < oldestDescribed {
		return nil, fmt.Errorf("arch must be an architecture from %s on, not %q", oldestDescribed, d.Arch)
	}
	if d.Name == "" {
		return nil, errors.New("has no name")
	}
	for _, name := range slices.Sorted(maps.Keys(d.Options)) {
		if err := d.checkSource(name, d.Options[name].Source); err != nil {
			return nil, err
		}
	}
	if err := d.checkFacts(); err != nil {
		return nil, err
	}
	return d, d.Facts.checkTogether()
}

func (d *Description) checkSource(key, source string) error {
	if d.Sources[source] == "" {
		return fmt.Errorf("%s needs a source that is listed under [sources], not %q", key, source)
	}
	return nil
}

func (d *Description) checkFacts() error {
	const largest = 1e7
	for field, value := range reflect.ValueOf(d.Facts).Fields() {
		key, isOptional := keyOf(field)
		fact := value.Interface().(number)
		if isOptional && fact == (number{}) {
			continue
		}
		if !(fact.Value >= 1 && fact.Value <= largest) {
			return fmt.Errorf("[facts] needs %s, with a value from 1 to %d", key, int(largest))
		}
		if err := d.checkSource(key, fact.Source); err != nil {
			return err
		}
	}
	return nil
}

func keyOf(field reflect.StructField) (key string, isOptional bool) {
	return strings.CutSuffix(field.Tag.Get("toml"), ",optional")
}

// Text is the file that the description was read from.
func (d *Description) Text() string { return d.text }

// Architecture is that of the machine code which the GPU runs.
func (d *Description) Architecture() instlist.Arch {
	// It was checked when the file was read.
	arch, _ := instlist.ParseArch(d.Arch)
	return arch
}
