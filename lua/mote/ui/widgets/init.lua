-- Buttons, sliders, switches and menus.
local clamp = require "mote.ui.clamp"
local draw = require "mote.ui.draw"
local gui = require "mote.ui.gui"
local icon = require "mote.ui.icons"
local rect = require "mote.ui.rect"
local theme = require "mote.ui.theme"

local widgets = {}

---@class ButtonLook
---@field icon? string
---@field label? string
---@field tip? string
---@field is_on? boolean
---@field scale? number of the icon

---@param id string
---@param area Rect
---@param look ButtonLook
---@return boolean clicked
function widgets.button(id, area, look)
  local touch = gui.touch(id, area, look.tip)
  local fill = touch.hovered and (gui.active == id and theme.pressed or theme.hovered)
    or look.label and theme.raised
  if look.is_on then draw.box(area, theme.selection, 6) end
  if fill then draw.box(area, fill, look.label and theme.small_corner or 6) end
  local color = (look.is_on or touch.hovered or look.label) and theme.text or theme.dim
  if look.label then draw.text(area, look.label, color, theme.body, 0.5) end
  if look.icon then icon(look.icon, area, color, look.scale) end
  return touch.clicked
end

---@param id string
---@param area Rect
---@param share number from 0 to 1
---@param tip? string
---@return number? share to which it has been dragged
function widgets.slider(id, area, share, tip)
  local touch, track = gui.touch(id, area, tip), area:centered(area.w - 12, 4)
  local dragged = touch.held and clamp((gui.x - track.x) / track.w, 0, 1) or nil
  local filled = track.w * clamp(dragged or share, 0, 1)
  draw.box(track, theme.hovered, 2)
  draw.box(rect(track.x, track.y, filled, track.h), theme.accent, 2)
  if touch.hovered or gui.active == id then draw.disc(track.x + filled, track.y + 2, 9, theme.selection) end
  draw.disc(track.x + filled, track.y + 2, 5.5, theme.text)
  return dragged
end

---@param id string
---@param area Rect
---@param is_on boolean
---@param tip? string
---@return boolean clicked
function widgets.switch(id, area, is_on, tip)
  local touch, track = gui.touch(id, area, tip), area:centered(26, 14)
  draw.box(track, is_on and theme.accent or theme.pressed, 7)
  draw.disc(
    track.x + (is_on and 19 or 7),
    track.y + 7,
    5,
    (is_on or touch.hovered) and theme.text or theme.dim
  )
  return touch.clicked
end

---Opens and closes a panel beside a widget. It is shown last, over everything else.
---@param id string
---@param area Rect of the widget
---@param touch Touch of the widget
---@param size number[] the panel's width and height
---@param fill fun(inside: Rect)
function widgets.popup(id, area, touch, size, fill)
  local is_open = gui.popup and gui.popup.id == id
  if touch.pressed then
    is_open = not is_open
    gui.popup = is_open and { id = id } or nil
  elseif is_open and gui.input.kind == "press" and gui.top ~= "popup" then
    gui.popup, is_open = nil, false
  end
  if not is_open then return end
  gui.popup.show = function()
    local w, h = size[1] + 8, size[2] + 8
    local y = area.y + area.h + h + 4 > gui.window.h and area.y - h - 2 or area.y + area.h + 2
    local panel = rect(clamp(area.x, 2, gui.window.w - w - 4), math.max(y, 2), w, h)
    gui.cover("popup", panel)
    draw.panel(panel, theme.solid)
    fill(panel:inset(4))
  end
end

local MENU_ROWS = 12

---@param id string
---@param area Rect
---@param shown string
---@param choices string[]
---@param choose fun(choice: string)
function widgets.menu(id, area, shown, choices, choose)
  local touch, inside = gui.touch(id, area), area:inset(0)
  draw.box(area, touch.hovered and theme.hovered or theme.raised)
  icon("open", inside:right(16, 0), theme.dim, 0.9)
  inside:left(6, 0)
  draw.text(inside, shown)
  local width, rows = area.w - 8, math.min(#choices, MENU_ROWS)
  for _, choice in ipairs(choices) do
    width = math.max(width, draw.width(choice) + 16)
  end
  local size = { width * math.ceil(#choices / MENU_ROWS), rows * theme.row }
  widgets.popup(id, area, touch, size, function(list)
    for i, choice in ipairs(choices) do
      local row =
        rect(list.x + (i - 1) // rows * width, list.y + (i - 1) % rows * theme.row, width, theme.row)
      local pick = gui.touch("choice " .. choice, row)
      if pick.hovered then draw.box(row, theme.selection) end
      draw.text(row:inset(6, 0), choice, choice == shown and theme.accent or theme.text)
      if pick.clicked then
        gui.popup = nil
        choose(choice)
      end
    end
  end)
end

local TIP_DELAY = 0.35

---The open popup and the tooltip. For the end of a pass.
function widgets.show_floating()
  if gui.popup and gui.popup.show then
    gui.popup.show()
  else
    gui.popup = nil
  end
  local tip = gui.tip
  if not tip or gui.popup then return end
  local kept = gui.memory("tip " .. tip.text)
  kept.due = kept.due or gui.now + TIP_DELAY
  if gui.now < kept.due then return gui.wake_at(kept.due) end
  local lines, width = draw.wrap(tip.text, 300), 0
  for _, line in ipairs(lines) do
    width = math.max(width, draw.width(line) + 16)
  end
  local height, below = #lines * theme.line + 8, tip.area.y + tip.area.h + 10
  local x = clamp(tip.area:middle() - width // 2, 4, gui.window.w - width - 4)
  local area = rect(x, below + height > gui.window.h and tip.area.y - height - 10 or below, width, height)
  draw.panel(area, theme.solid)
  area = area:inset(8, 4)
  for i, line in ipairs(lines) do
    draw.text(area:top(theme.line, 0), line, i == 1 and theme.text or theme.dim)
  end
end

return widgets
