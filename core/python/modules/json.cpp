// `json.loads` and `json.dumps`.

#include <nlohmann/json.hpp>

#include "core/python/formatting.h"
#include "core/python/modules/modules.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

using Json = nlohmann::ordered_json;

constexpr int deepest = 100;

Value value_from(Interpreter& python, const Json& json) {
  python.spend(steps_per_item);
  if (json.is_array()) {
    Values items;
    for (const Json& item : json) items.push_back(value_from(python, item));
    return Value::list(std::move(items));
  }
  if (json.is_object()) {
    auto* dict = make_object<Dict>();
    for (const auto& [key, item] : json.items()) dict->set(python, key, value_from(python, item));
    return dict;
  }
  if (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX) fail_on_large_integer();
  if (json.is_number())
    return json.is_number_float() ? Value(json.get<double>()) : Value(json.get<int64_t>());
  if (json.is_boolean()) return json.get<bool>();
  return json.is_string() ? Value(json.get<std::string>()) : Value();
}

Value loads(Arguments& a) {
  const std::string_view text = a.required("s").to_text();
  a.python.spend(text.size());
  uint64_t keys = 0;
  const auto check = [&](int depth, Json::parse_event_t event, Json& /*parsed*/) {
    if (depth > deepest) fail("this JSON nests deeper than the limit of ", deepest, " levels");
    // An ordered object looks through its keys for each new one.
    if (event == Json::parse_event_t::key) a.python.spend(++keys / 64);
    return true;
  };
  const Json json = Json::parse(text, check, /*allow_exceptions=*/false);
  if (json.is_discarded()) raise("ValueError", "this text is not JSON");
  return value_from(a.python, json);
}

struct Writer {
  std::string write(const Value& given, size_t depth = 0) const {
    const auto nested = python.deeper();
    const Value& value = known(given).plain();
    python.spend(steps_per_item);
    if (value.is_none()) return "null";
    if (value.as<bool>()) return value.to_bool() ? "true" : "false";
    if (value.is_number()) return repr_of(python, value);
    if (value.is_string())
      return spent(Json(value.to_text()).dump(-1, ' ', true, Json::error_handler_t::replace));
    if (value.is_sequence())
      return enclosed(
          "[]",
          map_each(value.to_items(), [&](const Value& item) { return write(item, depth + 1); }),
          depth);
    auto* dict = value.as<Dict>();
    if (!dict || dict->is_set()) raise("TypeError", value.describe(), " cannot be written as JSON");
    Values keys = map_each(dict->entries(), [](const Dict::Entry& entry) { return entry.key; });
    if (sorts_keys) keys = sorted(python, keys, {}, false);
    return enclosed("{}",
                    map_each(keys,
                             [&](const Value& key) {
                               const Value* item = dict->find(python, key);
                               return cat(write(key.is_string() ? key : Value(write(key))), ": ",
                                          write(item ? Value(*item) : Value(), depth + 1));
                             }),
                    depth);
  }

  std::string enclosed(std::string_view brackets, const std::vector<std::string>& items,
                       size_t depth) const {
    if (!indent || items.empty()) return spent(cat(brackets[0], join(items), brackets[1]));
    const auto line = [&](size_t level) { return cat("\n", std::string(level * *indent, ' ')); };
    python.spend(items.size() * (depth + 1) * *indent / letters_per_step);
    return spent(cat(brackets[0], line(depth + 1), join(items, cat(",", line(depth + 1))),
                     line(depth), brackets[1]));
  }

  std::string spent(std::string text) const {
    python.spend(text.size() / letters_per_step);
    return text;
  }

  Interpreter& python;
  std::optional<size_t> indent{};
  bool sorts_keys = false;
};

Value dumps(Arguments& a) {
  const Value value = a.required("obj");
  Writer writer{a.python};
  if (const auto indent = a.optional("indent"))
    writer.indent = std::clamp<int64_t>(indent->to_int(), 0, 1000);
  writer.sorts_keys = a.get("sort_keys", false).to_bool();
  return a.empty() ? writer.write(value) : not_supported(a);
}

constexpr Member functions[] = {{"loads", loads}, {"dumps", dumps}};
constexpr Namespace namespaces[] = {module("json", functions),
                                    alias("json.JSONDecodeError", "ValueError")};

}  // namespace

Namespaces json_namespaces() { return namespaces; }

}  // namespace relax::python
