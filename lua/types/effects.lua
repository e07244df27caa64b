---@meta _
-- The bindings for births and walls.

---@class mote.core
local core = {}

---Returns the first of them.
---@type fun(group: integer, count: integer, spec: table): mote.Particle
core.spawn = nil
---@type fun(): userdata
core.new_emitter = nil
---@type fun(emitter: userdata, options: table, spec: table)
core.configure_emitter = nil

---@type fun(): userdata
core.new_wall = nil
---@type fun(wall: userdata, shape: string, options: table)
core.configure_wall = nil
---@type fun(wall: userdata): number
core.wall_impulse = nil

return core
