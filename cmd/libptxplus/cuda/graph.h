// Graphs of work, and the copies of them that can be launched.
#pragma once

#include <map>
#include <set>

#include "cuda/api/declarations.h"
#include "cuda/work.h"

namespace ptxplus::runtime {

// Memory that a graph allocates. Its address is fixed when the node is made, and stays reserved as long as this lives.
struct GraphMemory {
  cudaMemAllocNodeParams parameters = {};
};

// An object of the program's, which is destroyed once neither it nor a graph holds a reference.
struct UserObject {
  uint64_t programReferences = 0;
};

struct Executable;

struct Node {
  Graph* graph = nullptr;
  uint64_t id = 0;
  uint64_t original = 0;  // the id of the node that it is a copy of
  Work work;
  bool enabled = true;
  std::vector<Node*> dependencies;
  std::vector<Node*> dependents;
  std::map<cudaKernelNodeAttrID, cudaKernelNodeAttrValue> attributes;
  std::vector<void*> arguments;  // what cudaGraphKernelNodeGetParams last pointed to

  cudaGraphNodeType type() const;
};

struct Graph {
  Graph();
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Node& add(Work work, const std::vector<Node*>& dependencies);
  void remove(Node& node);
  std::shared_ptr<Graph> clone() const;
  // A copy for another graph's node. It throws if the graph allocates or frees.
  ChildGraph asChild() const;
  // The copy of another graph's node. It throws if there is none.
  Node& copyOf(const Node& original) const;
  std::vector<Node*> roots() const;
  // Each node after those that it depends on. Those behind a cycle are left out.
  std::vector<Node*> sorted() const;
  // A node that depends on a cycle, here or in a child graph, or null.
  Node* behindCycle() const;
  bool hasMemoryNodes() const;

  std::map<uint64_t, std::unique_ptr<Node>> nodes;  // by id, and so in order of creation
  std::map<uint64_t, Node*> copies;                 // by Node::original
  std::map<std::shared_ptr<UserObject>, uint64_t> userObjects;
  bool capturing = false;
  bool embedded = false;               // in a node of another graph
  std::weak_ptr<Executable> instance;  // the latest
};

// These check a handle, which is the address of a graph or a node that still exists.
Graph& graphOf(cudaGraph_t handle);
Node& nodeOf(cudaGraphNode_t handle);
std::vector<Node*> nodesOf(const Graph& graph, const cudaGraphNode_t* handles, size_t count);
inline cudaGraph_t handleOf(Graph* graph) { return reinterpret_cast<cudaGraph_t>(graph); }
inline cudaGraphNode_t handleOf(Node* node) { return reinterpret_cast<cudaGraphNode_t>(node); }

void addEdge(Node& from, Node& to);
void removeEdge(Node& from, Node& to);
void addMissing(std::vector<Node*>& nodes, const std::vector<Node*>& more);
std::set<const Node*> withAncestors(std::vector<Node*> nodes);

// It throws for the edges that let a kernel start before the one that it depends on has ended.
void requirePlainEdges(const cudaGraphEdgeData* edges, size_t count);

// Whether a copy or a fill of an executable graph may be changed into another.
bool canReplace(const Work& work, const Work& replacement);

// Gives each node of `graph` the work of its counterpart in `source`, unless the two differ in more than parameters.
cudaGraphExecUpdateResultInfo update(Graph& graph, const Graph& source);

struct Operation;

struct Executable {
  std::shared_ptr<Graph> graph;
  uint64_t flags = 0;
  std::shared_ptr<Operation> lastLaunch;
};

}  // namespace ptxplus::runtime
