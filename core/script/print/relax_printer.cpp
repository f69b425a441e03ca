#include "core/ops/calls.h"
#include "core/script/metadata.h"
#include "core/script/print/printer.h"

namespace relax::script {
namespace {

// The dtypes whose scalars print as R.const; the rest go to the metadata.
bool prints_inline(const TensorData& data) {
  const DType dtype = data.dtype;
  return data.shape.empty() && (dtype.is_bool() || dtype.code == DType::Code::Float ||
                                (dtype.is_int() && dtype.bits >= 8));
}

// Whether the call itself spells out the type of the variable that it is bound to.
bool states_its_type(const Binding& binding) {
  const auto* call = binding.value->as<Call>();
  return call && (call->op == &ops::call_tir || call->op == &ops::call_dps_packed) &&
         same(call->sinfo_args[0], binding.var->sinfo);
}

class RelaxPrinter : public Printer {
 public:
  explicit RelaxPrinter(ModuleUses& uses) : Printer(uses, dtypes::int64) { uses.relax = true; }

  void print_function(std::string_view name, const Function* function, bool is_local = false) {
    const Names::Scope scope(names_);
    std::vector<std::string> options;
    if (!function->is_pure()) options.emplace_back("pure=False");
    if (!is_local && !is_public(function)) options.emplace_back("private=True");
    line(with_options("@R.function", options));
    print_heading(name, function, is_local);

    const auto indent = indented();
    if (!is_local) put_declarations();
    const Attrs attrs = is_local ? function->attrs : written_attrs(name, function->attrs);
    if (!attrs.empty()) line("R.func_attr(", attr(attrs), ")");
    const Printed body = aside([&] {
      print_blocks(function->body);
      line("return ", expr(function->body->result));
    });
    if (!is_local) put_declarations();
    put(body);
  }

  std::string type_alone(StructInfo type) {
    const Names::Scope scope(names_);
    return sinfo(type);
  }

 private:
  void print_heading(std::string_view name, const Function* function, bool is_local) {
    // Python evaluates a heading before the body can declare its sizes, so they go in quotes.
    const ScopedValue quoting(quotes_sizes_, !is_local);
    // Sizes are declared in the order that they are met, and TVM meets the result's first.
    const std::string result = sinfo(function->result_sinfo());
    const auto params = map_each(function->params, [&](const Var* param) {
      const std::string param_name = define(param);
      return cat(param_name, ": ", sinfo(param->sinfo));
    });
    line("def ", name, "(", join(params), ") -> ", result, ":");
  }

  const std::string& define(const Var* var) { return names_.define(var, var->name); }

  void print_blocks(const Seq* seq) {
    for (const BindingBlock& block : seq->blocks) {
      if (!block.is_dataflow) {
        print_bindings(block);
        continue;
      }
      line("with R.dataflow():");
      const auto indent = indented();
      print_bindings(block);
      std::vector<std::string> outputs;
      for (const Binding& binding : block.bindings) {
        if (!binding.var->is_dataflow) outputs.push_back(define(binding.var));
      }
      line("R.output(", join(outputs), ")");
    }
  }

  void print_bindings(const BindingBlock& block) {
    for (const Binding& binding : block.bindings)
      with_origins(binding.origins, [&] { print_binding(binding); });
  }

  void print_binding(const Binding& binding) {
    if (const auto* function = binding.value->as<Function>())
      return print_local_function(binding.var, function);
    if (const auto* branch = binding.value->as<If>()) return print_if(binding.var, branch);
    if (binding.cast) {
      const std::string type = sinfo(binding.cast);
      const std::string value = expr(binding.value);
      return line(define(binding.var), ": ", type, " = R.match_cast(", value, ", ", type, ")");
    }
    const std::string value = assigned(binding.value);
    if (binding.var->sinfo->is_void() && binding.value->sinfo->is_void()) return line(value);
    if (states_its_type(binding)) return line(define(binding.var), " = ", value);
    line(define(binding.var), ": ", sinfo(binding.var->sinfo), " = ", value);
  }

