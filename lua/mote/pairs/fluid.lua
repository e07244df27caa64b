-- mote.force.fluid: weakly compressible smoothed particle hydrodynamics (SPH).
--
-- A fresh sum counts each particle's neighbours, which gives its volume V and so its pressure p. A
-- vector law then pushes with (p·V² of a + p·V² of b) times the kernel's slope. That is the gradient
-- of the energy of compression, and it holds for particles of different masses.
local check = require "mote.support.check"
local core = require "mote.core"
local errors = require "mote.support.errors"
local formula = require "mote.formula"
local object = require "mote.support.object"
local rule = require "mote.scene.rule"
local timed = require "mote.scene.timed"
local world = require "mote.scene.world"

---@class mote.force
local api = require("mote.forces.force").api

local at, exp, max, min = timed.at, math.exp, math.max, math.min

---The kernel's range, in spacings: a smoothing length of 1.5. At 1.3, a vortex loses its energy up to twice as fast.
local SUPPORT = 3
---How far a wall is felt, in spacings.
local WALL_RANGE = SUPPORT - 0.5
---The default viscosity, in sound speeds times spacings. It calms the particles' jostling.
local CALMING = 0.01
---The longest sound step, in the times that sound takes to cross a spacing.
local COURANT = 1.2
---A wall's push is the energy's gradient, but for this share of a smooth one. With none, the first layer
---clings, and a falling surface hangs at the wall. With twice as much, a liquid never comes to rest.
local SMOOTHING = 0.3
---Hidden: the sum of the exponents of the walls near a particle.
local WALLS_FIELD = "@fluid walls"

---Wendland's C² kernel, unscaled, at q ranges.
---@param q number
---@return number
local function kernel(q)
  local u = (1 - q) * (1 - q)
  return u * u * (1 + 4 * q)
end

---Minus its derivative, over q.
---@param q number
---@return number
local function steepness(q) return 20 * (1 - q) * (1 - q) * (1 - q) end

---The kernel's sum over the layers of a square or cubic lattice from `first` on, and how fast that
---falls as the particle and its mirror image part.
---@param dimensions integer
---@param first integer
---@return number sum
---@return number slope
local function over_layers(dimensions, first)
  local sum, slope, depth = 0, 0, dimensions == 3 and 2 or 0
  for x = -2, 2 do
    for y = first, 2 do
      for z = -depth, depth do
        local q = min(math.sqrt(x * x + y * y + z * z) / SUPPORT, 1)
        sum, slope = sum + kernel(q), slope + 2 * steepness(q) * y / SUPPORT ^ 2
      end
    end
  end
  return sum, slope
end

---A wall stands for the liquid's mirror image. It hides the share 1 - exp(-e) of a particle's kernel;
---exponents add, so in a corner no part is hidden twice. The exponent and its slope are exact for the
---two layers of a lattice that starts half a spacing from the wall, which so is at rest under any pressure.
---Between the layers it is a line and a power, and beyond them a power that ends at WALL_RANGE.
---@class WallCurve
---@field value number at the second layer
---@field slope number there
---@field rest number what the power adds at the first layer
---@field inner number the powers
---@field outer number
---@field smooth number the one power that has the slopes of both layers

---@param dimensions integer
---@param full number
---@return WallCurve
local function fit_wall(dimensions, full)
  local function layer(number)
    local sum, slope = over_layers(dimensions, number)
    return -math.log(1 - sum / full), slope / (full - sum)
  end
  local first, first_slope = layer(1)
  local value, slope = layer(2)
  local rest = first - value - slope
  return {
    value = value,
    slope = slope,
    rest = rest,
    smooth = math.log(first_slope / slope, 2),
    inner = (first_slope - slope) / rest,
    outer = slope / value,
  }
end

---@param curve WallCurve
---@param r number in spacings
---@return number exponent
---@return number slope by which it falls with r
local function walled(curve, r)
  local within = 1.5 - r
  if within < 0 then
    local left = max(WALL_RANGE - r, 0)
    local power = left ^ (curve.outer - 1)
    return curve.value * power * left, curve.slope * power
  end
  local power = curve.rest * within ^ (curve.inner - 1)
  return curve.value + (curve.slope + power) * within, curve.slope + curve.inner * power
end

