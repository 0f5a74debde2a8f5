-- What a zone costs in LuaJIT, as JSON, and how many of a loop's calls its compiler gave up on.
local ph = require "porthole"
local CALLS_PER_FRAME, FRAMES = 1000, 700
assert(ph.start {})

local forms = {
  pair = function()
    for _ = 1, CALLS_PER_FRAME do ph.zone_end(ph.zone_begin("pair")) end
  end,
  object = function()
    for _ = 1, CALLS_PER_FRAME do ph.zone("object"):finish() end
  end,
  number = function()
    for i = 1, CALLS_PER_FRAME do
      local zone = ph.zone_begin("number")
      ph.zone_number(i)
      ph.zone_end(zone)
    end
  end,
}

-- A loop that stays compiled is a trace that links to itself. One with a call that LuaJIT cannot compile is stitched.
local function is_compiled(form)
  local links = {}
  local function note(what, trace)
    if what == "stop" then links[require("jit.util").traceinfo(trace).linktype] = true end
    if what == "abort" then links.abort = true end
  end
  jit.off(note)
  jit.attach(note, "trace")
  form()
  jit.attach(note)
  return links.loop and not links.stitch and not links.abort or false
end

local ffi = require "ffi"
ffi.cdef "int usleep(unsigned);"
local answers = {}
for name, form in pairs(forms) do
  local stays_compiled = is_compiled(form)
  local costs_ns, garbage_bytes = {}, 0
  for frame = 1, tonumber(arg[1]) or FRAMES do
    ffi.C.usleep(300)
    local start_ns, start_kib = ph.now_ns(), collectgarbage("count")
    form()
    garbage_bytes = (collectgarbage("count") - start_kib) * 1024
    costs_ns[frame] = (ph.now_ns() - start_ns) / CALLS_PER_FRAME
    ph.tick()
  end
  table.sort(costs_ns)
  answers[#answers + 1] = ('"%s": {"ns": %.2f, "isCompiled": %s, "garbageBytes": %.2f}'):format(
    name, costs_ns[math.ceil(#costs_ns / 2)], stays_compiled, garbage_bytes / CALLS_PER_FRAME)
end
print(('{%s, "dropped": %d}'):format(table.concat(answers, ", "), ph.dropped()))
