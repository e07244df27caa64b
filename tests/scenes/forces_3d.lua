-- Built-in forces in 3D.
local test = require "lib.test"
local accel = mote.accel
mote.scene { space = "3d", dt = 0.01 }

local function field(each)
  local probes = mote.group { forces = { each } }
  probes:spawn(10000, { position = mote.zone.box { min = { -99, -99, -99 }, max = { 99, 99, 99 } } })
  return probes
end

test.case("a vortex turns about its axis", function()
  local p =
    mote.particle { position = { 9, 2, 0 }, forces = { accel.vortex { strength = 6, axis = { 5, 0, 0 } } } }
  test.near("az", p.az, 3, 1e-12)
  test.near("ax", p.ax, 0, 0)
end)

test.case("a charge winds along the magnetic field", function()
  local lorentz = mote.force.lorentz { magnetic = { 2 * math.pi, 0, 0 }, electric = { 2, 0, 0 } }
  local p = mote.particle { velocity = { 0, 1, 0 }, forces = { lorentz } }
  mote.step(50)
  test.near("along", p.x, 0.25, 1e-9)
  test.near("across", p.z, -1 / math.pi, 1e-3)
end)

test.case("turbulence favours no direction", function()
  local probes = field(accel.turbulence { strength = 1, scale = 1 })
  for _, axis in ipairs { "ax", "ay", "az" } do
    test.near(axis, probes:mean(axis), 0, 0.025)
    test.near(axis .. "^4", probes:mean(axis .. "^4"), 1 / 5, 0.012)
  end
end)

test.case("curl has no divergence, and the strength given", function()
  local probes, h = field(accel.curl { strength = 3, scale = 0.5 }), 1e-4
  for _, axis in ipairs { "ax", "ay", "az" } do
    test.near(axis .. "^2", probes:mean(axis .. "^2"), 3, 0.6)
  end
  for i = 1, 20 do
    local function at(dx, dy, dz) return probes:add { position = { 1.7 * i + dx, dy - i, dz + 0.3 * i } } end
    local outflow = at(h, 0, 0).ax
      - at(-h, 0, 0).ax
      + at(0, h, 0).ay
      - at(0, -h, 0).ay
      + at(0, 0, h).az
      - at(0, 0, -h).az
    test.near("divergence", outflow / (2 * h), 0, 1e-6)
  end
end)
