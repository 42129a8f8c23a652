// The copies and memsets whose arguments differ from the runtime API's.
#include "cuda/transfers.h"

#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

// A function without "Async" in its name has no stream.
using MaybeStream = std::optional<CUstream>;

template <class Make>
CUresult copyIn(MaybeStream stream, Make make) {
  return callInContext([&] { submitCopy(make(), stream.value_or(nullptr), stream ? Async::yes : Async::no); });
}

CUresult copyBytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, MaybeStream stream) {
  return copyIn(stream, [&] { return makeCopy(to, from, bytes, kind); });
}

uint8_t* inLine(CUarray array, size_t offset, size_t bytes) {
  return arrayBytes(runtimeArray(array), offset, 0, bytes);
}

CUresult copyToLine(CUarray to, size_t offset, const void* from, size_t bytes, MaybeStream stream) {
  return copyIn(stream, [&] { return makeCopy(inLine(to, offset, bytes), from, bytes, cudaMemcpyDefault); });
}

CUresult copyFromLine(void* to, CUarray from, size_t offset, size_t bytes, MaybeStream stream) {
  return copyIn(stream, [&] { return makeCopy(to, inLine(from, offset, bytes), bytes, cudaMemcpyDefault); });
}

void* pointerOf(CUmemorytype type, const void* host, CUdeviceptr device) {
  require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED);
  if (type == CU_MEMORYTYPE_ARRAY) return nullptr;
  require(type != CU_MEMORYTYPE_DEVICE || gpu().memory.find(device) != nullptr);
  return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : pointerTo(device);
}

cudaMemcpy3DParms runtimeCopy(const CUDA_MEMCPY3D& c) {
  cudaMemcpy3DParms p = {};
  if (c.srcMemoryType == CU_MEMORYTYPE_ARRAY) p.srcArray = runtimeArray(c.srcArray);
  if (c.dstMemoryType == CU_MEMORYTYPE_ARRAY) p.dstArray = runtimeArray(c.dstArray);
  p.srcPos = {inElements(c.srcXInBytes, p.srcArray), c.srcY, c.srcZ};
  p.dstPos = {inElements(c.dstXInBytes, p.dstArray), c.dstY, c.dstZ};
  // A pitch or a height of 0 is the copy's own.
  const auto pitched = [&](void* pointer, size_t pitch, size_t height) -> cudaPitchedPtr {
    return {pointer, pitch != 0 ? pitch : c.WidthInBytes, c.WidthInBytes, height != 0 ? height : c.Height};
  };
  p.srcPtr = pitched(pointerOf(c.srcMemoryType, c.srcHost, c.srcDevice), c.srcPitch, c.srcHeight);
  p.dstPtr = pitched(pointerOf(c.dstMemoryType, c.dstHost, c.dstDevice), c.dstPitch, c.dstHeight);
  p.extent = {inElements(c.WidthInBytes, p.dstArray != nullptr ? p.dstArray : p.srcArray), c.Height, c.Depth};
  p.kind = cudaMemcpyDefault;
  return p;
}

cudaMemcpy3DParms runtimeCopy(const CUDA_MEMCPY2D& c) {
  return runtimeCopy(CUDA_MEMCPY3D{
      c.srcXInBytes,  c.srcY,   0, 0, c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, nullptr, c.srcPitch, 0,
      c.dstXInBytes,  c.dstY,   0, 0, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, nullptr, c.dstPitch, 0,
      c.WidthInBytes, c.Height, 1});
}

template <class Description>
CUresult copyDescribed(const Description* description, MaybeStream stream) {
  return copyIn(stream, [&] { return makeCopy(runtimeCopy(at(description))); });
}

// Converts a node's copy, and passes it to a function of the runtime API.
template <class Use>
CUresult withNodeCopy(const CUDA_MEMCPY3D* description, Use use) {
  cudaMemcpy3DParms converted;
  const CUresult status = callAfterInit([&] { converted = runtimeCopy(at(description)); });
  return status != CUDA_SUCCESS ? status : afterInit([&] { return use(&converted); });
}

template <class Value>
CUresult fillRows(CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height, MaybeStream stream) {
  return callInContext([&] {
    const Fill work = makeFill({pointerTo(to), pitch, value, sizeof value, width, height});
    submitFill(work, stream.value_or(nullptr), stream ? Async::yes : Async::no);
  });
}

}  // namespace

