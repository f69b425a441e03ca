// Reads the statements of an @R.function, emitting each binding through the builder.

#include <array>

#include "core/builder/subtyping.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/ir/walk.h"
#include "core/script/read/annotations.h"
#include "core/script/read/functions.h"
#include "core/script/read/macros.h"
#include "core/script/read/recovery.h"

namespace relax::script {
namespace {

using python::Node;
using python::Statement;
using python::Statements;
using Kind = Statement::Kind;

struct Heading {
  List<const Var*> params;
  StructInfo result = nullptr;

  StructInfo sinfo(bool is_pure) const {
    return func_sinfo(map_each(params, [](const Var* param) { return param->sinfo; }),
                      result ? result : object_sinfo(), is_pure);
  }
};

using NameSet = HashSet<std::string_view>;

// The names that are operands of arithmetic or sizes in a shape.
void collect_sizes(const Node* node, bool is_in_size, NameSet& names) {
  if (!node) return;
  if (node->kind == Node::Kind::Name && is_in_size) names.insert(node->text);
  if (node->kind == Node::Kind::Binary || node->kind == Node::Kind::Unary) is_in_size = true;
  if (node->kind == Node::Kind::Call) {
    const Node* callee = node->child(0);
    is_in_size = callee->kind == Node::Kind::Attribute &&
                 (callee->child(0)->text == "T" ||
                  contains(std::array{"shape", "Shape", "Tensor"}, callee->text));
  }
  for (const Node* child : node->children) collect_sizes(child, is_in_size, names);
}

void collect_sizes(Statements body, NameSet& names) {
  for (const Statement* statement : body) {
    collect_sizes(statement->value, false, names);
    collect_sizes(statement->body, names);
    collect_sizes(statement->otherwise, names);
  }
}

// Where scalars are bare, a scalar parameter may serve as a size, which the IR has to name.
StructInfo type_of(Evaluator& evaluator, const python::Parameter& parameter, const NameSet& sizes) {
  const auto* type = evaluator.evaluate(parameter.annotation).to<StructInfo>();
  const bool is_size =
      type->kind == StructKind::Prim && !type->value && sizes.contains(parameter.name);
  return is_size ? prim_sinfo(scalar_var(parameter.name, type->dtype)) : type;
}

// Brings the parameters and their sizes into the current scope.
Heading read_heading(Evaluator& evaluator, const Statement& def) {
  evaluator.declare_type_vars(def);
  // The heading may mention, in quotes, sizes that the body goes on to declare.
  for (const Statement* statement : def.body) {
    if (statement->kind == Kind::Assign && !evaluator.declare_sizes(*statement)) break;
  }
  NameSet sizes;
  if (evaluator.dialect >= since::bare_scalars) collect_sizes(def.body, sizes);
  NameSet seen;
  Heading heading;
  heading.params = map_each(def.parameters, [&](const python::Parameter& parameter) {
    if (!parameter.annotation) {
      fail_at(parameter.range, "the parameter ", parameter.name, " needs a type, as in ",
              parameter.name, ": R.Tensor((2, 3), \"float32\")");
    }
    if (!seen.insert(parameter.name))
      fail_at(parameter.range, "there are two parameters named ", parameter.name);
    const Var* param = make_var(parameter.name, type_of(evaluator, parameter, sizes));
    evaluator.names().set(parameter.name, Expr{param});
    return param;
  });
  if (def.annotation) {
    const Value result = evaluator.evaluate(def.annotation);
    heading.result = result.is_none() ? tuple_sinfo({}) : result.to<StructInfo>();
  }
  return heading;
}

void for_each_name(const Node* target, FunctionRef<void(const Node*)> visit) {
  if (target->kind == Node::Kind::Name) visit(target);
  for (const Node* part : target->children) {
    if (part) for_each_name(part, visit);
  }
}

class FunctionReader {
 public:
  explicit FunctionReader(Evaluator& evaluator)
      : evaluator_(evaluator), builder_(evaluator.builder), annotations_(evaluator) {}

