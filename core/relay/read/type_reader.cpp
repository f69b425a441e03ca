#include "core/relay/read/type_reader.h"

namespace relax::relay {
namespace {

Size read_size(Scanner& scanner) {
  if (scanner.accept("?")) return Size::any();
  const size_t start = scanner.position();
  if (!scanner.sees_number()) scanner.fail_expecting("a size, which is a number or `?`");
  const Number number = scanner.number();
  if (number.dtype.is_float() || number.integer < 0)
    fail_at(scanner.since(start), "a size is a whole number from 0 up, or `?`");
  return {number.integer, number.dtype == dtypes::int64};
}

// After the word `Tensor`.
Type read_tensor(Scanner& scanner) {
  scanner.expect("[");
  scanner.expect("(");
  Shape shape;
  scanner.list_until(")", [&] { shape.push_back(read_size(scanner)); });
  scanner.expect(",");
  const std::optional<DType> dtype = DType::parse(scanner.next_word());
  if (!dtype || dtype->is_void()) scanner.fail_expecting("a dtype such as float32");
  scanner.word("a dtype");
  scanner.expect("]");
  return tensor_type(shape, *dtype);
}

}  // namespace

Type TypeReader::read(Scanner& scanner) {
  const Scanner::Nested nested(scanner);
  const size_t start = scanner.position();
  std::vector<Type> parts;
  const auto read_parts = [&](std::string_view closer) {
    scanner.list_until(closer, [&] { parts.push_back(read(scanner)); });
  };
  if (scanner.accept("(")) {
    read_parts(")");
    return tuple_type(parts);
  }
  const std::string_view name = scanner.word("a type");
  if (name == "Tensor") return located(scanner.since(start), [&] { return read_tensor(scanner); });
  if (name == "_") return new_hole();
  if (name == "fn") {
    const auto scope = variables.scope();
    const List<Name> generic_in = read_variables(scanner);
    scanner.expect("(");
    read_parts(")");
    scanner.expect("->");
    return function_type(parts, read(scanner), generic_in);
  }
  if (name == "ref") {
    scanner.expect("(");
    parts.push_back(read(scanner));
    scanner.expect(")");
    return make_type({.kind = TypeKind::Reference, .parts = parts});
  }
  if (const Type* variable = variables.find(name)) return *variable;
  if (const auto arity = data_type_arities.find(name); arity != data_type_arities.end()) {
    if (scanner.accept("[")) read_parts("]");
    if (parts.size() != arity->second) {
      fail_at(scanner.since(start), name, " takes ", counted(arity->second, "type argument"),
              ", but has ", parts.size());
    }
    return make_type({.kind = TypeKind::Data, .name = name, .parts = parts});
  }
  const std::optional<DType> dtype = DType::parse(name);
  if (!dtype || dtype->is_void()) {
    fail_at(scanner.since(start), "there is no type named ", name,
            did_you_mean(name, {"Tensor", "float32", "int32", "bool"}));
  }
  return tensor_type({}, *dtype);
}

List<Name> TypeReader::read_variables(Scanner& scanner) {
  std::vector<Name> names;
  if (!scanner.accept("[")) return names;
  scanner.list_until("]", [&] {
    const Name name = names.emplace_back(scanner.word("a type variable"));
    variables.set(name, make_type({.kind = TypeKind::Variable, .name = name}));
  });
  return names;
}

Type TypeReader::read_comment(const Scanner& scanner) {
  std::optional<Scanner> comment = scanner.type_comment();
  return comment ? read(*comment) : nullptr;
}

}  // namespace relax::relay
