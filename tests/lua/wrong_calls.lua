-- Each wrong call must raise an error that names the argument, with or without Porthole compiled in.
local ph = require "porthole"
ph.start { port = -2 }

local function noop() end
local cases = {
  { "#1 to 'event' (world or object expected, got string)", function() ph.event("Combat", "Hit", "info", "x") end },
  { "#1 to 'event' (world or object expected, got table)", function() ph.event({}, "A", "B", "info", "x") end },
  { "#4 to 'event' (invalid option 'fatal')", function() ph.event(nil, "A", "B", "fatal", "x") end },
  { "#5 to 'event' (string expected, got no value)", function() ph.event(nil, "A", "B", "info") end },
  { "#3 to 'log' (its values do not fit the format", function() ph.log(ph.GAME, "info", "%d", "many") end },
  { "#1 to 'name' (object expected, got number)", function() ph.name(0, "Bot", "Blue") end },
  { "#1 to 'tick' (world expected", function() ph.tick(-1) end },
  { "field 'gather': function expected, got nil", function() ph.provider {} end },
  { "field 'catgory': unknown; the fields are", function() ph.provider { catgory = "A", gather = noop } end },
  { "field 'name': string expected, got number", function() ph.command { name = 1, run = noop } end },
  { "field 'default': boolean, number or string", function() ph.variable { name = "v", default = {} } end },
  { "field 'max': number expected", function() ph.variable { name = "v", default = 1, min = 0 } end },
  { "field 'port': integer from -2 to 65535", function() ph.start { port = 1.5 } end },
  { "#2 to 'draw' (invalid option 'cube')", function() ph.draw(nil, "cube") end },
  { "#4 to 'draw' (vector expected", function() ph.draw(nil, "line", { 0, 0 }, { 1 }) end },
  { "#3 to 'draw' (corner 2 is not a vector)", function() ph.draw(nil, "polygon", { { 0, 0 }, 5 }) end },
  { "field 'tint': number expected", function() ph.draw(nil, "point", { 0, 0 }, { tint = "red" }) end },
  { "field 'matrix': list of 16 numbers", function() ph.draw(nil, noop, { matrix = { 1, 0, 0 } }) end },
  { "field 'data': string expected, got nil", function() ph.attach { name = "a.png" } end },
  { "#3 to 'wrote' (number or boolean expected", function() ph.wrote(ph.obj(nil, 1), "x", "1") end },
  { "#1 to 'set' (boolean expected", function() ph.variable { name = "b", default = true }:set(1) end },
  { "#1 to 'zone_begin' (string or zone id expected, got nil)", function() ph.zone_begin() end },
  { "#1 to 'zone_end' (zone expected, got nil)", function() ph.zone_end() end },
  { "#3 to 'track' (table expected, got number)", function() ph.track(nil, "Bot", 5) end },
  { "field 'editible': unknown", function() ph.track(nil, "Bot", {}, { editible = true }) end },
  { "#2 to 'obj' (id (an integer", function() ph.obj(nil, 1.5) end },
  { "#2 to 'obj' (id (an integer", function() ph.obj(nil, "99999999999999999999") end },
  { "'love_start' needs", function() ph.love_start() end },
  { "porthole.Span expected", function() ph.span(nil, "A", "B", "x").finish(ph.report(nil, "A", "B", "x")) end },
}
for _, case in ipairs(cases) do
  local ok, message = pcall(case[2])
  assert(not ok and message:find(case[1], 1, true), ("expected %s, got %s"):format(case[1], message))
end
print(#cases .. " refused")
