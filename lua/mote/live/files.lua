-- The files that a scene may write, and snapshots that it may read.
local check = require "mote.check"
local core = require "mote.core"
local errors = require "mote.errors"
local group = require "mote.group"

local files = {}

local is_trusted = core.launch().is_trusted

---@param path any
---@param label string
---@param ending? string of a file to write; one to read may also be beside the scene
---@return string
local function check_path(path, label, ending)
  check.name(path, label .. ": the file")
  if is_trusted then return path end
  if ending and path:sub(#path - #ending + 1):lower() ~= ending then
    errors.raise("%s: the file's name must end in %s, got %s", label, ending, errors.show(path))
  end
  if not core.is_below(path, ".") and (ending or not core.is_below(path, core.path:match "^.*/" or ".")) then
    errors.raise("%s: %s is not below the working folder (see --trust)", label, errors.show(path))
  end
  return path
end

---Any name will do for a snapshot, but for those that other programs would act on.
---@param path string
---@return boolean
local function is_misleading(path)
  local ending = path:lower():match "%.(%w+)$"
  return ("/" .. path):find "/%.[^./]" ~= nil
    or ending ~= nil
      and (" bash c csv desktop html js json lua png py sh "):find(" " .. ending .. " ") ~= nil
end

---Writes a snapshot: the particles, links, clocks, firing marks, random streams, params and
---`mote.state`. Inside a step, it is written when the step ends.
---@param file string such as "run.snap"; it replaces only another snapshot
function files.save(file)
  if is_misleading(check_path(file, "save", "")) and not is_trusted then
    errors.raise('save: %s is no name for a snapshot; try one like "run.snap"', errors.show(file))
  end
  core.request("save", file)
end

---Goes on from a snapshot, once the present console line or callback has returned.
---@param file string
function files.restore(file) core.request("restore", check_path(file, "restore")) end

---Saves the picture, without the window's interface.
---@param file string ends in .png; it replaces only another PNG
function files.screenshot(file) core.request("screenshot", check_path(file, "screenshot", ".png")) end

---Writes the present state as Lua: a scene, or for one group a module for `g:load(require "name")`.
---It replaces only files that it has written.
---@param file string ends in .lua
---@param only? mote.Group|string
function files.export(file, only)
  local name = only ~= nil and group.check(only, "export: the group").given.name or nil
  core.request("export", check_path(file, "export", ".lua"), name)
end

return files
