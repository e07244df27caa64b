-- also: --no-compile
local test = require "lib.test"
mote.scene { dt = 0.01 }
local action = mote.action

-- Runs a particle for some steps with one event, and gives the event with the time it started at.
local function run(steps, particle, event)
  local e, start = mote.event(event), mote.time
  particle.events = { e }
  local p = mote.particle(particle)
  mote.step(steps)
  return e, start, p
end

local function floor(bounce)
  return mote.deflector.line { point = { 0, 0 }, normal = { 0, 1 }, bounce = bounce }
end
local function thrown(wall)
  return { radius = 0, gravity = { 0, -10 }, velocity = { 3, 7.77 }, deflectors = { wall } }
end

test.case("a firing is located exactly under constant acceleration", function()
  for _, integrator in ipairs { "verlet", "rk4" } do
    for when, want in pairs {
      ["vy == 0"] = 0.777,
      ["y >= 2"] = 0.777 - math.sqrt(0.777 ^ 2 - 0.4),
      ["x > 1 and vy < 0"] = 0.777,
      ["x > 1 or vy < 0"] = 1 / 3,
      ["v <= 5"] = 0.377,
      ["age >= 0.123"] = 0.123,
      ["y == x"] = 0.954,
      ["x > -1"] = 0,
    } do
      local particle = thrown(nil)
      particle.integrator, particle.forces = integrator, { { 0, 0 } }
      local e, start = run(120, particle, { when = when })
      local hit = e.last
      test.equal(when, e.fired, 1)
      test.near(when, hit.t - start, want, 1e-9)
      test.near("x", hit.x, 3 * want, 1e-9)
      test.near("vy", hit.vy, 7.77 - 10 * want, 1e-8)
      test.equal("no normal", hit.nx, nil)
    end
  end
end)

test.case("a function is located too, and each operator of a list works", function()
  local e, start = run(50, { velocity = { 3, 0 } }, { when = function(p) return p.x > 1 end })
  test.near("function", e.last.t - start, 1 / 3, 1e-9)
  for operator, want in pairs {
    [">"] = 1 / 3,
    [">="] = 1 / 3,
    ["=="] = 1 / 3,
    ["<"] = 0,
    ["<="] = 0,
    ["!="] = 0,
  } do
    e, start = run(50, { velocity = { 3, 0 } }, { when = { { "x", operator, 1.0 } } })
    test.near(
      operator,
      e.last.t - start,
      operator == "==" and 0.33 or want,
      operator == "==" and 0.004 or 1e-9
    )
  end
  e, start = run(50, { velocity = { 30, 0 } }, { when = { { "x", "==", 1 } } })
  test.near("== at a crossing", e.last.t - start, 1 / 30, 1e-9)
  e, start = run(5, { velocity = { 1, 0 } }, { when = { { "vx", "==", 1.009 } } })
  test.near("only the band holds: the step's end", e.last.t - start, 0.01, 1e-9)
  test.equal(
    "!= within the band",
    run(5, { velocity = { 1, 0 } }, { when = { { "vx", "!=", 1.009 } } }).fired,
    0
  )
  test.equal("an empty list", run(5, {}, { when = {}, logic = "and" }).fired, 0)
  test.equal("exact in a formula", run(5, { velocity = { 1, 0 } }, { when = "vx == 1.009" }).fired, 0)
end)

test.case("an impact is tested with its incoming velocity, and the start is not", function()
  local e, start = run(200, thrown(floor(0.5)), { when = "y <= 0 and vy < -7" })
  test.near("time", e.last.t - start, 1.554, 1e-9)
  test.near("velocity", e.last.vy, -7.77, 1e-9)
  test.equal("normal", e.last.ny, 1)
  test.equal("a launch is no landing", run(100, thrown(floor(0)), { when = "y <= 0" }).fired, 0)
end)

test.case("a repeating event is never missed and never doubled", function()
  local wall = floor(1)
  test.equal(
    "peaks, but not the reversals at the floor",
    run(1000, thrown(wall), { when = "vy == 0", once = false }).fired,
    6
  )
  test.equal(
    "the same in a list",
    run(1000, thrown(wall), { when = { { "vy", "==", 0 } }, once = false }).fired,
    6
  )
  test.equal("landings", run(1000, thrown(wall), { when = "y <= 0", once = false }).fired, 6)
  test.equal("impacts", run(1000, thrown(wall), { on = wall }).fired, 6)
  test.equal("filtered", run(1000, thrown(wall), { on = wall, when = "x > 10" }).fired, 4)
  test.equal("once", run(1000, thrown(wall), { on = wall, once = true }).fired, 1)
  local box = mote.deflector.box { min = { -1, -1 }, max = { 1, 1 } }
  local function rattling()
    return { radius = 0, position = { 0.5, 0 }, velocity = { 1000, 0 }, deflectors = { box } }
  end
  test.equal("five crossings in each step", run(10, rattling(), { when = "x == 0", once = false }).fired, 50)
  test.equal("five impacts in each step", run(10, rattling(), { on = box }).fired, 50)
end)

