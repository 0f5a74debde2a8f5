# arena, the demo game, and arena_shipping: the same game with Porthole compiled out.
find_path(CHIPMUNK_INCLUDE_DIR chipmunk/chipmunk.h)
find_library(CHIPMUNK_LIBRARY chipmunk)
if(NOT CHIPMUNK_INCLUDE_DIR OR NOT CHIPMUNK_LIBRARY)
    message(STATUS "Chipmunk2D was not found, so the arena demo is not built")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c game/*.c net/*.c debug/*.c)

function(add_arena name)
    add_executable(${name} ${sources})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    target_compile_definitions(${name} PRIVATE _POSIX_C_SOURCE=200809L)
    target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/server/include)
    target_include_directories(${name} SYSTEM PRIVATE ${CHIPMUNK_INCLUDE_DIR})
    target_link_libraries(${name} PRIVATE ${CHIPMUNK_LIBRARY} $<$<BOOL:${UNIX}>:m>)
endfunction()

add_arena(arena)
target_link_libraries(arena PRIVATE Porthole::porthole)

add_arena(arena_shipping)
target_compile_definitions(arena_shipping PRIVATE PORTHOLE_DISABLE)
