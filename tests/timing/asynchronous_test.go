//go:build simulator

package timing

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/nvcc"
)

// The figures are those of Luo et al., arXiv:2501.12084.
func TestHoppersUnitsHaveTheirPublishedTimes(t *testing.T) {
	t.Parallel()
	got := printedFigures(t, nvcc.CompileSpecific(t, 90, "timing/asynchronous.cu"), "-gpu", "H100")
	t.Log(got)
	expectNear(t, got, map[string]float64{
		"wgmma_64_described": 32, "wgmma_32_described": 24, "wgmma_32_in_registers": 16,
		"copy_less_load": 170, "remote_latency": 180,
	}, 0.1)
}
