# The download has a budget, so the WebAssembly is compiled for size.

string(REPLACE -O3 -Oz CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# Not a link option too, with which Emscripten would first build its libraries as bitcode.
add_compile_options($<$<CONFIG:Release>:-flto> -fno-c++-static-destructors)
# Linking with -Oz would choose a C library that copies and compares one byte at a time.
add_link_options($<$<CONFIG:Release>:-Os>)
# At the link, LLVM would copy every function that has one caller into it. That hides the many equal
# instances of a template from Binaryen, which merges them, and from gzip. A high cost for each
# instruction outweighs that preference, and the threshold, scaled with it, serves the hot files.
add_link_options($<$<CONFIG:Release>:-Wl,-mllvm,-inline-instr-cost=1500,-mllvm,-inlinedefault-threshold=30000>)
# Merging similar functions, and inlining long ones, both make the file larger once it is gzipped.
# Inlining the shortest, such as the standard library's accessors, costs nothing.
set(binaryen_options --skip-pass=merge-similar-functions
  --one-caller-inline-max-function-size=40 --always-inline-max-function-size=6)
list(JOIN binaryen_options , binaryen_options)
add_link_options($<$<CONFIG:Release>:-sBINARYEN_EXTRA_PASSES=${binaryen_options}>)

# What a profile of the benchmark shows: the files that every binding or token goes through. A run
# is over before the engine has optimised them, so each call that is not inlined here is paid for.
set(hot_files
  analysis/module_size
  analysis/uses
  analysis/well_formed
  arith/sum
  builder/builder
  builder/rewriter
  builder/substitution
  builder/subtyping
  driver/views/text_outline
  driver/views/words
  interp/kernel_batches
  interp/machine
  interp/operations
  interp/value
  ir/attrs
  ir/dtype
  ir/expr
  ir/module
  ir/origins
  ir/scalar
  ir/scalar_ops
  ir/struct_info
  ir/structural_key
  ir/walk
  ops/calls
  ops/legalize_call
  passes/fusion/grouping/outline
  passes/vm/vm_shape_lower/heap_calls
  script/print/names
  script/print/printer
  script/print/relax_printer
  python/expression_parser
  python/expressions
  python/value
  python/calls
  python/lexer
  python/statement_parser
  script/read/annotations
  python/arguments
  script/read/detect_dialect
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
      PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)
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
