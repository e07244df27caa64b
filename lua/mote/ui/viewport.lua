-- The pointer over the scene: the camera, the scene's hooks, and selecting and throwing particles.
local gui = require "mote.ui.gui"
local host = require "mote.ui.host"
local scene = require "mote.ui.scene"
local tools = require "mote.ui.tools"

local viewport = { is_following = false }

local ZOOM_PER_NOTCH = 1.15
---In pixels: a press that strays less than this is a click.
local CLICK_REACH = 3
---In seconds: a throw has the pointer's mean velocity over this long.
local THROW_SPAN = 0.1

---From a press to its release.
---@class Gesture
---@field button integer
---@field generation integer of the scene that it began in
---@field x number where the pointer was when it last had an effect
---@field y number
---@field has_moved? boolean
---@field camera? fun(dx: number, dy: number)
---@field pick? Pick
---@field offset? number[] from the pointer to the particle
---@field velocity? number[] that the particle had, once it is carried
---@field path { time: number, point: number[] }[]
---@field is_spent? boolean a tool has used the press

---@type Gesture?
local gesture

---@param a number[]
---@param b number[]
---@param factor number
---@return number[]
local function difference(a, b, factor)
  return { (a[1] - b[1]) * factor, (a[2] - b[2]) * factor, (a[3] - b[3]) * factor }
end

local function report_pointer()
  local is_down = gesture ~= nil and gesture.button == 1
  scene.tell("pointer", "move", host.unproject(gui.x, gui.y), is_down)
end

---@param input Input
local function press(input)
  local point = host.unproject(gui.x, gui.y)
  gesture = { button = input.button, generation = scene.status.generation, x = gui.x, y = gui.y, path = {} }
  gui.active, gui.focus = input.button == 1 and "viewport" or nil, nil
  if input.button ~= 1 or input.shift then
    gesture.camera = host.pan
  else
    local pick = host.pick(gui.x, gui.y)
    gesture.is_spent = tools.use(pick, point)
    if pick and not gesture.is_spent then
      gesture.pick, gesture.offset =
        pick, difference(host.unproject(gui.x, gui.y, pick.depth), pick.position, 1)
      gesture.path[1] = { time = input.time, point = pick.position }
    elseif scene.status.is_3d then
      gesture.camera = host.orbit
    end
  end
  report_pointer()
  scene.tell("pointer", "click", point, input.button)
end

---@param held Gesture
---@param time number
local function carry(held, time)
  if not held.velocity then
    if scene.outline.has_graph then host.act "mark undo" end
    held.velocity = scene.tell("pointer", "grab", held.pick)
    if held.velocity then
      host.hold(held.pick.group, held.pick.id)
    else
      held.pick = nil
    end
  end
  if not held.pick then return end
  local point = difference(host.unproject(gui.x, gui.y, held.pick.depth), held.offset, 1)
  table.insert(held.path, { time = time, point = point })
  while held.path[3] and held.path[2].time < time - THROW_SPAN do
    table.remove(held.path, 1)
  end
  scene.tell("pointer", "carry", held.pick, point)
end

---@param held Gesture
---@param time number
local function drag(held, time)
  local dx, dy = gui.x - held.x, gui.y - held.y
  held.has_moved = held.has_moved or math.max(math.abs(dx), math.abs(dy)) >= CLICK_REACH
  if not held.has_moved then return end
  held.x, held.y = gui.x, gui.y
  if held.pick then carry(held, time) end
  if held.camera then held.camera(dx, dy) end
  if held.camera == host.pan then viewport.is_following = false end
end

---While the scene is paused, a particle keeps the velocity that it had.
---@param held Gesture
---@param time number
local function throw(held, time)
  local status, first, last = scene.status, held.path[1], held.path[#held.path]
  if not status.paused and status.speed > 0 then
    local is_resting = time - last.time > 2 * THROW_SPAN
    local seconds = math.max(time - first.time, THROW_SPAN / 10) * status.speed
    held.velocity = difference(last.point, first.point, is_resting and 0 or 1 / seconds)
  end
  host.hold()
  scene.tell("pointer", "release", held.pick, held.velocity)
  host.act "note edit"
end

---@param held Gesture
---@param time number
local function release(held, time)
  gesture = nil
  if held.velocity then
    throw(held, time)
  elseif held.button == 1 and not held.has_moved and not held.is_spent then
    scene.tell("pointer", "select", held.pick)
  end
  report_pointer()
end

---For the end of a pass, when the panels have had their turn.
function viewport.update()
  local input, selected = gui.input, scene.outline.selected
  -- A hold ends with its scene, and in the next one the same numbers may mean another particle.
  if gesture and gesture.pick and gesture.generation ~= scene.status.generation then
    gesture.pick, gesture.velocity, gesture.is_spent = nil, nil, true
  end
  local is_free = not gui.top and not gui.active
  if input.kind == "press" and is_free and not gesture then
    press(input)
  elseif input.kind == "release" and gesture and gesture.button == input.button then
    release(gesture, input.time)
  elseif input.kind == "move" and (gesture or is_free) then
    if gesture then drag(gesture, input.time) end
    report_pointer()
  elseif input.kind == "wheel" and not gui.top then
    host.zoom(gui.x, gui.y, ZOOM_PER_NOTCH ^ input.notches)
  end
  local is_carrying = gesture and gesture.velocity
  if is_carrying then gui.cursor = "hand" end
  viewport.is_following = viewport.is_following and selected ~= nil
  if selected and viewport.is_following and not is_carrying then host.follow(selected.group, selected.id) end
end

return viewport
