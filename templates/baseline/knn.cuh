@include "baseline/pairwise.cuh"
@include(selector.template)
