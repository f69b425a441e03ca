cmake_minimum_required(VERSION 3.24)
file(READ package.json manifest)
string(JSON release GET "${manifest}" version)
string(REGEX MATCH "^[0-9.]+" release "${release}")
project(relax_playground VERSION ${release} LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Fused multiply-adds would make folded constants differ between processors and WebAssembly.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -ffp-contract=off)

option(RELAX_SANITIZE "Build with Clang's sanitizers, and add the fuzzer" OFF)
if(RELAX_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -fpch-instantiate-templates
    -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
    -fno-sanitize-coverage=trace-cmp,indirect-calls)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined -fuse-ld=lld)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # What ccache's manual asks for under "Precompiled headers". It cannot tell that em++ is Clang.
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    list(APPEND CMAKE_CXX_COMPILER_LAUNCHER CCACHE_COMPILERTYPE=clang)
    add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  endif()
  if(EMSCRIPTEN)
    include(scripts/cmake/share-ccache.cmake)
  endif()
  list(APPEND CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

if(EMSCRIPTEN)
  add_compile_options(-fwasm-exceptions)
  add_link_options(-fwasm-exceptions -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB -sDYNAMIC_EXECUTION=0)
  # The Binaryen that conda-forge has is older than Emscripten expects, and works.
  add_link_options(-Wno-version-check)

  # nlohmann_json's own target would put the host's C library headers, its neighbours, on the path.
  find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  file(COPY "${JSON_INCLUDE_DIR}/nlohmann" DESTINATION "${PROJECT_BINARY_DIR}/include")
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json INTERFACE "${PROJECT_BINARY_DIR}/include")

  include(scripts/cmake/optimise.cmake)
  add_subdirectory(core)
  favour_speed_in_hot_files()
  add_subdirectory(wasm)
else()
  find_package(nlohmann_json 3.11 REQUIRED)
  add_subdirectory(core)
  if(PROJECT_IS_TOP_LEVEL)
    include(scripts/cmake/install.cmake)
  endif()

  find_package(GTest QUIET)
  if(TARGET GTest::gmock_main)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "GoogleTest with GoogleMock was not found, so the tests are left out")
  endif()
endif()
