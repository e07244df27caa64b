-- Says which event has paused the scene, and where it hit.
local commands = require "mote.ui.commands"
local draw = require "mote.ui.draw"
local gui = require "mote.ui.gui"
local host = require "mote.ui.host"
local icon = require "mote.ui.icons"
local scene = require "mote.ui.scene"
local text = require "mote.ui.text"
local theme = require "mote.ui.theme"
local widgets = require "mote.ui.widgets"

local banner = {}

---In pixels around the hit: the particle and its arrows.
local CLEARANCE = 140

---@param status Status
---@param prefix ""|"v"
---@return string
local function vector(status, prefix)
  local parts = {}
  for axis in (status.is_3d and "xyz" or "xy"):gmatch "." do
    local value = status["hit_" .. prefix .. axis]
    -- A located zero is only zero to rounding.
    parts[#parts + 1] = ("%s%s = %s"):format(
      prefix,
      axis,
      text.number(math.abs(value) < 1e-11 and 0 or value, 6)
    )
  end
  return table.concat(parts, "   ")
end

---How far the hit is from an area, in pixels.
---@param status Status
---@param area Rect
---@return number
local function distance_to_hit(status, area)
  local x, y = host.project { status.hit_x, status.hit_y, status.hit_z }
  if not x then return math.huge end
  return math.max(area.x - x, x - area.x - area.w, area.y - y, y - area.y - area.h)
end

---@param room Rect it cuts the banner off the bottom, or off the top if it would hide the hit
function banner.show(room)
  local status = scene.status
  if not status.pause_event then return end
  local title = ("Paused by “%s”"):format(status.pause_event)
  local lines = {
    ("t = %s s   particle #%d"):format(text.number(status.hit_t, 7), status.hit_id),
    vector(status, ""),
    vector(status, "v"),
  }
  local width = draw.width(title, theme.strong) + 110
  for _, line in ipairs(lines) do
    width = math.max(width, draw.width(line, theme.code))
  end
  local height = 44 + #lines * theme.line
  ---@param row Rect
  ---@return Rect
  local function middle_of(row) return row:centered(math.min(width + 28, row.w), row.h) end
  local below = distance_to_hit(status, middle_of(room:inset(0):bottom(height)))
  local above = distance_to_hit(status, middle_of(room:inset(0):top(height)))
  local side = below < math.min(CLEARANCE, above) and room.top or room.bottom
  local area = middle_of(side(room, height, theme.margin))
  gui.cover("banner", area)
  draw.panel(area)
  draw.frame(area, theme.green, theme.corner)
  area = area:inset(14, 8)
  local head = area:top(24)
  icon("tick", head:left(14, 6), theme.green)
  if widgets.button("resume", head:right(72):inset(0, 1), { label = "Resume", tip = "Run on\nSpace" }) then
    commands.KEYS.space()
  end
  draw.text(head, title, theme.text, theme.strong)
  for i, line in ipairs(lines) do
    draw.text(area:top(theme.line, 0), line, i == 1 and theme.green or theme.dim, theme.code)
  end
end

return banner
