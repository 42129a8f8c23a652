#include <atomic>
#include <fstream>
#include <thread>

#include "runtime/harness.h"

namespace {

cudaGraph_t newGraph() {
  cudaGraph_t graph = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

struct Append : cudaKernelNodeParams {
  Append(int* p, int d, unsigned blocks = 1)
      : cudaKernelNodeParams{&fake::append, blocks, 1, 0, arguments, nullptr}, pointer(p), digit(d) {}
  int* pointer;
  int digit;
  void* arguments[2] = {&pointer, &digit};
};

cudaGraphNode_t addAppend(cudaGraph_t graph, const Append& kernel, std::vector<cudaGraphNode_t> after = {}) {
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel));
  return node;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

void run(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaDeviceSynchronize());
}

size_t edgeCount(cudaGraph_t graph) {
  size_t count = 0;
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, &count));
  return count;
}

cudaStreamCaptureStatus statusOf(cudaStream_t stream) {
  cudaStreamCaptureStatus status;
  OK(cudaStreamIsCapturing(stream, &status));
  return status;
}

}  // namespace

TEST(aGraphRunsInTheOrderOfItsEdges) {
  int* number = managedInts();
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t first = addAppend(graph, {number, 1});
  cudaGraphNode_t slow = addAppend(graph, {number, 2, 5}, {first});
  cudaGraphNode_t fast = addAppend(graph, {number, 3}, {first});
  addAppend(graph, {number, 4}, {slow, fast});
  cudaGraphExec_t executable = instantiated(graph);
  OK(cudaGraphDestroy(graph));
  INVALID(cudaGraphDestroy(graph));
  OK(cudaGraphUpload(executable, nullptr));
  // Two launches of one executable graph do not overlap, whatever their streams.
  OK(cudaGraphLaunch(executable, newStream()));
  OK(cudaGraphLaunch(executable, newStream()));
  OK(cudaGraphExecDestroy(executable));
  EQUAL(fetch(number), 13241324);
  INVALID(cudaGraphLaunch(executable, nullptr));
}

TEST(aGraphsShapeCanBeReadAndChanged) {
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t a, b, c, list[3], other[3];
  OK(cudaGraphAddEmptyNode(&a, graph, nullptr, 0));
  OK(cudaGraphAddEmptyNode(&b, graph, &a, 1));
  OK(cudaGraphAddEmptyNode(&c, graph, nullptr, 0));
  INVALID(cudaGraphAddEmptyNode(list, newGraph(), &a, 1));
  INVALID(cudaGraphAddDependencies(graph, &a, &b, 1));
  OK(cudaGraphAddDependencies_v2(graph, &b, &c, nullptr, 1));
  size_t count = 3;
  OK(cudaGraphGetEdges_v2(graph, list, other, nullptr, &count));
  TRUE(count == 2 && list[1] == b && other[1] == c && list[2] == nullptr);
  OK(cudaGraphGetRootNodes(graph, list, &count));
  TRUE(count == 1 && list[0] == a);
  OK(cudaGraphNodeGetDependencies(c, list, &count));
  OK(cudaGraphNodeGetDependentNodes(a, other, &count));
  TRUE(list[0] == b && other[0] == b);
  OK(cudaGraphNodeGetDependencies_v2(a, nullptr, nullptr, &count));
  EQUAL(count, 0);
  OK(cudaGraphNodeGetDependentNodes_v2(a, nullptr, nullptr, &count));
  EQUAL(count, 1);

  OK(cudaGraphAddDependencies(graph, &c, &a, 1));
  cudaGraphExec_t executable;
  cudaGraphInstantiateParams parameters = {};
  INVALID(cudaGraphInstantiateWithParams(&executable, graph, &parameters));
  EQUAL(parameters.result_out, cudaGraphInstantiateInvalidStructure);
  TRUE(parameters.errNode_out == a);
  OK(cudaGraphRemoveDependencies(graph, &c, &a, 1));
  INVALID(cudaGraphRemoveDependencies_v2(graph, &c, &a, nullptr, 1));

  cudaGraph_t clone;
  cudaGraphNodeType type;
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(list, b, clone));
  OK(cudaGraphNodeGetType(list[0], &type));
  OK(cudaGraphDestroyNode(list[0]));
  OK(cudaGraphGetNodes(clone, nullptr, &count));
  TRUE(type == cudaGraphNodeTypeEmpty && count == 2 && edgeCount(clone) == 0 && edgeCount(graph) == 2);

  OK(cudaGraphDebugDotPrint(graph, "graph.dot", 0));
  std::string text;
  std::getline(std::ifstream("graph.dot"), text, '\0');
  TRUE(text.find("1 -> 2;") != std::string::npos);
  EQUAL(cudaGraphDebugDotPrint(graph, "nowhere/graph.dot", 0), cudaErrorOperatingSystem);
}

