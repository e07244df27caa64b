---@meta _
-- The bindings for births and walls.

---@class mote.core
local core = {}

---Returns the first of them. `origin` and `velocity` are added to what the spec gives, and `parent`
---goes to its `init`.
---@type fun(group: integer, count: integer, spec: table, origin?: table, velocity?: table, parent?: any): mote.Particle
core.spawn = nil
---@type fun(): userdata
core.new_emitter = nil
---@type fun(emitter: userdata, options: table, spec: table)
core.configure_emitter = nil
---@type fun(emitter: userdata, group: integer, count: integer)
core.burst = nil
---Gives the picture's height in pixels too, or else nil and the reason.
---@type fun(kind: "text"|"image", text_or_path: string): any, any
core.new_stencil = nil

---@type fun(): userdata
core.new_wall = nil
---@type fun(wall: userdata, shape: string, options: table)
core.configure_wall = nil
---The driver is called before each step, with its start and its end.
---@type fun(wall: userdata, driver?: fun(from: number, to: number))
core.set_wall_driver = nil
---@type fun(wall: userdata): number
core.wall_impulse = nil
---How far its velocity has carried it from where it was configured.
---@type fun(wall: userdata): number, number, number
core.wall_shift = nil
---@type fun(wall: userdata)
core.clear_wall_shift = nil

return core
