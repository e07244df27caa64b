-- Time, params, hooks and timers, and the library's fixed orders.
local test = require "lib.test"

local scene = mote.scene { dt = 0.1 }
local P = mote.params { k = 2, drag = { 0.1, min = 0, max = 1 } }
local log = {}
local function note(word)
  return function() log[#log + 1] = word .. mote.steps end
end
mote.every(0.3, note "every")
mote.after(0.25, note "after")
local stepped_at_load = pcall(mote.step)

test.case("the scene's defaults", function()
  test.equal("world", mote.world, scene)
  local got =
    table.concat({ scene.title, scene.size[1], scene.size[2], scene.space, scene.seed, mote.g }, " ")
  test.equal("options", got, "time.lua 1280 720 2d 1 9.80665")
  test.equal("module", require "mote", mote)
end)

test.case("timers made at load count from 0, and fire on the step however the time rounds", function()
  test.equal("taken", mote.step(12), 12)
  test.equal("firings", table.concat(log, " "), "after3 every3 every6 every9 every12")
end)

test.case("time is a product, and a change of dt rebases it", function()
  mote.step(988)
  test.equal("time", mote.time, 1000 * 0.1)
  scene.dt = 0.25
  mote.step(2)
  test.equal("rebased", mote.time, 100.5)
  test.equal("steps", mote.steps, 1002)
end)

test.case("a step hook sees the step's end, and a pause stops mote.step", function()
  local seen, stop = nil, mote.steps + 3
  mote.on("step", function(t, dt)
    seen = { t == mote.time, dt }
    if mote.steps == stop then mote.pause() end
  end)
  test.equal("taken", mote.step(10), 3)
  test.that("paused", mote.paused and seen[1] and seen[2] == 0.25)
  test.equal("while paused", mote.step(2), 2)
  mote.resume()
  test.equal("resumed", mote.paused, false)
end)

test.case("mote.step is an error while loading or stepping", function()
  local nested
  mote.after(0, function() nested = pcall(mote.step) end)
  mote.step()
  test.that("refused", stepped_at_load == false and nested == false)
end)

test.case("a timer shorter than the step fires several times", function()
  local count = 0
  mote.every(0.05, function() count = count + 1 end)
  mote.step(4)
  test.equal("count", count, 20)
end)

test.case("params", function()
  local p = mote.particle { forces = { function() return P.k end } }
  mote.params.k = 8
  mote.step()
  test.that("one value", P.k == 8 and P.drag == 0.1 and p.vx == 2)
  test.fails(function() return P.darg end, 'did you mean "drag"')
  test.fails(function() P.k = 0 / 0 end, "finite")
  test.fails(function() mote.params { k = 1 } end, "twice")
end)

test.case("pairs and next visit numbers, strings, then particles, each sorted", function()
  local g = mote.group {}
  local first, second = g:add {}, g:add {}
  local map = { [second] = "h", [first] = "g", b = "f", B = "e", [10] = "d", [2.5] = "c", "b", [-1] = "a" }
  local by_pairs, by_next = "", ""
  for _, value in pairs(map) do
    by_pairs = by_pairs .. value
  end
  for key, value in next, map do
    by_next, map[key] = by_next .. value, nil
  end
  test.equal("orders", by_pairs .. " " .. by_next, "abcdefgh abcdefgh")
end)

test.case("table.sort is stable", function()
  local list = {}
  for i = 1, 200 do
    list[i] = i
  end
  table.sort(list, function(a, b) return a % 3 < b % 3 end)
  for i = 2, 200 do
    test.that("order", list[i - 1] % 3 * 1000 + list[i - 1] < list[i] % 3 * 1000 + list[i])
  end
end)

test.case("noise is smooth, varied and within 0..1", function()
  local least, most = 1, 0
  for i = 1, 3000 do
    local x, y = i * 0.173 - 200, i * 0.031
    local value = mote.noise(x, y, 0.5)
    least, most = math.min(least, value), math.max(most, value)
    test.near("a step aside", mote.noise(x + 1e-4, y, 0.5), value, 1e-3)
  end
  test.that("range", least >= 0 and least < 0.3 and most > 0.7 and most <= 1)
end)

test.case("a timer that is made in a step does not hold up one that is due in it", function()
  scene.dt = 0.1
  local first, late = mote.steps, 0
  mote.on("step", function()
    mote.after(0, function() end)
  end)
  mote.every(0.3, function() late = late + (mote.steps - first) % 3 end)
  mote.step(300)
  test.equal("steps late", late, 0)
end)