test.case("a wrap is no crossing", function()
  local function circling()
    return {
      position = { 1, 0 },
      velocity = { 7, 0 },
      deflectors = { mote.deflector.wrap { min = { -5, -5 }, max = { 5, 5 } } },
    }
  end
  test.equal("through the middle", run(300, circling(), { when = "x == 0", once = false }).fired, 2)
  local e, start = run(100, circling(), { when = "x == -4.99" })
  test.near("just after the edge", e.last.t - start, 4.01 / 7, 1e-9)
end)

test.case("what update or a custom deflector does is found at the step's end", function()
  local e, start = run(
    9,
    { fields = { heat = 0 }, update = function(p) p.heat = p.heat + 1 end },
    { when = "heat == 4.5" }
  )
  test.near("a field", e.last.t - start, 0.05, 1e-9)
  local function wall(p)
    if p.x > 1 then return 1, p.y, -p.vx, p.vy end
  end
  e, start = run(100, { velocity = { 3, 0 }, deflectors = { wall } }, { on = wall, when = "vx > 0" })
  test.equal("once", e.fired, 1)
  test.near("time", e.last.t - start, 0.34, 1e-9)
  test.that("where it was put, as it came in", e.last.x == 1 and e.last.vx == 3 and e.last.nx == -1)
end)

