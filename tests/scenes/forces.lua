-- Built-in forces in 2D, against closed forms.
-- also: --no-compile
local test = require "lib.test"
local accel, force = mote.accel, mote.force
local P = mote.params { k = 4 }
mote.scene { dt = 0.01 }

local function under(each, options)
  options = options or {}
  options.forces = { each }
  return mote.particle(options)
end

local function field(each, count)
  local probes = mote.group { forces = { each } }
  probes:spawn(count, { position = mote.zone.box { min = { -500, -500 }, max = { 500, 500 } } })
  return probes
end

test.case("drag brings a particle to the wind's velocity", function()
  local p = under(force.drag { linear = 2, wind = { 3, 0 } }, { mass = 4 })
  local q = under(force.drag { quadratic = 0.5 }, { velocity = { 3, 4 } })
  mote.step(100)
  test.near("linear", p.vx, 3 * (1 - math.exp(-0.5)), 1e-5)
  test.near("quadratic", q.v, 5 / (1 + 2.5), 1e-3)
end)

test.case("a damped spring rings down", function()
  local plain =
    under(force.spring { anchor = { 1, 0 }, stiffness = 8, damping = 0.8 }, { mass = 2, integrator = "rk4" })
  local long = under(
    force.spring { stiffness = "2k", length = 5, damping = 0.8 },
    { mass = 2, integrator = "rk4", position = { 0, 4 } }
  )
  mote.step(300)
  local rate = math.sqrt(4 - 0.04)
  local swing = -math.exp(-0.6) * (math.cos(3 * rate) + 0.2 / rate * math.sin(3 * rate))
  test.near("no length", plain.x, 1 + swing, 1e-7)
  test.near("with a length", long.y, 5 + swing, 1e-7)
  test.equal("at its anchor", under(force.spring { stiffness = 1, length = 1 }).ax, 0)
end)

test.case("charges drift across crossed fields at E / B, whatever their sign", function()
  local fields = force.lorentz { electric = { 0, 6 }, magnetic = 2 * math.pi, charge = "q" }
  local ions = mote.group { fields = { q = 1 }, forces = { fields }, integrator = "rk4" }
  local plus, minus = ions:add {}, ions:add { q = -2 }
  local boris = under(force.lorentz { magnetic = { 0, 0, 50 }, charge = -1 }, { velocity = { 3, 0 } })
  test.near("the way it turns", boris.ay, 150, 1e-9)
  mote.step(100)
  test.near("plus", plus.x, 3 / math.pi, 1e-5)
  test.near("minus", minus.x, 3 / math.pi, 1e-4)
  test.near("no work", boris.v, 3, 1e-12)
end)

test.case("radial and vortex fall off as told, for every mass", function()
  local at = { position = { 4, 5 }, mass = 7 }
  for _, power in ipairs { -1, 0, 1, 2, 2.5 } do
    local options = { center = { 1, 1 }, strength = 10, power = power, softening = 12 }
    local pulled, turned = under(accel.radial(options), at), under(accel.vortex(options), at)
    test.near("radial", pulled.ax, -0.6 * 10 / 13 ^ power, 1e-12)
    test.near("vortex", turned.ay, 0.6 * 10 / 13 ^ power, 1e-12)
  end
  test.equal("at the centre", under(accel.radial { strength = 1 }).ax, 0)
end)

test.case("a centre can be a particle or a table", function()
  local sun, point = mote.particle { position = { 0, 2 } }, { x = 2, y = 0 }
  local a, b =
    under(accel.radial { center = sun, strength = 4 }), under(force.spring { anchor = point, stiffness = 1 })
  test.near("toward the particle", a.ay, 1, 1e-12)
  sun.y, point.x = -1, 5
  test.near("which has moved", a.ay, -4, 1e-12)
  test.near("the table", b.ax, 5, 1e-12)
end)

test.case("options are live, and may be formulas", function()
  local push, start = accel.uniform { "k t", 1 }, mote.time
  local p = under(push, { integrator = "rk4" })
  mote.step(100)
  test.near("integrated", p.vx, 2 * ((start + 1) ^ 2 - start ^ 2), 1e-9)
  P.k, push[2] = 0, 3
  test.near("param", p.ax, 0, 0)
  test.near("assigned", p.ay, 3, 0)
  P.k, push.enabled = 4, false
  test.near("disabled", p.ay, 0, 0)
end)

test.case("a list of formulas is a force", function()
  local p = under({ "-k x + q", "" }, { position = { 2, 0 }, mass = 2, fields = { q = 1 } })
  test.near("ax", p.ax, -3.5, 0)
  p.group.forces[1][2] = 6
  test.near("edited in place", p.ay, 3, 0)
end)

test.case("turbulence follows the noise within its angles", function()
  local p = under(
    accel.turbulence { strength = 2, scale = 0.1, speed = 3, angles = { 1, 2 } },
    { position = { 7, 9 } }
  )
  test.near("ax", p.ax, 2 * math.cos(1 + mote.noise(0.7, 0.9, 3 * mote.time)), 1e-9)
end)

test.case("without angles, turbulence favours no direction", function()
  local probes = field(accel.turbulence { strength = 2, scale = 1 }, 20000)
  test.near("size", probes:max "abs(hypot(ax, ay) - 2)", 0, 1e-12)
  -- Each mean has a standard error of 0.005.
  for harmonic = 1, 4 do
    for _, wave in ipairs { "sin", "cos" } do
      test.near(wave .. harmonic, probes:mean(("%s(%d atan2(ay, ax))"):format(wave, harmonic)), 0, 0.025)
    end
  end
end)

test.case("curl has no divergence, and the strength given", function()
  local eddies = accel.curl { strength = 3, scale = 0.5 }
  local probes = field(eddies, 10000)
  test.near("mean square", probes:mean "ax^2 + ay^2", 9, 0.4)
  test.near("even", probes:mean "ax^2 - ay^2", 0, 1)
  test.near("no drift", probes:mean "ax", 0, 0.1)
  for i = 1, 20 do
    local function at(dx, dy) return probes:add { position = { 1.7 * i + dx, dy - i } } end
    local h = 1e-4
    test.near("divergence", (at(h, 0).ax - at(-h, 0).ax + at(0, h).ay - at(0, -h).ay) / (2 * h), 0, 1e-6)
  end
end)

test.case("bad forces are refused", function()
  test.fails(function() force.drag { linear = -1 } end, "linear must be")
  test.fails(function() force.drag { linear = "2 x" } end, "x")
  test.fails(function() force.spring { stifness = 1 } end, 'did you mean "stiffness"')
  test.fails(function() under(force.lorentz { magnetic = { 1, 0 } }) end, "along z")
  test.fails(function() under(force.lorentz { electric = { 1, 0 }, charge = "nothing" }) end, "nothing")
  test.fails(function() under(accel.uniform { 0, 0, 1 }) end, "2D")
  test.fails(function() under(accel.vortex { strength = 1, axis = { 0, 0, 0 } }) end, "axis must not be zero")
  test.fails(function() under "-x" end, "list of formulas")
  under(force.drag { linear = "-1 - t" })
  test.fails(mote.step, "linear must be", "-1 - t")
end)
