-- Carrying a particle with the pointer, and throwing it.
local gui = require "mote.ui.gui"
local host = require "mote.ui.host"
local scene = require "mote.ui.scene"

local hand = {}

---In seconds: the hand's velocity is its mean over this long.
local THROW_SPAN = 0.1
local STILL = { 0, 0, 0 }

---@class Load
---@field pick Pick as it was at the press
---@field offset number[] from the particle to the pointer
---@field target number[]
---@field path { time: number, point: number[] }[] of the particle, by the clock of the inputs
---@field moved_at number by the clock of the frames
---@field former_velocity? number[] once it is lifted

---@param a number[]
---@param b number[]
---@param factor number
---@return number[]
local function difference(a, b, factor)
  return { (a[1] - b[1]) * factor, (a[2] - b[2]) * factor, (a[3] - b[3]) * factor }
end

---In simulated time. Nil while that stands still.
---@param load Load
---@param time number
---@return number[]?
local function velocity_of(load, time)
  local status, first, last = scene.status, load.path[1], load.path[#load.path]
  if status.paused or status.speed <= 0 then return nil end
  if time - last.time > 2 * THROW_SPAN then return STILL end
  return difference(
    last.point,
    first.point,
    1 / (math.max(time - first.time, THROW_SPAN / 10) * status.speed)
  )
end

---Changes nothing yet, for the press may prove to be a click.
---@param pick Pick
---@param time number
---@return Load
function hand.touch(pick, time)
  return {
    pick = pick,
    offset = difference(host.unproject(gui.x, gui.y, pick.depth), pick.position, 1),
    target = pick.position,
    path = { { time = time, point = pick.position } },
    moved_at = gui.now,
  }
end

---@param load Load
---@param time number
---@return boolean is_held
function hand.carry(load, time)
  if not load.former_velocity then
    host.act "mark undo"
    if scene.outline.has_graph then host.act "note drawing" end
    load.former_velocity = scene.tell("pointer", "grab", load.pick)
  end
  load.target = difference(host.unproject(gui.x, gui.y, load.pick.depth), load.offset, 1)
  load.moved_at = gui.now
  host.hold(load.pick.id, load.target, STILL)
  local held = host.held()
  if not held then return false end
  table.insert(load.path, { time = time, point = held.position })
  while load.path[3] and load.path[2].time < time - THROW_SPAN do
    table.remove(load.path, 1)
  end
  host.hold(load.pick.id, load.target, velocity_of(load, time) or STILL)
  return true
end

---For each pass while a particle is lifted: a pointer that stops sends no input to say so.
---@param load Load
---@return boolean is_held
function hand.keep(load)
  if not host.held() then return false end
  if gui.now - load.moved_at > THROW_SPAN then host.hold(load.pick.id, load.target, STILL) end
  return true
end

---While the scene is paused, a particle keeps the velocity that it had.
---@param load Load
---@param time number
function hand.throw(load, time)
  local held = host.held()
  host.let_go()
  scene.tell("pointer", "release", held, velocity_of(load, time) or load.former_velocity)
  host.act "note edit"
end

return hand
