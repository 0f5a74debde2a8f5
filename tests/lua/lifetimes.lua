-- Drops, removes and misuses what Porthole points to. The host ticks on after closing this state.
local ph = require "porthole"

local function rows(provider)
  local texts = {}
  for i, row in ipairs(ph.read_snapshot(provider)) do texts[i] = row.text end
  return table.concat(texts, "|")
end
ph.tick()

ph.provider { name = "dropped", gather = function(snapshot) snapshot:text("State", "kept") end }
ph.variable { name = "dropped", default = ("text"):rep(20) }
ph.command { name = "dropped_command", run = function(call) call:print("ran") end }
collectgarbage()
assert(rows(ph.read_providers()[1].provider) == "kept")
ph.console_run(nil, "dropped")
ph.console_run(nil, "dropped_command")
ph.tick()
local answers = ph.console_read()
assert(answers[1].output:find(("text"):rep(20)) and answers[2].output:find("ran"))

local weak = setmetatable({}, { __mode = "v" })
weak.provider = ph.provider {
  gather = function(snapshot)
    weak.provider:remove()
    collectgarbage()
    snapshot:text("State", "removed itself")
  end,
}
ph.marker("Gathers all")
ph.tick()
collectgarbage()
assert(weak.provider == nil and #ph.read_providers() == 1)

local stolen
local thief = ph.provider { gather = function(snapshot) stolen = snapshot; error({}) end }
assert(rows(thief):find("^table: "))
assert(select(2, pcall(stolen.text, stolen, "Late", "x")):find("only until the callback"))
thief:remove()

local from_coroutine = coroutine.wrap(function()
  return ph.provider { gather = function() coroutine.yield() end }
end)()
collectgarbage()
assert(coroutine.wrap(rows)(from_coroutine):find("attempt to yield"))
from_coroutine:remove()
from_coroutine:remove()

local twin, cause = ph.variable { name = "dropped", default = 4 }
assert(twin:get() == 4 and cause:find("dropped"))

-- This runs while the state closes, when new objects get no finalizer.
local function late()
  ph.provider { name = "late", gather = error }
  ph.track(nil, "Late", { x = 1 })
end
if newproxy then
  package.loaded.last = newproxy(true)
  getmetatable(package.loaded.last).__gc = late
else
  package.loaded.last = setmetatable({}, { __gc = late })
end
package.loaded.tracked = { x = 1 }
ph.track(nil, "Outlived", package.loaded.tracked)
print("done")
