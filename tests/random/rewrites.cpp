#include "tests/random/rewrites.h"

#include <vector>

#include "core/support/text.h"
#include "tests/random/structured.h"

namespace relax::random_programs {
namespace {

using Texts = std::vector<std::string>;

struct Line {
  std::string value;
  Texts wrong{};
  Texts right{};
};

std::string number(std::string_view digits) { return cat("R.const(", digits, ", 'float32')"); }

// Its latest value has `rows_` rows of `width_` features.
class Model {
 public:
  explicit Model(Dice& dice) : dice_(dice) {
    if (dice.one_in(3)) {
      image();
    } else if (dice.one_in(3)) {
      const std::string ids = param(cat(rows_, ","), dice.pick({"int32", "int64"}));
      const std::string table = param(cat(3 + dice.below(20), ", ", width_));
      add({cat("R.take(", table, ", ", ids, ", axis=0)")});
    } else {
      add({param(cat(rows_, ", ", width_))});
    }
    for (size_t blocks = 1 + dice.below(5); blocks > 0; --blocks) {
      const std::string input = latest();
      const size_t width = width_;
      if (dice.one_in(3)) attention();
      linear(dice.one_in(2) ? width : some_width());
      activation();
      if (width_ == width && dice.one_in(2)) combine(input);
      if (dice.one_in(3)) batch_norm(width_, dice.one_in(3));
    }
    linear(3 + dice.below(8));
    if (dice.one_in(3)) mask(width_);
    if (!dice.one_in(4)) softmax();
  }

  Rewrite rewritten(Texts Line::* variants) {
    std::vector<size_t> places;
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (!(lines_[i].*variants).empty()) places.push_back(i);
    }
    const std::string before = text();
    Line& line = lines_[places[dice_.below(places.size())]];
    line.value = dice_.pick(line.*variants);
    return {before, text()};
  }

 private:
  std::string text() const {
    std::string text = cat("@R.function\ndef main(", join(params_), "):\n  with R.dataflow():\n");
    for (size_t i = 0; i < lines_.size(); ++i)
      text += cat("    v", i, " = ", lines_[i].value, "\n");
    return cat(text, "    R.output(", latest(), ")\n  return ", latest(), "\n");
  }

  size_t some_width() { return size_t{4} << dice_.below(4); }
  std::string latest() const { return cat("v", lines_.size() - 1); }

  std::string param(const std::string& shape, const std::string& dtype = "float32") {
    params_.push_back(cat("p", params_.size(), ": R.Tensor((", shape, "), '", dtype, "')"));
    return cat("p", params_.size() - 1);
  }

  std::string add(const Line& line) {
    lines_.push_back(line);
    return latest();
  }

  // Any such line may also be wrong by one part in a hundred.
  std::string add_scalable(Line line) {
    line.wrong.push_back(cat("(", line.value, ") * ", number("1.01")));
    return add(line);
  }

  void image() {
    size_t channels = 3;
    add({param(cat(rows_, ", 3, 4, 4"))});
    for (size_t layers = 1 + dice_.below(2); layers > 0; --layers) {
      const std::string x = latest();
      const std::string weight = param(cat("4, ", channels, ", 3, 3"));
      channels = 4;
      const auto conv = [](const std::string& data, const std::string& kernel) {
        return cat("R.nn.conv2d(", data, ", ", kernel, ", padding=1)");
      };
      add_scalable({conv(x, weight),
                    {conv(x, cat("R.permute_dims(", weight, ", [0, 1, 3, 2])"))},
                    {conv(cat("R.flip(", x, ", 1)"), cat("R.flip(", weight, ", 1)"))}});
      batch_norm(channels, false);
      activation();
    }
    width_ = channels * 16;
    add({cat("R.reshape(", latest(), ", (", rows_, ", ", width_, "))")});
  }

  std::string product(const std::string& x, size_t width) {
    const std::string weight = param(cat(width, ", ", width_));
    return add_scalable(
        {cat("R.linear(", x, ", ", weight, ")"),
         {},
         {cat("R.linear(R.flip(", x, ", 1), R.flip(", weight, ", 1))"),
          cat("R.linear(", x, " * ", number("3"), ", ", weight, " / ", number("3"), ")"),
          cat("R.sum(R.flip(R.expand_dims(", x, ", 1) * ", weight, ", 2), axis=2)")}});
  }

  void linear(size_t width) {
    const std::string x = product(latest(), width);
    const std::string bias = param(cat(width_ = width, ","));
    add_scalable({cat(x, " + ", bias), {cat(x, " - ", bias)}, {cat(bias, " + ", x)}});
  }

