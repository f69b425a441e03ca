#include "tests/core/formula_reader.h"

#include <cctype>
#include <charconv>

#include "core/ir/scalar_ops.h"
#include "core/support/diagnostic.h"

namespace relax {
namespace {

using enum ScalarKind;

struct Infix {
  std::string_view text;
  ScalarKind kind;
  int precedence;
};

constexpr int comparison_precedence = 3;

// Each comes before any that it starts with.
constexpr Infix infixes[] = {
    {"or", Or, 1},        {"and", And, 2},         {"==", Equal, 3}, {"!=", NotEqual, 3},
    {"<=", LessEqual, 3}, {">=", GreaterEqual, 3}, {"<", Less, 3},   {">", Greater, 3},
    {"+", Add, 4},        {"-", Sub, 4},           {"*", Mul, 5},    {"//", FloorDiv, 5},
    {"/", Div, 5},        {"%", FloorMod, 5},
};

class FormulaReader {
 public:
  FormulaReader(std::string_view text, FunctionRef<Scalar(std::string_view)> variable)
      : rest_(text), variable_(variable) {}

  Scalar read_all() {
    const Scalar formula = read();
    if (!rest_.empty()) fail("a formula ends in ", rest_);
    return formula;
  }

 private:
  bool accept(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token.front()) || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Scalar read_until(std::string_view closer) {
    const Scalar formula = read();
    if (!accept(closer)) fail("a formula lacks ", closer, " before ", rest_);
    return formula;
  }

  Scalar read(int precedence = 0) {
    Scalar left = read_operand();
    for (;;) {
      const Infix* infix = std::ranges::find_if(infixes, [&](const Infix& candidate) {
        return candidate.precedence > precedence && accept(candidate.text);
      });
      if (infix == std::end(infixes)) return left;
      left = unfolded(infix->kind, left, read(infix->precedence));
    }
  }

  Scalar read_arguments(ScalarKind kind) {
    const Scalar first = read_until(",");
    if (kind != Select) return unfolded(kind, first, read_until(")"));
    const Scalar second = read_until(",");
    return make_scalar(Select, second->dtype, {first, second, read_until(")")});
  }

  Scalar read_operand() {
    if (accept("(")) return read_until(")");
    if (accept("not ")) return make_scalar(Not, dtypes::boolean, {read(comparison_precedence - 1)});
    if (accept("min(")) return read_arguments(Min);
    if (accept("max(")) return read_arguments(Max);
    if (accept("rem(")) return read_arguments(Mod);
    if (accept("select(")) return read_arguments(Select);
    if (accept("True")) return bool_imm(true);
    if (accept("False")) return bool_imm(false);
    size_t length = rest_.starts_with('-') ? 1 : 0;
    while (length < rest_.size() && std::isalnum(rest_[length]) != 0) ++length;
    const std::string_view word = rest_.substr(0, length);
    if (word.empty()) fail("a formula lacks an operand before ", rest_);
    rest_.remove_prefix(length);
    int64_t number = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
    return parsed.ec == std::errc() ? int_imm(number) : variable_(word);
  }

  std::string_view rest_;
  FunctionRef<Scalar(std::string_view)> variable_;
};

}  // namespace

Scalar read_formula(std::string_view text, FunctionRef<Scalar(std::string_view)> variable) {
  return FormulaReader(text, variable).read_all();
}

}  // namespace relax
