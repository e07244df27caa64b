-- Cases that hold the liquid against closed forms, in 2D or in 3D.
local test = require "lib.test"

local GAP, DENSITY = 0.05, 1000

---@param dimensions integer
return function(dimensions)
  local deep = dimensions == 3
  local DEPTH = deep and 7 * GAP or 0
  mote.scene { space = deep and "3d" or "2d", dt = 0.008 }

  local function water(columns, rows, fluid, options)
    local sites = mote.lattice {
      kind = deep and "sc" or "square",
      cells = { columns, rows, deep and 7 or nil },
      spacing = GAP,
      origin = { GAP / 2, GAP / 2, deep and GAP / 2 or 0 },
    }
    fluid.spacing, fluid.sound_speed = GAP, fluid.sound_speed or 5
    options.radius, options.mass = GAP / 2, DENSITY * GAP ^ dimensions
    options.forces = { mote.force.fluid(fluid), table.unpack(options.forces or {}) }
    local g = mote.group(options)
    g:spawn(#sites, { position = sites })
    return g
  end

  local function wrap(width, height)
    return mote.deflector.wrap { min = { 0, 0, 0 }, max = { width, height, DEPTH } }
  end
  local function tank(width)
    return mote.deflector.box { min = { 0, 0, 0 }, max = { width, 9, DEPTH }, bounce = 0 }
  end

  test.case("at its spacing it is at rest, also beside walls", function()
    local g = water(7, 7, {}, { deflectors = { wrap(7 * GAP, 7 * GAP) } })
    mote.step()
    test.near("density", g:min "density", DENSITY, 1e-9)
    g.deflectors = { tank(7 * GAP) }
    mote.step(20)
    test.near("speed", g:max "v", 0, 0.01)
  end)

  test.case("its pressure rises with depth, and the floor bears its weight", function()
    local floor = mote.deflector.line { normal = { 0, 1 }, bounce = 0 }
    local g = water(7, 14, {}, {
      gravity = { 0, -0.5 },
      forces = { mote.force.drag { linear = 8 * DENSITY * GAP ^ dimensions } },
      deflectors = { wrap(7 * GAP, 0), floor },
    })
    mote.step(250)
    local before = floor.impulse
    mote.step(25)
    test.near("weight", (floor.impulse - before) / 0.2 / (0.5 * g:sum "mass"), 1, 0.01)
    local middle = g:mean "y"
    local slope = g:mean(("pressure (y - %g)"):format(middle)) / g:mean(("(y - %g)^2"):format(middle))
    test.near("gradient", slope / (-0.5 * DENSITY), 1, 0.05)
  end)

  test.case("it comes to rest in a tank, whose walls do not stir it", function()
    local g = water(7, 10, {}, { gravity = { 0, -0.5 }, deflectors = { tank(7 * GAP) } })
    mote.step(1500)
    test.near("speed", math.sqrt(g:mean "v^2"), 0, 4e-3)
  end)

  test.case("a shear wave dies at the rate of its viscosity", function()
    local g = water(7, 20, { viscosity = 0.01 }, { deflectors = { wrap(7 * GAP, 1) } })
    g:set { vx = "0.2 sin(2 pi y)" }
    mote.step(125)
    test.near("rate", math.log(0.1 / g:mean "vx sin(2 pi y)") / (2 * math.pi) ^ 2, 0.01, 3e-4)
  end)

  test.case("a viscous film sticks to a slope, unless it may slip", function()
    local function mean_speed(slip, steps)
      local g = water(7, 6, { viscosity = 0.05, slip = slip }, {
        gravity = { 0.1, -0.3 },
        deflectors = { wrap(7 * GAP, 0), mote.deflector.line { normal = { 0, 1 }, bounce = 0 } },
      })
      mote.step(steps)
      return g:mean "vx", g:clear()
    end
    test.near("Nusselt's", mean_speed(nil, 400) / (0.1 * 0.3 ^ 2 / (3 * 0.05)), 1, 0.05)
    test.near("free", mean_speed(true, 25), 0.1 * 0.2, 1e-12)
  end)

  if deep then return end

  test.case("a tank sloshes with the period of its longest wave", function()
    mote.world.dt = 0.01
    local g = water(30, 15, { sound_speed = 5 }, { gravity = { 0.075, -0.5 }, deflectors = { tank(1.5) } })
    local level, side, times = 0.75 + 0.15 * 1.5 / 6, -1, {}
    while #times < 3 and mote.time < 99 do
      mote.step()
      if (g:mean "x" - level) * side < 0 then
        side, times[#times + 1] = -side, mote.time
      end
    end
    local tanh = (math.exp(math.pi) - 1) / (math.exp(math.pi) + 1)
    test.near(
      "period",
      (times[3] - times[1]) * math.sqrt(0.5 * math.pi / 1.5 * tanh) / (2 * math.pi),
      1,
      0.04
    )
    mote.world.dt = 0.008
  end)

  test.case("a drum that spins takes it along", function()
    local drum = mote.deflector.circle { center = { 0.3, 0.3 }, radius = 0.3, keep = "inside", bounce = 0 }
    drum.pivot, drum.spin = { 0.3, 0.3 }, 1
    local g = water(12, 12, { viscosity = 0.05 }, { deflectors = { drum } })
    for p in g:each() do
      if (p.x - 0.3) ^ 2 + (p.y - 0.3) ^ 2 > 0.28 ^ 2 then p:kill() end
    end
    mote.step(250)
    test.near("spin", g:sum "(x - 0.3) vy - (y - 0.3) vx" / g:sum "(x - 0.3)^2 + (y - 0.3)^2", 1, 0.03)
  end)

  test.case("bad options are refused", function()
    test.fails(function() mote.force.fluid { spacing = 1 } end, "sound_speed")
    local function fluid() return mote.force.fluid { spacing = 1, sound_speed = 1 } end
    test.fails(function() mote.group { forces = { fluid(), fluid() } } end, "only one")
  end)
end
