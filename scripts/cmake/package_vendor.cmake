# Run by CPack. Adds the web libraries and their licences to the source archive, so that it builds without Node.js.

if(CPACK_SOURCE_INSTALLED_DIRECTORIES)
    execute_process(COMMAND "${CMAKE_COMMAND}" --build "${CPACK_PORTHOLE_BINARY_DIR}" --target porthole_objects
                    COMMAND_ERROR_IS_FATAL ANY)
    file(COPY "${CPACK_PORTHOLE_VENDOR_DIR}/" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}/vendor")
endif()
