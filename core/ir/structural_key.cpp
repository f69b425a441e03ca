#include "core/ir/structural_key.h"

#include <algorithm>
#include <bit>

#include "core/ir/omitted_values.h"
#include "core/support/hash_map.h"
#include "core/support/sorting.h"

namespace relax {
namespace {

// Writes a tree out so that it could be read back: every list has its length, every choice its tag.
class KeyWriter {
 public:
  explicit KeyWriter(FunctionRef<bool(Scalar)> is_in_scope) : is_in_scope_(is_in_scope) {}

  std::string take() const { return {key_.data(), size_}; }

  template <typename... Parts>
  void write(const Parts&... parts) {
    (put(parts), ...);
  }

 private:
  // Where `count` more bytes can go.
  char* room_for(size_t count) {
    if (count > key_.size() - size_) key_.resize(2 * size_ + count + 256);
    return key_.data() + size_;
  }
  void put_bytes(const void* bytes, size_t count) {
    std::copy_n(static_cast<const char*>(bytes), count, room_for(count));
    size_ += count;
  }
  // Seven bits to a byte, since most numbers are small, and keys are hashed and compared whole.
  void put_number(uint64_t number) {
    constexpr uint8_t more = 0x80;
    char* next = room_for(sizeof number + 2);
    for (; number >= more; number /= more, ++size_) *next++ = static_cast<char>(number | more);
    *next = static_cast<char>(number);
    ++size_;
  }
  template <typename T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void put(T value) {
    put_number(static_cast<uint64_t>(value));
  }
  void put(double value) { put_number(std::bit_cast<uint64_t>(value)); }
  template <typename T>
  void put(const List<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <typename T>
  void put(const std::optional<T>& item) {
    if (present(item.has_value())) put(*item);
  }
  bool present(bool is_there) {
    put(is_there);
    return is_there;
  }

  void put(Name text) {
    put(text.size());
    put_bytes(text.data(), text.size());
  }
  void put(std::monostate /*none*/) {}
  void put(DType dtype) { put(std::bit_cast<uint32_t>(dtype)); }
  void put(const Range& range) { write(range.min, range.extent); }
  void put(const Region& region) { write(region.buffer, region.ranges); }
  void put(const BufferView& view) { write(view.buffer, view.source); }
  void put(const BlockAxis& axis) { write(axis.var, axis.domain, axis.kind, axis.value); }
  void put(const KernelParam& param) { write(param.var, param.buffer); }
  void put(const BindingBlock& block) { write(block.is_dataflow, block.bindings); }
  void put(const OpaqueAttr& attr) { write(attr.constructor, attr.arguments); }
  void put(const IndexMap& map) {
    for (const Scalar input : map.inputs) define(input.get());
    write(map.inputs, map.outputs);
  }
  void put(const Attr& attr) {
    put(attr.value().index());
    std::visit([&](const auto& value) { put(value); }, attr.value());
  }
  void put(const Attrs& attrs) {
    put(attrs.size());
    if (attrs.empty()) return;
    std::vector<NamedAttr> sorted = attrs.to_vector();
    sort_by(sorted, [](const NamedAttr& entry) -> std::string_view { return entry.name; });
    for (const NamedAttr& entry : sorted) write(entry.name, entry.value);
  }

  // True the first time.
  bool define(const void* node) {
    return numbers_.try_add(node, static_cast<uint32_t>(numbers_.size())).second;
  }
  void put_reference(const void* node) {
    const uint32_t* number = numbers_.find(node);
    if (present(number != nullptr)) {
      put(*number);
    } else {
      put(reinterpret_cast<uintptr_t>(node));
    }
  }

  void put(Scalar scalar) {
    if (!present(static_cast<bool>(scalar))) return;
    write(scalar->kind, scalar->dtype);
    switch (scalar->kind) {
      case ScalarKind::Int: return put(scalar->int_value);
      case ScalarKind::Float: return put(scalar->float_value);
      case ScalarKind::Var:
        if (in_kernel_) define(scalar.get());
        return put_reference(scalar.get());
      case ScalarKind::Load: put(scalar->buffer); break;
      case ScalarKind::String: put(scalar->name); break;
      case ScalarKind::Call: write(scalar->name, scalar->buffer); break;
      default: break;
    }
    put(scalar->operands);
  }

  void put(Buffer buffer) {
    if (!present(buffer != nullptr)) return;
    const bool is_new = define(buffer);
    put_reference(buffer);
    if (!is_new) return;
    write(buffer->dtype, buffer->shape, buffer->data, buffer->strides, buffer->elem_offset,
          buffer->scope, buffer->align, buffer->offset_factor, buffer->options);
  }

  void put(Stmt stmt) {
    if (!present(stmt != nullptr)) return;
    put(stmt->kind);
    if (const auto* s = stmt->as<StmtSeq>()) put(s->stmts);
    if (const auto* s = stmt->as<Store>()) write(s->buffer, s->indices, s->value, s->predicate);
    if (const auto* s = stmt->as<Evaluate>()) put(s->value);
    if (const auto* s = stmt->as<While>()) write(s->condition, s->body);
    if (const auto* s = stmt->as<IfElse>()) write(s->condition, s->then_body, s->else_body);
    if (const auto* s = stmt->as<Let>()) write(s->var, s->value);
    if (const auto* s = stmt->as<Assert>()) write(s->condition, s->error_kind, s->message);
    if (const auto* s = stmt->as<Declare>()) write(s->buffer, s->form);
    if (const auto* s = stmt->as<Annotated>())
      write(s->subject, s->key, s->value, s->thread, s->body);
    if (const auto* s = stmt->as<For>()) {
      write(s->var, s->range, s->step, s->loop_kind, s->thread, s->annotations, s->body);
    }
    if (const auto* s = stmt->as<Block>()) {
      write(s->axes, s->predicate, s->allocations, s->views, s->reads, s->writes, s->annotations,
            s->init, s->body);
    }
  }

  void put(StructInfo sinfo) {
    if (!present(sinfo != nullptr)) return;
    put(sinfo->kind);
    if (sinfo->is_tuple() || sinfo->kind == StructKind::Func) {
      write(sinfo->fields, sinfo->result, sinfo->is_opaque, sinfo->is_pure);
    } else {
      write(sinfo->ndim, sinfo->dims, sinfo->dtype, Expr{sinfo->shape_var}, sinfo->vdevice,
            sinfo->value);
    }
  }

  void put_definition(const Var* var) {
    define(var);
    write(var->is_dataflow, var->sinfo);
  }
  void define_sizes(StructInfo sinfo) {
    for_each_size_var(sinfo, [&](Scalar size) {
      if (!is_in_scope_(size)) define(size.get());
    });
  }

  void put(const Binding& binding) {
    if (binding.cast) define_sizes(binding.cast);
    put_definition(binding.var);
    write(binding.cast, binding.value);
  }

  void put_function(const Function* function) {
    for (const Var* param : function->params) define_sizes(param->sinfo);
    put(function->params.size());
    for (const Var* param : function->params) put_definition(param);
    write(Expr{function->body}, function->sinfo, function->attrs);
  }

  void put(Expr expr) {
    if (!present(expr != nullptr)) return;
    put(expr->kind);
    if (expr->as<Var>()) put_reference(expr);
    if (const auto* e = expr->as<GlobalVar>()) put(e->name);
    if (const auto* e = expr->as<ShapeExpr>()) put(e->dims);
    if (const auto* e = expr->as<PrimValue>()) put(e->value);
    if (const auto* e = expr->as<StringValue>()) put(e->value);
    if (const auto* e = expr->as<DTypeValue>()) put(e->value);
    if (const auto* e = expr->as<ExternFunc>()) put(e->symbol);
    if (const auto* e = expr->as<Tuple>()) put(e->fields);
    if (const auto* e = expr->as<TupleItem>()) write(e->tuple, e->index);
    if (const auto* e = expr->as<Seq>()) write(e->blocks, e->result);
    if (const auto* e = expr->as<If>())
      write(e->condition, Expr{e->then_branch}, Expr{e->else_branch});
    if (const auto* e = expr->as<Function>()) put_function(e);
    if (const auto* e = expr->as<Call>()) {
      write(reinterpret_cast<uintptr_t>(e->op), e->callee, e->args, e->attrs, e->sinfo_args);
    }
    if (const auto* e = expr->as<Constant>()) {
      write(e->data.dtype, e->data.shape);
      if (is_omitted(e->data)) put_reference(e);
      put_bytes(e->data.bytes.begin(), e->data.bytes.size());
    }
    if (const auto* e = expr->as<PrimFunc>()) {
      in_kernel_ = true;
      write(e->params, e->body, e->attrs, e->result_dtype);
    }
  }

  std::vector<char> key_;  // Of which `size_` bytes are written.
  size_t size_ = 0;
  HashMap<const void*, uint32_t> numbers_;
  bool in_kernel_ = false;  // Where every variable is the kernel's own.
  FunctionRef<bool(Scalar)> is_in_scope_;
};

}  // namespace

std::string structural_key(Expr expr) {
  return structural_key(expr, [](Scalar /*size_var*/) { return false; });
}

std::string structural_key(Expr expr, FunctionRef<bool(Scalar)> is_in_scope) {
  KeyWriter writer(is_in_scope);
  writer.write(expr);
  return writer.take();
}

}  // namespace relax
