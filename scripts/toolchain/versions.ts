/** What is installed where the system lacks it. package-lock.json pins the rest. */
export const versions = {
  binaryen: "121",
  "clang-tools": "22.1.0",
  cmake: "3.31.8",
  "compiler-rt": "22.1.0",
  "cxx-compiler": "1.11.0",
  emscripten: "4.0.9",
  // Later builds do not link with the C++ library of GCC 12.
  gmock: "1.14.0",
  micromamba: "2.9.0-0",
  ninja: "1.13.2",
  nlohmann_json: "3.12.0",
  numpy: "2.3",
  python: "3.12",
  ruff: "0.16.9",
} as const;
