-- One step: its order, what rules see and may do, plain impacts and births, and results that are not finite.
-- also: --no-compile
-- also: --threads 3
local test = require "lib.test"

mote.scene { dt = 0.125 }

test.case("motion, then custom deflectors, then update, then deaths, then hooks", function()
  local count
  local g = mote.group {
    fields = { seen = 0 },
    deflectors = { function(p) return p.x * 10, p.y, p.vx, 1 end, function() end },
    update = function(p, t, dt) p.seen = p.x + t + dt end,
  }
  local p = g:add { velocity = { 8, 0 } }
  g:add { lifetime = 0.1 }
  mote.after(0.1, function() count = #g end)
  mote.step()
  test.equal("state", ("%g %g %g %d"):format(p.x, p.vy, p.seen, count), "10 1 10.25 1")
end)

test.case("a force sees other particles at its instant, and update as at the step's start", function()
  local early = mote.particle { velocity = { 8, 0 } }
  local g = mote.group { fields = { seen = 0 } }
  local first, last
  g:spawn(300, {
    velocity = { 16, 0 },
    init = function(p)
      first, last = first or p, p
    end,
  })
  local late = mote.particle { velocity = { 24, 0 } }
  g.forces = { function() return 0, early.x + first.x + last.x + late.x end }
  g.update = function(p) p.seen = early.x + first.x + last.x + late.x + first.seen end
  local middle = g:get(first.id + 200)
  mote.step()
  test.that("first step", middle.vy == 0.5 and middle.seen == 0)
  local before = first.seen
  mote.step()
  test.that("second step", middle.vy == 2 and middle.seen == 8 + before)
end)

test.case("in a large group, a lifetime that is cut short ends on time, whoever cuts it", function()
  local function is_chosen(p) return p.y == 12345 end
  local function cut(p)
    if is_chosen(p) then p.lifetime = p.age + 0.3 end
  end
  local function once(g, key, value)
    g[key] = value
    mote.step()
    g[key] = key == "events" and {} or nil
  end
  local WAYS = {
    handle = function(g) cut(g:select(is_chosen)[1]) end,
    set = function(g)
      g:set { lifetime = function(p) return is_chosen(p) and p.age + 0.3 or 99 end }
    end,
    update = function(g) once(g, "update", cut) end,
    interpreted = function(g)
      once(g, "update", function(p)
        if is_chosen(p) then mote.state.cut = cut(p) end
      end)
    end,
    action = function(g)
      local action = mote.action.set { lifetime = "age + 0.3" }
      once(g, "events", { mote.event { when = is_chosen, actions = { action } } })
    end,
  }
  for name, way in pairs(WAYS) do
    local g = mote.group { lifetime = mote.uniform(90, 99) }
    g:spawn(40000, { init = function(p, i) p.y = i end })
    mote.step(2)
    way(g)
    mote.step(2)
    test.that(name .. ": not early", #g == 40000)
    mote.step()
    test.that(name .. ": not late", #g == 39999)
    g:clear()
  end
end)

test.case("only update may write", function()
  local g = mote.group {}
  local p = g:add {}
  g.forces = { function(q) q.x = 1 end }
  test.fails(mote.step, "force")
  g.forces, g.deflectors = {}, { function(q) q:kill() end }
  test.fails(mote.step, "deflector")
  test.fails(function()
    g:select(function(q) q.x = 1 end)
  end, "condition")
  test.that("untouched", p.alive and p.x == 0)
end)

test.case("a result that is not finite stops the run, and the particle keeps its state", function()
  local FIRST = tonumber(select(2, pcall(error, "", 2)):match ":(%d+):") + 1
  local RULES = {
    { forces = { function(p) return 1 / (p.y - 200) end } },
    { deflectors = { function(p) return p.x, p.y, math.sqrt(math.abs(p.y - 200) - 1), 0 end } },
    { update = function(p) p.vy = 1 / (p.y - 200) end },
  }
  for i, options in ipairs(RULES) do
    local g = mote.group(options)
    g:spawn(300, { velocity = { 8, 0 }, init = function(p, k) p.y = k end })
    local bad = g:nearest { 0, 200 }
    local line = "step.lua:" .. FIRST + i
    test.fails(mote.step, line, "finite", "particle " .. bad.id, "t = ")
    test.that("kept", bad.x == 0 and bad.vx == 8 and bad.vy == 0)
    g:clear()
  end
end)

test.case("random numbers in rules differ by particle, step, rule and call", function()
  local function kick() return math.random(), math.random() end
  local g = mote.group { fields = { a = 0, b = 0 }, integrator = "euler", forces = { kick } }
  g.update = function(p)
    p.a, p.b = math.random(), p.a
  end
  g:spawn(4000, {})
  mote.step(2)
  test.near("mean", g:mean(function(p) return p.a end), 0.5, 0.02)
  test.near("variance", g:mean(function(p) return (p.a - 0.5) ^ 2 end), 1 / 12, 0.005)
  test.near("steps", g:mean(function(p) return (p.a - 0.5) * (p.b - 0.5) end), 0, 0.005)
  test.near("rules", g:mean(function(p) return (p.a - 0.5) * (p.vx * 4 - 0.5) end), 0, 0.005)
  test.near("calls", g:mean(function(p) return (p.vy * 4 - 0.5) * (p.vx * 4 - 0.5) end), 0, 0.005)
end)

test.case("an impact on a line falls at its own instant", function()
  local wall = mote.deflector.line { point = { 0, 7 }, normal = { 0, -3 }, bounce = 0.5 }
  local p = mote.particle { velocity = { 1, 0 }, gravity = { 0, 20 }, deflectors = { wall } }
  mote.step(8)
  local impact = math.sqrt(0.5)
  local after = 1 - impact
  test.near("y", p.y, 5 - 10 * impact * after + 10 * after ^ 2, 1e-12)
  test.near("vy", p.vy, -10 * impact + 20 * after, 1e-12)
  test.near("x", p.x, 1, 1e-12)
end)

test.case("a box folds a straight flight", function()
  local box = mote.deflector.box { min = { -2, -2 }, max = { 12, 12 } }
  local p = mote.particle { position = { 1, 2 }, velocity = { 333, -47 }, deflectors = { box } }
  mote.step(8)
  test.near("x", p.x, 20 - 334 % 20, 1e-10)
  test.near("y", p.y, 20 - -45 % 20, 1e-10)
end)

test.case("a steady emitter carries fractions over, and its stream has no bands", function()
  local g = mote.group { emitters = { mote.emitter { rate = 30, velocity = { 60, 0 } } } }
  mote.step(7)
  test.equal("born", #g, 26)
  local k = 0
  for p in g:each() do
    k = k + 1
    test.near("age", p.age, 0.875 - k / 30, 1e-12)
    test.near("x", p.x, 60 * p.age, 1e-12)
  end
end)
