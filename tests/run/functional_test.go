//go:build cuda || simulator

package run

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestAnyNumberOfCoresPrintsTheSame(t *testing.T) {
	for _, arch := range []int{61, 80} {
		app := nvcc.Compile(t, arch, "cores.cu")
		t.Setenv("GOMAXPROCS", "1")
		want := running.Passes(t, "-functional", app).Stdout
		for _, cores := range []string{"2", "2", "3", "16"} {
			t.Setenv("GOMAXPROCS", cores)
			expect.Same(t, cores+" cores", want, running.Passes(t, "-functional", app).Stdout)
		}
	}
}

// The counts follow from cuobjdump's listing: a kernel without branches executes each instruction up to its EXIT once.
func TestFunctionalRunsCountInstructions(t *testing.T) {
	t.Parallel()
	directory, app := t.TempDir(), nvcc.Compile(t, 75, "-lineinfo", "process.cu")
	_, listing, _ := strings.Cut(nvcc.Listing(app), "Function : _Z9increment")
	listing, _, _ = strings.Cut(listing, "EXIT")
	want := int64(len(regexp.MustCompile(`/\*[0-9a-f]{4}\*/`).FindAllString(listing, -1)))
	result := cli.Run(directory, "run", "-functional", "-stats", "stats", "-profile", "profile", app, "once")
	expect.Contains(t, result.Succeeded(t).Stderr, "increment")
	figures := running.ReadFigures(directory)
	counted := []int64{
		figures.Launches[0].SASS, figures.Launches[0].Warp, figures.Kernels[0].SASS,
		running.ProfileTotals(directory)["instructions"],
	}
	if want == 0 || slices.Min(counted) != want || slices.Max(counted) != want {
		t.Errorf("the counts are %v, want %d", counted, want)
	}
	expect.Contains(t, running.TopLine(directory, "instructions"), "process.cu:")
	if strings.Contains(files.Read(directory+"/stats"), `"cycles"`) {
		t.Error("a run without timing reports cycles")
	}
}

func TestBothModesCountAlike(t *testing.T) {
	running.NeedSimulator(t)
	t.Parallel()
	app := nvcc.Compile(t, 75, "planted.cu")
	var counts []string
	for _, mode := range []string{"-functional", running.TimedIfPossible()} {
		directory := t.TempDir()
		cli.Run(directory, "run", mode, "-stats", "stats", app).Succeeded(t)
		k := running.ReadFigures(directory).Kernels[0]
		counts = append(counts, fmt.Sprint(k.Launches, k.Warp, k.SASS, k.PTXPlus))
	}
	expect.Same(t, "timed", counts[0], counts[1])
}

func TestTracesNeedNoSimulator(t *testing.T) {
	t.Setenv("GPGPUSIM_ROOT", "")
	directory := t.TempDir()
	running.Passes(t, "-trace", directory, running.Experiment(t), "alternate", "1")
	expect.Files(t, directory, "kernel-1.traceg", "kernelslist.g")
}

// Without a simulator its tested configurations are not there to read, so we have their shapes.
func TestAProgramSeesTheSameGPUInEveryMode(t *testing.T) {
	running.NeedSimulator(t)
	app := nvcc.Compile(t, 50, nvcc.WithPTX(50), "properties.cu")
	for _, arch := range listings.StoredArchs {
		describe := func(environment, mode string) string {
			script := fmt.Sprintf(`%s "$0" run %s -arch sm_%d %s`, environment, mode, arch, app)
			return cli.Shell(t.TempDir(), script).Succeeded(t).Stdout
		}
		timed := describe("", "")
		expect.Same(t, "functional", timed, describe("", "-functional"))
		expect.Same(t, "without a simulator", timed, describe("GPGPUSIM_ROOT=", "-functional"))
	}
}

func TestMemoryDoesNotGrowWithTheGrid(t *testing.T) {
	t.Parallel()
	peak := func(blocks string) (kibibytes int) {
		output := running.Passes(t, "-functional", nvcc.Compile(t, 75, "grid.cu"), blocks).Stdout
		must.Get(fmt.Sscanf(output, "PASS %d", &kibibytes))
		return kibibytes
	}
	if small, large := peak("10000"), peak("3000000"); large > small+4096 {
		t.Errorf("the peak grows from %d KiB to %d", small, large)
	}
}
