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
