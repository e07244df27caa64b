---A copy of a list with one entry replaced, added at the end, or with nil, removed.
---@param list any[]
---@param index integer
---@param value any
---@return any[]
return function(list, index, value)
  local copy = table.move(list, 1, #list, 1, {})
  if value == nil then
    table.remove(copy, index)
  else
    copy[index] = value
  end
  return copy
end
