-- The example's settings.
dofile(os.getenv("EXAMPLE") .. "/conf.lua")