test.case("births and deaths", function()
  local ages = {}
  local born = mote.event { on = "birth" }
  local died = mote.event { on = "death", actions = { function(p) ages[#ages + 1] = p.age end } }
  local old = mote.event { on = "death", when = "age > 0.1" }
  local g =
    mote.group { events = { born, died, old }, emitters = { mote.emitter { rate = 30, lifetime = 0.2 } } }
  local start, first = mote.time, g:add {}
  mote.step(50)
  test.equal("births", born.fired, 16)
  test.near("at their instant", born.last.t - start, 0.5, 1e-9)
  test.equal("deaths", died.fired, 9)
  test.near("still readable", ages[1], 0.2, 0.01)
  g:add({}):kill()
  first:kill()
  test.that("kill counts at once", died.fired == 11 and old.fired == 10)
  g:clear()
  test.equal("clear does not", died.fired, 11)
end)

test.case("actions run by event, then by birth order, across groups", function()
  local log = {}
  local function note(word)
    return function(p) log[#log + 1] = word .. math.floor(p.frame) end
  end
  local first = mote.event { when = "age > 0.005", actions = { note "a", note "b" } }
  local second = mote.event { when = "age > 0.001", actions = { note "c" } }
  for frame = 1, 2 do
    mote.particle { frame = frame, events = { first, second } }
  end
  mote.step(3)
  test.equal("order", table.concat(log, " "), "a1 b1 a2 b2 c1 c2")
end)

test.case("each built-in action", function()
  local sparks, parent = mote.group { name = "sparks" }, nil
  local wall, remains = floor(1), mote.event { on = "death" }
  local e = mote.event {
    on = wall,
    actions = {
      action.kill(),
      action.set { vx = "vy", vy = "vx", mass = 4 },
      action.color "#00ff00",
      action.spawn {
        group = "sparks",
        count = 3,
        inherit = 0.5,
        position = { 0, 1 },
        init = function(_, _, from) parent = { from.color, from.mass, from.vy } end,
      },
      action.pause(),
    },
  }
  local particle = thrown(wall)
  particle.events = { e, remains }
  local p = mote.particle(particle)
  test.equal("steps until the pause", mote.step(1000), 156)
  test.that("paused, and dead", mote.paused and not p.alive)
  mote.resume()
  test.equal("the parent, after the earlier actions", table.concat(parent, " "), "#00ff00 4.0 3.0")
  test.equal("spawned", #sparks, 3)
  test.near("at the hit", sparks:mean "x + y", 3 * 1.554 + 1, 1e-9)
  test.near("with half its velocity", sparks:mean "vy", -3.885, 1e-9)
  test.equal("it died at the hit", remains.last.t, e.last.t)
end)

test.case("nothing happens to a particle after an action has killed it", function()
  local box = mote.deflector.box { min = { -1, -1 }, max = { 1, 1 } }
  test.equal(
    "impacts",
    run(
      1,
      { radius = 0, velocity = { 1000, 0 }, deflectors = { box } },
      { on = box, actions = { action.kill() } }
    ).fired,
    1
  )
end)

test.case("enabling, rearming, editing and removing", function()
  local e, _, p = run(3, {}, { name = "now", when = "age > 0", enabled = false })
  test.that(
    "disabled",
    e.fired == 0 and not e.triggered and e.last == nil and e.once and mote.events.now == e
  )
  e.enabled = true
  mote.step(3)
  e.enabled = false
  mote.step()
  e.enabled = true
  mote.step()
  test.equal("once, through a switch", e.fired, 1)
  e:rearm()
  test.that("cleared", e.fired == 0 and e.last == nil)
  e.when = { { "x", ">", 5 } }
  mote.step()
  e.when[1][3] = -5
  mote.step()
  test.equal("changed in place", e.fired, 1)
  for _ = 1, 300 do
    p.group.events = { mote.event { when = "age > 0" } }
    mote.step()
    test.equal("a new event is armed", p.group.events[1].fired, 1)
  end
end)

test.case("many particles fire once each, at their own instants", function()
  local worst, start = 0, mote.time
  local e = mote.event {
    when = "x >= 1",
    actions = { function(p, hit) worst = math.max(worst, math.abs(hit.t - start - 1 / p.vx)) end },
  }
  mote.group({ events = { e } }):spawn(5000, { velocity = { mote.uniform(3, 30), 0 } })
  mote.step(40)
  test.equal("fired", e.fired, 5000)
  test.near("worst error", worst, 0, 1e-9)
end)

test.case("mistakes are named", function()
  test.fails(function() mote.event {} end, "needs when")
  test.fails(function() mote.event { when = { { "x", "=>", 1 } } } end, "when[1][2]")
  test.fails(function() mote.event { when = "x >" } end, "ends where")
  test.fails(function() mote.event { on = "brith" } end, '"birth"')
  test.fails(function() mote.group { events = { mote.event { when = "hieght < 0" } } } end, "hieght")
  test.fails(function() mote.group { events = { mote.event { on = floor(1) } } } end, "one of the deflectors")
  test.fails(function() mote.group { events = { mote.event { on = "ground" } } } end, "needs a ground")
  test.fails(
    function() mote.group { events = { mote.event { on = "birth", actions = { action.set { mas = 1 } } } } } end,
    '"mass"'
  )
  test.fails(function() mote.event { when = "x > 0", actions = { action.kill } } end, "with parentheses")
  test.fails(function() mote.event({ when = "x > 0" }).fired = 1 end, "read-only")
end)

test.case("action.set takes what g:set takes, in the same order", function()
  local values = { color = "#ff000080", blue = 1, alpha = 0.25, pinned = "x > 1" }
  local _, _, p = run(1, { position = { 2, 0 } }, { when = "t > 0", actions = { action.set(values) } })
  local q = mote.particle { position = { 2, 0 } }
  q.group:set(values)
  for _, each in ipairs { p, q } do
    test.that("written", each.color == "#ff00ff" and each.alpha == 0.25 and each.pinned == true)
  end
end)

test.case("the turn of a slide on a rough ramp is located", function()
  local ramp = mote.deflector.line { normal = { -0.6, 0.8 }, friction = 0.3, bounce = 0 }
  local block = { radius = 0, gravity = { 0, -10 }, velocity = { 4, 3 }, deflectors = { ramp } }
  local e, start = run(100, block, { when = "vx == 0" })
  test.near("the instant", e.last.t - start, 5 / (10 * (0.6 + 0.3 * 0.8)), 1e-9)
end)

test.case("a condition on the rotation is located", function()
  local e, start = run(40, { spin = 2 }, { when = "rotation > 0.333" })
  test.near("the instant", e.last.t - start, 0.1665, 1e-9)
end)

test.case("a slide without inertia is one impact", function()
  for _, wall in ipairs { floor(1), mote.deflector.circle { center = { 0, -5 }, radius = 5 } } do
    local slider = { motion = "inertialess", radius = 0, position = { 0, 0.3 }, deflectors = { wall } }
    slider.forces = { { 0.5, -1 } }
    local e, _, p = run(100, slider, { on = wall })
    test.equal(tostring(wall), e.fired, 1)
    test.that("it slid", p.x > 0.45)
  end
end)
