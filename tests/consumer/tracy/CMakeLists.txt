# Somebody else's game, which was instrumented for Tracy.
cmake_minimum_required(VERSION 3.21)
project(Instrumented C CXX)

if(FROM_FOLDER)
    add_subdirectory(${FROM_FOLDER} porthole)
else()
    find_package(Porthole REQUIRED)
endif()
add_executable(game ${SOURCE})
target_link_libraries(game PRIVATE Porthole::tracy)
