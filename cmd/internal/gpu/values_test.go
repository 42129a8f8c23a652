package gpu

import (
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

func TestNumbersThatTheSimulatorWouldMisreadAreRefused(t *testing.T) {
	known := []wire.KnownOption{{Name: "gpgpu_n_clusters", Type: wire.ValueTypeUnsignedWord, Initial: "10"}}
	for value, isRight := range map[string]bool{
		"100": true, "0x10": true, "1e3": false, "0100": false, "0": false, "-1": false, "4294967296": false, "": false,
	} {
		configuration := Configuration{options: []Option{{"gpgpu_n_clusters", value}}}
		if _, _, err := configuration.ForSimulator(known); (err == nil) != isRight {
			t.Errorf("%q gives %v", value, err)
		}
	}
}

func TestTheOtherSizesFollowSharedMemorys(t *testing.T) {
	volta := Configuration{options: []Option{
		{"gpgpu_shmem_size", "98304"}, {"gpgpu_shmem_sizeDefault", "98304"}, {"gpgpu_adaptive_cache_config", "1"},
		{"gpgpu_shmem_option", "0,8,16,32,64,96"}, {"gpgpu_unified_l1d_size", "128"},
	}}
	settled := volta.Settled([]Option{{"gpgpu_shmem_size", "49152"}})
	if settled.value("gpgpu_shmem_sizeDefault") != "49152" || settled.value("gpgpu_shmem_option") != "0,8,16,32,48" {
		t.Error(settled.options)
	}
}

func TestAnIgnoredOptionIsNamed(t *testing.T) {
	typed := []Option{{"ptx_opcode_latency_fp", "9,9,9,9,9"}, {"gpgpu_n_clusters", "2"}}
	notices := (&Configuration{}).Notices(typed, gpgpusim.ControlBits)
	if len(notices) != 1 || !strings.HasPrefix(notices[0], "-ptx_opcode_latency_fp has no effect") {
		t.Error(notices)
	}
	if notices := (&Configuration{}).Notices(typed, gpgpusim.MachineCode); len(notices) != 0 {
		t.Errorf("with -scoreboard: %v", notices)
	}
}
