-- Luacheck's settings. The module runs on every version of Lua, and asks for what it needs.
std = "max"
max_line_length = 120
files["**/*.d.lua"] = { unused_args = false, ignore = { "241" }, max_line_length = false }
files["**/main.lua"] = { std = "max+love" }
files["**/conf.lua"] = { std = "max+love" }
