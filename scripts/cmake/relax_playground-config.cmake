include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
