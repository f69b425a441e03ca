// What Relax variables hold while a function runs. Nothing here points into an arena but at the
// module's own nodes, so whatever one binding allocates can be freed when it ends.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "core/interp/run_kernel.h"

namespace relax::interp {

// Bytes that several tensors may share. They count against the budget for as long as they live.
class Storage {
 public:
  // Of zeros. `budget` must outlive this.
  Storage(int64_t size, Budget& budget);
  ~Storage() { budget_.bytes += static_cast<int64_t>(bytes.size()); }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  std::vector<std::byte> bytes;

 private:
  Budget& budget_;
};
using SharedStorage = std::shared_ptr<Storage>;

using Shape = std::vector<int64_t>;

struct Array {
  static Array zeros(DType dtype, const Shape& shape, Budget& budget);
  static Array of(const TensorData& data, Budget& budget);
  // Fails unless the tensor lies inside `storage`.
  static Array within(SharedStorage storage, int64_t offset, DType dtype, const Shape& shape);

  int64_t size() const;  // In elements.
  TensorData read() const;
  void write(const TensorData& data) const;
  Array copy(Budget& budget) const;
  std::vector<double> numbers() const;
  // Rounded to a float dtype.
  Array as_floats(DType other, Budget& budget) const;

  DType dtype;
  Shape shape;
  SharedStorage storage;
  int64_t offset = 0;
};

// A literal.
using Number = ScalarNode;

struct Value;
struct Closure;
using Fields = std::shared_ptr<const std::vector<Value>>;
using SharedClosure = std::shared_ptr<const Closure>;

struct Value {
  // The first is R.null_value().
  using Contents = std::variant<std::monostate, Array, Shape, Number, std::string, DType, Fields,
                                SharedClosure, SharedStorage>;

  // Null where the value is of another kind.
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&contents);
  }

  // Each fails where the value is of another kind.
  const Array& array() const;
  const Shape& shape() const;
  const std::string& string() const;
  DType dtype() const;
  const std::vector<Value>& fields() const;
  const Closure& closure() const;
  const SharedStorage& storage() const;
  // Of a number, or of a tensor with one element.
  int64_t integer() const;

  bool is_empty_tuple() const { return as<Fields>() && fields().empty(); }
  // The most exact type that it has.
  StructInfo type() const;

  Contents contents{};
  // Limited as a type's are, since R.Object can hide any nesting from the type.
  unsigned depth = 1;
  unsigned parts = 1;
};

// The variables and symbolic sizes of one call of a function.
struct Frame {
  std::unordered_map<const Var*, Value> variables;
  std::unordered_map<Scalar, Number> sizes;
  std::unordered_set<const Var*> killed;  // No longer among the variables.
};

struct Closure {
  std::string name;
  Expr function;                  // A Function, a PrimFunc or an ExternFunc.
  Frame captured{};               // By a local function,
  const Var* self = nullptr;      // which may call itself through this.
  std::vector<Value> trailing{};  // From R.make_closure: arguments that follow the caller's.
};

// With memory of their own, for a function that may write to its arguments.
std::vector<Value> copies_of(const std::vector<Value>& values, Budget& budget);

Value tuple_of(std::vector<Value> fields);
Value function_value(Closure closure);

// Counts `steps` against the budget.
void spend(Budget& budget, int64_t steps);

}  // namespace relax::interp
