# Porthole::tracy, which a game that is instrumented for Tracy links in its place. It follows the choice of library
# that Porthole::porthole makes, and is only its headers where TRACY_ENABLE is off.

# The headers have a folder of their own, so that they hide no real Tracy from a game that only uses Porthole::porthole.
set(installed_headers "${CMAKE_INSTALL_INCLUDEDIR}/porthole-tracy")
add_library(porthole_tracy_headers INTERFACE)
set_target_properties(porthole_tracy_headers PROPERTIES EXPORT_NAME tracy_headers)
foreach(folder "" /tracy)
    target_include_directories(porthole_tracy_headers INTERFACE
        "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include${folder}>" "$<INSTALL_INTERFACE:${installed_headers}${folder}>")
endforeach()
set(targets porthole_tracy_headers)

function(porthole_add_tracy kind type file_name)
    add_library(porthole_tracy_${kind} ${type} lifetime.c tracy.c)
    target_link_libraries(porthole_tracy_${kind} PUBLIC porthole_tracy_headers porthole_${kind})
    target_compile_definitions(porthole_tracy_${kind} PUBLIC TRACY_ENABLE)
    set_target_properties(porthole_tracy_${kind} PROPERTIES
        EXPORT_NAME tracy_${kind} OUTPUT_NAME ${file_name} POSITION_INDEPENDENT_CODE ON)
endfunction()

if(PORTHOLE_ENABLED)
    list(APPEND targets porthole_tracy_shared porthole_tracy_static)
    porthole_add_tracy(static STATIC porthole-tracy-static)
    if(WIN32)
        # A DLL hears of the exit only after Porthole's threads have been killed, so the code must be in the game.
        porthole_add_tracy(shared STATIC porthole-tracy)
    else()
        porthole_add_tracy(shared SHARED porthole-tracy)
        set_target_properties(porthole_tracy_shared PROPERTIES VERSION ${PROJECT_VERSION}
            SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
        # This keeps Porthole loaded too, so that a session outlives the plugin that started it.
        target_link_options(porthole_tracy_shared PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
    endif()
endif()

add_library(porthole_tracy INTERFACE)
add_library(Porthole::tracy ALIAS porthole_tracy)
if(NOT PORTHOLE_ENABLED OR (DEFINED TRACY_ENABLE AND NOT TRACY_ENABLE))
    target_link_libraries(porthole_tracy INTERFACE porthole_tracy_headers Porthole::porthole)
elseif(PORTHOLE_STATIC)
    target_link_libraries(porthole_tracy INTERFACE porthole_tracy_static)
else()
    target_link_libraries(porthole_tracy INTERFACE porthole_tracy_shared)
endif()

if(PORTHOLE_INSTALL)
    install(TARGETS ${targets} EXPORT PortholeTargets)
    install(DIRECTORY include/ DESTINATION "${installed_headers}")
endif()

if(PORTHOLE_ENABLED AND PORTHOLE_EXAMPLES)
    add_executable(tracy_example example/flock.cpp)
    target_link_libraries(tracy_example PRIVATE Porthole::tracy)
endif()
