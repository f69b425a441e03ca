#include "core/driver/command.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace relax {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

Command command_of(std::vector<std::string> words) {
  words.insert(words.begin(), "relax-opt");
  std::vector<char*> pointers(words.size() + 1);  // Ends in null, as main's do.
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return parse_command(static_cast<int>(words.size()), pointers.data());
}

std::string refusal_of(std::vector<std::string> words) {
  try {
    command_of(std::move(words));
  } catch (const UsageError& error) {
    return error.message;
  }
  return "";
}

TEST(Command, ReadsTheInputsOfACheck) {
  const Command command = command_of(
      {"--check", "model.py", "--seed=7", "--sizes", "n=2,m=8", "--values", "x=-1.5,True"});
  EXPECT_EQ(command.module_file, "model.py");
  EXPECT_FALSE(command.options.execute.has_value());
  ASSERT_TRUE(command.options.check.has_value());
  const interp::InputOptions& inputs = command.options.check->inputs;
  EXPECT_EQ(inputs.seed, 7U);
  EXPECT_THAT(inputs.sizes, ElementsAre(Pair("m", 8), Pair("n", 2)));
  EXPECT_THAT(inputs.values, ElementsAre(Pair("x", ElementsAre(-1.5, 1))));
}

TEST(Command, SaysWhatIsWrongWithItsWords) {
  EXPECT_THAT(refusal_of({"--colour"}), HasSubstr("unknown option --colour"));
  EXPECT_THAT(refusal_of({"--passes"}), HasSubstr("--passes needs a value"));
  EXPECT_THAT(refusal_of({"--passes=A", "--passes-file=b"}), HasSubstr("the pipeline once"));
  EXPECT_THAT(refusal_of({"--passes-file=-"}), HasSubstr("both be standard input"));
  EXPECT_THAT(refusal_of({"a.py", "b.py"}), HasSubstr("got 2 files"));
  EXPECT_THAT(refusal_of({"--seed=1"}), HasSubstr("go with --run or --check"));
  EXPECT_THAT(refusal_of({"--run", "--seed=-1"}), HasSubstr("needs a whole number"));
  EXPECT_THAT(refusal_of({"--run", "--sizes=n=1,n=2"}), HasSubstr("gives n twice"));
  EXPECT_THAT(refusal_of({"--run", "--values=x=1,"}), HasSubstr("needs a list"));
  EXPECT_THAT(refusal_of({"--test=true"}), HasSubstr("goes with --reduce"));
  EXPECT_THAT(refusal_of({"--reduce", "--test="}), HasSubstr("needs a command"));
}

}  // namespace
}  // namespace relax
