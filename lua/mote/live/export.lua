-- The present state as readable Lua: a scene that starts from it, or one group's data for g:load.
local color = require "mote.color"
local core = require "mote.core"
local errors = require "mote.errors"
local literal = require "mote.live.literal"
local object = require "mote.object"
local order = require "mote.order"
local params = require "mote.params"
local registry = require "mote.registry"
local spawn = require "mote.spawn"
local world = require "mote.world"

local export = {}

---src/app/results/keepsakes.c replaces only files that start so.
local MARK = "-- Exported by Mote"

---In one file. More would be slow to write and to load, and no one would read them.
local MOST_PARTICLES = 100000

local MOTION = { "x", "y", "z", "vx", "vy", "vz" }
local OTHERS = { "mass", "radius", "scale", "lifetime", "rotation", "spin", "frame", "alpha", "pinned" }
local CHANNELS = { "red", "green", "blue" }
---A kinematic particle's path is added to these, until it has moved.
local BEFORE_PATH =
  { x = "@origin x", y = "@origin y", z = "@origin z", vx = "@launch x", vy = "@launch y", vz = "@launch z" }

---@param particles mote.Particle[]
---@return boolean
local function have_hex_colors(particles)
  for _, p in ipairs(particles) do
    for _, name in ipairs(CHANNELS) do
      if math.floor(p[name] * 255 + 0.5) / 255 ~= p[name] or p[name] < 0 or p[name] > 1 then return false end
    end
  end
  return true
end

