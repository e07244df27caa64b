-- Emitters: steady streams of new particles.
local check = require "mote.check"
local core = require "mote.core"
local errors = require "mote.errors"
local object = require "mote.object"
local random = require "mote.random"
local spawn = require "mote.spawn"

local emitter = {}

---@class mote.Emitter: mote.Spawn
---@field name? string
---@field rate? number births a second; fractions carry over from step to step
---@field start? number when it begins; 0
---@field stop? number when it ends; never
---@field enabled? boolean

---@type table<string, Option>
local OPTIONS = {
  name = { check = check.name },
  rate = { check = check.not_negative, default = 0 },
  start = { check = check.number, default = 0 },
  stop = { check = check.time, default = math.huge },
  enabled = { check = check.boolean, default = true },
}
local OWN_KEYS = {}
for key in next, OPTIONS do
  OWN_KEYS[key] = true
end
for key, checker in next, spawn.CHECKS do
  OPTIONS[key] = { check = checker }
end

---Stands for a field of a group that the emitter has yet to join.
---@param value any
---@param label string
---@return Draw
local function unknown_field(value, label)
  if type(value) ~= "number" and not object.state(value, "random") then
    errors.unknown("emitter", "key", label:match ": (.*)", OPTIONS)
  end
  return random.number(value, label)
end

local KIND = object.kind {
  name = "emitter",
  family = "emitter",
  options = OPTIONS,
  more_options = function(state, key)
    if state.group then return state.group.own[key] and { check = random.number } end
    return type(key) == "string" and { check = unknown_field } or nil
  end,
  more_names = function(state) return state.group and state.group.own or {} end,
}

---A stream of particles, for a group's `emitters`. It takes the keys of a spawn spec too.
---@param options mote.Emitter
---@return mote.Emitter
function emitter.new(options)
  local state = object.new(KIND, options)
  state.core = core.new_emitter()
  return state.proxy
end

---@param value any
---@param label string
---@return State
function emitter.check(value, label)
  return object.state(value, "emitter") or errors.expected(label, "made by mote.emitter", value) --[[@as State]]
end

---@param state State
---@param group State
local function join(state, group)
  for _, held in ipairs(state.group and state.group ~= group and state.group.checked.emitters or {}) do
    if held == state then errors.raise("emitter: already belongs to %s", state.group.proxy) end
  end
  local spec = {}
  for key, value in next, state.checked do
    if not OPTIONS[key] and not group.own[key] then
      errors.unknown("emitter", "key", key, OPTIONS, group.own)
    end
    if not OWN_KEYS[key] then spec[key] = value end
  end
  if state.group ~= group then
    group.emitters_joined = (group.emitters_joined or 0) + 1
    state.group, state.number = group, group.emitters_joined
  end
  local options = state.checked
  core.configure_emitter(state.core, {
    rate = options.enabled and options.rate or 0,
    start = options.start,
    stop = options.stop,
    stream = options.name and "named " .. options.name or tostring(state.number),
  }, spawn.resolve(spawn.overlay(group.defaults, spec, group.own), "emitter"))
end

---Readies a group's emitters for the engine.
---@param group State
---@return userdata[]
function emitter.configure_all(group)
  local list, seen = {}, {}
  for i, state in ipairs(group.checked.emitters) do
    if seen[state] then errors.raise("group: emitters[%d] is in the list twice", i) end
    errors.blame(state.place, join, state, group)
    list[i], seen[state] = state.core, true
  end
  return list
end

return emitter
