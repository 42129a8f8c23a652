// Generated from api.tsv by go generate. Do not edit.
// clang-format off
#include "cuda/generated.h"

#include "cuda/driver/driver.h"

namespace ptxplus::runtime {

// A function may be called with more arguments than it takes, so none is declared.
#define MISSING(name, advice)              \
  EXPORT int exported_##name() asm(#name); \
  int exported_##name() { return refuseMissing(#name, advice); }

MISSING(__cudaGetProcAddress, "")
PER_THREAD(__cudaLaunchKernel_ptsz, __cudaLaunchKernel, 6)
MISSING(cuArray3DCreate, "use the revision that cuda.h names")
MISSING(cuArray3DGetDescriptor, "use the revision that cuda.h names")
MISSING(cuArrayCreate, "use the revision that cuda.h names")
DRIVER(cuArrayDestroy, cudaFreeArray, 1)
MISSING(cuArrayGetDescriptor, "use the revision that cuda.h names")
MISSING(cuArrayGetMemoryRequirements, "")
MISSING(cuArrayGetPlane, "")
MISSING(cuArrayGetSparseProperties, "")
MISSING(cuCheckpointProcessCheckpoint, "")
MISSING(cuCheckpointProcessGetRestoreThreadId, "")
MISSING(cuCheckpointProcessGetState, "")
MISSING(cuCheckpointProcessLock, "")
MISSING(cuCheckpointProcessRestore, "")
MISSING(cuCheckpointProcessUnlock, "")
MISSING(cuCoredumpDeregisterCompleteCallback, "")
MISSING(cuCoredumpDeregisterStartCallback, "")
MISSING(cuCoredumpGetAttribute, "")
MISSING(cuCoredumpGetAttributeGlobal, "")
MISSING(cuCoredumpRegisterCompleteCallback, "")
MISSING(cuCoredumpRegisterStartCallback, "")
MISSING(cuCoredumpSetAttribute, "")
MISSING(cuCoredumpSetAttributeGlobal, "")
MISSING(cuCtxAttach, "")
SYNONYM(cuCtxCreate, cuCtxCreate_v2, 3)
SYNONYM(cuCtxDestroy, cuCtxDestroy_v2, 1)
SYNONYM(cuCtxDetach, cuCtxDestroy_v2, 1)
MISSING(cuCtxDisablePeerAccess, "one GPU is simulated, and each process has its own")
MISSING(cuCtxEnablePeerAccess, "one GPU is simulated, and each process has its own")
MISSING(cuCtxFromGreenCtx, "")
DRIVER_IN_CONTEXT(cuCtxGetCacheConfig, cudaDeviceGetCacheConfig, 1)
MISSING(cuCtxGetDevResource, "")
DRIVER_IN_CONTEXT(cuCtxGetDevice, cudaGetDevice, 1)
MISSING(cuCtxGetExecAffinity, "")
DRIVER_IN_CONTEXT(cuCtxGetLimit, cudaDeviceGetLimit, 2)
DRIVER_IN_CONTEXT(cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig, 1)
DRIVER_IN_CONTEXT(cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange, 2)
SYNONYM(cuCtxPopCurrent, cuCtxPopCurrent_v2, 1)
SYNONYM(cuCtxPushCurrent, cuCtxPushCurrent_v2, 1)
MISSING(cuCtxRecordEvent, "")
DRIVER_IN_CONTEXT(cuCtxResetPersistingL2Cache, cudaCtxResetPersistingL2Cache, 0)
DRIVER_IN_CONTEXT(cuCtxSetCacheConfig, cudaDeviceSetCacheConfig, 1)
MISSING(cuCtxSetFlags, "")
DRIVER_IN_CONTEXT(cuCtxSetLimit, cudaDeviceSetLimit, 2)
DRIVER_IN_CONTEXT(cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig, 1)
DRIVER_IN_CONTEXT(cuCtxSynchronize, cudaDeviceSynchronize, 0)
MISSING(cuCtxWaitEvent, "")
MISSING(cuDestroyExternalMemory, "graphics cannot be simulated; run the program without its display")
MISSING(cuDestroyExternalSemaphore, "graphics cannot be simulated; run the program without its display")
MISSING(cuDevResourceGenerateDesc, "")
MISSING(cuDevSmResourceSplit, "")
MISSING(cuDevSmResourceSplitByCount, "")
DRIVER(cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer, 3)
DRIVER(cuDeviceGetAttribute, cudaDeviceGetAttribute, 3)
DRIVER(cuDeviceGetByPCIBusId, cudaDeviceGetByPCIBusId, 2)
DRIVER(cuDeviceGetCount, cudaGetDeviceCount, 1)
DRIVER(cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool, 2)
MISSING(cuDeviceGetDevResource, "")
DRIVER(cuDeviceGetGraphMemAttribute, cudaDeviceGetGraphMemAttribute, 3)
MISSING(cuDeviceGetHostAtomicCapabilities, "")
MISSING(cuDeviceGetLuid, "")
DRIVER(cuDeviceGetMemPool, cudaDeviceGetMemPool, 2)
MISSING(cuDeviceGetNvSciSyncAttributes, "graphics cannot be simulated; run the program without its display")
MISSING(cuDeviceGetP2PAtomicCapabilities, "one GPU is simulated, and each process has its own")
DRIVER(cuDeviceGetP2PAttribute, cudaDeviceGetP2PAttribute, 4)
DRIVER(cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId, 3)
MISSING(cuDeviceGetProperties, "")
MISSING(cuDeviceGetTexture1DLinearMaxWidth, "")
SYNONYM(cuDeviceGetUuid, cuDeviceGetUuid_v2, 2)
DRIVER(cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim, 1)
SYNONYM(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, 1)
SYNONYM(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2, 1)
SYNONYM(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2, 2)
MISSING(cuDeviceRegisterAsyncNotification, "")
DRIVER(cuDeviceSetGraphMemAttribute, cudaDeviceSetGraphMemAttribute, 3)
DRIVER(cuDeviceSetMemPool, cudaDeviceSetMemPool, 2)
MISSING(cuDeviceTotalMem, "use the revision that cuda.h names")
MISSING(cuDeviceUnregisterAsyncNotification, "")
MISSING(cuDriverGetGpuCodeIsaVersion, "")
MISSING(cuEGLStreamConsumerAcquireFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamConsumerConnect, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamConsumerConnectWithFlags, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamConsumerDisconnect, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamConsumerReleaseFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamProducerConnect, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamProducerDisconnect, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamProducerPresentFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cuEGLStreamProducerReturnFrame, "graphics cannot be simulated; run the program without its display")
DRIVER_IN_CONTEXT(cuEventCreate, cudaEventCreateWithFlags, 2)
DRIVER(cuEventDestroy, cudaEventDestroy, 1)
DRIVER(cuEventDestroy_v2, cudaEventDestroy, 1)
DRIVER(cuEventElapsedTime, cudaEventElapsedTime, 3)
DRIVER(cuEventElapsedTime_v2, cudaEventElapsedTime_v2, 3)
DRIVER(cuEventQuery, cudaEventQuery, 1)
DRIVER(cuEventRecord, cudaEventRecord, 2)
PER_THREAD(cuEventRecord_ptsz, exported_cuEventRecord, 2)
DRIVER(cuEventRecordWithFlags, cudaEventRecordWithFlags, 3)
PER_THREAD(cuEventRecordWithFlags_ptsz, exported_cuEventRecordWithFlags, 3)
DRIVER(cuEventSynchronize, cudaEventSynchronize, 1)
MISSING(cuExternalMemoryGetMappedBuffer, "graphics cannot be simulated; run the program without its display")
MISSING(cuExternalMemoryGetMappedMipmappedArray, "graphics cannot be simulated; run the program without its display")
MISSING(cuFlushGPUDirectRDMAWrites, "one GPU is simulated, and each process has its own")
DRIVER(cuFuncGetName, cudaFuncGetName, 2)
DRIVER(cuFuncGetParamCount, cudaFuncGetParamCount, 2)
DRIVER(cuFuncGetParamInfo, cudaFuncGetParamInfo, 4)
DRIVER(cuFuncSetAttribute, cudaFuncSetAttribute, 3)
DRIVER(cuFuncSetCacheConfig, cudaFuncSetCacheConfig, 2)
DRIVER(cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig, 2)
MISSING(cuGLCtxCreate, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLCtxCreate_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLGetDevices, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLGetDevices_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLInit, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLMapBufferObject, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLMapBufferObjectAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLMapBufferObjectAsync_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLMapBufferObjectAsync_v2_ptsz, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLMapBufferObject_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLMapBufferObject_v2_ptds, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLRegisterBufferObject, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLSetBufferObjectMapFlags, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLUnmapBufferObject, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLUnmapBufferObjectAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cuGLUnregisterBufferObject, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphAddBatchMemOpNode, "")
DRIVER(cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode, 5)
DRIVER(cuGraphAddDependencies, cudaGraphAddDependencies, 4)
DRIVER(cuGraphAddDependencies_v2, cudaGraphAddDependencies_v2, 5)
DRIVER(cuGraphAddEmptyNode, cudaGraphAddEmptyNode, 4)
DRIVER(cuGraphAddEventRecordNode, cudaGraphAddEventRecordNode, 5)
DRIVER(cuGraphAddEventWaitNode, cudaGraphAddEventWaitNode, 5)
MISSING(cuGraphAddExternalSemaphoresSignalNode, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphAddExternalSemaphoresWaitNode, "graphics cannot be simulated; run the program without its display")
DRIVER(cuGraphAddHostNode, cudaGraphAddHostNode, 5)
DRIVER(cuGraphAddKernelNode, cudaGraphAddKernelNode, 5)
DRIVER(cuGraphAddMemAllocNode, cudaGraphAddMemAllocNode, 5)
DRIVER(cuGraphAddMemFreeNode, cudaGraphAddMemFreeNode, 5)
DRIVER(cuGraphAddMemsetNode, cudaGraphAddMemsetNode, 5)
MISSING(cuGraphAddNode, "")
MISSING(cuGraphAddNode_v2, "")
MISSING(cuGraphBatchMemOpNodeGetParams, "")
MISSING(cuGraphBatchMemOpNodeSetParams, "")
DRIVER(cuGraphChildGraphNodeGetGraph, cudaGraphChildGraphNodeGetGraph, 2)
DRIVER(cuGraphClone, cudaGraphClone, 2)
MISSING(cuGraphConditionalHandleCreate, "")
DRIVER(cuGraphCreate, cudaGraphCreate, 2)
DRIVER(cuGraphDebugDotPrint, cudaGraphDebugDotPrint, 3)
DRIVER(cuGraphDestroy, cudaGraphDestroy, 1)
DRIVER(cuGraphDestroyNode, cudaGraphDestroyNode, 1)
DRIVER(cuGraphEventRecordNodeGetEvent, cudaGraphEventRecordNodeGetEvent, 2)
DRIVER(cuGraphEventRecordNodeSetEvent, cudaGraphEventRecordNodeSetEvent, 2)
DRIVER(cuGraphEventWaitNodeGetEvent, cudaGraphEventWaitNodeGetEvent, 2)
DRIVER(cuGraphEventWaitNodeSetEvent, cudaGraphEventWaitNodeSetEvent, 2)
MISSING(cuGraphExecBatchMemOpNodeSetParams, "")
DRIVER(cuGraphExecChildGraphNodeSetParams, cudaGraphExecChildGraphNodeSetParams, 3)
DRIVER(cuGraphExecDestroy, cudaGraphExecDestroy, 1)
DRIVER(cuGraphExecEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent, 3)
DRIVER(cuGraphExecEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent, 3)
MISSING(cuGraphExecExternalSemaphoresSignalNodeSetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphExecExternalSemaphoresWaitNodeSetParams, "graphics cannot be simulated; run the program without its display")
DRIVER(cuGraphExecGetFlags, cudaGraphExecGetFlags, 2)
MISSING(cuGraphExecGetId, "")
DRIVER(cuGraphExecHostNodeSetParams, cudaGraphExecHostNodeSetParams, 3)
DRIVER(cuGraphExecKernelNodeSetParams, cudaGraphExecKernelNodeSetParams, 3)
DRIVER(cuGraphExecMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams, 3)
MISSING(cuGraphExecNodeSetParams, "")
DRIVER(cuGraphExecUpdate, updateExecutable, 4)
DRIVER(cuGraphExecUpdate_v2, cudaGraphExecUpdate, 3)
MISSING(cuGraphExternalSemaphoresSignalNodeGetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphExternalSemaphoresSignalNodeSetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphExternalSemaphoresWaitNodeGetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphExternalSemaphoresWaitNodeSetParams, "graphics cannot be simulated; run the program without its display")
DRIVER(cuGraphGetEdges, cudaGraphGetEdges, 4)
DRIVER(cuGraphGetEdges_v2, cudaGraphGetEdges_v2, 5)
MISSING(cuGraphGetId, "")
DRIVER(cuGraphGetNodes, cudaGraphGetNodes, 3)
DRIVER(cuGraphGetRootNodes, cudaGraphGetRootNodes, 3)
DRIVER(cuGraphHostNodeGetParams, cudaGraphHostNodeGetParams, 2)
DRIVER(cuGraphHostNodeSetParams, cudaGraphHostNodeSetParams, 2)
DRIVER(cuGraphInstantiate, instantiate, 5)
DRIVER(cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags, 3)
DRIVER(cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams, 3)
PER_THREAD(cuGraphInstantiateWithParams_ptsz, exported_cuGraphInstantiateWithParams, 3)
DRIVER(cuGraphInstantiate_v2, instantiate, 5)
DRIVER(cuGraphKernelNodeCopyAttributes, cudaGraphKernelNodeCopyAttributes, 2)
DRIVER(cuGraphKernelNodeGetAttribute, cudaGraphKernelNodeGetAttribute, 3)
MISSING(cuGraphKernelNodeGetParams, "use the revision that cuda.h names")
DRIVER(cuGraphKernelNodeSetAttribute, cudaGraphKernelNodeSetAttribute, 3)
DRIVER(cuGraphKernelNodeSetParams, cudaGraphKernelNodeSetParams, 2)
DRIVER(cuGraphLaunch, cudaGraphLaunch, 2)
PER_THREAD(cuGraphLaunch_ptsz, exported_cuGraphLaunch, 2)
DRIVER(cuGraphMemAllocNodeGetParams, cudaGraphMemAllocNodeGetParams, 2)
DRIVER(cuGraphMemFreeNodeGetParams, cudaGraphMemFreeNodeGetParams, 2)
MISSING(cuGraphMemcpyNodeGetParams, "")
DRIVER(cuGraphMemsetNodeGetParams, cudaGraphMemsetNodeGetParams, 2)
DRIVER(cuGraphMemsetNodeSetParams, cudaGraphMemsetNodeSetParams, 2)
DRIVER(cuGraphNodeFindInClone, cudaGraphNodeFindInClone, 3)
MISSING(cuGraphNodeGetContainingGraph, "")
DRIVER(cuGraphNodeGetDependencies, cudaGraphNodeGetDependencies, 3)
DRIVER(cuGraphNodeGetDependencies_v2, cudaGraphNodeGetDependencies_v2, 4)
DRIVER(cuGraphNodeGetDependentNodes, cudaGraphNodeGetDependentNodes, 3)
DRIVER(cuGraphNodeGetDependentNodes_v2, cudaGraphNodeGetDependentNodes_v2, 4)
DRIVER(cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled, 3)
MISSING(cuGraphNodeGetLocalId, "")
MISSING(cuGraphNodeGetParams, "")
MISSING(cuGraphNodeGetToolsId, "")
DRIVER(cuGraphNodeGetType, cudaGraphNodeGetType, 2)
DRIVER(cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled, 3)
MISSING(cuGraphNodeSetParams, "")
DRIVER(cuGraphReleaseUserObject, cudaGraphReleaseUserObject, 3)
DRIVER(cuGraphRemoveDependencies, cudaGraphRemoveDependencies, 4)
DRIVER(cuGraphRemoveDependencies_v2, cudaGraphRemoveDependencies_v2, 5)
DRIVER(cuGraphRetainUserObject, cudaGraphRetainUserObject, 4)
DRIVER(cuGraphUpload, cudaGraphUpload, 2)
PER_THREAD(cuGraphUpload_ptsz, exported_cuGraphUpload, 2)
MISSING(cuGraphicsEGLRegisterImage, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsGLRegisterBuffer, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsGLRegisterImage, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsMapResources, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsMapResources_ptsz, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsResourceGetMappedEglFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsResourceGetMappedMipmappedArray, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsResourceGetMappedPointer, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsResourceGetMappedPointer_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsResourceSetMapFlags, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsResourceSetMapFlags_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsSubResourceGetMappedArray, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsUnmapResources, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsUnmapResources_ptsz, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsUnregisterResource, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsVDPAURegisterOutputSurface, "graphics cannot be simulated; run the program without its display")
MISSING(cuGraphicsVDPAURegisterVideoSurface, "graphics cannot be simulated; run the program without its display")
MISSING(cuGreenCtxCreate, "")
MISSING(cuGreenCtxDestroy, "")
MISSING(cuGreenCtxGetDevResource, "")
MISSING(cuGreenCtxGetId, "")
MISSING(cuGreenCtxRecordEvent, "")
MISSING(cuGreenCtxStreamCreate, "")
MISSING(cuGreenCtxWaitEvent, "")
MISSING(cuImportExternalMemory, "graphics cannot be simulated; run the program without its display")
MISSING(cuImportExternalSemaphore, "graphics cannot be simulated; run the program without its display")
MISSING(cuIpcCloseMemHandle, "one GPU is simulated, and each process has its own")
MISSING(cuIpcGetEventHandle, "one GPU is simulated, and each process has its own")
MISSING(cuIpcGetMemHandle, "one GPU is simulated, and each process has its own")
MISSING(cuIpcOpenEventHandle, "one GPU is simulated, and each process has its own")
MISSING(cuIpcOpenMemHandle, "one GPU is simulated, and each process has its own")
MISSING(cuIpcOpenMemHandle_v2, "one GPU is simulated, and each process has its own")
DRIVER(cuKernelGetFunction, cudaGetFuncBySymbol, 2)
SYNONYM(cuKernelGetLibrary, cuFuncGetModule, 2)
DRIVER(cuKernelGetName, cudaFuncGetName, 2)
DRIVER(cuKernelGetParamCount, cudaFuncGetParamCount, 2)
DRIVER(cuKernelGetParamInfo, cudaFuncGetParamInfo, 4)
PER_THREAD(cuLaunchCooperativeKernel_ptsz, cuLaunchCooperativeKernel, 10)
MISSING(cuLaunchCooperativeKernelMultiDevice, "one GPU is simulated, and each process has its own")
DRIVER(cuLaunchHostFunc, cudaLaunchHostFunc, 3)
PER_THREAD(cuLaunchHostFunc_ptsz, exported_cuLaunchHostFunc, 3)
MISSING(cuLaunchHostFunc_v2, "")
MISSING(cuLaunchHostFunc_v2_ptsz, "")
PER_THREAD(cuLaunchKernel_ptsz, cuLaunchKernel, 11)
PER_THREAD(cuLaunchKernelEx_ptsz, cuLaunchKernelEx, 4)
MISSING(cuLibraryEnumerateKernels, "")
DRIVER(cuLibraryGetGlobal, cudaLibraryGetGlobal, 4)
DRIVER(cuLibraryGetKernel, cudaLibraryGetKernel, 3)
MISSING(cuLibraryGetKernelCount, "")
DRIVER(cuLibraryGetManaged, cudaLibraryGetManaged, 4)
MISSING(cuLibraryGetUnifiedFunction, "")
DRIVER(cuLibraryLoadData, cudaLibraryLoadData, 8)
DRIVER(cuLibraryLoadFromFile, cudaLibraryLoadFromFile, 8)
DRIVER(cuLibraryUnload, cudaLibraryUnload, 1)
SYNONYM(cuLinkAddData, cuLinkAddData_v2, 8)
SYNONYM(cuLinkAddFile, cuLinkAddFile_v2, 6)
SYNONYM(cuLinkCreate, cuLinkCreate_v2, 4)
MISSING(cuLogsCurrent, "")
MISSING(cuLogsDumpToFile, "")
MISSING(cuLogsDumpToMemory, "")
MISSING(cuLogsRegisterCallback, "")
MISSING(cuLogsUnregisterCallback, "")
DRIVER(cuMemAdvise, cudaMemAdvise, 4)
DRIVER(cuMemAdvise_v2, cudaMemAdvise_v2, 4)
MISSING(cuMemAlloc, "use the revision that cuda.h names")
DRIVER(cuMemAllocAsync, cudaMallocAsync, 3)
PER_THREAD(cuMemAllocAsync_ptsz, exported_cuMemAllocAsync, 3)
DRIVER(cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync, 4)
PER_THREAD(cuMemAllocFromPoolAsync_ptsz, exported_cuMemAllocFromPoolAsync, 4)
MISSING(cuMemAllocHost, "use the revision that cuda.h names")
DRIVER_IN_CONTEXT(cuMemAllocHost_v2, cudaMallocHost, 2)
DRIVER_IN_CONTEXT(cuMemAllocManaged, cudaMallocManaged, 3)
MISSING(cuMemAllocPitch, "use the revision that cuda.h names")
MISSING(cuMemBatchDecompressAsync, "")
MISSING(cuMemBatchDecompressAsync_ptsz, "")
MISSING(cuMemDiscardAndPrefetchBatchAsync, "")
MISSING(cuMemDiscardAndPrefetchBatchAsync_ptsz, "")
MISSING(cuMemDiscardBatchAsync, "")
MISSING(cuMemDiscardBatchAsync_ptsz, "")
MISSING(cuMemExportToShareableHandle, "one GPU is simulated, and each process has its own")
MISSING(cuMemFree, "use the revision that cuda.h names")
DRIVER(cuMemFreeAsync, cudaFreeAsync, 2)
PER_THREAD(cuMemFreeAsync_ptsz, exported_cuMemFreeAsync, 2)
DRIVER(cuMemFreeHost, cudaFreeHost, 1)
DRIVER(cuMemFree_v2, cudaFree, 1)
MISSING(cuMemGetAddressRange, "use the revision that cuda.h names")
MISSING(cuMemGetDefaultMemPool, "")
MISSING(cuMemGetHandleForAddressRange, "use cuMemAlloc")
MISSING(cuMemGetInfo, "use the revision that cuda.h names")
DRIVER_IN_CONTEXT(cuMemGetInfo_v2, cudaMemGetInfo, 2)
MISSING(cuMemGetMemPool, "")
DRIVER_IN_CONTEXT(cuMemHostAlloc, cudaHostAlloc, 3)
MISSING(cuMemHostGetDevicePointer, "use the revision that cuda.h names")
DRIVER(cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer, 3)
DRIVER(cuMemHostGetFlags, cudaHostGetFlags, 2)
DRIVER(cuMemHostRegister, cudaHostRegister, 3)
DRIVER_IN_CONTEXT(cuMemHostRegister_v2, cudaHostRegister, 3)
DRIVER(cuMemHostUnregister, cudaHostUnregister, 1)
MISSING(cuMemImportFromShareableHandle, "one GPU is simulated, and each process has its own")
MISSING(cuMemMapArrayAsync, "use cuMemAlloc")
MISSING(cuMemMapArrayAsync_ptsz, "use cuMemAlloc")
DRIVER(cuMemPoolCreate, cudaMemPoolCreate, 2)
DRIVER(cuMemPoolDestroy, cudaMemPoolDestroy, 1)
MISSING(cuMemPoolExportPointer, "one GPU is simulated, and each process has its own")
MISSING(cuMemPoolExportToShareableHandle, "one GPU is simulated, and each process has its own")
DRIVER(cuMemPoolGetAccess, cudaMemPoolGetAccess, 3)
DRIVER(cuMemPoolGetAttribute, cudaMemPoolGetAttribute, 3)
MISSING(cuMemPoolImportFromShareableHandle, "one GPU is simulated, and each process has its own")
MISSING(cuMemPoolImportPointer, "one GPU is simulated, and each process has its own")
DRIVER(cuMemPoolSetAccess, cudaMemPoolSetAccess, 3)
DRIVER(cuMemPoolSetAttribute, cudaMemPoolSetAttribute, 3)
DRIVER(cuMemPoolTrimTo, cudaMemPoolTrimTo, 2)
DRIVER(cuMemPrefetchAsync, cudaMemPrefetchAsync, 4)
PER_THREAD(cuMemPrefetchAsync_ptsz, exported_cuMemPrefetchAsync, 4)
DRIVER(cuMemPrefetchAsync_v2, cudaMemPrefetchAsync_v2, 5)
PER_THREAD(cuMemPrefetchAsync_v2_ptsz, exported_cuMemPrefetchAsync_v2, 5)
MISSING(cuMemPrefetchBatchAsync, "")
MISSING(cuMemPrefetchBatchAsync_ptsz, "")
DRIVER(cuMemRangeGetAttribute, cudaMemRangeGetAttribute, 5)
DRIVER(cuMemRangeGetAttributes, cudaMemRangeGetAttributes, 6)
MISSING(cuMemSetMemPool, "")
PER_THREAD(cuMemcpy_ptds, cuMemcpy, 3)
MISSING(cuMemcpy2D, "use the revision that cuda.h names")
MISSING(cuMemcpy2DAsync, "use the revision that cuda.h names")
PER_THREAD(cuMemcpy2DAsync_v2_ptsz, cuMemcpy2DAsync_v2, 2)
MISSING(cuMemcpy2DUnaligned, "use the revision that cuda.h names")
SYNONYM(cuMemcpy2DUnaligned_v2, cuMemcpy2D_v2, 1)
PER_THREAD(cuMemcpy2DUnaligned_v2_ptds, exported_cuMemcpy2DUnaligned_v2, 1)
PER_THREAD(cuMemcpy2D_v2_ptds, cuMemcpy2D_v2, 1)
MISSING(cuMemcpy3D, "use the revision that cuda.h names")
MISSING(cuMemcpy3DAsync, "use the revision that cuda.h names")
PER_THREAD(cuMemcpy3DAsync_v2_ptsz, cuMemcpy3DAsync_v2, 2)
MISSING(cuMemcpy3DBatchAsync, "")
MISSING(cuMemcpy3DBatchAsync_ptsz, "")
MISSING(cuMemcpy3DBatchAsync_v2, "")
MISSING(cuMemcpy3DBatchAsync_v2_ptsz, "")
MISSING(cuMemcpy3DPeer, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpy3DPeer_ptds, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpy3DPeerAsync, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpy3DPeerAsync_ptsz, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpy3DWithAttributesAsync, "")
MISSING(cuMemcpy3DWithAttributesAsync_ptsz, "")
PER_THREAD(cuMemcpy3D_v2_ptds, cuMemcpy3D_v2, 1)
PER_THREAD(cuMemcpyAsync_ptsz, cuMemcpyAsync, 4)
MISSING(cuMemcpyAtoA, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyAtoA_v2_ptds, cuMemcpyAtoA_v2, 5)
MISSING(cuMemcpyAtoD, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyAtoD_v2_ptds, cuMemcpyAtoD_v2, 4)
MISSING(cuMemcpyAtoH, "use the revision that cuda.h names")
MISSING(cuMemcpyAtoHAsync, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyAtoHAsync_v2_ptsz, cuMemcpyAtoHAsync_v2, 5)
PER_THREAD(cuMemcpyAtoH_v2_ptds, cuMemcpyAtoH_v2, 4)
MISSING(cuMemcpyBatchAsync, "")
MISSING(cuMemcpyBatchAsync_ptsz, "")
MISSING(cuMemcpyBatchAsync_v2, "")
MISSING(cuMemcpyBatchAsync_v2_ptsz, "")
MISSING(cuMemcpyDtoA, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyDtoA_v2_ptds, cuMemcpyDtoA_v2, 4)
MISSING(cuMemcpyDtoD, "use the revision that cuda.h names")
MISSING(cuMemcpyDtoDAsync, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyDtoDAsync_v2_ptsz, cuMemcpyDtoDAsync_v2, 4)
PER_THREAD(cuMemcpyDtoD_v2_ptds, cuMemcpyDtoD_v2, 3)
MISSING(cuMemcpyDtoH, "use the revision that cuda.h names")
MISSING(cuMemcpyDtoHAsync, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyDtoHAsync_v2_ptsz, cuMemcpyDtoHAsync_v2, 4)
PER_THREAD(cuMemcpyDtoH_v2_ptds, cuMemcpyDtoH_v2, 3)
MISSING(cuMemcpyHtoA, "use the revision that cuda.h names")
MISSING(cuMemcpyHtoAAsync, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyHtoAAsync_v2_ptsz, cuMemcpyHtoAAsync_v2, 5)
PER_THREAD(cuMemcpyHtoA_v2_ptds, cuMemcpyHtoA_v2, 4)
MISSING(cuMemcpyHtoD, "use the revision that cuda.h names")
MISSING(cuMemcpyHtoDAsync, "use the revision that cuda.h names")
PER_THREAD(cuMemcpyHtoDAsync_v2_ptsz, cuMemcpyHtoDAsync_v2, 4)
PER_THREAD(cuMemcpyHtoD_v2_ptds, cuMemcpyHtoD_v2, 3)
MISSING(cuMemcpyPeer, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpyPeer_ptds, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpyPeerAsync, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpyPeerAsync_ptsz, "one GPU is simulated, and each process has its own")
MISSING(cuMemcpyWithAttributesAsync, "")
MISSING(cuMemcpyWithAttributesAsync_ptsz, "")
MISSING(cuMemsetD16, "use the revision that cuda.h names")
PER_THREAD(cuMemsetD16Async_ptsz, cuMemsetD16Async, 4)
PER_THREAD(cuMemsetD16_v2_ptds, cuMemsetD16_v2, 3)
MISSING(cuMemsetD2D16, "use the revision that cuda.h names")
PER_THREAD(cuMemsetD2D16Async_ptsz, cuMemsetD2D16Async, 6)
PER_THREAD(cuMemsetD2D16_v2_ptds, cuMemsetD2D16_v2, 5)
MISSING(cuMemsetD2D32, "use the revision that cuda.h names")
PER_THREAD(cuMemsetD2D32Async_ptsz, cuMemsetD2D32Async, 6)
PER_THREAD(cuMemsetD2D32_v2_ptds, cuMemsetD2D32_v2, 5)
MISSING(cuMemsetD2D8, "use the revision that cuda.h names")
PER_THREAD(cuMemsetD2D8Async_ptsz, cuMemsetD2D8Async, 6)
PER_THREAD(cuMemsetD2D8_v2_ptds, cuMemsetD2D8_v2, 5)
MISSING(cuMemsetD32, "use the revision that cuda.h names")
PER_THREAD(cuMemsetD32Async_ptsz, cuMemsetD32Async, 4)
PER_THREAD(cuMemsetD32_v2_ptds, cuMemsetD32_v2, 3)
MISSING(cuMemsetD8, "use the revision that cuda.h names")
PER_THREAD(cuMemsetD8Async_ptsz, cuMemsetD8Async, 4)
PER_THREAD(cuMemsetD8_v2_ptds, cuMemsetD8_v2, 3)
DRIVER(cuMipmappedArrayDestroy, cudaFreeMipmappedArray, 1)
DRIVER(cuMipmappedArrayGetLevel, cudaGetMipmappedArrayLevel, 3)
MISSING(cuMipmappedArrayGetMemoryRequirements, "")
MISSING(cuMipmappedArrayGetSparseProperties, "")
MISSING(cuModuleEnumerateFunctions, "")
DRIVER(cuModuleGetFunction, cudaLibraryGetKernel, 3)
MISSING(cuModuleGetFunctionCount, "")
MISSING(cuModuleGetGlobal, "use the revision that cuda.h names")
DRIVER(cuModuleGetGlobal_v2, cudaLibraryGetGlobal, 4)
MISSING(cuModuleGetSurfRef, "use texture and surface objects")
MISSING(cuModuleGetTexRef, "use texture and surface objects")
DRIVER(cuModuleUnload, cudaLibraryUnload, 1)
MISSING(cuMulticastAddDevice, "one GPU is simulated, and each process has its own")
MISSING(cuMulticastBindAddr, "one GPU is simulated, and each process has its own")
MISSING(cuMulticastBindAddr_v2, "one GPU is simulated, and each process has its own")
MISSING(cuMulticastBindMem, "one GPU is simulated, and each process has its own")
MISSING(cuMulticastBindMem_v2, "one GPU is simulated, and each process has its own")
MISSING(cuMulticastCreate, "one GPU is simulated, and each process has its own")
MISSING(cuMulticastGetGranularity, "one GPU is simulated, and each process has its own")
MISSING(cuMulticastUnbind, "one GPU is simulated, and each process has its own")
DRIVER(cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock, 4)
DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessor, 4)
DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 5)
MISSING(cuParamSetTexRef, "use texture and surface objects")
MISSING(cuPointerSetAttribute, "")
MISSING(cuProfilerInitialize, "")
DRIVER_IN_CONTEXT(cuProfilerStart, cudaProfilerStart, 0)
DRIVER_IN_CONTEXT(cuProfilerStop, cudaProfilerStop, 0)
MISSING(cuSignalExternalSemaphoresAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cuSignalExternalSemaphoresAsync_ptsz, "graphics cannot be simulated; run the program without its display")
DRIVER(cuStreamAddCallback, cudaStreamAddCallback, 4)
PER_THREAD(cuStreamAddCallback_ptsz, exported_cuStreamAddCallback, 4)
DRIVER(cuStreamAttachMemAsync, cudaStreamAttachMemAsync, 4)
PER_THREAD(cuStreamAttachMemAsync_ptsz, exported_cuStreamAttachMemAsync, 4)
MISSING(cuStreamBatchMemOp, "")
MISSING(cuStreamBatchMemOp_ptsz, "")
MISSING(cuStreamBatchMemOp_v2, "")
MISSING(cuStreamBatchMemOp_v2_ptsz, "")
MISSING(cuStreamBeginCapture, "use the revision that cuda.h names")
MISSING(cuStreamBeginCapture_ptsz, "use the revision that cuda.h names")
MISSING(cuStreamBeginCaptureToCig, "")
MISSING(cuStreamBeginCaptureToCig_ptsz, "")
DRIVER(cuStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph, 6)
PER_THREAD(cuStreamBeginCaptureToGraph_ptsz, exported_cuStreamBeginCaptureToGraph, 6)
DRIVER(cuStreamBeginCapture_v2, cudaStreamBeginCapture, 2)
PER_THREAD(cuStreamBeginCapture_v2_ptsz, exported_cuStreamBeginCapture_v2, 2)
DRIVER(cuStreamCopyAttributes, cudaStreamCopyAttributes, 2)
PER_THREAD(cuStreamCopyAttributes_ptsz, exported_cuStreamCopyAttributes, 2)
DRIVER_IN_CONTEXT(cuStreamCreate, cudaStreamCreateWithFlags, 2)
DRIVER_IN_CONTEXT(cuStreamCreateWithPriority, cudaStreamCreateWithPriority, 3)
DRIVER(cuStreamDestroy, cudaStreamDestroy, 1)
DRIVER(cuStreamDestroy_v2, cudaStreamDestroy, 1)
DRIVER(cuStreamEndCapture, cudaStreamEndCapture, 2)
PER_THREAD(cuStreamEndCapture_ptsz, exported_cuStreamEndCapture, 2)
MISSING(cuStreamEndCaptureToCig, "")
MISSING(cuStreamEndCaptureToCig_ptsz, "")
DRIVER(cuStreamGetAttribute, cudaStreamGetAttribute, 3)
PER_THREAD(cuStreamGetAttribute_ptsz, exported_cuStreamGetAttribute, 3)
DRIVER(cuStreamGetCaptureInfo, cudaStreamGetCaptureInfo, 3)
PER_THREAD(cuStreamGetCaptureInfo_ptsz, exported_cuStreamGetCaptureInfo, 3)
DRIVER(cuStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo_v2, 6)
PER_THREAD(cuStreamGetCaptureInfo_v2_ptsz, exported_cuStreamGetCaptureInfo_v2, 6)
DRIVER(cuStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo_v3, 7)
PER_THREAD(cuStreamGetCaptureInfo_v3_ptsz, exported_cuStreamGetCaptureInfo_v3, 7)
PER_THREAD(cuStreamGetCtx_ptsz, cuStreamGetCtx, 2)
PER_THREAD(cuStreamGetCtx_v2_ptsz, cuStreamGetCtx_v2, 3)
MISSING(cuStreamGetDevResource, "")
MISSING(cuStreamGetDevResource_ptsz, "")
DRIVER(cuStreamGetDevice, cudaStreamGetDevice, 2)
PER_THREAD(cuStreamGetDevice_ptsz, exported_cuStreamGetDevice, 2)
DRIVER(cuStreamGetFlags, cudaStreamGetFlags, 2)
PER_THREAD(cuStreamGetFlags_ptsz, exported_cuStreamGetFlags, 2)
MISSING(cuStreamGetGreenCtx, "")
DRIVER(cuStreamGetId, cudaStreamGetId, 2)
PER_THREAD(cuStreamGetId_ptsz, exported_cuStreamGetId, 2)
DRIVER(cuStreamGetPriority, cudaStreamGetPriority, 2)
PER_THREAD(cuStreamGetPriority_ptsz, exported_cuStreamGetPriority, 2)
DRIVER(cuStreamIsCapturing, cudaStreamIsCapturing, 2)
PER_THREAD(cuStreamIsCapturing_ptsz, exported_cuStreamIsCapturing, 2)
DRIVER(cuStreamQuery, cudaStreamQuery, 1)
PER_THREAD(cuStreamQuery_ptsz, exported_cuStreamQuery, 1)
DRIVER(cuStreamSetAttribute, cudaStreamSetAttribute, 3)
PER_THREAD(cuStreamSetAttribute_ptsz, exported_cuStreamSetAttribute, 3)
DRIVER(cuStreamSynchronize, cudaStreamSynchronize, 1)
PER_THREAD(cuStreamSynchronize_ptsz, exported_cuStreamSynchronize, 1)
DRIVER(cuStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies, 4)
PER_THREAD(cuStreamUpdateCaptureDependencies_ptsz, exported_cuStreamUpdateCaptureDependencies, 4)
DRIVER(cuStreamUpdateCaptureDependencies_v2, cudaStreamUpdateCaptureDependencies_v2, 5)
PER_THREAD(cuStreamUpdateCaptureDependencies_v2_ptsz, exported_cuStreamUpdateCaptureDependencies_v2, 5)
DRIVER(cuStreamWaitEvent, cudaStreamWaitEvent, 3)
PER_THREAD(cuStreamWaitEvent_ptsz, exported_cuStreamWaitEvent, 3)
MISSING(cuStreamWaitValue32, "")
MISSING(cuStreamWaitValue32_ptsz, "")
MISSING(cuStreamWaitValue32_v2, "")
MISSING(cuStreamWaitValue32_v2_ptsz, "")
MISSING(cuStreamWaitValue64, "")
MISSING(cuStreamWaitValue64_ptsz, "")
MISSING(cuStreamWaitValue64_v2, "")
MISSING(cuStreamWaitValue64_v2_ptsz, "")
SYNONYM(cuStreamWriteValue32, cuStreamWriteValue32_v2, 4)
PER_THREAD(cuStreamWriteValue32_ptsz, exported_cuStreamWriteValue32, 4)
PER_THREAD(cuStreamWriteValue32_v2_ptsz, cuStreamWriteValue32_v2, 4)
MISSING(cuStreamWriteValue64, "")
MISSING(cuStreamWriteValue64_ptsz, "")
MISSING(cuStreamWriteValue64_v2, "")
MISSING(cuStreamWriteValue64_v2_ptsz, "")
DRIVER(cuSurfObjectDestroy, cudaDestroySurfaceObject, 1)
MISSING(cuSurfObjectGetResourceDesc, "")
MISSING(cuSurfRefGetArray, "use texture and surface objects")
MISSING(cuSurfRefSetArray, "use texture and surface objects")
MISSING(cuTensorMapEncodeIm2colWide, "")
DRIVER(cuTexObjectDestroy, cudaDestroyTextureObject, 1)
MISSING(cuTexObjectGetResourceDesc, "")
MISSING(cuTexObjectGetResourceViewDesc, "")
MISSING(cuTexObjectGetTextureDesc, "")
MISSING(cuTexRefCreate, "use texture and surface objects")
MISSING(cuTexRefDestroy, "use texture and surface objects")
MISSING(cuTexRefGetAddress, "use texture and surface objects")
MISSING(cuTexRefGetAddressMode, "use texture and surface objects")
MISSING(cuTexRefGetAddress_v2, "use texture and surface objects")
MISSING(cuTexRefGetArray, "use texture and surface objects")
MISSING(cuTexRefGetBorderColor, "use texture and surface objects")
MISSING(cuTexRefGetFilterMode, "use texture and surface objects")
MISSING(cuTexRefGetFlags, "use texture and surface objects")
MISSING(cuTexRefGetFormat, "use texture and surface objects")
MISSING(cuTexRefGetMaxAnisotropy, "use texture and surface objects")
MISSING(cuTexRefGetMipmapFilterMode, "use texture and surface objects")
MISSING(cuTexRefGetMipmapLevelBias, "use texture and surface objects")
MISSING(cuTexRefGetMipmapLevelClamp, "use texture and surface objects")
MISSING(cuTexRefGetMipmappedArray, "use texture and surface objects")
MISSING(cuTexRefSetAddress, "use texture and surface objects")
MISSING(cuTexRefSetAddress2D, "use texture and surface objects")
MISSING(cuTexRefSetAddress2D_v2, "use texture and surface objects")
MISSING(cuTexRefSetAddress2D_v3, "use texture and surface objects")
MISSING(cuTexRefSetAddressMode, "use texture and surface objects")
MISSING(cuTexRefSetAddress_v2, "use texture and surface objects")
MISSING(cuTexRefSetArray, "use texture and surface objects")
MISSING(cuTexRefSetBorderColor, "use texture and surface objects")
MISSING(cuTexRefSetFilterMode, "use texture and surface objects")
MISSING(cuTexRefSetFlags, "use texture and surface objects")
MISSING(cuTexRefSetFormat, "use texture and surface objects")
MISSING(cuTexRefSetMaxAnisotropy, "use texture and surface objects")
MISSING(cuTexRefSetMipmapFilterMode, "use texture and surface objects")
MISSING(cuTexRefSetMipmapLevelBias, "use texture and surface objects")
MISSING(cuTexRefSetMipmapLevelClamp, "use texture and surface objects")
MISSING(cuTexRefSetMipmappedArray, "use texture and surface objects")
DRIVER(cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode, 1)
DRIVER(cuUserObjectCreate, cudaUserObjectCreate, 5)
DRIVER(cuUserObjectRelease, cudaUserObjectRelease, 2)
DRIVER(cuUserObjectRetain, cudaUserObjectRetain, 2)
MISSING(cuVDPAUCtxCreate, "graphics cannot be simulated; run the program without its display")
MISSING(cuVDPAUCtxCreate_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cuVDPAUGetDevice, "graphics cannot be simulated; run the program without its display")
MISSING(cuWaitExternalSemaphoresAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cuWaitExternalSemaphoresAsync_ptsz, "graphics cannot be simulated; run the program without its display")
MISSING(cudaArrayGetMemoryRequirements, "")
MISSING(cudaArrayGetPlane, "")
MISSING(cudaArrayGetSparseProperties, "")
MISSING(cudaBindSurfaceToArray, "use texture and surface objects")
MISSING(cudaBindTexture, "use texture and surface objects")
MISSING(cudaBindTexture2D, "use texture and surface objects")
MISSING(cudaBindTextureToArray, "use texture and surface objects")
MISSING(cudaBindTextureToMipmappedArray, "use texture and surface objects")
SYNONYM(cudaCreateTextureObject_v2, cudaCreateTextureObject, 4)
MISSING(cudaDestroyExternalMemory, "graphics cannot be simulated; run the program without its display")
MISSING(cudaDestroyExternalSemaphore, "graphics cannot be simulated; run the program without its display")
MISSING(cudaDevResourceGenerateDesc, "")
MISSING(cudaDevSmResourceSplit, "")
MISSING(cudaDevSmResourceSplitByCount, "")
MISSING(cudaDeviceFlushGPUDirectRDMAWrites, "one GPU is simulated, and each process has its own")
MISSING(cudaDeviceGetDevResource, "")
MISSING(cudaDeviceGetExecutionCtx, "")
MISSING(cudaDeviceGetHostAtomicCapabilities, "")
MISSING(cudaDeviceGetNvSciSyncAttributes, "graphics cannot be simulated; run the program without its display")
MISSING(cudaDeviceGetP2PAtomicCapabilities, "one GPU is simulated, and each process has its own")
MISSING(cudaDeviceRegisterAsyncNotification, "")
MISSING(cudaDeviceUnregisterAsyncNotification, "")
MISSING(cudaEGLStreamConsumerAcquireFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamConsumerConnect, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamConsumerConnectWithFlags, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamConsumerDisconnect, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamConsumerReleaseFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamProducerConnect, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamProducerDisconnect, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamProducerPresentFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEGLStreamProducerReturnFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cudaEventCreateFromEGLSync, "graphics cannot be simulated; run the program without its display")
PER_THREAD(cudaEventRecord_ptsz, cudaEventRecord, 2)
PER_THREAD(cudaEventRecordWithFlags_ptsz, cudaEventRecordWithFlags, 3)
MISSING(cudaExecutionCtxDestroy, "")
MISSING(cudaExecutionCtxGetDevResource, "")
MISSING(cudaExecutionCtxGetDevice, "")
MISSING(cudaExecutionCtxGetId, "")
MISSING(cudaExecutionCtxRecordEvent, "")
MISSING(cudaExecutionCtxStreamCreate, "")
MISSING(cudaExecutionCtxSynchronize, "")
MISSING(cudaExecutionCtxWaitEvent, "")
MISSING(cudaExternalMemoryGetMappedBuffer, "graphics cannot be simulated; run the program without its display")
MISSING(cudaExternalMemoryGetMappedMipmappedArray, "graphics cannot be simulated; run the program without its display")
PER_THREAD(cudaFreeAsync_ptsz, cudaFreeAsync, 2)
MISSING(cudaGLGetDevices, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLMapBufferObject, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLMapBufferObjectAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLRegisterBufferObject, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLSetBufferObjectMapFlags, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLSetGLDevice, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLUnmapBufferObject, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLUnmapBufferObjectAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGLUnregisterBufferObject, "graphics cannot be simulated; run the program without its display")
PER_THREAD(cudaGetDriverEntryPoint_ptsz, cudaGetDriverEntryPoint, 4)
PER_THREAD(cudaGetDriverEntryPointByVersion_ptsz, cudaGetDriverEntryPointByVersion, 5)
MISSING(cudaGetSurfaceReference, "use texture and surface objects")
MISSING(cudaGetTextureAlignmentOffset, "use texture and surface objects")
SYNONYM(cudaGetTextureObjectTextureDesc_v2, cudaGetTextureObjectTextureDesc, 2)
MISSING(cudaGetTextureReference, "use texture and surface objects")
MISSING(cudaGraphAddExternalSemaphoresSignalNode, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphAddExternalSemaphoresWaitNode, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphConditionalHandleCreate, "")
MISSING(cudaGraphConditionalHandleCreate_v2, "")
MISSING(cudaGraphExecExternalSemaphoresSignalNodeSetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphExecExternalSemaphoresWaitNodeSetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphExecGetId, "")
MISSING(cudaGraphExternalSemaphoresSignalNodeGetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphExternalSemaphoresSignalNodeSetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphExternalSemaphoresWaitNodeGetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphExternalSemaphoresWaitNodeSetParams, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphGetId, "")
PER_THREAD(cudaGraphInstantiateWithParams_ptsz, cudaGraphInstantiateWithParams, 3)
PER_THREAD(cudaGraphLaunch_ptsz, cudaGraphLaunch, 2)
MISSING(cudaGraphNodeGetContainingGraph, "")
MISSING(cudaGraphNodeGetLocalId, "")
MISSING(cudaGraphNodeGetParams, "")
MISSING(cudaGraphNodeGetToolsId, "")
PER_THREAD(cudaGraphUpload_ptsz, cudaGraphUpload, 2)
MISSING(cudaGraphicsEGLRegisterImage, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsGLRegisterBuffer, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsGLRegisterImage, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsMapResources, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsResourceGetMappedEglFrame, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsResourceGetMappedMipmappedArray, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsResourceGetMappedPointer, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsResourceSetMapFlags, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsSubResourceGetMappedArray, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsUnmapResources, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsUnregisterResource, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsVDPAURegisterOutputSurface, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGraphicsVDPAURegisterVideoSurface, "graphics cannot be simulated; run the program without its display")
MISSING(cudaGreenCtxCreate, "")
MISSING(cudaImportExternalMemory, "graphics cannot be simulated; run the program without its display")
MISSING(cudaImportExternalSemaphore, "graphics cannot be simulated; run the program without its display")
MISSING(cudaIpcCloseMemHandle, "one GPU is simulated, and each process has its own")
MISSING(cudaIpcGetEventHandle, "one GPU is simulated, and each process has its own")
MISSING(cudaIpcGetMemHandle, "one GPU is simulated, and each process has its own")
MISSING(cudaIpcOpenEventHandle, "one GPU is simulated, and each process has its own")
MISSING(cudaIpcOpenMemHandle, "one GPU is simulated, and each process has its own")
PER_THREAD(cudaLaunchCooperativeKernel_ptsz, cudaLaunchCooperativeKernel, 6)
MISSING(cudaLaunchCooperativeKernelMultiDevice, "one GPU is simulated, and each process has its own")
PER_THREAD(cudaLaunchHostFunc_ptsz, cudaLaunchHostFunc, 3)
MISSING(cudaLaunchHostFunc_v2, "")
MISSING(cudaLaunchHostFunc_v2_ptsz, "")
PER_THREAD(cudaLaunchKernel_ptsz, cudaLaunchKernel, 6)
PER_THREAD(cudaLaunchKernelExC_ptsz, cudaLaunchKernelExC, 3)
MISSING(cudaLibraryEnumerateKernels, "")
MISSING(cudaLibraryGetKernelCount, "")
MISSING(cudaLibraryGetUnifiedFunction, "")
MISSING(cudaLogsCurrent, "")
MISSING(cudaLogsDumpToFile, "")
MISSING(cudaLogsDumpToMemory, "")
MISSING(cudaLogsRegisterCallback, "")
MISSING(cudaLogsUnregisterCallback, "")
PER_THREAD(cudaMallocAsync_ptsz, cudaMallocAsync, 3)
PER_THREAD(cudaMallocFromPoolAsync_ptsz, cudaMallocFromPoolAsync, 4)
MISSING(cudaMemDiscardAndPrefetchBatchAsync, "")
MISSING(cudaMemDiscardAndPrefetchBatchAsync_ptsz, "")
MISSING(cudaMemDiscardBatchAsync, "")
MISSING(cudaMemDiscardBatchAsync_ptsz, "")
MISSING(cudaMemGetDefaultMemPool, "")
MISSING(cudaMemGetMemPool, "")
MISSING(cudaMemPoolExportPointer, "one GPU is simulated, and each process has its own")
MISSING(cudaMemPoolExportToShareableHandle, "one GPU is simulated, and each process has its own")
MISSING(cudaMemPoolImportFromShareableHandle, "one GPU is simulated, and each process has its own")
MISSING(cudaMemPoolImportPointer, "one GPU is simulated, and each process has its own")
PER_THREAD(cudaMemPrefetchAsync_ptsz, cudaMemPrefetchAsync, 4)
PER_THREAD(cudaMemPrefetchAsync_v2_ptsz, cudaMemPrefetchAsync_v2, 5)
MISSING(cudaMemPrefetchBatchAsync, "")
MISSING(cudaMemPrefetchBatchAsync_ptsz, "")
MISSING(cudaMemSetMemPool, "")
PER_THREAD(cudaMemcpy_ptds, cudaMemcpy, 4)
PER_THREAD(cudaMemcpy2D_ptds, cudaMemcpy2D, 7)
PER_THREAD(cudaMemcpy2DArrayToArray_ptds, cudaMemcpy2DArrayToArray, 9)
PER_THREAD(cudaMemcpy2DAsync_ptsz, cudaMemcpy2DAsync, 8)
PER_THREAD(cudaMemcpy2DFromArray_ptds, cudaMemcpy2DFromArray, 8)
PER_THREAD(cudaMemcpy2DFromArrayAsync_ptsz, cudaMemcpy2DFromArrayAsync, 9)
PER_THREAD(cudaMemcpy2DToArray_ptds, cudaMemcpy2DToArray, 8)
PER_THREAD(cudaMemcpy2DToArrayAsync_ptsz, cudaMemcpy2DToArrayAsync, 9)
PER_THREAD(cudaMemcpy3D_ptds, cudaMemcpy3D, 1)
PER_THREAD(cudaMemcpy3DAsync_ptsz, cudaMemcpy3DAsync, 2)
MISSING(cudaMemcpy3DBatchAsync, "")
MISSING(cudaMemcpy3DBatchAsync_ptsz, "")
PER_THREAD(cudaMemcpy3DPeer_ptds, cudaMemcpy3DPeer, 1)
PER_THREAD(cudaMemcpy3DPeerAsync_ptsz, cudaMemcpy3DPeerAsync, 2)
MISSING(cudaMemcpy3DWithAttributesAsync, "")
MISSING(cudaMemcpy3DWithAttributesAsync_ptsz, "")
PER_THREAD(cudaMemcpyArrayToArray_ptds, cudaMemcpyArrayToArray, 8)
PER_THREAD(cudaMemcpyAsync_ptsz, cudaMemcpyAsync, 5)
MISSING(cudaMemcpyBatchAsync, "")
MISSING(cudaMemcpyBatchAsync_ptsz, "")
PER_THREAD(cudaMemcpyFromArray_ptds, cudaMemcpyFromArray, 6)
PER_THREAD(cudaMemcpyFromArrayAsync_ptsz, cudaMemcpyFromArrayAsync, 7)
PER_THREAD(cudaMemcpyFromSymbol_ptds, cudaMemcpyFromSymbol, 5)
PER_THREAD(cudaMemcpyFromSymbolAsync_ptsz, cudaMemcpyFromSymbolAsync, 6)
PER_THREAD(cudaMemcpyToArray_ptds, cudaMemcpyToArray, 6)
PER_THREAD(cudaMemcpyToArrayAsync_ptsz, cudaMemcpyToArrayAsync, 7)
PER_THREAD(cudaMemcpyToSymbol_ptds, cudaMemcpyToSymbol, 5)
PER_THREAD(cudaMemcpyToSymbolAsync_ptsz, cudaMemcpyToSymbolAsync, 6)
MISSING(cudaMemcpyWithAttributesAsync, "")
MISSING(cudaMemcpyWithAttributesAsync_ptsz, "")
PER_THREAD(cudaMemset_ptds, cudaMemset, 3)
PER_THREAD(cudaMemset2D_ptds, cudaMemset2D, 5)
PER_THREAD(cudaMemset2DAsync_ptsz, cudaMemset2DAsync, 6)
PER_THREAD(cudaMemset3D_ptds, cudaMemset3D, 3)
PER_THREAD(cudaMemset3DAsync_ptsz, cudaMemset3DAsync, 4)
PER_THREAD(cudaMemsetAsync_ptsz, cudaMemsetAsync, 4)
MISSING(cudaMipmappedArrayGetMemoryRequirements, "")
MISSING(cudaMipmappedArrayGetSparseProperties, "")
MISSING(cudaProfilerInitialize, "")
MISSING(cudaSignalExternalSemaphoresAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cudaSignalExternalSemaphoresAsync_ptsz, "graphics cannot be simulated; run the program without its display")
MISSING(cudaSignalExternalSemaphoresAsync_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cudaSignalExternalSemaphoresAsync_v2_ptsz, "graphics cannot be simulated; run the program without its display")
PER_THREAD(cudaStreamAddCallback_ptsz, cudaStreamAddCallback, 4)
PER_THREAD(cudaStreamAttachMemAsync_ptsz, cudaStreamAttachMemAsync, 4)
PER_THREAD(cudaStreamBeginCapture_ptsz, cudaStreamBeginCapture, 2)
PER_THREAD(cudaStreamBeginCaptureToGraph_ptsz, cudaStreamBeginCaptureToGraph, 6)
PER_THREAD(cudaStreamCopyAttributes_ptsz, cudaStreamCopyAttributes, 2)
PER_THREAD(cudaStreamEndCapture_ptsz, cudaStreamEndCapture, 2)
PER_THREAD(cudaStreamGetAttribute_ptsz, cudaStreamGetAttribute, 3)
PER_THREAD(cudaStreamGetCaptureInfo_ptsz, cudaStreamGetCaptureInfo, 3)
PER_THREAD(cudaStreamGetCaptureInfo_v2_ptsz, cudaStreamGetCaptureInfo_v2, 6)
PER_THREAD(cudaStreamGetCaptureInfo_v3_ptsz, cudaStreamGetCaptureInfo_v3, 7)
MISSING(cudaStreamGetDevResource, "")
MISSING(cudaStreamGetDevResource_ptsz, "")
PER_THREAD(cudaStreamGetDevice_ptsz, cudaStreamGetDevice, 2)
PER_THREAD(cudaStreamGetFlags_ptsz, cudaStreamGetFlags, 2)
PER_THREAD(cudaStreamGetId_ptsz, cudaStreamGetId, 2)
PER_THREAD(cudaStreamGetPriority_ptsz, cudaStreamGetPriority, 2)
PER_THREAD(cudaStreamIsCapturing_ptsz, cudaStreamIsCapturing, 2)
PER_THREAD(cudaStreamQuery_ptsz, cudaStreamQuery, 1)
PER_THREAD(cudaStreamSetAttribute_ptsz, cudaStreamSetAttribute, 3)
PER_THREAD(cudaStreamSynchronize_ptsz, cudaStreamSynchronize, 1)
PER_THREAD(cudaStreamUpdateCaptureDependencies_ptsz, cudaStreamUpdateCaptureDependencies, 4)
PER_THREAD(cudaStreamUpdateCaptureDependencies_v2_ptsz, cudaStreamUpdateCaptureDependencies_v2, 5)
PER_THREAD(cudaStreamWaitEvent_ptsz, cudaStreamWaitEvent, 3)
SYNONYM(cudaThreadExit, cudaDeviceReset, 0)
SYNONYM(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig, 1)
SYNONYM(cudaThreadGetLimit, cudaDeviceGetLimit, 2)
SYNONYM(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig, 1)
SYNONYM(cudaThreadSetLimit, cudaDeviceSetLimit, 2)
SYNONYM(cudaThreadSynchronize, cudaDeviceSynchronize, 0)
MISSING(cudaUnbindTexture, "use texture and surface objects")
MISSING(cudaVDPAUGetDevice, "graphics cannot be simulated; run the program without its display")
MISSING(cudaVDPAUSetVDPAUDevice, "graphics cannot be simulated; run the program without its display")
MISSING(cudaWaitExternalSemaphoresAsync, "graphics cannot be simulated; run the program without its display")
MISSING(cudaWaitExternalSemaphoresAsync_ptsz, "graphics cannot be simulated; run the program without its display")
MISSING(cudaWaitExternalSemaphoresAsync_v2, "graphics cannot be simulated; run the program without its display")
MISSING(cudaWaitExternalSemaphoresAsync_v2_ptsz, "graphics cannot be simulated; run the program without its display")