TEST(kernelNodesCanBeChanged) {
  int* number = managedInts();
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t node = addAppend(graph, {number, 1});
  cudaGraphExec_t executable = instantiated(graph);
  const Append two(number, 2), three(number, 3);
  OK(cudaGraphKernelNodeSetParams(node, &two));
  cudaKernelNodeParams read;
  OK(cudaGraphKernelNodeGetParams(node, &read));
  TRUE(read.func == &fake::append && *static_cast<int*>(read.kernelParams[1]) == 2);
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaGraphExecKernelNodeSetParams(executable, node, &three));
  run(executable);
  unsigned enabled = 1;
  OK(cudaGraphNodeSetEnabled(executable, node, 0));
  OK(cudaGraphNodeGetEnabled(executable, node, &enabled));
  run(executable);
  OK(cudaGraphNodeSetEnabled(executable, node, 1));
  cudaGraphExecUpdateResultInfo outcome;
  OK(cudaGraphExecUpdate(executable, graph, &outcome));
  run(executable);
  TRUE(*number == 132 && enabled == 0);

  cudaGraphNode_t second = addAppend(graph, {number, 4}, {node});
  EQUAL(cudaGraphExecUpdate(executable, graph, &outcome), cudaErrorGraphExecUpdateFailure);
  EQUAL(outcome.result, cudaGraphExecUpdateErrorTopologyChanged);
  INVALID(cudaGraphExecKernelNodeSetParams(executable, second, &two));
  cudaGraph_t empty = newGraph();
  cudaGraphNode_t nothing;
  OK(cudaGraphAddEmptyNode(&nothing, empty, nullptr, 0));
  EQUAL(cudaGraphExecUpdate(executable, empty, &outcome), cudaErrorGraphExecUpdateFailure);
  TRUE(outcome.result == cudaGraphExecUpdateErrorNodeTypeChanged && outcome.errorNode == nothing);
  INVALID(cudaGraphKernelNodeGetParams(nothing, &read));

  cudaKernelNodeAttrValue value = {};
  value.cooperative = 1;
  OK(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeCooperative, &value));
  OK(cudaGraphKernelNodeCopyAttributes(second, node));
  value = {};
  OK(cudaGraphKernelNodeGetAttribute(second, cudaKernelNodeAttributeCooperative, &value));
  EQUAL(value.cooperative, 1);
}

TEST(aKernelNodeKeepsAndPassesOnItsCarveOut) {
  fake::properties.carveOuts = {16 << 10, 100 << 10};
  cudaGraph_t graph = newGraph();
  const cudaKernelNodeParams heavy = {&fake::heavy, 1, 32};
  cudaGraphNode_t first, second;
  OK(cudaGraphAddKernelNode(&first, graph, nullptr, 0, &heavy));
  OK(cudaGraphAddKernelNode(&second, graph, &first, 1, &heavy));
  const auto preferredCarveOut = static_cast<cudaKernelNodeAttrID>(14);
  const cudaKernelNodeAttrValue least = {};
  OK(cudaGraphKernelNodeSetAttribute(first, preferredCarveOut, &least));
  OK(cudaGraphKernelNodeCopyAttributes(second, first));
  OK(cudaGraphKernelNodeSetParams(first, &heavy));
  run(instantiated(graph));
  // Three blocks of 4 + 1 KiB fit in 16.
  EQUAL(fake::started.at(0).launch.blocksPerMultiprocessor, 3);
  EQUAL(fake::started.at(1).launch.blocksPerMultiprocessor, 3);
}

