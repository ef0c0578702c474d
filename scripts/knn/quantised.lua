-- Makes one program of an 8-bit screen and the fp16 screen that takes over from it (docs/exactness.md).
--
-- The parameters are the 8-bit screen's. The fp16 one has a fixed tile, so that its copy of the corpus is the same for
-- every batch and configuration, and one prepared corpus serves them all.
local enclose = require("host.enclose")
local expand = require("host.expand")
local listing = require("host.listing")
local tables = require("host.table_tools")

-- Tight clusters are what it is for, so no rows share a cell.
local FIXED = { groups = 1024, bundle = 1 }
local TILE_M = 128

---@param family Family
---@param v Screening the 8-bit screen's
---@return Screening
local function finer_values(family, v)
  local problem = v.asked
  for _, default in ipairs(family.defaults(problem, v.target)) do
    local values = tables.merge(default, FIXED, { problem = problem, target = v.target, follows = true })
    if default.tile_m <= TILE_M and not listing.broken_constraint(family, values) then return values end
  end
  error("no fp16 screen can follow the 8-bit one for " .. problem.text, 0)
end

---@param coarse Family
---@param fine Family
---@param fine_screen Screen
---@return Family
return function(coarse, fine, fine_screen)
  return tables.merge(coarse, {
    ---@param v Screening
    plan = function(run, v, add_routine)
      v.finer = { prefix = "", values = finer_values(fine, v), screen = fine_screen }
      coarse.plan(run, v, add_routine)
    end,
    ---@param v Screening
    write = function(v)
      return enclose(expand({ coarse.template }, v), "coarse", {}, {}) .. expand({ fine.template }, v.finer.values)
        .. "using namespace coarse;\n"
    end,
  })
end
