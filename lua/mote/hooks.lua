-- Hooks and timers: the scene's functions that run once for the whole world.
local check = require "mote.check"
local core = require "mote.core"

local hooks = {}

---@type table<string, function[]>
local listeners = { step = {}, key = {}, click = {} }
local check_hook = check.one_of("step", "key", "click")

---@class Timer
---@field origin number
---@field period number
---@field count integer the number of the next firing
---@field repeats boolean
---@field fn function

---In the order in which they were made.
---@type Timer[]
local timers = {}

---In steps. A timer for exactly n steps fires after step n, however the time rounds.
local TOLERANCE = 1e-9

---@return integer? index of the timer that is due first
---@return number time at which it counts as due
local function earliest()
  local first, time = nil, math.huge
  for i, timer in ipairs(timers) do
    local due = timer.origin + timer.count * timer.period
    if due < time then
      first, time = i, due
    end
  end
  return first, time - TOLERANCE * select(3, core.clock())
end

local function schedule() core.wake_at(#listeners.step > 0 and -math.huge or select(2, earliest())) end

---Calls `fn` when something happens: "step" `fn(t, dt)` after each step, "key" `fn(name)`, or
---"click" `fn(x, y, button)`.
---@param what "step"|"key"|"click"
---@param fn function
function hooks.on(what, fn)
  table.insert(
    listeners[check_hook(what, "on: the first argument")],
    check.callable(fn, "on: the second argument")
  )
  schedule()
end

---@param name string
---@param period number
---@param fn any
local function start(name, period, fn)
  check.callable(fn, name .. ": the second argument")
  timers[#timers + 1] =
    { origin = core.clock(), period = period, count = 1, repeats = name == "every", fn = fn }
  schedule()
end

---Calls `fn(t)` again and again, on simulated time.
---@param seconds number
---@param fn fun(t: number)
function hooks.every(seconds, fn) start("every", check.positive(seconds, "every: the period"), fn) end

---Calls `fn(t)` once, when this much simulated time has passed.
---@param seconds number
---@param fn fun(t: number)
function hooks.after(seconds, fn) start("after", check.not_negative(seconds, "after: the delay"), fn) end

---Hooks that are added meanwhile wait for the next time.
---@param what string
---@param ... any
function hooks.emit(what, ...)
  local list = listeners[what]
  for i = 1, #list do
    list[i](...)
  end
end

function hooks.after_step()
  local now, _, dt = core.clock()
  -- Timers that are made meanwhile wait too, or `after(0)` could keep a step from ending.
  local known = #timers
  hooks.emit("step", now, dt)
  while true do
    local index, due = earliest()
    if not index or due > now or index > known then break end
    local timer = timers[index]
    timer.count = timer.count + 1
    if not timer.repeats then
      table.remove(timers, index)
      known = known - 1
    end
    timer.fn(now)
  end
  schedule()
end

return hooks
