package tests

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
)

var architectures = []int{70, 75, 80, 86, 89, 90}

func cudaTool(name string) string { return filepath.Join(os.Getenv("CUDA_INSTALL_PATH"), "bin", name) }

// compile builds a program from testdata/cuda, without PTX unless asked. Builds are kept in the user's cache.
func compile(t *testing.T, arch int, args ...string) string {
	t.Helper()
	needSimulator(t)
	args = append([]string{"-std=c++17", "-w", "--cudart", "shared", "-Xcompiler", "-frounding-math,-ffp-contract=off",
		fmt.Sprint("-DARCH=", arch), fmt.Sprintf("-gencode=arch=compute_%d,code=sm_%[1]d", arch)}, args...)
	key := fmt.Sprint(tool(cudaTool("nvcc"), "--version"), args, read("testdata/cuda/check.h"))
	for _, arg := range args {
		if strings.HasSuffix(arg, ".cu") {
			key += read(filepath.Join("testdata/cuda", arg))
		}
	}
	path := filepath.Join(must(os.UserCacheDir()), "cuobjdump_to_ptxplus-tests", fmt.Sprintf("%.12x", sha256.Sum256([]byte(key))))
	if _, err := os.Stat(path); err != nil {
		check(os.MkdirAll(filepath.Dir(path), 0o777))
		unfinished := fmt.Sprint(path, ".", sha256.Sum256([]byte(t.Name()))[0])
		nvcc := exec.Command(cudaTool("nvcc"), append(args, "-o", unfinished, "-L"+cudaTool("../lib64"), "-L"+cudaTool("../lib"))...)
		nvcc.Dir = "testdata/cuda"
		finish(nvcc).succeeded(t)
		check(os.Rename(unfinished, path))
	}
	return path
}

func withPTX(arch int) string {
	return fmt.Sprintf("-gencode=arch=compute_%d,code=compute_%[1]d", arch)
}

func listingOf(path string) string {
	command := exec.Command(cudaTool("cuobjdump"), "-elf", "-sass", path)
	command.Env = append(os.Environ(), "PATH="+cudaTool("")+":"+os.Getenv("PATH"))
	return string(must(command.Output()))
}

// selfChecking are the programs whose listings and outputs are goldens.
var selfChecking = []string{"integer", "float", "half", "memory", "control", "matrix", "uniform"}

func eachProgram(t *testing.T, test func(t *testing.T, program string, arch int, stem string)) {
	for _, program := range selfChecking {
		for _, arch := range architectures {
			t.Run(fmt.Sprintf("%s/sm_%d", program, arch), func(t *testing.T) { test(t, program, arch, fmt.Sprintf("%s.sm_%d", program, arch)) })
		}
	}
}

func listingPath(stem string) string { return "testdata/listings/" + stem + ".txt.gz" }
func outputPath(stem string) string  { return "testdata/golden/" + stem + ".ptxplus.gz" }

func convertedListing(t testing.TB, listing string, options emit.Options) (string, []*emit.Module) {
	t.Helper()
	modules, err := translateListing(listing, options)
	if err != nil {
		t.Fatal(err)
	}
	text, err := ptxplus(modules...)
	if err != nil {
		t.Fatal(err)
	}
	return text, modules
}

// Runs of spaces would only make the stored listings larger.
var padding = regexp.MustCompile(`  +`)

// TestModernListings makes the stored listings, with -update and CUDA.
func TestModernListings(t *testing.T) {
	eachProgram(t, func(t *testing.T, program string, arch int, stem string) {
		t.Parallel()
		golden(t, listingPath(stem), padding.ReplaceAllString(listingOf(compile(t, arch, program+".cu")), " "))
	})
}

func TestModernGolden(t *testing.T) {
	_, byHand := modernCases()
	golden(t, modernGolden, byHand.converted(t))
	all := []*emit.Module{translated(t, byHand)}
	eachProgram(t, func(t *testing.T, _ string, _ int, stem string) {
		text, modules := convertedListing(t, read(listingPath(stem)), emit.Options{Origins: true})
		golden(t, outputPath(stem), text)
		all = append(all, modules...)
	})
	requireRows(t, emit.ModernRows(), all...)
}

func passes(t *testing.T, args ...string) outcome {
	t.Helper()
	result := cli(t.TempDir(), append([]string{"run"}, args...)...).succeeded(t)
	contains(t, result.stdout, "PASS ")
	return result
}

func TestModernExecutes(t *testing.T) {
	eachProgram(t, func(t *testing.T, program string, arch int, stem string) {
		t.Parallel()
		app := compile(t, arch, program+".cu")
		text, _ := convertedListing(t, listingOf(app), emit.Options{})
		same(t, outputPath(stem), read(outputPath(stem)), text)
		t.Run("functional", func(t *testing.T) { t.Log(passes(t, "-functional", app).stdout) })
		if slices.Contains([]int{70, 75, 86}, arch) {
			t.Run("timing", func(t *testing.T) { passes(t, "-config", smallGPU(), app) })
		}
	})
}

func TestTranslationUnits(t *testing.T) {
	for _, arch := range architectures {
		for _, flags := range []string{"-O2", "-rdc=true", "-G", "-G -rdc=true"} {
			t.Run(fmt.Sprintf("sm_%d/%s", arch, flags), func(t *testing.T) {
				t.Parallel()
				app := compile(t, arch, append(strings.Fields(flags), "linked.cu", "linked_other.cu")...)
				mode := choose(arch == 75, "-config="+smallGPU(), "-functional")
				contains(t, passes(t, mode, app).stdout, "thread 1 has 2.50 and 123456789!\n")
				failing := exec.Command(binary(), "run", "-functional", app, "report")
				failing.Env = append(os.Environ(), "FAIL_ASSERTION=1")
				finish(failing).failed(t, 1, "kernel report hit a trap or a failed assertion")
			})
		}
	}
}

func TestLibraryCode(t *testing.T) {
	for _, arch := range architectures {
		t.Run(fmt.Sprint("sm_", arch), func(t *testing.T) {
			t.Parallel()
			app := compile(t, arch, "libraries.cu")
			if passes(t, "-functional", app); arch == 86 {
				passes(t, "-config", smallGPU(), app)
			}
		})
	}
}

func TestMathsIsAsAccurateAsPTX(t *testing.T) {
	for _, arch := range architectures {
		t.Run(fmt.Sprint("sm_", arch), func(t *testing.T) {
			t.Parallel()
			app := compile(t, arch, "maths.cu", withPTX(arch))
			for line := range strings.Lines(passes(t, "-functional", app).stdout) {
				var function string
				var ours, theirs float64
				if _, err := fmt.Sscanf(line, "ulp %s %f", &function, &ours); err != nil {
					continue
				}
				// CUDA itself allows tanf and powf 4 ulp, so below that the two modes differ only by chance.
				if ours <= 4 {
					continue
				}
				if _, err := fmt.Sscanf(cli(t.TempDir(), "run", "-functional", "-ptx", app, function).stdout, "ulp %s %f", &function, &theirs); err != nil {
					// PTX mode aborts on this function.
					theirs = math.Inf(1)
				}
				if t.Logf("%s: %g ulp; %g from PTX", function, ours, theirs); !(ours <= min(theirs, 16)) {
					t.Error("too inaccurate")
				}
			}
		})
	}
}
