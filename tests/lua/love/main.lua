-- Plays the example game, with an error handler of its own. It prints some pixels of a frame, and then presses E.
dofile(os.getenv("EXAMPLE") .. "/main.lua")
local ph = require "porthole"

local handler = love.errorhandler or love.errhand
function love.errorhandler(message)
  local error_screen = handler(message)
  io.write("handled\n")
  return error_screen
end

local function print_pixels(image)
  local function color_at(x, y)
    local red, green, blue = image:getPixel(x, y)
    return ("%02x%02x%02x"):format(red * 255, green * 255, blue * 255)
  end
  print("pixels", color_at(770, 20), color_at(770, 50), color_at(770, 35))
  local path = os.getenv("SCREENSHOT")
  if path then assert(io.open(path, "wb")):write(image:encode("png"):getString()):flush() end
  love.event.push("keypressed", "e")
end

local draw, frame = love.draw, 0
function love.draw()
  frame = frame + 1
  ph.draw(nil, "line", { 375, 10 }, { 395, 10 }, { tint = 0xFF0000, pixels = 4 })
  ph.draw(nil, "polygon", { { 375, 20 }, { 395, 20 }, { 395, 30 }, { 375, 30 } }, { tint = 0x00FF00, filled = 1 })
  if not os.getenv("SCREENSHOT") then love.graphics.scale(2) end
  draw()
  if frame == 10 then love.graphics.captureScreenshot(print_pixels) end
end
