lua_modules += files('board.lua', 'histogram.lua', 'plot.lua', 'readout.lua')
