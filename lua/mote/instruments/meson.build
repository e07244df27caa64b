lua_modules += files('board.lua', 'histogram.lua', 'keeper.lua', 'plot.lua', 'readout.lua')