const ErrorText* errorText(int code) {
  static constexpr ErrorText kTexts[] = {
      {0, "cudaSuccess", "CUDA_SUCCESS", "no error"},
      {1, "cudaErrorInvalidValue", "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
      {2, "cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
      {3, "cudaErrorInitializationError", "CUDA_ERROR_NOT_INITIALIZED", "initialization error"},
      {4, "cudaErrorCudartUnloading", "CUDA_ERROR_DEINITIALIZED", "driver shutting down"},
      {5, "cudaErrorProfilerDisabled", "CUDA_ERROR_PROFILER_DISABLED", "profiler disabled while using external profiling tool"},
      {6, "cudaErrorProfilerNotInitialized", "CUDA_ERROR_PROFILER_NOT_INITIALIZED", "profiler not initialized: call cudaProfilerInitialize()"},
      {7, "cudaErrorProfilerAlreadyStarted", "CUDA_ERROR_PROFILER_ALREADY_STARTED", "profiler already started"},
      {8, "cudaErrorProfilerAlreadyStopped", "CUDA_ERROR_PROFILER_ALREADY_STOPPED", "profiler already stopped"},
      {9, "cudaErrorInvalidConfiguration", nullptr, "invalid configuration argument"},
      {12, "cudaErrorInvalidPitchValue", nullptr, "invalid pitch argument"},
      {13, "cudaErrorInvalidSymbol", nullptr, "invalid device symbol"},
      {16, "cudaErrorInvalidHostPointer", nullptr, "invalid host pointer"},
      {17, "cudaErrorInvalidDevicePointer", nullptr, "invalid device pointer"},
      {18, "cudaErrorInvalidTexture", nullptr, "invalid texture reference"},
      {19, "cudaErrorInvalidTextureBinding", nullptr, "texture is not bound to a pointer"},
      {20, "cudaErrorInvalidChannelDescriptor", nullptr, "invalid channel descriptor"},
      {21, "cudaErrorInvalidMemcpyDirection", nullptr, "invalid copy direction for memcpy"},
      {22, "cudaErrorAddressOfConstant", nullptr, "invalid address of constant"},
      {23, "cudaErrorTextureFetchFailed", nullptr, "fetch from texture failed"},
      {24, "cudaErrorTextureNotBound", nullptr, "cannot fetch from a texture that is not bound"},
      {25, "cudaErrorSynchronizationError", nullptr, "incorrect use of __syncthreads()"},
      {26, "cudaErrorInvalidFilterSetting", nullptr, "linear filtering not supported for non-float type"},
      {27, "cudaErrorInvalidNormSetting", nullptr, "read as normalized float not supported for data type"},
      {28, "cudaErrorMixedDeviceExecution", nullptr, "device emulation mode and device execution mode cannot be mixed"},
      {31, "cudaErrorNotYetImplemented", nullptr, "feature not yet implemented"},
      {32, "cudaErrorMemoryValueTooLarge", nullptr, "memory size or pointer value too large to fit in 32 bit"},
      {34, "cudaErrorStubLibrary", "CUDA_ERROR_STUB_LIBRARY", "CUDA driver is a stub library"},
      {35, "cudaErrorInsufficientDriver", nullptr, "CUDA driver version is insufficient for CUDA runtime version"},
      {36, "cudaErrorCallRequiresNewerDriver", nullptr, "API call is not supported in the installed CUDA driver"},
      {37, "cudaErrorInvalidSurface", nullptr, "invalid surface reference"},
      {43, "cudaErrorDuplicateVariableName", nullptr, "duplicate global variable looked up by string name"},
      {44, "cudaErrorDuplicateTextureName", nullptr, "duplicate texture looked up by string name"},
      {45, "cudaErrorDuplicateSurfaceName", nullptr, "duplicate surface looked up by string name"},
      {46, "cudaErrorDevicesUnavailable", "CUDA_ERROR_DEVICE_UNAVAILABLE", "CUDA-capable device(s) is/are busy or unavailable"},
      {49, "cudaErrorIncompatibleDriverContext", nullptr, "incompatible driver context"},
      {52, "cudaErrorMissingConfiguration", nullptr, "__global__ function call is not configured"},
      {53, "cudaErrorPriorLaunchFailure", nullptr, "unspecified launch failure in prior launch"},
      {65, "cudaErrorLaunchMaxDepthExceeded", nullptr, "launch would exceed maximum depth of nested launches"},
      {66, "cudaErrorLaunchFileScopedTex", nullptr, "launch failed because kernel uses unsupported, file-scoped textures (texture objects are supported)"},
      {67, "cudaErrorLaunchFileScopedSurf", nullptr, "launch failed because kernel uses unsupported, file-scoped surfaces (surface objects are supported)"},
      {68, "cudaErrorSyncDepthExceeded", nullptr, "cudaDeviceSynchronize failed because caller's grid depth exceeds cudaLimitDevRuntimeSyncDepth"},
      {69, "cudaErrorLaunchPendingCountExceeded", nullptr, "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount"},
      {98, "cudaErrorInvalidDeviceFunction", nullptr, "invalid device function"},
      {100, "cudaErrorNoDevice", "CUDA_ERROR_NO_DEVICE", "no CUDA-capable device is detected"},
      {101, "cudaErrorInvalidDevice", "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
      {102, "cudaErrorDeviceNotLicensed", "CUDA_ERROR_DEVICE_NOT_LICENSED", "device doesn't have valid Grid license"},
      {103, "cudaErrorSoftwareValidityNotEstablished", nullptr, "integrity checks failed"},
      {127, "cudaErrorStartupFailure", nullptr, "startup failure in cuda runtime"},
      {200, "cudaErrorInvalidKernelImage", "CUDA_ERROR_INVALID_IMAGE", "device kernel image is invalid"},
      {201, "cudaErrorDeviceUninitialized", "CUDA_ERROR_INVALID_CONTEXT", "invalid device context"},
      {202, nullptr, "CUDA_ERROR_CONTEXT_ALREADY_CURRENT", "context already current"},
      {205, "cudaErrorMapBufferObjectFailed", "CUDA_ERROR_MAP_FAILED", "mapping of buffer object failed"},
      {206, "cudaErrorUnmapBufferObjectFailed", "CUDA_ERROR_UNMAP_FAILED", "unmapping of buffer object failed"},
      {207, "cudaErrorArrayIsMapped", "CUDA_ERROR_ARRAY_IS_MAPPED", "array is mapped"},
      {208, "cudaErrorAlreadyMapped", "CUDA_ERROR_ALREADY_MAPPED", "resource already mapped"},
      {209, "cudaErrorNoKernelImageForDevice", "CUDA_ERROR_NO_BINARY_FOR_GPU", "no kernel image is available for execution on the device"},
      {210, "cudaErrorAlreadyAcquired", "CUDA_ERROR_ALREADY_ACQUIRED", "resource already acquired"},
      {211, "cudaErrorNotMapped", "CUDA_ERROR_NOT_MAPPED", "resource not mapped"},
      {212, "cudaErrorNotMappedAsArray", "CUDA_ERROR_NOT_MAPPED_AS_ARRAY", "resource not mapped as array"},
      {213, "cudaErrorNotMappedAsPointer", "CUDA_ERROR_NOT_MAPPED_AS_POINTER", "resource not mapped as pointer"},
      {214, "cudaErrorECCUncorrectable", "CUDA_ERROR_ECC_UNCORRECTABLE", "uncorrectable ECC error encountered"},
      {215, "cudaErrorUnsupportedLimit", "CUDA_ERROR_UNSUPPORTED_LIMIT", "limit is not supported on this architecture"},
      {216, "cudaErrorDeviceAlreadyInUse", "CUDA_ERROR_CONTEXT_ALREADY_IN_USE", "exclusive-thread device already in use by a different thread"},
      {217, "cudaErrorPeerAccessUnsupported", "CUDA_ERROR_PEER_ACCESS_UNSUPPORTED", "peer access is not supported between these two devices"},
      {218, "cudaErrorInvalidPtx", "CUDA_ERROR_INVALID_PTX", "a PTX JIT compilation failed"},
      {219, "cudaErrorInvalidGraphicsContext", "CUDA_ERROR_INVALID_GRAPHICS_CONTEXT", "invalid OpenGL or DirectX context"},
      {220, "cudaErrorNvlinkUncorrectable", "CUDA_ERROR_NVLINK_UNCORRECTABLE", "uncorrectable NVLink error detected during the execution"},
      {221, "cudaErrorJitCompilerNotFound", "CUDA_ERROR_JIT_COMPILER_NOT_FOUND", "PTX JIT compiler library not found"},
      {222, "cudaErrorUnsupportedPtxVersion", "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "the provided PTX was compiled with an unsupported toolchain."},
      {223, "cudaErrorJitCompilationDisabled", "CUDA_ERROR_JIT_COMPILATION_DISABLED", "PTX JIT compilation was disabled"},
      {224, "cudaErrorUnsupportedExecAffinity", "CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY", "the provided execution affinity is not supported"},
      {225, "cudaErrorUnsupportedDevSideSync", "CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC", "the provided PTX contains unsupported call to cudaDeviceSynchronize"},
      {226, "cudaErrorContained", "CUDA_ERROR_CONTAINED", "Invalid access of peer GPU memory over nvlink or a hardware error"},
      {300, "cudaErrorInvalidSource", "CUDA_ERROR_INVALID_SOURCE", "device kernel image is invalid"},
      {301, "cudaErrorFileNotFound", "CUDA_ERROR_FILE_NOT_FOUND", "file not found"},
      {302, "cudaErrorSharedObjectSymbolNotFound", "CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND", "shared object symbol not found"},
      {303, "cudaErrorSharedObjectInitFailed", "CUDA_ERROR_SHARED_OBJECT_INIT_FAILED", "shared object initialization failed"},
      {304, "cudaErrorOperatingSystem", "CUDA_ERROR_OPERATING_SYSTEM", "OS call failed or operation not supported on this OS"},
      {400, "cudaErrorInvalidResourceHandle", "CUDA_ERROR_INVALID_HANDLE", "invalid resource handle"},
      {401, "cudaErrorIllegalState", "CUDA_ERROR_ILLEGAL_STATE", "the operation cannot be performed in the present state"},
      {402, "cudaErrorLossyQuery", "CUDA_ERROR_LOSSY_QUERY", "attempted introspection would be semantically lossy"},
      {500, "cudaErrorSymbolNotFound", "CUDA_ERROR_NOT_FOUND", "named symbol not found"},
      {600, "cudaErrorNotReady", "CUDA_ERROR_NOT_READY", "device not ready"},
      {700, "cudaErrorIllegalAddress", "CUDA_ERROR_ILLEGAL_ADDRESS", "an illegal memory access was encountered"},
      {701, "cudaErrorLaunchOutOfResources", "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "too many resources requested for launch"},
      {702, "cudaErrorLaunchTimeout", "CUDA_ERROR_LAUNCH_TIMEOUT", "the launch timed out and was terminated"},
      {703, "cudaErrorLaunchIncompatibleTexturing", "CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING", "launch uses incompatible texturing mode"},
      {704, "cudaErrorPeerAccessAlreadyEnabled", "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED", "peer access is already enabled"},
      {705, "cudaErrorPeerAccessNotEnabled", "CUDA_ERROR_PEER_ACCESS_NOT_ENABLED", "peer access has not been enabled"},
      {708, "cudaErrorSetOnActiveProcess", "CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE", "cannot set while device is active in this process"},
      {709, "cudaErrorContextIsDestroyed", "CUDA_ERROR_CONTEXT_IS_DESTROYED", "context is destroyed"},
      {710, "cudaErrorAssert", "CUDA_ERROR_ASSERT", "device-side assert triggered"},
      {711, "cudaErrorTooManyPeers", "CUDA_ERROR_TOO_MANY_PEERS", "peer mapping resources exhausted"},
      {712, "cudaErrorHostMemoryAlreadyRegistered", "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", "part or all of the requested memory range is already mapped"},
      {713, "cudaErrorHostMemoryNotRegistered", "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", "pointer does not correspond to a registered memory region"},
      {714, "cudaErrorHardwareStackError", "CUDA_ERROR_HARDWARE_STACK_ERROR", "hardware stack error"},
      {715, "cudaErrorIllegalInstruction", "CUDA_ERROR_ILLEGAL_INSTRUCTION", "an illegal instruction was encountered"},
      {716, "cudaErrorMisalignedAddress", "CUDA_ERROR_MISALIGNED_ADDRESS", "misaligned address"},
      {717, "cudaErrorInvalidAddressSpace", "CUDA_ERROR_INVALID_ADDRESS_SPACE", "operation not supported on global/shared address space"},
      {718, "cudaErrorInvalidPc", "CUDA_ERROR_INVALID_PC", "invalid program counter"},
      {719, "cudaErrorLaunchFailure", "CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"},
      {720, "cudaErrorCooperativeLaunchTooLarge", "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE", "too many blocks in cooperative launch"},
      {721, "cudaErrorTensorMemoryLeak", "CUDA_ERROR_TENSOR_MEMORY_LEAK", "tensor memory not completely freed"},
      {800, "cudaErrorNotPermitted", "CUDA_ERROR_NOT_PERMITTED", "operation not permitted"},
      {801, "cudaErrorNotSupported", "CUDA_ERROR_NOT_SUPPORTED", "operation not supported"},
      {802, "cudaErrorSystemNotReady", "CUDA_ERROR_SYSTEM_NOT_READY", "system not yet initialized"},
      {803, "cudaErrorSystemDriverMismatch", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "system has unsupported display driver / cuda driver combination"},
      {804, "cudaErrorCompatNotSupportedOnDevice", "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "forward compatibility was attempted on non supported HW"},
      {805, "cudaErrorMpsConnectionFailed", "CUDA_ERROR_MPS_CONNECTION_FAILED", "MPS client failed to connect to the MPS control daemon or the MPS server"},
      {806, "cudaErrorMpsRpcFailure", "CUDA_ERROR_MPS_RPC_FAILURE", "the remote procedural call between the MPS server and the MPS client failed"},
      {807, "cudaErrorMpsServerNotReady", "CUDA_ERROR_MPS_SERVER_NOT_READY", "MPS server is not ready to accept new MPS client requests"},
      {808, "cudaErrorMpsMaxClientsReached", "CUDA_ERROR_MPS_MAX_CLIENTS_REACHED", "the hardware resources required to create MPS client have been exhausted"},
      {809, "cudaErrorMpsMaxConnectionsReached", "CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED", "the hardware resources required to support device connections have been exhausted"},
      {810, "cudaErrorMpsClientTerminated", "CUDA_ERROR_MPS_CLIENT_TERMINATED", "the MPS client has been terminated by the server"},
      {811, "cudaErrorCdpNotSupported", "CUDA_ERROR_CDP_NOT_SUPPORTED", "is using CUDA Dynamic Parallelism, but the current configuration, like MPS, does not support it"},
      {812, "cudaErrorCdpVersionMismatch", "CUDA_ERROR_CDP_VERSION_MISMATCH", "unsupported interaction between different versions of CUDA Dynamic Parallelism"},
      {900, "cudaErrorStreamCaptureUnsupported", "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", "operation not permitted when stream is capturing"},
      {901, "cudaErrorStreamCaptureInvalidated", "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "operation failed due to a previous error during capture"},
      {902, "cudaErrorStreamCaptureMerge", "CUDA_ERROR_STREAM_CAPTURE_MERGE", "operation would result in a merge of separate capture sequences"},
      {903, "cudaErrorStreamCaptureUnmatched", "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED", "capture was not ended in the same stream as it began"},
      {904, "cudaErrorStreamCaptureUnjoined", "CUDA_ERROR_STREAM_CAPTURE_UNJOINED", "capturing stream has unjoined work"},
      {905, "cudaErrorStreamCaptureIsolation", "CUDA_ERROR_STREAM_CAPTURE_ISOLATION", "dependency created on uncaptured work in another stream"},
      {906, "cudaErrorStreamCaptureImplicit", "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT", "operation would make the legacy stream depend on a capturing blocking stream"},
      {907, "cudaErrorCapturedEvent", "CUDA_ERROR_CAPTURED_EVENT", "operation not permitted on an event last recorded in a capturing stream"},
      {908, "cudaErrorStreamCaptureWrongThread", "CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD", "attempt to terminate a thread-local capture sequence from another thread"},
      {909, "cudaErrorTimeout", "CUDA_ERROR_TIMEOUT", "wait operation timed out"},
      {910, "cudaErrorGraphExecUpdateFailure", "CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE", "the graph update was not performed because it included changes which violated constraints specific to instantiated graph update"},
      {911, "cudaErrorExternalDevice", "CUDA_ERROR_EXTERNAL_DEVICE", "an async error has occured in external entity outside of CUDA"},
      {912, "cudaErrorInvalidClusterSize", "CUDA_ERROR_INVALID_CLUSTER_SIZE", "a kernel launch error has occurred due to cluster misconfiguration"},
      {913, "cudaErrorFunctionNotLoaded", "CUDA_ERROR_FUNCTION_NOT_LOADED", "the function handle is not loaded when calling an API that requires a loaded function"},
      {914, "cudaErrorInvalidResourceType", "CUDA_ERROR_INVALID_RESOURCE_TYPE", "one or more resources passed in are not valid resource types for the operation"},
      {915, "cudaErrorInvalidResourceConfiguration", "CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION", "one or more resources are insufficient or non-applicable for the operation"},
      {999, "cudaErrorUnknown", "CUDA_ERROR_UNKNOWN", "unknown error"},
      {10000, "cudaErrorApiFailureBase", nullptr, "api failure base"},
  };
  for (const ErrorText& text : kTexts) {
    if (text.code == code) return &text;
  }
  return nullptr;
}

int firstReleaseOf(const std::string& symbol) {
  if (symbol == "cuCtxCreate_v3") return 11040;
  if (symbol == "cuCtxCreate_v4") return 12050;
  if (symbol == "cuCtxGetDevice_v2") return 13000;
  if (symbol == "cuCtxSynchronize_v2") return 13000;
  if (symbol == "cuDeviceGetUuid_v2") return 11040;
  if (symbol == "cuEventElapsedTime_v2") return 12080;
  if (symbol == "cuGetProcAddress_v2") return 12000;
  if (symbol == "cuGraphAddDependencies_v2") return 12030;
  if (symbol == "cuGraphAddKernelNode_v2") return 12000;
  if (symbol == "cuGraphAddNode_v2") return 12030;
  if (symbol == "cuGraphExecKernelNodeSetParams_v2") return 12000;
  if (symbol == "cuGraphExecUpdate_v2") return 12000;
  if (symbol == "cuGraphGetEdges_v2") return 12030;
  if (symbol == "cuGraphKernelNodeGetParams_v2") return 12000;
  if (symbol == "cuGraphKernelNodeSetParams_v2") return 12000;
  if (symbol == "cuGraphNodeGetDependencies_v2") return 12030;
  if (symbol == "cuGraphNodeGetDependentNodes_v2") return 12030;
  if (symbol == "cuGraphRemoveDependencies_v2") return 12030;
  if (symbol == "cuLaunchHostFunc_v2") return 13010;
  if (symbol == "cuMemAdvise_v2") return 12020;
  if (symbol == "cuMemPrefetchAsync_v2") return 12020;
  if (symbol == "cuMemcpy3DBatchAsync_v2") return 13000;
  if (symbol == "cuMemcpyBatchAsync_v2") return 13000;
  if (symbol == "cuMulticastBindAddr_v2") return 13010;
  if (symbol == "cuMulticastBindMem_v2") return 13010;
  if (symbol == "cuStreamBatchMemOp_v2") return 11070;
  if (symbol == "cuStreamGetCaptureInfo_v2") return 11030;
  if (symbol == "cuStreamGetCaptureInfo_v3") return 12030;
  if (symbol == "cuStreamGetCtx_v2") return 12050;
  if (symbol == "cuStreamUpdateCaptureDependencies_v2") return 12030;
  if (symbol == "cuStreamWaitValue32_v2") return 11070;
  if (symbol == "cuStreamWaitValue64_v2") return 11070;
  if (symbol == "cuStreamWriteValue32_v2") return 11070;
  if (symbol == "cuStreamWriteValue64_v2") return 11070;
  return 0;
}

}  // namespace ptxplus::runtime
