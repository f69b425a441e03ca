# The download has a budget, so the WebAssembly is compiled for size.

string(REPLACE -O3 -Oz CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# Not a link option too, with which Emscripten would first build its libraries as bitcode.
add_compile_options($<$<CONFIG:Release>:-flto> -fno-c++-static-destructors)
# Merging similar functions, and inlining long ones, both make the file larger once it is gzipped.
add_link_options($<$<CONFIG:Release>:-sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=40,--skip-pass=merge-similar-functions>)

# What a profile of the benchmark shows: the files that every binding or token goes through.
set(hot_files
  analysis/uses
  analysis/well_formed
  builder/builder
  builder/rewriter
  builder/subtyping
  interp/kernel_batches
  interp/machine
  interp/operations
  ir/attrs
  ir/dtype
  ir/expr
  ir/module
  ir/scalar
  ir/struct_info
  ir/structural_key
  ir/walk
  script/pasted/outline
  script/print/names
  script/print/printer
  script/print/relax_printer
  script/python/expression_parser
  script/python/lexer
  script/read/arguments
  script/read/evaluator
  support/arena
  support/hash_map
  support/name_supply
  support/text)

function(favour_speed_in_hot_files)
  foreach(name IN LISTS hot_files)
    set(file "${PROJECT_SOURCE_DIR}/core/${name}.cpp")
    if(NOT EXISTS "${file}")
      message(FATAL_ERROR "hot_files names ${file}, which does not exist")
    endif()
    # A header that is precompiled with other options cannot serve.
    set_source_files_properties("${file}" DIRECTORY core
      PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os> SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
endfunction()

# Functions of like names have like code, which gzip finds when they are neighbours. This comes
# after the link, whose last step orders them another way.
function(order_for_gzip target)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Release)
    return()
  endif()
  execute_process(COMMAND "${EMSCRIPTEN_ROOT_PATH}/em-config" BINARYEN_ROOT
    OUTPUT_VARIABLE binaryen OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(wasm "$<TARGET_FILE_DIR:${target}>/${target}.wasm")
  target_link_options(${target} PRIVATE --profiling-funcs)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${binaryen}/bin/wasm-opt" "${wasm}" -o "${wasm}"
      --enable-bulk-memory --enable-exception-handling --enable-nontrapping-float-to-int
      --optimize-level=2 --shrink-level=2 --reorder-functions-by-name --strip-debug)
endfunction()
