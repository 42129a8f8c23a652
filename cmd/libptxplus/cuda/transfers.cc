#include "cuda/transfers.h"

#include <cstring>

namespace ptxplus::runtime {
namespace {

// An upload from pageable memory up to this size is put aside. A larger one waits for its stream.
constexpr uint64_t kStagingBytes = 64 << 10;

// a * b + c, for sizes that the program chose.
uint64_t multiplyAdd(uint64_t a, uint64_t b, uint64_t c) {
  uint64_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

bool isEmpty(cudaExtent extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

Place placeOf(const Allocation* allocation) {
  if (allocation == nullptr) return Place::pageable;
  if (allocation->managed()) return Place::managed;
  return allocation->pageLocked() ? Place::pageLocked : Place::device;
}

// Checks that the rows lie within one allocation, if they lie in any.
Place locate(const Strided& rows, cudaExtent extent, bool mustBeKnown) {
  const uint64_t sliceBytes = multiplyAdd(extent.height - 1, rows.pitch, extent.width);
  const uint64_t bytes = multiplyAdd(extent.depth - 1, rows.slicePitch, sliceBytes);
  const Memory& memory = gpu().memory;
  const Allocation* allocation = memory.find(rows.address);
  if (allocation == nullptr) {
    require(rows.address != 0 && !mustBeKnown && !memory.inDeviceSpace(rows.address));
  } else {
    require(allocation->range.holds(rows.address, bytes));
  }
  return placeOf(allocation);
}

const Array* arrayOf(cudaArray_t handle, const cudaPitchedPtr& pointer) {
  require(handle == nullptr || pointer.ptr == nullptr);
  return handle != nullptr ? &gpu().resources.arrays[handle] : nullptr;
}

bool fits(uint64_t offset, uint64_t count, uint64_t size) { return offset <= size && count <= size - offset; }

// One side of a copy. The extent's width is in bytes.
Strided rowsOf(const Array* array, const cudaPitchedPtr& pointer, cudaPos position, cudaExtent extent) {
  Strided rows;
  if (array != nullptr) {
    position.x = multiplyAdd(position.x, array->elementBytes(), 0);
    require(fits(position.x, extent.width, array->rowBytes()) && fits(position.y, extent.height, array->rows()) &&
            fits(position.z, extent.depth, array->slices()));
    rows = {array->address, array->rowBytes(), array->rowBytes() * array->rows()};
  } else {
    require(pointer.ptr != nullptr);
    if (extent.height > 1 || extent.depth > 1) {
      require(pointer.pitch <= kMaxPitch && extent.width <= pointer.pitch, cudaErrorInvalidPitchValue);
      require(fits(position.x, extent.width, pointer.pitch));
    }
    require((extent.depth == 1 && position.z == 0) || fits(position.y, extent.height, pointer.ysize));
    rows = {addressOf(pointer.ptr), pointer.pitch, multiplyAdd(pointer.pitch, pointer.ysize, 0)};
  }
  const uint64_t offset = multiplyAdd(position.z, rows.slicePitch, multiplyAdd(position.y, rows.pitch, position.x));
  rows.address = multiplyAdd(1, rows.address, offset);
  return rows;
}

uint8_t* withinSymbol(const void* symbol, size_t bytes, size_t offset) {
  const Variable* variable = registry().variable(symbol);
  const Range range = gpu(variable != nullptr ? variable->binary->image : nullptr).variable(symbol);
  require(fits(offset, bytes, range.size));
  return pointerTo(range.start + offset);
}

void stage(Copy& copy) {
  const auto [width, height, depth] = copy.extent;
  copy.staging = std::make_shared<std::vector<uint8_t>>(width * height * depth);
  const Strided staged{addressOf(copy.staging->data()), width, width * height};
  for (uint64_t z = 0; z < depth; z++) {
    for (uint64_t y = 0; y < height; y++) {
      std::memcpy(pointerTo(staged.row(y, z)), pointerTo(copy.from.row(y, z)), width);
    }
  }
  copy.from = staged;
}

}  // namespace

size_t inElements(size_t bytes, cudaArray_t array) {
  if (array == nullptr) return bytes;
  const uint64_t elementBytes = gpu().resources.arrays[array].elementBytes();
  require(bytes % elementBytes == 0);
  return bytes / elementBytes;
}

uint8_t* arrayBytes(cudaArray_const_t handle, size_t x, size_t y, size_t bytes) {
  const Array& array = gpu().resources.arrays[handle];
  require(x < array.rowBytes() && y < array.rows() && bytes <= (array.rows() - y) * array.rowBytes() - x);
  return pointerTo(array.address + y * array.rowBytes() + x);
}

Copy makeCopy(const cudaMemcpy3DParms& request) {
  const cudaMemcpyKind kind = request.kind;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  const Array* to = arrayOf(request.dstArray, request.dstPtr);
  const Array* from = arrayOf(request.srcArray, request.srcPtr);
  require(to == nullptr || from == nullptr || to->elementBytes() == from->elementBytes());

  Copy copy;
  copy.request = request;
  if (isEmpty(request.extent)) return copy;
  copy.extent = request.extent;
  const Array* array = to != nullptr ? to : from;
  if (array != nullptr) copy.extent.width = multiplyAdd(copy.extent.width, array->elementBytes(), 0);
  copy.to = rowsOf(to, request.dstPtr, request.dstPos, copy.extent);
  copy.from = rowsOf(from, request.srcPtr, request.srcPos, copy.extent);
  copy.toPlace = locate(copy.to, copy.extent, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  copy.fromPlace = locate(copy.from, copy.extent, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  return copy;
}

Copy makeCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  cudaMemcpy3DParms request = {};
  request.dstPtr = {to, bytes, bytes, 1};
  request.srcPtr = {const_cast<void*>(from), bytes, bytes, 1};
  request.extent = {bytes, 1, 1};
  request.kind = kind;
  return makeCopy(request);
}

Copy makeCopyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  uint8_t* to = withinSymbol(symbol, bytes, offset);
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
  return makeCopy(to, from, bytes, kind);
}

Copy makeCopyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  const uint8_t* from = withinSymbol(symbol, bytes, offset);
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
  return makeCopy(to, from, bytes, kind);
}

Fill makeFill(const cudaMemsetParams& slice, uint64_t depth, uint64_t slicePitch) {
  require(slice.elementSize == 1 || slice.elementSize == 2 || slice.elementSize == 4);
  const cudaExtent extent = {multiplyAdd(slice.width, slice.elementSize, 0), slice.height, depth};
  if (isEmpty(extent)) return {slice, 0, 0};
  require(addressOf(slice.dst) % slice.elementSize == 0);
  require(slice.height == 1 || (extent.width <= slice.pitch && slice.pitch % slice.elementSize == 0));
  locate({addressOf(slice.dst), slice.pitch, slicePitch}, extent, true);
  return {slice, depth, slicePitch};
}

void submitCopy(Copy copy, cudaStream_t stream, Async async) {
  Context& context = gpu();
  Stream& target = context.streams[stream];
  if (isEmpty(copy.extent)) return;
  // A host may read a flag in a loop, through an idle stream, until a kernel in another sets it.
  if (!target.capture && onHost(copy.toPlace) && context.streams.idle(target)) context.queue.pollAll();
  bool waits = false;
  if (async == Async::no) {
    waits = copy.toPlace != Place::device || copy.fromPlace != Place::device;
    copy.isPlainUpload = onHost(copy.fromPlace) && !onHost(copy.toPlace) && copy.request.dstArray == nullptr &&
                         copy.extent.height * copy.extent.depth == 1;
  } else if (!target.capture) {
    waits = copy.toPlace == Place::pageable || (onHost(copy.toPlace) && onHost(copy.fromPlace));
    if (!waits && copy.fromPlace == Place::pageable && !context.streams.idle(target)) {
      waits = copy.extent.width * copy.extent.height * copy.extent.depth > kStagingBytes;
      if (!waits) stage(copy);
    }
  }
  if (waits) return context.streams.complete(target, std::move(copy));
  context.streams.submit(target, std::move(copy));
}

void submitFill(const Fill& fill, cudaStream_t stream, Async async) {
  Context& context = gpu();
  Stream& target = context.streams[stream];
  if (fill.depth == 0) return;
  const bool waits = async == Async::no && context.memory.find(addressOf(fill.slice.dst))->hostCanReach();
  if (waits) return context.streams.complete(target, fill);
  context.streams.submit(target, fill);
}

}  // namespace ptxplus::runtime