TEST(aKernelNodesClustersComeFromItsAttributeOrItsCode) {
  fake::properties.arch = 90;
  cudaGraph_t graph = newGraph();
  cudaKernelNodeParams kernel = {&fake::paired, 4, 32};
  cudaGraphNode_t node;
  OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  kernel.func = &fake::bounded;
  OK(cudaGraphKernelNodeSetParams(node, &kernel));
  run(instantiated(graph));
  EQUAL(fake::started.at(0).launch.cluster.x, 1);

  kernel.func = &fake::clustered;
  OK(cudaGraphKernelNodeSetParams(node, &kernel));
  EQUAL(cudaGraphLaunch(instantiated(graph), nullptr), cudaErrorInvalidClusterSize);
  cudaKernelNodeAttrValue shape = {};
  shape.clusterDim = {4, 1, 1};
  OK(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeClusterDimension, &shape));
  OK(cudaGraphKernelNodeSetParams(node, &kernel));
  run(instantiated(graph));
  EQUAL(fake::started.at(1).launch.cluster.x, 4);
}

TEST(copyNodesCanBeChanged) {
  Ints host = {1, 2, 3, 4};
  int* device = deviceInts();
  int back = 0;
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t in, toSymbol, fromSymbol, outward;
  const auto kAny = cudaMemcpyDefault;
  OK(cudaGraphAddMemcpyNode1D(&in, graph, nullptr, 0, device, &host[0], 4, kAny));
  OK(cudaGraphAddMemcpyNodeToSymbol(&toSymbol, graph, &in, 1, fake::table, device, 4, 0, kAny));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&fromSymbol, graph, &toSymbol, 1, device, fake::table, 4, 0, kAny));
  cudaMemcpy3DParms copy;
  OK(cudaGraphMemcpyNodeGetParams(in, &copy));
  copy.srcPtr.ptr = device;
  copy.dstPtr.ptr = &back;
  OK(cudaGraphAddMemcpyNode(&outward, graph, &fromSymbol, 1, &copy));
  cudaGraphExec_t executable = instantiated(graph);
  host[0] = 5;  // a graph reads its source when it runs
  run(executable);
  EQUAL(back, 5);

  OK(cudaGraphExecMemcpyNodeSetParams1D(executable, in, device, &host[1], 4, kAny));
  OK(cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, toSymbol, fake::table, device, 4, 4, kAny));
  OK(cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, fromSymbol, device, fake::table, 4, 4, kAny));
  copy.dstPtr.ptr = &host[3];
  OK(cudaGraphExecMemcpyNodeSetParams(executable, outward, &copy));
  run(executable);
  EQUAL(host[3], 2);
  OK(cudaGraphMemcpyNodeSetParams1D(in, device, &host[2], 4, kAny));
  OK(cudaGraphMemcpyNodeSetParamsToSymbol(toSymbol, fake::table, device, 4, 8, kAny));
  OK(cudaGraphMemcpyNodeSetParamsFromSymbol(fromSymbol, device, fake::table, 4, 8, kAny));
  OK(cudaGraphMemcpyNodeSetParams(outward, &copy));
  run(instantiated(graph));
  EQUAL(host[3], 3);
  OK(cudaFree(device));
  INVALID(cudaGraphLaunch(executable, nullptr));
}

TEST(updatesKeepTheShapeOfCopiesAndMemsets) {
  int* device = deviceInts(64);
  int* pinned = pinnedInts();
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t copy, fill;
  cudaMemsetParams rows = {device, 32, 1, 4, 2, 2};
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, device, pinned, 4, cudaMemcpyDefault));
  OK(cudaGraphAddMemsetNode(&fill, graph, &copy, 1, &rows));
  cudaGraphExec_t executable = instantiated(graph);
  INVALID(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, device, pinned, 0, cudaMemcpyDefault));
  INVALID(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, pinned, device, 4, cudaMemcpyDefault));
  rows.width = 3;
  INVALID(cudaGraphExecMemsetNodeSetParams(executable, fill, &rows));
  OK(cudaGraphMemsetNodeSetParams(fill, &rows));
  cudaGraphExecUpdateResultInfo outcome;
  EQUAL(cudaGraphExecUpdate(executable, graph, &outcome), cudaErrorGraphExecUpdateFailure);
  TRUE(outcome.result == cudaGraphExecUpdateErrorParametersChanged && outcome.errorNode == fill);
}

