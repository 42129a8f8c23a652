package gpu

import (
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

func TestReadConfiguration(t *testing.T) {
	for text, want := range map[string]string{
		"-a 1 # -b 2\n\n-c\n  x:y":             "[a=1 c=x:y]",
		"\ufeff-a 1\r\n-b\t2\r\n":              "[a=1 b=2]",
		"-switch -a -1 -last":                  "[switch= a=-1 last=]",
		"-a \"x=1:\n   y=2\" -b \"z\" -c \"\"": "[a=x=1: y=2 b=z c=]",
		"-a 1 -config more/inner -c 3":         "[a=1 b=2 d=4 c=3]",
		"-smem_latency 5":                      "[gpgpu_smem_latency=5]",
		"-gpuwattch_xml_file x -a 1":           "[a=1 power_simulation_enabled=0]",
		"-ptx_opcode_latency_int 1,2,3,4,5":    "[ptx_opcode_latency_int=1,2,3,4,5,32]",
		"-ptx_opcode_latency_int 1,2,3,4,5,6":  "[ptx_opcode_latency_int=1,2,3,4,5,6]",
		"-ptx_opcode_latency_fp 1,2,3,4,5":     "[ptx_opcode_latency_fp=1,2,3,4,5]",
		"-a 1 2":                               `error: not "2"`,
		"-a \"x y":                             "error: -a has no closing quote",
		"-config absent":                       "error: absent",
		"-config gpgpusim.config":              "error: includes itself",
	} {
		directory := expect.DirectoryWith(t, ConfigName, text, "more/inner", "-b 2 -config last", "last", "-d 4")
		c, err := readConfiguration(directory)
		expect.Result(t, text, want, c.options, err)
	}
}

func TestParseOption(t *testing.T) {
	for text, want := range map[string]string{
		"a=1":                  "a=1",
		"-cache:l1=S:4,x=y z":  "cache:l1=S:4,x=y z",
		`a="x y"`:              "a=x y",
		"a":                    "error: NAME=VALUE",
		"a=":                   "error: NAME=VALUE",
		"gpgpu_ptx_sim_mode=1": "error: -functional",
	} {
		option, err := ParseOption(text)
		expect.Result(t, text, want, option, err)
	}
}

func TestPropertiesNameABadValue(t *testing.T) {
	for option, want := range map[Option]string{
		{"gpgpu_n_clusters", "7"}:                 "7",
		{"gpgpu_n_clusters", "0"}:                 "error: -gpgpu_n_clusters takes",
		{"gpgpu_clock_domains", "1:2:3"}:          "error: four clocks",
		{"gpgpu_shader_core_pipeline", "2048:16"}: "error: 32 threads",
		{"gpgpu_cache:dl2", "large"}:              "error: not large",
	} {
		configuration, err := Catalog{}.Default(75)
		if err != nil {
			t.Fatal(err)
		}
		properties, err := configuration.With([]Option{option}).Properties(75)
		expect.Result(t, option.String(), want, properties.Multiprocessors, err)
	}
}
