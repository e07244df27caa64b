-- Lua's standard library as scenes get it: repeatable, and with no way out of the process.
local core = require "mote.core"
local order = require "mote.order"

local library = {}

---Functions for formulas and scenes that Lua's `math` lacks.
library.more_math = core.more_math()

---@param source table
---@param names? string
---@return table
local function pick(source, names)
  local picked = {}
  for name, value in next, source do
    if not names or (" " .. names .. " "):find(" " .. name .. " ", 1, true) then picked[name] = value end
  end
  return picked
end

-- Some builds of Lua 5.4 have the last five and some do not, so all scenes get ours.
local scene_math = pick(math)
scene_math.frexp, scene_math.ldexp = nil, nil
for name, fn in next, pick(library.more_math, "random randomseed pow sinh cosh tanh log10") do
  scene_math[name] = fn
end

for _, functions in ipairs { scene_math, library.more_math } do
  for name, fn in next, functions do
    if type(fn) == "function" then core.declare_builtin(name == "type" and "math.type" or name, fn) end
  end
end
for name, fn in next, pick(_G, "assert error ipairs tonumber type") do
  core.declare_builtin(name, fn)
end
core.declare_builtin("unpack", table.unpack)

---@param value any
---@param name string
local function need_table(value, name)
  if type(value) ~= "table" then
    error(("bad argument #1 to '%s' (table expected, got %s)"):format(name, type(value)), 3)
  end
end

---@param map any
---@return function
---@return any
---@return any
local function sorted_pairs(map)
  local metatable = debug.getmetatable(map)
  if metatable and rawget(metatable, "__pairs") then return pairs(map) end
  need_table(map, "pairs")
  return order.pairs(map)
end

---The scene's table of globals.
---@return table
function library.globals()
  local globals = pick(
    _G,
    "_VERSION assert collectgarbage error getmetatable ipairs pcall print rawequal rawget rawlen rawset "
      .. "select setmetatable tonumber tostring type warn xpcall"
  )
  globals._G = globals
  globals.coroutine, globals.table, globals.utf8 = pick(coroutine), pick(table), pick(utf8)
  globals.string, globals.math, globals.os =
    pick(string), pick(scene_math), pick(os, "clock date difftime time")
  globals.pairs, globals.next, globals.table.sort =
    core.export(sorted_pairs), core.export(order.next), core.export(order.sort)
  globals.load = core.export(
    function(chunk, name, _, ...) return load(chunk, name, "t", select("#", ...) > 0 and ... or globals) end
  )
  -- Methods that a scene adds to `string` work on strings, as they do in plain Lua.
  setmetatable(string, { __index = globals.string })
  getmetatable("").__metatable = "string"
  return globals
end

return library
