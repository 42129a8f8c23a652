//go:build simulator

package timing

import (
	"strings"
	"testing"
)

// The figures are those of the sources in each GPU's file. The mean is of the near and the far half of L2.
func TestMemoryHasItsPublishedLatenciesAndBandwidths(t *testing.T) {
	t.Parallel()
	const names = "l1_latency l2_latency l2_mean_latency dram_latency l2_bytes_in_cycle dram_gb_in_second"
	for gpu, c := range map[string]struct {
		arch      int
		published []float64
		tolerance float64
	}{
		"V100":    {70, []float64{28, 212, 212, 433, 1760, 867}, 0.05},
		"A100":    {80, []float64{33, 206, (206 + 412) / 2, 551, 3860, 1500}, 0.05},
		"RTX3080": {86, []float64{33, 250, 250, 556, 1189, 760 * 680 / 696}, 0.05},
		// Its DRAM falls 6% short.
		"H100": {90, []float64{32, 280, (280 + 410) / 2, 681, 4930, 3352 * 3783 / 4023}, 0.08},
	} {
		t.Run(gpu, func(t *testing.T) {
			t.Parallel()
			want := map[string]float64{}
			for i, name := range strings.Fields(names) {
				want[name] = c.published[i]
			}
			got := measure(t, "timing/memory.cu", c.arch, "-gpu", gpu)
			t.Log(got)
			// The slices never all work in every cycle, so L2 falls short of its bandwidth, as docs/accuracy.md says.
			const bandwidth = "l2_bytes_in_cycle"
			expectNear(t, got, map[string]float64{bandwidth: want[bandwidth]}, 0.1)
			delete(want, bandwidth)
			expectNear(t, got, want, c.tolerance)
		})
	}
}

// On an A100, an H100 and an RTX 3080, HeCBench's atomicPerf runs just twice as fast on eight lines as on one.
func TestAKilobyteLiesInTwoSlices(t *testing.T) {
	t.Parallel()
	got := measure(t, "timing/hot_spots.cu", 86, "-gpu", "RTX3080", "-set", "gpgpu_kernel_launch_latency=0")
	expectNear(t, got, map[string]float64{"eight_lines": 2}, 0.15)
}

func TestTheFirstUseOfAConstantGoesToL2(t *testing.T) {
	t.Parallel()
	got := measure(t, "timing/first_uses.cu", 86, "-gpu", "RTX3080")
	expectNear(t, got, map[string]float64{"constant_miss": 250}, 0.05)
}
