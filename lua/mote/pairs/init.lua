-- The options of a group by which its particles act on each other.
local check = require "mote.check"
local core = require "mote.core"

local interactions = {}

---@class mote.Interactions

---@type table<string, Option>
interactions.OPTIONS = {
  collide = { check = check.or_false(check.table) },
  neighbors = { check = check.or_false(check.table) },
}

---Passes them on, and adds to the group's configuration what a graph needs.
---@param group State
---@param config table
function interactions.configure(group, config)
  config.pairs = { signal = group.kind.name == "graph" and group.own.signal or nil }
  core.configure_pairs(group.index, config.pairs)
end

return interactions
