//go:build simulator

package tesla

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/pick"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// sm_1x code needs no library, so these helpers give it to the simulator as it was built.

// job is one launch. With no grid, the kernel is only loaded.
type job struct {
	kernel      string
	grid, block [3]uint32
	arguments   [][]byte
	constants   []constant
	textures    []texture
	memory      []byte
}

// oneBlock is a launch of one block, whose first argument points at the memory.
func oneBlock(kernel string, threads uint32, memory []byte) job {
	return job{
		kernel:    kernel,
		grid:      [3]uint32{1, 1, 1},
		block:     [3]uint32{threads, 1, 1},
		arguments: [][]byte{handwritten.Words.AppendUint64(nil, handwritten.DeviceMemory)},
		memory:    memory,
	}
}

type constant struct {
	name     string
	contents []byte
}

type texture struct {
	name    string
	address int
}

// appendTo encodes the job as testdata/host.cc reads it.
func (j job) appendTo(out []byte) []byte {
	number := func(n int) { out = handwritten.Words.AppendUint32(out, uint32(n)) }
	counted := func(data []byte) {
		number(len(data))
		out = append(out, data...)
	}
	counted([]byte(j.kernel))
	out = must.Get(binary.Append(out, handwritten.Words, [2][3]uint32{j.grid, j.block}))
	if j.grid[0] == 0 {
		return out
	}
	number(len(j.arguments))
	for _, argument := range j.arguments {
		counted(argument)
	}
	number(len(j.constants))
	for _, c := range j.constants {
		counted([]byte(c.name))
		counted(c.contents)
	}
	number(len(j.textures))
	for _, x := range j.textures {
		counted([]byte(x.name))
		number(x.address)
	}
	counted(j.memory)
	return out
}

// bareCode is one text for the simulator to load.
type bareCode struct {
	// list gives the kernels' names and resources.
	list *instlist.InstList
	text string
	// isPTX tells that the text is PTX, which does not read its parameters from shared memory.
	isPTX bool
}

func codeOf(t testing.TB, m *emit.Module) bareCode {
	t.Helper()
	text, err := asm.PTXPlus(m)
	if err != nil {
		t.Fatal(err)
	}
	return bareCode{list: m.List, text: text}
}

// bareSimulator is GPGPU-Sim's own libcudart.so, with nothing of ours in its process.
type bareSimulator struct {
	library string
	timed   bool
}

func functionalSimulator(t testing.TB) bareSimulator {
	nvcc.Need(t)
	builds := must.Get(filepath.Glob(filepath.Join(os.Getenv("GPGPUSIM_ROOT"), "lib/*/cuda-*/release/libcudart.so")))
	if len(builds) == 0 {
		t.Fatal("GPGPUSIM_ROOT has no release build of the simulator")
	}
	return bareSimulator{library: must.Get(filepath.Abs(builds[len(builds)-1]))}
}

var bareHost = sync.OnceValue(func() string {
	path := filepath.Join(cli.Scratch, "host")
	cli.Tool("c++", "-std=c++17", "-o", path, "../testdata/host.cc", "-ldl")
	return path
})

// prepare fills a directory with a configuration, the code, and stand-ins for the tools that the simulator calls.
func (code bareCode) prepare(directory string) {
	must.Do(os.CopyFS(directory, os.DirFS(running.SmallGPU())))
	config := filepath.Join(directory, "gpgpusim.config")
	paramsInShared := pick.Bit(code.list.Arch.Tesla() && !code.isPTX)
	files.Write(config, fmt.Sprintf("%s-gpgpu_ptx_convert_to_ptxplus %d\n", files.Read(config), paramsInShared))

	name := fmt.Sprintf("code.%s.ptx", code.list.Arch)
	files.Write(filepath.Join(directory, name), code.text)
	var resources strings.Builder
	for _, k := range code.list.Kernels {
		fmt.Fprintf(&resources, "ptxas info : Compiling entry function '%s' for '%s'\n", k.Name, code.list.Arch)
		fmt.Fprintf(&resources, "ptxas info : Used %d registers, %d bytes smem, %d bytes lmem\n",
			max(k.Regs, 1), k.SharedSize, k.LocalSize)
	}
	files.Write(filepath.Join(directory, "resources"), resources.String())

	must.Do(os.Mkdir(filepath.Join(directory, "bin"), 0o777))
	for tool, script := range map[string]string{
		"cuobjdump": `[ "$1" != -lptx ] || echo "PTX file 1: ` + name + `"`,
		"ptxas":     "cat resources >&2",
		"ldd":       "echo 'libcudart.so.12 => none'",
	} {
		must.Do(os.WriteFile(filepath.Join(directory, "bin", tool), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
}

// execute returns the memory that each job leaves, as far as the simulator got.
func (s bareSimulator) execute(t testing.TB, code bareCode, jobs ...job) (memories [][]byte, err error) {
	directory := t.TempDir()
	code.prepare(directory)
	var in []byte
	for _, j := range jobs {
		in = j.appendTo(in)
	}
	command := exec.CommandContext(t.Context(), bareHost(), s.library, "answers")
	command.Dir = directory
	command.Stdin = bytes.NewReader(in)
	command.Env = append(os.Environ(), "CUDA_INSTALL_PATH=.", "CUOBJDUMP_SIM_FILE=set",
		"PATH="+directory+"/bin:"+os.Getenv("PATH"), fmt.Sprint("PTX_SIM_MODE_FUNC=", pick.Bit(!s.timed)))
	log, status := command.CombinedOutput()

	// The simulator ends with status 0 after some errors, and goes on after a syntax error.
	if _, complaint, found := bytes.Cut(log, []byte("Syntax error")); found {
		status = fmt.Errorf("syntax error%.500s", complaint)
	}
	answers := bytes.NewBufferString(files.Read(filepath.Join(directory, "answers")))
	for _, j := range jobs {
		if answers.Len() < len(j.memory)+1 {
			return memories, fmt.Errorf("the simulator stopped in %s (%v):\n%s", j.kernel, status,
				log[max(0, len(log)-1000):])
		}
		memories = append(memories, answers.Next(len(j.memory) + 1)[:len(j.memory)])
	}
	return memories, status
}

// requireLoads has the simulator parse a module and find each of its kernels.
func requireLoads(t *testing.T, m *emit.Module) {
	t.Helper()
	var jobs []job
	for _, k := range m.List.Kernels {
		jobs = append(jobs, job{kernel: k.Name})
	}
	if _, err := functionalSimulator(t).execute(t, codeOf(t, m), jobs...); err != nil {
		t.Error(err)
	}
}
