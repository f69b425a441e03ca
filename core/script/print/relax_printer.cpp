#include "core/ir/omitted_values.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/script/metadata.h"
#include "core/script/print/printer.h"
#include "core/script/print/python_values.h"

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

// Writes items with commas between them. A list that may be left out starts at its first item.
class Commas {
 public:
  explicit Commas(std::string& out, std::string_view opener = {}) : out_(out), opener_(opener) {}

  // Starts an item with `parts`, and gives the text for the rest of it.
  template <typename... Parts>
  std::string& item(const Parts&... parts) {
    if (count_++ > 0) {
      out_ += ", ";
    } else if (!opener_.empty()) {
      out_ += opener_;
    }
    (append(out_, parts), ...);
    return out_;
  }
  void close_options() {
    if (count_ > 0) out_ += ')';
  }

 private:
  std::string& out_;
  std::string_view opener_;
  size_t count_ = 0;
};

// Types and values are written straight into the text of their line, as most of a model is those.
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

  std::string type_alone(StructInfo type, bool quotes_sizes = false) {
    const ScopedValue quoting(quotes_sizes_, quotes_sizes);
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
      const Scalar value = param->sinfo->value;
      const std::string type = sinfo(as_shapes && value ? shape_sinfo({value}) : param->sinfo);
      return cat(define(param), ": ", type);
    });
    return cat("def ", is_local ? std::string(name) : uses_.function_name(name), "(", join(params),
               ") -> ", result, ":");
  }

  // Where scalars are bare, `n: R.Prim(value="n")` is `n: T.int64`, and serves as the size in the
  // body. Gives the result's type, which cannot mention it.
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
    const std::string& value = assigned(binding.value);
    if (binding.var->sinfo->is_void() && binding.value->sinfo->is_void()) return line(value);
    target_ = define(binding.var);
    if (!states_its_type(binding)) put_type(target_ += ": ", binding.var->sinfo);
    line(target_, " = ", value);
  }

  // On the right of `=`, a tuple needs no parentheses. The text lasts until the next call.
  const std::string& assigned(Expr value) {
    assigned_.clear();
    const auto* tuple = value->as<Tuple>();
    if (tuple && tuple->fields.size() > 1) {
      put_each(assigned_, tuple->fields, &RelaxPrinter::put_value);
    } else {
      put_value(assigned_, value);
    }
    return assigned_;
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

  template <typename Item>
  using Writer = void (RelaxPrinter::*)(std::string&, Item);

  template <typename Item>
  void put_each(std::string& out, const List<Item>& items, Writer<Item> write) {
    Commas commas(out);
    for (const Item item : items) (this->*write)(commas.item(), item);
  }
  template <typename Item>
  void put_tuple(std::string& out, const List<Item>& items, Writer<Item> write) {
    put_each(out += '(', items, write);
    if (items.size() == 1) out += ',';
    out += ')';
  }

  void put_size(std::string& out, Scalar value) {
    const size_t start = out.size();
    append_scalar(out, value);
    const bool is_quoted = dialect() >= since::type_vars ? computes_with_type_var(value)
                                                         : quotes_sizes_ && value->has_vars;
    if (is_quoted) out.replace(start, out.size() - start, string_literal(out.substr(start)));
  }

  std::string sinfo(StructInfo type) {
    std::string text;
    put_type(text, type);
    return text;
  }

  void put_type(std::string& out, StructInfo type) {
    switch (type->kind) {
      case StructKind::Object: return append(out, spelled("R.Object"));
      case StructKind::Prim:
        // TVM prints T.int64 inside R.Callable too, but reads only the older spelling there.
        if (dialect() >= since::bare_scalars && !in_callable_)
          return append(out, tir(cat(type->dtype)));
        if (!type->value || dialect() >= since::bare_scalars)
          return append(out, cat("R.Prim(\"", type->dtype, "\")"));
        put_size(out += "R.Prim(value=", type->value);
        return append(out, ')');
      case StructKind::Shape:
        if (!type->dims) {
          append(out += "R.Shape(ndim=", type->ndim);
          return append(out, ')');
        }
        put_each(out += "R.Shape([", *type->dims, &RelaxPrinter::put_size);
        return append(out, "])");
      case StructKind::Tuple:
        out += "R.Tuple";
        if (type->fields.empty()) return;
        put_each(out += '(', type->fields, &RelaxPrinter::put_type);
        return append(out, ')');
      case StructKind::Tensor: return put_tensor_type(out, type);
      case StructKind::Func: return put_function_type(out, type);
    }
  }

  void put_tensor_type(std::string& out, StructInfo type) {
    Commas options(out += "R.Tensor", "(");
    if (type->dims) put_tuple(options.item(), *type->dims, &RelaxPrinter::put_size);
    if (type->shape_var) put_value(options.item(), type->shape_var);
    if (!type->dtype.is_void()) options.item("dtype=\"", type->dtype, '"');
    if (!type->dims && !type->shape_var && type->ndim != unknown_rank)
      options.item("ndim=", type->ndim);
    if (!type->vdevice.empty()) options.item("vdevice=", device(type->vdevice));
    options.close_options();
  }

  void put_function_type(std::string& out, StructInfo type) {
    const ScopedValue inside(in_callable_, true);
    Commas options(out += "R.Callable", "(");
    if (type->is_opaque) {
      if (type->result->kind != StructKind::Object) put_type(options.item("ret="), type->result);
      if (type->is_pure) options.item("purity=True");
    } else {
      put_tuple(options.item(), type->fields, &RelaxPrinter::put_type);
      put_type(options.item(), type->result);
      options.item(type->is_pure ? "True" : "False");
    }
    options.close_options();
  }

  std::string expr(Expr value) {
    std::string text;
    put_value(text, value);
    return text;
  }

  void put_value(std::string& out, Expr value) {
    if (const auto* var = value->as<Var>()) return append(out, name_of_used(var));
    if (const auto* call = value->as<Call>()) return put_call(out, in_dialect(call));
    if (const auto* data = value->as<Constant>()) return append(out, constant_of(data));
    if (const auto* tuple = value->as<Tuple>()) {
      if (tuple->fields.empty()) return append(out, "R.tuple()");
      return put_tuple(out, tuple->fields, &RelaxPrinter::put_value);
    }
    if (const auto* item = value->as<TupleItem>()) {
      put_value(out, item->tuple);
      return append(out, cat("[", item->index, "]"));
    }
    if (const auto* shape = value->as<ShapeExpr>())
      return append(out, cat("R.shape([", scalars(shape->dims), "])"));
    if (const auto* prim = value->as<PrimValue>()) {
      if (dialect() >= since::bare_scalars) return append_scalar(out, prim->value);
      append_scalar(out += "R.prim_value(", prim->value);
      return append(out, ')');
    }
    if (const auto* text = value->as<StringValue>())
      return append(out, cat("R.str(", string_literal(text->value), ")"));
    if (const auto* dtype = value->as<DTypeValue>()) {
      append(out += "R.dtype(\"", dtype->value);
      return append(out, "\")");
    }
    if (const auto* external = value->as<ExternFunc>())
      return append(out, cat("R.ExternFunc(", string_literal(external->symbol), ")"));
    const std::string name = uses_.function_name(static_cast<const GlobalVar*>(value)->name);
    if (!uses_.is_in_module) return append(out, name);
    if (!std::exchange(mentions_module_, true)) declarations_.emplace_back("cls = Module");
    append(out += "cls.", name);
  }

  // Only an ill-formed function uses a variable that is not in scope.
  const std::string& name_of_used(const Var* var) {
    if (const std::string* name = names_.find(var)) return *name;
    const std::string& name = names_.define_outermost(var, var->name);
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
  void put_callee(std::string& out, Expr callee) {
    const auto* external = callee->as<ExternFunc>();
    return external ? append(out, string_literal(external->symbol)) : put_value(out, callee);
  }

  void put_attrs(const Call* call, Commas& arguments) {
    if (call->op && call->op->name == "hint_on_device") {
      const std::vector<int64_t> device = call->attrs.at("dst_vdevice").to_ints();
      arguments.item("R.device(device_type=", device[0], ", index=", device[1], ")");
      arguments.item(attr(call->attrs.at("memory_scope")));
      return;
    }
    for (const NamedAttr& entry : call->attrs) {
      const auto* dictionary = entry.value.as<Attrs>();
      if ((dictionary && dictionary->empty()) || !has_option(entry)) continue;
      const Name* device_name = entry.name == "dst_vdevice" ? entry.value.as<Name>() : nullptr;
      arguments.item(entry.name, "=", device_name ? device(*device_name) : attr(entry.value));
    }
    for (const NewFlag& flag : new_flags) {
      if (dialect() >= flag.since && call->op && call->op->name == flag.op)
        arguments.item(flag.name, "=True");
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

  void put_call(std::string& out, const Call* call) {
    const bool is_packed = call->callee && call->callee->as<ExternFunc>();
    if (call->op) append(out += "R.", call->op->name);
    if (is_packed) out += "R.call_packed";
    if (call->callee && !is_packed) put_value(out, call->callee);
    Commas arguments(out += '(');
    if (is_packed) put_callee(arguments.item(), call->callee);

    const bool has_outputs = ops::as_kernel_call(call) || call->op == &ops::call_dps_packed;
    put_operands(call->op, has_outputs ? call->args.slice(0, 2) : call->args, arguments);
    if (has_outputs) put_outputs(arguments.item(spelled("out_sinfo"), '='), call->sinfo_args[0]);
    put_attrs(call, arguments);
    if (has_outputs && call->args.size() > 2) put_value(arguments.item("tir_vars="), call->args[2]);
    if (!has_outputs && !call->sinfo_args.empty())
      put_tuple(arguments.item(spelled("sinfo_args"), '='), call->sinfo_args,
                &RelaxPrinter::put_type);
    out += ')';
  }

  // A format is stored before its values, and written after them.
  void put_operands(const Op* op, Exprs operands, Commas& arguments) {
    const bool has_format = op && (op->name == "print" || op->name == "assert_op");
    const size_t format = has_format ? op->inputs.size() - 1 : operands.size();
    const auto put = [&](std::string& out, size_t index) {
      return index == 0 ? put_callee(out, operands[0]) : put_value(out, operands[index]);
    };
    for (size_t i = 0; i < operands.size(); ++i) {
      if (i != format) put(arguments.item(), i);
    }
    if (has_format) put(arguments.item("format="), format);
  }

  void put_outputs(std::string& out, StructInfo outputs) {
    if (!outputs->is_tuple()) return put_type(out, outputs);
    put_each(out += '[', outputs->fields, &RelaxPrinter::put_type);
    out += ']';
  }

  // The two sides of a binding. They keep their memory from line to line.
  std::string target_;
  std::string assigned_;
  bool quotes_sizes_ = false;
  bool in_callable_ = false;
  bool mentions_module_ = false;
};

}  // namespace

std::string print_type(StructInfo sinfo) {
  ModuleUses uses;
  return RelaxPrinter(uses).type_alone(sinfo);
}

std::string print_annotation(StructInfo sinfo) {
  ModuleUses uses;
  return RelaxPrinter(uses).type_alone(sinfo, /*quotes_sizes=*/true);
}

Printed print_function(ModuleUses& uses, Name name, const Function* function) {
  RelaxPrinter printer(uses);
  printer.print_function(name, function);
  return printer.take();
}

}  // namespace relax::script
