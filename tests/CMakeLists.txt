add_library(random_programs STATIC
  random/generator.cpp random/pipelines.cpp random/recipes.cpp random/structured.cpp)
target_link_libraries(random_programs PUBLIC relax_core)
target_compile_options(random_programs PRIVATE -O0)
add_executable(relax-random random/main.cpp)
target_link_libraries(relax-random PRIVATE random_programs)

file(GLOB test_sources CONFIGURE_DEPENDS core/*.cpp)
add_executable(relax-tests ${test_sources})
target_link_libraries(relax-tests PRIVATE relax_core random_programs GTest::gmock_main)
target_compile_definitions(relax-tests PRIVATE RELAX_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_precompile_headers(relax-tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
# Optimising the tests' own code takes longer than running it.
target_compile_options(relax-tests PRIVATE -O0)
add_test(NAME relax-tests COMMAND relax-tests)
