# The download has a budget, so the core is compiled for size. The exceptions are the files that a
# profile of the benchmark shows: those that every binding or every token goes through.
string(REPLACE -O3 -Oz CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# Not a link option too, with which Emscripten would first build its libraries as bitcode.
add_compile_options($<$<CONFIG:Release>:-flto> -fno-c++-static-destructors)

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
list(TRANSFORM hot_files REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/core/\\1.cpp")
