package tests

import (
	"bytes"
	"context"
	endian "encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"cuobjdump_to_ptxplus/cmd/launch"
	"cuobjdump_to_ptxplus/emit"
)

// setting returns an environment variable, and skips the test without it.
func setting(t testing.TB, variable, what string) string {
	if os.Getenv(variable) == "" {
		t.Skipf("skipped: %s has to name %s", variable, what)
	}
	return os.Getenv(variable)
}

func needSimulator(t testing.TB) *launch.Simulator {
	if os.Getenv("GPGPUSIM_ROOT") == "" || os.Getenv("CUDA_INSTALL_PATH") == "" {
		t.Skip("skipped: needs a GPGPU-Sim build at GPGPUSIM_ROOT and CUDA 12.8 at CUDA_INSTALL_PATH")
	}
	return must(findSimulator())
}

var findSimulator = sync.OnceValues(launch.FindSimulator)

var host = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "host")
	tool("c++", "-std=c++17", "-o", path, "testdata/host.cc", "-ldl")
	return path
})

// deviceMemory is where the simulator puts the first allocation.
const deviceMemory = 0xc000_0000

var words = endian.LittleEndian

// job is one launch. With no grid, the kernel is only loaded.
type job struct {
	kernel      string
	grid, block [3]uint32
	arguments   [][]byte
	constants   []constant
	textures    []texture
	memory      []byte
}

type constant struct {
	name     string
	contents []byte
}

type texture struct {
	name    string
	address int
}

func (j job) appendTo(out []byte) []byte {
	number := func(n int) { out = words.AppendUint32(out, uint32(n)) }
	counted := func(data []byte) { number(len(data)); out = append(out, data...) }
	counted([]byte(j.kernel))
	if out = must(endian.Append(out, words, [2][3]uint32{j.grid, j.block})); j.grid[0] == 0 {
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

func codeOf(modules ...*emit.Module) *launch.Code {
	code := &launch.Code{}
	for _, m := range modules {
		code.Add(m)
	}
	return code
}

// execute returns the memory that each job leaves, as far as the simulator got.
func execute(ctx context.Context, simulator *launch.Simulator, code *launch.Code, options launch.Options, jobs ...job) (memories [][]byte, err error) {
	workspace, err := simulator.Prepare(code, options)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	var in []byte
	for _, j := range jobs {
		in = j.appendTo(in)
	}
	var out bytes.Buffer
	command := exec.CommandContext(ctx, host())
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(in), &out, os.Stderr
	err = workspace.Run(command)
	for _, j := range jobs {
		if out.Len() < len(j.memory) {
			return memories, fmt.Errorf("in %s: %w", j.kernel, err)
		}
		memories = append(memories, out.Next(len(j.memory)))
	}
	return memories, err
}

var functional = launch.Options{Functional: true}

// smallGPU is a tested configuration cut down to two multiprocessors, which simulates many times faster.
var smallGPU = sync.OnceValue(func() string {
	folder := filepath.Join(scratch, "small")
	check(os.CopyFS(folder, os.DirFS(filepath.Join(os.Getenv("GPGPUSIM_ROOT"), "configs/tested-cfgs/SM75_RTX2060"))))
	config := filepath.Join(folder, "gpgpusim.config")
	write(config, read(config)+"\n-gpgpu_n_clusters 2\n-gpgpu_n_mem 2\n-gpgpu_kernel_launch_latency 0\n")
	return folder
})

// requireLoads has the simulator parse the modules and find each of their kernels.
func requireLoads(t *testing.T, modules ...*emit.Module) {
	t.Helper()
	code := codeOf(modules...)
	var jobs []job
	for _, k := range code.Kernels {
		if k.Refusal == "" {
			jobs = append(jobs, job{kernel: k.Name})
		}
	}
	if _, err := execute(t.Context(), needSimulator(t), code, functional, jobs...); err != nil {
		t.Error(err)
	}
}
