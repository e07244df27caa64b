-- The tree, the grid and collisions in two dimensions.
require "lib.pairs"(2)
