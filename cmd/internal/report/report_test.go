package report

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// summarize reads stored launches. Their figures are round, so the tests' sums can be checked by eye.
func summarize(t *testing.T, mode Mode) *Summary {
	log, err := os.ReadFile("testdata/launches.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	summary := NewSummary("v1", Method{Mode: mode})
	for line := range strings.Lines(string(log)) {
		var launch Launch
		if err := json.Unmarshal([]byte(line), &launch); err != nil {
			t.Fatal(err)
		}
		summary.Add(Process{Number: 1, Arch: "sm_75", Configuration: "V100"}, launch)
	}
	return summary
}

// expectWords compares texts without their spacing.
func expectWords(t *testing.T, got, want string) {
	t.Helper()
	if fmt.Sprint(strings.Fields(got)) != fmt.Sprint(strings.Fields(want)) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTable(t *testing.T) {
	for mode, want := range map[Mode]string{
		SASS: `launches cycles of which launch SASS IPC L1 miss L2 miss kernel on V100
			2 4000 1000 6000 1.50 50.0% 12.5% copy<2>
			1  640  500  320 0.50     -     - copy<2> (cut short)`,
		PTX: `launches cycles of which launch PTX IPC L1 miss L2 miss kernel on V100
			2 4000 1000 4000 1.00 50.0% 12.5% copy<2>
			1  640  500  160 0.25     -     - copy<2> (cut short)`,
	} {
		var table strings.Builder
		summarize(t, mode).PrintKernels(&table)
		expectWords(t, table.String(), want)
	}
}

func TestJSON(t *testing.T) {
	summary := summarize(t, SASS)
	summary.Finish(0)
	var text strings.Builder
	var stats map[string]any
	if err := summary.Stats().WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(text.String()), &stats); err != nil {
		t.Fatal(err)
	}
	expectFields := func(object any, names, want string) {
		t.Helper()
		var got []any
		for name := range strings.FieldsSeq(names) {
			got = append(got, object.(map[string]any)[name])
		}
		expectWords(t, fmt.Sprintln(got...), want)
	}
	kernels, launches := stats["kernels"].([]any), stats["launches"].([]any)
	expectFields(stats, "mode arch line_instructions cut_short finished", "sass sm_75 8320 true false")
	expectFields(kernels[0], "name demangled launches cycles ipc", "_Z4copyILi2EEvPf void copy<2>(float*) 2 4000 1.5")
	expectFields(kernels[0], "sass_instructions ptxplus_instructions gpu_sim_insn", "6000 8000 4000")
	expectFields(kernels[1], "name demangled timing_distorted", "_Z4copyILi2EEvPf$1 void copy<2>(float*) false")
	expectFields(launches[0], "dram_reads dram_writes watts", "5 1 <nil>")
	expectFields(launches[1], "launch grid ipc watts slots module", "3 [4 1 1] 1 41.5 <nil> <nil>")
	expectFields(launches[2], "kernel cut_short", "_Z4copyILi2EEvPf$1 true")
}

func TestProfile(t *testing.T) {
	p := summarize(t, SASS).Profile()
	if err := p.CheckValid(); err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, sample := range p.Sample {
		fmt.Fprintf(&got, "\n%#x %s", uint32(sample.Location[0].Address), sample.Label["opcode"][0])
		for _, location := range sample.Location {
			for _, line := range location.Line {
				fmt.Fprintf(&got, " %s(%s:%d)", line.Function.Name, line.Function.Filename, line.Line)
			}
		}
		for i, value := range sample.Value {
			if value != 0 {
				fmt.Fprintf(&got, " %s=%d", p.SampleType[i].Type, value)
			}
		}
	}
	expectWords(t, got.String(), `
		0x10 LDG load(/src/load.h:3) copy<2>(/src/copy.cu:9)
			instructions=1000 latency=600 dram_traffic=192 l1_misses=10 stalls=7 stall_fetch=7
		0x20 BAR copy<2>(/src/copy.cu:10) instructions=5000 latency=300 stalls=82 stall_barrier=80 stall_unit=2
		0xb0 LDS helper(sass@0x00b0:0) copy<2>(:0) instructions=320 latency=100 bank_conflicts=31`)
}

func TestHotLines(t *testing.T) {
	var got strings.Builder
	summarize(t, SASS).PrintHotLines(&got)
	expectWords(t, got.String(), `latency hottest lines
		60.0% load.h:3 load
		30.0% copy.cu:10 copy<2>
		10.0% 0x00b0 LDS.U helper`)
}

func TestProgress(t *testing.T) {
	progress := Progress{Launch: 7, Kernel: "evil\x1b[2J", Blocks: 100, FinishedBlocks: 25, Cycles: 900, Seconds: 30}
	expectWords(t, progress.String(), "launch 7: 25 of 100 blocks, 900 cycles, about 1m30s left: evil?[2J")
}
