-- Rods, ropes and equations.
local check = require "mote.support.check"
local core = require "mote.core"
local errors = require "mote.support.errors"
local formula = require "mote.formula"
local object = require "mote.support.object"
local roster = require "mote.constraints.roster"
local rule = require "mote.scene.rule"
local timed = require "mote.scene.timed"
local world = require "mote.scene.world"

local constraints = {}

---@class mote.constraint
local api = {}
constraints.api = api

---@class mote.ConstraintOptions
---@field name? string its key in `mote.constraints`
---@field enabled? boolean
---@field visible? boolean

---@class mote.RodOptions: mote.ConstraintOptions
---@field from mote.Particle|mote.Timed[] a particle or a point
---@field to mote.Particle|mote.Timed[]
---@field length? mote.Timed the distance now by default

---@class mote.RopeOptions: mote.RodOptions
---@field over? number[][] the pulleys, from `from` on

---@class mote.EquationOptions: mote.ConstraintOptions
---@field particles mote.Particle[]
---@field zero string|fun(...): number of the particles and then t; a formula if there is one particle

---@class mote.Rod: mote.RodOptions
---@field tension number read-only; negative when it pushes

---@class mote.Rope: mote.RopeOptions
---@field tension number read-only

---@class mote.Equation: mote.EquationOptions
---@field force number read-only: the size of its force on the first particle

local MOST_PARTICLES = 8

---@param value any
---@return boolean
local function is_particle(value) return getmetatable(value) == "particle" end

---@param value any
---@param label string
---@return mote.Particle
local function check_particle(value, label)
  if not is_particle(value) then errors.expected(label, "a particle", value) end
  return value
end

---@param value any
---@param label string
---@return mote.Particle|Timed[]
local function check_end(value, label)
  if is_particle(value) then return value end
  if not check.is_plain(value) then errors.expected(label, "a particle or a point like {0, 0}", value) end
  return timed.point(value, label)
end

---For each function, the engine's rule for each list of groups, so that it keeps its kernel.
---@type table<function, table<string, userdata>>
local rules = setmetatable({}, { __mode = "k" })

---@param groups integer[]
---@param fn function
---@param of_time? boolean it takes no particle
---@return userdata
local function differentiated(groups, fn, of_time)
  local known, key = rules[fn] or {}, table.concat(groups, " ")
  rules[fn] = known
  known[key] = known[key] or rule.equation(groups, of_time and function(_, t) return fn(t) end or fn)
  return known[key]
end

---@param value Timed?
---@param group integer
---@return number|userdata?
local function for_engine(value, group)
  return type(value) == "function" and differentiated({ group }, value, true) or value --[[@as number?]]
end

---@param particles mote.Particle[]
---@return integer[]
local function groups_of(particles)
  local groups = {}
  for i, p in ipairs(particles) do
    groups[i] = assert(object.state(p.group)).index
  end
  return groups
end

---@param point mote.Particle|Timed[]
---@return number[]
local function position_of(point)
  if is_particle(point) then return { point.x, point.y, point.z } end
  return {
    timed.vector_at(point --[[@as Timed[] ]], (core.clock())),
  }
end

