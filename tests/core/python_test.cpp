// The interpreter alone. tests/python/compare.py checks the golden texts against CPython.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/support/limits.h"
#include "tests/python/script_runner.h"

namespace relax::python {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string printed_by(const std::string& script) {
  const Outcome outcome = run_script(script);
  return outcome.printed + (outcome.error ? outcome.error->message : "");
}

// `torch` stands for any package that we do not have.
std::string printed_with_torch(const std::string& script) {
  std::string printed = printed_by("import torch\n" + script);
  if (printed.ends_with('\n')) printed.pop_back();
  return printed;
}

TEST(Python, PrintsWhatCPythonDoes) {
  size_t count = 0;
  for (const auto& entry : fs::directory_iterator(fs::path(RELAX_TESTS_DIR) / "core" / "python")) {
    fs::path path = entry.path();
    if (path.extension() != ".py") continue;
    const std::string printed = printed_by(read_file(path));
    EXPECT_EQ(printed, read_file(path.replace_extension(".txt"))) << path;
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(Python, AnErrorHasItsLineAndItsCalls) {
  const Outcome outcome = run_script("def f(d):\n  return d['k']\ndef g():\n  f({})\ng()\n");
  EXPECT_EQ(outcome.line, 2);
  EXPECT_EQ(outcome.error.value().message, "KeyError: 'k'");
  EXPECT_THAT(map_each(outcome.error->related, [](const Diagnostic& note) { return note.message; }),
              testing::ElementsAre("in this call of f", "in this call of g"));
}

TEST(Python, WhatIsNotSupportedCannotBeCaught) {
  for (const char* line :
       {"x = 2**64", "x = 1j", "x = (-1) ** 0.5", "class A(dict): pass",
        "class A(metaclass=type): pass", "x = '%*d' % (2, 1)", "x = property(len).deleter(len)"}) {
    const Outcome outcome = run_script(cat("try:\n  ", line, "\nexcept BaseException: pass\n"));
    EXPECT_EQ(outcome.ending, codes::not_supported.name) << line;
    EXPECT_EQ(outcome.line, 2) << line;
  }
}

TEST(PythonUnknown, IsWhatWeDoNotHave) {
  EXPECT_EQ(printed_with_torch("import math\nprint(open('a'), input(), eval('1'), __file__, "
                               "math.gamma(2), b'a', 'é'.upper())"),
            "? ? ? ? ? ? ?");
}

TEST(PythonUnknown, IsStoredLikeAnyValue) {
  EXPECT_EQ(printed_with_torch(R"(
import dataclasses
@dataclasses.dataclass
class Config: width: int; device: str
a = [1]; a.append(torch.x); d = dict(k=torch.x, n=2); c = Config(3, torch.x)
print(len(a), a[0], a[1], a, d.get("n", torch.x), c.width, c.device)
)"),
            "2 1 ? ? 2 3 ?");
}

TEST(PythonUnknown, LeavesWhatIsOnlyRead) {
  EXPECT_EQ(printed_with_torch(R"(
import logging, math
class Model:
  def __init__(self): self.shapes, self.device = [[1, 2], [3]], "cpu"
  @property
  def depth(self): return len(self.shapes)
  def __repr__(self): return f"depth {self.depth}"
def report(rows): print(", ".join(str(row) for row in rows), rows[0].count(1))
model = Model(); shapes = model.shapes; first = shapes[0]
logging.info("%s %s", shapes, torch.x)
if torch.cuda.is_available():
  print(shapes[0], len(shapes), model, model.depth, sorted(shapes), "{}".format(first))
  report(shapes)
  size = math.prod(first) + max(first)
  rows, columns = first
  model.device = "cuda"
torch.zeros(*first, first[0])
print(shapes, model, model.device, size, rows, isinstance(shapes, torch.Size), shapes)
)"),
            "[[1, 2], [3]] depth 2 ? ? ? ? [[1, 2], [3]]");
}

TEST(PythonUnknown, TakesWhatMayHaveChanged) {
  const std::string start = R"(
a = [1]; rows = [a]; items = iter([1, 2]); n = 0
class C:
  made = 0
  def __init__(self): type(self).made += 1
  def __len__(self): a.append(2); return 1
c = C()
def bump():
  global n
  n += 1
def counting():
  while True: bump(); yield
)";
  for (const auto& [code, shown] : std::vector<std::pair<const char*, const char*>>{
           {"torch.f(rows)", "a"},
           {"torch.x.field = rows", "a"},
           {"rows[torch.x].append(2)", "a"},
           {"(rows + torch.x)[0].append(2)", "a"},
           {"for row, _ in zip(rows, torch.x): row.append(2)", "a"},
           {"pairs = zip(rows, torch.x)\nnext(pairs)[0].append(2)", "a"},
           {"max(a, torch.x).append(2)", "a"},
           {"(a if torch.x else []).append(2)", "a"},
           {"if torch.x: b = sorted(rows)[0]\nb.append(2)", "a"},
           {"b = a\nif torch.x: b = []\nb.append(2)", "a"},
           {"if torch.x: print(list(map(lambda row: row.pop(), rows)))", "a"},
           {"f = len\nif torch.x: f = list.clear; f(a)", "a"},
           {"if torch.x: print(len(c))", "a"},
           {"if torch.x: print(list(items))", "next(items)"},
           {"if torch.x: C()", "C.made"},
           {"if torch.x: bump()", "n"},
           {"torch.register(bump)\nn = 0\ntorch.run()", "n"},
           {"torch.f(counting())", "n"},
           {"class D(torch.Module):\n  def f(self): bump()\nn = 0\nD().f()", "n"},
           {"@torch.compile\ndef f(): bump()\nf()", "n"},
           {"torch.f(vars(c))", "c.made"},
           {"def f():\n  if torch.x: return 1\n  bump()\nf()", "n"},
           {"def f():\n  if torch.x: return 1\n  raise ValueError\n", "f()"},
           {"for i in range(2):\n  if torch.x: break\nelse: n = 1", "n"},
           {"b = a\nfor i in range(1):\n  if torch.x: continue\n  b.append(2); b = None", "a"},
           {"while True:\n  n += 1\n  if torch.x: break", "n"},
           {"def f():\n  for i in [1]:\n    if torch.x: continue\n    yield i", "list(f())"},
           {"if torch.x:\n  match 1:\n    case 1: n = 1", "n"},
       }) {
    EXPECT_EQ(printed_with_torch(cat(start, code, "\nprint(", shown, ", 'end')")), "? end") << code;
  }
}

TEST(PythonUnknown, ASkippedExitIsNotTaken) {
  EXPECT_EQ(printed_with_torch(R"(
import sys
def main():
  if not torch.x: return
  if not torch.y: sys.exit(1)
  if not torch.z: raise RuntimeError("no device")
  assert torch.w
  with torch.no_grad(): print("on")
main()
)"),
            "on");
}

TEST(PythonBudget, RefusesRunawaysWithAPlace) {
  constexpr uint64_t steps_left = 100'000;
  std::ifstream file(fs::path(RELAX_TESTS_DIR) / "python" / "runaways.txt");
  size_t count = 0;
  for (std::string text; std::getline(file, text);) {
    if (text.starts_with('#')) continue;
    for (size_t at = 0; (at = text.find("\\n")) != std::string::npos;) text.replace(at, 2, "\n");
    const Outcome outcome = run_script(text, limits::python_steps - steps_left);
    EXPECT_EQ(outcome.ending, codes::past_budget.name) << text;
    EXPECT_GT(outcome.line, 0) << text;
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(PythonBudget, AllowsDeepRecursion) {
  EXPECT_EQ(printed_by(R"(
def depth(n): return 1 + depth(n - 1) if n else 0
def nest(n): return [nest(i) for i in range(n)[-1:]]
class Walker:
  def visit(self, node):
    for child in node:
      if child: return self.visit(child)
    return "leaf"
print(depth(150), Walker().visit(nest(150)))
)"),
            "150 leaf\n");
  EXPECT_THAT(printed_by("def f(): f()\nf()"), HasSubstr("does f ever stop calling itself?"));
}

TEST(LargeInputPython, AllowsLongLoops) {
  EXPECT_EQ(printed_by(R"(
text, sizes, dots = "", [], 0
for i in range(100_000):
  text += "a."
  sizes.append(i % 7)
  dots += text[1] == "." if i % 5000 == 0 else 0
for i in range(100_000): dots += text[i] == "."
print(len(text), sum(sizes), dots)
)"),
            "200000 299995 50020\n");
}

}  // namespace
}  // namespace relax::python
