-- What scenes know as mote.state, mote.selected and mote.mouse. All three outlive a reload.
return {
  ---@type table
  state = {},
  ---@type mote.Particle?
  selected = nil,
  mouse = { x = 0.0, y = 0.0, down = false },
}
