-- The grid and the labelled axes around a chart.
local axis = require "mote.ui.charts.axis"
local clamp = require "mote.ui.clamp"
local draw = require "mote.ui.draw"
local rect = require "mote.ui.rect"
local text = require "mote.ui.text"
local theme = require "mote.ui.theme"

local LABEL_HEIGHT, LEAST_GUTTER = 14, 24

---@param offset number
---@return string
local function offset_label(offset) return (offset > 0 and "+" or "") .. text.number(offset, 14) end

---@param area Rect
---@param across Axis
---@param up Axis
---@return Rect inside
return function(area, across, up)
  local gutter = LEAST_GUTTER
  for _, tick in ipairs(up.ticks) do
    gutter = math.max(gutter, math.ceil(draw.width(tick.label, theme.tick)))
  end
  local inside = area:inset(0)
  inside:left(gutter, 5)
  inside:bottom(LABEL_HEIGHT, 1)
  draw.box(inside, theme.well, 2)
  for _, tick in ipairs(up.ticks) do
    local y = inside.y + (inside.h - 1) * (1 - axis.share(up, tick.value))
    draw.box(rect(inside.x, y, inside.w, 1), tick.value == 0 and theme.pressed or theme.rule, 0)
    draw.text(rect(area.x, y - LABEL_HEIGHT / 2, gutter, LABEL_HEIGHT), tick.label, theme.dim, theme.tick, 1)
  end
  local free_from = area.x
  for _, tick in ipairs(across.ticks) do
    local x, width =
      inside.x + (inside.w - 1) * axis.share(across, tick.value), draw.width(tick.label, theme.tick)
    draw.box(rect(x, inside.y, 1, inside.h), tick.value == 0 and theme.pressed or theme.rule, 0)
    local left = clamp(x - width / 2, area.x, area.x + area.w - width)
    if left >= free_from then
      draw.text(rect(left, inside.y + inside.h + 2, width, LABEL_HEIGHT), tick.label, theme.dim, theme.tick)
      free_from = left + width + 6
    end
  end
  local corners = inside:inset(4, 1)
  if up.offset then draw.text(corners:top(LABEL_HEIGHT), offset_label(up.offset), theme.dim, theme.tick) end
  if across.offset then
    draw.text(corners:bottom(LABEL_HEIGHT), offset_label(across.offset), theme.dim, theme.tick, 1)
  end
  return inside
end
