# The Lua module: Porthole::lua for a game's own state, and porthole.so for `require`. Neither links Lua itself, as a
# process must have only one copy. A game with its own Lua sets LUA_INCLUDE_DIR.
find_package(Lua 5.4 QUIET)
if(NOT LUA_VERSION_STRING MATCHES "^5\\.4")
    message(STATUS "The Lua module is left out: it needs Lua 5.4's headers (liblua5.4-dev on Debian and Ubuntu)")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)

function(porthole_add_lua name porthole folder)
    add_library(porthole_${name} STATIC ${sources})
    add_library(Porthole::${name} ALIAS porthole_${name})
    target_include_directories(porthole_${name} SYSTEM PUBLIC "$<BUILD_INTERFACE:${LUA_INCLUDE_DIR}>")
    target_link_libraries(porthole_${name} PUBLIC ${porthole})
    set_target_properties(porthole_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)

    # module.c has the entry point, and draws the rest out of the archive.
    add_library(porthole_${name}_module MODULE module.c)
    target_link_libraries(porthole_${name}_module PRIVATE porthole_${name} $<$<PLATFORM_ID:Windows>:${LUA_LIBRARIES}>)
    # Closing a state unloads its modules, but Porthole keeps some memory, and perhaps a stuck thread, for good.
    target_link_options(porthole_${name}_module PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>
        "$<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>")
    set_target_properties(porthole_${name}_module PROPERTIES PREFIX "" OUTPUT_NAME porthole
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}" INSTALL_RPATH "$ORIGIN/../.."
        WINDOWS_EXPORT_ALL_SYMBOLS ON)
endfunction()

porthole_add_lua(lua Porthole::porthole lua)
porthole_add_lua(lua_disabled porthole_disabled lua/disabled)

if(PORTHOLE_INSTALL)
    install(TARGETS porthole_lua porthole_lua_disabled EXPORT PortholeTargets)
    install(TARGETS porthole_lua_module DESTINATION "${CMAKE_INSTALL_LIBDIR}/lua/5.4")
    install(FILES porthole.d.lua DESTINATION "${CMAKE_INSTALL_DATADIR}/porthole")
endif()

if(LUA_FOUND AND (PORTHOLE_EXAMPLES OR PORTHOLE_TESTS))
    add_executable(lua_example example/embedded.c)
    target_link_libraries(lua_example PRIVATE Porthole::lua ${LUA_LIBRARIES})
endif()
