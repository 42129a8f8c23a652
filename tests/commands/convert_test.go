package commands

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"cuobjdump_to_ptxplus/lexer/source"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

func TestFourPaths(t *testing.T) {
	directory := handwritten.Example().Save(t)
	files.Write(directory+"/out", "")
	if result := cli.Run(directory, asm.FourPaths...); result != (cli.Outcome{}) {
		t.Errorf("success is not silent: %+v", result)
	}
	expect.Golden(t, "../testdata/golden/example.ptxplus", files.Read(directory+"/out"))
	expect.Files(t, directory, asm.FourPaths...)
}

func TestUsage(t *testing.T) {
	for _, args := range []string{
		"", "a b c", "a b c d e", "-frob", "convert", "check a -json", "check -arch sm_35 a", "run",
	} {
		cli.Run(".", strings.Fields(args)...).Failed(t, 2, "Usage")
	}
	for _, args := range []string{"-h", "--help", "convert -h", "check -h", "run -h"} {
		expect.Contains(t, cli.Run(".", strings.Fields(args)...).Succeeded(t).Stdout, "Usage")
	}
	expect.Contains(t, cli.Run(".", "-version").Succeeded(t).Stdout, "cuobjdump_to_ptxplus ")
}

func TestFailuresLeaveTheOutput(t *testing.T) {
	example := handwritten.Example()
	_, large := handwritten.TeslaCases()
	for name, c := range map[string]struct {
		input        asm.Texts
		script, want string
	}{
		"missing input":     {example, `"$0" in.ptx absent in.elf out`, "absent: no such file"},
		"directory":         {example, `"$0" in.ptx . in.elf out`, "is a directory"},
		"endless input":     {example, `"$0" in.ptx /dev/zero in.elf out`, "/dev/zero: holds NUL bytes"},
		"refusal":           {asm.OneKernel("FROB"), `"$0" in.ptx in.sass in.elf out`, "unknown opcode"},
		"missing directory": {example, `"$0" in.ptx in.sass in.elf absent/out`, "absent/out: cannot write"},
		"full disk":         {large, `trap '' XFSZ; ulimit -f 8; "$0" in.ptx in.sass in.elf out`, "too large"},
		"output is input":   {example, `"$0" in.ptx in.sass in.elf ./in.elf`, "is also the input"},
	} {
		t.Run(name, func(t *testing.T) {
			directory := c.input.Save(t)
			files.Write(directory+"/out", "earlier")
			cli.Shell(directory, c.script).Failed(t, 1, c.want)
			if files.Read(directory+"/out") != "earlier" || asm.Load(directory) != c.input {
				t.Error("a file changed")
			}
			expect.Files(t, directory, "in.ptx", "in.sass", "in.elf", "out")
		})
	}
}

