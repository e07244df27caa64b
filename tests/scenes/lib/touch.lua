-- Cases that hold particles that touch against closed forms, in 2D or in 3D. Up is +y.
local test = require "lib.test"

local G = 9.81
local METHODS = { "verlet", "euler", "rk4", "yoshida4", "adaptive" }

return function(dimensions)
  local DEEP = dimensions == 3
  local function at(x, y, z) return { x, y, DEEP and (z or 0) or nil } end
  local function wall(normal, options)
    options = options or {}
    options.normal, options.bounce = normal, options.bounce or 0
    return (DEEP and mote.deflector.plane or mote.deflector.line)(options)
  end
  local function floor(friction) return wall(at(0, 1), { friction = friction }) end
  local function box(side, options)
    options.min, options.max = at(0, 0), at(side, options.height or side, side)
    options.height = nil
    return mote.deflector.box(options)
  end
  local function seconds(time) mote.step(math.floor(60 * time + 0.5)) end
  local function borne(by, time)
    local before = by.impulse
    seconds(time)
    return (by.impulse - before) / time
  end
  -- Fills layers of side × side sites from the floor up.
  local function stack(g, count, side, spacing, more)
    for i = 0, count - 1 do
      local function site(k) return spacing * (k + 0.5 + 0.04 * (math.random() - 0.5)) end
      local p = g:add {
        position = at(site(i % side), site(i // (DEEP and side * side or side)), site(i // side % side)),
      }
      if more then more(p) end
    end
  end
  local function stir(p, speed)
    p.vx, p.vy = speed * (math.random() - 0.5), speed * (math.random() - 0.5)
    if DEEP then p.vz = speed * (math.random() - 0.5) end
  end
  local function kinetic(g)
    local turning = DEEP and "(spin^2 + spin_x^2 + spin_y^2)" or "spin^2"
    return g:sum(("mass (v^2 + %g radius^2 %s) / 2"):format(g.inertia or 0, g.inertia and turning or "v"))
  end

  test.case("an impact has the textbook's result at any speed, scale and integrator", function()
    for _, method in ipairs(METHODS) do
      for _, scale in ipairs { 1e-6, 1, 1e6 } do
        for _, speed in ipairs { 100, 1e6 } do
          local g = mote.group {
            radius = scale,
            collide = { bounce = 0.6 },
            integrator = method,
            forces = { { "0", "0 x" } },
          }
          local a = g:add { mass = 2, position = at(-3 * scale, 0), velocity = at(speed * scale, 0) }
          local b = g:add { mass = 5 }
          mote.step(2)
          test.near(method .. ": the first", a.vx / (speed * scale), (2 - 0.6 * 5) / 7, 1e-9)
          test.near(method .. ": the second", b.x / scale, 2 * 1.6 / 7 * (speed / 30 - 1), 1e-9 * speed)
          g:clear()
        end
      end
    end
  end)

  test.case("a cradle sends off as many as strike it", function()
    local g, balls = mote.group { radius = 0.01, collide = true }, {}
    for i = 1, 7 do
      balls[i] =
        g:add { position = at(0.02 * i - (i <= 3 and 0.1 or 0), 0), velocity = at(i <= 3 and 1 or 0, 0) }
    end
    seconds(0.5)
    for i, ball in ipairs(balls) do
      test.near("ball " .. i, ball.vx, i > 4 and 1 or 0, 1e-9)
    end
  end)

  test.case("a long row on a floor is a cradle, or moves off as one", function()
    for bounce = 0, 1 do
      local g = mote.group {
        radius = 0.5,
        gravity = at(0, -G),
        collide = { bounce = bounce },
        deflectors = { floor(0) },
      }
      local last = g:add { position = at(-1.1, 0.5), velocity = at(1, 0) }
      for i = 0, 198 do
        last = g:add { position = at(i, 0.5) }
      end
      seconds(0.2)
      test.near("the last one", last.vx, bounce == 1 and 1 or 1 / 200, 1e-9)
      g:clear()
    end
  end)

  test.case("a ball comes to rest between pinned ones of another group", function()
    local pegs = mote.group { radius = 0.5, pinned = true }
    pegs:add { position = at(-0.6, 0) }
    pegs:add { position = at(0.6, 0) }
    local p = mote.particle {
      radius = 0.5,
      position = at(0.1, 1.2),
      gravity = at(0, -G),
      collide = { bounce = 0.4, with = pegs },
    }
    seconds(2)
    test.near("its height", p.y, 0.8, 1e-6)
  end)

  test.case("a straight break is symmetric", function()
    local g = mote.group { radius = 1, collide = true }
    g:add { position = at(-5, 0), velocity = at(40, 0) }
    for row = 0, 4 do
      for k = 0, row do
        g:add { position = at(row * math.sqrt(3), 2 * k - row) }
      end
    end
    seconds(0.25)
    test.near("energy", kinetic(g), 800, 1e-6)
    test.near("asymmetry", g:sum "vy^3", 0, 1e-5)
  end)

  test.case("a light ball on a heavy one leaves at nearly three times the speed", function()
    local g = mote.group {
      radius = 0.1,
      gravity = at(0, -G),
      collide = true,
      deflectors = { wall(at(0, 1), { bounce = 1 }) },
    }
    g:add { mass = 1000, position = at(0, 1.1) }
    local light = g:add { position = at(0, 1.3) }
    seconds(1)
    test.near("its energy", light.vy ^ 2 / 2 + G * (light.y - 0.3), (2999 / 1001) ^ 2 * G, 1e-6)
  end)

  test.case("friction in a glancing impact turns both", function()
    for _, friction in ipairs { 0.05, 1 } do
      local g = mote.group { radius = 1, inertia = 0.4, collide = { friction = friction } }
      local a, b = g:add { position = at(-2.1, -0.1), velocity = at(10, 10) }, g:add {}
      mote.step(1)
      local rub = math.min(friction * 10, 10 / 7)
      test.near("the push", b.vx, 10, 1e-9)
      test.near("the rub", b.vy, rub, 1e-9)
      test.near("its spin", b.spin, -rub / 0.4, 1e-9)
      test.near("the other's", a.spin, b.spin, 1e-9)
      g:clear()
    end
  end)

  test.case("groups hit only those that they name, with the smaller bounce", function()
    local plain = mote.group { radius = 1 }
    local soft = mote.group { radius = 1, collide = { bounce = 0.2 } }
    local ghosts = mote.group { radius = 1, collide = true }
    local shots = mote.group { radius = 1, collide = { bounce = 0.8, with = { plain, soft } } }
    local targets = {}
    for i, g in ipairs { plain, soft, ghosts } do
      targets[i] = g:add { position = at(0, 10 * i) }
      shots:add { position = at(-3, 10 * i), velocity = at(10, 0) }
    end
    local passer = plain:add { position = at(8, 10), velocity = at(0, 0) }
    seconds(1.5)
    for i, speed in ipairs { 9, 6, 0 } do
      test.near("target " .. i, targets[i].vx, speed, 1e-9)
    end
    test.equal("one of a group without collide", passer.vx, 0)
  end)

  test.case("a kinematic particle is a bat", function()
    local bat = mote.particle { radius = 1, motion = "kinematic", path = at("5 t - 4", "0", "0") }
    local ball = mote.particle { radius = 1, collide = { with = bat.group } }
    seconds(1)
    test.near("speed", ball.vx, 10, 1e-9)
    test.near("place", ball.x, 6, 1e-9)
  end)

  test.case("a stack weighs what it should under every integrator", function()
    for _, method in ipairs(METHODS) do
      for _, bounce in ipairs { 0, 0.5, 1 } do
        local ground = wall(at(0, 1), { bounce = bounce })
        local g = mote.group {
          radius = 0.5,
          collide = { bounce = bounce },
          integrator = method,
          deflectors = { ground },
          forces = { function(p) return 0, -G * p.mass end },
        }
        local top
        for i, mass in ipairs { 1, 1e4, 0.01, 3, 20 } do
          top = g:add { mass = mass, position = at(0, i - 0.5) }
        end
        test.near(method .. ": weight", borne(ground, 0.5) / (G * g:sum "mass"), 1, 1e-6)
        test.near(method .. ": height", top.y, 4.5, 1e-6)
        test.near(method .. ": acceleration", g:max "abs(ay)", 0, 1e-4)
        g:clear()
      end
    end
  end)

  test.case("a tall stack bears a heavy load", function()
    local ground = floor(0)
    local g =
      mote.group { radius = 0.5, gravity = at(0, -G), collide = { bounce = 0 }, deflectors = { ground } }
    for i = 1, 100 do
      g:add { position = at(0, i - 0.5) }
    end
    local top = g:add { mass = 1000, position = at(0, 100.5) }
    seconds(1)
    test.near("weight", borne(ground, 0.5) / (1100 * G), 1, 1e-3)
    test.near("height", top.y, 100.5, 0.1)
  end)

  test.case("the acceleration includes contacts before the first step", function()
    local g =
      mote.group { radius = 0.5, gravity = at(0, -G), collide = { bounce = 0 }, deflectors = { floor(0) } }
    g:add { position = at(0, 0.5) }
    test.near("the upper one's", g:add({ position = at(0, 1.5) }).ay, 0, 1e-9)
  end)

  test.case("a pushed row of blocks moves as one, or is held by friction", function()
    for _, push in ipairs { 20, 60 } do
      local g = mote.group {
        radius = 0.5,
        gravity = at(0, -G),
        collide = { bounce = 0 },
        deflectors = { floor(0.5) },
        fields = { push = 0 },
        forces = { { "push", "0" } },
      }
      g:add { position = at(0, 0.5), push = push }
      g:add { mass = 2, position = at(1, 0.5) }
      local last = g:add { mass = 3, position = at(2, 0.5) }
      seconds(1)
      local acceleration = math.max(push / 6 - 0.5 * G, 0)
      test.near("acceleration", last.ax, acceleration, 1e-6)
      test.near("way", last.x - 2, acceleration / 2, 1e-6)
      g:clear()
    end
  end)

  test.case("a ball leaves a fixed one where the textbook says", function()
    for _, inertia in ipairs { false, 0.4 } do
      local g = mote.group {
        radius = 0.5,
        inertia = inertia,
        gravity = at(0, -G),
        collide = { bounce = 0, friction = inertia and 1e3 or 0 },
      }
      g:add { pinned = true }
      local p = g:add { position = at(math.sin(0.01), math.cos(0.01)) }
      repeat
        mote.step(1)
      until p.x ^ 2 + p.y ^ 2 > 1.01
      local cosine = 2 / (3 + (inertia or 0))
      test.near("its speed across", p.vx, cosine * math.sqrt(G * cosine), 0.01)
      g:clear()
    end
  end)

  test.case("shapes roll down a slope by their inertia, under every integrator", function()
    local slope = 0.4
    for _, method in ipairs(METHODS) do
      for _, inertia in ipairs { 0.4, 1 } do
        local p = mote.particle {
          radius = 0.05,
          mass = 3,
          inertia = inertia,
          integrator = method,
          position = at(0.05 * math.sin(slope), 0.05 * math.cos(slope)),
          forces = { { "0", "-9.81 mass" } },
          deflectors = { wall(at(math.sin(slope), math.cos(slope)), { friction = 0.6 }) },
        }
        seconds(0.5)
        local acceleration = G * math.sin(slope) / (1 + inertia)
        test.near(method .. ": speed", p.v, acceleration / 2, 1e-6)
        test.near(method .. ": acceleration", p.ax, acceleration * math.cos(slope), 1e-6)
        test.near(method .. ": angle", p.rotation * 0.05, -acceleration / 8, 1e-6)
        p.group:clear()
      end
    end
  end)

  test.case("backspin brings a hoop back, and rolling friction stops it", function()
    local function hoop(rolling)
      return mote.particle {
        radius = 0.5,
        inertia = 1,
        rolling_friction = rolling,
        position = at(0, 0.5),
        velocity = at(2, 0),
        spin = rolling > 0 and -4 or 12,
        gravity = at(0, -G),
        deflectors = { floor(0.4) },
      }
    end
    local thrown, slowed = hoop(0), hoop(0.1)
    seconds(5)
    test.near("it returns", thrown.vx, -2, 1e-9)
    test.near("the other's way", slowed.x, 4 / (0.1 * G), 1e-6)
    test.near("where it stays", slowed.v, 0, 1e-9)
  end)

  test.case("a ball rolls to and fro in a bowl with its energy", function()
    local bowl = (DEEP and mote.deflector.sphere or mote.deflector.circle) {
      radius = 1,
      keep = "inside",
      bounce = 0,
      friction = 2,
    }
    local p = mote.particle {
      radius = 0.1,
      inertia = 0.4,
      gravity = at(0, -G),
      position = at(0.9 * math.sin(0.8), -0.9 * math.cos(0.8)),
      deflectors = { bowl },
    }
    local start = G * p.y
    seconds(20)
    test.near("energy", kinetic(p.group) + G * p.y, start, 0.005)
    test.near("no slip", math.abs(p.spin) * 0.1, p.v, 1e-6)
  end)

  test.case("a moving floor rolls a disc at a third of its speed", function()
    local belt = wall(at(0, 1), { friction = 0.5, velocity = at(3, 0) })
    local p = mote.particle {
      radius = 0.2,
      inertia = 0.5,
      position = at(0, 0.2),
      gravity = at(0, -G),
      deflectors = { belt },
    }
    seconds(1)
    test.near("speed", p.vx, 1, 1e-9)
  end)

  test.case("a turning wall strikes with the speed of its surface", function()
    local paddle = wall(at(0, 1), { bounce = 1, spin = 2, pivot = at(1, 0) })
    local hit = mote.event { on = paddle }
    local p = mote.particle {
      radius = 0.5,
      position = at(1 + 3 * math.cos(0.7), 3 * math.sin(0.7)),
      deflectors = { paddle },
      events = { hit },
    }
    local start = mote.time
    seconds(0.3)
    test.near("instant", hit.last.t - start, (0.7 - math.asin(0.5 / 3)) / 2, 1e-8)
    test.near("speed", p.v, 4 * math.sqrt(9 - 0.25), 1e-7)
  end)

  test.case("a wall's angle tilts it, follows its spin, and can be set", function()
    local ramp = wall(at(0, 1), { angle = 0.3 })
    local p = mote.particle { radius = 0, gravity = at(0, -G), deflectors = { ramp } }
    seconds(0.5)
    test.near("speed", p.v, G * math.sin(0.3) / 2, 1e-6)
    ramp.spin = 1
    seconds(0.5)
    test.near("later", ramp.angle, 0.8, 1e-9)
    ramp.angle = 0.3
    seconds(0.5)
    test.near("once set", ramp.angle, 0.8, 1e-9)
  end)

  test.case("a block rides up a turning drum until it slips", function()
    local drum = (DEEP and mote.deflector.sphere or mote.deflector.circle) {
      radius = 1.1,
      keep = "inside",
      bounce = 0,
      friction = 0.5,
      spin = 0.1,
    }
    local p = mote.particle { radius = 0.1, position = at(0, -1), gravity = at(0, -G), deflectors = { drum } }
    seconds(1)
    test.near("it is carried", p.v, 0.11, 0.011)
    seconds(9)
    test.near("its angle", math.atan(p.x, -p.y), math.atan(0.5), 0.04)
  end)

  test.case("each impact fires for both, and the impulses add up", function()
    local gained, count = {}, 0
    local function note(p, hit)
      gained[p.id] = (gained[p.id] or 0) + hit.impulse * hit.nx
      count = count + 1
    end
    local g = mote.group {
      radius = 0.4,
      collide = { bounce = 0.9 },
      events = { mote.event { on = "collision", actions = { note } } },
      fields = { first = 0 },
    }
    stack(g, 64, DEEP and 4 or 8, 1, function(p)
      stir(p, 60)
      p.first = p.vx
    end)
    seconds(0.5)
    test.that("there are many", count > 100 and count % 2 == 0)
    for p in g:each() do
      test.near("momentum", p.vx - p.first, gained[p.id] or 0, 1e-9)
    end
  end)

  test.case("merging keeps mass, momentum, volume and the centre of mass", function()
    local g = mote.group {
      radius = 0.4,
      collide = true,
      events = { mote.event { on = "collision", actions = { mote.action.merge() } } },
    }
    stack(g, 125, 5, 1, function(p)
      stir(p, 20)
      p.mass = 1 + math.random()
    end)
    local sums, before =
      { "mass", "mass vx", "radius^" .. dimensions, "mass (x - vx (t - " .. mote.time .. "))" }, {}
    for i, sum in ipairs(sums) do
      before[i] = g:sum(sum)
    end
    seconds(1)
    test.that("they have merged", #g < 80)
    for i, sum in ipairs(sums) do
      test.near(sum, g:sum(sum), before[i], 1e-8)
    end
  end)

  test.case("in a periodic box, fast ones meet as slow ones do", function()
    local walls = { mote.deflector.wrap { min = { 0, 0, 0 }, max = { 10, 10, DEEP and 10 or 0 } } }
    local dt, hits = 1 / 60, 0
    for trial = 1, 60 do
      local x, got = 1 + 3 * math.random(), {}
      local speeds = {}
      for i = 1, 4 do
        speeds[i] = (2 * math.random() - 1) * 6 / dt
      end
      for _, parts in ipairs { 1, 32 } do
        local g = mote.group { collide = true, radius = 1, deflectors = walls }
        local a = g:add { position = { x, 1 }, velocity = { speeds[1] / parts, speeds[2] / parts } }
        g:add { position = { 7, 1 }, velocity = { speeds[3] / parts, speeds[4] / parts } }
        mote.step(parts)
        got[parts] = a.vx * parts
        g:clear()
      end
      hits = hits + (math.abs(got[32] - speeds[1]) > 1e-6 / dt and 1 or 0)
      test.near("trial " .. trial, got[1], got[32], 1e-6 / dt)
    end
    test.that("many hit", hits > 15)
  end)

  test.case("momentum and angular momentum are kept, and energy never grows", function()
    for trial = 1, 12 do
      local g = mote.group {
        inertia = 0.4,
        rolling_friction = trial % 3 * 0.05,
        collide = { bounce = trial % 4 / 3, friction = trial % 5 / 4 },
      }
      local side = trial > 9 and (DEEP and 7 or 18) or 4
      stack(g, side ^ dimensions // 1, side, 1, function(p)
        p.radius, p.mass, p.spin = 0.35 + 0.12 * math.random(), 10 ^ (2 * math.random()), 10 * math.random()
        stir(p, 4)
        p.vx, p.vy = p.vx - 3 * p.x, p.vy - 3 * p.y
      end)
      local angular = "mass (x vy - y vx + 0.4 radius^2 spin)"
      local momentum, turning, energy = g:sum "mass vx", g:sum(angular), kinetic(g)
      for step = 1, 30 do
        mote.step(1)
        test.that(("energy, in trial %d at step %d"):format(trial, step), kinetic(g) <= energy * (1 + 1e-9))
        energy = kinetic(g)
      end
      test.near("momentum, in trial " .. trial, g:sum "mass vx" / momentum, 1, 1e-10)
      test.near(
        "angular momentum, in trial " .. trial,
        g:sum(angular),
        turning,
        1e-9 * math.abs(momentum) * side
      )
      g:clear()
    end
  end)

  test.case("a burst from one point parts, and keeps its momentum and its energy", function()
    local g = mote.group { collide = true, radius = 0.05 }
    g:spawn(500, { speed = 2 })
    local momentum, energy = g:sum "vx", g:sum "v^2"
    mote.step(60)
    test.near("momentum", g:sum "vx", momentum, 1e-9)
    test.near("energy", g:sum "v^2" / energy, 1, 1e-9)
    g.fields, g.neighbors = { sunk = 0 }, { range = 0.099, fresh = true, sum = { sunk = "1" } }
    mote.step()
    test.equal("overlaps", g:sum "sunk", 0)
  end)

  test.case("a crushed clump falls as a free one does", function()
    local g = mote.group { collide = { bounce = 0 }, radius = 1, gravity = { 0, -G } }
    g:spawn(60, {})
    mote.step(6)
    test.near("mean speed", g:mean "vy", -G * 6 / 60, 1e-9)
  end)

  test.case("nothing leaves a closed box", function()
    for trial = 1, 8 do
      local walls =
        box(6, { bounce = trial % 3 / 2, friction = 0.3, spin = trial % 2 * 3, pivot = at(3, 3, 3) })
      local g = mote.group {
        radius = 0.45,
        gravity = at(0, -G * trial ^ 2),
        inertia = 0.4,
        collide = { bounce = trial % 4 / 3, friction = 0.3 },
        deflectors = { walls },
      }
      local born = mote.time
      stack(g, DEEP and 100 or 30, 6, 1, function(p)
        p.mass = 10 ^ (3 * math.random())
        stir(p, 2 ^ trial)
      end)
      for _ = 1, 20 do
        mote.step(1)
        local angle = walls.spin * (mote.time - born)
        local cos, sin = math.cos(angle), math.sin(angle)
        local farthest = g:max(function(p)
          local x, y = p.x - 3, p.y - 3
          return math.max(
            math.abs(x * cos + y * sin),
            math.abs(y * cos - x * sin),
            DEEP and math.abs(p.z - 3) or 0
          )
        end)
        test.that(("trial %d: %g is inside"):format(trial, farthest), farthest < 2.55 + 0.01)
      end
      g:clear()
    end
  end)

  test.case("an elastic gas keeps its energy in a trap, however dense", function()
    for _, method in ipairs { "verlet", "rk4", "adaptive" } do
      local g = mote.group {
        radius = 0.48,
        collide = true,
        integrator = method,
        forces = { at("-4 x", "-4 y", "-4 z") },
      }
      stack(g, 27, DEEP and 3 or 5, 1, function(p) stir(p, 3) end)
      local function energy() return kinetic(g) + g:sum "2 (x^2 + y^2 + z^2)" end
      local start = energy()
      seconds(5)
      test.near(method, energy() / start, 1, 2e-3)
      g:clear()
    end
  end)

  test.case("a gas keeps its energy in a magnetic field", function()
    for _, method in ipairs { "verlet", "rk4" } do
      local g = mote.group {
        radius = 0.3,
        collide = true,
        integrator = method,
        forces = { mote.force.lorentz { magnetic = { 0, 0, 5 } } },
        deflectors = { box(6, {}) },
      }
      stack(g, 36, 6, 1, function(p) stir(p, 10) end)
      local start = kinetic(g)
      seconds(3)
      test.near(method, kinetic(g) / start, 1, method == "rk4" and 0.02 or 1e-3)
      g:clear()
    end
  end)

  test.case("blocks of very unlike masses count the digits of pi", function()
    local side, knocks = wall(at(1, 0), { bounce = 1 }), mote.event { on = "collision" }
    local g = mote.group { radius = 0.1, collide = true, deflectors = { side }, events = { knocks } }
    g:add { position = at(0.2, 0) }
    g:add { mass = 1e6, position = at(0.5, 0), velocity = at(-1, 0) }
    seconds(1)
    test.equal("between the two", knocks.fired // 2, 1571)
  end)

  test.case("a heap comes to rest, with its weight on the floor", function()
    for _, friction in ipairs { 0.1, 0.5 } do
      local ground, side = floor(friction), DEEP and 6 or 20
      local sides = box(side, { height = 100, bounce = 0 })
      sides.min = at(0, -1)
      local g = mote.group {
        radius = mote.uniform(0.35, 0.47),
        inertia = 0.4,
        rolling_friction = 0.05,
        gravity = at(0, -G),
        collide = { bounce = 0.3, friction = friction },
        deflectors = { ground, sides },
      }
      stack(g, 200, side, 1)
      seconds(9)
      test.near("weight", borne(ground, 1) / (200 * G), 1, 1e-3)
      test.near("mean speed", g:mean "v", 0, 2e-3)
      test.near("mean acceleration", g:mean "abs(ay)", 0, 0.05)
      g:clear()
    end
  end)

  test.case("a heap that is born crushed swells without being thrown, and then rests", function()
    local side = DEEP and 40 or 200
    local g = mote.group {
      radius = 4,
      gravity = at(0, -900),
      collide = { bounce = 0.4, friction = 0.2 },
      inertia = 0.4,
      deflectors = { box(side, { height = 1e4, bounce = 0.4 }) },
    }
    g:spawn(500, { position = mote.zone.box { min = at(0, 0), max = at(side, 40, side) } })
    local highest = 0
    for _ = 1, 40 do
      seconds(0.1)
      highest = math.max(highest, g:max "y")
    end
    test.near("its height", g:mean "y", 72, 12)
    test.that("none has flown", highest < 1.3 * g:max "y")
    test.near("mean speed", g:mean "v", 0, 0.5)
  end)

  test.case("a pile stands only with friction", function()
    for _, friction in ipairs { 0, 0.8 } do
      local g = mote.group {
        radius = 0.5,
        gravity = at(0, -G),
        collide = { bounce = 0, friction = friction },
        deflectors = { floor(friction + 0.05) },
      }
      for row = 0, 11 do
        for k = 0, 11 - row do
          g:add { position = at(1.01 * (k + row / 2), 0.5 + row * math.sqrt(1 - 0.505 ^ 2)) }
        end
      end
      local top = g:max "y"
      seconds(3)
      test.that(
        "friction " .. friction,
        friction > 0 and g:max "y" > top - 0.1 or friction == 0 and g:max "y" < top / 3
      )
      g:clear()
    end
  end)

  test.case("no impact is missed in a fast gas of mixed sizes, falling or periodic", function()
    local side = DEEP and 6 or 14
    local periodic = mote.deflector.wrap { min = at(0, 0), max = at(2 * side, 2 * side, 2 * side) }
    for _, walls in ipairs { box(2 * side, {}), periodic } do
      local pull = walls == periodic and 0 or 200
      local g = mote.group { gravity = at(0, -pull), collide = true, deflectors = { walls } }
      stack(g, DEEP and 216 or 196, side, 2, function(p)
        p.radius, p.mass = math.random() < 0.1 and 0.9 or 0.25, 10 ^ (2 * math.random())
        stir(p, 150)
      end)
      local function energy() return g:sum(("mass (v^2 / 2 + %d y)"):format(pull)) end
      local start, least = energy(), 1
      for _ = 1, 12 do
        mote.step(1)
        local all = {}
        for p in g:each() do
          local x, y, z, radius = p.x, p.y, p.z, p.radius
          for _, q in ipairs(all) do
            least = math.min(least, ((x - q[1]) ^ 2 + (y - q[2]) ^ 2 + (z - q[3]) ^ 2) / (radius + q[4]) ^ 2)
          end
          all[#all + 1] = { x, y, z, radius }
        end
      end
      test.near("the deepest overlap", least, 1, 1e-7)
      test.near("energy", energy() / start, 1, 1e-10)
      g:clear()
    end
  end)

  test.case("an interrupt acts at the collision", function()
    local stop = mote.event { on = "collision", interrupt = true, actions = { function(p) p.vx = 0 end } }
    local g = mote.group { radius = 1, collide = true, events = { stop } }
    local a, b = g:add { position = at(-2.5, 0), velocity = at(100, 0) }, g:add {}
    mote.step(1)
    test.near("the first", a.x, -2, 1e-9)
    test.near("the second", b.x, 0, 1e-9)
  end)

  test.case("particles of two groups merge into the older one", function()
    local seen = 0
    local merge = mote.event {
      on = "collision",
      actions = { mote.action.merge(), function(p, hit) seen = seen + p.id + hit.other.id end },
    }
    local dust = mote.group { radius = 1, events = { merge } }
    local rocks = mote.group { radius = 2, collide = { bounce = 0.5, with = dust }, events = { merge } }
    local rock = rocks:add { mass = 3 }
    local ids = rock.id + dust:add({ position = at(-5, 1), velocity = at(8, 0) }).id
    seconds(1)
    test.equal("dust", #dust, 0)
    test.equal("both firings have read both", seen, 2 * ids)
    test.near("x", rock.x, -1.25 + 2, 1e-9)
    test.near("y", rock.y, 0.25, 1e-9)
    test.near("size", rock.radius ^ dimensions, 2 ^ dimensions + 1, 1e-9)
  end)

  test.case("one that is pinned or kinematic takes in an older one, and stays where it is", function()
    for _, motion in ipairs { "dynamic", "kinematic" } do
      local suns = mote.group { radius = 1, motion = motion }
      local merge = mote.event { on = "collision", actions = { mote.action.merge() } }
      local dust = mote.group { radius = 1, collide = { with = suns }, events = { merge } }
      dust:add { position = at(-5, 1), velocity = at(8, 0) }
      local sun = suns:add { pinned = motion == "dynamic" }
      seconds(1)
      test.equal("dust", #dust, 0)
      test.equal("mass", sun.mass, 2)
      test.equal("place and speed", math.abs(sun.x) + sun.v, 0)
      sun:kill()
    end
  end)

  test.case("beads on a ring keep their energy", function()
    local ring = (DEEP and mote.deflector.sphere or mote.deflector.circle) { radius = 1, keep = "on" }
    local g = mote.group { radius = 0.1, gravity = at(0, -G), collide = true, deflectors = { ring } }
    for i = 1, 5 do
      g:add { mass = i, position = at(math.cos(i), math.sin(i)) }
    end
    local function energy() return g:sum "mass (v^2 / 2 + 9.81 (y + 1))" end
    local start = energy()
    seconds(10)
    test.near("energy", energy() / start, 1, 5e-3)
    test.near("on it", g:max "abs(x^2 + y^2 - 1)", 0, 1e-6)
  end)

  test.case("particles without inertia push each other along", function()
    local g = mote.group {
      radius = 0.5,
      motion = "inertialess",
      collide = true,
      fields = { push = 0 },
      forces = { { "push", "0" } },
    }
    g:add { push = 2 }
    local pushed = g:add { position = at(1, 0) }
    seconds(1)
    test.near("way", pushed.x, 2, 1e-6)
  end)

  test.case("a stream from one point makes room for itself", function()
    local g = mote.group {
      radius = 4,
      gravity = at(0, -600),
      collide = { bounce = 0.3 },
      deflectors = { box(100, { height = 1e3, bounce = 0.3 }) },
      emitters = { mote.emitter { rate = 150, position = at(50, 200, 50), speed = 5 } },
    }
    for _ = 1, 12 do
      seconds(0.1)
      test.that("none is thrown", g:max "v^2 / 2 + 600 y" < 600 * 400)
    end
  end)

  test.case("one that is born into a heap as a step ends is not thrown", function()
    local g = mote.group {
      radius = 0.5,
      integrator = "rk4",
      gravity = at(0, -G),
      collide = { bounce = 0 },
      forces = { mote.force.drag { linear = 0.01 } },
      deflectors = { box(10, { height = 100, bounce = 0 }) },
    }
    stack(g, 150, 10, 0.9)
    g.emitters = {
      mote.emitter {
        rate = 60 * (1 + 1e-14),
        position = mote.zone.box { min = at(1, 1, 1), max = at(9, 2, 2) },
        speed = 1,
      },
    }
    seconds(0.5)
    test.that("all are slow", g:max "v" < 10)
  end)

  test.case("bad options are refused", function()
    test.fails(function() mote.group { inertia = -1 } end, "inertia")
    test.fails(function() mote.group { collide = { friction = -1 } } end, "friction")
    test.fails(function() mote.group { collide = { with = 3 } } end, "with")
    test.fails(
      function() mote.group { events = { mote.event { on = "death", actions = { mote.action.merge() } } } } end,
      'on = "collision"'
    )
  end)
end
