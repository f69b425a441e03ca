# The module that the page loads.
add_executable(relax-core
  bindings.cpp callbacks.cpp catalogue.cpp json.cpp outlines.cpp schedules.cpp views.cpp)
target_link_libraries(relax-core PRIVATE relax_core embind)
target_link_options(relax-core PRIVATE
  --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker,node -sFILESYSTEM=0)
order_for_gzip(relax-core)

# The command line under Node: one file, which uses the real file system and standard streams.
# cli/main.ts calls it.
target_link_options(relax-opt PRIVATE
  -sMODULARIZE -sEXPORT_ES6 -sEXPORT_NAME=relaxOpt -sENVIRONMENT=node -sSINGLE_FILE
  -sNODERAWFS -sEXIT_RUNTIME)

set_target_properties(relax-core relax-opt PROPERTIES SUFFIX .mjs)
