# Lets ccache use what a checkout in another folder has compiled, as when npm builds the package in
# a temporary clone. For that, nothing that it hashes may hold the checkout's path.

list(APPEND CMAKE_CXX_COMPILER_LAUNCHER "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_PCH_EXTSUM=1)

# CMake would also name the header, by an absolute path that ccache leaves as it is.
set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)

# A precompiled header holds paths too, so ccache is given a sum to hash in its place.
set(precompiled "${PROJECT_SOURCE_DIR}/core/support/standard_headers.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${precompiled}")
file(STRINGS "${precompiled}" other_headers REGEX "#include (\"|<.*[./])")
if(other_headers)
  message(FATAL_ERROR "ccache would miss a change to ${other_headers} in ${precompiled}")
endif()
file(SHA256 "${precompiled}" sum)
file(WRITE "${PROJECT_BINARY_DIR}/core/CMakeFiles/relax_core.dir/cmake_pch.hxx.pch.sum"
  "${EMSCRIPTEN_VERSION} ${sum}")
