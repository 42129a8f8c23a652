// PyTorch asks these two members of at::Context before it turns to cuDNN, which needs NVIDIA's own driver. With our
// answer it runs its own kernels for convolutions, normalization and attention.
#include "cuda/base.h"

namespace ptxplus::pytorch {

EXPORT bool usesCudnn() asm("_ZNK2at7Context16userEnabledCuDNNEv");
bool usesCudnn() { return false; }

EXPORT bool usesCudnnForAttention() asm("_ZNK2at7Context19userEnabledCuDNNSDPEv");
bool usesCudnnForAttention() { return false; }

}  // namespace ptxplus::pytorch
