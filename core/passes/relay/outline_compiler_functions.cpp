// Moves each Compiler function that is called to the top of the module, where its compiler can
// find it by name.
//
//   def @main(%x) {                              def @dnnl(%a, Compiler="dnnl",
//     let %f = fn (%a, Compiler="dnnl") {                  global_symbol="dnnl") {
//       nn.relu(%a)                       =>       nn.relu(%a)
//     };                                         }
//     %f(%x)                                     def @main(%x) { @dnnl(%x) }
//   }
//
// A name is defined once: the first function to ask for it has it, and another gets a number. A function that is not called
// but passed on stays where it is.

#include <cctype>

#include "core/passes/relay/compiler_functions.h"
#include "core/passes/relay/relay.h"
#include "core/relay/relay.h"
#include "core/relay/walk.h"
#include "core/support/name_supply.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

using Naming = FunctionRef<std::string(relay::Expr)>;

relay::Expr with_symbol(relay::Expr function, std::string_view name) {
  const relay::Attribute symbol{"global_symbol", relay::AttributeValue::of_string(name)};
  return with_attributes(function, with_attribute(function->attributes, symbol));
}

class Outliner {
 public:
  Outliner(const relay::Module& module, PassContext& context, Naming naming)
      : module_(module), defined_(module.functions_by_name()), context_(context), naming_(naming) {}

  relay::Module run(std::string_view filter) {
    const auto is_wanted = [&](relay::Expr node) { return is_compiler_function(node, filter); };
    const auto redirect = [&](relay::Expr node, relay::Expr /*original*/) {
      if (node->kind != relay::Kind::Call || !is_wanted(node->callee())) return node;
      std::vector<relay::Expr> operands = node->operands.to_vector();
      relay::Expr& global = globals_[operands[0]];
      if (!global)
        global = located(operands[0]->origins.first(), [&] { return outline(operands[0]); });
      operands[0] = global;
      return with_operands(node, operands);
    };
    bool has_changed = false;
    // NOLINTNEXTLINE(modernize-loop-convert): outlining adds to the definitions.
    for (size_t i = 0, count = module_.definitions.size(); i < count; ++i) {
      const relay::Expr function = module_.definitions[i].function;
      if (is_off_limits(function)) continue;
      const relay::Expr rewritten = relay::Rewriter().rewrite(function, redirect, is_wanted);
      module_.definitions[i].function = rewritten;
      has_changed = has_changed || rewritten != function;
    }
    if (!has_changed) {
      context_.remark(
          {}, cat("there is nothing to outline: no local function with ", describe_filter(filter),
                  " is called, outside the definitions marked Compiler or Extern"));
    }
    return module_;
  }

 private:
  relay::Expr outline(relay::Expr function) {
    const auto free =
        map_each(free_variables(function), [](relay::Expr each) { return cat("%", each->name); });
    if (!free.empty()) {
      fail("a Compiler function cannot use variables from outside it, but this one uses ",
           join(free), "; pass ", free.size() == 1 ? "it as a parameter" : "them as parameters");
    }
    const Name name = naming_(function);
    if (name.empty()) fail("the name for this function is empty");
    const relay::Expr named = with_symbol(function, name);
    const auto [entry, is_new] = defined_.try_emplace(name, named);
    if (is_new) {
      module_.definitions.push_back({name, named});
    } else {
      std::string& key = keys_[name];
      if (key.empty()) key = structural_key(with_symbol(entry->second, name));
      if (key != structural_key(named)) {
        context_.remark(function->origins,
                        cat("TVM differs: it calls the @", name,
                            " that is there already, which is another function"),
                        codes::tvm_differs);
        return outline_under_free_name(function, name);
      }
    }
    return relay::make_node({.kind = relay::Kind::Global, .name = name, .type = function->type});
  }

  relay::Expr outline_under_free_name(relay::Expr function, std::string_view taken) {
    std::string name;
    do {
      name = cat(taken, "_", ++clashes_);
    } while (defined_.contains(name));
    module_.definitions.push_back({name, with_symbol(function, name)});
    const relay::Definition& added = module_.definitions.back();
    defined_.emplace(added.name, added.function);
    return relay::make_node(
        {.kind = relay::Kind::Global, .name = added.name, .type = function->type});
  }

  size_t clashes_ = 0;
  relay::Module module_;
  std::unordered_map<std::string_view, relay::Expr> defined_;
  PassContext& context_;
  Naming naming_;
  std::unordered_map<relay::Expr, relay::Expr> globals_;
  std::unordered_map<std::string_view, std::string> keys_;
};

std::string as_identifier(std::string_view text) {
  std::string name(text.empty() ? "compiler" : text);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

}  // namespace

relay::Module outline_compiler_functions(const relay::Module& module, PassContext& context,
                                         const RelayNameCache* cache,
                                         std::string_view compiler_filter) {
  NameSupply names("_");
  for (const relay::Definition& definition : module.definitions) names.fresh(definition.name);
  std::unordered_map<std::string, std::string> names_by_key;
  const auto naming = [&](relay::Expr function) {
    if (cache) return cache->call(function);
    std::string& name = names_by_key[structural_key(function)];
    if (name.empty()) name = names.fresh(as_identifier(function->attribute("Compiler")->string));
    return name;
  };
  return Outliner(module, context, naming).run(compiler_filter);
}

relay::Module outline_compiler_functions_with_existing_global_symbols(
    const relay::Module& module, PassContext& context, std::string_view compiler_filter) {
  const auto naming = [](relay::Expr function) {
    const relay::AttributeValue* symbol = function->attribute("global_symbol");
    if (!symbol) {
      fail(
          "this Compiler function has no global_symbol; give it one, or let "
          "OutlineCompilerFunctions name it");
    }
    return std::string(symbol->string);
  };
  return Outliner(module, context, naming).run(compiler_filter);
}

}  // namespace relax::passes
