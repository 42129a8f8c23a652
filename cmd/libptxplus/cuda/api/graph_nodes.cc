// Adding each kind of node to a graph, and reading and changing its parameters there or in an executable graph.
#include "cuda/api/declarations.h"
#include "cuda/launches.h"
#include "cuda/transfers.h"

namespace ptxplus::runtime {
namespace {

void addNode(cudaGraphNode_t* node, cudaGraph_t handle, const cudaGraphNode_t* dependencies, size_t count, Work work) {
  Graph& graph = graphOf(handle);
  require(node != nullptr);
  require(!graph.embedded ||
          !(std::holds_alternative<AllocateMemory>(work) || std::holds_alternative<FreeMemory>(work)));
  if (const auto* freed = std::get_if<FreeMemory>(&work)) {
    for (const auto& [id, other] : graph.nodes) {
      const auto* earlier = std::get_if<FreeMemory>(&other->work);
      require(earlier == nullptr || earlier->memory != freed->memory);
    }
  }
  *node = handleOf(&graph.add(std::move(work), nodesOf(graph, dependencies, count)));
}

// A kernel keeps its attributes.
void replaceWork(Node& node, Work work) {
  require(node.work.index() == work.index());
  if (auto* kernel = std::get_if<KernelCall>(&work)) {
    setAttributes(*kernel, std::get<KernelCall>(node.work).attributes);
  }
  node.work = std::move(work);
}

void setNode(cudaGraphNode_t node, Work work) { replaceWork(nodeOf(node), std::move(work)); }

Node& nodeIn(cudaGraphExec_t executable, cudaGraphNode_t node) {
  return gpu().resources.executables[executable].graph->copyOf(nodeOf(node));
}

bool isOneRow(const Copy& copy) { return copy.extent.height == 1 && copy.extent.depth == 1; }

void setNodeIn(cudaGraphExec_t executable, cudaGraphNode_t handle, Work work) {
  Node& node = nodeIn(executable, handle);
  const auto* child = std::get_if<ChildGraph>(&work);
  if (child != nullptr && node.type() == cudaGraphNodeTypeGraph) {
    require(update(*std::get<ChildGraph>(node.work).graph, *child->graph).result == cudaGraphExecUpdateSuccess);
    return;
  }
  require(canReplace(node.work, work));
  if (const auto* copy = std::get_if<Copy>(&work)) require(isOneRow(*copy) && isOneRow(std::get<Copy>(node.work)));
  replaceWork(node, std::move(work));
}

template <class Kind>
Kind& workOf(cudaGraphNode_t node) {
  return at(std::get_if<Kind>(&nodeOf(node).work));
}

Fill memsetWork(const cudaMemsetParams& parameters) {
  require(parameters.width != 0 && parameters.height != 0);
  return makeFill(parameters);
}

HostCall hostWork(const cudaHostNodeParams& parameters) {
  require(parameters.fn != nullptr);
  return {parameters, nullptr};
}

ChildGraph childWork(cudaGraph_t graph) { return graphOf(graph).asChild(); }
RecordEvent recordWork(cudaEvent_t event) { return {gpu().resources.events.share(event)}; }
AwaitEvent awaitWork(cudaEvent_t event) { return {gpu().resources.events.share(event)}; }
FreeMemory freeWork(void* pointer) { return {gpu().pools.graphMemoryAt(addressOf(pointer))}; }
cudaEvent_t eventHandle(const std::shared_ptr<Event>& event) { return reinterpret_cast<cudaEvent_t>(event.get()); }

AllocateMemory allocateWork(const cudaMemPoolProps& properties, size_t bytes, void*& pointer) {
  AllocateMemory work = {gpu().pools.reserveForGraph({properties, nullptr, 0, bytes, nullptr})};
  pointer = work.memory->parameters.dptr;
  return work;
}

Work anyWork(cudaGraphNodeParams* parameters) {
#if CUDART_VERSION >= 12020
  cudaGraphNodeParams& p = at(parameters);
  switch (p.type) {
    case cudaGraphNodeTypeEmpty:
      return Marker{};
    case cudaGraphNodeTypeKernel:
      return makeKernelCall({p.kernel.func, p.kernel.gridDim, p.kernel.blockDim, p.kernel.sharedMemBytes,
                             p.kernel.kernelParams, p.kernel.extra});
    case cudaGraphNodeTypeMemcpy:
      return makeCopy(p.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return memsetWork(
          {p.memset.dst, p.memset.pitch, p.memset.value, p.memset.elementSize, p.memset.width, p.memset.height});
    case cudaGraphNodeTypeHost:
      return hostWork({p.host.fn, p.host.userData});
    case cudaGraphNodeTypeGraph:
      return childWork(p.graph.graph);
    case cudaGraphNodeTypeEventRecord:
      return recordWork(p.eventRecord.event);
    case cudaGraphNodeTypeWaitEvent:
      return awaitWork(p.eventWait.event);
    case cudaGraphNodeTypeMemAlloc:
      return allocateWork(p.alloc.poolProps, p.alloc.bytesize, p.alloc.dptr);
    case cudaGraphNodeTypeMemFree:
      return freeWork(p.free.dptr);
    default:
      unsupported("a conditional or external semaphore node");
  }
#else
  require(parameters != nullptr);
  unsupported("with a toolkit older than CUDA 12.2 in CUDA_INSTALL_PATH, cudaGraphNodeParams");
#endif
}

// The parameters of the nodes that allocate and free cannot be changed.
Work changedWork(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  const cudaGraphNodeType type = nodeOf(node).type();
  require(type != cudaGraphNodeTypeMemAlloc && type != cudaGraphNodeTypeMemFree, cudaErrorNotSupported);
  return anyWork(parameters);
}

void setKernelAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id, const cudaKernelNodeAttrValue& value) {
  auto& kernel = workOf<KernelCall>(node);
  LaunchAttributes attributes = kernel.attributes;
  changeAttribute(attributes, id, value);
  setAttributes(kernel, attributes);
  nodeOf(node).attributes[id] = value;
}

Node& switchableNode(cudaGraphExec_t executable, cudaGraphNode_t handle) {
  Node& node = nodeIn(executable, handle);
  const cudaGraphNodeType type = node.type();
  require(type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy || type == cudaGraphNodeTypeMemset);
  return node;
}

}  // namespace

EXPORT cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          size_t count, const cudaKernelNodeParams* parameters) {
  return call([&] { addNode(node, graph, after, count, makeKernelCall(at(parameters))); });
}

