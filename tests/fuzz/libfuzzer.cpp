// relax-fuzz --target=NAME [--write-seeds=FOLDER] [libFuzzer's own flags, folders and files]

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "core/support/text.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace relax::fuzz {
namespace {

const Target* target = nullptr;
std::array<size_t, 4> inputs_by_reach{};

const std::vector<std::string>& seeds() {
  static const std::vector<std::string> all = target->seeds();
  return all;
}

std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

size_t store(std::string_view text, uint8_t* data, size_t max_size) {
  return text.copy(reinterpret_cast<char*>(data), max_size);
}

// libFuzzer leaves the flags that start with two dashes to us.
std::string_view flag(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

void report_reach() {
  const auto [refused, read, ran_pass, changed] = inputs_by_reach;
  std::fprintf(stderr, "Of %zu inputs, %zu were read, %zu reached a pass, and it changed %zu\n",
               refused + read + ran_pass + changed, read + ran_pass + changed, ran_pass + changed,
               changed);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::span arguments(*words, *count);
  const auto found = std::ranges::find(all_targets(), flag(arguments, "--target="), &Target::name);
  if (found == all_targets().end()) {
    const std::string names = join(map_each(all_targets(), [](auto& each) { return each.name; }));
    std::fprintf(stderr, "relax-fuzz: give --target=NAME, one of %s\n", names.c_str());
    std::exit(2);
  }
  target = &*found;
  if (const std::string_view folder = flag(arguments, "--write-seeds="); !folder.empty()) {
    for (size_t i = 0; i < seeds().size(); ++i)
      std::ofstream(cat(folder, "/seed-", i)) << seeds()[i];
    std::exit(0);
  }
  std::atexit(report_reach);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Reach reach = target->feed(text_of(data, size));
  ++inputs_by_reach.at(static_cast<size_t>(reach));
  // What is made from a refused input is refused too, so few of those may join the corpus.
  return reach >= target->aim || size % 101 == 0 ? 0 : -1;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Dice dice(seed);
  const std::string_view text = text_of(data, size);
  if (dice.below(100) >= target->garbled_percent) {
    const std::string& donor = seeds()[dice.below(seeds().size())];
    return store(mutate(text, donor, dice), data, max_size);
  }
  return dice.one_in(2) ? LLVMFuzzerMutate(data, size, max_size)
                        : store(garble(std::string(text), dice), data, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor,
                                            size_t donor_size, uint8_t* out, size_t max_size,
                                            unsigned seed) {
  Dice dice(seed);
  return store(mutate(text_of(data, size), text_of(donor, donor_size), dice), out, max_size);
}

}  // namespace relax::fuzz
