@include "common/elements.cuh"
@if problem.op.fixed then
constexpr int D = ${problem.d};
constexpr int LOAD_WIDTH = ${load_width}; // the most elements that every row is aligned to

@end
