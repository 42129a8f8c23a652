package standin

import (
	"fmt"
	"strings"
)

// The functions of cuBLAS that take a handle or do work. Each of routines gets a letter for the precision. Those and
// others get the suffixes _v2 and _64, and those in single have only one name.
const (
	routines = `asum axpy copy dot dotc dotu nrm2 rot rotg rotm rotmg scal swap gbmv gemv ger gerc geru hbmv hemv her
		her2 hpmv hpr hpr2 sbmv spmv spr spr2 symv syr syr2 tbmv tbsv tpmv tpsv trmv trsv gemm gemm3m hemm her2k herk
		herkx symm syr2k syrk syrkx trmm trsm geam dgmm tpttr trttp gemmEx gemm3mEx herkEx herk3mEx syrkEx syrk3mEx
		gemmBatched gemm3mBatched gemmStridedBatched gemm3mStridedBatched gemmGroupedBatched gemvBatched
		gemvStridedBatched gelsBatched geqrfBatched getrfBatched getriBatched getrsBatched matinvBatched trsmBatched`
	others = `Isamax Idamax Icamax Izamax Isamin Idamin Icamin Izamin Scasum Dzasum Scnrm2 Dznrm2 Csrot Zdrot Csscal
		Zdscal IamaxEx IaminEx AsumEx AxpyEx CopyEx DotEx DotcEx Nrm2Ex RotEx RotgEx RotmEx RotmgEx ScalEx SwapEx GemmEx
		GemmBatchedEx GemmGroupedBatchedEx GemmStridedBatchedEx Hgemm HgemmBatched HgemmStridedBatched HSHgemvBatched
		HSHgemvStridedBatched HSSgemvBatched HSSgemvStridedBatched TSSgemvBatched TSSgemvStridedBatched TSTgemvBatched
		TSTgemvStridedBatched Uint8gemmBias SetVector GetVector SetMatrix GetMatrix SetVectorAsync GetVectorAsync
		SetMatrixAsync GetMatrixAsync`
	single = `Init Alloc XtCreate SetAtomicsMode GetAtomicsMode SetSmCountTarget GetSmCountTarget SetEmulationStrategy
		GetEmulationStrategy LtMatrixTransform LtMatmulAlgoCheck LtMatmulAlgoGetIds LtMatmulAlgoInit
		LtMatmulDescGetAttribute LtMatmulDescInit_internal LtMatrixLayoutGetAttribute LtMatrixLayoutInit_internal
		LtMatmulPreferenceGetAttribute LtMatmulPreferenceInit_internal`
)

// MissingFunctions is C++ that defines each of them weakly, to say that it is not supplied. NVIDIA's own would be
// handed a handle of ours. A few of the names exist in no cuBLAS, which does no harm.
func MissingFunctions() string {
	stems := strings.Fields(others)
	for routine := range strings.FieldsSeq(routines) {
		for _, precision := range "SDCZ" {
			stems = append(stems, string(precision)+routine)
		}
	}
	names := strings.Fields(single)
	for _, stem := range stems {
		names = append(names, stem, stem+"_64", stem+"_v2", stem+"_v2_64")
	}
	var source strings.Builder
	source.WriteString("namespace ptxplus::blas { int refuse(const char* what); }\n")
	for _, name := range names {
		const definition = `extern "C" [[gnu::weak]] int cublas%s() { return ptxplus::blas::refuse(__func__); }` + "\n"
		fmt.Fprintf(&source, definition, name)
	}
	return source.String()
}