  // With `self`, the function is local, and `self` is the variable by which it may call itself.
  const Function* read(const Statement& def, const Decoration& decoration,
                       const Var** self = nullptr) {
    const auto names = evaluator_.names().scope();
    const auto sizes = evaluator_.size_vars.scope();
    const auto fresh_names = builder_.restart_names();
    const Heading heading = read_heading(evaluator_, def);
    if (self) {
      *self = make_var(def.name, heading.sinfo(decoration.is_pure));
      evaluator_.names().set(def.name, Expr{*self});
    }
    const ScopedValue macros(evaluator_.read_macro_body, [&](Statements body, const Node* call) {
      return read_macro_body(body, call);
    });
    const Seq* body =
        builder_.build_body(heading.params, [&] { return read_body(def, heading.result); });
    return infer_function(heading.params, body, heading.result, decoration.is_pure,
                          self ? attrs_ : with_linkage(attrs_, def, decoration),
                          Origins(def.range));
  }

 private:
  Expr read_body(const Statement& def, StructInfo result) {
    const Statement& last = *def.body.back();
    const bool returns = last.kind == Kind::Return && last.value;
    read_all(def.body.slice(0, def.body.size() - (returns ? 1 : 0)));
    recovery_.throw_if_any();
    if (!returns)
      fail_at(def.range, def.name,
              " must end by returning a value; `return R.tuple()` returns nothing");
    const ScopedValue where(builder_.origins, Origins(last.range));
    return located(last.value->range, [&] {
      const Expr value = drafted(evaluator_.evaluate(last.value).to<Expr>(), result, last);
      return builder_.to_leaf(evaluator_.normalize(value));
    });
  }

  Expr drafted(Expr value, StructInfo type, const Statement& statement) const {
    if (evaluator_.draft) evaluator_.draft->push_back({value, type, statement.range});
    return value;
  }

  Value read_macro_body(Statements body, const Node* call) {
    for (const Statement* statement : body) {
      if (!statement->body.empty())
        unsupported_at(statement->range, "a block inside an @R.macro is not supported");
    }
    const Statement& last = *body.back();
    if (last.kind != Kind::Return || !last.value)
      fail_at(last.range, "an @R.macro must end by returning a value");
    read_all(body.slice(0, body.size() - 1));
    const Expr result =
        builder_.to_leaf(evaluator_.normalize(evaluator_.evaluate(last.value).to<Expr>()));
    // Like any other call, one that is not assigned gets a variable of its own.
    return statement_ && statement_->value == call ? result : builder_.emit(result);
  }

  void read_all(Statements statements) {
    for (const Statement* statement : statements) {
      const ScopedValue where(builder_.origins, Origins(statement->range));
      const ScopedValue current(statement_, statement);
      recovery_.attempt(*statement, [&] { read_statement(*statement); });
    }
  }

  void read_statement(const Statement& statement) {
    if (statement.does_nothing() || define_macro(evaluator_, statement)) return;
    switch (statement.kind) {
      case Kind::Assign: return read_assignment(statement);
      case Kind::Expression: return read_effect(statement.value);
      case Kind::With: return read_dataflow(statement);
      case Kind::If: return read_if(statement);
      case Kind::Def: return read_local_function(statement);
      case Kind::Return:
        fail(
            "`return` must be the last statement of the function, outside any block, and must have "
            "a value");
      case Kind::Assert: fail("Relax has no `assert`; call R.assert_op");
      case Kind::Declare: fail("this names a variable but gives it no value");
      default: fail("Relax has no loops or classes; use a recursive function, or a kernel");
    }
  }

