-- out = 2 x, by kernels that are as slow and as flawed as a test asks. The test puts FLAWS, DELAYS,
-- BASELINES, OPERATIONS, EDITION and PIPE before this text.
-- luacheck: read globals autotune FLAWS DELAYS BASELINES OPERATIONS EDITION PIPE

local function plan(run)
  run:launch({ kernel = "twice", grid = 1, threads = 32, arguments = { "pointer x", "pointer out", "long n" } })
end

local function baselines()
  local list = {}
  for index, wanted in ipairs(BASELINES) do
    list[index] = {
      template = "kernel.cuh", plan = plan, method = wanted.name,
      derive = function(v) v.flaw, v.delay, v.edition = wanted.flaw, wanted.delay, 0 end,
    }
  end
  return list
end

return autotune.op({
  interface = 1,
  name = "twice",
  shape = { "n" },
  default_shape = { 4096 },
  dtypes = { "fp32" },
  buffers = function(problem)
    return {
      { name = "x", kind = "input", dtype = problem.input, rows = 1, columns = "n" },
      { name = "out", kind = "output", dtype = problem.output, rows = 1, columns = "n" },
    }
  end,
  operations = function() return OPERATIONS end,
  reference = "reference.cuh",
  baselines = baselines,
  families = {
    autotune.family({
      name = "loop",
      parameters = { { name = "flaw", values = FLAWS }, { name = "delay", values = DELAYS } },
      constraints = {
        { name = "the delay is not negative", holds = function(v) return v.delay >= 0 end },
        { name = "the delay is under a thousand", holds = function(v) return v.delay < 1000 end },
      },
      derive = function(v) v.edition, v.pipe = EDITION, PIPE end,
      template = "kernel.cuh",
      plan = plan,
      method = "a loop",
    }),
  },
})
