#include "cuda/streams.h"

#include <atomic>
#include <utility>

#include "cuda/api/synonyms.h"

namespace ptxplus::runtime {
namespace {

thread_local unsigned perThreadScopes = 0;

// Unlike the system's identifiers, these are not reused.
uint64_t threadNumber() {
  static std::atomic<uint64_t> count{0};
  thread_local const uint64_t number = ++count;
  return number;
}

}  // namespace

PerThreadDefault::PerThreadDefault() { perThreadScopes++; }
PerThreadDefault::~PerThreadDefault() { perThreadScopes--; }
bool PerThreadDefault::active() { return perThreadScopes != 0; }

cudaStreamCaptureMode& threadCaptureMode() {
  thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  return mode;
}

void Capture::require(bool condition, cudaError_t code) {
  invalidated |= !condition;
  runtime::require(condition, code);
}

bool Capture::hasBlockingStream() const {
  return std::any_of(streams.begin(), streams.end(), [](const Stream* stream) { return stream->blocking(); });
}

cudaStream_t Streams::create(unsigned flags, int priority) {
  requireFlags(flags, cudaStreamNonBlocking);
  auto stream = std::make_shared<Stream>();
  stream->id = ++streamCount_;
  stream->flags = flags;
  stream->priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  return created_.add(stream);
}

void Streams::destroy(cudaStream_t handle) {
  const std::shared_ptr<Stream> stream = created_.share(handle);
  created_.remove(handle);
  if (isDone(stream->last)) sinceLegacy_.erase(stream->id);
  if (!stream->capture) return;
  if (stream->capture->streams.front() == stream.get()) {
    leaveCapture(*std::shared_ptr(stream->capture));
  } else {
    destroyedInCapture_.push_back(stream);
  }
}

Stream& Streams::operator[](cudaStream_t handle) {
  if (handle == nullptr) handle = PerThreadDefault::active() ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return legacy_;
  if (handle != cudaStreamPerThread) return created_[handle];
  Stream& stream = perThread_[threadNumber()];
  if (stream.id == 0) stream.id = ++streamCount_;
  return stream;
}

void Streams::submit(Stream& stream, Work work) {
  if (stream.capture) {
    require(!stream.capture->invalidated, cudaErrorStreamCaptureInvalidated);
    auto* kernel = std::get_if<KernelCall>(&work);
    if (kernel != nullptr && !kernel->attributes.priority) kernel->attributes.priority = stream.priority;
    stream.lastNodes = {&stream.capture->graph->add(std::move(work), stream.lastNodes)};
    return;
  }
  enqueue(stream, std::move(work));
  queue_.limitLength();
}

std::vector<Ticket> Streams::ends(const Stream& stream) {
  if (stream.capture) stream.capture->require(false, cudaErrorStreamCaptureUnsupported);
  std::vector<Ticket> tickets = {stream.last};
  if (!stream.legacy()) return tickets;
  for (const auto& capture : captures_) capture->require(!capture->hasBlockingStream(), cudaErrorStreamCaptureImplicit);
  for (auto entry = sinceLegacy_.begin(); entry != sinceLegacy_.end();) {
    const Ticket& last = entry->second;
    if (!last->done) {
      tickets.push_back(last);
      ++entry;
      continue;
    }
    if (!latestDone_ || last->doneAt > latestDone_->doneAt) latestDone_ = last;
    entry = sinceLegacy_.erase(entry);
  }
  tickets.push_back(latestDone_);
  return tickets;
}

bool Streams::idle(const Stream& stream) {
  return allDone(ends(stream)) && (!stream.blocking() || isDone(legacy_.last));
}

Ticket Streams::enqueue(Stream& stream, Work work, const std::vector<Ticket>& also) {
  std::vector<Ticket> before = ends(stream);
  before.insert(before.end(), also.begin(), also.end());
  if (stream.blocking()) before.push_back(legacy_.last);
  stream.last = queue_.add(std::move(work), before, stream.id, stream.priority);
  if (stream.legacy()) {
    sinceLegacy_.clear();
  } else if (stream.blocking()) {
    sinceLegacy_[stream.id] = stream.last;
  }
  return stream.last;
}

void Streams::record(Event& event, Stream& stream) {
  if (stream.capture) {
    require(!stream.capture->invalidated, cudaErrorStreamCaptureInvalidated);
  } else {
    event.recorded = enqueue(stream, Marker{});
  }
  event.capture = stream.capture;
  event.nodes = stream.lastNodes;
}

void Streams::await(Event& event, Stream& stream) {
  if (!event.capture) {
    if (stream.capture) return stream.capture->require(!event.recorded, cudaErrorStreamCaptureIsolation);
    enqueue(stream, Marker{}, {event.recorded});
    return;
  }
  Capture& capture = *event.capture;
  require(!capture.streams.empty());
  require(!capture.invalidated, cudaErrorStreamCaptureInvalidated);
  capture.require(!stream.legacy(), cudaErrorStreamCaptureImplicit);
  if (!stream.capture) {
    stream.capture = event.capture;
    capture.streams.push_back(&stream);
  }
  stream.capture->require(stream.capture == event.capture, cudaErrorStreamCaptureMerge);
  addMissing(stream.lastNodes, event.nodes);
}

void Streams::beginCapture(Stream& stream, cudaStreamCaptureMode mode, std::shared_ptr<Graph> graph) {
  require(mode >= cudaStreamCaptureModeGlobal && mode <= cudaStreamCaptureModeRelaxed);
  require(!stream.legacy(), cudaErrorStreamCaptureUnsupported);
  require(!stream.capture, cudaErrorIllegalState);
  graph->capturing = true;
  stream.capture =
      std::make_shared<Capture>(Capture{++captureCount_, std::move(graph), mode, threadNumber(), {&stream}, false, {}});
  captures_.push_back(stream.capture);
}

std::shared_ptr<Graph> Streams::endCapture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, cudaErrorIllegalState);
  capture->require(capture->streams.front() == &stream, cudaErrorStreamCaptureUnmatched);
  require(capture->mode == cudaStreamCaptureModeRelaxed || capture->thread == threadNumber(),
          cudaErrorStreamCaptureWrongThread);

  std::vector<Node*> ends = capture->dropped;
  ends.insert(ends.end(), stream.lastNodes.begin(), stream.lastNodes.end());
  const std::set<const Node*> joined = withAncestors(ends);
  bool allJoined = true;
  for (const Stream* other : capture->streams) {
    for (const Node* node : other->lastNodes) allJoined &= joined.count(node) != 0;
  }
  std::shared_ptr<Graph> graph = capture->graph;
  leaveCapture(*capture);
  require(!capture->invalidated, cudaErrorStreamCaptureInvalidated);
  require(allJoined, cudaErrorStreamCaptureUnjoined);
  return graph;
}

