// Package libptxplus holds the C++ that runs inside a CUDA program's process. `run` compiles it on the user's machine.
//
//	cuda/        CUDA's runtime and driver APIs, behind device.h
//	frameworks/  what takes the place of cuBLAS and cuDNN
//	engine/      launches, the functional scheduler, the issue model and traces
//	machine/     warps, memory and the operations that they execute
//	arithmetic/  rounding in every format
//	wire/        the connection to `run`
//	linkage/     how a static CUDA runtime and some of the simulator's functions are replaced
//	gpgpusim/    all that needs the simulator's headers, and nothing else
package libptxplus

import "embed"

// Header is for the user's own code in the simulator.
//
//go:embed ptxplus.h
var Header string

// Sources is all that compiling needs.
//
//go:embed *.h arithmetic cuda/*.h cuda/*.cc cuda/api cuda/driver cuda/releases engine frameworks gpgpusim linkage machine wire
var Sources embed.FS
