package instlist

import "maps"

// What the driver puts at the start of constant bank 0. The offsets are those that ptxas 12.8 reads for PTX's special
// registers and address conversions. The library knows these names.

var maxwellDriverWords = map[int]string{
	0x0: "shared_window_lo", 0x4: "local_window_lo",
	0x8: "ntid.x", 0xc: "ntid.y", 0x10: "ntid.z",
	0x14: "nctaid.x", 0x18: "nctaid.y", 0x1c: "nctaid.z",
	0x20: "stack_top", 0x28: "gridid", 0x2c: "zero",
	0x34: "grid_workspace_hi", 0x38: "grid_workspace_lo",
	0xd0: "bank3_lo", 0xd4: "bank3_hi",
	0xfc: "dynamic_smem_size", 0x100: "shared_window_hi", 0x104: "local_window_hi",
	// How often to try for two halves of the clock that belong together.
	0x10c: "unlimited",
}

// launchWords are the same from Volta to Hopper.
var launchWords = map[int]string{
	0x0: "ntid.x", 0x4: "ntid.y", 0x8: "ntid.z",
	0xc: "nctaid.x", 0x10: "nctaid.y", 0x14: "nctaid.z",
	0x18: "shared_window_lo", 0x1c: "shared_window_hi",
	0x20: "local_window_lo", 0x24: "local_window_hi",
	0x28: "stack_top", 0x2c: "dynamic_smem_size", 0x30: "gridid", 0x34: "zero",
	0x10c: "nsmid",
}

// The descriptor of global memory carries only cache hints, so zero serves for it.

var voltaDriverWords = union(launchWords, map[int]string{
	0x40: "bank0_lo", 0x44: "bank0_hi", 0x50: "bank3_lo", 0x54: "bank3_hi",
	0x8c: "grid_workspace_hi", 0x90: "grid_workspace_lo", 0x114: "bank0_size",
})

var ampereDriverWords = union(voltaDriverWords, map[int]string{
	0x114: "reserved_smem_size", 0x118: "zero", 0x11c: "zero", 0x124: "reserved_smem_offset", 0x12c: "bank0_size",
})

var hopperDriverWords = union(launchWords, map[int]string{
	0x44: "grid_workspace_hi", 0x48: "grid_workspace_lo", 0x6c: "reserved_smem_offset",
	0xd0: "bank3_lo", 0xd4: "bank3_hi", 0x198: "parameters_lo", 0x19c: "parameters_hi",
	0x114: "reserved_smem_size", 0x1a0: "bank0_end_lo", 0x1a4: "bank0_end_hi",
	0x208: "zero", 0x20c: "zero",
	// A cluster's sizes, their reciprocals, the grid's sizes in clusters, and the number of blocks in one.
	0x140: "is_explicit_cluster",
	0x144: "cluster_nctaid.x", 0x148: "cluster_nctaid.y", 0x14c: "cluster_nctaid.z",
	0x150: "per_cluster.x", 0x154: "per_cluster.y", 0x158: "per_cluster.z",
	0x15c: "nclusterid.x", 0x160: "nclusterid.y", 0x164: "nclusterid.z", 0x188: "cluster_nctarank",
})

var blackwellDriverWords = map[int]string{
	0x120: "bank3_lo", 0x124: "bank3_hi", 0x140: "gridid", 0x144: "zero", 0x16c: "reserved_smem_size",
	0x254: "grid_workspace_hi", 0x258: "grid_workspace_lo", 0x27c: "reserved_smem_offset",
	0x2ac: "dynamic_smem_size", 0x2d0: "nsmid",
	0x2f8: "local_window_lo", 0x2fc: "local_window_hi",
	0x348: "parameters_lo", 0x34c: "parameters_hi", 0x350: "bank0_end_lo", 0x354: "bank0_end_hi",
	0x358: "zero", 0x35c: "zero",
	0x360: "ntid.x", 0x364: "ntid.y", 0x368: "ntid.z",
	0x370: "nctaid.x", 0x374: "nctaid.y", 0x378: "nctaid.z",
	0x37c: "stack_top",
	// A cluster's words, in Hopper's order.
	0x36c: "is_explicit_cluster",
	0x2a0: "cluster_nctaid.x", 0x2a4: "cluster_nctaid.y", 0x2a8: "cluster_nctaid.z",
	0x2b0: "per_cluster.x", 0x2b4: "per_cluster.y", 0x2b8: "per_cluster.z",
	0x2c0: "nclusterid.x", 0x2c4: "nclusterid.y", 0x2c8: "nclusterid.z", 0x2cc: "cluster_nctarank",
}

// union prefers the words of b.
func union(a, b map[int]string) map[int]string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}
