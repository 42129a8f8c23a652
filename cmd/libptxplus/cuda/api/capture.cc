// Capturing a graph from streams.
#include "cuda/api/declarations.h"
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

cudaStreamCaptureStatus captureStatus(const Stream& stream) {
  require(!gpu().streams.joinsCapture(stream), cudaErrorStreamCaptureImplicit);
  if (!stream.capture) return cudaStreamCaptureStatusNone;
  return stream.capture->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

}  // namespace

EXPORT cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call([&] { gpu().streams.beginCapture(gpu().streams[stream], mode, std::make_shared<Graph>()); });
}

EXPORT cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph, const cudaGraphNode_t* after,
                                                 const cudaGraphEdgeData* edges, size_t count,
                                                 cudaStreamCaptureMode mode) {
  return call([&] {
    Context& context = gpu();
    Stream& stream = context.streams[handle];
    requirePlainEdges(edges, count);
    std::vector<Node*> nodes = nodesOf(graphOf(graph), after, count);
    context.streams.beginCapture(stream, mode, context.resources.graphs.share(graph));
    stream.lastNodes = std::move(nodes);
  });
}

EXPORT cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&] {
    Context& context = gpu();
    if (graph != nullptr) *graph = nullptr;
    cudaGraph_t captured = context.resources.graphs.add(context.streams.endCapture(context.streams[stream]));
    if (graph != nullptr) *graph = captured;
  });
}

EXPORT cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                               unsigned long long* id, cudaGraph_t* graph,
                                               const cudaGraphNode_t** nodes, const cudaGraphEdgeData** edges,
                                               size_t* count) {
  return call([&] {
    Stream& stream = gpu().streams[handle];
    require(edges == nullptr || nodes != nullptr);
    at(status) = captureStatus(stream);
    if (*status != cudaStreamCaptureStatusActive) return;
    stream.listedNodes.clear();
    for (Node* node : stream.lastNodes) stream.listedNodes.push_back(handleOf(node));
    stream.listedEdges.resize(stream.lastNodes.size());
    if (id != nullptr) *id = stream.capture->id;
    if (graph != nullptr) *graph = handleOf(stream.capture->graph.get());
    if (nodes != nullptr) *nodes = stream.listedNodes.data();
    if (edges != nullptr) *edges = stream.listedEdges.data();
    if (count != nullptr) *count = stream.lastNodes.size();
  });
}

EXPORT cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                               unsigned long long* id, cudaGraph_t* graph,
                                               const cudaGraphNode_t** nodes, size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, nodes, nullptr, count);
}

EXPORT cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                            unsigned long long* id) {
  return cudaStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

EXPORT cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status, nullptr);
}

EXPORT cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t handle, cudaGraphNode_t* after,
                                                          const cudaGraphEdgeData* edges, size_t count,
                                                          unsigned flags) {
  return call([&] {
    Stream& stream = gpu().streams[handle];
    requireFlags(flags, cudaStreamSetCaptureDependencies);
    requirePlainEdges(edges, count);
    require(stream.capture != nullptr, cudaErrorIllegalState);
    const std::vector<Node*> nodes = nodesOf(*stream.capture->graph, after, count);
    if (flags == cudaStreamSetCaptureDependencies) {
      std::vector<Node*>& dropped = stream.capture->dropped;
      dropped.insert(dropped.end(), stream.lastNodes.begin(), stream.lastNodes.end());
      stream.lastNodes.clear();
    }
    addMissing(stream.lastNodes, nodes);
  });
}

EXPORT cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after, size_t count,
                                                       unsigned flags) {
  return cudaStreamUpdateCaptureDependencies_v2(stream, after, nullptr, count, flags);
}

EXPORT cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&] {
    require(static_cast<unsigned>(at(mode)) <= cudaStreamCaptureModeRelaxed);
    std::swap(*mode, threadCaptureMode());
  });
}

}  // namespace ptxplus::runtime