void Streams::leaveCapture(Capture& capture) {
  for (Stream* stream : std::exchange(capture.streams, {})) {
    stream->capture = nullptr;
    stream->lastNodes.clear();
  }
  std::exchange(capture.graph, nullptr)->capturing = false;
  const auto ended = [](const auto& other) { return other->streams.empty(); };
  captures_.erase(std::remove_if(captures_.begin(), captures_.end(), ended), captures_.end());
  if (captures_.empty()) destroyedInCapture_.clear();
}

bool Streams::joinsCapture(const Stream& stream) const {
  const auto blocking = [](const auto& capture) { return capture->hasBlockingStream(); };
  return stream.legacy() && std::any_of(captures_.begin(), captures_.end(), blocking);
}

void Streams::requireNoStrictCapture() {
  const cudaStreamCaptureMode mode = threadCaptureMode();
  if (mode == cudaStreamCaptureModeRelaxed) return;
  for (const auto& capture : captures_) {
    const bool own = capture->thread == threadNumber() && capture->mode != cudaStreamCaptureModeRelaxed;
    const bool global = capture->mode == cudaStreamCaptureModeGlobal && mode == cudaStreamCaptureModeGlobal;
    capture->require(!own && !global, cudaErrorStreamCaptureUnsupported);
  }
}

void Streams::requireNoCapture() {
  for (const auto& capture : captures_) capture->invalidated = true;
  require(captures_.empty(), cudaErrorStreamCaptureUnsupported);
}

void Streams::reset() {
  while (!captures_.empty()) leaveCapture(*std::shared_ptr(captures_.back()));
  created_.clear();
  perThread_.clear();
  sinceLegacy_.clear();
  legacy_ = {};
}

}  // namespace ptxplus::runtime
