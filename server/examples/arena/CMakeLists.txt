# arena, the demo game, and arena_shipping: the same game with Porthole compiled out.
option(ARENA_NETWORK "Give arena --server and --connect, if ENet is found" ON)
option(ARENA_WINDOW "Give arena --window, if SDL2 is found" ON)

find_path(CHIPMUNK_INCLUDE_DIR chipmunk/chipmunk.h)
find_library(CHIPMUNK_LIBRARY chipmunk)
if(NOT CHIPMUNK_INCLUDE_DIR OR NOT CHIPMUNK_LIBRARY)
    message(STATUS "Chipmunk2D was not found, so the arena demo is not built")
    return()
endif()
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c game/*.c net/*.c debug/*.c)
file(GLOB embedded_files CONFIGURE_DEPENDS pages/*.js game/*.lua)
set(embedded_header "${CMAKE_CURRENT_BINARY_DIR}/generated/embedded.h")
add_custom_command(OUTPUT "${embedded_header}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded_header}" -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
    DEPENDS embed.cmake ${embedded_files} VERBATIM)
add_custom_target(arena_embedded DEPENDS "${embedded_header}")

add_library(arena_common INTERFACE)
add_dependencies(arena_common arena_embedded)
target_include_directories(arena_common INTERFACE .)
target_include_directories(arena_common SYSTEM INTERFACE ${CHIPMUNK_INCLUDE_DIR} "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(arena_common INTERFACE Porthole::ping ${CHIPMUNK_LIBRARY} Threads::Threads $<$<BOOL:${UNIX}>:m>)

find_path(ENET_INCLUDE_DIR enet/enet.h)
find_library(ENET_LIBRARY enet)
if(ARENA_NETWORK AND ENET_INCLUDE_DIR AND ENET_LIBRARY)
    target_compile_definitions(arena_common INTERFACE ARENA_HAS_ENET)
    target_include_directories(arena_common SYSTEM INTERFACE ${ENET_INCLUDE_DIR})
    target_link_libraries(arena_common INTERFACE ${ENET_LIBRARY} $<$<BOOL:${WIN32}>:ws2_32 winmm>)
else()
    list(FILTER sources EXCLUDE REGEX "/net/network\\.c$")
    message(STATUS "arena is built without ENet: no --server or --connect")
endif()

find_package(SDL2 2.0.18 CONFIG QUIET)
if(ARENA_WINDOW AND TARGET SDL2::SDL2)
    file(GLOB window_sources CONFIGURE_DEPENDS window/*.c)
    list(APPEND sources ${window_sources})
    target_compile_definitions(arena_common INTERFACE ARENA_HAS_SDL SDL_MAIN_HANDLED)
    target_link_libraries(arena_common INTERFACE SDL2::SDL2)
else()
    message(STATUS "arena is built without SDL2: no --window")
endif()

add_executable(arena ${sources})
target_link_libraries(arena PRIVATE arena_common Porthole::porthole)

add_executable(arena_shipping ${sources})
target_link_libraries(arena_shipping PRIVATE arena_common)
target_compile_definitions(arena_shipping PRIVATE PORTHOLE_DISABLE)
