-- The console in the window.
local clamp = require "mote.ui.clamp"
local commands = require "mote.ui.commands"
local draw = require "mote.ui.draw"
local gui = require "mote.ui.gui"
local history = require "mote.ui.console.history"
local host = require "mote.ui.host"
local new_buffer = require "mote.ui.widgets.buffer"
local scrollback = require "mote.ui.console.scrollback"
local text = require "mote.ui.text"
local textbox = require "mote.ui.widgets.textbox"
local theme = require "mote.ui.theme"

local console = {}

local MOST_INPUT_ROWS, MOST_NAMES = 8, 200

local buffer = new_buffer("", true)
---Of the window's height.
local share = 0.4

scrollback.add("Lua, between steps. Try mote.time, selected, or help(mote.group).", theme.faint)

---Takes in what has been printed.
function console.listen()
  local printed = select(2, host.act "transcript") or ""
  if printed ~= "" then scrollback.add((printed:gsub("\n$", "")), theme.text) end
end

local function submit()
  local code = buffer.text
  if not code:find "%S" then return end
  local succeeded, why = host.act("evaluate", code)
  if not succeeded and not why then return buffer:insert "\n" end
  history.add(code)
  buffer:set ""
  local start = scrollback.next_line()
  scrollback.add("> " .. code:gsub("\n", "\n  "), theme.accent)
  console.listen()
  if why then scrollback.add(why, theme.red) end
  -- An error comes last, and must be seen.
  scrollback.show_from(why and scrollback.next_line() or start)
end

local function complete()
  local before = buffer.text:sub(1, buffer.caret)
  if not before:match("[^\n]*$"):find "%S" then return buffer:insert "  " end
  local _, list, length = host.act("complete", before)
  local names = {}
  for name in (list or ""):gmatch "[^\n]+" do
    names[#names + 1] = name
  end
  if not names[1] then return end
  -- They are sorted, so what the first and the last share, all do.
  local shared = names[1]
  while names[#names]:sub(1, #shared) ~= shared do
    shared = shared:sub(1, -2)
  end
  if #shared > length then
    buffer.anchor = buffer.caret - math.floor(length)
    buffer:insert(shared)
  elseif names[2] then
    local shown = table.concat(names, "  ", 1, math.min(#names, MOST_NAMES))
    scrollback.turn(-math.huge)
    scrollback.add(table.concat(draw.wrap(shown, gui.window.w - 60, theme.console), "\n"), theme.dim)
  end
end

---@param direction -1|1
local function browse(direction)
  local entry = history.browse(direction, buffer.text)
  if entry then buffer:set(entry) end
end

---Those that the buffer has no use for.
---@type table<string, fun()>
local KEYS = {
  ["return"] = submit,
  ["shift+return"] = function() buffer:insert "\n" end,
  tab = complete,
  up = function() browse(-1) end,
  down = function() browse(1) end,
  pageup = function() scrollback.turn(0.9) end,
  pagedown = function() scrollback.turn(-0.9) end,
  escape = commands.KEYS.f2,
  ["ctrl+l"] = scrollback.clear,
  ["ctrl+z"] = commands.KEYS["ctrl+z"],
  ["ctrl+c"] = function()
    if scrollback.copy() then return end
    buffer:select_all()
    buffer:insert ""
    history.rewind()
  end,
}

---@param input Input
local function handle(input)
  if buffer:handle(input) or input.kind ~= "key" then return end
  local name = input.key == "keypad enter" and "return" or input.key
  local action = KEYS[(input.ctrl and "ctrl+" or input.shift and "shift+" or "") .. name]
  if action then action() end
end

---@param room Rect it cuts the console off the bottom
function console.show(room)
  -- What an input method sends next goes elsewhere, so its unfinished text would never end.
  if gui.focus ~= "prompt" then buffer.composing = nil end
  if not commands.shown.console then return end
  if gui.focus == "prompt" then handle(gui.input) end
  local area = room:bottom(math.floor(clamp(share * gui.window.h, 84, room.h - 44)), theme.margin - 2)
  gui.cover("console", area)
  draw.panel(area)

  local grip = area:top(12, 0)
  local drag = gui.touch("console size", grip)
  if drag.held then share = (area.y + area.h - gui.y + 6) / gui.window.h end
  if drag.hovered then gui.cursor = "hand" end
  draw.box(grip:centered(36, 3), drag.hovered and theme.dim or theme.pressed, 2)

  local rows = clamp(#text.lines(buffer.text), 1, math.min(MOST_INPUT_ROWS, (area.h - 20) // theme.line))
  local well = area:bottom(rows * theme.line + 22, 0):inset(6)
  local touch = gui.touch("prompt", well)
  if scrollback.show(area:inset(14, 0)) or touch.pressed then gui.focus = "prompt" end
  draw.box(well, theme.well, 6)
  draw.frame(well, gui.focus == "prompt" and theme.selection or theme.rule, 6)
  local inside = well:inset(8, 5)
  draw.text(inside:left(2 * draw.advance(theme.console), 0):top(theme.line), ">", theme.accent, theme.console)
  textbox("prompt", inside, buffer, theme.console, touch)
end

return console
