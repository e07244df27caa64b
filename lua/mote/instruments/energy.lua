-- mote.energy: the kinetic and potential energy of the whole scene.
local core = require "mote.core"
local formula = require "mote.formula"
local object = require "mote.support.object"
local registry = require "mote.groups.registry"
local rule = require "mote.scene.rule"
local timed = require "mote.scene.timed"
local world = require "mote.scene.world"

local energy = {}

local at, vector_at = timed.at, timed.vector_at
local atan, ceil, exp, log, sqrt = math.atan, math.ceil, math.exp, math.log, math.sqrt

---@alias Share fun(options: table, p: mote.Particle, t: number): number one particle's energy

---The function for each table of options and each share is kept, and with it its kernel.
---@type table<table, table<Share, function>>
local made = setmetatable({}, { __mode = "k" })

---@param group State
---@param share Share
---@param options table
---@param place string
---@return number
local function sum(group, share, options, place)
  local functions = made[options] or {}
  made[options] = functions
  functions[share] = functions[share] or function(p, t) return share(options, p, t) end
  return (core.reduce(group.index, rule.of(group, functions[share], "value", place).core))
end

---@type Share
local function translation(_, p)
  return p.pinned and 0 or p.mass * (p.vx * p.vx + p.vy * p.vy + p.vz * p.vz) / 2
end

---@type Share
local function turning(_, p) return p.mass * (p.size * p.spin) ^ 2 / 2 end

---@type Share
local function tumbling(_, p) return p.mass * p.size ^ 2 * (p.spin_x ^ 2 + p.spin_y ^ 2) / 2 end

---Minus the work that a uniform field does from the origin on.
---@param field Timed[]
---@param p mote.Particle
---@param t number
---@param is_unwrapped? boolean
---@return number
local function height(field, p, t, is_unwrapped)
  local x, y, z = vector_at(field, t)
  if is_unwrapped then return -(x * p.xu + y * p.yu + z * p.zu) end
  return -(x * p.x + y * p.y + z * p.z)
end

---@param point Timed[]
---@param p mote.Particle
---@param t number
---@return number
local function distance(point, p, t)
  local x, y, z = vector_at(point, t)
  return sqrt((p.x - x) ^ 2 + (p.y - y) ^ 2 + (p.z - z) ^ 2)
end

local GAUSS_NODES = { -0.8611363115940526, -0.3399810435848563, 0.3399810435848563, 0.8611363115940526 }
local GAUSS_WEIGHTS = { 0.3478548451374538, 0.6521451548625461, 0.6521451548625461, 0.3478548451374538 }
local PANELS_PER_UNIT = 8

---∫ cosh^q from 0 to u, by Gauss and Legendre's rule.
---@param q number
---@param u number
---@return number
local function integral_of_cosh(q, u)
  local panels, total = ceil(u * PANELS_PER_UNIT), 0.0
  for panel = 1, panels do
    for i, node in ipairs(GAUSS_NODES) do
      local e = exp((panel - 0.5 + node / 2) * u / panels)
      total = total + GAUSS_WEIGHTS[i] * ((e + 1 / e) / 2) ^ q * u / panels / 2
    end
  end
  return total
end

---Beyond this u, cosh u is e^u / 2 to the last bit.
local FAR = 18

---∫ dr / (r² + s²)^(power/2), which is 0 at infinity if it converges there. With r = s sinh u it
---is an integral of a power of cosh.
---@param r number
---@param s number
---@param power number
---@return number
local function radial_integral(r, s, power)
  local q = 1 - power
  if power == 1 then return log((r + sqrt(r * r + s * s)) / 2) end
  if s == 0 then return r ^ q / q end
  if power == 2 then return -atan(s, r) / s end
  local whole = q < 0 and integral_of_cosh(q, FAR) - (exp(FAR) / 2) ^ q / q or 0
  return s ^ q * (integral_of_cosh(q, log((r + sqrt(r * r + s * s)) / s)) - whole)
end

---@type table<string, Share>
local SHARES = {
  ["force.spring"] = function(options, p, t)
    return at(options.stiffness, t) * (distance(options.anchor, p, t) - at(options.length, t)) ^ 2 / 2
  end,
  ["accel.radial"] = function(options, p, t)
    local r = distance(options.center, p, t)
    return p.mass
      * at(options.strength, t)
      * radial_integral(r, at(options.softening, t), at(options.power, t))
  end,
}

