//go:build cuda || simulator

package run

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestNoWorkGoesMissing(t *testing.T) {
	t.Parallel()
	app := nvcc.Compile(t, 75, "endings.cu")
	running.InBothModes(t, func(t *testing.T, mode string) {
		running.Passes(t, mode, app, "poll")
		running.Passes(t, mode, "-stats", "stats", "-launches", "1,3", app, "clock")
		expect.Contains(t, running.Passes(t, mode, app, "rejected").Stderr, "a launch of set did not run")
		expect.Contains(t, cli.Run(t.TempDir(), "run", mode, "-stats", "stats", app, "_exit").Stderr, "  set\n")
		failing := cli.Run(t.TempDir(), "run", mode, app, "_exit_failing")
		expect.Contains(t, failing.Stderr, "_exit with work still queued")
		cli.Run(t.TempDir(), "run", mode, app, "deadlock").Failed(t, 1, "deadlock", "awaitNobody")
	})
}

func TestALockWithinAWarpEnds(t *testing.T) {
	t.Parallel()
	for _, arch := range []int{75, 90, 120} {
		running.InBothModes(t, func(t *testing.T, mode string) {
			running.Passes(t, mode, nvcc.Compile(t, arch, "endings.cu"), "lock")
		})
	}
}

func TestEditedCodeMustBeTheProgramsOwn(t *testing.T) {
	t.Parallel()
	directory, app := t.TempDir(), nvcc.Compile(t, 75, "endings.cu")
	cli.Run(directory, "convert", "-o", "code/", app).Succeeded(t)
	rebuilt := nvcc.Compile(t, 75, "-Xptxas=-O0", "endings.cu")
	cli.Run(directory, "run", "-functional", "-code", "code", rebuilt, "lock").Failed(t, 1, "other machine code")

	// A file of the first release does not name its source.
	path := must.Get(filepath.Glob(directory + "/code/*"))[0]
	files.Write(path, regexp.MustCompile(` source=\w+`).ReplaceAllString(files.Read(path), ""))
	result := cli.Run(directory, "run", "-functional", "-code", "code", rebuilt, "lock").Succeeded(t)
	expect.Contains(t, result.Stderr, "quotes other SASS")
}

// The figures are those of the programming guide's table of compute capabilities.
func TestLimitsAreTheProgrammingGuides(t *testing.T) {
	t.Parallel()
	for arch, want := range map[int]string{
		52: "32 blocks, 2048 threads, 96 KiB, 48 KiB",
		60: "32 blocks, 2048 threads, 64 KiB, 48 KiB",
		70: "32 blocks, 2048 threads, 96 KiB, 96 KiB",
		75: "16 blocks, 1024 threads, 64 KiB, 64 KiB",
		80: "32 blocks, 2048 threads, 164 KiB, 163 KiB",
		86: "16 blocks, 1536 threads, 100 KiB, 99 KiB",
		87: "16 blocks, 1536 threads, 164 KiB, 163 KiB",
		89: "24 blocks, 1536 threads, 100 KiB, 99 KiB",
		90: "32 blocks, 2048 threads, 228 KiB, 227 KiB",
	} {
		app := nvcc.Compile(t, arch, "limits.cu")
		expect.Contains(t, cli.Run(t.TempDir(), "run", "-functional", app).Succeeded(t).Stdout, want,
			fmt.Sprintf("compiled for %d, ptxVersion %[1]d, binaryVersion %[1]d", arch))
	}
}

func TestPTXVersionIsWhatTheSourceWasCompiledFor(t *testing.T) {
	t.Parallel()
	app := nvcc.Compile(t, 75, "-gencode=arch=compute_52,code=sm_86", "limits.cu")
	result := cli.Run(t.TempDir(), "run", "-functional", "-arch", "sm_86", app).Succeeded(t)
	expect.Contains(t, result.Stdout, "compiled for 52, ptxVersion 52, binaryVersion 86")
}