TEST(memsetHostAndChildNodes) {
  int* number = managedInts();
  const cudaHostFn_t negate = [](void* p) { *static_cast<int*>(p) *= -1; };
  const cudaHostFn_t twice = [](void* p) { *static_cast<int*>(p) *= 2; };
  cudaGraph_t graph = newGraph();
  cudaGraph_t inner = newGraph();
  cudaGraphNode_t innerNode = addAppend(inner, {number, 2});
  cudaGraphNode_t fill, child, host;
  cudaMemsetParams memset = {number, 0, 1, 4, 1, 1};
  cudaHostNodeParams function = {negate, number};
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &memset));
  OK(cudaGraphAddChildGraphNode(&child, graph, &fill, 1, inner));
  OK(cudaGraphAddHostNode(&host, graph, &child, 1, &function));
  cudaGraphExec_t executable = instantiated(graph);
  run(executable);
  EQUAL(*number, -12);

  memset.value = 3;
  function.fn = twice;
  const Append four(number, 4);
  OK(cudaGraphKernelNodeSetParams(innerNode, &four));
  OK(cudaGraphExecMemsetNodeSetParams(executable, fill, &memset));
  OK(cudaGraphExecChildGraphNodeSetParams(executable, child, inner));
  OK(cudaGraphExecHostNodeSetParams(executable, host, &function));
  run(executable);
  EQUAL(*number, 68);

  OK(cudaGraphMemsetNodeSetParams(fill, &memset));
  OK(cudaGraphHostNodeSetParams(host, &function));
  memset = {};
  function = {};
  cudaGraph_t embedded;
  OK(cudaGraphMemsetNodeGetParams(fill, &memset));
  OK(cudaGraphHostNodeGetParams(host, &function));
  OK(cudaGraphChildGraphNodeGetGraph(child, &embedded));
  TRUE(memset.value == 3 && function.fn == twice && embedded != inner);
  INVALID(cudaGraphDestroy(embedded));
  cudaMemAllocNodeParams wanted = {
      {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}}, nullptr, 0, 4};
  INVALID(cudaGraphAddMemAllocNode(&child, embedded, nullptr, 0, &wanted));
  INVALID(cudaGraphMemsetNodeSetParams(host, &memset));
}

TEST(nodesOfAnyKindThroughOneStructure) {
  int* number = managedInts();
  cudaGraph_t graph = newGraph();
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeMemset};
  parameters.memset = {number, 0, 0x0102, 2, 2, 1};
  cudaGraphNode_t node, second;
  OK(cudaGraphAddNode(&node, graph, nullptr, 0, &parameters));
  cudaGraphExec_t executable = instantiated(graph);
  run(executable);
  EQUAL(*number, 0x01020102);
  parameters.memset.value = 3;
  OK(cudaGraphExecNodeSetParams(executable, node, &parameters));
  run(executable);
  EQUAL(*number, 0x00030003);
  parameters.memset.value = 4;
  OK(cudaGraphNodeSetParams(node, &parameters));
  run(instantiated(graph));
  EQUAL(*number, 0x00040004);
  const cudaGraphEdgeData early = {1, 0, 1};
  EQUAL(cudaGraphAddNode_v2(&second, graph, &node, &early, 1, &parameters), cudaErrorNotSupported);
}

