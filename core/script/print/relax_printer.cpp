#include "core/ir/omitted_values.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/script/metadata.h"
#include "core/script/print/printer.h"

namespace relax::script {
namespace {

// The dtypes whose scalars print as R.const; the rest go to the metadata.
bool prints_inline(const TensorData& data) {
  const DType dtype = data.dtype;
  return data.shape.empty() && !is_omitted(data) &&
         (dtype.is_bool() || dtype.code == DType::Code::Float ||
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
    const ScopedValue current(origins_, function->origins);
    const std::string heading = heading_of(name, function, is_local);
    for (const std::string& type_var : take_type_vars()) {
      if (is_local)
        line(type_var_line(type_var));
      else
        uses_.type_vars.push_back(type_var);
    }
    std::vector<std::string> options;
    if (!function->is_pure()) options.emplace_back("pure=False");
    if (!is_local && !is_public(function)) options.emplace_back("private=True");
    line(with_options("@R.function", options));
    line(heading);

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
  std::string heading_of(std::string_view name, const Function* function, bool is_local) {
    // Python evaluates a heading before the body can declare its sizes, so they go in quotes.
    const ScopedValue quoting(quotes_sizes_, !is_local);
    const ScopedValue heading(in_heading_, true);
    const bool as_shapes = !is_local && uses_.takes_sizes_as_shapes.contains(name);
    const bool hides_values = dialect() >= since::bare_scalars && !as_shapes;
    // Sizes are declared in the order that they are met, and TVM meets the result's first.
    const std::string result =
        sinfo(hides_values ? name_sizes_by_parameters(function) : function->result_sinfo());
    const auto params = map_each(function->params, [&](const Var* param) {
      const std::string param_name = define(param);
      const Scalar value = param->sinfo->value;
      return cat(param_name, ": ", sinfo(as_shapes && value ? shape_sinfo({value}) : param->sinfo));
    });
    return cat("def ", name, "(", join(params), ") -> ", result, ":");
  }

  // Where scalars are bare, `n: R.Prim(value="n")` is `n: T.int64`, and serves as the size in the body. Gives the result's type, which cannot mention it.
  StructInfo name_sizes_by_parameters(const Function* function) {
    StructInfo result = function->result_sinfo();
    for (const Var* param : function->params) {
      const Scalar size = param->sinfo->value;
      if (!size) continue;
      const auto mentions_size = [&](StructInfo type) {
        return contains(size_vars_in(type), size);
      };
      if (!is_var(size) || size->name != param->name ||
          std::ranges::count_if(function->sinfo->fields, mentions_size) > 1) {
        lacks_spelling(cat("the parameter ", param->name, ", a scalar of known value,"));
        continue;
      }
      names_.alias(size.get(), define(param));
      result = rewrite_types(result, [&](StructInfo type) {
        if (!type->dims || !mentions_size(type)) return type;
        StructInfoNode vague = *type;
        vague.dims.reset();
        return make_sinfo(vague);
      });
    }
    return result;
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
      return line(define(binding.var), states_its_type(binding) ? "" : cat(": ", type),
                  " = R.match_cast(", value, ", ", type, ")");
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
    // Unlike the other imports, TypeVar is mentioned only where this function needs it.
    const bool had_typing = std::exchange(uses_.typing, false);
    const Printed definition = aside([&] { print_function(name, function, true); });
    for (const std::string_view comment : uses_.import_comments()) line(comment);
    uses_.typing = uses_.typing || had_typing;
    line();
    put(definition);
    put({"\n", {}});
  }

  // Those of the branch's last binding if it is the result, and else those of the `if`.
  Origins origins_of_result(const Seq* seq) const {
    if (seq->blocks.empty() || seq->blocks.back().bindings.empty()) return origins_;
    const Binding& last = seq->blocks.back().bindings.back();
    return last.var == seq->result ? last.origins : origins_;
  }

  void print_if(const Var* var, const If* branch) {
    const std::string target = cat(define(var), ": ", sinfo(var->sinfo));
    const auto print_branch = [&](const Seq* seq) {
      const Names::Scope scope(names_);
      const auto indent = indented();
      print_blocks(seq);
      with_origins(origins_of_result(seq), [&] { line(target, " = ", assigned(seq->result)); });
    };
    line("if ", expr(branch->condition), ":");
    print_branch(branch->then_branch);
    line("else:");
    print_branch(branch->else_branch);
  }

  std::string size(Scalar value) {
    const std::string text = scalar(value);
    const bool is_quoted = dialect() >= since::type_vars ? computes_with_type_var(value)
                                                         : quotes_sizes_ && value->has_vars;
    return is_quoted ? string_literal(text) : text;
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
      case StructKind::Object: return std::string(spelled("R.Object"));
      case StructKind::Prim:
        // TVM prints T.int64 inside R.Callable too, but reads only the older spelling there.
        if (dialect() >= since::bare_scalars && !in_callable_) return tir(cat(type->dtype));
        return type->value && dialect() < since::bare_scalars
                   ? cat("R.Prim(value=", size(type->value), ")")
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
        if (!type->vdevice.empty()) options.push_back("vdevice=" + device(type->vdevice));
        return with_options("R.Tensor", options);
      case StructKind::Func: break;
    }
    const ScopedValue inside(in_callable_, true);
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
    if (const auto* call = value->as<Call>()) return call_of(in_dialect(call));
    if (const auto* data = value->as<Constant>()) return constant_of(data);
    if (const auto* tuple = value->as<Tuple>())
      return tuple->fields.empty() ? "R.tuple()" : tuple_of(exprs(tuple->fields));
    if (const auto* item = value->as<TupleItem>())
      return cat(expr(item->tuple), "[", item->index, "]");
    if (const auto* shape = value->as<ShapeExpr>())
      return cat("R.shape([", scalars(shape->dims), "])");
    if (const auto* prim = value->as<PrimValue>())
      return dialect() >= since::bare_scalars ? scalar(prim->value)
                                              : cat("R.prim_value(", scalar(prim->value), ")");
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
    note_if_omitted(value->data);
    return cat("metadata[\"", spelled(constant_table), "\"][", number->second, "]");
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
      if ((dictionary && dictionary->empty()) || !has_option(entry)) continue;
      const Name* device_name = entry.name == "dst_vdevice" ? entry.value.as<Name>() : nullptr;
      parts.push_back(cat(entry.name, "=", device_name ? device(*device_name) : attr(entry.value)));
    }
    for (const NewFlag& flag : new_flags) {
      if (dialect() >= flag.since && call->op && call->op->name == flag.op)
        parts.push_back(cat(flag.name, "=True"));
    }
  }