EXPORT cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* parameters) {
  return call([&] { setNode(node, makeKernelCall(at(parameters))); });
}

EXPORT cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                    const cudaKernelNodeParams* parameters) {
  return call([&] { setNodeIn(executable, node, makeKernelCall(at(parameters))); });
}

EXPORT cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          size_t count, const cudaMemcpy3DParms* parameters) {
  return call([&] { addNode(node, graph, after, count, makeCopy(at(parameters))); });
}

EXPORT cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* parameters) {
  return call([&] { setNode(node, makeCopy(at(parameters))); });
}

EXPORT cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                    const cudaMemcpy3DParms* parameters) {
  return call([&] { setNodeIn(executable, node, makeCopy(at(parameters))); });
}

EXPORT cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                            size_t count, void* to, const void* from, size_t bytes,
                                            cudaMemcpyKind kind) {
  return call([&] { addNode(node, graph, after, count, makeCopy(to, from, bytes, kind)); });
}

EXPORT cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t bytes,
                                                  cudaMemcpyKind kind) {
  return call([&] { setNode(node, makeCopy(to, from, bytes, kind)); });
}

EXPORT cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                      const void* from, size_t bytes, cudaMemcpyKind kind) {
  return call([&] { setNodeIn(executable, node, makeCopy(to, from, bytes, kind)); });
}

