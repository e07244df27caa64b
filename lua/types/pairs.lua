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

---Makes a coupling if it is given none.
---@type fun(coupling: userdata?, group: integer, source: integer, options: table): userdata
core.configure_coupling = nil
---@type fun(group: integer, config: table)
core.configure_pairs = nil
---The total over a law's pairs of their energy, or else of r · push.
---@type fun(coupling: userdata, wants_energy: boolean?): number
core.measure_pairs = nil

---@type fun(group: integer, config: table)
core.configure_touch = nil
---To a point's nearest image, in the particle's periodic box.
---@type fun(p: mote.Particle, x: number, y: number, z: number): number
core.distance_to = nil
---Whether it dies when this step ends.
---@type fun(p: mote.Particle): boolean
core.is_doomed = nil
---@type fun(kept: mote.Particle, lost: mote.Particle, is_fixed: boolean)
core.merge = nil

return core
