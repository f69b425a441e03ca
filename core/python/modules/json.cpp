// `json.loads` and `json.dumps`.

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/python/formatting.h"
#include "core/python/modules/modules.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

using Json = nlohmann::json;

constexpr size_t deepest = 100;

class Reader final : public nlohmann::json_sax<Json> {
 public:
  explicit Reader(Interpreter& python) : python_(python) {}
  Value result() const { return open_[0][0]; }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override {
    if (value > INT64_MAX) fail_on_large_integer();
    return add(static_cast<int64_t>(value));
  }
  bool number_float(double value, const std::string& text) override {
    if (text.find_first_of(".eE") == std::string::npos) fail_on_large_integer();
    return add(value);
  }
  bool string(std::string& text) override { return add(text); }
  bool key(std::string& text) override { return add(text); }
  bool binary(Json::binary_t& /*bytes*/) override { return false; }
  bool start_array(size_t /*size*/) override {
    if (open_.size() > deepest)
      fail("this JSON nests deeper than the limit of ", deepest, " levels");
    open_.emplace_back();
    return true;
  }
  bool start_object(size_t size) override { return start_array(size); }
  bool end_array() override { return add(Value::list(close())); }
  bool end_object() override {
    const Values items = close();
    auto* dict = make_object<Dict>();
    for (size_t i = 0; i < items.size(); i += 2) dict->set(python_, items[i], items[i + 1]);
    return add(dict);
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool add(const Value& value) {
    python_.spend(steps_per_item);
    open_.back().push_back(value);
    return true;
  }
  Values close() {
    Values items = std::move(open_.back());
    open_.pop_back();
    return items;
  }

  Interpreter& python_;
  std::vector<Values> open_{Values()};  // An object has its keys and values in turn.
};

Value loads(Arguments& a) {
  const std::string_view text = a.required("s").to_text();
  a.python.spend(text.size());
  Reader reader(a.python);
  if (!Json::sax_parse(text, &reader)) raise("ValueError", "this text is not JSON");
  return reader.result();
}

struct Writer {
  std::string write(const Value& given, size_t depth = 0) const {
    const auto nested = python.deeper();
    const Value& value = known(given).plain();
    python.spend(steps_per_item);
    if (value.is_none()) return "null";
    if (value.as<bool>()) return value.to_bool() ? "true" : "false";
    if (const auto* real = value.as<double>(); real && !std::isfinite(*real))
      return std::isnan(*real) ? "NaN" : cat(*real < 0 ? "-" : "", "Infinity");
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
                               if (key.is_tuple())
                                 raise("TypeError", "a tuple cannot be a key in JSON");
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
