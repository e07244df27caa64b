-- The scene's globals, and how its files are found and run.
local core = require "mote.core"
local errors = require "mote.errors"
local library = require "mote.library"

local environment = {}

local globals = library.globals()
environment.globals = globals

---Globals that have been assigned, if only to nil.
---@type table<any, boolean>
local assigned = {}

local WITHHELD = { io = true, debug = true, package = true, dofile = true, loadfile = true }

setmetatable(
  globals,
  core.trust_metatable {
    __index = function(_, name)
      if WITHHELD[name] and not assigned[name] then errors.raise('"%s" is not available to scenes', name) end
      if not assigned[name] then
        errors.raise("the global %s was never assigned%s", errors.show(name), errors.suggest(name, globals))
      end
    end,
    __newindex = function(_, name, value)
      assigned[name] = true
      rawset(globals, name, value)
    end,
  }
)

local folder = core.path:match "^.*/" or ""

---@type table<string, any>
environment.loaded = {}
---@type table<string, boolean>
local loading = {}

---@param name string
---@return function
local function find_module(name)
  local base = folder .. name:gsub("%.", "/")
  for _, path in ipairs { base .. ".lua", base .. "/init.lua" } do
    local chunk, why, is_missing = core.load_file(path, globals)
    if chunk then return chunk end
    if not is_missing then error(why, 0) end
  end
  return errors.raise('require: no module "%s" (looked for %s.lua)', name, base) --[[@as function]]
end

globals.require = core.export(function(name)
  if type(name) ~= "string" or name:find "%c" then
    errors.expected("require: its argument", "a module's name", name)
  end
  if environment.loaded[name] == nil then
    if loading[name] then errors.raise('require: "%s" requires itself', name) end
    local chunk = find_module(name)
    loading[name] = true
    local _ <close> = setmetatable({}, { __close = function() loading[name] = nil end })
    local result = chunk(name)
    environment.loaded[name] = result == nil or result
  end
  return environment.loaded[name]
end)

function environment.run_scene()
  local chunk, why = core.load_file(core.path, globals)
  if not chunk then error(why, 0) end
  chunk()
end

return environment
