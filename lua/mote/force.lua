-- Built-in forces. Each is a plain function of its checked options, so it is compiled like a
-- scene's own and sees a changed option at the next step.
local check = require "mote.check"
local errors = require "mote.errors"
local object = require "mote.object"
local rule = require "mote.rule"
local world = require "mote.world"

local force = {}

---@class mote.Force
---@field enabled boolean
---@field [string] any

---@alias mote.ForceFunction fun(p: mote.Particle, t: number): number?, number?, number?

---@class mote.force
local api = {}
force.api = api

---@param name string
---@param options table<string, Option>
---@param law fun(options: table, p: mote.Particle, t: number): number, number, number
---@return fun(options: table): mote.Force
local function define(name, options, law)
  options.enabled = { check = check.boolean, default = true }
  local kind = object.kind { name = name, family = "force", options = options }
  return function(given)
    local state = object.new(kind, given)
    local checked = state.checked
    state.law = function(p, t) return law(checked, p, t) end
    state.is_acceleration = name:find "^accel" ~= nil
    return state.proxy
  end
end

local drag = define("force.drag", {
  linear = { check = check.not_negative, default = 0 },
  quadratic = { check = check.not_negative, default = 0 },
  wind = { check = check.vector },
}, function(options, p)
  local ux, uy, uz, wind = p.vx, p.vy, p.vz, options.wind
  if wind then
    ux, uy, uz = ux - wind[1], uy - wind[2], uz - wind[3]
  end
  local brake = options.linear
  if options.quadratic ~= 0 then
    brake = brake + options.quadratic * math.sqrt(ux * ux + uy * uy + uz * uz)
  end
  return -brake * ux, -brake * uy, -brake * uz
end)

---Air resistance: -(linear + quadratic·|u|)·u, where u is the velocity minus the wind.
---@param options { linear?: number, quadratic?: number, wind?: number[], enabled?: boolean }
---@return mote.Force
function api.drag(options) return drag(options) end

---@param value any
---@param label string
---@return State|function
function force.check(value, label)
  if type(value) == "function" then return value end
  return object.state(value, "force") or errors.expected(label, "a function or a force", value) --[[@as State]]
end

---Readies a group's forces for the engine.
---@param group State
---@return table[]
function force.configure_all(group)
  local list = {}
  for _, each in ipairs(group.checked.forces) do
    if type(each) == "function" then
      list[#list + 1] = { rule = rule.activate(group, each, "force") }
    elseif each.checked.enabled and (each.kind.configure or each.configure) then
      list[#list + 1] = errors.blame(each.place, each.kind.configure or each.configure, each, group)
    elseif each.checked.enabled then
      world.check_object_fits(each)
      local law = rule.activate(group, each.law, "force", each.origin)
      list[#list + 1] = { rule = law, is_acceleration = each.is_acceleration }
    end
  end
  return list
end

return force
