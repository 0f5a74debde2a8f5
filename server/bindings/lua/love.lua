-- Porthole in a LÖVE 11 game: hooks for its frame, `print` and error handler, and a renderer for the shapes.
local ph = ...

local has_crashed = false

local function require_love(caller)
  local love = rawget(_G, "love")
  if type(love) ~= "table" then error(("'%s' needs LÖVE"):format(caller), 3) end
  return love
end

-- Hooks

-- A callback that a library has chained to an earlier one is still one stage.
local is_in_stage = {}

local function finish_stage(name, stage, ...)
  is_in_stage[name] = nil
  stage:finish()
  return ...
end

local function as_stage(name)
  return function(callback)
    return function(...)
      if is_in_stage[name] then return callback(...) end
      is_in_stage[name] = true
      return finish_stage(name, ph.stage(nil, name), callback(...))
    end
  end
end

local function as_crash(handler)
  return function(message, ...)
    if not has_crashed then
      has_crashed = true
      ph.sync()
      -- LÖVE calls this from a message handler of its own, which is not where the error was.
      local caller = debug.getinfo(2, "S")
      ph.crash(message, caller and caller.source:find('boot.lua"]', 1, true) and 3 or 2)
    end
    return handler(message, ...)
  end
end

local WRAPPERS = {
  update = as_stage("love.update"),
  draw = as_stage("love.draw"),
  errorhandler = as_crash,
  errhand = as_crash,
}

-- A game defines its callbacks after this has run, and may swap them at any time. So they are kept out of the `love`
-- table, where its metatable sees each assignment.
local function hook_callbacks(love)
  local callbacks, is_wrapped = {}, setmetatable({}, { __mode = "k" })
  local function wrapped(name, callback)
    if type(callback) ~= "function" or is_wrapped[callback] then return callback end
    local wrapper = WRAPPERS[name](callback)
    is_wrapped[wrapper] = true
    return wrapper
  end

  -- Another library's metatable is left alone, and then only the callbacks that exist by now are hooked.
  local has_metatable = getmetatable(love) ~= nil
  for name in pairs(WRAPPERS) do
    callbacks[name] = wrapped(name, love[name])
    love[name] = has_metatable and callbacks[name] or nil
  end
  if has_metatable then return end
  setmetatable(love, {
    __index = callbacks,
    __newindex = function(_, name, value)
      if WRAPPERS[name] then
        callbacks[name] = wrapped(name, value)
      else
        rawset(love, name, value)
      end
    end,
  })
end

local function hook_zone(module, name, zone_name)
  local original = module and module[name]
  if not original then return end
  module[name] = function(...)
    if has_crashed then return original(...) end
    local zone = ph.zone_begin(zone_name)
    original(...)
    ph.zone_end(zone)
  end
end

-- Every love.run pumps events once a frame, a game's own too. So does the error screen, which is no frame of the game.
local function hook_frame(love)
  local pump = love.event.pump
  love.event.pump = function(...)
    is_in_stage = {} -- An error may have left a callback early.
    if has_crashed then ph.poll() else ph.tick() end
    return pump(...)
  end
  hook_zone(love.graphics, "present", "love.graphics.present")
  hook_zone(love.timer, "sleep", "love.timer.sleep")
end

local function hook_print()
  local print = print
  rawset(_G, "print", function(...)
    local texts = {}
    for i = 1, select("#", ...) do texts[i] = tostring((select(i, ...))) end
    local line = table.concat(texts, "\t")
    ph.log(ph.GAME, "info", line)
    print(line)
  end)
end

local is_hooked = false

function ph.love_start(config)
  local love = require_love("love_start")
  if not love.event then error("'love_start' needs LÖVE's event module", 2) end
  local options = { app = love.filesystem.getIdentity() }
  for name, value in pairs(config or {}) do options[name] = value end
  if not ph.is_running() then
    local is_started, cause = ph.start(options)
    if not is_started then print("Porthole did not start: " .. cause) end
  end
  if not ph.is_running() then return ph end
  ph.draw_list_enable()
  if not is_hooked then
    is_hooked = true
    ph.thread_name("LÖVE")
    hook_callbacks(love)
    hook_frame(love)
    hook_print()
  end
  return ph
end

-- Drawing

local MAX_FONTS = 16
local fonts, font_count = {}, 0

local function font_of_size(graphics, size_px)
  local size = math.max(1, math.min(256, math.floor(size_px + 0.5)))
  if not fonts[size] then
    if font_count == MAX_FONTS then fonts, font_count = {}, 0 end
    fonts[size], font_count = graphics.newFont(size), font_count + 1
  end
  return fonts[size]
end

-- Moves points from the game's coordinates to the window's, where widths and text keep their size in pixels.
local function move_to_screen(graphics, items, ...)
  local names = { ... }
  for _, item in ipairs(items) do
    if not item.is_on_screen then
      for _, name in ipairs(names) do
        local point = item[name]
        point[1], point[2] = graphics.transformPoint(point[1], point[2])
      end
    end
  end
end

local function draw_text(graphics, text)
  local font = font_of_size(graphics, text.size_px)
  -- LÖVE raises an error for text that is not UTF-8.
  local line = text.text
  if not pcall(font.getWidth, font, line) then line = line:gsub("[\128-\255]", "?") end
  local width, height = font:getWidth(line), font:getHeight()
  local x = math.floor(text.at[1] - width * text.align_x)
  local y = math.floor(text.at[2] - height * text.align_y + text.down_px)
  graphics.setColor(text.background)
  graphics.rectangle("fill", x - 2, y, width + 4, height)
  graphics.setColor(text.color)
  graphics.setFont(font)
  graphics.print(line, x, y)
end

local function pixels_per_unit(graphics)
  local x0, y0 = graphics.transformPoint(0, 0)
  local x1, y1 = graphics.transformPoint(1, 0)
  return math.sqrt((x1 - x0) ^ 2 + (y1 - y0) ^ 2)
end

function ph.love_draw(world)
  local graphics = require_love("love_draw").graphics
  if not (graphics and ph.is_running()) then return end
  local scale = pixels_per_unit(graphics)
  local list = ph.draw_list(world, { units_per_pixel = scale > 0 and 1 / scale or 1 })
  move_to_screen(graphics, list.triangles, "a", "b", "c")
  move_to_screen(graphics, list.lines, "from", "to")
  move_to_screen(graphics, list.texts, "at")

  graphics.push("all")
  graphics.origin()
  graphics.setShader()
  graphics.setBlendMode("alpha")
  for _, triangle in ipairs(list.triangles) do
    local a, b, c = triangle.a, triangle.b, triangle.c
    graphics.setColor(triangle.color)
    graphics.polygon("fill", a[1], a[2], b[1], b[2], c[1], c[2])
  end
  for _, line in ipairs(list.lines) do
    graphics.setColor(line.color)
    graphics.setLineWidth(line.width_px)
    graphics.line(line.from[1], line.from[2], line.to[1], line.to[2])
  end
  for _, text in ipairs(list.texts) do draw_text(graphics, text) end
  graphics.pop()
end
