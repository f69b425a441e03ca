// Types flow both ways in Relay: `nn.dense(%x, %w, units=10)` gives its result a type, and `%w`
// too. What is not known yet is a hole, and a node that needs to see into one waits for it.

#include "core/relay/ops/op.h"
#include "core/relay/relay.h"
#include "core/relay/types/coverage.h"
#include "core/relay/types/unifier.h"
#include "core/relay/walk.h"
#include "core/support/limits.h"
#include "core/support/scoped_map.h"

namespace relax::relay {
namespace {

using Functions = std::unordered_map<std::string_view, Expr>;

Type reference_to(Type value) { return make_type({.kind = TypeKind::Reference, .parts = {value}}); }

// `a`, with `?` wherever `b` has one.
Type widened(Type a, Type b) {
  if (a == b || a->kind != b->kind || a->parts.size() != b->parts.size()) return a;
  if (a->kind == TypeKind::Tensor) {
    Shape shape = a->shape.to_vector();
    for (size_t i = 0; i < shape.size(); ++i)
      shape[i] = b->shape[i].is_any() ? Size::any() : shape[i];
    return tensor_type(shape, a->dtype);
  }
  size_t index = 0;
  return with_parts(
      a, map_each(a->parts, [&](Type part) { return widened(part, b->parts[index++]); }));
}

class Inference {
 public:
  Inference(const Module& module, const Functions& functions)
      : module_(module), functions_(functions) {}

  Expr typed(Expr function) {
    const auto visit = [&](Expr node) {
      types_[node] = located(node->origins, [&] { return infer(node); });
      resume();
    };
    walk(function, visit, [&](Expr variable, Expr value) {
      located(variable->origins, [&] {
        require(type_of(value), variable->type, cat("the value of %", variable->name));
      });
      resume();
    });
    return Rewriter().rewrite(function, [&](Expr node, Expr original) {
      Node result = *node;
      result.type = type_of(original);
      if (result.type->has_holes && node->kind != Kind::Global) fail_unknown(node);
      if (node->kind == Kind::Match && node->name == "match" &&
          !covers_every_value(node, module_.data_types))
        fail("this match leaves some values out; add their patterns, or write match?");
      return make(result);
    });
  }

 private:
  Type type_of(Expr node) { return unifier_.filled(types_.at(node)); }

  std::vector<Type> types_of(List<Expr> nodes) {
    return map_each(nodes, [&](Expr node) { return type_of(node); });
  }

  void require(Type actual, Type expected, std::string_view what) {
    if (!unifier_.unify(actual, expected))
      fail(what, " is ", unifier_.filled(actual), ", but must be ", unifier_.filled(expected));
  }

  [[noreturn]] static void fail_unknown(Expr node) {
    if (node->kind == Kind::Variable)
      fail("the type of %", node->name, " cannot be inferred; write it after a colon");
    if (node->kind == Kind::Call && node->callee()->kind == Kind::Global &&
        node->callee()->type->has_holes) {
      fail("the type of this call cannot be inferred; write the return type of @",
           node->callee()->name, " after ->");
    }
    fail("the type of this cannot be inferred; bind it by a let with a type");
  }

  Type infer(Expr node) {
    const List<Expr> operands = node->operands;
    switch (node->kind) {
      case Kind::Variable:
      case Kind::Constructor:
      case Kind::Constant: return node->type;
      case Kind::Global: return global(node->name);
      case Kind::Operation:
      case Kind::Projection: return now_or_later(node);
      case Kind::Call: return call(node);
      case Kind::Tuple:
      case Kind::TuplePattern: return tuple_type(types_of(operands));
      case Kind::Function:
        require(type_of(node->body()), node->type->parts.back(), "the function's result");
        return node->type;
      case Kind::Let: return types_.at(node->body());
      case Kind::If:
        require(type_of(operands[0]), tensor_type({}, dtypes::boolean), "the condition");
        require(type_of(operands[2]), type_of(operands[1]), "the else branch");
        return widened(type_of(operands[1]), type_of(operands[2]));
      case Kind::Match:
        for (size_t i = 1; i < operands.size(); i += 2) {
          located(operands[i]->origins.first(), [&] {
            require(type_of(operands[i]), type_of(operands[0]), "the pattern");
            require(type_of(operands[i + 1]), type_of(operands[2]), "this case's result");
          });
        }
        return type_of(operands[2]);
      case Kind::NewReference: return reference_to(type_of(operands[0]));
      case Kind::ReadReference: {
        const Type value = new_hole();
        require(type_of(operands[0]), reference_to(value), "what is read");
        return value;
      }
      case Kind::WriteReference:
        require(type_of(operands[0]), reference_to(type_of(operands[1])), "what is written to");
        return tuple_type({});
      case Kind::Wildcard: return new_hole();
      case Kind::ConstructorPattern: return call(node);
    }
    return nullptr;
  }

