// Every value that a step may use has one type, so any step can follow any other.

#include "tests/random/structured.h"

#include <functional>

#include "core/support/scoped_map.h"
#include "core/support/text.h"

namespace relax::random_programs {
namespace {

using Words = std::vector<std::string>;

// In a step, $a and $b are values in scope, $w is a weight, $v a vector, $t a new name, $shape
// the values' shape, and $S and $V the types of a value and of a vector. The last line is the step's result.
const Words common_steps{
    "R.nn.relu($a)",
    "R.tanh($a)",
    "R.sigmoid($a)",
    "R.negative($a)",
    "R.nn.silu($a)",
    "R.add($a, $b)",
    "R.add($a, $v)",
    "R.subtract($a, $b)",
    "R.multiply($a, $b)",
    "R.multiply($a, R.const(0.5, 'float32'))",
    "R.add($a, R.add(R.const([1.0, 2.0, 3.0, 4.0], 'float32'), R.const(0.25, 'float32')))",
    "R.add($a, R.multiply($v, $v))",
    "R.add(R.tanh($a), R.tanh($a))",
    "R.add($a, R.zeros(R.shape([$shape]), 'float32'))",
    "R.subtract($a, R.sum($b, axis=[1], keepdims=True))",
    "R.nn.softmax($a, axis=-1)",
    "R.nn.layer_norm($a, $v, $v, axes=[-1])",
    "R.reshape(R.tanh(R.flatten($a)), R.shape([$shape]))",
    "R.squeeze(R.expand_dims($a, axis=[0]), axis=[0])",
    "R.reshape($a, R.shape([$shape]))",
    "R.astype($a, 'float32')",
    "R.ones(R.shape([$shape]), 'float32')",
    "R.broadcast_to(R.tanh($v), R.shape([$shape]))",
    "$a",
    "$t = ($a, $b)\n$t[1]",
    "$t = R.split($a, 2, axis=1)\nR.concat(($t[1], $t[0]), axis=1)",
    "R.match_cast($a, R.Tensor(($shape), 'float32'))",
    "$t: R.Tensor = R.tanh($a)\nR.match_cast($t, R.Tensor(($shape), 'float32'))",
};
// Nothing keeps later steps from reading what these overwrite, under any of its names.
const Words overwriting_steps{
    "R.call_tir_inplace(cls.shift, ($a,), inplace_indices=[0], out_sinfo=$S)",
    "R.call_tir_inplace(cls.shift, ($b,), inplace_indices=[0], out_sinfo=$S)",
    "R.call_tir_inplace(cls.blend, ($a, $b), inplace_indices=[0], out_sinfo=$S)",
    "R.call_tir_inplace(cls.blend_mirrored, ($a, $b), inplace_indices=[0], out_sinfo=$S)",
    "$t = R.call_tir_inplace(cls.shift, ($b,), inplace_indices=[0], out_sinfo=$S)\n$a",
    "$t = R.call_inplace_packed('shift', $a, inplace_indices=[0], sinfo_args=$S)\nR.tanh($b)",
    "R.call_tir(cls.take_and_shift, ($a,), out_sinfo=$S)",
    // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
    "$t = R.tanh($b)\nR.add(R.call_tir_inplace(cls.shift, ($t,), inplace_indices=[0], "
    "out_sinfo=$S), R.tanh($b))",
    "$t = R.call_tir_inplace(cls.shift_vector, ($v,), inplace_indices=[0], "
    "out_sinfo=$V)\nR.add($a, $t)",
    "$t = R.tanh($v)\nR.add(R.add($a, $t), R.call_tir_inplace(cls.shift_vector, ($t,), "
    "inplace_indices=[0], out_sinfo=$V))",
    "R.memory.view($a)",
    "R.memory.ensure_zero_offset($b)",
    "R.astype($b, 'float32')",
    "R.reshape($b, R.shape([$shape]))",
};

// $i is an element's index, and $m that of the element across from it in its row.
struct Kernel {
  std::string name;
  Words buffers;
  Words stores;
};

const std::vector<Kernel> kernels{
    {"shift", {"A"}, {"A[$i] = A[$i] * T.float32(0.5) + T.float32(0.25)"}},
    {"shift_vector", {"A"}, {"A[$i] = A[$i] * T.float32(0.5) + T.float32(0.25)"}},
    {"blend", {"A", "B"}, {"A[$i] = A[$i] * T.float32(0.5) - B[$i]"}},
    {"blend_mirrored", {"A", "B"}, {"A[$i] = A[$i] * T.float32(0.5) - B[$m]"}},
    {"take_and_shift", {"A", "B"}, {"B[$i] = A[$i]", "A[$i] = A[$i] + T.float32(0.25)"}},
};

const Words matrix_steps{
    "R.matmul($a, $w)",
    "R.nn.relu(R.add(R.matmul($a, $w), $v))",
    "R.matmul($a, R.permute_dims($w))",
    "R.matmul($a, R.add($w, w1))",
    "R.matmul(R.matmul($a, $w), w1)",
    "R.add(R.matmul($a, w0), R.matmul($a, w1))",
    "R.matmul($a, R.take($w, R.const([3, 0, 0, 1], 'int64'), axis=1))",
    "$t = R.concat((R.permute_dims(w0), R.permute_dims(w1)))\nR.matmul(R.concat(($a, $b), 1), $t)",
};
const Words image_steps{
    "R.nn.conv2d($a, $w, padding=[1, 1])",
    "R.nn.relu(R.nn.conv2d($a, $w, padding=[1, 1]))",
    "R.nn.conv2d($a, R.tanh($w), padding=[1, 1])",
    "R.nn.avg_pool2d($a, pool_size=[3, 3], padding=[1, 1])",
    "R.permute_dims($a, axes=[0, 1, 3, 2])",
    "R.nn.batch_norm($a, $v, $v, $v, R.exp($v), axis=1, training=False)[0]",
};

// Private functions, and how each is called. Some take or give more than is used.
struct Helper {
  std::string parameters;
  std::string results;
  std::string call;
};
const std::vector<Helper> helpers{
    {"p: $T", "$a", "($a)"},
    {"p: $T, q: $T", "$a", "($a, $b)"},
    {"pair: R.Tuple($T, $T)", "$a", "(($a, $b))"},
    {"p: $T", "($a, $b)", "($a)[1]"},
    {"p: $T, q: $T", "($a, $b)", "($b, $a)[0]"},
};

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

class Generator {
 public:
  explicit Generator(uint32_t seed)
      : dice_(seed),
        traits_{dice_.one_in(3), dice_.one_in(4), dice_.one_in(8), dice_.one_in(3),
                dice_.one_in(2)} {}

