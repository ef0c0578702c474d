-- An op whose plans use every kind of line, under names that mean something else in C++.
local EXPRESSIONS = { "n" } -- test_running.py puts random ones here

local function plain(run)
  run:size("new", "ceil_div(n, 4096)")
  run:reserve("launch", "new * 8")
  run:reserve("NULL", "65536 * 65536 / 65536 / 65536")
  run:let("unused", "launch + 1")
  run:done("n == 0")
  run:require("stream % 4 == 0 && out % 4 == 0", "misaligned")
  run:launch({ kernel = "note", grid = 1, threads = 1, arguments = { "long NULL - workspace", "int sm_count" } })
  run:clear("launch", "new * 8")
  run:clear("launch", 0)
  run:times("min", "new", function()
    run:let("min", "min * 4096")
    run:launch({ kernel = "queue", grid = 1, threads = 64, shared = "50000 + min % 7",
      arguments = { "pointer stream", "pointer out", "long min", "long min(n, min + 4096)", "real queue" } })
  end)
  run:when("n > 1 || n < 0 && !n", function()
    run:launch({ kernel = "note", grid = "n / 100", threads = 1, arguments = { "long n / (n / 100)", "int n > 5" } })
  end)
  for index, expression in ipairs(EXPRESSIONS) do
    run:launch({ kernel = "note", grid = 1, threads = 1, arguments = { "long " .. expression, "int " .. index } })
  end
end

local function hopper(run)
  run:map({ name = "source", when = "n % 4 == 0", base = "stream", element = 4, columns = "n", rows = 3,
    pitch = "n * 4", box = { 16, 2 }, swizzle = 64 })
  run:launch({ kernel = "tiles", grid = "2 * sm_count", grid_y = 3, threads = 128, shared = 100000, cluster = 2,
    overlap = true, arguments = { "map source", "int n * 1000" } })
  run:clear("out", "n * 4")
end

local function family(name, plan)
  return autotune.family({ -- luacheck: read globals autotune
    name = name, template = "scale.cu", method = "fp32 products", plan = plan,
    parameters = { { name = "faulty", values = { 0, 1 } } },
  })
end

return autotune.op({ -- luacheck: read globals autotune
  interface = 1, name = "scale-by", shape = { "n" }, default_shape = { 5000 }, dtypes = { "fp32" },
  buffers = function(problem)
    return {
      { name = "stream", kind = "input", dtype = problem.input, rows = 1, columns = "n" },
      { name = "out", kind = "output", dtype = problem.input, rows = 1, columns = "n" },
    }
  end,
  scalars = function() return { { name = "queue", kind = "float", value = 0.375 } } end,
  operations = function(problem) return problem.n end,
  reference = "reference.cu",
  families = { family("plain", plain), family("hopper", hopper) },
})
