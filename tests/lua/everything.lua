-- Uses the whole module once. It prints the same lines whether or not Porthole is compiled out, apart from the first
-- two, and then serves requests on each line of stdin.
local ph = require "porthole"
local unpack = table.unpack or unpack
assert(ph.start { app = "lua" })
print(ph.url())
print(ph.session_path())

local world = ph.world_open("Match", "server")
local bot = ph.obj(world, -1)
ph.name(bot, "Bot", "Blue 1")
ph.set_frame(world, 40)

ph.event(bot, "Combat", "Hit", "warning", "%d damage", 12) -- the event
pcall(ph.event, world, "Combat", "Plain", "info", "100%d") -- through pcall
ph.span(world, "Load", "Level", "Level %d", 1):finish("warning", "late")
ph.marker("Round 1")
ph.plot(world, "Speed", 2.5)
ph.message { channel = "Combat.Damage", sender = bot, amount = 3 }

local quests = ph.log_channel { name = "Quests" }
ph.log(quests, "info", "Starting") -- the log line
local indent = ph.log_scope()
ph.log_object(bot, ph.GAME, "warning", "%s", "Stuck")
indent:finish()
indent:finish()
for _ = 1, 3 do
  assert(ph.ensure(bot, 7) == 7 and ph.ensure(bot, nil, "no target") == nil)
end
ph.log_stack(ph.CORE, "info", "Here")

local report = ph.report(world, "Save", "Write", "Slot %d", 3)
report:meta("Size", "%d kB", 12)
report:section_begin("Actors")
report:entry({ severity = "warning", category = "Skipped", object = bot, payload = '{"a":1}' }, "No %s", "class")
report:section_end()
report:graft(ph.report(world, "Save", "Part", "Thumbnail"))
report:finish()
ph.report(world, "Save", "Write", "Slot 4"):finish("failure")

local paths = ph.draw_channel("Paths", ph.GREEN)
local a, b = { 1, 2, 3 }, { x = 4, y = 5 }
local shapes = {
  { "point", a }, { "line", a, b }, { "arrow", a, b }, { "vector", a, b }, { "connection", a, b },
  { "circle", a, b, 2 }, { "arc", a, { 0, 0, 1 }, b, 1 }, { "box", a, b }, { "sphere", a, 2 }, { "plane", a, b, 2 },
  { "cone", a, b, 2 }, { "capsule", a, b, 2 }, { "axes", a, { 0, 0, 0, 1 }, 2 }, { "polygon", { a, b, { 0, 0 } } },
  { "text", a, "Label" }, { "screen_message", "Hello" },
}
for _, shape in ipairs(shapes) do
  ph.draw(world, unpack(shape))
end
ph.anchor_set(bot, { position = a })
ph.draw(bot, "sphere", b, 7, { channel = paths, static = 1, anchored = true, transform = { scale = { 2, 2, 2 } } })
ph.request_draw(bot)

local speed = ph.variable { name = "speed", default = 1.5, min = 0, max = 9 }
local lives = ph.variable { name = "lives", default = 3, integer = true }
local god = ph.variable { name = "god", default = false }
local motd = ph.variable { name = "motd", default = "hi" }

local provider = ph.provider {
  owner = bot,
  category = "Bots",
  gather = function(snapshot)
    snapshot:summary { headline = "Chasing", state = "busy", active = true }
    snapshot:section("State"):text("Goal", "%s!", "flag"):badge("ok", "new")
    snapshot:push():number("Health", 12.5):severity("warning"):pop()
    snapshot:bool("Alive", true):status("Link", "busy", "joining"):ratio("Ammo", 0.25)
    snapshot:person("Ann", "42", "ok", "host"):asset("Mesh", "bot.glb"):shape("Sight", "line", a, b)
    local trunk = snapshot:tree("Pose")
    snapshot:node(trunk, 1, "Blend"):node(snapshot:branch(trunk, 0.25), 2, "Run", "at %d", 3)
  end,
}
local function broken(snapshot) snapshot:text("Before", "ok").missing() end -- the fault
ph.provider { owner = world, category = "Broken", gather = broken }

ph.command {
  name = "show",
  world = world,
  params = 'who:object note:string="a b:int" count:int=2 scale:float=1 loud:bool=false team:red|blue?',
  run = function(call, args)
    call:print("%d %q %d %g", args.who.object, args.note, args.count, args.scale)
    call:print(tostring(args.loud) .. " " .. tostring(args.team))
    call:print("%g %s %s %s", speed:get(), lives:get(), tostring(god:get()), motd:get())
  end,
}
ph.command { name = "boom", world = world, run = function() error("it broke") end }
ph.command { name = "refuse", world = world, run = function(call) call:fail("not %s", "now") end }
ph.command {
  name = "read",
  world = world,
  run = function(call)
    local event, row = ph.read_events(world, 0, 1)[1], ph.read_snapshot(provider)[2]
    call:print("%s|%s|%d|%s", event.text, event.severity, event.where.object, ph.read_reports(world, 1)[1].result)
    call:print("%s|%s|%d|%d", row.name, row.number, row.depth, #ph.read_providers(world))
    call:print(tostring(ph.read_snapshot_text(provider):find("flag!") ~= nil))
  end,
}

ph.tick(world)
print(ph.should_draw(bot) == ph.recording(), #ph.read_events(world, 1000), speed:get(), lives:get(), motd:get())
io.stdout:flush()
for _ in io.lines() do
  ph.poll(world)
end
