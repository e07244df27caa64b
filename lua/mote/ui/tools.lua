-- The six tools for drawing a signal graph.
local draw = require "mote.ui.draw"
local gui = require "mote.ui.gui"
local host = require "mote.ui.host"
local scene = require "mote.ui.scene"
local theme = require "mote.ui.theme"
local toast = require "mote.ui.toast"
local widgets = require "mote.ui.widgets"

local tools = {}

local BUTTON = 38

---The name of each, which is also its icon's, then its title and what it does.
local TOOLS = {
  { "select", "Select", "Click a node to select it, or drag it." },
  {
    "chain",
    "Chain",
    "Click to add a node, linked from the selected one, and select it. Click a node to delete it.",
  },
  {
    "hub",
    "Hub",
    "Click to add a node, linked from the selected one, which stays selected. Click a node to delete it.",
  },
  { "link_out", "Link out", "Click a node to link the selected one to it, or to take that link away." },
  { "link_in", "Link in", "Click a node to link it to the selected one, or to take that link away." },
  { "signal", "Signal", "Click a node to give it signal." },
}

local chosen = 1

tools.COUNT = #TOOLS

---@param number integer
function tools.choose(number)
  if scene.outline.has_graph then chosen = number end
end

---Gets a left press on the scene first, and returns true if it has used it.
---@param pick Pick?
---@param point number[]
---@return boolean
function tools.use(pick, point)
  if not scene.outline.has_graph then return false end
  local tool = TOOLS[chosen][1]
  if tool == "select" then
    if pick then scene.tell("pointer", "select", pick) end
    return false
  end
  local outcome = scene.ask("tools", "foresee", tool, pick) or {}
  if outcome.acts then host.act "mark undo" end
  local why = outcome.hint or outcome.acts and scene.edit("tools", "use", tool, pick, point)
  if why then toast.say(why) end
  return true
end

---@param room Rect it cuts its row off the bottom
---@return Rect? rest of that row
function tools.show(room)
  if not scene.outline.has_graph then return nil end
  local row = room:bottom(BUTTON + 8, theme.margin - 2)
  local area = row:left((#TOOLS + 1) * (BUTTON + 2) + 17, theme.margin)
  gui.cover("tools", area)
  draw.panel(area)
  area = area:inset(4)
  for number, tool in ipairs(TOOLS) do
    local cell, tip = area:left(BUTTON, 2), ("%s (%d)\n%s"):format(tool[2], number, tool[3])
    if
      widgets.button(tool[1], cell, { icon = tool[1], tip = tip, is_on = number == chosen, scale = 1.25 })
    then
      chosen = number
    end
    draw.text(cell:inset(2, 0):bottom(12), tostring(number), theme.faint, theme.tick, 1)
  end
  draw.box(area:left(9, 2):centered(1, 22), theme.edge, 0)
  if widgets.button("undo", area:left(BUTTON), { icon = "undo", tip = "Undo\nCtrl+Z", scale = 1.1 }) then
    host.act "undo"
  end
  return row
end

return tools
