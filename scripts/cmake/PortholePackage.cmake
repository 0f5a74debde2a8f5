# The .deb (target `package`) and the source archive (target `package_source`).

set(CPACK_PACKAGE_NAME porthole)
set(CPACK_PACKAGE_CONTACT "The Porthole authors")
set(CPACK_PACKAGE_DESCRIPTION "A C library that records a game into a SQLite file and serves a dashboard for it.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libsqlite3-dev, libcjson-dev, libcivetweb-dev, libzstd-dev, zlib1g-dev, liblua5.4-dev")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME porthole-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*()^$?|]" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(\\.git|\\.cache|build[^/]*|node_modules|porthole-sessions)(/|$)")
set(CPACK_INSTALL_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/package_vendor.cmake")
set(CPACK_PORTHOLE_BINARY_DIR "${PROJECT_BINARY_DIR}")
set(CPACK_PORTHOLE_VENDOR_DIR "${PORTHOLE_VENDOR_DIR}")

include(CPack)
