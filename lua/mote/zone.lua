-- Zones: regions from which positions and velocities are drawn evenly.
local check = require "mote.check"
local errors = require "mote.errors"
local object = require "mote.object"
local random = require "mote.random"
local world = require "mote.world"

local zone = {}

---@class mote.Zone

---A vector whose parts may be random, or a zone.
---@alias mote.Vector mote.Number[]|mote.Zone

---@class mote.zone
local api = {}
zone.api = api

---@param value any
---@param label string
---@return number[] radii inner and outer
local function radii(value, label)
  if type(value) ~= "table" then return { 0, check.not_negative(value, label) } end
  if check.list_length(value) ~= 2 then errors.expected(label, "a number or {inner, outer}", value) end
  local range = check.list_of(check.not_negative)(value, label)
  if range[1] > range[2] then errors.raise("%s: the inner radius is above the outer", label) end
  return range
end

---@param shape string
---@param options table<string, Option>
---@param validate? fun(state: State)
---@return fun(options: table): mote.Zone
local function define(shape, options, validate)
  return object.constructor(object.kind {
    name = "zone." .. shape,
    family = "zone",
    options = options,
    validate = validate,
  })
end

local box = define("box", {
  min = { check = check.vector, required = true },
  max = { check = check.vector, required = true },
}, function(state) check.corners(state.checked, "zone.box") end)

---A rectangle, or in 3D a box.
---@param options { min: number[], max: number[] }
---@return mote.Zone
function api.box(options) return box(options) end

local sector = define("sector", {
  center = { check = check.vector, default = { 0, 0 } },
  radius = { check = radii, required = true },
  direction = { check = check.number, default = 0 },
  spread = { check = check.range(0, math.pi, "a half angle from 0 to pi"), default = math.pi },
})

---A slice of a disc, or of a ring if `radius` is `{inner, outer}`. It reaches `spread` radians to
---either side of `direction`.
---@param options { center?: number[], radius: number|number[], direction?: number, spread?: number }
---@return mote.Zone
function api.sector(options) return sector(options) end

local random_vector = check.vector_of(random.number)

---Checks a position or a velocity, and gives it as the engine takes it.
---@param value any
---@param label string
---@return table
function zone.vector(value, label)
  local state = object.state(value, "zone")
  if not state then
    local vector = random_vector(value, label)
    world.check_fits(vector, label)
    return vector
  end
  object.recheck(state)
  world.check_object_fits(state)
  local described = { zone = state.kind.name:match "%.(.*)" }
  for key, option in next, state.checked do
    described[key] = option
  end
  if described.radius then
    described.inner, described.outer = table.unpack(described.radius)
  end
  return described
end

return zone
