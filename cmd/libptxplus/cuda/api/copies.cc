// Copies and memsets.
#include "cuda/transfers.h"

namespace ptxplus::runtime {
namespace {

// One side of a 2D copy.
struct Plane {
  cudaArray_t array;
  cudaPos position;  // x is in bytes
  cudaPitchedPtr pointer;
};

Plane inMemory(const void* pointer, size_t pitch) { return {nullptr, {}, {const_cast<void*>(pointer), pitch, 0, 0}}; }

Plane inArray(cudaArray_const_t array, size_t x, size_t y) {
  gpu().resources.arrays[array];
  return {const_cast<cudaArray_t>(array), {x, y, 0}, {}};
}

void requireArrayDirection(bool toArray, bool fromArray, cudaMemcpyKind kind) {
  const bool toHost = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
  const bool fromHost = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
  require(!(toArray && toHost) && !(fromArray && fromHost), cudaErrorInvalidMemcpyDirection);
}

Copy planeCopy(Plane to, Plane from, size_t width, size_t height, cudaMemcpyKind kind) {
  requireArrayDirection(to.array != nullptr, from.array != nullptr, kind);
  for (Plane* side : {&to, &from}) {
    const bool pitchFits = width <= side->pointer.pitch && side->pointer.pitch <= kMaxPitch;
    require(side->array != nullptr || height == 0 || pitchFits, cudaErrorInvalidPitchValue);
    side->position.x = inElements(side->position.x, side->array);
    side->pointer.xsize = width;
    side->pointer.ysize = height;
  }
  const cudaExtent extent = {inElements(width, to.array != nullptr ? to.array : from.array), height, 1};
  return makeCopy({from.array, from.position, from.pointer, to.array, to.position, to.pointer, extent, kind});
}

Copy linearToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
  requireArrayDirection(true, false, kind);
  return makeCopy(arrayBytes(to, x, y, bytes), from, bytes, kind);
}

Copy linearFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind) {
  requireArrayDirection(false, true, kind);
  return makeCopy(to, arrayBytes(from, x, y, bytes), bytes, kind);
}

Copy peerCopy(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  requireDevice(toDevice);
  requireDevice(fromDevice);
  return makeCopy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

Copy peerCopy(const cudaMemcpy3DPeerParms& peer) {
  requireDevice(peer.dstDevice);
  requireDevice(peer.srcDevice);
  return makeCopy({peer.srcArray, peer.srcPos, peer.srcPtr, peer.dstArray, peer.dstPos, peer.dstPtr, peer.extent,
                   cudaMemcpyDeviceToDevice});
}

Fill byteFill(cudaPitchedPtr to, int value, cudaExtent extent) {
  require(extent.depth <= 1 || (extent.height <= to.ysize && extent.width <= to.pitch));
  const cudaMemsetParams slice = {to.ptr, to.pitch, static_cast<uint8_t>(value), 1, extent.width, extent.height};
  return makeFill(slice, extent.depth, to.pitch * to.ysize);
}

void submitSync(Copy copy) { submitCopy(std::move(copy), nullptr, Async::no); }
void submitSync(const Fill& fill) { submitFill(fill, nullptr, Async::no); }
void submitAsync(Copy copy, cudaStream_t stream) { submitCopy(std::move(copy), stream, Async::yes); }
void submitAsync(const Fill& fill, cudaStream_t stream) { submitFill(fill, stream, Async::yes); }

// A copy between peers is ordered with the work of every stream, even of those that do not block.
void submitSerialized(Copy copy) {
  gpu().streams.requireNoCapture();
  gpu().queue.waitForAll();
  submitSync(std::move(copy));
  gpu().queue.waitForAll();
}

}  // namespace

EXPORT cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return call([&] { submitSync(makeCopy(to, from, bytes, kind)); });
}

EXPORT cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&] { submitAsync(makeCopy(to, from, bytes, kind), stream); });
}

EXPORT cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return call([&] { submitSync(planeCopy(inMemory(to, toPitch), inMemory(from, fromPitch), width, height, kind)); });
}

