-- Custom shapes, matrices, attachments, the write trace and the like. The host ticks once more after it.
local ph = require "porthole"
local bot = ph.obj(nil, 3)

local kept
local function dot(pen) pen:draw("point", { 1, 2, 3 }) end
ph.draw(bot, function(pen)
  kept = pen
  pen:draw(dot, { matrix = { 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 10, 20, 30, 1 } })
end, { lasting = 2 })
assert(select(2, pcall(kept.draw, kept, dot)):find("only until the callback"))
assert(select(2, pcall(ph.draw, bot, function(pen) pen:draw(function() error("deep") end) end)):find("deep"))
local provider = ph.provider { gather = function(snapshot) snapshot:shape("Bad", function() error("in a row") end) end }
assert(ph.read_snapshot_text(provider):find("Script error: .*in a row"))

assert(ph.attach { where = bot, name = "slot.sav", data = "a\0b", source = "Save.Disk" })
assert(select(2, ph.attach { data = ("x"):rep(16 * 1024 * 1024 + 1) }):find("16 MiB"))
assert(ph.was_seen("source", "Save") and not ph.was_seen("channel", "Door"))
ph.mark_seen("channel", "Door.Open")
assert(ph.was_seen("channel", "Door"))

local lives = ph.variable { name = "lives", default = 3, min = 0, max = 9 }
assert(lives:set(5) and select(2, lives:set(10)):find("from 0 to 9") and lives:get() == 5)

ph.set_switch("timeline", false)
assert(not ph.recording())
ph.set_switch("timeline", true)

local stage = ph.stage(nil, "script")
ph.wrote(bot, "health", 80)
ph.wrote(bot, "health", 62.5)
ph.wrote(bot, "alive", true)
stage:finish()

-- An id keeps all its 64 bits, also where numbers are doubles.
local large = ph.obj(nil, "9007199254740993")
ph.event(large, "Ids", "Large", "info", "from digits")
local events = ph.read_events()
ph.event(events[#events].where, "Ids", "Large", "info", "read back")
ph.event(ph.obj(nil, jit and require("ffi").new("uint64_t", 2 ^ 53) + 1 or large.object), "Ids", "Large", "info", "own")
assert(math.type or not pcall(ph.obj, nil, 2 ^ 53 + 2))

local function inner() error("no such door") end -- inner
local function outer()
  inner() -- outer
end
assert(select(2, xpcall(outer, ph.log_error)):find("no such door")) -- main
local thread = coroutine.create(outer)
ph.log_error(select(2, coroutine.resume(thread)), thread)
ph.event(bot, "Stacks", "Event", "error", "with a stack") -- event

assert(ph.console_complete(nil, "liv")[1].line:find("^lives"))
assert(ph.draw_list_enable())
ph.draw(nil, "line", { 1, 2 }, { 3, 4 }, { tint = 0xFF0000 })
ph.tick()
local line = ph.draw_list().lines[1]
assert(table.concat({ line.from[2], line.to[1], line.color[1], line.color[2] }, " "):gsub("%.0", "") == "2 3 1 0")
print("done")
