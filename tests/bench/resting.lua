-- Particles at rest on a floor, against the same in free flight (--set floor=0).
local mote = require "mote"
local P = mote.params { n = 100000, floor = 1, friction = 0.3 }
mote.scene { gravity = { 0, 500 } }

local floor =
  mote.deflector.line { point = { 0, 702 }, normal = { 0, -1 }, bounce = 0.5, friction = P.friction }
local sand = mote.group { deflectors = { P.floor == 1 and floor or nil } }
sand:spawn(P.n, { position = mote.zone.line { from = { 0, 700 }, to = { 1280, 700 } } })