  Trial generate() {
    line("@I.ir_module\nclass Module:");
    indented([&] {
      if (traits_.overwrites)
        std::ranges::for_each(kernels, [&](const Kernel& kernel) { write_kernel(kernel); });
      for (size_t count = traits_.is_loss ? 0 : dice_.below(3); count > 0; --count) write_helper();
      write_main();
    });
    Trial trial{{replace_all(text_, "'", "\"")}, random_pipeline(dice_, traits_)};
    if (traits_.is_symbolic) trial.program.sizes["n"] = 3;
    return trial;
  }

 private:
  void line(std::string_view text) { text_ += cat(std::string(depth_ * 4, ' '), text, "\n"); }

  void indented(const std::function<void()>& write) {
    const ScopedValue deeper(depth_, depth_ + 1);
    write();
  }

  std::string fresh(std::string_view stem) { return cat(stem, names_++); }
  std::string shape(std::string_view batch) const {
    return cat(traits_.is_symbolic ? batch : "2", traits_.is_image ? ", 4, 4, 4" : ", 4");
  }

  std::string expand(std::string text) {
    const Words operands{dice_.one_in(4) ? dice_.pick(values_) : values_.back(),
                         dice_.pick(values_), dice_.pick({"w0", "w1"})};
    text = replace_all(text, "$T", cat("R.Tensor((", shape("'n'"), "), 'float32')"));
    text = replace_all(text, "$S", "R.Tensor(($shape), 'float32')");
    text = replace_all(text, "$V", "R.Tensor((4,), 'float32')");
    text = replace_all(text, "$shape", shape("n"));
    text = replace_all(replace_all(text, "$a", operands[0]), "$b", operands[1]);
    return replace_all(replace_all(text, "$w", operands[2]), "$v", "bias");
  }

