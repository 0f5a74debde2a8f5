# find_package(Porthole) gives Porthole::porthole: the shared library, the static one where PORTHOLE_STATIC is on, or
# only the header, compiled out, where PORTHOLE_ENABLED is off.
if(TARGET Porthole::porthole)
    return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/PortholeTargets.cmake")

add_library(Porthole::porthole INTERFACE IMPORTED)
if((DEFINED PORTHOLE_ENABLED AND NOT PORTHOLE_ENABLED) OR NOT TARGET Porthole::porthole_shared)
    target_link_libraries(Porthole::porthole INTERFACE Porthole::porthole_disabled)
elseif(PORTHOLE_STATIC)
    include("${CMAKE_CURRENT_LIST_DIR}/PortholeDependencies.cmake")
    target_link_libraries(Porthole::porthole INTERFACE Porthole::porthole_static)
else()
    target_link_libraries(Porthole::porthole INTERFACE Porthole::porthole_shared)
endif()

# Porthole::tracy follows that choice, and is only its headers where TRACY_ENABLE is off.
add_library(Porthole::tracy INTERFACE IMPORTED)
if((DEFINED PORTHOLE_ENABLED AND NOT PORTHOLE_ENABLED) OR NOT TARGET Porthole::tracy_shared
   OR (DEFINED TRACY_ENABLE AND NOT TRACY_ENABLE))
    target_link_libraries(Porthole::tracy INTERFACE Porthole::tracy_headers Porthole::porthole)
elseif(PORTHOLE_STATIC)
    target_link_libraries(Porthole::tracy INTERFACE Porthole::tracy_static)
else()
    target_link_libraries(Porthole::tracy INTERFACE Porthole::tracy_shared)
endif()

# The Lua module follows that choice, so that a game never holds two copies of Porthole, and a shipped one holds none.
if(TARGET Porthole::lua)
    set_target_properties(Porthole::lua PROPERTIES INTERFACE_LINK_LIBRARIES Porthole::porthole)
    if(DEFINED PORTHOLE_ENABLED AND NOT PORTHOLE_ENABLED)
        get_target_property(porthole_configurations Porthole::lua IMPORTED_CONFIGURATIONS)
        foreach(configuration IN LISTS porthole_configurations)
            get_target_property(porthole_archive Porthole::lua_disabled IMPORTED_LOCATION_${configuration})
            set_target_properties(Porthole::lua PROPERTIES IMPORTED_LOCATION_${configuration} "${porthole_archive}")
        endforeach()
    endif()
endif()
