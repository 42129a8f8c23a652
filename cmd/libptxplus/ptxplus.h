// ptxplus.h: what your own code in GPGPU-Sim can ask of `cuobjdump_to_ptxplus run`.
//
// Copy this file into the simulator's sources and include it. There is nothing to link. In a run without
// cuobjdump_to_ptxplus every function gives its "nothing" answer, and with -ptx all but ptxplus_count do.
//
// A core is named by shader_core_ctx::get_sid(), and a warp by shd_warp_t::get_warp_id() or warp_inst_t::warp_id().
// An instruction takes effect when it issues, so values are those after the warp's last issue.
#pragma once

#include <stdint.h>

// Why a warp's next instruction cannot issue in this cycle. The reasons are those of -stats and of the profile.
enum ptxplus_stall_reason {
  PTXPLUS_NO_WARP = -2,
  PTXPLUS_READY = -1,
  PTXPLUS_BARRIER,     // it waits for the other warps of its block
  PTXPLUS_FENCE,       // at a MEMBAR, a DEPBAR or a NANOSLEEP
  PTXPLUS_MEMORY,      // for a memory instruction
  PTXPLUS_DEPENDENCY,  // for any other result
  PTXPLUS_FETCH,       // for the instruction itself
  PTXPLUS_UNIT,        // for a busy unit
};

// Use the functions below, not this table. Later releases only add to its end.
struct ptxplus_call_table {
  const char* (*sass_text)(unsigned long long);
  const uint32_t* (*register_values)(unsigned, unsigned, unsigned);
  const uint8_t* (*shared_memory)(unsigned, unsigned, unsigned*);
  int (*stall)(unsigned, unsigned);
  void (*count)(unsigned long long, const char*, double);
};
extern "C" __attribute__((weak, visibility("default"))) ptxplus_call_table ptxplus_calls;

// The SASS of the instruction with a warp_inst_t::pc, such as "LDG.E R2, [R4.64]", or "".
inline const char* ptxplus_sass_text(unsigned long long pc) {
  return &ptxplus_calls && ptxplus_calls.sass_text ? ptxplus_calls.sass_text(pc) : "";
}

// The values of a general register in a warp's 32 lanes, or null. The numbers are those of warp_inst_t::arch_reg.
// The pointer holds until the warp issues again.
inline const uint32_t* ptxplus_register_values(unsigned core, unsigned warp, unsigned number) {
  return &ptxplus_calls && ptxplus_calls.register_values ? ptxplus_calls.register_values(core, warp, number) : 0;
}

// The shared memory of a warp's block and its size, or null and 0.
inline const uint8_t* ptxplus_shared_memory(unsigned core, unsigned warp, unsigned* bytes) {
  *bytes = 0;
  return &ptxplus_calls && ptxplus_calls.shared_memory ? ptxplus_calls.shared_memory(core, warp, bytes) : 0;
}

inline ptxplus_stall_reason ptxplus_stall(unsigned core, unsigned warp) {
  if (!&ptxplus_calls || !ptxplus_calls.stall) return PTXPLUS_NO_WARP;
  return static_cast<ptxplus_stall_reason>(ptxplus_calls.stall(core, warp));
}

// Adds to a counter that -stats gives for each launch and kernel. The stream, from get_streamID() of an instruction, a
// request or a warp, tells whose it is. Any other number means the oldest launch that is running.
inline void ptxplus_count(unsigned long long stream, const char* name, double amount = 1) {
  if (&ptxplus_calls && ptxplus_calls.count) ptxplus_calls.count(stream, name, amount);
}