  void read_assignment(const Statement& statement) {
    if (!statement.name.empty())
      fail("a Relax variable cannot be updated; bind a new one, as in y = R.add(x, z)");
    if (evaluator_.declare_sizes(statement)) return;
    const StructInfo annotation =
        statement.annotation ? annotations_.type_of(statement.annotation) : nullptr;
    if (evaluator_.calls(statement.value, "R.match_cast")) {
      const auto [value, cast] = read_match_cast(statement.value);
      if (annotation && !same(annotation, cast))
        fail_at(statement.annotation->range, "this annotation must be the type that is cast to, ",
                cast);
      if (statement.target->kind != Node::Kind::Name)
        fail_at(statement.target->range, "R.match_cast binds one name");
      evaluator_.names().set(statement.target->text, bind(statement.target->text, value, cast));
      return;
    }
    evaluator_.define_names(
        statement.target, evaluator_.evaluate(statement.value),
        [&](std::string_view name, const Value& value) -> Value {
          if (const Expr prim = bare_scalar(value, annotation))
            return bind(name, infer(prim, annotation));
          if (!value.as<Expr>() && !value.is_number() && !value.is_tuple())
            return value;  // A Python name for it.
          const Expr expr =
              value.is_number() ? scalar_constant(value.to<Scalar>()) : value.to<Expr>();
          drafted(expr, annotation, statement);
          if (evaluator_.draft && annotation) return Expr{make_var(name, annotation)};
          return bind(name, located(value.range, [&] { return infer(expr, annotation); }));
        });
  }

  // `a: T.int64 = n * 2` binds a scalar. Null for any other value.
  Expr bare_scalar(const Value& value, StructInfo annotation) const {
    if (!annotation)
      return value.as<Scalar>() && evaluator_.dialect >= since::bare_scalars ? value.to<Expr>()
                                                                             : nullptr;
    if (annotation->kind != StructKind::Prim) return nullptr;
    if (value.as<double>()) return prim_value(literal(*value.as<double>(), annotation->dtype));
    if (value.is_number())
      return prim_value(cast(value.to<Scalar>(dtypes::int64), annotation->dtype));
    return value.as<Scalar>() ? value.to<Expr>() : nullptr;
  }

  static bool has_nested_operand(Expr call) {
    bool found = false;
    for_each_expr(call, [&](Expr part) { found = found || (part != call && !part->is_leaf()); });
    return found;
  }

  // Whether an operand is an output of the open dataflow block.
  bool reads_output(Expr value) const {
    bool found = false;
    for_each_use(value, [&](const Var* var) {
      found = found || (!var->is_dataflow && outputs_.contains(var->name));
    });
    return found;
  }

  // A call takes the annotated type, which may say more or less than inference does.
  Expr infer(Expr expr, StructInfo annotation) {
    const Expr inferred = evaluator_.normalize(expr);
    if (!annotation || same(annotation, inferred->sinfo)) return inferred;
    if (fit(annotation, inferred->sinfo, builder_.analyzer()) == Fit::Never) {
      fail_at(statement_->annotation->range, "the annotation says ", annotation,
              ", but the value is ", inferred->sinfo, "; correct it or leave it out");
    }
    const auto* call = inferred->as<Call>();
    if (!call) return inferred;
    // TVM infers a call again once it has bound its operands, or has learnt that one is an output.
    if (has_nested_operand(expr)) return inferred;
    if (reads_output(call) && fit(annotation, call->sinfo, builder_.analyzer()) == Fit::Always)
      return inferred;
    Call annotated = *call;
    annotated.sinfo = annotation;
    return make(annotated);
  }

  std::pair<Expr, StructInfo> read_match_cast(const Node* call) {
    Arguments arguments = evaluator_.builtin_arguments(call, "R.match_cast");
    const Expr value = builder_.normalize(arguments.required("value").to<Expr>());
    const auto* cast = arguments.required("struct_info").to<StructInfo>();
    arguments.finish();
    drafted(value, cast, *statement_);
    located(call->range, [&] { check_cast(value->sinfo, cast, builder_.analyzer()); });
    return {value, cast};
  }