  // On the right of `=`, a tuple needs no parentheses.
  std::string assigned(Expr value) {
    const auto* tuple = value->as<Tuple>();
    return tuple && tuple->fields.size() > 1 ? join(exprs(tuple->fields)) : expr(value);
  }

  void print_local_function(const Var* var, const Function* function) {
    const std::string name = define(var);
    const Printed definition = aside([&] { print_function(name, function, true); });
    for (const std::string_view comment : uses_.import_comments()) line(comment);
    line();
    put(definition);
    put({"\n", {}});
  }

  void print_if(const Var* var, const If* branch) {
    const std::string target = cat(define(var), ": ", sinfo(var->sinfo));
    const auto print_branch = [&](const Seq* seq) {
      const Names::Scope scope(names_);
      const auto indent = indented();
      print_blocks(seq);
      line(target, " = ", assigned(seq->result));
    };
    line("if ", expr(branch->condition), ":");
    print_branch(branch->then_branch);
    line("else:");
    print_branch(branch->else_branch);
  }

  std::string size(Scalar value) {
    return quotes_sizes_ && mentions_variables(value) ? string_literal(scalar(value))
                                                      : scalar(value);
  }
  std::vector<std::string> sizes(Scalars values) {
    return map_each(values, [&](Scalar value) { return size(value); });
  }
  std::vector<std::string> sinfos(List<StructInfo> types) {
    return map_each(types, [&](StructInfo type) { return sinfo(type); });
  }

  std::string sinfo(StructInfo type) {
    std::vector<std::string> options;
    switch (type->kind) {
      case StructKind::Object: return "R.Object";
      case StructKind::Prim:
        return type->value ? cat("R.Prim(value=", size(type->value), ")")
                           : cat("R.Prim(\"", type->dtype, "\")");
      case StructKind::Shape:
        return type->dims ? cat("R.Shape([", join(sizes(*type->dims)), "])")
                          : cat("R.Shape(ndim=", type->ndim, ")");
      case StructKind::Tuple: return with_options("R.Tuple", sinfos(type->fields));
      case StructKind::Tensor:
        if (type->dims) options.push_back(tuple_of(sizes(*type->dims)));
        if (type->shape_var) options.push_back(expr(type->shape_var));
        if (!type->dtype.is_void()) options.push_back(cat("dtype=\"", type->dtype, '"'));
        if (!type->dims && !type->shape_var && type->ndim != unknown_rank)
          options.push_back(cat("ndim=", type->ndim));
        if (!type->vdevice.empty()) options.push_back("vdevice=" + string_literal(type->vdevice));
        return with_options("R.Tensor", options);
      case StructKind::Func: break;
    }
    if (type->is_opaque) {
      if (type->result->kind != StructKind::Object) options.push_back("ret=" + sinfo(type->result));
      if (type->is_pure) options.emplace_back("purity=True");
    } else {
      options = {tuple_of(sinfos(type->fields)), sinfo(type->result),
                 type->is_pure ? "True" : "False"};
    }
    return with_options("R.Callable", options);
  }

  std::vector<std::string> exprs(Exprs values) {
    return map_each(values, [&](Expr value) { return expr(value); });
  }

  std::string expr(Expr value) {
    if (const auto* var = value->as<Var>()) return name_of_used(var);
    if (const auto* call = value->as<Call>()) return call_of(call);
    if (const auto* data = value->as<Constant>()) return constant_of(data);
    if (const auto* tuple = value->as<Tuple>())
      return tuple->fields.empty() ? "R.tuple()" : tuple_of(exprs(tuple->fields));
    if (const auto* item = value->as<TupleItem>())
      return cat(expr(item->tuple), "[", item->index, "]");
    if (const auto* shape = value->as<ShapeExpr>())
      return cat("R.shape([", scalars(shape->dims), "])");
    if (const auto* prim = value->as<PrimValue>())
      return cat("R.prim_value(", scalar(prim->value), ")");
    if (const auto* text = value->as<StringValue>())
      return cat("R.str(", string_literal(text->value), ")");
    if (const auto* dtype = value->as<DTypeValue>()) return cat("R.dtype(\"", dtype->value, "\")");
    if (const auto* external = value->as<ExternFunc>())
      return cat("R.ExternFunc(", string_literal(external->symbol), ")");
    if (!std::exchange(mentions_module_, true)) declarations_.emplace_back("cls = Module");
    return cat("cls.", static_cast<const GlobalVar*>(value)->name);
  }

