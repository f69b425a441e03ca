# The module that the page loads.
add_executable(relax-core bindings.cpp)
target_link_libraries(relax-core PRIVATE relax_core embind)
target_link_options(relax-core PRIVATE
  --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker,node -sFILESYSTEM=0)

# The command line under Node: one file, which uses the real file system and standard streams.
set(shebang "${CMAKE_CURRENT_BINARY_DIR}/shebang.js")
set(call_main "${CMAKE_CURRENT_BINARY_DIR}/call-main.js")
file(CONFIGURE OUTPUT "${shebang}" CONTENT "#!/usr/bin/env node\n")
file(CONFIGURE OUTPUT "${call_main}" CONTENT "await relaxOpt({ thisProgram: 'relax-opt' });\n")
target_link_options(relax-opt PRIVATE
  -sMODULARIZE -sEXPORT_ES6 -sEXPORT_NAME=relaxOpt -sENVIRONMENT=node -sSINGLE_FILE
  -sNODERAWFS -sEXIT_RUNTIME "--extern-pre-js=${shebang}" "--extern-post-js=${call_main}")

set_target_properties(relax-core relax-opt PROPERTIES SUFFIX .mjs)
