-- Shows a buffer in a monospaced style, and lets the pointer place the caret and select.
local clamp = require "mote.ui.clamp"
local draw = require "mote.ui.draw"
local gui = require "mote.ui.gui"
local rect = require "mote.ui.rect"
local text = require "mote.ui.text"
local theme = require "mote.ui.theme"

---@param buffer Buffer
---@param touch Touch
---@param row integer
---@param column integer
local function point_at(buffer, touch, row, column)
  local clicks = touch.pressed and gui.input.clicks or 1
  buffer:move(buffer:place_at(row, column), not touch.pressed or gui.input.shift)
  if clicks == 2 then buffer:select_word() end
  if clicks > 2 then buffer:select_all() end
end

---@param id string
---@param area Rect
---@param buffer Buffer
---@param style TextStyle
---@param touch Touch
return function(id, area, buffer, style, touch)
  local view, advance = gui.memory(id), draw.advance(style)
  local columns, rows =
    math.max(math.floor(area.w / advance), 1), math.max(math.floor(area.h / theme.line), 1)
  local left, top = view.left or 0, view.top or 0
  if touch.hovered then gui.cursor = "text" end
  if touch.held then
    local column = left + math.floor((gui.x - area.x) / advance + 0.5)
    point_at(buffer, touch, top + 1 + math.floor((gui.y - area.y) / theme.line), column)
  end

  local composing = buffer.composing or ""
  local lines = text.lines(buffer.text:sub(1, buffer.caret) .. composing .. buffer.text:sub(buffer.caret + 1))
  local row, start = buffer:locate(buffer.caret)
  local column = start + text.length(composing)
  left = clamp(math.min(left, text.length(lines[row]) - columns), math.max(column - columns, 0), column)
  top = clamp(math.min(top, #lines - rows), math.max(row - rows, 0), row - 1)
  view.left, view.top = left, top

  ---@param line integer
  ---@param from integer
  ---@param to integer
  ---@return Rect
  local function span(line, from, to)
    from, to = clamp(from - left, 0, columns), clamp(to - left, 0, columns)
    return rect(
      area.x + from * advance,
      area.y + (line - top - 1) * theme.line,
      (to - from) * advance,
      theme.line
    )
  end

  local from, to = buffer:range()
  local first_row, first_column = buffer:locate(from)
  local last_row, last_column = buffer:locate(to)
  for i = top + 1, math.min(top + rows, #lines) do
    if from < to and i >= first_row and i <= last_row then
      local stop = i == last_row and last_column or text.length(lines[i]) + 1
      draw.box(span(i, i == first_row and first_column or 0, stop), theme.selection, 2)
    end
    draw.text(span(i, left, left + columns), text.slice(lines[i], left, left + columns), theme.text, style)
  end
  if gui.focus == id then
    draw.box(span(row, start, column):bottom(1), theme.text, 0)
    gui.caret = span(row, column, column)
    draw.box(gui.caret:inset(-0.75, 2), theme.accent, 0)
  end
end
