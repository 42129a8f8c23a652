// Prints all that a program can ask about its GPU.
#include <cstdio>

int main() {
  cudaDeviceProp properties;
  if (cudaGetDeviceProperties(&properties, 0) != cudaSuccess) return 1;
  puts(properties.name);
  for (int attribute = 1; attribute < cudaDevAttrMax; attribute++) {
    int value = 0;
    const cudaError_t error = cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), 0);
    if (error == cudaSuccess) printf("%d %d\n", attribute, value);
  }
}