---The factor of the viscous term, by which layers of a lattice that slide over each other have the
---viscosity asked for. In a continuum it would be dimensions + 2.
---@param dimensions integer
---@param full number
---@return number
local function shear_factor(dimensions, full)
  local sum, layers = 0, dimensions == 3 and 2 or 0
  for x = -SUPPORT, SUPPORT, 0.25 do
    for y = 1, 2 do
      for z = -layers, layers do
        local squared = x * x + y * y + z * z
        sum = sum + 2 * 0.25 * x * x * y * y / squared * steepness(min(math.sqrt(squared) / SUPPORT, 1))
      end
    end
  end
  return SUPPORT ^ 2 * full / sum
end

---The functions of one fluid. They read its numbers from `c`, so those can change under them.
---@param c table
---@return table<string, function>
local function make_rules(c)
  local mote, rules = require "mote", {}

  ---A pair function has no time of its own, so a formula is taken as the step starts.
  local function now(value) return type(value) == "function" and value(mote.time) or value end
  local function viscosity_now()
    return c.viscosity and now(c.viscosity) or CALMING * c.spacing * now(c.sound_speed)
  end

  -- Until its own rule has run, `density` holds the sum over particles.
  function rules.neighbors(_, _, r) return kernel(r * c.per_range) end
  function rules.walls(_, _, r) return (walled(c.wall, r / c.spacing)) end
  -- At a free surface the sum falls short, and the liquid is taken to be at rest: it bears no tension.
  function rules.density(p)
    return p.mass / c.volume * max((1 + p.density) / c.full + 1 - exp(-p[WALLS_FIELD]), 1)
  end
  function rules.pressure(p, t) return at(c.sound_speed, t) ^ 2 * (p.density - p.mass / c.volume) end

  -- The viscosity is Monaghan's, which keeps angular momentum. Pairs that close in fast get more, as
  -- von Neumann and Richtmyer's shocks do.
  function rules.between(a, b, r, dx, dy, dz)
    local per_both = 1 / (a.density * b.density)
    local own, other = a.mass * b.density * per_both, b.mass * a.density * per_both
    local parting = ((b.vx - a.vx) * dx + (b.vy - a.vy) * dy + (b.vz - a.vz) * dz) / (r * r + c.core)
    local viscosity = c.shear * viscosity_now() + c.spacing * c.spacing * max(-parting, 0)
    local stress = viscosity * parting * (a.density + b.density) * (own * other)
      - (a.pressure * own * own + b.pressure * other * other)
    local pull = stress * steepness(r * c.per_range) * c.slope
    return pull * dx, pull * dy, pull * dz
  end

  function rules.from_wall(a, _, r)
    local volume, _, slope = a.mass / a.density, walled(c.wall, r / c.spacing)
    slope = slope + SMOOTHING * (c.wall.slope * max(WALL_RANGE - r / c.spacing, 0) ^ c.wall.smooth - slope)
    return a.pressure * volume * volume / c.volume * exp(-a[WALLS_FIELD]) * slope / c.spacing
  end

  -- The shear stress of a flow that falls to the wall's speed in a straight line, shared among the layers.
  function rules.wall_drag(a, _, r)
    local layer = max(r / c.spacing, 0.5)
    return a.mass * viscosity_now() / (layer * c.spacing ^ 2) * walled(c.wall, layer) / c.layers
  end
  return rules
end

---@param force State
---@param key string
---@return Timed?
local function setting(force, key)
  local value, checker = force.checked[key], key == "viscosity" and timed.not_negative or timed.positive
  return type(value) == "string" and checker(value, "force.fluid: " .. key) or value
end

---@param force State
local function renew_constants(force)
  local c, spacing, dimensions = force.constants, force.checked.spacing, world.dimensions()
  local full = over_layers(dimensions, -2)
  c.sound_speed, c.viscosity = setting(force, "sound_speed"), setting(force, "viscosity")
  c.spacing, c.volume, c.per_range = spacing + 0.0, spacing ^ dimensions, 1 / (SUPPORT * spacing)
  c.full, c.wall = full, fit_wall(dimensions, full)
  c.layers = walled(c.wall, 0.5) + walled(c.wall, 1.5)
  c.slope, c.shear, c.core =
    c.per_range ^ 2 / (full * c.volume), shear_factor(dimensions, full), (spacing / 100) ^ 2
end

