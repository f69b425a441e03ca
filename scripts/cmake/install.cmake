# What `cmake --install` leaves for find_package(relax_playground).

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers "${CMAKE_INSTALL_INCLUDEDIR}/${PROJECT_NAME}")
set(config "${CMAKE_INSTALL_LIBDIR}/cmake/${PROJECT_NAME}")

set_target_properties(relax_core PROPERTIES EXPORT_NAME core)
install(TARGETS relax_core relax-opt EXPORT targets INCLUDES DESTINATION "${headers}")
# A user's pass is written with the same headers as ours. The one left out would need nlohmann_json.
install(DIRECTORY core DESTINATION "${headers}"
  FILES_MATCHING PATTERN "*.h" PATTERN "stored_tensors.h" EXCLUDE)
install(EXPORT targets NAMESPACE relax:: DESTINATION "${config}")
install(FILES scripts/cmake/${PROJECT_NAME}-config.cmake DESTINATION "${config}")

set(version_file "${PROJECT_BINARY_DIR}/${PROJECT_NAME}-config-version.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMajorVersion)
install(FILES "${version_file}" DESTINATION "${config}")
