-- Signal graphs.
local group = require "mote.group"
local object = require "mote.object"

local graph = {}

local description = {}
for key, value in next, group.KIND do
  description[key] = value
end
description.name = "graph"
local KIND = object.kind(description)

---@param options table
---@return mote.Group
function graph.new(options)
  local given = { radius = 10, color = "#8a4fd8", fields = { signal = 0 } }
  for key, value in next, options do
    given[key] = value
  end
  return group.make(KIND, given).proxy
end

return graph
