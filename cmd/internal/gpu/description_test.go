package gpu

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

const storedGPU = "testdata/format1.toml"

// shapeOf is what deviceQuery would print.
func shapeOf(t *testing.T, name string) string {
	configuration, err := Catalog{}.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := configuration.Properties(configuration.Arch())
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("sm_%d, %d multiprocessors, %d KiB of L2, %d bits at %d MHz",
		p.Arch, p.Multiprocessors, p.L2Bytes>>10, p.MemoryBusBits, (p.MemoryClockKHz+500)/1000)
}

func TestGPUsHaveTheShapesThatCUDAReports(t *testing.T) {
	for name, want := range map[string]string{
		"V100":    "sm_70, 80 multiprocessors, 6144 KiB of L2, 4096 bits at 877 MHz",
		"a100":    "sm_80, 108 multiprocessors, 40960 KiB of L2, 5120 bits at 1215 MHz",
		"RTX3080": "sm_86, 68 multiprocessors, 5120 KiB of L2, 320 bits at 9500 MHz",
		"RTX4090": "sm_89, 128 multiprocessors, 73728 KiB of L2, 384 bits at 10500 MHz",
		"H100":    "sm_90, 132 multiprocessors, 51200 KiB of L2, 5120 bits at 2619 MHz",
		storedGPU: "sm_86, 10 multiprocessors, 3072 KiB of L2, 96 bits at 8000 MHz",
	} {
		if got := shapeOf(t, name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAPrintedConfigurationIsTheSameGPU(t *testing.T) {
	for _, name := range append(namesOfGPUs(), storedGPU) {
		description, err := Describe(name)
		if err != nil {
			t.Fatal(err)
		}
		text, err := description.ConfigurationText()
		if err != nil {
			t.Fatal(err)
		}
		printed, printedErr := readConfiguration(expect.DirectoryWith(t, ConfigName, text))
		named, err := Catalog{}.Named(name)
		if err != nil || printedErr != nil {
			t.Fatal(err, printedErr)
		}
		for _, option := range named.options {
			if got, want := printed.value(option.Name), named.value(option.Name); got != want {
				t.Errorf("%s: -%s is %q, want %q", name, option.Name, got, want)
			}
		}
	}
}

func TestAGPUFileIsChecked(t *testing.T) {
	stored, err := os.ReadFile(storedGPU)
	if err != nil {
		t.Fatal(err)
	}
	for edit, want := range map[[2]string]string{
		{"format = 1", "format = 2"}:                   "format = 2",
		{"format = 1", ""}:                             "lacks the line format = 1",
		{"value = 64", "value = 16"}:                   "l2_fetch_bytes must be",
		{"l1_latency ", "l1_latence "}:                 "unknown key facts.l1_latence",
		{`30, source = "test"`, `30, source = "none"`}: "l1_latency needs a source",
		{"dram_latency ", "#"}:                         "needs dram_latency",
		{"value = 500", "value = 210"}:                 "too little time",
		{"value = 96", "value = 100"}:                  "dram_bus_bits",
		{"value = 10,", "value = 10.5,"}:               "multiprocessors",
		{"sm_86", "sm_61"}:                             "from sm_70 on",
		{"[facts]", "[facts"}:                          "line",
	} {
		if _, err := parseDescription(strings.Replace(string(stored), edit[0], edit[1], 1)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", edit[1], err, want)
		}
	}
	clean, _ := parseDescription(string(stored))
	saved, err := parseDescription("\ufeff" + strings.ReplaceAll(string(stored), "\n", " \r\n\r\n"))
	if err != nil || saved.Facts != clean.Facts || !maps.Equal(saved.Options, clean.Options) {
		t.Errorf("as another editor saves it: %v", err)
	}
}
