-- What events do.
local check = require "mote.support.check"
local color = require "mote.looks.color"
local core = require "mote.core"
local errors = require "mote.support.errors"
local fields = require "mote.groups.fields"
local formula = require "mote.formula"
local object = require "mote.support.object"
local order = require "mote.support.order"
local registry = require "mote.groups.registry"
local rule = require "mote.scene.rule"
local spawn = require "mote.births.spawn"
local world = require "mote.scene.world"

local action = {}

---@class mote.Action

---A particle at the instant of a firing.
---@class mote.Hit
---@field t number
---@field id integer
---@field x number
---@field y number
---@field z number
---@field vx number
---@field vy number
---@field vz number
---@field v number
---@field nx? number the normal toward the particle, for an impact
---@field ny? number
---@field nz? number
---@field other? mote.Particle of a collision
---@field impulse? number of a collision, along the normal

---An action, readied for the particles of one group. Beside `run`, it may say what `run` does, in
---one of the forms that the engine can do for many firings at once.
---@class BoundAction
---@field run fun(p: mote.Particle, hit: mote.Hit)
---@field kills? boolean the particle dies when the step ends
---@field write? fun(p: mote.Particle, t: number)
---@field spawn? fun(): SpawnAction? nothing while `run` is needed

---@alias SpawnAction { group: integer, count: integer, inherit: number, spec: table }

---All of an event's actions in those forms; see src/script/runtime/action_plan.h.
---@alias ActionPlan { kills: boolean, writes: userdata?, spawns: SpawnAction[] }

---@class mote.action
local api = {}
action.api = api

---@param name string
---@param options table<string, Option>
---@param bind fun(options: table, group: State, event: State): BoundAction
---@param more_options? fun(state: State, key: any): Option? without it, it takes its one option or none
---@return fun(options: table): mote.Action
local function define(name, options, bind, more_options)
  return object.constructor(object.kind {
    name = "action." .. name,
    family = "action",
    options = options,
    arguments = not more_options and order.keys(options) or nil,
    more_options = more_options,
    bind = bind,
  })
end

local pause = define("pause", {}, function()
  return { run = function() core.set_paused(true) end }
end)

---Pauses when the step is done, and reports the event and its hit.
---@return mote.Action
function api.pause() return pause {} end

local kill = define("kill", {}, function()
  return { run = function() end, kills = true }
end)

---Kills the particle. The event's later actions can still read it.
---@return mote.Action
function api.kill() return kill {} end

---Who took in whom, by id, in the step `merged_in`.
---@type table<integer, mote.Particle>, integer?
local heirs, merged_in = {}, nil

---@param p mote.Particle
---@return mote.Particle? heir nothing if it is dying without one
local function heir_of(p)
  while p and p.alive and core.is_doomed(p) do
    p = heirs[p.id]
  end
  return p and p.alive and p or nil
end

---Whether no impact moves it.
---@param p mote.Particle
---@return boolean
local function is_fixed(p) return p.pinned or p.group.motion == "kinematic" end

---A fixed one stays rather than a free one, and otherwise the older.
---@param a mote.Particle
---@param b mote.Particle
---@return mote.Particle kept
---@return mote.Particle lost
local function kept_and_lost(a, b)
  local keeps_first = a.id < b.id
  if is_fixed(a) ~= is_fixed(b) then keeps_first = is_fixed(a) end
  return keeps_first and a or b, keeps_first and b or a
end

local merge = define("merge", {}, function(_, _, event)
  if event.checked.on ~= "collision" then
    errors.raise 'action.merge: its event must have on = "collision"'
  end
  local function run(p, hit)
    local _, step = core.clock()
    if step ~= merged_in then
      heirs, merged_in = {}, step
    end
    local own, other = heir_of(p), heir_of(hit.other)
    if not own or not other or own == other then return end
    local kept, lost = kept_and_lost(own, other)
    core.merge(kept, lost, is_fixed(kept))
    heirs[lost.id] = kept
  end
  return { run = run }
end)

---Makes the two particles of a collision one. The older stays, with the mass, momentum and area of both.
---@return mote.Action
function api.merge() return merge {} end

local paint = define("color", { color = { check = color.parse, required = true } }, function(options)
  local red, green, blue, alpha = table.unpack(options.color)
  local function write(p)
    p.red, p.green, p.blue = red, green, blue
    if alpha then p.alpha = alpha end
  end
  return { run = write, write = write }
end)

---Gives the particle a colour.
---@param value mote.Color
---@return mote.Action
function api.color(value) return paint { color = value } end

local log = define("log", { text = { check = check.text } }, function(options, _, event)
  local flat, deep =
    "%s: t=%.9g id=%d x=%.9g y=%.9g vx=%.9g vy=%.9g",
    "%s: t=%.9g id=%d x=%.9g y=%.9g z=%.9g vx=%.9g vy=%.9g vz=%.9g"
  local function run(_, hit)
    local text = options.text or event.checked.name
    if world.dimensions() == 2 then
      print(flat:format(text, hit.t, hit.id, hit.x, hit.y, hit.vx, hit.vy))
    else
      print(deep:format(text, hit.t, hit.id, hit.x, hit.y, hit.z, hit.vx, hit.vy, hit.vz))
    end
  end
  return { run = run }
end)

---Prints the hit, after a text or else the event's name.
---@param text? string
---@return mote.Action
function api.log(text) return log { text = text } end

