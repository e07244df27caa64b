-- Rectangles. Layout is done by cutting pieces off their sides.
local theme = require "mote.ui.theme"

---@class Rect
---@field x number
---@field y number
---@field w number
---@field h number
local Rect = {}
Rect.__index = Rect

---@param x number
---@param y number
---@param w number
---@param h number
---@return Rect
local function new(x, y, w, h) return setmetatable({ x = x, y = y, w = w, h = h }, Rect) end

---Cuts a piece off, and a gap after it. So do `right`, `top` and `bottom`.
---@param width number
---@param gap? number
---@return Rect
function Rect:left(width, gap)
  local piece, taken = new(self.x, self.y, width, self.h), width + (gap or theme.gap)
  self.x, self.w = self.x + taken, self.w - taken
  return piece
end

---@param width number
---@param gap? number
---@return Rect
function Rect:right(width, gap)
  local piece = new(self.x + self.w - width, self.y, width, self.h)
  self.w = self.w - width - (gap or theme.gap)
  return piece
end

---@param height number
---@param gap? number
---@return Rect
function Rect:top(height, gap)
  local piece, taken = new(self.x, self.y, self.w, height), height + (gap or theme.gap)
  self.y, self.h = self.y + taken, self.h - taken
  return piece
end

---@param height number
---@param gap? number
---@return Rect
function Rect:bottom(height, gap)
  local piece = new(self.x, self.y + self.h - height, self.w, height)
  self.h = self.h - height - (gap or theme.gap)
  return piece
end

---A smaller copy.
---@param across number
---@param down? number the same by default
---@return Rect
function Rect:inset(across, down)
  down = down or across
  return new(self.x + across, self.y + down, self.w - 2 * across, self.h - 2 * down)
end

---A rectangle with the same middle.
---@param w number
---@param h number
---@return Rect
function Rect:centered(w, h) return new(self.x + (self.w - w) // 2, self.y + (self.h - h) // 2, w, h) end

---@return number x
---@return number y
function Rect:middle() return self.x + self.w / 2, self.y + self.h / 2 end

---@param x number
---@param y number
---@return boolean
function Rect:holds(x, y) return x >= self.x and y >= self.y and x < self.x + self.w and y < self.y + self.h end

---@param other Rect
---@return Rect
function Rect:within(other)
  local x, y = math.max(self.x, other.x), math.max(self.y, other.y)
  local right, bottom =
    math.min(self.x + self.w, other.x + other.w), math.min(self.y + self.h, other.y + other.h)
  return new(x, y, math.max(right - x, 0), math.max(bottom - y, 0))
end

return new
