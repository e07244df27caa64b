-- A swatch that opens a colour picker. Colours are "#rrggbb".
local clamp = require "mote.ui.clamp"
local draw = require "mote.ui.draw"
local field = require "mote.ui.widgets.field"
local gui = require "mote.ui.gui"
local rect = require "mote.ui.rect"
local theme = require "mote.ui.theme"
local widgets = require "mote.ui.widgets"

local PRESETS = { "#ffffff", "#ff4d4d", "#ff9a3c", "#ffe14d", "#4dd97a", "#3cd6e6", "#4d8dff", "#c06bff" }
local SIZE, CELL = { 180, 196 }, 4

---@param hue number all three from 0 to 1
---@param saturation number
---@param value number
---@return integer rgba
local function from_hsv(hue, saturation, value)
  local color = 0
  for _, phase in ipairs { 5, 3, 1 } do
    local k = (phase + hue * 6) % 6
    color = color << 8 | math.floor(255.99 * value * (1 - saturation * clamp(math.min(k, 4 - k), 0, 1)))
  end
  return color << 8 | 0xff
end

---@param color integer
---@return number[] hsv
local function to_hsv(color)
  local r, g, b = color >> 24, color >> 16 & 255, color >> 8 & 255
  local most = math.max(r, g, b)
  local range = most - math.min(r, g, b)
  if range == 0 then return { 0, 0, most / 255 } end
  local sector = most == r and (g - b) / range or most == g and (b - r) / range + 2 or (r - g) / range + 4
  return { sector / 6 % 1, range / most, most / 255 }
end

---@param hex string
---@return integer
local function parse(hex) return tonumber(hex:sub(2, 7), 16) << 8 | 0xff end

---@param square Rect
---@param hsv number[]
---@return boolean changed
local function shades(square, hsv)
  local held = gui.touch("shade", square).held
  if held then
    hsv[2], hsv[3] =
      clamp((gui.x - square.x) / square.w, 0, 1), 1 - clamp((gui.y - square.y) / square.h, 0, 1)
  end
  for x = 0, square.w - 1 do
    draw.box(rect(square.x + x, square.y, 1, square.h), from_hsv(hsv[1], x / square.w, 1), 0)
  end
  for y = 0, square.h - 1 do
    draw.box(rect(square.x, square.y + y, square.w, 1), math.floor(255 * y / square.h), 0)
  end
  draw.arc(square.x + hsv[2] * square.w, square.y + (1 - hsv[3]) * square.h, 4, 1.5, theme.text)
  return held
end

---@param strip Rect
---@param hsv number[]
---@return boolean changed
local function hues(strip, hsv)
  local held = gui.touch("hue", strip).held
  if held then hsv[1] = clamp((gui.x - strip.x) / strip.w, 0, 1) end
  for x = 0, strip.w - 1 do
    draw.box(rect(strip.x + x, strip.y, 1, strip.h), from_hsv(x / strip.w, 1, 1), 0)
  end
  draw.frame(rect(strip.x + hsv[1] * strip.w - 3, strip.y - 2, 6, strip.h + 4), theme.text, 2, 1.5)
  return held
end

---@param id string
---@param area Rect
---@param hex string
---@param commit Commit
return function(id, area, hex, commit)
  local touch = gui.touch(id, area, "Choose a colour")
  draw.box(area:inset(1), parse(hex))
  draw.frame(area:inset(1), touch.hovered and theme.text or theme.edge)
  widgets.popup(id, area, touch, SIZE, function(inside)
    -- Grey has no hue, so the picker keeps its own while the colour is the one that it gave.
    local kept, column = gui.memory "picker", inside:inset(CELL)
    if kept.hex ~= hex then
      kept.hex, kept.hsv = hex, to_hsv(parse(hex))
    end
    local is_shaded = shades(column:top(112, 8), kept.hsv)
    if hues(column:top(12, 8), kept.hsv) or is_shaded then
      kept.hex = ("#%06x"):format(from_hsv(table.unpack(kept.hsv)) >> 8)
      commit(kept.hex)
    end
    local row = column:top(18, 8)
    for _, preset in ipairs(PRESETS) do
      local swatch = row:left(18)
      draw.box(swatch, parse(preset))
      if gui.touch("preset " .. preset, swatch).clicked then commit(preset) end
    end
    field.text("hex", column:top(theme.row), hex, commit)
  end)
end