---The keys of these two are checked against the group, when that is known.
local ANY_VALUE = { check = function(value) return value end }

---@param _ State
---@param key any
---@return Option?
local function any_name(_, key) return type(key) == "string" and ANY_VALUE or nil end

---@param name string
---@param value any
---@param group State
---@return fun(p: mote.Particle, t: number): any
local function source_of(name, value, group)
  local label = "action.set: " .. name
  if type(value) == "function" or (type(value) == "string" and name ~= "color") then
    return formula.or_function(
      value,
      label,
      { group = group, role = name == "pinned" and "condition" or "value" }
    )
  end
  if object.state(value) then errors.expected(label, "a fixed value, a formula or a function", value) end
  spawn.check({ [name] = value }, group.own, "action.set")
  return function() return value end
end

local set = define("set", {}, function(options, group)
  local names, sources = fields.assigned(group, options, "action.set"), {}
  for i, name in ipairs(names) do
    sources[i] = source_of(name, options[name], group)
  end
  local function write(p, now)
    local values = {}
    for i, source in ipairs(sources) do
      values[i] = source(p, now)
    end
    for i, name in ipairs(names) do
      p[name] = values[i]
    end
  end
  return { run = function(p) write(p, (core.clock())) end, write = write }
end, any_name)

---Writes fields of the particle. All values are worked out before any is written.
---@param values table<string, any> for each field a value, a formula or a function
---@return mote.Action
function api.set(values) return set(values) end

local SPAWN_OPTIONS = {
  group = { check = registry.check_reference },
  count = { check = check.count, default = 1 },
  inherit = { check = check.number, default = 0 },
}

local offspring = define("spawn", SPAWN_OPTIONS, function(options, group)
  local given = {}
  for key, value in next, options do
    if not SPAWN_OPTIONS[key] then given[key] = value end
  end
  local place = errors.place()
  local count, share = options.count, options.inherit
  ---@type State, Layers, SpawnAction
  local target, defaults, resolved
  local function resolve()
    local found = options.group and registry.check(options.group, "action.spawn: group") or group
    local spec = spawn.resolve(
      spawn.overlay(found.defaults, spawn.check(given, found.own, "action.spawn"), found.own),
      "action.spawn"
    )
    target, defaults = found, found.defaults
    resolved = { group = found.index, count = count, inherit = share, spec = spec }
  end
  local function is_resolved() return target and target.defaults == defaults end
  -- A group that is given by name may be made later.
  if type(options.group) ~= "string" or registry.by_name[options.group] then resolve() end
  return {
    run = function(p, hit)
      if not is_resolved() then errors.blame(place, resolve) end
      local vx, vy, vz = share * hit.vx, share * hit.vy, share * hit.vz
      core.spawn(target.index, count, resolved.spec, p, hit.x, hit.y, hit.z, vx, vy, vz)
    end,
    spawn = function() return is_resolved() and not resolved.spec.init and resolved or nil end,
  }
end, any_name)

---@class mote.Offspring: mote.Spawn
---@field group? mote.Group|string the event's own by default
---@field count? integer 1
---@field inherit? number the share of the hit's velocity that they get; 0

---Adds particles. Their positions are relative to the hit, and `init` gets the particle as parent.
---@param options mote.Offspring
---@return mote.Action
function api.spawn(options) return offspring(options) end

---@param value any
---@param label string
---@return State|function
function action.check(value, label)
  if type(value) == "function" then
    local _, wrapped = debug.getupvalue(value, 1)
    for name, constructor in next, api do
      if wrapped == constructor then
        errors.raise("%s: write mote.action.%s(…), with parentheses", label, name)
      end
    end
    return value
  end
  local state = object.state(value, "action")
  return state or errors.expected(label, "a function or one of mote.action", value) --[[@as State]]
end

---@param actions BoundAction[]
---@param group State
---@return fun(): ActionPlan?
local function planner(actions, group)
  local plan, writers, spawners = { kills = false, spawns = {} }, {}, {}
  for _, each in ipairs(actions) do
    if not (each.kills or each.write or each.spawn) then
      return function() return nil end
    end
    plan.kills = plan.kills or each.kills == true
    writers[#writers + 1], spawners[#spawners + 1] = each.write, each.spawn
  end
  local function write_all(p, t)
    for _, write in ipairs(writers) do
      write(p, t)
    end
  end
  plan.writes = writers[1] and rule.of(group, write_all, "update").core
  return function()
    for i, spawner in ipairs(spawners) do
      plan.spawns[i] = spawner()
      if not plan.spawns[i] then return nil end
    end
    return plan
  end
end

---An event's actions, for the particles of one group.
---@param event State
---@param group State
---@return fun(p: mote.Particle, hit: mote.Hit): boolean run gives whether the particle is to die
---@return fun(): ActionPlan? plan
function action.bind_all(event, group)
  ---@type BoundAction[]
  local actions = {}
  for i, each in ipairs(event.checked.actions) do
    actions[i] = type(each) == "function" and { run = each }
      or errors.blame(each.place, each.kind.bind, each.checked, group, event)
  end
  local function run(p, hit)
    local kills = false
    for _, each in ipairs(actions) do
      if not p.alive then break end
      each.run(p, hit)
      kills = each.kills or kills
    end
    return kills
  end
  return run, planner(actions, group)
end

return action
