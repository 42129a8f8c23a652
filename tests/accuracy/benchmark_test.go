//go:build simulator

package accuracy

import (
	"encoding/csv"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// BenchmarkAccuracy runs the commands of docs/accuracy.csv in the directory that PTXPLUS_PROGRAMS names, and reports
// each one's error, processor time and memory. With -update it stores the figures.
func BenchmarkAccuracy(b *testing.B) {
	nvcc.Need(b)
	programs := cli.Setting(b, "PTXPLUS_PROGRAMS", "a directory with the programs of docs/accuracy.csv")
	for i, row := range readTable(accuracyData).rows {
		modes := []string{"sass"}
		if row["group"] == "programs" {
			modes = append(modes, "ptx")
		}
		for _, mode := range modes {
			b.Run(row["group"]+"/"+row["name"]+"/"+mode, func(b *testing.B) {
				for b.Loop() {
					row[mode] = simulatedFigure(b, programs, row, mode)
				}
				b.ReportMetric(row.percentError(mode), "%error")
				if *expect.Update {
					table := readTable(accuracyData)
					table.rows[i][mode] = row[mode]
					table.store()
				}
			})
		}
	}
}

// simulatedFigure is a program's total cycles, or the number that a microbenchmark prints for one multiprocessor.
func simulatedFigure(b *testing.B, programs string, row row, mode string) string {
	directory := b.TempDir()
	command := exec.Command(cli.Binary(), "run", "-stats", directory+"/stats")
	if mode == "ptx" {
		command.Args = append(command.Args, "-ptx", "-config", "SM7_QV100")
	} else {
		command.Args = append(command.Args, "-gpu", "V100")
	}
	if row["figure"] != "" {
		command.Args = append(command.Args, "-set", "gpgpu_n_clusters=1")
	}
	command.Args = append(command.Args, strings.Fields("./"+row["command"])...)
	command.Dir = programs
	result := cli.Finish(command)
	state := command.ProcessState
	b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), "processor-s")
	b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024, "MiB")

	if row["figure"] != "" {
		// Several of the microbenchmarks end with status 1 when all is well.
		printed := regexp.MustCompile(row["figure"] + `\s*=\s*([\d.]+)`).FindStringSubmatch(result.Stdout)
		if printed == nil {
			b.Fatal(result.Stdout, result.Stderr)
		}
		return strconv.FormatFloat(must.Get(strconv.ParseFloat(printed[1], 64)), 'f', 2, 64)
	}
	result.Succeeded(b)
	var cycles int64
	for _, kernel := range running.ReadFigures(directory).Kernels {
		cycles += kernel.Cycles
	}
	return strconv.FormatInt(cycles, 10)
}

func (t table) store() {
	records := [][]string{t.columns}
	for _, row := range t.rows {
		var record []string
		for _, column := range t.columns {
			record = append(record, row[column])
		}
		records = append(records, record)
	}
	var text strings.Builder
	must.Do(csv.NewWriter(&text).WriteAll(records))
	files.Write(accuracyData, text.String())
}