  std::string random_step() {
    if (!calls_.empty() && dice_.one_in(4)) return dice_.pick(calls_);
    if (sees_weights_ && dice_.one_in(3))
      return dice_.pick(traits_.is_image ? image_steps : matrix_steps);
    const Words& steps = traits_.overwrites && dice_.one_in(3) ? overwriting_steps : common_steps;
    std::string step = dice_.pick(steps);
    while (!sees_weights_ && step.find("$v") != std::string::npos) step = dice_.pick(steps);
    return step;
  }

  void write_step(const std::string& step, const std::string& name) {
    std::string text = replace_all(expand(step), "$t", cat(name, "_parts"));
    if (const size_t end = text.find('\n'); end != std::string::npos) {
      line(text.substr(0, end));
      text.erase(0, end + 1);
    }
    line(cat(name, " = ", text));
    values_.push_back(name);
  }

  void write_steps(size_t most) {
    for (size_t count = 1 + dice_.below(most); count > 0; --count) {
      const std::string step = random_step();
      write_step(step, fresh("y"));
    }
  }

  void write_dataflow(size_t most) {
    line("with R.dataflow():");
    Words visible = values_;
    indented([&] {
      write_steps(most);
      if (traits_.is_loss) write_step("R.sum($a)", "loss");
      Words outputs{values_.back()};
      if (!traits_.is_loss && values_.size() > visible.size() + 1 && dice_.one_in(3))
        outputs.insert(outputs.begin(), values_[visible.size()]);
      line(cat("R.output(", join(outputs), ")"));
      visible.insert(visible.end(), outputs.begin(), outputs.end());
    });
    values_ = visible;
  }

  void write_branches() {
    const std::string name = fresh("chosen");
    for (const char* heading : {"if flag:", "else:"}) {
      line(heading);
      const ScopedValue inner(values_, values_);
      indented([&] {
        if (dice_.below(3) != 0) write_section();
        write_step(dice_.pick({"R.tanh($a)", "R.add($a, $b)", "$a"}), name);
      });
    }
    values_.push_back(name);
  }

  void write_closure() {
    const std::string name = fresh("local");
    const std::string param = fresh("z");
    const std::string type = cat("R.Tensor((", shape("n"), "), 'float32')");
    line("@R.function");
    line(cat("def ", name, "(", param, ": ", type, ") -> ", type, ":"));
    indented([&] {
      const ScopedValue inner(values_, values_);
      values_.push_back(param);
      write_section();
      line(cat("return ", values_.back()));
    });
    // What it captures may be overwritten before a call, or between two.
    do {
      if (dice_.one_in(3)) write_steps(2);
      write_step(cat(name, "($a)"), fresh("y"));
    } while (dice_.one_in(3));
  }

  void write_section() {
    const size_t kind = dice_.below(sees_weights_ && depth_ < 4 ? 10 : 7);
    if (kind < 5) return write_dataflow(5);
    if (kind < 7) return write_steps(3);
    return kind < 9 ? write_branches() : write_closure();
  }

  void write_preamble() {
    if (traits_.is_symbolic) line("n = T.int64()");
    if (sees_weights_ && traits_.has_weights) line("R.func_attr({'num_input': 2})");
    if (traits_.overwrites || !calls_.empty()) line("cls = Module");
  }

