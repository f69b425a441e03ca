// relax-random FIRST_SEED COUNT: prints random programs, each after a line `#### SEED SIZES`.

#include <iostream>

#include "tests/random/generator.h"

int main(int count, char** words) {
  if (count != 3) {
    std::cerr << "usage: relax-random FIRST_SEED COUNT\n";
    return 2;
  }
  const auto first = static_cast<uint32_t>(std::strtoul(words[1], nullptr, 10));
  for (uint32_t i = 0; i < std::strtoul(words[2], nullptr, 10); ++i) {
    const auto program = relax::random_programs::generate(first + i);
    std::cout << "#### " << first + i;
    for (const auto& [name, size] : program.sizes) std::cout << ' ' << name << '=' << size;
    std::cout << '\n' << program.text;
  }
}