EXPORT CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copyBytes(pointerTo(to), pointerTo(from), bytes, cudaMemcpyDefault, {});
}

EXPORT CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copyBytes(pointerTo(to), pointerTo(from), bytes, cudaMemcpyDefault, stream);
}

EXPORT CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return copyBytes(pointerTo(to), from, bytes, cudaMemcpyHostToDevice, {});
}

EXPORT CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copyBytes(pointerTo(to), from, bytes, cudaMemcpyHostToDevice, stream);
}

EXPORT CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return copyBytes(to, pointerTo(from), bytes, cudaMemcpyDeviceToHost, {});
}

EXPORT CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copyBytes(to, pointerTo(from), bytes, cudaMemcpyDeviceToHost, stream);
}

EXPORT CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copyBytes(pointerTo(to), pointerTo(from), bytes, cudaMemcpyDeviceToDevice, {});
}

EXPORT CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copyBytes(pointerTo(to), pointerTo(from), bytes, cudaMemcpyDeviceToDevice, stream);
}

EXPORT CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* description) { return copyDescribed(description, {}); }

EXPORT CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* description, CUstream stream) {
  return copyDescribed(description, stream);
}

EXPORT CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* description) { return copyDescribed(description, {}); }

EXPORT CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D* description, CUstream stream) {
  return copyDescribed(description, stream);
}

EXPORT CUresult cuMemcpyHtoA_v2(CUarray to, size_t offset, const void* from, size_t bytes) {
  return copyToLine(to, offset, from, bytes, {});
}

EXPORT CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void* from, size_t bytes, CUstream stream) {
  return copyToLine(to, offset, from, bytes, stream);
}

EXPORT CUresult cuMemcpyAtoH_v2(void* to, CUarray from, size_t offset, size_t bytes) {
  return copyFromLine(to, from, offset, bytes, {});
}

EXPORT CUresult cuMemcpyAtoHAsync_v2(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  return copyFromLine(to, from, offset, bytes, stream);
}

EXPORT CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return copyToLine(to, offset, pointerTo(from), bytes, {});
}

EXPORT CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return copyFromLine(pointerTo(to), from, offset, bytes, {});
}

EXPORT CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t count) {
  return fillRows(to, 0, value, count, 1, {});
}

EXPORT CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fillRows(to, 0, value, count, 1, stream);
}

EXPORT CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fillRows(to, pitch, value, width, height, {});
}

EXPORT CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                                  CUstream stream) {
  return fillRows(to, pitch, value, width, height, stream);
}

EXPORT CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t count) {
  return fillRows(to, 0, value, count, 1, {});
}

EXPORT CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fillRows(to, 0, value, count, 1, stream);
}

EXPORT CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fillRows(to, pitch, value, width, height, {});
}

EXPORT CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
                                   CUstream stream) {
  return fillRows(to, pitch, value, width, height, stream);
}

EXPORT CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t count) {
  return fillRows(to, 0, value, count, 1, {});
}

EXPORT CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fillRows(to, 0, value, count, 1, stream);
}

EXPORT CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fillRows(to, pitch, value, width, height, {});
}

EXPORT CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
                                   CUstream stream) {
  return fillRows(to, pitch, value, width, height, stream);
}

EXPORT CUresult cuMemcpyAtoA_v2(CUarray to, size_t toOffset, CUarray from, size_t fromOffset, size_t bytes) {
  return copyIn({}, [&] {
    return makeCopy(inLine(to, toOffset, bytes), inLine(from, fromOffset, bytes), bytes, cudaMemcpyDefault);
  });
}

EXPORT CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr to, cuuint32_t value, unsigned /*flags*/) {
  return fillRows(to, 0, value, 1, 1, stream);
}

EXPORT CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                     const CUDA_MEMCPY3D* description, CUcontext /*context*/) {
  return withNodeCopy(description, [&](auto* copy) { return cudaGraphAddMemcpyNode(node, graph, after, count, copy); });
}

EXPORT CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* description) {
  return withNodeCopy(description, [&](auto* copy) { return cudaGraphMemcpyNodeSetParams(node, copy); });
}

EXPORT CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                               const CUDA_MEMCPY3D* description, CUcontext /*context*/) {
  return withNodeCopy(description,
                      [&](auto* copy) { return cudaGraphExecMemcpyNodeSetParams(executable, node, copy); });
}

}  // namespace ptxplus::runtime