  void activation() {
    const std::string x = latest();
    const std::string one = number("1");
    const std::string half = number("0.5");
    const std::vector<std::pair<std::string, std::string>> known{
        {"R.nn.relu", cat("(", x, " + R.abs(", x, ")) * ", half)},
        {"R.nn.gelu",
         cat(x, " * ", half, " * (", one, " + R.erf(", x, " / ", number("2 ** 0.5"), "))")},
        {"R.nn.silu", cat(x, " / (", one, " + R.exp(-", x, "))")},
        {"R.sigmoid", cat(half, " + ", half, " * R.tanh(", x, " * ", half, ")")},
        {"R.tanh", cat("R.sigmoid(", x, " + ", x, ") * ", number("2"), " - ", one)}};
    const auto& [name, spelled_out] = known[dice_.below(known.size())];
    Line line{cat(name, "(", x, ")"), {}, {spelled_out}};
    for (const auto& other : known) {
      if (other.first != name) line.wrong.push_back(cat(other.first, "(", x, ")"));
    }
    // As likely as all the other activations together.
    line.wrong.insert(line.wrong.end(), 3, cat(line.value, " * ", number("1.01")));
    add_scalable(line);
  }

  void combine(const std::string& earlier) {
    const std::string x = latest();
    if (dice_.one_in(2)) {
      add_scalable(
          {cat(x, " - ", earlier), {cat(earlier, " - ", x)}, {cat("-", earlier, " + ", x)}});
      return;
    }
    const std::string divisor = param(cat(width_, ","));
    add_scalable({cat("(", x, " + ", earlier, ") / ", divisor),
                  {cat(divisor, " / (", x, " + ", earlier, ")")},
                  {cat(x, " / ", divisor, " + ", earlier, " / ", divisor)}});
  }

  void batch_norm(size_t channels, bool is_training) {
    // Statistics of the batch would undo a factor, or a shift, that came just before them.
    const std::string x = is_training ? add({cat("R.sin(", latest(), ")")}) : latest();
    Texts given;
    while (given.size() < 4) given.push_back(param(cat(channels, ",")));
    const auto norm = [&](const Texts& operands) {
      return cat("R.nn.batch_norm(", x, ", ", join(operands),
                 ", axis=1, training=", is_training ? "True" : "False", ")[0]");
    };
    Line line{norm(given), {norm({given[1], given[0], given[2], given[3]})}};
    if (!is_training) {
      const std::string factor = cat("R.rsqrt(", given[3], " + ", number("1e-5"), ")");
      line.right = {cat("R.nn.batch_norm(", x, ", ", given[0], " * ", factor, ", ", given[1], ", ",
                        given[2], ", R.ones_like(", given[3], ") - ", number("1e-5"),
                        ", axis=1, training=False)[0]")};
    }
    add_scalable(line);
  }

  void mask(size_t columns) {
    const std::string x = latest();
    const std::string shape = cat(rows_, ", ", columns);
    const std::string hidden = number("-1e9");
    if (dice_.one_in(3)) {
      add({cat(x, " + R.triu(R.full((", shape, "), ", hidden, "), 1)")});
    } else if (dice_.one_in(2)) {
      const std::string keeps = param(shape, "bool");
      add({cat("R.where(", keeps, ", ", x, ", ", hidden, ")"),
           {cat("R.where(", keeps, ", ", hidden, ", ", x, ")")},
           {cat("R.where(R.logical_not(", keeps, "), ", hidden, ", ", x, ")")}});
    } else {
      const std::string keeps = param(shape, dice_.pick({"int64", "float32"}));
      add({cat(x, " + (", number("1"), " - R.astype(", keeps, ", 'float32')) * ", hidden)});
    }
  }

  std::string softmax() {
    const std::string x = latest();
    return add_scalable({cat("R.nn.softmax(", x, ")"),
                         {cat("R.nn.softmax(", x, ", axis=0)"), cat("R.sigmoid(", x, ")")},
                         {cat("R.exp(R.nn.log_softmax(", x, "))"),
                          cat("R.flip(R.nn.softmax(R.flip(", x, ", 1)), 1)")}});
  }

  void attention() {
    const std::string x = latest();
    const std::string query = product(x, width_);
    const std::string key = product(x, width_);
    const std::string value = product(x, width_);
    const std::string scale = number(cat(width_, " ** -0.5"));
    add_scalable({cat("R.linear(", query, ", ", key, ") * ", scale),
                  {cat("R.linear(", key, ", ", query, ") * ", scale)},
                  {cat("R.linear(", query, " * ", scale, ", ", key, ")")}});
    mask(rows_);
    const std::string weights = softmax();
    add_scalable({cat(x, " + R.matmul(", weights, ", ", value, ")")});
  }

  Dice& dice_;
  size_t rows_ = 3 + dice_.below(4);
  size_t width_ = some_width();
  Texts params_;
  std::vector<Line> lines_;
};

}  // namespace

Rewrite wrong_rewrite(uint32_t seed) {
  Dice dice(seed);
  return Model(dice).rewritten(&Line::wrong);
}

Rewrite right_rewrite(uint32_t seed) {
  Dice dice(seed);
  return Model(dice).rewritten(&Line::right);
}

}  // namespace relax::random_programs
