package decode

import (
	"math"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// driverValues gives the meaning of each name that a .driver line may have.
func (m *Module) driverValues() map[string]wire.DriverWord {
	// Cooperative groups' scratch space. The compiler may keep words of its own before it.
	const scratchOffset = 0x100
	values := map[string]wire.DriverWord{
		"zero":                 {},
		"one":                  {Addend: 1},
		"one.f32":              {Addend: uint64(math.Float32bits(1))},
		"unlimited":            {Addend: math.MaxUint64},
		"reserved_smem_size":   {Addend: uint64(m.ReservedShared)},
		"shared_window":        {Addend: m.SharedWindow},
		"local_window":         {Addend: m.LocalWindow},
		"ntid.x":               {Value: wire.DriverValueBlockX},
		"ntid.y":               {Value: wire.DriverValueBlockY},
		"ntid.z":               {Value: wire.DriverValueBlockZ},
		"nctaid.x":             {Value: wire.DriverValueGridX},
		"nctaid.y":             {Value: wire.DriverValueGridY},
		"nctaid.z":             {Value: wire.DriverValueGridZ},
		"gridid":               {Value: wire.DriverValueLaunch},
		"nsmid":                {Value: wire.DriverValueMultiprocessors},
		"stack_top":            {Value: wire.DriverValueStackBytes},
		"dynamic_smem_size":    {Value: wire.DriverValueDynamicShared},
		"reserved_smem_offset": {Value: wire.DriverValueReservedSharedStart, Addend: scratchOffset},
		"grid_workspace":       {Value: wire.DriverValueGridWorkspace},
		"bank0":                {Value: wire.DriverValueBank0},
		"bank0_size":           {Value: wire.DriverValueBank0Size},
		"bank0_end":            {Value: wire.DriverValueBank0End},
		"bank3":                {Value: wire.DriverValueBank3},
		"parameters":           {Value: wire.DriverValueParameters},
		"is_explicit_cluster":  {Value: wire.DriverValueIsExplicitCluster},
		"cluster_nctarank":     {Value: wire.DriverValueClusterBlocks},
	}
	for axis, suffix := range []string{".x", ".y", ".z"} {
		values["cluster_nctaid"+suffix] = wire.DriverWord{Value: wire.DriverValueCluster, Axis: uint8(axis)}
		values["per_cluster"+suffix] = wire.DriverWord{Value: wire.DriverValuePerCluster, Axis: uint8(axis)}
		values["nclusterid"+suffix] = wire.DriverWord{Value: wire.DriverValueClusters, Axis: uint8(axis)}
	}
	return values
}

// driverWords resolves the .driver lines. The halves of a value are NAME_lo and NAME_hi.
func (m *Module) driverWords() []wire.DriverWord {
	values := m.driverValues()
	var words []wire.DriverWord
	for _, declared := range m.DriverWords {
		name, isHigh := strings.CutSuffix(declared.Name, "_hi")
		word, found := values[strings.TrimSuffix(name, "_lo")]
		if !found {
			failf(declared.Pos, "unknown word of the driver's")
		}
		word.Offset = declared.Offset
		if isHigh {
			word.Shift = 32
		}
		words = append(words, word)
	}
	return words
}