---@param options table
---@return number
local function present_length(options)
  local corners, length = { position_of(options.from), table.unpack(options.over or {}) }, 0
  corners[#corners + 1] = position_of(options.to)
  if #corners == 2 then
    local from_particle = is_particle(options.from)
    return core.distance_to(
      from_particle and options.from or options.to,
      table.unpack(corners[from_particle and 2 or 1])
    )
  end
  for i = 2, #corners do
    local a, b = corners[i - 1], corners[i]
    local x, y, z = b[1] - a[1], b[2] - a[2], b[3] - a[3]
    length = length + math.sqrt(x * x + y * y + z * z)
  end
  return length
end

---@param state State
local function validate_ends(state)
  local options, name = state.checked, state.kind.name
  state.particles = {}
  for _, key in ipairs { "from", "to" } do
    if is_particle(options[key]) then
      table.insert(state.particles, options[key])
    else
      world.check_fits(options[key], name .. ": " .. key)
    end
  end
  for i, pulley in ipairs(options.over or {}) do
    world.check_fits(pulley, ("%s: over[%d]"):format(name, i))
  end
  if not state.particles[1] then errors.raise("%s: from or to must be a particle", name) end
  if options.from == options.to and not (options.over or {})[1] then
    errors.raise("%s: from and to are the same particle", name)
  end
  if not options.length and roster.is_alive(state) then
    local length = present_length(options)
    if length < check.SMALLEST then
      errors.raise("%s: its ends are at one place, so it needs a length", name)
    end
    state.given.length, options.length = length, length
  end
end

---@param state State
local function validate_equation(state)
  local options, seen = state.checked, {}
  state.particles = options.particles
  if #options.particles == 0 or #options.particles > MOST_PARTICLES then
    errors.raise(
      "constraint.equation: particles must list 1 to %d, got %d",
      MOST_PARTICLES,
      #options.particles
    )
  end
  for _, p in ipairs(options.particles) do
    if seen[p] then errors.raise("constraint.equation: particles lists %s twice", p) end
    seen[p] = true
  end
  if type(options.zero) == "string" and options.particles[2] then
    errors.raise "constraint.equation: zero must be a function(a, b, …, t) for more than one particle"
  end
  if type(options.zero) == "string" and options.zero:gsub("%b()", ""):find "[=<>]" then
    errors.raise 'constraint.equation: zero is what must stay 0, not a comparison; for y = x^2 write "y - x^2"'
  end
end

---@param state State
---@param config table
local function describe_ends(state, config)
  local options, group = state.checked, groups_of(state.particles)[1]
  config.ends, config.over = { options.from, options.to }, options.over
  config.length = for_engine(options.length, group)
  for i, point in ipairs(config.ends) do
    if not is_particle(point) then
      config.ends[i] =
        { for_engine(point[1], group), for_engine(point[2], group), for_engine(point[3], group) }
    end
  end
end

---@param state State
---@param config table
local function describe_equation(state, config)
  local options = state.checked
  local context = { group = object.state(options.particles[1].group) }
  local zero = formula.or_function(options.zero, "constraint.equation: zero", context)
  config.ends, config.zero = options.particles, differentiated(groups_of(options.particles), zero)
  -- While the scene loads, what the function reads may be yet to come.
  if roster.is_loaded and not core.is_busy() then core.why_interpreted(config.zero) end
end

---@param name "rod"|"rope"|"equation"
---@param options table<string, Option>
---@return fun(options: table): any
local function define(name, options)
  local is_equation = name == "equation"
  options.name = { check = check.name }
  options.enabled = { check = check.boolean, default = true }
  options.visible = { check = check.boolean, default = true, is_cosmetic = true }
  local kind = object.kind {
    name = "constraint." .. name,
    family = "constraint",
    options = options,
    validate = is_equation and validate_equation or validate_ends,
    getters = { [is_equation and "force" or "tension"] = function(state) return core.tension(state.core) end },
    apply = function(state)
      local config = { kind = name, place = state.origin, visible = state.checked.visible }
      state.has_ended = not roster.is_alive(state)
      if not state.has_ended then
        config.enabled = state.checked.enabled;
        (is_equation and describe_equation or describe_ends)(state, config)
      end
      state.core = core.configure_constraint(state.core, config)
      roster.rename(state)
    end,
  }
  roster.kinds[kind.name] = kind
  return function(given)
    local state = object.new(kind, given)
    for _, p in ipairs(state.particles) do
      if not p.alive then errors.raise("%s: %s cannot be joined", kind.name, p) end
    end
    roster.add(state)
    return state.proxy
  end
end

local END, LENGTH = { check = check_end, required = true }, { check = timed.positive }

local rod = define("rod", { from = END, to = END, length = LENGTH })

---Keeps two particles, or a particle and a point, at one distance.
---@param options mote.RodOptions
---@return mote.Rod
function api.rod(options) return rod(options) end

local rope =
  define("rope", { from = END, to = END, length = LENGTH, over = { check = check.list_of(check.vector) } })

---Keeps its ends at most `length` apart, by way of the pulleys in `over`. It comes taut without a bounce.
---@param options mote.RopeOptions
---@return mote.Rope
function api.rope(options) return rope(options) end

local equation = define("equation", {
  particles = { check = check.list_of(check_particle), required = true },
  zero = { check = formula.check, required = true },
})

---Keeps a function of the particles' positions and the time at 0. Mote differentiates it, so it must compile.
---@param options mote.EquationOptions
---@return mote.Equation
function api.equation(options) return equation(options) end

---The engine's constraint for a group's rigid links.
---@param force State
---@param group State
---@return userdata
function constraints.rigid_links(force, group)
  local length = force.checked.length and timed.positive(force.given.length, "force.links: length")
  local config = { kind = "links", place = force.origin, length = for_engine(length, group.index) }
  return core.configure_constraint(nil, config)
end

return constraints