EXPORT cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return call(
      [&] { submitAsync(planeCopy(inMemory(to, toPitch), inMemory(from, fromPitch), width, height, kind), stream); });
}

EXPORT cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* request) {
  return call([&] { submitSync(makeCopy(at(request))); });
}

EXPORT cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* request, cudaStream_t stream) {
  return call([&] { submitAsync(makeCopy(at(request)), stream); });
}

EXPORT cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind) {
  return call([&] { submitSync(makeCopyToSymbol(symbol, from, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                           cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&] { submitAsync(makeCopyToSymbol(symbol, from, bytes, offset, kind), stream); });
}

EXPORT cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                        cudaMemcpyKind kind) {
  return call([&] { submitSync(makeCopyFromSymbol(to, symbol, bytes, offset, kind)); });
}

EXPORT cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&] { submitAsync(makeCopyFromSymbol(to, symbol, bytes, offset, kind), stream); });
}

EXPORT cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                       size_t height, cudaMemcpyKind kind) {
  return call([&] { submitSync(planeCopy(inArray(to, x, y), inMemory(from, pitch), width, height, kind)); });
}

EXPORT cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                            size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&] { submitAsync(planeCopy(inArray(to, x, y), inMemory(from, pitch), width, height, kind), stream); });
}

EXPORT cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                         size_t width, size_t height, cudaMemcpyKind kind) {
  return call([&] { submitSync(planeCopy(inMemory(to, pitch), inArray(from, x, y), width, height, kind)); });
}

EXPORT cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&] { submitAsync(planeCopy(inMemory(to, pitch), inArray(from, x, y), width, height, kind), stream); });
}

EXPORT cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                            size_t fromX, size_t fromY, size_t width, size_t height,
                                            cudaMemcpyKind kind) {
  return call([&] { submitSync(planeCopy(inArray(to, toX, toY), inArray(from, fromX, fromY), width, height, kind)); });
}

EXPORT cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                     cudaMemcpyKind kind) {
  return call([&] { submitSync(linearToArray(to, x, y, from, bytes, kind)); });
}

EXPORT cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                          cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&] { submitAsync(linearToArray(to, x, y, from, bytes, kind), stream); });
}

EXPORT cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                       cudaMemcpyKind kind) {
  return call([&] { submitSync(linearFromArray(to, from, x, y, bytes, kind)); });
}

EXPORT cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                            cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&] { submitAsync(linearFromArray(to, from, x, y, bytes, kind), stream); });
}

EXPORT cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from, size_t fromX,
                                          size_t fromY, size_t bytes, cudaMemcpyKind kind) {
  return call([&] {
    requireArrayDirection(true, true, kind);
    submitSync(linearToArray(to, toX, toY, arrayBytes(from, fromX, fromY, bytes), bytes, kind));
  });
}

EXPORT cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return call([&] { submitSerialized(peerCopy(to, toDevice, from, fromDevice, bytes)); });
}

EXPORT cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                                       cudaStream_t stream) {
  return call([&] { submitAsync(peerCopy(to, toDevice, from, fromDevice, bytes), stream); });
}

EXPORT cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* request) {
  return call([&] { submitSerialized(peerCopy(at(request))); });
}

EXPORT cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* request, cudaStream_t stream) {
  return call([&] { submitAsync(peerCopy(at(request)), stream); });
}

EXPORT cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return call([&] { submitSync(byteFill(to, value, extent)); });
}

EXPORT cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return call([&] { submitAsync(byteFill(to, value, extent), stream); });
}

EXPORT cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset3D({to, pitch, width, height}, value, {width, height, 1});
}

EXPORT cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                     cudaStream_t stream) {
  return cudaMemset3DAsync({to, pitch, width, height}, value, {width, height, 1}, stream);
}

EXPORT cudaError_t cudaMemset(void* to, int value, size_t bytes) { return cudaMemset2D(to, bytes, value, bytes, 1); }

EXPORT cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

}  // namespace ptxplus::runtime
