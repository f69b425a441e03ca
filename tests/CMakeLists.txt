file(GLOB test_sources CONFIGURE_DEPENDS core/*.cpp)
add_executable(relax-tests ${test_sources})
target_link_libraries(relax-tests PRIVATE relax_core GTest::gmock_main)
target_compile_definitions(relax-tests PRIVATE RELAX_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_precompile_headers(relax-tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
# Optimising the tests' own code takes longer than running it.
target_compile_options(relax-tests PRIVATE -O0)
add_test(NAME relax-tests COMMAND relax-tests)
