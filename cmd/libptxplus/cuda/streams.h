// Streams and events: which operations wait for which, or while a stream is captured, which nodes of a graph do.
#pragma once

#include "cuda/graph.h"
#include "cuda/queue.h"

namespace ptxplus::runtime {

struct Stream;

struct Capture {
  uint64_t id = 0;
  std::shared_ptr<Graph> graph;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  uint64_t thread = 0;
  std::vector<Stream*> streams;  // the first began it; none once it has ended
  bool invalidated = false;
  // Nodes that the program took from a stream's dependencies, and so need not join.
  std::vector<Node*> dropped;

  // Unless the condition holds, spoils the capture and throws.
  void require(bool condition, cudaError_t code);
  bool hasBlockingStream() const;
};

struct Stream {
  uint64_t id = 0;
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes;
  Ticket last;
  std::shared_ptr<Capture> capture;
  std::vector<Node*> lastNodes;  // what the next captured node depends on
  // What cudaStreamGetCaptureInfo last pointed to.
  std::vector<cudaGraphNode_t> listedNodes;
  std::vector<cudaGraphEdgeData> listedEdges;

  bool legacy() const { return id == 0; }
  bool blocking() const { return (flags & cudaStreamNonBlocking) == 0; }
};

struct Event {
  unsigned flags = cudaEventDefault;
  Ticket recorded;
  // If it was last recorded in a captured stream.
  std::shared_ptr<Capture> capture;
  std::vector<Node*> nodes;
};

// The calling thread's mode, for cudaThreadExchangeStreamCaptureMode.
cudaStreamCaptureMode& threadCaptureMode();

// Lower numbers go first.
constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

class Streams {
 public:
  explicit Streams(Queue& queue) : queue_(queue) {}

  cudaStream_t create(unsigned flags, int priority);
  void destroy(cudaStream_t handle);
  Stream& operator[](cudaStream_t handle);

  // Puts work in the stream or in its capture. A long queue makes it wait.
  void submit(Stream& stream, Work work);
  // Puts work in a stream that is not being captured, behind `also` too.
  Ticket enqueue(Stream& stream, Work work, const std::vector<Ticket>& also = {});
  // What synchronizing with the stream waits for, which for the legacy stream includes the blocking ones.
  std::vector<Ticket> ends(const Stream& stream);
  // Whether the stream's next operation would have nothing to wait for.
  bool idle(const Stream& stream);
  // Puts work in a stream that is not being captured, and waits for it.
  void complete(Stream& stream, Work work) { queue_.wait({enqueue(stream, std::move(work))}); }

  void record(Event& event, Stream& stream);
  void await(Event& event, Stream& stream);

  void beginCapture(Stream& stream, cudaStreamCaptureMode mode, std::shared_ptr<Graph> graph);
  std::shared_ptr<Graph> endCapture(Stream& stream);
  // Whether using the stream would make the legacy stream depend on a captured one.
  bool joinsCapture(const Stream& stream) const;
  // For what a graph could not repeat, such as cudaMalloc. It throws if a capture forbids that on this thread.
  void requireNoStrictCapture();
  void requireNoCapture();

  void reset();

 private:
  void leaveCapture(Capture& capture);

  Queue& queue_;
  uint64_t streamCount_ = 0;
  uint64_t captureCount_ = 0;
  Stream legacy_;
  Handles<Stream, cudaStream_t> created_;
  std::map<uint64_t, Stream> perThread_;
  // The last operation of each blocking stream that has been used since the legacy stream was.
  std::map<uint64_t, Ticket> sinceLegacy_;
  // It stands for those of them that are done, so that they are not looked at again and again.
  Ticket latestDone_;
  std::vector<std::shared_ptr<Capture>> captures_;
  std::vector<std::shared_ptr<Stream>> destroyedInCapture_;
};

}  // namespace ptxplus::runtime
