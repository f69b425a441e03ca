// relax.BlockBuilder. A script writes whole functions with it, and a mutator has one to emit into.
#pragma once

#include "core/library/host.h"

namespace relax::library {

namespace nn {
struct Subroutine;
}

// What TVM makes of a hint before it numbers it.
std::string without_dots(std::string_view hint);

class BlockBuilder final : public python::MutableObject {
 public:
  struct Heading {
    Name name;
    std::optional<List<const Var*>> params{};  // Or else they are given at the end.
    Attrs attrs{};
    bool is_pure = true;
    bool is_private = false;
  };

  // `builder` must last as long as this does.
  explicit BlockBuilder(Builder& builder) : builder(builder) {}
  static BlockBuilder& make_new(Module module = {});
  // That of the function which is being written. Fails, naming `asker`, outside any.
  static BlockBuilder& current(Host& host, std::string_view asker);
  std::string_view class_name() const override { return "tvm.relax.BlockBuilder"; }
  std::string describe() const override { return "a BlockBuilder"; }

  // This is the current one from `begin_function` until `leave_function`.
  void begin_function(Host& host, Heading heading);
  // Adds the function to the module.
  const GlobalVar* end_function(Host& host, Expr result,
                                std::optional<List<const Var*>> params = {});
  void leave_function(Host& host);
  // All three, around one dataflow block whose output `body` gives.
  const GlobalVar* add_dataflow_function(Host& host, Heading heading, FunctionRef<Expr()> body);

  // What these bind comes from the line that the script is at. A name is made unique.
  Expr normalize(Host& host, Expr expr);
  const Var* emit(Host& host, Expr value, std::string_view name_hint = {});
  const Var* emit_output(Host& host, Expr value, std::string_view name_hint = {});
  const Var* match_cast(Host& host, Expr value, StructInfo cast, std::string_view name_hint = {});

  Builder& builder;
  // The functions that modules of `nn` have become, by their class and the types that they take.
  HashMap<std::string_view, std::vector<const nn::Subroutine*>> subroutines;

 private:
  struct OpenFunction {
    Heading heading;
    Origins origins;
    BlockBuilder* outer;
    bool has_ended = false;
  };

  const Var* bind_new(Host& host, Expr value, std::string_view name_hint,
                      FunctionRef<const Var*(Expr, std::string_view name)> emit);

  std::vector<OpenFunction> open_;
};

}  // namespace relax::library
