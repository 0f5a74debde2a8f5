-- LÖVE's settings for the example, which has no sound.
io.stdout:setvbuf("line")

function love.conf(settings)
  settings.window.title = "Hunt"
  settings.modules.audio = false
end
