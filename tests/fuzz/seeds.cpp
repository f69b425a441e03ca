#include "tests/fuzz/seeds.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/passes/table.h"
#include "core/relay/relay.h"
#include "core/script/metadata.h"
#include "tests/fuzz/targets.h"
#include "tests/random/structured.h"

namespace relax::fuzz {
namespace {

namespace fs = std::filesystem;

struct Sample {
  std::string module;
  std::string pipeline;
};

// Empty where `text` has no `opening`.
std::string between(const std::string& text, std::string_view opening, std::string_view closing) {
  const size_t found = text.find(opening);
  if (found == std::string::npos) return "";
  const size_t begin = found + opening.size();
  return text.substr(begin, text.find(closing, begin) - begin);
}

std::vector<std::string> texts_under(const fs::path& folder, std::string_view ending = "") {
  std::vector<std::string> texts;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || !entry.path().native().ends_with(ending)) continue;
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    texts.push_back(text.str());
  }
  std::ranges::sort(texts);
  return texts;
}

std::vector<Sample> samples() {
  const fs::path tests = RELAX_TESTS_DIR;
  std::vector<Sample> all;
  for (const std::string& text : texts_under(tests / "core" / "cases")) {
    all.push_back({between(text, "#### input\n", "#### "), between(text, passes_heading, "#### ")});
    // What a pass prints has kernels and forms that nobody writes by hand.
    all.push_back({between(text, "#### expected\n", "#### "), ""});
  }
  for (const std::string& text : texts_under(tests / ".." / "web" / "examples"))
    all.push_back({between(text, " module\n", "```"), between(text, " passes\n", "```")});
  std::erase_if(all, [](const Sample& sample) { return sample.module.empty(); });
  return all;
}

std::vector<std::string> modules(bool are_relay) {
  std::vector<std::string> seeds;
  for (const Sample& sample : samples()) {
    if (relay::is_relay_text(sample.module) == are_relay) seeds.push_back(sample.module);
  }
  return seeds;
}

}  // namespace

std::vector<std::string> script_seeds() { return modules(false); }

std::vector<std::string> python_seeds() {
  const fs::path tests = fs::path(RELAX_TESTS_DIR) / "core";
  std::vector<std::string> seeds;
  for (const std::string& text : texts_under(tests / "cases" / "Python"))
    seeds.push_back(between(text, "#### input\n", "#### "));
  // The language's own tests are long, so each goes in as its imports and a few paragraphs.
  for (const std::string& text : texts_under(tests / "python", ".py")) {
    const std::string imports = text.substr(0, text.find("\n\n", text.rfind("\nimport ") + 1));
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
      end = std::min(text.find("\n\n\n", begin + 1500), text.size());
      seeds.push_back(cat(begin > 0 ? imports : "", text.substr(begin, end - begin)));
    }
  }
  return seeds;
}

std::vector<std::string> relay_seeds() { return modules(true); }

std::vector<std::string> pipeline_seeds() {
  std::vector<std::string> seeds = pass_calls();
  for (const Sample& sample : samples()) {
    if (!sample.pipeline.empty() && !contains(seeds, sample.pipeline))
      seeds.push_back(sample.pipeline);
  }
  return seeds;
}

std::vector<std::string> metadata_seeds() {
  std::vector<std::string> seeds;
  for (const Sample& sample : samples()) {
    if (const std::string older = between(sample.module, "#[metadata]\n", "#### "); !older.empty())
      seeds.push_back(older);
  }
  for (const char* name : {"float32", "int64", "bool", "float16"}) {
    const DType dtype = *DType::parse(name);
    for (const int64_t count : {1, 3}) {
      const TensorData data{dtype, count == 1 ? List<int64_t>() : List<int64_t>{count},
                            std::vector(count * dtype.bytes(), std::byte{1})};
      const script::Metadata tables{{constant(data)}, {"two\nlines"}, {tensor_attr(data)}};
      seeds.push_back(script::write_metadata(tables, script::Dialect::V0_25));
      seeds.push_back(script::write_metadata(tables, script::Dialect::V0_27));
    }
  }
  // TVMScript before 0.22 has Relay's format.
  for (std::string seed : std::vector(seeds)) {
    const std::string_view relay_table = "relay.Constant";
    if (const size_t at = seed.find(relay_table); at != std::string::npos)
      seeds.push_back(seed.replace(at, relay_table.size(), script::constant_table));
  }
  return seeds;
}

std::vector<std::string> passes_seeds() {
  std::vector<std::string> seeds;
  for (const auto& [module, pipeline] : samples()) {
    if (!pipeline.empty()) seeds.push_back(cat(module, passes_heading, pipeline));
  }
  for (uint32_t seed = 0; seed < random_programs::operator_count(); ++seed)
    seeds.push_back(cat(random_programs::generate(seed).text, passes_heading, "LegalizeOps()\n"));
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const auto [program, pipeline] = random_programs::generate_trial(seed);
    seeds.push_back(cat(program.text, passes_heading, pipeline));
  }
  return seeds;
}

std::vector<std::string> pass_calls() {
  return map_each(all_passes(), [](const PassRecord& record) {
    std::vector<std::string_view> arguments;
    for (const PassParameter& parameter : record.parameters) {
      if (parameter.fallback.empty()) arguments.push_back(parameter.example);
    }
    return cat(record.name, "(", join(arguments), ")\n");
  });
}

}  // namespace relax::fuzz
