// Graphs as a whole, and their edges.
#include <cstdio>

#include "cuda/api/declarations.h"
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

// Without a list, it gives the count. With one, it fills it, pads it with nulls, and gives how many are real.
void listNodes(const std::vector<Node*>& nodes, cudaGraphNode_t* list, size_t* count,
               cudaGraphEdgeData* edges = nullptr) {
  require(count != nullptr && (list != nullptr || edges == nullptr));
  for (size_t i = 0; list != nullptr && i < *count; i++) {
    list[i] = i < nodes.size() ? handleOf(nodes[i]) : nullptr;
    if (edges != nullptr) edges[i] = {};
  }
  *count = list != nullptr ? std::min(*count, nodes.size()) : nodes.size();
}

void changeEdges(Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count,
                 void (*change)(Node&, Node&)) {
  require(count == 0 || (from != nullptr && to != nullptr));
  for (size_t i = 0; i < count; i++) {
    const std::array<cudaGraphNode_t, 2> handles = {from[i], to[i]};
    const std::vector<Node*> ends = nodesOf(graph, handles.data(), handles.size());
    change(*ends[0], *ends[1]);
  }
}

void requireShrinkable(const Graph& graph) {
  require(!graph.capturing, cudaErrorIllegalState);
  require(!graph.hasMemoryNodes(), cudaErrorNotSupported);
}

std::string labelOf(const Node& node) {
  static constexpr std::array<const char*, std::variant_size_v<Work>> kLabels = {
      "empty", "kernel", "memcpy", "memset", "host", "record event", "wait for event", "graph", "allocate", "free"};
  const auto* kernel = std::get_if<KernelCall>(&node.work);
  return kernel != nullptr ? kernel->launch.kernel->name : kLabels[node.work.index()];
}

}  // namespace

EXPORT cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call([&] {
    require(graph != nullptr && flags == 0);
    *graph = gpu().resources.graphs.add(std::make_shared<Graph>());
  });
}

EXPORT cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&] {
    require(!graphOf(graph).capturing, cudaErrorIllegalState);
    gpu().resources.graphs.remove(graph);
  });
}

EXPORT cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call([&] {
    require(clone != nullptr);
    require(!graphOf(graph).hasMemoryNodes(), cudaErrorNotSupported);
    *clone = gpu().resources.graphs.add(graphOf(graph).clone());
  });
}

EXPORT cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
  return call([&] { at(node) = handleOf(&graphOf(clone).copyOf(nodeOf(original))); });
}

EXPORT cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return call([&] {
    Node& node = nodeOf(handle);
    requireShrinkable(*node.graph);
    node.graph->remove(node);
  });
}

EXPORT cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call([&] { at(type) = nodeOf(node).type(); });
}

EXPORT cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* list, size_t* count) {
  return call([&] {
    std::vector<Node*> nodes;
    for (const auto& [id, node] : graphOf(graph).nodes) nodes.push_back(node.get());
    listNodes(nodes, list, count);
  });
}

EXPORT cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* list, size_t* count) {
  return call([&] { listNodes(graphOf(graph).roots(), list, count); });
}

EXPORT cudaError_t cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                        cudaGraphEdgeData* edges, size_t* count) {
  return call([&] {
    require((from == nullptr) == (to == nullptr));
    std::vector<Node*> sources;
    std::vector<Node*> targets;
    for (const auto& [id, node] : graphOf(graph).nodes) {
      sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
      targets.resize(sources.size(), node.get());
    }
    size_t room = at(count);
    listNodes(sources, from, &room, edges);
    listNodes(targets, to, count);
  });
}

EXPORT cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count) {
  return cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}

EXPORT cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t node, cudaGraphNode_t* list,
                                                   cudaGraphEdgeData* edges, size_t* count) {
  return call([&] { listNodes(nodeOf(node).dependencies, list, count, edges); });
}

EXPORT cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* list, size_t* count) {
  return cudaGraphNodeGetDependencies_v2(node, list, nullptr, count);
}

EXPORT cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t node, cudaGraphNode_t* list,
                                                     cudaGraphEdgeData* edges, size_t* count) {
  return call([&] { listNodes(nodeOf(node).dependents, list, count, edges); });
}

EXPORT cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* list, size_t* count) {
  return cudaGraphNodeGetDependentNodes_v2(node, list, nullptr, count);
}

EXPORT cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                               size_t count) {
  return call([&] {
    requirePlainEdges(edges, count);
    changeEdges(graphOf(graph), from, to, count, addEdge);
  });
}

EXPORT cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                            size_t count) {
  return cudaGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

EXPORT cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                  const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                                  size_t count) {
  return call([&] {
    requirePlainEdges(edges, count);
    requireShrinkable(graphOf(graph));
    changeEdges(graphOf(graph), from, to, count, removeEdge);
  });
}

EXPORT cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

// The flags ask for details, of which it prints none.
EXPORT cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  return call([&] {
    std::string text = "digraph {\n";
    for (const auto& [id, node] : graphOf(graph).nodes) {
      text += "  " + std::to_string(id) + " [label=\"" + labelOf(*node) + "\"];\n";
      for (const Node* from : node->dependencies) {
        text += "  " + std::to_string(from->id) + " -> " + std::to_string(id) + ";\n";
      }
    }
    text += "}\n";
    std::FILE* file = std::fopen(&at(path), "we");
    if (file == nullptr) throw Error{cudaErrorOperatingSystem};
    const bool written = std::fputs(text.c_str(), file) >= 0;
    require(std::fclose(file) == 0 && written, cudaErrorOperatingSystem);
  });
}

}  // namespace ptxplus::runtime
