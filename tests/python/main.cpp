// relax-python: runs the programs on its input, which form feeds separate, and writes what each
// printed and how it ended, separated in the same way.

#include <iostream>

#include "tests/python/script_runner.h"

int main() {
  for (std::string text; std::getline(std::cin, text, '\f');) {
    const relax::python::Outcome outcome = relax::python::run_script(text);
    std::cout << outcome.printed;
    if (outcome.error)
      std::cout << "!! " << outcome.ending << " in line " << outcome.line << ": "
                << outcome.error->message << "\n";
    std::cout << '\f' << std::flush;
  }
}
