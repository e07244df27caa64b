-- Params: the scene's named numbers, which --set can override.
local check = require "mote.check"
local core = require "mote.core"
local errors = require "mote.errors"
local order = require "mote.order"

local params = {}

---@type table<string, number>
params.values = {}

---@class Param
---@field default number
---@field min? number
---@field max? number

---@type table<string, Param>
params.declared = {}

---@type table<string, { value: number, must_exist: boolean }>
local overrides = {}

local values = params.values
local limits = check.record { check.number, min = check.number, max = check.number }

---@param name any
---@param given any
---@return Param
local function describe(name, given)
  local label = "params: " .. check.identifier(name, "params: a param")
  if params.declared[name] then errors.raise("%s is declared twice", label) end
  if type(given) ~= "table" then return { default = check.number(given, label) } end
  local range = limits(given, label)
  if not range[1] then errors.raise("%s needs a value, as in { 0.5, min = 0, max = 1 }", label) end
  if range.min and range.max and range.min > range.max then errors.raise("%s: min is above max", label) end
  return { default = range[1], min = range.min, max = range.max }
end

---Declares named numbers: `{ k = 2, drag = { 0.1, min = 0, max = 1 } }`. Each can be set with
---`--set k=3`, and is read and assigned as `P.k` or `mote.params.k`.
---@param declarations table<string, number|table>
---@return table<string, number>
function params.declare(declarations)
  for name, given in order.pairs(check.table(declarations, "params: its argument")) do
    local param = describe(name, given)
    params.declared[name] = param
    values[name] = overrides[name] and overrides[name].value or param.default
  end
  return params.proxy
end

---@param _ table
---@param name any
local function reject(_, name) errors.unknown("params", "param", name, values) end

setmetatable(values, core.trust_metatable { __index = reject })

params.proxy = setmetatable({}, {
  __index = values,
  __newindex = function(_, name, value)
    if not params.declared[name] then reject(_, name) end
    values[name] = check.number(value, "params: " .. name)
  end,
  __call = core.export(function(_, declarations) return params.declare(declarations) end),
  __pairs = function() return order.pairs(values) end,
  __metatable = "params",
})

---@param settings table<string, { value: number, must_exist: boolean }>
function params.override(settings) overrides = settings end

---After loading: a name given to --set that the scene never declared is a mistake.
function params.check_overrides()
  for name, setting in order.pairs(overrides) do
    if setting.must_exist and not params.declared[name] then
      errors.unknown("--set", "param", name, values)
    end
  end
end

return params
