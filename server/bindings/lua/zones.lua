-- Zones for scripts. This keeps the stack of open zones, so that an error or a yield cannot leave the profile's
-- nesting wrong. It is Lua, and calls the library through the FFI where there is one, so that LuaJIT compiles it.
local ph, internal = ...

local MAX_DEPTH = 256
local MAX_CACHED_NAMES = 32000
local INNERMOST = 0xFFFF0000

local begin_zone, end_zone = internal.begin_zone, internal.end_zone
local error, type, select = error, type, select

-- The open zones, outermost first. A script holds a zone's serial, which no other zone of this state has.
local ids, handles, serials = {}, {}, {}
local depth, last_serial = 0, 0

local function end_down_to(wanted_depth)
  while depth > wanted_depth do
    local handle = handles[depth]
    depth = depth - 1
    if handle ~= 0 then end_zone(handle) end
  end
end

local function push(id, serial)
  -- Only errors that were caught out of sight pile zones up this high, and the host has probably ended those.
  if depth == MAX_DEPTH then end_down_to(0) end
  local top = depth + 1
  depth = top
  ids[top], serials[top] = id, serial
  handles[top] = begin_zone(id)
end

-- Errors and coroutines

-- The open stages, each with the serial that it took. An error ends them too, but a yield does not.
local stages = {}

local function end_stages_after(serial)
  while #stages > 0 and stages[#stages].serial > serial do
    table.remove(stages).stage:finish()
  end
end

local function after_protected_call(base, serial, ok, ...)
  if not ok then
    end_down_to(base)
    end_stages_after(serial)
  end
  return ok, ...
end

local function watch_protected_call(call)
  return call and function(...)
    return after_protected_call(depth, last_serial, call(...))
  end
end

-- For each suspended coroutine, the id and serial of each zone that it yielded in.
local suspended = setmetatable({}, { __mode = "k" })

local function after_resume(thread, base, serial, ok, ...)
  if depth > base then
    local zones = {}
    for level = base + 1, depth do
      zones[#zones + 1] = { id = ids[level], serial = serials[level] }
    end
    suspended[thread] = zones
    end_down_to(base)
  end
  if not ok then end_stages_after(serial) end
  return ok, ...
end

local function watch_coroutines(library)
  local create, resume, status, close = library.create, library.resume, library.status, library.close
  if not (create and resume and status) then return end

  local function resume_with_zones(thread, ...)
    local base, zones = depth, suspended[thread]
    if zones then
      suspended[thread] = nil
      if status(thread) == "suspended" then
        for _, zone in ipairs(zones) do push(zone.id, zone.serial) end
      end
    end
    return after_resume(thread, base, last_serial, resume(thread, ...))
  end

  local function raise_or_return(thread, ok, ...)
    if ok then return ... end
    if close and status(thread) == "dead" then close(thread) end
    error((...), 2)
  end

  rawset(library, "resume", resume_with_zones)
  rawset(library, "wrap", function(body)
    local thread = create(body)
    return function(...)
      return raise_or_return(thread, resume_with_zones(thread, ...))
    end
  end)
end

-- Lua has no hook for an error or a yield, and LuaJIT does not compile a question about the stack. So the functions
-- that those return to are wrapped, but only in a state that uses zones.
local is_watching = false
local function watch_control_flow()
  if is_watching then return end
  is_watching = true
  rawset(_G, "pcall", watch_protected_call(rawget(_G, "pcall")))
  rawset(_G, "xpcall", watch_protected_call(rawget(_G, "xpcall")))
  watch_coroutines(rawget(_G, "coroutine") or {})
end

-- From Lua 5.4 on, a to-be-closed variable ends a stage, so stages alone do not call for the wrappers.
local has_closing = _VERSION >= "Lua 5.4"

function internal.stage_has_begun(stage)
  if not has_closing then watch_control_flow() end
  last_serial = last_serial + 1
  stages[#stages + 1] = { stage = stage, serial = last_serial }
end

function internal.stage_has_ended(stage)
  for index = #stages, 1, -1 do
    if stages[index].stage == stage then return table.remove(stages, index) end
  end
end

-- For each world, the last serial at its last tick.
local serial_at_tick = {}

-- A zone that has lasted through a whole frame has lost its end, as when a host's lua_pcall caught an error.
function internal.end_lost_zones(world)
  if depth > 0 and serials[1] <= (serial_at_tick[world] or 0) then end_down_to(0) end
  serial_at_tick[world] = last_serial
end

-- Names

local id_of, cached_count = {}, 0

local function intern(name, color)
  local id = internal.intern_zone(name, color)
  if id ~= 0 then watch_control_flow() end
  return id
end

local function look_up(name, caller)
  if type(name) == "number" and name >= 0 and name < 65536 and name % 1 == 0 then
    id_of[name] = name
    return name
  elseif type(name) ~= "string" then
    error(("bad argument #1 to '%s' (string or zone id expected, got %s)"):format(caller, type(name)), 3)
  end
  if cached_count == MAX_CACHED_NAMES then id_of, cached_count = {}, 0 end
  id_of[name], cached_count = intern(name), cached_count + 1
  return id_of[name]
end

function ph.zone_id(name, color)
  if type(name) ~= "string" then
    error(("bad argument #1 to 'zone_id' (string expected, got %s)"):format(type(name)), 2)
  end
  return intern(name, color)
end

-- Beginning and ending

function ph.zone_begin(name)
  local id = id_of[name] or look_up(name, "zone_begin")
  local serial = last_serial + 1
  last_serial = serial
  push(id, serial)
  return serial
end

local function end_out_of_order(serial)
  if type(serial) ~= "number" then
    error(("bad argument #1 to 'zone_end' (zone expected, got %s)"):format(type(serial)), 3)
  end
  for level = depth, 1, -1 do
    if serials[level] == serial then return end_down_to(level - 1) end
  end
end

local function zone_end(serial)
  local top = depth
  if top > 0 and serials[top] == serial then
    depth = top - 1
    local handle = handles[top]
    if handle ~= 0 then end_zone(handle) end
  else
    end_out_of_order(serial)
  end
end
ph.zone_end = zone_end

local Zone = {}
function Zone:finish()
  zone_end(self.serial)
end
local zone_class = { __index = Zone, __close = Zone.finish, __metatable = "porthole.Zone" }

function ph.zone(name)
  local id = id_of[name] or look_up(name, "zone")
  last_serial = last_serial + 1
  push(id, last_serial)
  return setmetatable({ serial = last_serial }, zone_class)
end

-- LuaJIT

local package = rawget(_G, "package")
local has_ffi = package and package.preload and (package.preload.ffi or package.loaded.ffi)
if has_ffi and rawget(_G, "jit") then
  local calls = require("ffi").cast([[struct {
    uint32_t (*begin_zone)(uint32_t);
    void (*end_zone)(uint32_t);
    void (*number)(uint32_t, double);
    void (*text)(uint32_t, const char *, size_t);
  } *]], internal.direct_calls)
  begin_zone, end_zone = calls.begin_zone, calls.end_zone
  local add_number, add_text = calls.number, calls.text
  local zone_number, zone_text = ph.zone_number, ph.zone_text

  local function is_in_recorded_zone()
    return depth > 0 and handles[depth] ~= 0
  end

  function ph.zone_number(number)
    if type(number) ~= "number" or not is_in_recorded_zone() then return zone_number(number) end
    add_number(INNERMOST, number)
  end

  function ph.zone_text(text, ...)
    if type(text) ~= "string" or select("#", ...) > 0 or not is_in_recorded_zone() then return zone_text(text, ...) end
    add_text(INNERMOST, text, #text)
  end
end
