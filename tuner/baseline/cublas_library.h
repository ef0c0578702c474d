/* cuBLAS and cuBLASLt, loaded only where there are baselines to time. */
#ifndef BASELINE_CUBLAS_LIBRARY_H
#define BASELINE_CUBLAS_LIBRARY_H

#include <cublasLt.h>
#include <cublas_v2.h>

#include "core/error.h"

#define CUBLAS_FUNCTIONS(X) \
    X(property, cublasGetProperty) \
    X(status_string, cublasGetStatusString) \
    X(create, cublasCreate_v2) \
    X(destroy, cublasDestroy_v2) \
    X(set_stream, cublasSetStream_v2) \
    X(set_workspace, cublasSetWorkspace_v2) \
    X(set_math_mode, cublasSetMathMode) \
    X(gemm, cublasGemmEx)

#define CUBLAS_LT_FUNCTIONS(X) \
    X(lt_create, cublasLtCreate) \
    X(lt_destroy, cublasLtDestroy) \
    X(operation_create, cublasLtMatmulDescCreate) \
    X(operation_destroy, cublasLtMatmulDescDestroy) \
    X(operation_set, cublasLtMatmulDescSetAttribute) \
    X(layout_create, cublasLtMatrixLayoutCreate) \
    X(layout_destroy, cublasLtMatrixLayoutDestroy) \
    X(preference_create, cublasLtMatmulPreferenceCreate) \
    X(preference_destroy, cublasLtMatmulPreferenceDestroy) \
    X(preference_set, cublasLtMatmulPreferenceSetAttribute) \
    X(heuristics, cublasLtMatmulAlgoGetHeuristic) \
    X(matmul, cublasLtMatmul)

#define CUBLAS_FIELD(name, symbol) __typeof__(symbol) *(name);
typedef struct cublas_functions {
    CUBLAS_FUNCTIONS(CUBLAS_FIELD)
    CUBLAS_LT_FUNCTIONS(CUBLAS_FIELD)
} cublas_functions;

/* Valid once `cublas_load` has succeeded. */
extern cublas_functions cublas_api;

autotune_status cublas_load(autotune_error *error);

/* Unless `result` is success, fails with "cuBLAS cannot ACTION: " and the reason. */
autotune_status cublas_check(cublasStatus_t result, const char *action, autotune_error *error);

#endif