  // Only an ill-formed function uses a variable that is not in scope.
  std::string name_of_used(const Var* var) {
    if (const std::string* name = names_.find(var)) return *name;
    std::string name = names_.define_outermost(var, var->name);
    declarations_.push_back(cat(name, ": ", sinfo(var->sinfo)));
    return name;
  }

  std::string constant_of(const Constant* value) {
    if (prints_inline(value->data)) {
      const Scalar only = value->data.element(0);
      return cat("R.const(",
                 only->dtype.is_float() ? float_literal(only->float_value) : scalar(only), ", \"",
                 only->dtype, "\")");
    }
    const auto [number, added] =
        uses_.constant_numbers.try_emplace(value, uses_.metadata.constants.size());
    if (added) uses_.metadata.constants.push_back(value);
    return cat("metadata[\"", constant_table, "\"][", number->second, "]");
  }

  // An external function in the first place is written as its name.
  std::string callee_of(Expr callee) {
    const auto* external = callee->as<ExternFunc>();
    return external ? string_literal(external->symbol) : expr(callee);
  }

  void add_attrs(const Call* call, std::vector<std::string>& parts) {
    if (call->op && call->op->name == "hint_on_device") {
      const std::vector<int64_t> device = call->attrs.at("dst_vdevice").to_ints();
      parts.push_back(cat("R.device(device_type=", device[0], ", index=", device[1], ")"));
      return parts.push_back(attr(call->attrs.at("memory_scope")));
    }
    for (const NamedAttr& entry : call->attrs) {
      const auto* dictionary = entry.value.as<Attrs>();
      if (!dictionary || !dictionary->empty())
        parts.push_back(cat(entry.name, "=", attr(entry.value)));
    }
  }

  std::string call_of(const Call* call) {
    const bool is_packed = call->callee && call->callee->as<ExternFunc>();
    std::string name = call->op ? cat("R.", call->op->name) : "R.call_packed";
    if (call->callee && !is_packed) name = expr(call->callee);
    const bool has_outputs = ops::as_kernel_call(call) || call->op == &ops::call_dps_packed;
    std::vector<std::string> parts;
    if (is_packed) parts.push_back(callee_of(call->callee));
    for (const Expr arg : has_outputs ? call->args.slice(0, 2) : call->args) {
      parts.push_back(call->op && parts.empty() ? callee_of(arg) : expr(arg));
    }
    if (has_outputs) {
      const StructInfo outputs = call->sinfo_args[0];
      parts.push_back("out_sinfo=" + (outputs->is_tuple()
                                          ? cat("[", join(sinfos(outputs->fields)), "]")
                                          : sinfo(outputs)));
    }
    if (name == "R.print" || name == "R.assert_op") {
      const auto format = parts.begin() + std::ssize(call->op->inputs) - 1;
      format->insert(0, "format=");
      std::rotate(format, format + 1, parts.end());
    }
    add_attrs(call, parts);
    if (has_outputs && call->args.size() > 2) parts.push_back("tir_vars=" + expr(call->args[2]));
    if (!has_outputs && !call->sinfo_args.empty())
      parts.push_back("sinfo_args=" + tuple_of(sinfos(call->sinfo_args)));
    return cat(name, "(", join(parts), ")");
  }

  bool quotes_sizes_ = false;
  bool mentions_module_ = false;
};

}  // namespace

std::string print_type(StructInfo sinfo) {
  ModuleUses uses;
  return RelaxPrinter(uses).type_alone(sinfo);
}

Printed print_function(ModuleUses& uses, Name name, const Function* function) {
  RelaxPrinter printer(uses);
  printer.print_function(name, function);
  return printer.take();
}

}  // namespace relax::script
