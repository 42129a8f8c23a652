// What the toolkit's headers may not declare: CUDA 12.0's lack the newer functions, and the newer hide some old names.
#pragma once

#include "cuda/base.h"

#if CUDART_VERSION < 12030
struct cudaGraphEdgeData {
  unsigned char from_port;
  unsigned char to_port;
  unsigned char type;
  unsigned char reserved[5];
};
#endif
#if CUDART_VERSION < 12080
enum cudaJitOption : int;
enum cudaLibraryOption : int;
#endif
struct CUkern_st;
struct CUlib_st;
struct cudaGraphNodeParams;

#undef cudaStreamGetCaptureInfo

EXPORT cudaError_t __cudaLaunchKernel(CUkern_st*, dim3, dim3, void**, size_t, cudaStream_t);
EXPORT cudaError_t cudaEventElapsedTime_v2(float*, cudaEvent_t, cudaEvent_t);
EXPORT cudaError_t cudaFuncGetName(const char**, const void*);
EXPORT cudaError_t cudaFuncGetParamCount(const void* function, size_t* count);
EXPORT cudaError_t cudaFuncGetParamInfo(const void*, size_t, size_t*, size_t*);
EXPORT cudaError_t cudaGetDriverEntryPointByVersion(const char*, void**, unsigned, unsigned long long,
                                                    cudaDriverEntryPointQueryResult*);
EXPORT cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t, const cudaGraphNode_t*, const cudaGraphNode_t*,
                                               const cudaGraphEdgeData*, size_t);
EXPORT cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t*, cudaGraph_t, const cudaGraphNode_t*, const cudaGraphEdgeData*,
                                       size_t, cudaGraphNodeParams*);
EXPORT cudaError_t cudaGraphGetEdges_v2(cudaGraph_t, cudaGraphNode_t*, cudaGraphNode_t*, cudaGraphEdgeData*, size_t*);
EXPORT cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t, cudaGraphNode_t*, cudaGraphEdgeData*, size_t*);
EXPORT cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t, cudaGraphNode_t*, cudaGraphEdgeData*, size_t*);
EXPORT cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t, const cudaGraphNode_t*, const cudaGraphNode_t*,
                                                  const cudaGraphEdgeData*, size_t);
EXPORT cudaError_t cudaKernelSetAttributeForDevice(CUkern_st*, cudaFuncAttribute, int, int);
EXPORT cudaError_t cudaLibraryGetGlobal(void**, size_t*, CUlib_st*, const char*);
EXPORT cudaError_t cudaLibraryGetKernel(CUkern_st**, CUlib_st*, const char*);
EXPORT cudaError_t cudaLibraryGetManaged(void**, size_t*, CUlib_st*, const char*);
EXPORT cudaError_t cudaLibraryLoadData(CUlib_st**, const void*, cudaJitOption*, void**, unsigned, cudaLibraryOption*,
                                       void**, unsigned);
EXPORT cudaError_t cudaLibraryLoadFromFile(CUlib_st**, const char*, cudaJitOption*, void**, unsigned,
                                           cudaLibraryOption*, void**, unsigned);
EXPORT cudaError_t cudaLibraryUnload(CUlib_st*);
EXPORT cudaError_t cudaMemAdvise_v2(const void*, size_t, cudaMemoryAdvise, cudaMemLocation);
EXPORT cudaError_t cudaMemPrefetchAsync_v2(const void*, size_t, cudaMemLocation, unsigned, cudaStream_t);
EXPORT cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t, cudaGraph_t, const cudaGraphNode_t*,
                                                 const cudaGraphEdgeData*, size_t, cudaStreamCaptureMode);
EXPORT cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*);
EXPORT cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*,
                                               cudaGraph_t*, const cudaGraphNode_t**, const cudaGraphEdgeData**,
                                               size_t*);
EXPORT cudaError_t cudaStreamGetDevice(cudaStream_t, int*);
EXPORT cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t, cudaGraphNode_t*, const cudaGraphEdgeData*,
                                                          size_t, unsigned);
EXPORT cudaError_t cudaProfilerStart();
EXPORT cudaError_t cudaProfilerStop();

namespace ptxplus::runtime {

// For releases/, where the same names of CUDA's have other meanings.
#pragma GCC visibility push(default)
cudaError_t functionAttributes(cudaFuncAttributes* attributes, const void* symbol);
cudaError_t shortProperties(void* properties, int device);
cudaError_t runtimeVersion(int* version, int release);
cudaError_t instantiate(cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphNode_t* errorNode, char* log,
                        size_t logBytes);
cudaError_t updateExecutable(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* errorNode,
                             cudaGraphExecUpdateResult* result);
cudaError_t createTexture(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                          const cudaTextureDesc* sampling, const cudaResourceViewDesc* view);
cudaError_t textureSampling(cudaTextureDesc* sampling, cudaTextureObject_t texture);
#pragma GCC visibility pop

}  // namespace ptxplus::runtime
