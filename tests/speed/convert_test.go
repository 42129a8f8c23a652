package speed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/parser/dump"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/corpus"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// Each benchmark takes turns between two things and reports the ratio of their times.

// usage is the total time of a command's runs, on the clock and on processors.
type usage struct {
	time.Duration
	processor time.Duration
}

func (u *usage) add(b *testing.B, directory, name string, args ...string) (output string) {
	command := exec.Command(name, args...)
	command.Dir = directory
	start := time.Now()
	printed, err := command.Output()
	if err != nil {
		b.Fatal(command, err)
	}
	u.Duration += time.Since(start)
	u.processor += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return string(printed)
}

// convert calls a converter as the simulator does, on a new, empty OUT. Replacing
// the other converter's output would also time the wait for that to reach the disk.
func (u *usage) convert(b *testing.B, directory, converter string) {
	out := filepath.Join(directory, asm.FourPaths[3])
	must.Do(os.RemoveAll(out))
	must.Do(os.WriteFile(out, nil, 0o644))
	u.add(b, directory, converter, asm.FourPaths...)
}

// reportSpeedUp tells how many times as fast we are.
func reportSpeedUp(b *testing.B, prefix string, theirs, ours usage) {
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), prefix+"speed-up")
	b.ReportMetric(theirs.processor.Seconds()/ours.processor.Seconds(), prefix+"processor-speed-up")
}

func BenchmarkAgainstOriginal(b *testing.B) {
	original, ours := cli.Setting(b, "PTXPLUS_ORIGINAL", "the simulator's own converter, built with -O2"), cli.Binary()
	for _, pattern := range []string{"dwt2d-rdwt97-*", "vectorAdd-*"} {
		directory := must.Get(filepath.Glob(filepath.Join(corpus.Directory(b), pattern)))[0]
		b.Run(filepath.Base(directory), func(b *testing.B) {
			var theirTime, ourTime usage
			for directory := asm.Load(directory).Save(b); b.Loop(); {
				theirTime.convert(b, directory, original)
				ourTime.convert(b, directory, ours)
			}
			b.ReportMetric(1000*ourTime.Seconds()/float64(b.N), "our-ms")
			b.ReportMetric(1000*theirTime.Seconds()/float64(b.N), "original-ms")
			reportSpeedUp(b, "", theirTime, ourTime)
		})
	}
}

// loops is code with a label every eight instructions.
func loops(instructions int, modern bool) string {
	body := "ISET.C0 o [0x7f], R1, R2, LT; IADD R1, R1, R2; FMAD R3, R3, R4, R3; GLD.U32 R4, global14 [R1]; " +
		"SHL R2, R1, 0x2; GST.U32 global14 [R2], R3; MOV R5, R1; BRA C0.NE, L%d;"
	if modern {
		body = "ISETP.LT.AND P0, PT, R1, R2, PT; IADD3 R1, R1, R2, RZ; FFMA R3, R3, R4, R3; LDS R4, [R1]; " +
			"LEA R2, R1, R2, 0x2; STS [R2], R3; MOV R5, R1; @P0 BRA L%d;"
	}
	var code strings.Builder
	for i := range instructions / 8 {
		fmt.Fprintf(&code, "L%d:"+body, i, max(0, i-1))
	}
	return code.String() + "EXIT"
}

func BenchmarkScaling(b *testing.B) {
	const base = 10000
	for _, modern := range []bool{false, true} {
		for _, shape := range []string{"kernels", "labels"} {
			b.Run(pick.If(modern, "sm_90/", "sm_13/")+shape, func(b *testing.B) {
				var directories [3]string
				for i, scale := range []int{1, 10, 100} {
					module := asm.Module{Arch: pick.If[instlist.Arch](modern, 90, 13)}
					kernels := pick.If(shape == "kernels", 20*scale, 1)
					code := loops(base*scale/kernels, modern)
					for n := range kernels {
						module.Kernels = append(module.Kernels, asm.Kernel{Name: fmt.Sprint("k", n), Code: code})
					}
					directories[i] = module.Texts().Save(b)
				}
				var runs [3]usage
				for ours := cli.Binary(); b.Loop(); {
					for i := range runs {
						runs[i].add(b, directories[i], ours, asm.FourPaths...)
					}
				}
				b.ReportMetric(runs[1].processor.Seconds()/runs[0].processor.Seconds(), "time-at-10x")
				b.ReportMetric(runs[2].processor.Seconds()/runs[0].processor.Seconds(), "time-at-100x")
				b.ReportMetric(runs[2].processor.Seconds()/float64(b.N), "s-at-100x")
				// A child of this large process would inherit its peak, so GNU time starts it.
				for i, metric := range []string{"MiB-at-1x", "MiB-at-10x", "MiB-at-100x"} {
					peak := cli.Shell(directories[i], `env time -f %M "$0" in.ptx in.sass in.elf out`).Stderr
					if kibibytes, err := strconv.ParseFloat(strings.TrimSpace(peak), 64); err == nil {
						b.ReportMetric(kibibytes/1024, metric)
					}
				}
			})
		}
	}
}

func BenchmarkAgainstCuobjdump(b *testing.B) {
	library := cli.Setting(b, "PTXPLUS_LIBRARY", "a library with sm_75 code")
	ours, directory := cli.Binary(), b.TempDir()
	const script = `PATH="$0:$PATH" cuobjdump -elf -sass -arch sm_75 "$1" >listing`
	var printing, converting, fromBinary usage
	var lexing time.Duration
	var listing string
	for b.Loop() {
		printing.add(b, directory, "sh", "-c", script, nvcc.Tool(""), library)
		converting.add(b, directory, ours, "convert", "-o", "out/", "listing")
		fromBinary.add(b, directory, ours, "convert", "-arch", "sm_75", "-o", "out/", library)
		listing = files.Read(directory + "/listing")
		lexing += lexAll(listing)
	}
	megabytes := float64(b.N*len(listing)) / 1e6
	reportSpeedUp(b, "listing-", printing, converting)
	reportSpeedUp(b, "binary-", printing, fromBinary)
	b.ReportMetric(megabytes/converting.Seconds(), "convert-MB/s")
	b.ReportMetric(megabytes/lexing.Seconds(), "lexer-MB/s")
}

// lexAll times the lexers alone, on one processor.
func lexAll(listing string) (total time.Duration) {
	for m, err := range dump.Modules("listing", strings.NewReader(listing)) {
		must.Do(err)
		start := time.Now()
		for scanner := lexer.New(m.SASS); scanner.SASS().Kind != lexer.EOF; {
		}
		for scanner := lexer.New(m.ELF); scanner.ELF().Kind != lexer.EOF; {
		}
		total += time.Since(start)
	}
	return total
}
