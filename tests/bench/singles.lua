-- Many groups of one particle, each with a force of its own.
local P = mote.params { n = 1000, hook = 0 }
for i = 1, P.n do
  mote.particle { position = { i, 0 }, forces = { function(p) return -p.x / i, -p.y end } }
end
-- Any script that runs between steps has every option and upvalue looked at again.
if P.hook == 1 then mote.on("step", function() end) end
