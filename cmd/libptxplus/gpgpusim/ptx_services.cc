#include "gpgpusim/ptx_services.h"

#include "gpgpusim/ptx_memory.h"
#include "gpgpusim/simulator.h"
#include "linkage/redirect.h"
#include "machine/printf.h"

namespace ptxplus {
namespace {

Host* runtime = nullptr;

[[noreturn]] void failIn(const ptx_thread_info* thread, const std::string& what) {
  fail("kernel " + thread->m_kernel.name() + " " + what + "; without -ptx, the message names the instruction");
}

void trap(const ptx_instruction*, ptx_thread_info* thread) { failIn(thread, "hit a trap"); }

uint64_t callArgument(const ptx_instruction& call, ptx_thread_info& thread, unsigned index) {
  const operand_info& operand = call.operand_lookup((call.has_return() ? 2 : 1) + index);
  uint64_t value = 0;
  thread.m_local_mem->read(thread.get_local_mem_stack_pointer() + operand.get_symbol()->get_address(), sizeof value,
                           &value);
  return value;
}

// Generic addresses have windows for only so many cores, and a later core's would lie in global memory. Cores can share
// one, since each thread finds its own shared and local memory behind it.
unsigned windowOf(unsigned core) { return core % MAX_STREAMING_MULTIPROCESSORS; }

template <auto original, typename Result, typename... Rest>
Result inWindow(unsigned core, Rest... rest) {
  return original(windowOf(core), rest...);
}

void shareWindows() {
  redirect("_Z17shared_to_genericjy", inWindow<shared_to_generic, addr_t, addr_t>);
  redirect("_Z17generic_to_sharedjy", inWindow<generic_to_shared, addr_t, addr_t>);
  redirect("_Z14isspace_sharedjy", inWindow<isspace_shared, bool, addr_t>);
  redirect("_Z16local_to_genericjjy", inWindow<local_to_generic, addr_t, unsigned, addr_t>);
  redirect("_Z16generic_to_localjjy", inWindow<generic_to_local, addr_t, unsigned, addr_t>);
  redirect("_Z13isspace_localjjy", inWindow<isspace_local, bool, unsigned, addr_t>);
}

uint8_t genericByte(ptx_thread_info& thread, uint64_t address) {
  uint8_t byte = 0;
  switch (whichspace(address).get_type()) {
    case local_space:
      thread.m_local_mem->read(generic_to_local(windowOf(thread.get_hw_sid()), thread.get_hw_tid(), address), 1, &byte);
      break;
    case shared_space:
      thread.m_shared_mem->read(generic_to_shared(windowOf(thread.get_hw_sid()), address), 1, &byte);
      break;
    default:
      thread.get_global_memory()->read(address, 1, &byte);
  }
  return byte;
}

// The simulator's own copies each argument's pointer, and then frees it twice.
void copyArguments(const ptx_instruction* call, ptx_thread_info* thread, const function_info* target,
                   arg_buffer_list_t& arguments) {
  const unsigned first = target->has_return() ? 2 : 1;
  for (unsigned i = 0; i < target->num_args(); i++) {
    arguments.emplace_back(copy_arg_to_buffer(thread, call->operand_lookup(first + i), target->get_arg(i)), &context());
  }
}

void (*simulatorsCall)(const ptx_instruction*, ptx_thread_info*) = nullptr;

// The simulator's printf misreads every argument but the first, and it jumps into other functions that have no body.
void call(const ptx_instruction* instruction, ptx_thread_info* thread) {
  function_info& target = *instruction->func_addr().get_symbol()->get_pc();
  if (target.get_function_size() > 0) {
    simulatorsCall(instruction, thread);
  } else if (target.get_name() == "vprintf") {
    const ReadByte read = [thread](uint64_t address) { return genericByte(*thread, address); };
    const uint64_t format = callArgument(*instruction, *thread, 0);
    runtime->print(formatMessage(read, format, callArgument(*instruction, *thread, 1)).text);
  } else if (target.get_name() == "__assertfail") {
    failIn(thread, "failed an assertion");
  } else {
    fail("kernel " + thread->m_kernel.name() + " calls " + target.get_name() + ", which -ptx does not provide");
  }
}

}  // namespace

void servePtx(Host& host) {
  runtime = &host;
  gpu().m_global_mem = new HostMemory(host);
  shareWindows();
  redirect("_Z9trap_implPK15ptx_instructionP15ptx_thread_info", trap);
  redirectIfUsed(
      "_Z26copy_args_into_buffer_listPK15ptx_instructionP15ptx_thread_infoPK1"
      "3function_infoRNSt7__cxx114listI12arg_buffer_tSaIS9_EEE",
      reinterpret_cast<void*>(copyArguments));
  simulatorsCall = redirect("_Z9call_implPK15ptx_instructionP15ptx_thread_info", call);
}

}  // namespace ptxplus
