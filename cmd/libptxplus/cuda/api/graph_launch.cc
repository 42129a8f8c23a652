// Executable graphs.
#include "cuda/api/declarations.h"
#include "cuda/launches.h"
#include "cuda/transfers.h"

namespace ptxplus::runtime {
namespace {

cudaGraphExec_t makeExecutable(cudaGraph_t handle, uint64_t flags) {
  Graph& graph = graphOf(handle);
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) unsupported("launching a graph from the device");
  requireFlags(flags, cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority);
  require(graph.behindCycle() == nullptr);
  require(graph.instance.expired() || !graph.hasMemoryNodes(), cudaErrorNotSupported);
  const auto executable = std::make_shared<Executable>(Executable{graph.clone(), flags, nullptr});
  graph.instance = executable;
  return gpu().resources.executables.add(executable);
}

// Comes before any node is queued. The program may have freed memory since the nodes were made.
void checkNodes(const Graph& graph) {
  for (const auto& [id, node] : graph.nodes) {
    if (!node->enabled) continue;
    if (const auto* kernel = std::get_if<KernelCall>(&node->work)) requireClusterShape(*kernel);
    if (const auto* copy = std::get_if<Copy>(&node->work)) makeCopy(copy->request);
    if (const auto* fill = std::get_if<Fill>(&node->work)) makeFill(fill->slice, fill->depth, fill->slicePitch);
    if (const auto* child = std::get_if<ChildGraph>(&node->work)) checkNodes(*child->graph);
  }
}

// Notes what the graph will allocate and free. It throws, and notes nothing, if either would happen twice.
void trackAllocations(const Executable& executable) {
  auto live = gpu().pools.liveGraphMemory;
  const bool freesFirst = (executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  for (const Node* node : executable.graph->sorted()) {
    if (const auto* made = std::get_if<AllocateMemory>(&node->work)) {
      require(live.emplace(addressOf(made->memory->parameters.dptr), made->memory).second || freesFirst);
    }
    if (const auto* freed = std::get_if<FreeMemory>(&node->work)) {
      require(live.erase(addressOf(freed->memory->parameters.dptr)) != 0);
    }
  }
  gpu().pools.liveGraphMemory = std::move(live);
}

// Queues the nodes behind `start`, and gives their operations.
std::vector<Ticket> enqueueNodes(const Graph& graph, const Ticket& start, const Stream& stream, uint64_t flags) {
  Queue& queue = gpu().queue;
  std::map<const Node*, Ticket> tickets;
  std::vector<Ticket> all = {start};
  for (const Node* node : graph.sorted()) {
    std::vector<Ticket> before = {start};
    for (const Node* dependency : node->dependencies) before.push_back(tickets[dependency]);
    Work work = node->enabled ? node->work : Marker{};
    if (const auto* awaited = std::get_if<AwaitEvent>(&work)) before.push_back(awaited->event->recorded);
    if (const auto* child = std::get_if<ChildGraph>(&work)) {
      before = enqueueNodes(*child->graph, queue.add(Marker{}, before), stream, flags);
    }
    auto* kernel = std::get_if<KernelCall>(&work);
    if (kernel != nullptr && (flags & cudaGraphInstantiateFlagUseNodePriority) == 0)
      kernel->attributes.priority.reset();

    const Ticket ticket = queue.add(std::move(work), before, stream.id, stream.priority);
    if (const auto* recorded = std::get_if<RecordEvent>(&node->work)) {
      *recorded->event = {recorded->event->flags, ticket, nullptr, {}};
    }
    tickets[node] = ticket;
    all.push_back(ticket);
  }
  return all;
}

}  // namespace

EXPORT cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                 unsigned long long flags) {
  return call([&] {
    require(executable != nullptr);
    *executable = makeExecutable(graph, flags);
  });
}

EXPORT cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t instantiate(cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphNode_t* errorNode, char* log,
                        size_t logBytes) {
  if (errorNode != nullptr) *errorNode = nullptr;
  if (log != nullptr && logBytes != 0) *log = '\0';
  return cudaGraphInstantiateWithFlags(executable, graph, 0);
}

EXPORT cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                  cudaGraphInstantiateParams* parameters) {
  return call([&] {
    require(executable != nullptr);
    at(parameters).errNode_out = nullptr;
    parameters->result_out = cudaGraphInstantiateError;
    parameters->errNode_out = handleOf(graphOf(graph).behindCycle());
    if (parameters->errNode_out != nullptr) parameters->result_out = cudaGraphInstantiateInvalidStructure;
    *executable = makeExecutable(graph, parameters->flags & ~uint64_t{cudaGraphInstantiateFlagUpload});
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

EXPORT cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return call([&] { at(flags) = gpu().resources.executables[executable].flags; });
}

EXPORT cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo* outcome) {
  return call([&] {
    at(outcome) = {cudaGraphExecUpdateError, nullptr, nullptr};
    *outcome = update(*gpu().resources.executables[executable].graph, graphOf(graph));
    require(outcome->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t updateExecutable(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* errorNode,
                             cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo outcome = {};
  const cudaError_t status = cudaGraphExecUpdate(executable, graph, &outcome);
  if (errorNode != nullptr) *errorNode = outcome.errorNode;
  if (result != nullptr) *result = outcome.result;
  return status;
}

EXPORT cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return call([&] {
    Context& context = gpu();
    context.streams.enqueue(context.streams[stream], Marker{}, {context.resources.executables[executable].lastLaunch});
  });
}

EXPORT cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t streamHandle) {
  return call([&] {
    Context& context = gpu();
    Executable& executable = context.resources.executables[handle];
    Stream& stream = context.streams[streamHandle];
    checkNodes(*executable.graph);
    // An executable graph runs only once at a time.
    const Ticket start = context.streams.enqueue(stream, Marker{}, {executable.lastLaunch});
    trackAllocations(executable);
    const std::vector<Ticket> nodes = enqueueNodes(*executable.graph, start, stream, executable.flags);
    // The last operation keeps the graph, and so its memory and user objects, until the launch has ended.
    executable.lastLaunch = context.streams.enqueue(stream, ChildGraph{executable.graph}, nodes);
    context.queue.limitLength();
  });
}

EXPORT cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call([&] { gpu().resources.executables.remove(executable); });
}

}  // namespace ptxplus::runtime
