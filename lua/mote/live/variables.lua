-- What scenes know as mote.state, mote.selected and mote.mouse. All three outlive a reload.

---@class mote.Mouse
---@field x number in world units
---@field y number
---@field down boolean the left button is held

local variables = {
  ---@type table
  state = {},
  ---@type mote.Particle?
  selected = nil,
  ---@type mote.Mouse
  mouse = { x = 0.0, y = 0.0, down = false },
}

---A selected particle that has died counts as none.
---@return mote.Particle?
function variables.living_selected()
  local selected = variables.selected
  return selected and selected.alive and selected or nil
end

return variables
