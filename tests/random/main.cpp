// relax-random FIRST_SEED COUNT [pipelines]: prints random programs, each after a line
// `#### SEED SIZES`. With `pipelines` they are the structured ones, each followed by its passes.

#include <iostream>

#include "tests/random/structured.h"

int main(int count, char** words) {
  using namespace relax::random_programs;
  const bool with_passes = count == 4 && std::string_view(words[3]) == "pipelines";
  if (count != 3 && !with_passes) {
    std::cerr << "usage: relax-random FIRST_SEED COUNT [pipelines]\n";
    return 2;
  }
  const auto first = static_cast<uint32_t>(std::strtoul(words[1], nullptr, 10));
  for (uint32_t i = 0; i < std::strtoul(words[2], nullptr, 10); ++i) {
    const Trial trial = with_passes ? generate_trial(first + i) : Trial{generate(first + i)};
    std::cout << "#### " << first + i;
    for (const auto& [name, size] : trial.program.sizes) std::cout << ' ' << name << '=' << size;
    std::cout << '\n' << trial.program.text;
    if (with_passes) std::cout << "---- passes\n" << trial.passes << '\n';
  }
}