TEST(eventNodesTieGraphsTogether) {
  int* number = managedInts();
  cudaEvent_t unused = newEvent();
  cudaEvent_t event = newEvent();
  cudaEvent_t read = nullptr;
  cudaGraph_t producer = newGraph();
  cudaGraph_t consumer = newGraph();
  cudaGraphNode_t slow = addAppend(producer, {number, 1, 9});
  cudaGraphNode_t record, wait;
  OK(cudaGraphAddEventRecordNode(&record, producer, &slow, 1, unused));
  OK(cudaGraphAddEventWaitNode(&wait, consumer, nullptr, 0, unused));
  addAppend(consumer, {number, 2}, {wait});
  cudaGraphExec_t first = instantiated(producer);
  cudaGraphExec_t second = instantiated(consumer);
  OK(cudaGraphExecEventRecordNodeSetEvent(first, record, event));
  OK(cudaGraphExecEventWaitNodeSetEvent(second, wait, event));
  OK(cudaGraphLaunch(first, newStream()));
  OK(cudaGraphLaunch(second, newStream()));
  EQUAL(cudaEventQuery(event), cudaErrorNotReady);
  EQUAL(fetch(number), 12);
  OK(cudaGraphEventRecordNodeSetEvent(record, event));
  OK(cudaGraphEventRecordNodeGetEvent(record, &read));
  TRUE(read == event);
  OK(cudaGraphEventWaitNodeSetEvent(wait, event));
  OK(cudaGraphEventWaitNodeGetEvent(wait, &unused));
  TRUE(unused == event);
}

TEST(aGraphAllocatesAndFrees) {
  cudaGraph_t graph = newGraph();
  cudaMemAllocNodeParams wanted = {
      {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}}, nullptr, 0, 4096};
  cudaMemAllocNodeParams read;
  cudaGraphNode_t allocate, free;
  OK(cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &wanted));
  OK(cudaGraphMemAllocNodeGetParams(allocate, &read));
  auto* number = static_cast<int*>(read.dptr);
  addAppend(graph, {number, 1}, {allocate});
  cudaGraphExec_t executable = instantiated(graph);
  cudaGraphExec_t another;
  TRUE(cudaGraphInstantiate(&another, graph, 0) != cudaSuccess);
  run(executable);
  EQUAL(fetch(number), 1);
  INVALID(cudaGraphLaunch(executable, nullptr));
  OK(cudaFree(number));
  run(executable);

  cudaGraph_t freeing = newGraph();
  void* freed = nullptr;
  INVALID(cudaGraphAddMemFreeNode(&free, freeing, nullptr, 0, deviceInts()));
  OK(cudaGraphAddMemFreeNode(&free, freeing, nullptr, 0, number));
  OK(cudaGraphMemFreeNodeGetParams(free, &freed));
  TRUE(freed == number);
  another = instantiated(freeing);
  run(another);
  INVALID(cudaFree(number));

  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphInstantiateWithFlags(&executable, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  unsigned long long flags = 0;
  OK(cudaGraphExecGetFlags(executable, &flags));
  EQUAL(flags, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  run(executable);
  run(executable);
  run(another);
  for (cudaGraphExec_t each : {executable, another}) OK(cudaGraphExecDestroy(each));
  for (cudaGraph_t each : {graph, freeing}) OK(cudaGraphDestroy(each));
  uint64_t bytes = 0;
  OK(cudaDeviceGraphMemTrim(0));
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &bytes));
  EQUAL(bytes, 4096);
  INVALID(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &bytes));
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &bytes));
  EQUAL(bytes, 0);
}

TEST(captureFollowsEventsAcrossStreams) {
  int* result = pinnedInts();
  cudaStream_t origin = newStream();
  cudaStream_t side = newStream();
  cudaEvent_t event = newEvent();
  int* number = nullptr;
  OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(out(&number), 4, origin));
  OK(cudaMemsetAsync(number, 0, 4, origin));
  OK(cudaEventRecord(event, origin));
  OK(cudaStreamWaitEvent(side, event));
  EQUAL(statusOf(side), cudaStreamCaptureStatusActive);
  OK(append(number, 1, side, 5));
  OK(append(number, 2, origin));
  OK(cudaEventRecord(event, side));
  OK(cudaStreamWaitEvent(origin, event));
  OK(cudaMemcpyAsync(result, number, 4, cudaMemcpyDefault, origin));
  OK(cudaFreeAsync(number, origin));
  cudaGraph_t graph;
  OK(cudaStreamEndCapture(origin, &graph));
  TRUE(statusOf(side) == cudaStreamCaptureStatusNone && edgeCount(graph) == 6 && fake::started.empty());
  cudaGraphExec_t executable = instantiated(graph);
  run(executable);
  run(executable);
  EQUAL(*result, 21);
}

