-- out = -x, all in one file. Tests change pieces of this text.
-- luacheck: read globals autotune
local KERNEL = [[
extern "C" __global__ void negate(const float *x, float *out, long long n)
{
    long long step = (long long)gridDim.x * ${threads};
    for (long long i = (long long)blockIdx.x * ${threads} + threadIdx.x; i < n; i += step)
        out[i] = -x[i];
}
]]

local REFERENCE = [[
__device__ Expected expect(const Call &call, long long row, long long column)
{
    return {-read(call.x[column]), 0, 1};
}
]]

local loop = autotune.family({
  name = "loop",
  method = "a loop",
  template = KERNEL,
  parameters = {
    { name = "threads", values = { 32, 64, 128 } },
    { name = "blocks", values = { 1, 2, 4 } },
  },
  constraints = {
    { name = "the grid has at most 256 threads", holds = function(v) return v.threads * v.blocks <= 256 end },
  },
  plan = function(run, v)
    run:done("n == 0")
    run:launch({
      kernel = "negate",
      grid = "$blocks",
      threads = v.threads,
      arguments = { "pointer x", "pointer out", "long n" },
    })
  end,
})

return autotune.op({
  interface = 1,
  name = "negate",
  shape = { "n" },
  default_shape = { 1000 },
  dtypes = { "fp32" },
  buffers = function(problem)
    return {
      { name = "x", kind = "input", dtype = problem.input, rows = 1, columns = "n" },
      { name = "out", kind = "output", dtype = problem.output, rows = "1", columns = "n" },
    }
  end,
  operations = function(problem) return problem.n end,
  reference = REFERENCE,
  families = { loop },
})
