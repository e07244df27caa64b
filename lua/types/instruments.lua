---@meta _
-- The bindings of src/script/bind_instrument.c.

---@class mote.core
local core = {}

---Calls a function that may not change the simulation, with a random stream of its own.
---@type fun(fn: function, ...: any): ...
core.observe = nil
---@type fun(): boolean
core.is_observing = nil
---How many of a rule's values fall into each of some equal bins.
---@type fun(group: integer, rule: userdata, min: number, max: number, bins: integer): integer[]
core.count_bins = nil