  void write_kernel(const Kernel& kernel) {
    const bool is_vector = kernel.name.ends_with("vector");
    const int rank = traits_.is_image ? 4 : 2;
    Words sizes(is_vector ? 1 : rank, "T.int64(4)");
    if (!is_vector) sizes[0] = traits_.is_symbolic ? "n" : "T.int64(2)";
    Words loops;
    Words axes;
    for (size_t i = 0; i < sizes.size(); ++i) {
      loops.push_back(cat("i", i));
      axes.push_back(cat("v", i));
    }
    Words mirrored = axes;
    mirrored.back() = cat("T.int64(3) - ", axes.back());
    // The runtime finds `shift` by its symbol too.
    line(kernel.name == "shift" ? "@T.prim_func(s_tir=True)"
                                : "@T.prim_func(private=True, s_tir=True)");
    const auto handle = [](const std::string& buffer) { return cat("p", buffer, ": T.handle"); };
    line(cat("def ", kernel.name, "(", join(map_each(kernel.buffers, handle)), "):"));
    const ScopedValue inside(depth_, depth_ + 1);
    if (sizes[0] == "n") line("n = T.int64()");
    for (const std::string& buffer : kernel.buffers)
      line(cat(buffer, " = T.match_buffer(p", buffer, ", (", join(sizes), ",))"));
    for (const std::string& store : kernel.stores) {
      line(cat("for ", join(loops), " in T.grid(", join(sizes), "):"));
      line(cat("    with T.sblock('", fresh("store"), "'):"));
      line(cat("        ", join(axes), " = T.axis.remap('", std::string(axes.size(), 'S'), "', [",
               join(loops), "])"));
      line(
          cat("        ", replace_all(replace_all(store, "$i", join(axes)), "$m", join(mirrored))));
    }
  }

  void write_helper() {
    const Helper& helper = helpers[dice_.below(helpers.size())];
    const std::string name = fresh("helper");
    values_ = {helper.parameters.starts_with("pair") ? "pair[0]" : "p"};
    if (helper.parameters.find("q:") != std::string::npos && dice_.one_in(2))
      values_.insert(values_.begin(), "q");
    line("@R.function(private=True)");
    line(cat("def ", name, "(", expand(helper.parameters), "):"));
    indented([&] {
      write_preamble();
      write_section();
      line(cat("return ", expand(helper.results)));
    });
    calls_.push_back(cat("cls.", name, helper.call));
  }

  void write_main() {
    sees_weights_ = true;
    values_ = {"x"};
    const std::string weight =
        cat("R.Tensor((4, 4", traits_.is_image ? ", 3, 3" : "", "), 'float32')");
    const char* second = traits_.is_loss ? "label: $T" : "flag: R.Tensor((), 'bool')";
    const bool prints = !traits_.is_loss && dice_.one_in(8);
    line(prints ? "@R.function(pure=False)" : "@R.function");
    line(expand(cat("def main(x: $T, ", second, ", w0: ", weight, ", w1: ", weight,
                    ", bias: R.Tensor((4,), 'float32')):")));
    indented([&] {
      write_preamble();
      if (traits_.is_loss) {
        values_.insert(values_.begin(), "label");
        write_dataflow(6);
        return line("return loss");
      }
      for (size_t count = 1 + dice_.below(3); count > 0; --count) {
        write_section();
        if (prints) line(expand("R.print($a, format='{}')"));
      }
      line(dice_.one_in(4) ? expand("return ($a, $b)") : cat("return ", values_.back()));
    });
  }

  Dice dice_;
  Traits traits_;
  std::string text_;
  size_t depth_ = 0;
  size_t names_ = 0;
  Words values_;
  Words calls_;                // Steps that call a private function.
  bool sees_weights_ = false;  // Only main does.
};

}  // namespace

Trial generate_trial(uint32_t seed) { return Generator(seed).generate(); }

}  // namespace relax::random_programs
