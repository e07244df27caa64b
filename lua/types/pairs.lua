---@meta _
-- The bindings for links, and for what particles do to each other.

---@class mote.core
local core = {}

---@type fun(group: integer, from: mote.Particle, to: mote.Particle, length?: number)
core.connect = nil
---@type fun(group: integer, from: mote.Particle, to: mote.Particle)
core.disconnect = nil
---@type fun(group: integer, from: mote.Particle, to: mote.Particle): boolean
core.connected = nil
---@type fun(group: integer): function
core.each_link = nil

return core
