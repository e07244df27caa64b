-- A text that is being edited. Places count the bytes before them, and lie between characters.
local host = require "mote.ui.host"
local text = require "mote.ui.text"

---@class Buffer
---@field text string
---@field caret integer
---@field anchor integer the other end of the selection
---@field has_lines boolean it may hold line feeds
---@field earlier { text: string, caret: integer }[]
---@field is_typing? boolean the last change added a letter, so the next is undone with it
---@field composing? string what an input method has so far
local Buffer = {}
Buffer.__index = Buffer

local MOST_UNDOS = 200
local WORD = "[%w_\128-\255]"

---@param whole string
function Buffer:set(whole)
  self.text, self.earlier, self.is_typing = text.clean(whole), {}, false
  self:move(#self.text)
end

---@param place integer
---@param selects? boolean
function Buffer:move(place, selects)
  self.caret, self.anchor, self.is_typing = place, selects and self.anchor or place, false
end

---@return integer from
---@return integer to
function Buffer:range() return math.min(self.caret, self.anchor), math.max(self.caret, self.anchor) end

function Buffer:select_all()
  self.anchor, self.caret = 0, #self.text
end

function Buffer:select_word()
  self.anchor = self.caret - #self.text:sub(1, self.caret):reverse():match("^" .. WORD .. "*")
  self.caret = self.caret + #self.text:match("^" .. WORD .. "*", self.caret + 1)
end

---Replaces the selection.
---@param typed string
function Buffer:insert(typed)
  typed = text.clean(typed)
  if not self.has_lines then typed = typed:gsub("\n", " ") end
  local from, to = self:range()
  local is_letter = from == to and typed:find "^%w$" ~= nil
  if not (is_letter and self.is_typing) then
    table.insert(self.earlier, { text = self.text, caret = self.caret })
  end
  if #self.earlier > MOST_UNDOS then table.remove(self.earlier, 1) end
  self.text = self.text:sub(1, from) .. typed .. self.text:sub(to + 1)
  self:move(from + #typed)
  self.is_typing = is_letter
end

---The line, from 1, and the number of characters before the place in it.
---@param place integer
---@return integer
---@return integer
function Buffer:locate(place)
  local lines = text.lines(self.text:sub(1, place))
  return #lines, text.length(lines[#lines])
end

---The nearest place to a line and column.
---@param row integer
---@param column integer
---@return integer
function Buffer:place_at(row, column)
  local lines, place = text.lines(self.text), 0
  row = math.max(1, math.min(row, #lines))
  for i = 1, row - 1 do
    place = place + #lines[i] + 1
  end
  return place + text.bytes(lines[row], column)
end

---Where a key leads, if it moves at all.
---@param key string
---@param by_word boolean?
---@return integer?
function Buffer:target(key, by_word)
  local whole, caret = self.text, self.caret
  local row, column = self:locate(caret)
  local word = "^" .. WORD:gsub("%[", "[^") .. "*" .. WORD .. "*"
  if key == "left" then
    if by_word then return caret - #whole:sub(1, caret):reverse():match(word) end
    return (utf8.offset(whole, -1, caret + 1) or 1) - 1
  elseif key == "right" then
    if by_word then return caret + #whole:match(word, caret + 1) end
    return (utf8.offset(whole, 2, caret + 1) or #whole + 1) - 1
  elseif key == "home" then
    return by_word and 0 or self:place_at(row, 0)
  elseif key == "end" then
    return by_word and #whole or self:place_at(row, #whole)
  elseif key == "up" and row > 1 or key == "down" and whole:find("\n", caret + 1, true) then
    return self:place_at(key == "up" and row - 1 or row + 1, column)
  end
end

---Deletes the selection, or else as far as a key would move.
---@param key string
---@param by_word boolean?
function Buffer:delete(key, by_word)
  if self.caret == self.anchor then self.anchor = self:target(key, by_word) or self.caret end
  self:insert ""
end

---@return boolean whether there was a selection
function Buffer:copy()
  local from, to = self:range()
  if from < to then host.act("copy", self.text:sub(from + 1, to)) end
  return from < to
end

---With Ctrl. Each returns false if it has nothing to do.
---@type table<string, fun(buffer: Buffer): boolean?>
local SHORTCUTS = {
  a = Buffer.select_all,
  c = Buffer.copy,
  x = function(buffer) return buffer:copy() and buffer:insert "" end,
  v = function(buffer) buffer:insert(select(2, host.act "paste") or "") end,
  w = function(buffer) buffer:delete("left", true) end,
  u = function(buffer) buffer:delete "home" end,
  k = function(buffer) buffer:delete "end" end,
  z = function(buffer)
    local earlier = table.remove(buffer.earlier)
    if not earlier then return false end
    buffer.text = earlier.text
    buffer:move(earlier.caret)
  end,
}

---@param input Input
---@return boolean whether it was used
function Buffer:press(input)
  local key, by_word = input.key or "", input.ctrl or input.alt
  local target = self:target(key, by_word)
  if target then
    local from, to = self:range()
    if from < to and not input.shift and not by_word then
      target = ({ left = from, right = to })[key] or target
    end
    self:move(target, input.shift)
  elseif key == "backspace" or key == "delete" then
    self:delete(key == "delete" and "right" or "left", by_word)
  else
    -- Some systems report AltGr as Ctrl and Alt, and that types a character.
    return input.ctrl == true and not input.alt and SHORTCUTS[key] ~= nil and SHORTCUTS[key](self) ~= false
  end
  return true
end

---@param input Input
---@return boolean whether it was used
function Buffer:handle(input)
  if input.kind == "text" then
    self.composing = nil
    self:insert(input.text)
  elseif input.kind == "compose" then
    self.composing = input.text ~= "" and text.clean(input.text) or nil
  else
    return input.kind == "key" and (self.composing ~= nil or self:press(input))
  end
  return true
end

---@param whole string
---@param has_lines boolean
---@return Buffer
return function(whole, has_lines)
  local buffer = setmetatable({ has_lines = has_lines }, Buffer)
  buffer:set(whole)
  return buffer
end
