// A program grows one call at a time, and is read after each, which gives the new value's type.

#include "tests/random/generator.h"

#include <iterator>
#include <numeric>
#include <random>
#include <sstream>

#include "core/arith/analyzer.h"
#include "core/ir/spelling.h"
#include "core/script/script.h"
#include "core/support/scoped_map.h"
#include "tests/random/recipes.h"

namespace relax::random_programs {
namespace {

constexpr int64_t most_elements = 1000;  // As many as --run prints in full.
const std::map<std::string, int64_t> symbolic_sizes{{"m", 3}, {"n", 4}};

using Words = std::vector<std::string>;
using Facts = std::map<std::string, std::string, std::less<>>;

struct Entry {
  std::string name;
  const Recipe* recipe;
};

Words words_of(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

const std::vector<Entry>& entries() {
  static const std::vector<Entry> all = [] {
    std::vector<Entry> found;
    for (const Recipe& recipe : recipes()) {
      for (const std::string& name : words_of(std::string(recipe.operators)))
        found.push_back({name, &recipe});
    }
    return found;
  }();
  return all;
}

int64_t value_of(const std::string& size) {
  return symbolic_sizes.contains(size) ? symbolic_sizes.at(size) : std::stoll(size);
}

struct Tensor {
  std::string name;
  Words shape;
  std::string dtype;
};

Words dtypes_of(Elements elements) {
  const std::string floats = "float32 float32 float32 float32 float16 float64 ";
  const std::string integers = "int32 int32 int64 int8 ";
  switch (elements) {
    case Elements::Floats: return words_of(floats);
    case Elements::Integers: return words_of(integers);
    case Elements::Bools: return {"bool"};
    case Elements::Numbers: return words_of(floats + integers);
    default: return words_of(floats + integers + "bool");
  }
}

bool suits(const Tensor& tensor, const Wanted& wanted) {
  const auto rank = std::ssize(tensor.shape);
  return rank >= wanted.least_rank && rank <= wanted.most_rank &&
         contains(dtypes_of(wanted.elements), tensor.dtype) &&
         std::ranges::all_of(tensor.shape, [&](const std::string& size) {
           return value_of(size) >= wanted.least_size &&
                  !(wanted.needs_literal_sizes && symbolic_sizes.contains(size));
         });
}

bool is_small(StructInfo type) {
  if (type->is_tuple()) return std::ranges::all_of(type->fields, is_small);
  int64_t elements = 1;
  for (const Scalar size : type->dims.value_or(Scalars())) {
    const Scalar known = [&] {
      ScalarMap values;
      for_each_node(size, [&](Scalar node) {
        if (is_var(node)) values[node] = int_imm(value_of(std::string(node->name)));
      });
      return Analyzer().simplify(substitute(size, values));
    }();
    elements *= as_int(known).value_or(most_elements);
  }
  return elements <= most_elements;
}

// What has been written so far.
struct Draft {
  std::vector<Tensor> params;
  std::vector<Tensor> operands;  // The values that later calls may use.
  Words bindings;
  Words results;
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : seed_(seed), random_(seed) {}

  Program generate() {
    const size_t calls = 1 + below(4);
    for (size_t tries = 0; draft_.bindings.size() < calls; ++tries) {
      const bool is_first = draft_.bindings.empty() && tries < 10;
      if (!add_call(entries()[is_first ? seed_ % entries().size() : below(entries().size())]))
        break;
    }
    return {text(), sizes()};
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }

  // False where the reader refuses it. A call whose result is too large is taken back.
  bool add_call(const Entry& entry) {
    const Draft before = draft_;
    const std::string name = cat("y", draft_.bindings.size());
    facts_ = facts_about(first_operand(entry.recipe->wanted));
    rest_ = entry.recipe->arguments;
    draft_.bindings.push_back(cat(name, " = R.", entry.name, "(", expand_until("", true), ")"));
    draft_.results.push_back(name);
    StructInfo type = nullptr;
    try {
      type = script::read_module(text()).find("main")->sinfo->result->fields.back();
    } catch (const Diagnostic&) {
      return false;
    }
    if (!is_small(type)) {
      draft_ = before;
    } else {
      offer(type->is_tuple() ? cat(name, "[0]") : name, type->is_tuple() ? type->fields[0] : type);
    }
    return true;
  }

  void offer(const std::string& name, StructInfo type) {
    const auto is_plain = [](Scalar size) { return as_int(size) || is_var(size); };
    if (!type->is_tensor() || !type->dims || !std::ranges::all_of(*type->dims, is_plain)) return;
    draft_.operands.push_back(
        {name, map_each(*type->dims, [](Scalar size) { return cat(size); }), cat(type->dtype)});
  }

  // Most often the latest value that will do, so that calls form chains that can be fused.
  Tensor first_operand(const Wanted& wanted) {
    for (size_t i = draft_.operands.size(); i-- > 0;) {
      if (suits(draft_.operands[i], wanted) && below(5) != 0) return draft_.operands[i];
    }
    Words shape(between(wanted.least_rank, wanted.most_rank));
    const bool is_symbolic = !wanted.needs_literal_sizes && below(4) == 0;
    for (std::string& size : shape) {
      size = cat(between(wanted.least_size, shape.size() > 3 ? 4 : 6));
      if (is_symbolic && below(2) == 0) size = below(2) == 0 ? "n" : "m";
    }
    const Words dtypes = dtypes_of(wanted.elements);
    return new_param(shape, dtypes[below(dtypes.size())]);
  }

  Tensor new_param(const Words& shape, const std::string& dtype) {
    draft_.params.push_back({cat("x", draft_.params.size()), shape, dtype});
    return draft_.operands.emplace_back(draft_.params.back());
  }

  Facts facts_about(const Tensor& x) {
    const int rank = static_cast<int>(x.shape.size());
    Facts facts{{"x", x.name}, {"dtype", x.dtype}, {"shape", join(x.shape)}};
    facts["k"] = cat(between(1, 3));
    facts["j"] = cat(between(1, 3));
    facts["reversed"] = join(Words(x.shape.rbegin(), x.shape.rend()));
    Words like(x.shape.begin() + between(0, rank), x.shape.end());  // It broadcasts to x.
    for (std::string& size : like) size = below(4) == 0 ? "1" : size;
    facts["like"] = join(like);
    const int axis = between(0, std::max(rank - 1, 0));
    facts["positive_axis"] = cat(axis);
    if (rank == 0) return facts;

    facts["axis"] = cat(below(3) == 0 ? axis - rank : axis);
    facts["size"] = x.shape[axis];
    facts["rows"] = x.shape[0];
    facts["columns"] = x.shape[std::min(1, rank - 1)];
    facts["last"] = x.shape.back();
    Words resized = x.shape;
    resized[axis] = facts["k"];
    facts["resized"] = join(resized);
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    for (int i = 1; i < rank; ++i) std::swap(order[i], order[between(0, i)]);
    facts["order"] = cat("[", join(order), "]");
    order.resize(between(1, rank));
    facts["axes"] = cat("[", join(order), "]");
    std::vector<int> pads(x.shape.size() * 2);
    for (int& pad : pads) pad = between(0, 2);
    facts["pads"] = cat("[", join(pads), "]");
    return facts;
  }

  char take() {
    const char letter = rest_.at(0);
    rest_.remove_prefix(1);
    return letter;
  }

  // Expands the recipe up to one of `stops`. A choice that is not taken adds no parameters.
  std::string expand_until(std::string_view stops, bool is_taken) {
    std::string text;
    while (!rest_.empty() && stops.find(rest_[0]) == std::string_view::npos) {
      switch (const char letter = take()) {
        case '\\': text += take(); break;
        case '\'': text += '"'; break;
        case '<': text += expand_choice(is_taken); break;
        case '{': text += expand_tensor(is_taken); break;
        case '$': text += expand_fact(); break;
        default: text += letter;
      }
    }
    return text;
  }

  std::string expand_choice(bool is_taken) {
    std::vector<std::string_view> starts;
    do {
      starts.push_back(rest_);
      expand_until("|>", false);
    } while (take() == '|');
    if (!is_taken) return "";
    const ScopedValue chosen(rest_, starts[below(starts.size())]);
    return expand_until("|>", true);
  }

  std::string expand_tensor(bool is_taken) {
    const Words shape = words_of(expand_until(":}", is_taken));
    std::string dtype = facts_.at("dtype");
    if (take() == ':') {
      dtype = expand_until("}", is_taken);
      take();
    }
    if (!is_taken) return "";
    for (const Tensor& operand : draft_.operands) {
      if (operand.shape == shape && operand.dtype == dtype && below(3) == 0) return operand.name;
    }
    return new_param(shape, dtype).name;
  }

  std::string expand_fact() {
    const std::string_view name =
        rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
    rest_.remove_prefix(name.size());
    return facts_.at(std::string(name));
  }

  std::map<std::string, int64_t> sizes() const {
    std::map<std::string, int64_t> used;
    for (const Tensor& param : draft_.params) {
      for (const std::string& size : param.shape) {
        if (symbolic_sizes.contains(size)) used[size] = value_of(size);
      }
    }
    return used;
  }

  // The last result is always returned, and an earlier one unless a later call uses it.
  Words outputs() const {
    Words names = draft_.results;
    std::erase_if(names, [&](const std::string& name) {
      return std::ranges::any_of(draft_.bindings, [&](const std::string& binding) {
        return binding.find(name, 1) != std::string::npos;
      });
    });
    return names;
  }

  std::string text() const {
    const auto params = map_each(draft_.params, [](const Tensor& param) {
      std::string shape;
      for (const std::string& size : param.shape)
        shape += cat(symbolic_sizes.contains(size) ? string_literal(size) : size, ",");
      return cat(param.name, ": R.Tensor((", shape, "), \"", param.dtype, "\")");
    });
    std::string text =
        cat("@I.ir_module\nclass Module:\n    @R.function\n    def main(", join(params), "):\n");
    for (const auto& [name, size] : sizes()) text += cat("        ", name, " = T.int64()\n");
    text += "        with R.dataflow():\n";
    for (const std::string& binding : draft_.bindings) text += cat("            ", binding, "\n");
    const std::string returned = join(outputs());
    return cat(text, "            R.output(", returned, ")\n        return (", returned, ",)\n");
  }

  uint32_t seed_;
  std::mt19937 random_;
  Draft draft_;
  Facts facts_;
  std::string_view rest_;  // Of the recipe that is being expanded.
};

}  // namespace

Program generate(uint32_t seed) {
  Arena arena;
  const ArenaScope scope(arena);
  return Generator(seed).generate();
}

size_t operator_count() { return entries().size(); }

}  // namespace relax::random_programs