  Expr bind(std::string_view name, Expr value, StructInfo cast = nullptr) {
    const bool is_dataflow = builder_.in_dataflow();
    // TVM reads a block again once it knows the outputs, which binds a call inside a cast that is
    // an output or uses one. Those variables are numbered apart from the others.
    if (cast && is_dataflow && !value->is_leaf() &&
        (value_or(outputs_, name) == statement_ || reads_output(value))) {
      const size_t number = operands_of_casts_++;
      value = builder_.emit(value, number == 0 ? "lv" : cat("lv", number));
    }
    // A named binding uses up a fresh name too, so `lv3` is the fourth binding of its block.
    builder_.fresh_name(is_dataflow ? "lv" : "gv");
    if (statement_ == branch_end_ && !cast && value->is_leaf()) {
      aliases_ = merge(aliases_, builder_.origins);
      return value;
    }
    const Name final_name =
        statement_ == branch_end_ ? Name(cat(name, branch_suffix_)) : Name(name);
    const Var* var = make_var(final_name, cast ? cast : value->sinfo,
                              is_dataflow && value_or(outputs_, name) != statement_);
    builder_.emit_binding({var, value, cast});
    return var;
  }

  void read_effect(const Node* node) {
    const std::string_view callee = evaluator_.callee_of(node);
    if (callee == "R.output")
      fail("R.output must be the last statement of a `with R.dataflow():` block");
    if (callee == "R.func_attr") {
      Arguments arguments = evaluator_.builtin_arguments(node, callee);
      read_func_attr(arguments, attrs_);
      return arguments.finish();
    }
    if (callee == "R.match_cast") {
      const auto [value, cast] = read_match_cast(node);
      bind("_", value, cast);
      return;
    }
    const Expr value =
        evaluator_.normalize(drafted(evaluator_.evaluate(node).to<Expr>(), nullptr, *statement_));
    if (!value->sinfo->is_void())
      fail("this gives a value of ", value->sinfo, ", which must be bound to a name");
    bind("_", value);
  }

  void read_dataflow(const Statement& with) {
    if (evaluator_.callee_of(with.value) != "R.dataflow")
      fail_at(with.value->range, "the only `with` of a Relax function is `with R.dataflow():`");
    if (builder_.in_dataflow()) fail("a dataflow block cannot hold another");
    const Statement& last = *with.body.back();
    const bool has_outputs =
        last.kind == Kind::Expression && evaluator_.callee_of(last.value) == "R.output";
    const Statements body = with.body.slice(0, with.body.size() - (has_outputs ? 1 : 0));
    const python::Nodes outputs =
        has_outputs ? last.value->children.slice(1, last.value->children.size()) : python::Nodes();

    // An output is the last binding of its name.
    HashMap<std::string_view, const Statement*> last_bindings;
    for (const Statement* statement : body) {
      if (statement->kind == Kind::Def) last_bindings[statement->name] = statement;
      if (statement->kind == Kind::Assign)
        for_each_name(statement->target,
                      [&](const Node* name) { last_bindings[name->text] = statement; });
    }
    const ScopedValue no_outputs(outputs_, {});
    const ScopedValue none_bound(operands_of_casts_, size_t{0});
    for (const Node* output : outputs) {
      if (output->kind != Node::Kind::Name)
        fail_at(output->range, "R.output takes the names of variables");
      outputs_[output->text] = value_or(last_bindings, output->text);
    }

    std::vector<Value> values;
    {
      const auto scope = evaluator_.names().scope();
      builder_.begin_block(true);
      read_all(body);
      builder_.begin_block(false);
      values = map_each(outputs, [&](const Node* output) { return evaluator_.evaluate(output); });
    }
    for (size_t i = 0; i < outputs.size(); ++i) evaluator_.names().set(outputs[i]->text, values[i]);
    for (const auto& [name, statement] : last_bindings) {
      evaluator_.out_of_scope[name] = " is local to its dataflow block; add it to R.output(...)";
    }
  }