  std::string device(std::string_view name) {
    if (dialect() >= since::memory_scopes) return string_literal(name);
    if (!name.ends_with(":global")) lacks_spelling("a tensor with a memory scope");
    return string_literal(name.ends_with(":global") ? name.substr(0, name.rfind(':')) : name);
  }

  // `call` with the operands that the dialect gives it.
  const Call* in_dialect(const Call* call) {
    if (dialect() >= since::sizes_before_outputs) return with_sizes_moved(call);
    if (dialect() >= since::memory_scopes || !call->op) return call;
    if (call->op->name == "builtin.alloc_tensor") return call_op(*call->op, call->args);
    if (call->op->name != "memory.alloc_tensor" || call->args.size() < 5) return call;
    const Scalar index = call->args[4]->sinfo->value;
    if (index && is_int(index, 0)) return call_op(*call->op, call->args.slice(0, 4));
    lacks_spelling("a planned tensor on another device");
    return call;
  }

  const Call* with_sizes_moved(const Call* call) {
    if (call->op && call->args.empty()) return call;
    const auto* callee = (call->op ? call->args[0] : call->callee)->as<GlobalVar>();
    if (!callee) return call;
    if (const auto place = uses_.size_places.find(callee->name); place != uses_.size_places.end()) {
      const Exprs arguments = arguments_with_sizes_at(place->second, call);
      if (!ops::as_kernel_call(call)) return call_function(callee, arguments);
      return call_op(*call->op, {callee, tuple_expr(arguments)}, call->attrs, call->sinfo_args);
    }
    if (ops::as_kernel_call(call) && call->args.size() > 2)
      lacks_spelling("a kernel whose tir_vars are not written out in every call");
    if (!uses_.takes_sizes_as_shapes.contains(callee->name)) return call;
    std::vector<Expr> arguments = call->args.to_vector();
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (callee->sinfo->fields[i]->value) arguments[i] = shape_expr({arguments[i]->sinfo->value});
    }
    return call_function(callee, arguments);
  }

  std::string call_of(const Call* call) {
    const bool is_packed = call->callee && call->callee->as<ExternFunc>();
    std::string name = call->op ? cat("R.", call->op->name) : "R.call_packed";
    if (call->callee && !is_packed) name = expr(call->callee);
    const bool has_outputs = ops::as_kernel_call(call) || call->op == &ops::call_dps_packed;
    std::vector<std::string> parts;
    if (is_packed) parts.push_back(callee_of(call->callee));
    const size_t first = parts.size();
    for (const Expr arg : has_outputs ? call->args.slice(0, 2) : call->args)
      parts.push_back(parts.size() == first ? callee_of(arg) : expr(arg));
    if (has_outputs) {
      const StructInfo outputs = call->sinfo_args[0];
      parts.push_back(
          cat(spelled("out_sinfo"), "=") +
          (outputs->is_tuple() ? cat("[", join(sinfos(outputs->fields)), "]") : sinfo(outputs)));
    }
    if (name == "R.print" || name == "R.assert_op") {
      const auto format = parts.begin() + std::ssize(call->op->inputs) - 1;
      format->insert(0, "format=");
      std::rotate(format, format + 1, parts.end());
    }
    add_attrs(call, parts);
    if (has_outputs && call->args.size() > 2) parts.push_back("tir_vars=" + expr(call->args[2]));
    if (!has_outputs && !call->sinfo_args.empty())
      parts.push_back(cat(spelled("sinfo_args"), "=", tuple_of(sinfos(call->sinfo_args))));
    return cat(name, "(", join(parts), ")");
  }

  bool quotes_sizes_ = false;
  bool in_callable_ = false;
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
