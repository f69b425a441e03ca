file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/driver/main\\.cpp$")

add_library(relax_core STATIC ${sources})
add_library(relax::core ALIAS relax_core)
target_compile_features(relax_core PUBLIC cxx_std_20)
target_include_directories(relax_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(relax_core PUBLIC $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_precompile_headers(relax_core PRIVATE support/standard_headers.h)

add_executable(relax-opt driver/main.cpp)
target_link_libraries(relax-opt PRIVATE relax_core)
