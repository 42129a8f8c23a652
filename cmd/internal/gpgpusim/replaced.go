package gpgpusim

import (
	"fmt"
	"slices"
)

// Reach says in which runs a piece of the simulator is not used. Each includes those before it.
type Reach int

const (
	// EveryRun includes -ptx.
	EveryRun Reach = iota
	// MachineCode includes -scoreboard.
	MachineCode
	// ControlBits is the default way of timing machine code.
	ControlBits
)

// Replacement is code of the simulator that `run` does not execute.
type Replacement struct {
	// Names are of functions, or of whole files.
	Names []string
	Reach Reach
	// Instead says where such a change can be made.
	Instead string
}

// Replacements are also listed in docs/changing.md.
var Replacements = []Replacement{
	{
		[]string{"libcuda/cuda_runtime_api.cc", "src/stream_manager.cc", "gpgpu_sim_thread_concurrent"}, EveryRun,
		"gpgpu_sim::launch and gpgpu_sim::cycle see every launch and cycle",
	},
	{
		[]string{"gpgpu_sim::perf_memcpy_to_gpu"}, EveryRun,
		"memory_partition_unit::handle_memcpy_to_gpu sees every sector of a copy",
	},
	{
		[]string{
			"src/cuda-sim/instructions.cc", "ptx_thread_info::ptx_exec_inst", "warp_inst_t::do_atomic",
		}, MachineCode,
		"edit the PTXPlus and run it with -code",
	},
	{
		[]string{
			"ptx_instruction::pre_decode", "ptx_instruction::set_opcode_and_latency",
			"ptx_instruction::set_mul_div_or_other_archop", "ptx_instruction::set_fp_or_int_archop",
		}, MachineCode,
		"edit the .unit lines of the PTXPlus, or change the instruction in shader_core_ctx::issue_warp",
	},
	{
		[]string{
			"exec_shader_core_ctx::func_exec_inst", "exec_shader_core_ctx::checkExecutionStatusAndUpdate",
			"core_t::execute_warp_inst_t", "shader_core_ctx::translate_local_memaddr",
		}, MachineCode,
		"shader_core_ctx::issue_warp has the instruction with its addresses once it has called func_exec_inst",
	},
	{
		[]string{"exec_shader_core_ctx::get_next_inst"}, MachineCode,
		"shader_core_ctx::decode sees every instruction that is fetched",
	},
	{
		[]string{"exec_shader_core_ctx::sim_init_thread", "ptx_sim_init_thread"}, MachineCode,
		"shader_core_ctx::issue_block2core and shader_core_ctx::init_warps see every new block",
	},
	{
		[]string{"simt_stack::update", "core_t::updateSIMTStack"}, MachineCode,
		"the machine code decides where lanes meet again, so edit its PTXPlus, or use -ptx",
	},
	{
		[]string{
			"barrier_set_t::warp_reaches_barrier", "barrier_set_t::warp_exit", "shader_core_ctx::warp_exit",
			"shader_core_ctx::warp_waiting_at_mem_barrier", "shader_core_ctx::decrement_atomic_count",
		}, MachineCode,
		"shader_core_ctx::issue_warp sees every barrier and fence, and shd_warp_t::waiting can hold a warp",
	},
	{
		[]string{"Scoreboard::islongop"}, MachineCode, "change the scheduler that calls it",
	},
	{
		[]string{"Scoreboard::checkCollision", "Scoreboard::reserveRegisters"}, ControlBits,
		"it is used with -scoreboard, and scheduler_unit::cycle can hold a warp in any run",
	},
}

// The library takes shortcuts that are right only while these are as they were.
var (
	pipelineFunctions     = []string{"pipelined_simd_unit::cycle"}
	kernelSearchFunctions = []string{
		"gpgpu_sim::select_kernel", "gpgpu_sim::get_more_cta_left", "gpgpu_sim::kernel_more_cta_left",
	}
	coreCode = append(withHeaders("shader", "gpu-cache", "gpu-sim", "scoreboard"),
		"src/abstract_hardware_model.cc", "src/abstract_hardware_model.h")
	crossbarCode = withHeaders("local_interconnect")
	dramCode     = withHeaders("dram", "dram_sched")
)

func withHeaders(stems ...string) (paths []string) {
	for _, stem := range stems {
		paths = append(paths, "src/gpgpu-sim/"+stem+".cc", "src/gpgpu-sim/"+stem+".h")
	}
	return paths
}

func watchedNames() []string {
	names := slices.Concat(pipelineFunctions, kernelSearchFunctions, coreCode, crossbarCode, dramCode)
	for _, replacement := range Replacements {
		names = append(names, replacement.Names...)
	}
	return names
}

// Notices names the user's changes that a run will not show.
func (s *Survey) Notices(run Reach) (notices []string) {
	const notice = "this simulator's %s is not the stock one, and this run does not use it; %s"
	for _, replacement := range Replacements {
		for _, name := range replacement.Names {
			if replacement.Reach <= run && s.Differs(name) {
				notices = append(notices, fmt.Sprintf(notice, name, replacement.Instead))
			}
		}
	}
	return notices
}