---The fields to write. An age is kept where a lifetime or a path counts from it.
---@param group State
---@param particles mote.Particle[]
---@return string[]
local function field_names(group, particles)
  local names = {}
  for _, list in ipairs { MOTION, OTHERS, have_hex_colors(particles) and { "color" } or CHANNELS } do
    for _, name in ipairs(list) do
      if world.dimensions() == 3 or (name ~= "z" and name ~= "vz") then names[#names + 1] = name end
    end
  end
  table.move(order.keys(group.own), 1, #order.keys(group.own), #names + 1, names)
  for _, p in ipairs(particles) do
    if p.age > 0 and (p.lifetime < math.huge or group.checked.motion == "kinematic") then
      names[#names + 1] = "age"
      break
    end
  end
  return names
end

---@param group State
---@param p mote.Particle
---@param name string
---@return any
local function read(group, p, name)
  local is_unmoved = BEFORE_PATH[name] and group.checked.motion == "kinematic" and p.age == 0
  return p[is_unmoved and p["@anchored"] == 1 and BEFORE_PATH[name] or name]
end

---Whether a new particle of this group would have the value anyway. For a module, so must one
---of any group that sets no default.
---@param group State
---@param name string
---@param value any
---@param is_module boolean
---@return boolean
local function goes_without_saying(group, name, value, is_module)
  if name == "color" then
    for i, channel in ipairs(color.parse(value, "export")) do
      if not goes_without_saying(group, CHANNELS[i], channel, is_module) then return false end
    end
    return true
  end
  local defaults, initial = group.defaults, spawn.FIELDS[name] and spawn.FIELDS[name].initial
  if BEFORE_PATH[name] and (defaults.position or defaults.velocity or defaults.speed) then return false end
  value = name == "pinned" and (value and 1 or 0) or value
  local default = defaults.values[name] and defaults.values[name].value or initial
  return value == default and (not is_module or (value == initial and name ~= "radius"))
end

---@param group State
---@param is_module boolean
---@return string? source nil for an empty group of a scene
---@return table<mote.Particle, integer> places
local function write_particles(group, is_module)
  local particles, places, common, varying = {}, {}, {}, {}
  for p in core.each(group.index) do
    particles[#particles + 1], places[p] = p, #particles + 1
  end
  for _, name in ipairs(particles[1] and field_names(group, particles) or {}) do
    local first, varies = read(group, particles[1], name), name == "x" or name == "y" or name == "z"
    for i = 2, varies and 1 or #particles do
      varies = varies or read(group, particles[i], name) ~= first
    end
    if varies then
      varying[#varying + 1] = name
    elseif not goes_without_saying(group, name, first, is_module) then
      common[#common + 1] = literal.entry(name, literal.scalar(first))
    end
  end
  local rows, links, parts = {}, {}, {}
  for i, p in ipairs(particles) do
    for k, name in ipairs(varying) do
      parts[k] = literal.entry(name, literal.scalar(read(group, p, name)))
    end
    rows[i] = "{ " .. table.concat(parts, ", ") .. " }"
  end
  for a, b, length in core.each_link(group.index) do
    links[#links + 1] = ("{ %d, %d, %s }"):format(places[a], places[b], literal.scalar(length))
  end
  local entries = { common[1] and "common = " .. literal.table(common) or nil }
  entries[#entries + 1] = "particles = " .. literal.table(rows)
  entries[#entries + 1] = links[1] and "links = " .. literal.table(links) or nil
  return (particles[1] or is_module) and literal.table(entries) or nil, places
end

---The options that may name particles or other groups.
local RULES = { "forces", "deflectors", "emitters", "events", "neighbors" }

---@class Survey
---@field uses table<any, integer>
---@field objects State[] each after those that it holds
---@field particles mote.Particle[]
---@field looks_ahead? boolean some rule names a particle or a group

---@param value any
---@param found Survey
local function survey(value, found)
  if type(value) ~= "table" and type(value) ~= "userdata" then return end
  local state = object.state(value)
  found.uses[value] = (found.uses[value] or 0) + 1
  if type(value) == "userdata" or (state and state.kind.family == "group") then
    found.looks_ahead = true
    found.particles[#found.particles + 1] = not state and value or nil
  elseif found.uses[value] == 1 then
    for key, entry in order.pairs(state and state.given or value) do
      found.looks_ahead = found.looks_ahead or key == "with" or (key == "from" and type(entry) == "string")
      survey(entry, found)
    end
    found.objects[#found.objects + 1] = state
  end
end

---@param lines string[]
local function write_params(lines)
  local entries = {}
  for name, param in order.pairs(params.declared) do
    local parts = { literal.scalar(params.values[name]) }
    parts[#parts + 1] = param.min and "min = " .. literal.scalar(param.min)
    parts[#parts + 1] = param.max and "max = " .. literal.scalar(param.max)
    entries[#entries + 1] = literal.entry(name, parts[2] and literal.table(parts) or parts[1])
  end
  lines[#lines + 1] = entries[1] and "mote.params " .. literal.table(entries)
end

---@param lines string[]
---@param found Survey
---@param writing Writing
local function write_shared(lines, found, writing)
  local count = 0
  for _, state in ipairs(found.objects) do
    local is_one_thing = state.kind.family == "wall" or state.kind.family == "event"
    local source = is_one_thing and found.uses[state.proxy] > 1 and literal.object(state, writing, 0)
    if source then
      count = count + 1
      lines[#lines + 1] = count == 1 and "\nlocal shared = {}" or nil
      writing.names[state.proxy] = ("shared[%d]"):format(count)
      lines[#lines + 1] = writing.names[state.proxy] .. " = " .. source
    end
  end
end

---@param lines string[]
---@param group State
---@param found Survey
---@param writing Writing
local function write_group(lines, group, found, writing)
  local options, name = literal.options(group), group.given.name
  for _, key in ipairs(found.looks_ahead and RULES or {}) do
    options[key] = nil
  end
  local source, places, count = nil, {}, core.count(group.index)
  if count <= writing.room then
    writing.room = writing.room - count
    source, places = write_particles(group, false)
  else
    writing.left_out[("the %d particles of %s (a snapshot would hold them)"):format(count, group.proxy)] =
      true
  end
  local list = ""
  for _, p in ipairs(found.particles) do
    if places[p] then
      writing.names[p] = ("%s[%d]"):format(literal.member("particles", name), places[p])
      list = literal.member("particles", name) .. " = "
    end
  end
  lines[#lines + 1] = ("\nmote.%s %s"):format(group.kind.name, literal.value(options, writing, 0))
  lines[#lines + 1] = source and ("%s%s:load %s"):format(list, literal.member("mote.groups", name), source)
end

---@param writing Writing
---@return string[]
local function write_scene(writing)
  local groups, found = {}, { uses = {}, objects = {}, particles = {} }
  for _, group in ipairs(registry.all) do
    if registry.by_name[group.given.name] == group.proxy then
      groups[#groups + 1] = group
      survey(group.given, found)
    end
  end
  local options = literal.options(world.state)
  options.seed = core.forced_seed() or options.seed
  local lines = { 'local mote = require "mote"\n', "mote.scene " .. literal.value(options, writing, 0) }
  write_params(lines)
  lines[#lines + 1] = found.particles[1] and "local particles = {}"
  if not found.looks_ahead then write_shared(lines, found, writing) end
  for _, group in ipairs(groups) do
    write_group(lines, group, found, writing)
  end
  if not found.looks_ahead then return lines end
  write_shared(lines, found, writing)
  for _, group in ipairs(groups) do
    local holder, given = literal.member("\nmote.groups", group.given.name), literal.options(group)
    for _, key in ipairs(RULES) do
      local source = given[key] and literal.value(given[key], writing, 0)
      lines[#lines + 1] = source and ("%s.%s = %s"):format(holder, key, source) or nil
    end
  end
  return lines
end

---@param name? string of the one group to write
---@return string
function export.source(name)
  local writing, group =
    { names = {}, left_out = {}, room = MOST_PARTICLES }, name and registry.check(name, "export")
  if group and core.count(group.index) > MOST_PARTICLES then
    errors.raise(
      "export: %s has more than %d particles; mote.save holds any number",
      group.proxy,
      MOST_PARTICLES
    )
  end
  local lines = group and { "return " .. write_particles(group, true) } or write_scene(writing)
  local head = ("%s at t = %.6g s. To keep your edits, remove this line.\n"):format(MARK, (core.clock()))
  for _, what in ipairs(order.keys(writing.left_out)) do
    head = ("%s-- Left out: %s\n"):format(head, what:gsub("%c", "?"))
    core.warn(("%s: warning: the export leaves out %s"):format(core.path, what))
  end
  return head .. table.concat(lines, "\n") .. "\n"
end

return export