  const Seq* read_branch(Statements body, std::string_view suffix) {
    const auto scope = evaluator_.names().scope();
    const auto sizes = evaluator_.size_vars.scope();
    const ScopedValue end(branch_end_, body.back());
    const ScopedValue named(branch_suffix_, suffix);
    return builder_.build_seq([&] {
      read_all(body);
      const Value* result = evaluator_.names().find(result_name_of(body));
      // Reading has gone on past an error, of which this one only follows.
      if (!result) fail("this branch has no result");
      return result->to<Expr>();
    });
  }

  // The name that a branch ends by binding.
  static std::string_view result_name_of(Statements body) {
    const Statement& last = *body.back();
    if (last.kind == Kind::If) return result_name_of(last.body);
    if (last.kind == Kind::Def) return last.name;
    if (last.kind == Kind::Assign && last.target->kind == Node::Kind::Name)
      return last.target->text;
    fail_at(last.range,
            "a branch must end by binding its result to a name, as in `y = R.add(x, x)`");
  }

  void read_if(const Statement& statement) {
    if (statement.otherwise.empty()) fail("an `if` gives a value, so it needs an `else`");
    const std::string_view name = result_name_of(statement.body);
    if (result_name_of(statement.otherwise) != name) {
      fail_at(statement.otherwise.back()->range,
              "both branches must end by binding the same name, and the first binds ", name);
    }
    const Expr test = evaluator_.evaluate(statement.value).to<Expr>();
    const ScopedValue own(aliases_, Origins());
    const Seq* then_branch = read_branch(statement.body, "_then");
    const Seq* else_branch = read_branch(statement.otherwise, "_else");
    for (const Statements branch : {statement.body, statement.otherwise}) {
      for (const Statement* inner : branch) {
        if (inner->kind != Kind::Assign) continue;
        evaluator_.out_of_scope[inner->target->text] =
            " is local to its branch; only the name that both branches end with outlives an `if`";
      }
    }
    // Bound only now, which gives it the fresh name that it has in TVM.
    const Expr condition = located(statement.value->range,
                                   [&] { return builder_.to_leaf(evaluator_.normalize(test)); });
    const Expr value = builder_.normalize(make(If{{}, condition, then_branch, else_branch}));
    const ScopedValue where(builder_.origins, merge(builder_.origins, aliases_));
    evaluator_.names().set(name, bind(name, value));
  }

  void read_local_function(const Statement& def) {
    const auto decoration = decoration_of(evaluator_, def);
    if (!decoration || decoration->kind != Decoration::Kind::Function)
      fail("a function inside a Relax function must have @R.function");
    const Var* self = nullptr;
    const Function* function = FunctionReader(evaluator_).read(def, *decoration, &self);
    bool is_recursive = false;
    for_each_use(function, [&](const Var* var) { is_recursive = is_recursive || var == self; });
    if (is_recursive) builder_.emit_binding({self, function});
    evaluator_.names().set(def.name, is_recursive ? Expr{self} : bind(def.name, function));
  }

  Evaluator& evaluator_;
  Builder& builder_;
  Annotations annotations_;
  Recovery recovery_;
  Attrs attrs_;
  const Statement* statement_ = nullptr;
  HashMap<std::string_view, const Statement*> outputs_;  // Of the open dataflow block.
  size_t operands_of_casts_ = 0;  // That it has given a binding of their own.
  const Statement* branch_end_ = nullptr;
  std::string_view branch_suffix_;
  // The last lines of the open `if`'s branches that only name a value. The `if` is their binding.
  Origins aliases_;
};

}  // namespace

StructInfo read_signature(Evaluator& evaluator, const Statement& def,
                          const Decoration& decoration) {
  const auto names = evaluator.names().scope();
  const auto sizes = evaluator.size_vars.scope();
  return read_heading(evaluator, def).sinfo(decoration.is_pure);
}

const Function* read_relax_function(Evaluator& evaluator, const Statement& def,
                                    const Decoration& decoration) {
  evaluator.out_of_scope = {};
  return located(def.range, [&] { return FunctionReader(evaluator).read(def, decoration); });
}

}  // namespace relax::script