  Type global(std::string_view name) const {
    if (const Expr function = value_or(functions_, name)) return function->type;
    const auto names = map_each(
        module_.definitions, [](const Definition& each) -> std::string_view { return each.name; });
    fail("the module has no function @", name, did_you_mean(name, names));
  }

  Type call(Expr node) {
    const std::vector<Type> arguments = types_of(node->arguments());
    const Type callee = Unifier::instantiate(type_of(node->callee()));
    if (callee->kind == TypeKind::Hole) {
      const Type result = new_hole();
      require(callee, function_type(arguments, result), "what is called");
      return result;
    }
    if (callee->kind != TypeKind::Function) fail("what is called is ", callee, ", not a function");
    if (callee->parts.size() != arguments.size() + 1) {
      fail("this takes ", counted(callee->parts.size() - 1, "argument"), ", but is given ",
           arguments.size());
    }
    for (size_t i = 0; i < arguments.size(); ++i)
      require(arguments[i], callee->parts[i], cat("argument ", i + 1));
    return callee->parts.back();
  }

  Type now_or_later(Expr node) {
    tasks_.push_back(node);
    const Type result = attempt(tasks_.size() - 1);
    return result ? result : new_hole();
  }

  void resume() {
    while (const std::optional<size_t> task = unifier_.next_ready()) {
      const Expr node = tasks_[*task];
      located(node->origins, [&] {
        if (const Type result = attempt(*task)) require(result, types_.at(node), "the result");
      });
    }
  }

  // Null where it has to wait.
  Type attempt(size_t task) {
    const Expr node = tasks_[task];
    const std::vector<Type> operands = types_of(node->operands);
    const Type result = node->kind == Kind::Projection ? field(operands[0], node->index)
                                                       : operation(node, operands);
    if (!result) unifier_.wait_for(*std::ranges::find(operands, true, &TypeNode::has_holes), task);
    return result;
  }

  static Type field(Type tuple, int64_t index) {
    if (tuple->kind == TypeKind::Hole) return nullptr;
    if (tuple->kind != TypeKind::Tuple) fail("only a tuple has fields, and this is ", tuple);
    if (std::cmp_greater_equal(index, tuple->parts.size()))
      fail("a tuple of ", counted(tuple->parts.size(), "field"), " has no field ", index);
    return tuple->parts[index];
  }

  Type operation(Expr node, const std::vector<Type>& inputs) {
    const Op* op = find_op(node->name);
    if (!op) return node->type;
    if (inputs.size() != op->inputs)
      fail(op->name, " takes ", counted(op->inputs, "argument"), ", but is given ", inputs.size());
    // One hole for both lets the result tell what the input is.
    if (op->infer == same_as_input && inputs[0]->kind == TypeKind::Hole) return inputs[0];
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i]->has_holes && (i == 0 || op->weights == Weights::Given)) return nullptr;
    }
    try {
      return op->infer(OpCall(node, inputs, unifier_));
    } catch (Diagnostic& error) {
      error.message = cat(op->name, ": ", error.message);
      throw;
    }
  }

  const Module& module_;
  const Functions& functions_;
  Unifier unifier_;
  std::unordered_map<Expr, Type> types_;
  std::vector<Expr> tasks_;
};

}  // namespace

Module infer_types(const Module& module) {
  const Functions functions = module.functions_by_name();
  Module result = module;
  uint64_t parts = 0;
  for (Definition& definition : result.definitions) {
    definition.function = Inference(module, functions).typed(definition.function);
    walk(definition.function, [&](Expr node) {
      parts += node->type ? node->type->tree_size : 0;
      if (parts > limits::module_type_nodes) {
        fail_at(node->origins.first(), "the module's types together are past the limit of ",
                limits::module_type_nodes, " parts");
      }
    });
  }
  return result;
}

}  // namespace relax::relay
