-- How a group is drawn.
local check = require "mote.check"

local look = {}

---@class mote.Look
---@field shape? "disc"
---@field blend? "alpha"|"add" with "add", overlapping particles get brighter

look.check = check.record({
  shape = check.one_of "disc",
  blend = check.one_of("alpha", "add"),
}, { shape = "disc", blend = "alpha" })

return look
