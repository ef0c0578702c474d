/* Hides the real cuBLAS, which needs a real driver. */
