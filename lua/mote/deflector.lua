-- Built-in deflectors: walls that particles bounce off, at the exact instant of impact.
local check = require "mote.check"
local core = require "mote.core"
local errors = require "mote.errors"
local location = require "mote.location"
local object = require "mote.object"
local rule = require "mote.rule"
local world = require "mote.world"

local deflector = {}

---@class mote.Wall
---@field bounce? number the share of the normal speed that an impact gives back; 1
---@field friction? number Coulomb's coefficient; 0
---@field velocity? number[] moves it, and enters the bounce; its place then reads where it is now
---@field visible? boolean its outline is drawn; true
---@field enabled? boolean
---@field impulse? number the total normal impulse that it has taken; read-only

---@alias mote.DeflectorFunction fun(p: mote.Particle, t: number): ...

---@class mote.deflector
local api = {}
deflector.api = api

---@param name string
---@param shape string
---@param options table<string, Option>
---@param validate? fun(state: State)
---@return fun(options: table): any
local function define(name, shape, options, validate)
  options.bounce = { check = check.not_negative, default = 1 }
  options.friction = { check = check.not_negative, default = 0 }
  options.velocity = { check = check.vector, default = { 0, 0 } }
  options.visible = { check = check.boolean, default = true }
  options.enabled = { check = check.boolean, default = true }
  local getters = location.track(options)
  function getters.impulse(state) return core.wall_impulse(state.core) end
  return object.constructor(object.kind {
    name = "deflector." .. name,
    family = "wall",
    options = options,
    validate = validate,
    getters = getters,
    apply = function(state)
      state.core = state.core or core.new_wall()
      core.configure_wall(state.core, shape, location.settle(state))
    end,
  })
end

---@class mote.Plane: mote.Wall
---@field point? number[] any point on it; the origin
---@field normal number[] points away from the solid side; of any length

---@param name string
---@return fun(options: table): mote.Plane
local function define_plane(name)
  return define(name, "plane", {
    point = { check = check.vector, default = { 0, 0 } },
    normal = { check = check.direction, required = true },
  })
end

local line, plane = define_plane "line", define_plane "plane"

---An endless straight wall. All that lies behind its normal is solid.
---@param options mote.Plane
---@return mote.Plane
function api.line(options) return line(options) end

---The same as `line`, by its name in 3D.
---@param options mote.Plane
---@return mote.Plane
function api.plane(options) return plane(options) end

---@class mote.Box: mote.Wall
---@field min number[]
---@field max number[]
---@field keep? "inside"|"outside" where it keeps particles; "inside"

local box = define("box", "box", {
  min = { check = check.vector, required = true },
  max = { check = check.vector, required = true },
  keep = { check = check.one_of("inside", "outside"), default = "inside" },
}, function(state) check.corners(state.checked, "deflector.box") end)

---A box that keeps particles inside it, or outside.
---@param options mote.Box
---@return mote.Box
function api.box(options) return box(options) end

---@class mote.Ball: mote.Wall
---@field center? number[] the origin
---@field radius number
---@field keep? "inside"|"outside"|"on" where it keeps particles; "outside"

---@param name string
---@return fun(options: table): mote.Ball
local function define_ball(name)
  return define(name, "ball", {
    center = { check = check.vector, default = { 0, 0 } },
    radius = { check = check.positive, required = true },
    keep = { check = check.one_of("inside", "outside", "on"), default = "outside" },
  })
end

local circle, sphere = define_ball "circle", define_ball "sphere"

---A round wall that keeps particles outside it or inside. With `keep = "on"` it holds their
---centres on it, like the rod of a pendulum.
---@param options mote.Ball
---@return mote.Ball
function api.circle(options) return circle(options) end

---The same as `circle`, by its name in 3D.
---@param options mote.Ball
---@return mote.Ball
function api.sphere(options) return sphere(options) end

---@class mote.Polyline: mote.Wall
---@field points number[][]
---@field closed? boolean the last point is joined to the first; false

local vectors = check.list_of(check.vector)

---@param value any
---@param label string
---@return number[][]
local function corners(value, label)
  local points, has_length = vectors(value, label), false
  for i, point in ipairs(points) do
    if point[3] ~= 0 then errors.raise("%s[%d] has a z, but a polyline is 2D", label, i) end
    has_length = has_length or point[1] ~= points[1][1] or point[2] ~= points[1][2]
  end
  if not has_length then errors.raise("%s needs at least two different points", label) end
  return points
end

local polyline = define("polyline", "polyline", {
  points = { check = corners, required = true },
  closed = { check = check.boolean, default = false },
})

---Thin walls from point to point, solid from both sides. It is for 2D scenes.
---@param options mote.Polyline
---@return mote.Polyline
function api.polyline(options) return polyline(options) end

---@class mote.Wrap: mote.Wall
---@field min number[]
---@field max number[]

local wrap = define("wrap", "wrap", {
  min = { check = check.vector, required = true },
  max = { check = check.vector, required = true },
}, function(state) check.corners(state.checked, "deflector.wrap") end)

---A periodic box: what leaves at one side comes in at the other. An axis on which `min` equals
---`max` is left open.
---@param options mote.Wrap
---@return mote.Wrap
function api.wrap(options) return wrap(options) end

---@param value any
---@param label string
---@return State|function
function deflector.check(value, label)
  if type(value) == "function" then return value end
  return object.state(value, "wall") or errors.expected(label, "a function or a deflector", value) --[[@as State]]
end

---Readies a group's deflectors for the engine.
---@param group State
---@return userdata[] walls
---@return userdata[] rules
function deflector.configure_all(group)
  local walls, rules = {}, {}
  for _, each in ipairs(group.checked.deflectors) do
    if type(each) == "function" then
      rules[#rules + 1] = rule.activate(group, each, "deflector")
    elseif each.checked.enabled then
      world.check_object_fits(each)
      if each.checked.points and world.dimensions() == 3 then
        errors.blame(each.place, errors.raise, "deflector.polyline: is for 2D scenes, and this one is 3D")
      end
      walls[#walls + 1] = each.core
    end
  end
  return walls, rules
end

return deflector
