-- The tree, the grid and collisions in three dimensions.
mote.scene { space = "3d" }
require "lib.pairs"(3)