// The first module's file has been written when the command waits for the rest of its input.
func TestKillLeavesTheOutput(t *testing.T) {
	directory := t.TempDir()
	earlier := directory + "/stdin.1.sm_75.ptxplus"
	files.Write(earlier, "earlier")
	command := exec.Command(cli.Binary(), "convert", "-o", directory, "-")
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	stdin := must.Get(command.StdinPipe())
	must.Do(command.Start())
	must.Get(io.WriteString(stdin, strings.Repeat(listings.Sample("sm_75"), 5)))
	for deadline := time.Now().Add(time.Minute); len(must.Get(os.ReadDir(directory))) < 2; {
		if time.Now().After(deadline) {
			t.Error("nothing was written")
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	must.Do(command.Process.Kill())
	if err := command.Wait(); err == nil || files.Read(earlier) != "earlier" {
		t.Errorf("after %v, the output is %.40q", err, files.Read(earlier))
	}
}

func TestHugeInputIsRefusedUnread(t *testing.T) {
	directory := handwritten.Example().Save(t)
	must.Do(os.Truncate(directory+"/in.sass", source.MaxSize+1))
	cli.Shell(directory, `ulimit -d 300000; "$0" in.ptx in.sass in.elf out`).
		Failed(t, 1, "in.sass", "limit of 1024 MiB")
}

func TestSpecialOutputs(t *testing.T) {
	directory, want := handwritten.Example().Save(t), handwritten.Example().Converted(t)
	must.Do(syscall.Mkfifo(directory+"/out", 0o666))
	for _, script := range []string{
		`"$0" in.ptx in.sass in.elf out & cat out; test -p out`,
		`"$0" in.ptx in.sass in.elf /dev/stdout`,
		`ln -s target link; "$0" in.ptx in.sass in.elf link && test -L link && cat target`,
		`"$0" convert in.elf in.sass in.ptx`,
	} {
		expect.Same(t, script, want, cli.Shell(directory, script).Succeeded(t).Stdout)
	}
}

// saveSamples writes a listing for sm_75, its two halves, and listings of two modules.
func saveSamples(t *testing.T) (directory string) {
	directory = t.TempDir()
	listing, second := listings.Sample("sm_75"), strings.ReplaceAll(listings.Sample("sm_75"), "_75", "_72")
	second = strings.Replace(second, "sm=75", "sm=72", 1)
	sass := strings.Index(listing, "\tcode for")
	for name, text := range map[string]string{
		"one.txt": listing, "one.elf": listing[:sass], "one.sass": listing[sass:], "empty": "",
		"two.txt": listing + second, "bad.txt": listing + strings.Replace(second, "STS", "FROB", 1),
		"fun.txt": asm.Replacing(`(?s)\t\tFunction : weigh.*?\.{10}\n`, "")(listing),
	} {
		files.Write(directory+"/"+name, text)
	}
	return directory
}

func TestConvert(t *testing.T) {
	directory := saveSamples(t)
	want := cli.Run(directory, "convert", "one.txt").Succeeded(t).Stdout
	expect.Contains(t, want, `.entry "mirror"`, "shared=384", "max_threads=96")
	for _, script := range []string{
		`"$0" convert - <one.txt`,
		`"$0" convert -arch sm_75 two.txt`,
		`"$0" convert -o out one.txt && cat out`,
		`"$0" convert one.sass one.elf`,
		`"$0" convert one.elf - <one.sass`,
		`"$0" empty one.sass one.elf /dev/stdout`,
		`GOMAXPROCS=1 "$0" convert one.txt`,
		`GOMAXPROCS=16 "$0" convert one.txt`,
	} {
		expect.Same(t, script, want, cli.Shell(directory, script).Succeeded(t).Stdout)
	}
	cli.Run(directory, "convert", "two.txt").Failed(t, 1, "sm_75 and sm_72", "-arch")
	cli.Run(directory, "convert", "-arch", "sm_90", "two.txt").Failed(t, 1, "for sm_90, only for sm_72, sm_75")
	cli.Run(directory, "convert", "one.txt", "empty").Failed(t, 1, "empty: holds no machine code")
	cli.Run(directory, "convert", "one.elf").Failed(t, 1, "no SASS goes with this ELF text")
	cli.Run(directory, "convert", "one.sass").Failed(t, 1, "needs constant bank", "cuobjdump -elf -sass")
	expect.Contains(t, cli.Run(directory, "convert", "fun.txt").Succeeded(t).Stderr, "only 1 of the 2 functions")
}

func TestConvertToDirectory(t *testing.T) {
	directory := saveSamples(t)
	want := []string{"two.1.sm_75.ptxplus", "two.2.sm_72.ptxplus", "one.1.sm_75.ptxplus", "one.2.sm_75.ptxplus"}
	cli.Run(directory, "convert", "-o", "all/", "two.txt", "one.txt", "one.sass", "one.elf").Succeeded(t)
	expect.Files(t, directory+"/all", want...)
	cli.Run(directory, "convert", "-o", "all", "bad.txt").Failed(t, 1, "FROB")
	expect.Files(t, directory+"/all", want...)
}

func TestKernelWithoutELFTextCannotBeLaunched(t *testing.T) {
	directory := saveSamples(t)
	script := `sed -n '/code for/p; /Function : mirror/,$p' one.sass | "$0" convert -`
	output := cli.Shell(directory, script).Succeeded(t).Stdout
	expect.Contains(t, output, `.entry "mirror"`, "resources are unknown", "STS [")
}

func TestCheck(t *testing.T) {
	x := asm.Module{Arch: 90, Kernels: []asm.Kernel{
		{Name: "good", Code: "MOV R0, R1; MOV R2, R0; EXIT; L1: BRA L1; NOP; NOP"},
		{Name: "bad", Code: "FROB.2D [UR8], [UR4]; FROB.2D [UR10], [UR4]; EXIT"},
	}}.Texts()
	directory := saveSamples(t)
	files.Write(directory+"/listing", x.ELF+x.SASS)
	var report struct{ Kernels []map[string]any }
	output := cli.Run(directory, "check", "-json", "listing", "one.sass").Succeeded(t).Stdout
	must.Do(json.Unmarshal([]byte(output), &report))
	encoded := func(value any) string { return string(must.Get(json.Marshal(value))) }
	// Without encodings there are no control bits.
	expect.Same(t, "good", `{"arch":"sm_90","input":"listing","name":"good","ptxplus_instructions":3,`+
		`"resources_unknown":false,"sass_instructions":3,"timing_distorted":true,"unsupported":[]}`,
		encoded(report.Kernels[0]))
	expect.Same(t, "bad", `["FROB.2D [], []"]`, encoded(report.Kernels[1]["unsupported"]))
	expect.Contains(t, encoded(report.Kernels[3]),
		`"name":"mirror"`, `"resources_unknown":true`, `"timing_distorted":false`)
	expect.Contains(t, cli.Run(directory, "check", "listing", "one.sass").Succeeded(t).Stdout,
		"1.00  good", "refused  bad", "at 0x0, FROB.2D", "one.sass:\n", "refused  weigh", "2 of 4 kernels convert")
}

func TestTimingNeedsASimulator(t *testing.T) {
	result := cli.Shell(".", `GPGPUSIM_ROOT= "$0" run true`)
	result.Failed(t, 1, "GPGPUSIM_ROOT", "`run -functional` works without it")
	if lines := strings.Count(result.Stderr, "\n"); lines != 2 {
		t.Errorf("the message has %d lines", lines)
	}
	cli.Shell(".", `GPGPUSIM_ROOT=. "$0" run true`).Failed(t, 1, "build GPGPU-Sim there")
}
