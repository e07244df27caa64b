lua_modules += files('forces.lua', 'graph.lua', 'init.lua', 'links.lua')
