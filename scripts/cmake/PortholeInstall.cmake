# What `cmake --install` installs. Nothing in it names the prefix, so the result can be moved.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Porthole")
install(DIRECTORY server/include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/porthole" RENAME copyright)
install(TARGETS porthole_disabled ${PORTHOLE_LIBRARIES} EXPORT PortholeTargets)
install(EXPORT PortholeTargets NAMESPACE Porthole:: DESTINATION "${package_dir}")
write_basic_package_version_file(PortholeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES scripts/cmake/PortholeConfig.cmake scripts/cmake/PortholeDependencies.cmake
              "${PROJECT_BINARY_DIR}/PortholeConfigVersion.cmake" DESTINATION "${package_dir}")
if(TARGET porthole_cli)
    install(TARGETS porthole_cli)
endif()
if(PORTHOLE_ENABLED)
    install(FILES "${PORTHOLE_VENDOR_DIR}/LICENSES.txt" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/porthole"
            RENAME third-party-licenses.txt)
endif()

function(porthole_install_pc name cflags libs)
    foreach(folder PREFIX INCLUDEDIR)
        cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_${folder} BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE path)
        file(RELATIVE_PATH relative_${folder} "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${path}")
    endforeach()
    configure_file(scripts/cmake/porthole.pc.in ${name}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

set(dependency_flags "-lsqlite3 -lcjson -lcivetweb -lzstd -lm -pthread")
if(ZLIB::ZLIB IN_LIST PORTHOLE_DEPENDENCIES)
    string(PREPEND dependency_flags "-lz ")
endif()
if(NOT PORTHOLE_ENABLED)
    porthole_install_pc(porthole -DPORTHOLE_DISABLE "")
else()
    # With the run path, a program finds the library under any prefix.
    porthole_install_pc(porthole "" "-L\${libdir} -Wl,-rpath,\${libdir} -lporthole")
endif()
if(TARGET porthole_static)
    # Given -lporthole, a linker takes the shared library, so the static one has a file of its own.
    porthole_install_pc(porthole-static -DPORTHOLE_STATIC "\${libdir}/libporthole.a ${dependency_flags}")
endif()
