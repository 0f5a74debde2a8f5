# Bundles the web libraries into OUTPUT with NODE, after fetching them with NPM if they are missing.

if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/node_modules/esbuild")
    execute_process(COMMAND "${NPM}" ci --omit=dev --no-audit --no-fund COMMAND_ERROR_IS_FATAL ANY)
endif()
file(REMOVE_RECURSE "${OUTPUT}")
execute_process(COMMAND "${NODE}" scripts/vendor.js "${OUTPUT}" COMMAND_ERROR_IS_FATAL ANY)
