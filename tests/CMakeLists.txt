if(RELAX_SANITIZE)
  # Only the core's coverage guides the fuzzer.
  add_compile_options(-fno-sanitize=fuzzer-no-link)
endif()

add_library(random_programs STATIC
  random/generator.cpp random/pipelines.cpp random/recipes.cpp random/rewrites.cpp
  random/structured.cpp)
target_link_libraries(random_programs PUBLIC relax_core)
target_compile_options(random_programs PRIVATE -O0)
add_executable(relax-random random/main.cpp)
target_link_libraries(relax-random PRIVATE random_programs)

add_library(fuzzing STATIC
  fuzz/dictionary.cpp fuzz/mutate.cpp fuzz/pieces.cpp fuzz/seeds.cpp fuzz/targets.cpp)
target_link_libraries(fuzzing PUBLIC random_programs)
target_compile_definitions(fuzzing PUBLIC RELAX_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
if(RELAX_SANITIZE)
  add_executable(relax-fuzz fuzz/libfuzzer.cpp)
  target_link_libraries(relax-fuzz PRIVATE fuzzing)
  target_link_options(relax-fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_library(script_runner STATIC python/script_runner.cpp)
target_link_libraries(script_runner PUBLIC relax_core)
add_executable(relax-python python/main.cpp)
target_link_libraries(relax-python PRIVATE script_runner)

file(GLOB test_sources CONFIGURE_DEPENDS core/*.cpp)
add_executable(relax-tests ${test_sources})
target_link_libraries(relax-tests PRIVATE relax_core random_programs fuzzing script_runner
  GTest::gmock_main)
target_precompile_headers(relax-tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
# Optimising the tests' own code takes longer than running it.
target_compile_options(relax-tests PRIVATE -O0)
add_test(NAME relax-tests COMMAND relax-tests)