---@param force State
---@param group State
local function check_step(force, group)
  local c, now, dt = force.constants, core.clock(), world.state.checked.dt
  local for_sound = COURANT * c.spacing / at(c.sound_speed, now)
  local for_viscosity = c.viscosity and c.spacing ^ 2 / 5 / at(c.viscosity, now) or math.huge
  if dt > min(for_sound, for_viscosity) and group.checked.integrator ~= "adaptive" then
    local cause = for_sound < for_viscosity and "sound_speed" or "viscosity"
    local text = "dt = %.3g is too long for this fluid's %s, so it will boil; use a dt of at most %.2g, "
      .. "a lower %s or a wider spacing"
    core.warn(force.origin, text:format(dt, cause, 0.95 * min(for_sound, for_viscosity), cause))
  end
end

---@param force State
---@param group State
local function check_radius(force, group)
  local radius, spacing = group.given.radius, force.checked.spacing
  if type(radius) ~= "number" or radius * group.checked.contact_scale <= spacing then return end
  for _, wall in ipairs(group.checked.deflectors) do
    if type(wall) == "table" and wall.kind and wall.kind.name ~= "deflector.wrap" then
      local text = "a radius of %.3g keeps this fluid away from its walls; make it half the spacing, %.3g, "
        .. "or lower contact_scale"
      core.warn(force.origin, text:format(radius, spacing / 2))
      return
    end
  end
end

---@param force State
---@param group State
---@return table[]
local function entries(force, group)
  for _, other in ipairs(group.checked.forces) do
    if type(other) == "table" and other ~= force and other.kind == force.kind and other.checked.enabled then
      errors.raise "force.fluid: a group can have only one; give its particles different masses instead"
    end
  end
  group.fluid_walls = group.fluid_walls or core.add_field(group.index, WALLS_FIELD, 0)
  force.constants = force.constants or {}
  force.rules = force.rules or make_rules(force.constants)
  renew_constants(force)
  check_step(force, group)
  check_radius(force, group)
  local range, reach = SUPPORT * force.checked.spacing, WALL_RANGE * force.checked.spacing
  local function activate(name, role) return rule.activate(group, force.rules[name], role, force.origin) end
  group.fluid_couplings = group.fluid_couplings or {}
  local function couple(kind, law)
    local options = { kind = kind, place = force.origin, range = kind == "law" and range or reach, law = law }
    local made = core.configure_coupling(group.fluid_couplings[kind], group.index, group.index, options)
    group.fluid_couplings[kind] = made
    return { rule = made, is_coupling = true }
  end
  local between = couple("law", activate("between", "pair_vector"))
  ---@type SumsConfig
  between.sums = {
    range = range,
    fresh = true,
    fields = { group.own.density },
    sources = { { group = group.index, rules = { activate("neighbors", "neighbor") } } },
    walls = { field = group.fluid_walls, rule = activate("walls", "pair"), range = reach },
    after = {
      { field = group.own.density, rule = activate("density", "value") },
      { field = group.own.pressure, rule = activate("pressure", "value") },
    },
  }
  local made, slip = { between, couple("walls", activate("from_wall", "pair")) }, force.checked.slip
  if slip == false or (slip == nil and force.checked.viscosity) then
    made[3] = couple("wall_drag", activate("wall_drag", "pair"))
  end
  return made
end

local fluid = object.constructor(object.kind {
  name = "force.fluid",
  family = "force",
  options = {
    spacing = { check = check.positive, required = true },
    sound_speed = { check = formula.or_else(timed.positive), required = true },
    viscosity = { check = formula.or_else(timed.not_negative) },
    slip = { check = check.boolean },
    enabled = { check = check.boolean, default = true },
  },
  fields = { "density", "pressure" },
  radius = function(force) return force.checked.spacing / 2 end,
  entries = entries,
})

---@class mote.Fluid
---@field spacing number between particles at rest; each fills a square or cube of this edge
---@field sound_speed mote.Timed ten times the fastest flow keeps the density within about 1%
---@field viscosity? mote.Timed kinematic; sound_speed · spacing / 100 by default
---@field slip? boolean it slides along walls, and does not stick; so it is unless `viscosity` is given
---@field enabled? boolean

---A liquid, which the group's walls hold up. It fills the fields `density` and `pressure`.
---@param options mote.Fluid
---@return mote.Force
function api.fluid(options) return fluid(options) end

return api
