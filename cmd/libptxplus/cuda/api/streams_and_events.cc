// Streams, events and host functions.
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

Stream& streamOf(cudaStream_t handle) { return gpu().streams[handle]; }
Event& eventOf(cudaEvent_t handle) { return gpu().resources.events[handle]; }

// What the event stands for. The host cannot ask about one that was recorded in a capture.
Ticket recordedWork(cudaEvent_t handle) {
  const Event& event = eventOf(handle);
  if (event.capture) {
    event.capture->invalidated |= !event.capture->streams.empty();
    throw Error{cudaErrorCapturedEvent};
  }
  return event.recorded;
}

void requireStreamAttribute(cudaStreamAttrID id) {
  require(id == cudaLaunchAttributeAccessPolicyWindow || id == cudaLaunchAttributeSynchronizationPolicy ||
          id == cudaLaunchAttributePriority || id == cudaLaunchAttributeMemSyncDomainMap ||
          id == cudaLaunchAttributeMemSyncDomain);
}

}  // namespace

EXPORT cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call([&] {
    require(stream != nullptr);
    *stream = gpu().streams.create(flags, priority);
  });
}

EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

EXPORT cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] { gpu().streams.destroy(stream); });
}

EXPORT cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call([&] { at(flags) = streamOf(stream).flags; });
}

EXPORT cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call([&] { at(priority) = streamOf(stream).priority; });
}

EXPORT cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call([&] { at(id) = streamOf(stream).id; });
}

EXPORT cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call([&] {
    streamOf(stream);
    at(device) = 0;
  });
}

EXPORT cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID id, cudaStreamAttrValue* value) {
  return call([&] {
    Stream& stream = streamOf(handle);
    requireStreamAttribute(id);
    at(value) = stream.attributes[id];
    if (id == cudaLaunchAttributePriority) value->priority = stream.priority;
    if (id == cudaLaunchAttributeSynchronizationPolicy) {
      value->syncPolicy = std::max(value->syncPolicy, cudaSyncPolicyAuto);
    }
  });
}

EXPORT cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID id, const cudaStreamAttrValue* value) {
  return call([&] {
    Stream& stream = streamOf(handle);
    requireStreamAttribute(id);
    stream.attributes[id] = at(value);
    if (id == cudaLaunchAttributePriority) {
      stream.priority = std::clamp(value->priority, kGreatestPriority, kLeastPriority);
    }
  });
}

EXPORT cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call([&] {
    streamOf(to).attributes = streamOf(from).attributes;
    streamOf(to).priority = streamOf(from).priority;
  });
}

EXPORT cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] {
    Context& context = gpu();
    context.queue.wait(context.streams.ends(streamOf(stream)));
    context.afterWait();
  });
}

EXPORT cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call([&] { require(gpu().queue.poll(gpu().streams.ends(streamOf(stream))), cudaErrorNotReady); });
}

EXPORT cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  return call([&] {
    requireFlags(flags, cudaEventWaitExternal);
    Context& context = gpu();
    Stream& stream = streamOf(handle);
    if (flags == cudaEventWaitDefault) return context.streams.await(eventOf(event), stream);
    require(stream.capture != nullptr, cudaErrorIllegalState);
    context.streams.submit(stream, AwaitEvent{context.resources.events.share(event)});
  });
}

EXPORT cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call([&] {
    require(function != nullptr);
    gpu().streams.submit(streamOf(stream), HostCall{{function, data}, nullptr});
  });
}

EXPORT cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                         unsigned flags) {
  return call([&] {
    require(callback != nullptr && flags == 0);
    const auto withStatus = [=](cudaError_t status) { callback(stream, status, data); };
    gpu().streams.enqueue(streamOf(stream), HostCall{{}, withStatus});
  });
}

EXPORT cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned flags) {
  return call([&] {
    require(handle != nullptr);
    requireFlags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
    auto event = std::make_shared<Event>();
    event->flags = flags;
    *handle = gpu().resources.events.add(event);
  });
}

EXPORT cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

EXPORT cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { gpu().resources.events.remove(event); });
}

EXPORT cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  return call([&] {
    requireFlags(flags, cudaEventRecordExternal);
    Context& context = gpu();
    Stream& stream = streamOf(handle);
    if (flags == cudaEventRecordDefault) return context.streams.record(eventOf(event), stream);
    require(stream.capture != nullptr, cudaErrorIllegalState);
    context.streams.submit(stream, RecordEvent{context.resources.events.share(event)});
  });
}

EXPORT cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

EXPORT cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&] { require(gpu().queue.poll({recordedWork(event)}), cudaErrorNotReady); });
}

EXPORT cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    gpu().queue.wait({recordedWork(event)});
    gpu().afterWait();
  });
}

EXPORT cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] {
    require(milliseconds != nullptr);
    const Ticket first = recordedWork(start);
    const Ticket last = recordedWork(end);
    const bool timed = ((eventOf(start).flags | eventOf(end).flags) & cudaEventDisableTiming) == 0;
    require(first && last && timed, cudaErrorInvalidResourceHandle);
    require(gpu().queue.poll({first, last}), cudaErrorNotReady);
    if (first->linkCopies != last->linkCopies) {
      warnOnce("events have timed a copy between host and device, which here takes only DRAM's time and none for PCIe");
    }
    const double cycles = static_cast<double>(last->doneAt) - static_cast<double>(first->doneAt);
    *milliseconds = static_cast<float>(cycles / gpu().properties.clockKHz);
  });
}

EXPORT cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

}  // namespace ptxplus::runtime