---@type Share
local function in_uniform_field(field, p, t)
  return (field.charge and field.charge(p, t) or p.mass) * height(field, p, t, field.is_unwrapped)
end

---@param group State
---@param owner State which keeps the table that the kernel reads
---@param vector Timed[]
---@param charge? function in the place of the mass
---@return number
local function sum_in_uniform_field(group, owner, vector, charge)
  group.uniform_fields = group.uniform_fields or setmetatable({}, { __mode = "k" })
  local field = table.move(vector, 1, 3, 1, group.uniform_fields[owner] or {})
  group.uniform_fields[owner] = field
  field.charge, field.is_unwrapped = charge, group.unwraps and not group.own.xu
  return sum(group, in_uniform_field, field, owner.origin)
end

---An option of a force between particles, now.
---@param force State
---@param key string
---@return number?
local function setting(force, key)
  local value = force.checked[key]
  return value and at(timed.number(value, force.kind.name .. ": " .. key), (core.clock()))
end

---@param force State
---@param group State
---@return State
local function source_of(force, group)
  local with = force.checked.with
  return with and registry.check(with, force.kind.name .. ": with") or group
end

---@type table<string, fun(force: State, group: State): number?>
local TOTALS = {
  ["accel.uniform"] = function(force, group) return sum_in_uniform_field(group, force, force.checked) end,
  ["force.lorentz"] = function(force, group)
    local charge = formula.compile(force.checked.charge, "force.lorentz: charge", { group = group })
    return force.checked.electric and sum_in_uniform_field(group, force, force.checked.electric, charge)
  end,
  ["force.links"] = function(force, group)
    if force.checked.rigid then return nil end
    return setting(force, "stiffness") / 2 * core.link_energy(group.index, setting(force, "length"))
  end,
  ["force.mutual_gravity"] = function(force, group)
    local theta = group.checked.integrator == "adaptive" and 0 or setting(force, "theta") or 0
    local source, softening = source_of(force, group), setting(force, "softening") or 0
    return -setting(force, "G") * core.gravity_energy(group.index, source.index, softening, theta)
  end,
}

---@param group State
---@return State[]
local function acting_forces(group)
  local list = {}
  for _, each in ipairs(group.checked.motion ~= "kinematic" and group.checked.forces or {}) do
    if type(each) == "table" and each.kind and each.checked.enabled then list[#list + 1] = each end
  end
  return list
end

---Two groups that feel each other share the energy of their pairs.
---@param force State
---@param group State
---@return boolean
local function is_answered(force, group)
  local source = source_of(force, group)
  for _, other in ipairs(source ~= group and acting_forces(source) or {}) do
    if other.kind == force.kind and source_of(other, source) == group then return true end
  end
  return false
end

---@param group State
---@return number
local function potential_of(group)
  local gravity = group.config.gravity
  local total = gravity and sum_in_uniform_field(group, group, gravity) or 0
  for _, force in ipairs(acting_forces(group)) do
    local share, of_group = SHARES[force.kind.name], TOTALS[force.kind.name] or force.kind.energy
    local part = share and sum(group, share, force.values, force.origin)
      or of_group and of_group(force, group)
    total = total + (part and part / (is_answered(force, group) and 2 or 1) or 0)
  end
  return total
end

---@param group State
---@return number
local function kinetic_of(group)
  local total, inertia = sum(group, translation, group, group.origin), group.checked.inertia
  if inertia and not group.own.inertia then
    local aside = world.dimensions() == 3 and sum(group, tumbling, group, group.origin) or 0
    total = total + inertia * (sum(group, turning, group, group.origin) + aside)
  end
  return total
end

---The energy of all that forces move. The potential energy is that of gravity, uniform and radial
---fields, springs, links, mutual gravity and potentials; other forces have none.
---@return number total
---@return number kinetic with that of turning
---@return number potential
function energy.total()
  object.sync()
  local kinetic, potential = 0.0, 0.0
  for _, group in ipairs(registry.all) do
    if core.count(group.index) > 0 and group.checked.motion ~= "kinematic" then
      kinetic = kinetic + (group.checked.motion == "dynamic" and kinetic_of(group) or 0)
      potential = potential + potential_of(group)
    end
  end
  return kinetic + potential, kinetic, potential
end

return energy
