-- The interface that every top-k algorithm offers, and the code that they share. Each algorithm, as in
-- filter.lua and radix.lua, is a Method: its kernels can be a family of the topk op, or a step in a
-- larger plan. So that it clashes with nothing there, a method keeps all its values in `v.selection`,
-- and starts the names of its workspace with `top_`.
local tables = require("host.table_tools")

---@class Selection what to select
---@field dtype Dtype of the matrix, and of the values selected
---@field smallest boolean
---@field k integer the most that a call asks for

---@class RowSelection: Selection what templates/select/rows.cuh reads. Each method adds to it.
---@field threads integer
---@field loads integer the 16-byte loads that a thread has in flight
---@field items integer the elements in those loads
---@field entry_bytes integer the size of a key with its index
---@field guess boolean whether a threshold may come from a sample

---@class SelectionVariant the part of `v` that a method uses
---@field target Target
---@field selection RowSelection

---@class Matrix one selection's arguments. The number selected is the call's `k`.
---@field address Expression
---@field rows Expression
---@field columns Expression
---@field pitch Expression in elements
---@field values Expression the address of rows x k values
---@field indices Expression the address of rows x k int64 indices

---@class Method
---@field template string
---@field defaults fun(selection: Selection, columns: integer): table sound settings
---@field derive fun(v: SelectionVariant, selection: Selection, settings: table)
---@field reserve fun(run: Routine, v: SelectionVariant, rows: Expression, columns: Expression) at the most
---@field plan fun(run: Routine, v: SelectionVariant, matrix: Matrix) may be called again and again

local rows = {}

---@param selection Selection
---@param settings { threads: integer, loads: integer }
---@return RowSelection
function rows.derive(selection, settings)
  local size = selection.dtype.size
  return tables.merge(selection, {
    threads = settings.threads,
    loads = settings.loads,
    guess = false,
    items = settings.loads * 16 // size,
    entry_bytes = size == 8 and 16 or 8,
  })
end

---@type Constraint
rows.items_fit = {
  name = "a thread holds at most 32 elements",
  holds = function(v) return v.selection.items <= 32 end,
}

---Names a matrix's arguments, in a block that is skipped if there is nothing to select.
---@param run Routine
---@param matrix Matrix
---@param body fun()
function rows.with(run, matrix, body)
  run:when(("(%s) > 0 && k > 0"):format(matrix.rows), function()
    for _, name in ipairs({ "address", "rows", "columns", "pitch", "values", "indices" }) do
      run:let("top_" .. name, matrix[name])
    end
    body()
  end)
end

---Inside `rows.with`, repeats `body` for each batch of rows, with `first_row`, `batch_rows` and `batch_address`.
---@param run Routine
---@param selection Selection
---@param most_rows integer in a batch
---@param body fun()
function rows.in_batches(run, selection, most_rows, body)
  run:times("batch", ("ceil_div(top_rows, %d)"):format(most_rows), function()
    run:let("first_row", "batch * " .. most_rows)
    run:let("batch_rows", ("min(top_rows - first_row, %d)"):format(most_rows))
    run:let("batch_address", "top_address + first_row * top_pitch * " .. selection.dtype.size)
    body()
  end)
end

return rows
