#include "cuda/graph.h"

#include <algorithm>
#include <array>

namespace ptxplus::runtime {
namespace {

struct Living {
  std::set<const void*> graphs;
  std::set<const void*> nodes;
  uint64_t nodeCount = 0;
};

Living& living() {
  static auto* const instance = new Living;
  return *instance;
}

bool contains(const std::vector<Node*>& nodes, const Node* node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

void eraseFrom(std::vector<Node*>& nodes, const Node* node) {
  nodes.erase(std::remove(nodes.begin(), nodes.end(), node), nodes.end());
}

std::vector<Node*> exitsOf(const Graph& graph) {
  std::vector<Node*> exits;
  for (const auto& [id, node] : graph.nodes) {
    if (node->dependents.empty()) exits.push_back(node.get());
  }
  return exits;
}

cudaGraphExecUpdateResult compareWork(const Node& node, const Node& source) {
  if (node.type() != source.type()) return cudaGraphExecUpdateErrorNodeTypeChanged;
  const auto* kernel = std::get_if<KernelCall>(&node.work);
  if (kernel != nullptr && kernel->attributes.cooperative != std::get<KernelCall>(source.work).attributes.cooperative) {
    return cudaGraphExecUpdateErrorAttributesChanged;
  }
  return canReplace(node.work, source.work) ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorParametersChanged;
}

// Pairs the nodes that nothing depends on in their order, and then each pair's dependencies in theirs.
cudaGraphExecUpdateResultInfo pairNodes(const Graph& graph, const Graph& source, std::map<Node*, Node*>& counterparts) {
  constexpr auto kChanged = cudaGraphExecUpdateErrorTopologyChanged;
  if (graph.nodes.size() != source.nodes.size()) return {kChanged, nullptr, nullptr};
  const std::vector<Node*> exits = exitsOf(graph);
  std::vector<Node*> reached = exitsOf(source);
  if (exits.size() != reached.size()) return {kChanged, reached.empty() ? nullptr : handleOf(reached.back()), nullptr};
  std::set<const Node*> taken(exits.begin(), exits.end());
  for (size_t i = 0; i < exits.size(); i++) counterparts[reached[i]] = exits[i];

  for (size_t i = 0; i < reached.size(); i++) {
    Node* theirs = reached[i];
    const Node* ours = counterparts[theirs];
    if (ours->dependencies.size() != theirs->dependencies.size()) return {kChanged, handleOf(theirs), nullptr};
    cudaGraphExecUpdateResultInfo outcome = {compareWork(*ours, *theirs), handleOf(theirs), nullptr};
    if (outcome.result == cudaGraphExecUpdateSuccess && ours->type() == cudaGraphNodeTypeGraph) {
      outcome =
          pairNodes(*std::get<ChildGraph>(ours->work).graph, *std::get<ChildGraph>(theirs->work).graph, counterparts);
    }
    if (outcome.result != cudaGraphExecUpdateSuccess) return outcome;
    for (size_t j = 0; j < ours->dependencies.size(); j++) {
      const auto [pair, isNew] = counterparts.emplace(theirs->dependencies[j], ours->dependencies[j]);
      const bool matches = isNew ? taken.insert(pair->second).second : pair->second == ours->dependencies[j];
      if (!matches) return {kChanged, handleOf(theirs), handleOf(pair->first)};
      if (isNew) reached.push_back(pair->first);
    }
  }
  return {reached.size() == source.nodes.size() ? cudaGraphExecUpdateSuccess : kChanged, nullptr, nullptr};
}

}  // namespace

cudaGraphNodeType Node::type() const {
  // In the order of Work's alternatives.
  static constexpr std::array<cudaGraphNodeType, std::variant_size_v<Work>> kTypes = {
      cudaGraphNodeTypeEmpty,    cudaGraphNodeTypeKernel,      cudaGraphNodeTypeMemcpy,    cudaGraphNodeTypeMemset,
      cudaGraphNodeTypeHost,     cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeGraph,
      cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree};
  return kTypes[work.index()];
}

Graph::Graph() { living().graphs.insert(this); }

Graph::~Graph() {
  living().graphs.erase(this);
  for (const auto& [id, node] : nodes) living().nodes.erase(node.get());
}

Node& Graph::add(Work work, const std::vector<Node*>& dependencies) {
  const uint64_t id = ++living().nodeCount;
  Node& node = *(nodes[id] = std::make_unique<Node>());
  node.graph = this;
  node.id = id;
  node.work = std::move(work);
  node.dependencies = dependencies;
  for (Node* dependency : dependencies) dependency->dependents.push_back(&node);
  living().nodes.insert(&node);
  return node;
}

void Graph::remove(Node& node) {
  for (Node* dependency : node.dependencies) eraseFrom(dependency->dependents, &node);
  for (Node* dependent : node.dependents) eraseFrom(dependent->dependencies, &node);
  living().nodes.erase(&node);
  copies.erase(node.original);
  nodes.erase(uint64_t{node.id});
}

std::shared_ptr<Graph> Graph::clone() const {
  auto graph = std::make_shared<Graph>();
  graph->userObjects = userObjects;
  for (const auto& [id, node] : nodes) {
    Node& copy = graph->add(node->work, {});
    if (auto* child = std::get_if<ChildGraph>(&copy.work)) *child = child->graph->asChild();
    copy.original = id;
    copy.attributes = node->attributes;
    graph->copies[id] = &copy;
  }
  for (const auto& [id, node] : nodes) {
    Node* copy = graph->copies[id];
    for (const Node* dependency : node->dependencies) copy->dependencies.push_back(graph->copies[dependency->id]);
    for (const Node* dependent : node->dependents) copy->dependents.push_back(graph->copies[dependent->id]);
  }
  return graph;
}

ChildGraph Graph::asChild() const {
  require(!hasMemoryNodes());
  ChildGraph child = {clone()};
  child.graph->embedded = true;
  return child;
}

Node& Graph::copyOf(const Node& original) const {
  const auto found = copies.find(original.id);
  require(found != copies.end());
  return *found->second;
}

std::vector<Node*> Graph::roots() const {
  std::vector<Node*> found;
  for (const auto& [id, node] : nodes) {
    if (node->dependencies.empty()) found.push_back(node.get());
  }
  return found;
}

std::vector<Node*> Graph::sorted() const {
  std::vector<Node*> order = roots();
  std::map<const Node*, size_t> placedBefore;
  for (size_t i = 0; i < order.size(); i++) {
    for (Node* dependent : order[i]->dependents) {
      if (++placedBefore[dependent] == dependent->dependencies.size()) order.push_back(dependent);
    }
  }
  return order;
}

Node* Graph::behindCycle() const {
  const std::vector<Node*> order = sorted();
  const std::set<Node*> placed(order.begin(), order.end());
  for (const auto& [id, node] : nodes) {
    const auto* child = std::get_if<ChildGraph>(&node->work);
    if (placed.count(node.get()) == 0 || (child != nullptr && child->graph->behindCycle() != nullptr)) {
      return node.get();
    }
  }
  return nullptr;
}

bool Graph::hasMemoryNodes() const {
  return std::any_of(nodes.begin(), nodes.end(), [](const auto& entry) {
    const cudaGraphNodeType type = entry.second->type();
    return type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeMemFree;
  });
}

Graph& graphOf(cudaGraph_t handle) {
  require(living().graphs.count(handle) != 0);
  return *reinterpret_cast<Graph*>(handle);
}

Node& nodeOf(cudaGraphNode_t handle) {
  require(living().nodes.count(handle) != 0);
  return *reinterpret_cast<Node*>(handle);
}

std::vector<Node*> nodesOf(const Graph& graph, const cudaGraphNode_t* handles, size_t count) {
  require(handles != nullptr || count == 0);
  std::vector<Node*> nodes;
  for (size_t i = 0; i < count; i++) {
    nodes.push_back(&nodeOf(handles[i]));
    require(nodes.back()->graph == &graph);
  }
  require(std::set<Node*>(nodes.begin(), nodes.end()).size() == count);
  return nodes;
}

void addEdge(Node& from, Node& to) {
  require(&from != &to && !contains(to.dependencies, &from));
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
}

void removeEdge(Node& from, Node& to) {
  require(contains(to.dependencies, &from));
  eraseFrom(from.dependents, &to);
  eraseFrom(to.dependencies, &from);
}

void addMissing(std::vector<Node*>& nodes, const std::vector<Node*>& more) {
  for (Node* node : more) {
    if (!contains(nodes, node)) nodes.push_back(node);
  }
}

std::set<const Node*> withAncestors(std::vector<Node*> nodes) {
  std::set<const Node*> seen;
  while (!nodes.empty()) {
    const Node* node = nodes.back();
    nodes.pop_back();
    if (seen.insert(node).second) nodes.insert(nodes.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return seen;
}

void requirePlainEdges(const cudaGraphEdgeData* edges, size_t count) {
  for (size_t i = 0; edges != nullptr && i < count; i++) {
    if (edges[i].from_port != 0 || edges[i].to_port != 0 || edges[i].type != 0) {
      unsupported("a programmatic dependency");
    }
  }
}

bool canReplace(const Work& work, const Work& replacement) {
  if (work.index() != replacement.index()) return false;
  if (const auto* copy = std::get_if<Copy>(&work)) {
    const auto sides = [](const Copy& c) {
      return std::array{onHost(c.toPlace), onHost(c.fromPlace), !c.request.dstArray, !c.request.srcArray};
    };
    return sides(*copy) == sides(std::get<Copy>(replacement));
  }
  if (const auto* fill = std::get_if<Fill>(&work)) {
    const cudaMemsetParams& a = fill->slice;
    const cudaMemsetParams& b = std::get<Fill>(replacement).slice;
    const bool sameRows = a.width == b.width && a.pitch == b.pitch && a.elementSize == b.elementSize;
    return a.height == b.height && (a.height == 1 || sameRows);
  }
  return true;
}

cudaGraphExecUpdateResultInfo update(Graph& graph, const Graph& source) {
  std::map<Node*, Node*> counterparts;
  const cudaGraphExecUpdateResultInfo outcome = pairNodes(graph, source, counterparts);
  if (outcome.result != cudaGraphExecUpdateSuccess) return outcome;
  for (const auto& [theirs, ours] : counterparts) {
    if (ours->type() != cudaGraphNodeTypeGraph) ours->work = theirs->work;
  }
  graph.userObjects.insert(source.userObjects.begin(), source.userObjects.end());
  return outcome;
}

}  // namespace ptxplus::runtime