TEST(captureCanBeSteered) {
  int* number = managedInts();
  cudaStream_t stream = newStream();
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t first = addAppend(graph, {number, 1, 9});
  OK(cudaStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, cudaStreamCaptureModeRelaxed));
  OK(append(number, 2, stream, 9));
  cudaStreamCaptureStatus status;
  unsigned long long id, sameId;
  cudaGraph_t growing;
  const cudaGraphNode_t* last;
  size_t count;
  OK(cudaStreamGetCaptureInfo(stream, &status, &id));
  OK(cudaStreamGetCaptureInfo_v2(stream, &status, &sameId, &growing, &last, &count));
  TRUE(id == sameId && growing == graph && count == 1);
  cudaGraphNode_t added = addAppend(graph, {number, 3, 9}, {last[0]});
  OK(cudaStreamUpdateCaptureDependencies(stream, &added, 1, cudaStreamSetCaptureDependencies));
  OK(cudaStreamUpdateCaptureDependencies_v2(stream, &first, nullptr, 1, cudaStreamAddCaptureDependencies));
  OK(cudaStreamGetCaptureInfo_v3(stream, &status, nullptr, nullptr, &last, nullptr, &count));
  EQUAL(count, 2);
  OK(append(number, 4, stream));
  OK(cudaStreamEndCapture(stream, &growing));
  run(instantiated(growing));
  EQUAL(*number, 1234);
}

TEST(captureRefusesWhatAGraphCannotRepeat) {
  int* number = deviceInts();
  cudaStream_t stream = newStream();
  cudaStream_t side = newStream();
  cudaEvent_t event = newEvent();
  cudaGraph_t graph;
  void* more;
  EQUAL(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  EQUAL(cudaStreamEndCapture(stream, &graph), cudaErrorIllegalState);
  const std::vector<std::pair<std::function<cudaError_t()>, cudaError_t>> mistakes = {
      {[&] { return cudaMalloc(&more, 4); }, cudaErrorStreamCaptureUnsupported},
      {[&] { return cudaStreamSynchronize(stream); }, cudaErrorStreamCaptureUnsupported},
      {[&] { return cudaDeviceSynchronize(); }, cudaErrorStreamCaptureUnsupported},
      {[&] { return append(number, 1); }, cudaErrorStreamCaptureImplicit},
      {[&] { return cudaEventQuery(event); }, cudaErrorCapturedEvent},
  };
  for (const auto& [mistake, error] : mistakes) {
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(event, stream));
    EQUAL(mistake(), error);
    EQUAL(statusOf(stream), cudaStreamCaptureStatusInvalidated);
    EQUAL(append(number, 1, stream), cudaErrorStreamCaptureInvalidated);
    EQUAL(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
    TRUE(graph == nullptr);
  }

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EQUAL(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaErrorIllegalState);
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  EQUAL(mode, cudaStreamCaptureModeGlobal);
  OK(cudaMalloc(&more, 4));
  std::thread([&] { EQUAL(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureWrongThread); }).join();
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(side, event));
  OK(append(number, 1, side));
  EQUAL(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureUnjoined);
}

TEST(aUserObjectOutlivesItsGraphsLaunches) {
  static std::atomic<int> seen{0};
  int* number = managedInts();
  const cudaHostFn_t destroy = [](void* p) { seen = *static_cast<int*>(p); };
  cudaUserObject_t object;
  INVALID(cudaUserObjectCreate(&object, number, destroy, 1, 0));
  OK(cudaUserObjectCreate(&object, number, destroy, 1, cudaUserObjectNoDestructorSync));
  cudaGraph_t graph = newGraph();
  addAppend(graph, {number, 7});
  OK(cudaUserObjectRetain(object, 2));
  OK(cudaGraphRetainUserObject(graph, object, 2, cudaGraphUserObjectMove));
  OK(cudaUserObjectRelease(object, 1));
  INVALID(cudaUserObjectRelease(object, 1));
  cudaGraphExec_t executable = instantiated(graph);
  OK(cudaGraphReleaseUserObject(graph, object, 2));
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaDeviceSynchronize());
  OK(cudaDeviceSynchronize());
  EQUAL(seen, 7);
}