EXPORT cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                  const cudaGraphNode_t* after, size_t count, const void* symbol,
                                                  const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return call([&] { addNode(node, graph, after, count, makeCopyToSymbol(symbol, from, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* from,
                                                        size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return call([&] { setNode(node, makeCopyToSymbol(symbol, from, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                            const void* symbol, const void* from, size_t bytes,
                                                            size_t offset, cudaMemcpyKind kind) {
  return call([&] { setNodeIn(executable, node, makeCopyToSymbol(symbol, from, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                    const cudaGraphNode_t* after, size_t count, void* to,
                                                    const void* symbol, size_t bytes, size_t offset,
                                                    cudaMemcpyKind kind) {
  return call([&] { addNode(node, graph, after, count, makeCopyFromSymbol(to, symbol, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol,
                                                          size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return call([&] { setNode(node, makeCopyFromSymbol(to, symbol, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                              void* to, const void* symbol, size_t bytes, size_t offset,
                                                              cudaMemcpyKind kind) {
  return call([&] { setNodeIn(executable, node, makeCopyFromSymbol(to, symbol, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          size_t count, const cudaMemsetParams* parameters) {
  return call([&] { addNode(node, graph, after, count, memsetWork(at(parameters))); });
}

EXPORT cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
  return call([&] { setNode(node, memsetWork(at(parameters))); });
}

EXPORT cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                    const cudaMemsetParams* parameters) {
  return call([&] { setNodeIn(executable, node, memsetWork(at(parameters))); });
}

EXPORT cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                        size_t count, const cudaHostNodeParams* parameters) {
  return call([&] { addNode(node, graph, after, count, hostWork(at(parameters))); });
}

EXPORT cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
  return call([&] { setNode(node, hostWork(at(parameters))); });
}

EXPORT cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaHostNodeParams* parameters) {
  return call([&] { setNodeIn(executable, node, hostWork(at(parameters))); });
}

EXPORT cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                               size_t count, cudaEvent_t event) {
  return call([&] { addNode(node, graph, after, count, recordWork(event)); });
}

EXPORT cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return call([&] { setNode(node, recordWork(event)); });
}

EXPORT cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                        cudaEvent_t event) {
  return call([&] { setNodeIn(executable, node, recordWork(event)); });
}

EXPORT cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                             size_t count, cudaEvent_t event) {
  return call([&] { addNode(node, graph, after, count, awaitWork(event)); });
}

EXPORT cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return call([&] { setNode(node, awaitWork(event)); });
}

EXPORT cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                      cudaEvent_t event) {
  return call([&] { setNodeIn(executable, node, awaitWork(event)); });
}

EXPORT cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                              size_t count, cudaGraph_t child) {
  return call([&] { addNode(node, graph, after, count, childWork(child)); });
}

EXPORT cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                        cudaGraph_t child) {
  return call([&] { setNodeIn(executable, node, childWork(child)); });
}

EXPORT cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                         size_t count) {
  return call([&] { addNode(node, graph, after, count, Marker{}); });
}

EXPORT cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                            size_t count, cudaMemAllocNodeParams* parameters) {
  return call([&] {
    cudaMemAllocNodeParams& wanted = at(parameters);
    addNode(node, graph, after, count, allocateWork(wanted.poolProps, wanted.bytesize, wanted.dptr));
  });
}

EXPORT cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                           size_t count, void* pointer) {
  return call([&] { addNode(node, graph, after, count, freeWork(pointer)); });
}

EXPORT cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* parameters) {
  return call([&] {
    requirePlainEdges(edges, count);
    addNode(node, graph, after, count, anyWork(parameters));
#if CUDART_VERSION >= 12020
    if (parameters->type == cudaGraphNodeTypeGraph) {
      parameters->graph.graph = handleOf(workOf<ChildGraph>(*node).graph.get());
    }
#endif
  });
}

EXPORT cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

EXPORT cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return call([&] { setNode(node, changedWork(node, parameters)); });
}

EXPORT cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                              cudaGraphNodeParams* parameters) {
  return call([&] { setNodeIn(executable, node, changedWork(node, parameters)); });
}

EXPORT cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return call([&] {
    auto& kernel = workOf<KernelCall>(node);
    Launch& launch = kernel.launch;
    std::vector<void*>& arguments = nodeOf(node).arguments;
    arguments.clear();
    for (const Parameter& parameter : launch.kernel->parameters) {
      arguments.push_back(&launch.parameters[parameter.offset]);
    }
    at(parameters) = {kernel.symbol,
                      {launch.grid.x, launch.grid.y, launch.grid.z},
                      {launch.block.x, launch.block.y, launch.block.z},
                      launch.dynamicSharedBytes,
                      arguments.data(),
                      nullptr};
  });
}

EXPORT cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return call([&] { at(parameters) = workOf<Copy>(node).request; });
}

EXPORT cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return call([&] {
    require(workOf<Fill>(node).depth == 1, cudaErrorNotSupported);
    at(parameters) = workOf<Fill>(node).slice;
  });
}

EXPORT cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return call([&] { at(parameters) = workOf<HostCall>(node).function; });
}

EXPORT cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return call([&] { at(graph) = handleOf(workOf<ChildGraph>(node).graph.get()); });
}

EXPORT cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call([&] { at(event) = eventHandle(workOf<RecordEvent>(node).event); });
}

EXPORT cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call([&] { at(event) = eventHandle(workOf<AwaitEvent>(node).event); });
}

EXPORT cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
  return call([&] { at(parameters) = workOf<AllocateMemory>(node).memory->parameters; });
}

EXPORT cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return call([&] { at(static_cast<void**>(pointer)) = workOf<FreeMemory>(node).memory->parameters.dptr; });
}

EXPORT cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                                   const cudaKernelNodeAttrValue* value) {
  return call([&] { setKernelAttribute(node, id, at(value)); });
}

EXPORT cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                                   cudaKernelNodeAttrValue* value) {
  return call([&] {
    const auto& kernel = workOf<KernelCall>(node);
    const auto& attributes = nodeOf(node).attributes;
    at(value) = attributes.count(id) != 0 ? attributes.at(id) : cudaKernelNodeAttrValue{};
    if (id == cudaLaunchAttributeCooperative) value->cooperative = kernel.attributes.cooperative ? 1 : 0;
    if (id == cudaLaunchAttributeClusterDimension && kernel.launch.hasExplicitCluster) {
      value->clusterDim = {kernel.launch.cluster.x, kernel.launch.cluster.y, kernel.launch.cluster.z};
    }
    if (id == cudaLaunchAttributePriority) value->priority = kernel.attributes.priority.value_or(kLeastPriority);
  });
}

// CUDA 12's header names the two the other way round. The driver's, and CUDA 13's, have this order.
EXPORT cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return call([&] {
    LaunchAttributes attributes = workOf<KernelCall>(from).attributes;
    auto& target = workOf<KernelCall>(to);
    // This one concerns the node's edges, which are not copied.
    attributes.mayStartEarly = target.attributes.mayStartEarly;
    setAttributes(target, attributes);
    nodeOf(to).attributes = nodeOf(from).attributes;
  });
}

EXPORT cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled) {
  return call([&] { switchableNode(executable, node).enabled = enabled != 0; });
}

EXPORT cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled) {
  return call([&] { at(enabled) = switchableNode(executable, node).enabled ? 1 : 0; });
}

}  // namespace ptxplus::runtime
