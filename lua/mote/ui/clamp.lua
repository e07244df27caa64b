---The nearest value within the limits. The lower one wins if they cross.
---@generic T: number
---@param value T
---@param low T
---@param high T
---@return T
return function(value, low, high) return math.max(low, math.min(high, value)) end
