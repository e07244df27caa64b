std = "lua54"
max_line_length = 120

-- Scenes have the global `mote`, and some functions that Lua 5.4 dropped.
stds.scene = { read_globals = { "mote", math = { fields = { "pow", "sinh", "cosh", "tanh", "log10" } } } }
files["examples"] = { std = "+scene" }
files["tests"] = { std = "+scene" }
-- Declarations have no bodies, so their arguments are unused.
files["lua/types"] = { unused_args = false }
