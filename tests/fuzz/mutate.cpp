#include "tests/fuzz/mutate.h"

#include <cstdlib>

#include "core/support/base64.h"
#include "core/support/text.h"
#include "tests/fuzz/dictionary.h"
#include "tests/fuzz/pieces.h"
#include "tests/fuzz/targets.h"

namespace relax::fuzz {
namespace {

constexpr size_t none = std::string_view::npos;
using Views = std::vector<std::string_view>;

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != none; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

// `y: R.Tensor(...) = f(x)` becomes `y = f(x)`, so that a change to f or x is no type error.
std::string without_annotations(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const std::string_view line =
        text.substr(at, std::min(text.find('\n', at), text.size()) + 1 - at);
    const size_t colon = line.find(": R.");
    const size_t equals = line.find(" = ", colon);
    const bool is_annotated = equals != none && line.find('(') > colon;
    result += is_annotated ? cat(line.substr(0, colon), line.substr(equals)) : line;
    at += line.size();
  }
  return result;
}

class Mutation {
 public:
  Mutation(std::string_view text, std::string_view donor, Dice& dice)
      : text_(text), own_(text), donor_(donor), dice_(dice) {}

  // The text as it is, where it has no piece of the kind that was drawn.
  std::string apply() {
    static constexpr std::string (Mutation::* kinds[])(){
        &Mutation::change_number, &Mutation::change_number, &Mutation::change_everywhere,
        &Mutation::change_string, &Mutation::change_name,   &Mutation::change_name,
        &Mutation::change_callee, &Mutation::change_value,  &Mutation::change_value,
        &Mutation::change_items,  &Mutation::wrap,          &Mutation::change_statements};
    return (this->*kinds[dice_.below(std::size(kinds))])();
  }

 private:
  std::string_view pick(const Views& pieces) {
    return pieces.empty() ? std::string_view() : pieces[dice_.below(pieces.size())];
  }

  // Mostly a neighbour of the piece at `index`, which is likely to be in scope there.
  std::string_view pick_near(const Views& pieces, size_t index) {
    return pieces[(index + pieces.size() -
                   dice_.below(dice_.one_in(4) ? pieces.size() : 16) % pieces.size()) %
                  pieces.size()];
  }

  std::string replace(std::string_view piece, std::string_view with) const {
    if (piece.empty()) return std::string(text_);
    return std::string(text_).replace(piece.data() - text_.data(), piece.size(), with);
  }

  std::string any_value() {
    switch (dice_.below(6)) {
      case 0: return dice_.pick(words_.numbers);
      case 1: return std::string(pick(own_.items));
      case 2: return std::string(pick(own_.values));
      case 3: return std::string(pick(dice_.one_in(2) ? donor_.items : donor_.values));
      default: return dice_.pick(words_.values);
    }
  }

  std::string change_number() {
    const std::string_view number = pick(own_.numbers);
    return replace(number, dice_.pick(words_.numbers));
  }

  // Sizes and dtypes that agreed still do.
  std::string change_everywhere() {
    if (dice_.one_in(3)) {
      const std::string_view string = pick(own_.strings);
      if (string.empty()) return std::string(text_);
      return replace_all(text_, string, dice_.pick(words_.dtypes));
    }
    const std::string_view old = pick(own_.numbers);
    const std::string number = dice_.pick(words_.numbers);
    std::string result(text_);
    for (size_t i = own_.numbers.size(); i-- > 0;) {
      const std::string_view each = own_.numbers[i];
      if (each == old) result.replace(each.data() - text_.data(), old.size(), number);
    }
    return result;
  }

  std::string change_string() {
    const std::string_view string = pick(own_.strings);
    if (string.empty()) return std::string(text_);
    std::string inside(string.substr(1, string.size() - 2));
    switch (dice_.below(4)) {
      case 0: return replace(string, dice_.pick(words_.dtypes));
      case 1: return replace(string, pick(own_.strings));
      case 2: return replace(string, pick(donor_.strings));
      default: return replace(string, cat('"', garble(inside, dice_), '"'));
    }
  }

  std::string change_name() {
    if (own_.names.empty()) return std::string(text_);
    const size_t index = dice_.below(own_.names.size());
    return replace(own_.names[index],
                   dice_.one_in(8) ? pick(donor_.names) : pick_near(own_.names, index));
  }

  std::string change_callee() {
    const std::string_view callee = pick(own_.callees);
    const std::string_view member = callee.substr(callee.rfind('.') + 1);
    if (auto [first, last] = words_.neighbours.equal_range(member);
        first != last && dice_.one_in(2)) {
      std::advance(first, dice_.below(std::distance(first, last)));
      return replace(member, dice_.pick(*first->second));
    }
    if (dice_.one_in(3))
      return replace(callee, pick(dice_.one_in(2) ? own_.callees : donor_.callees));
    if (callee.starts_with("R.")) return replace(callee, dice_.pick(words_.operators));
    if (callee.starts_with("T.")) return replace(callee, dice_.pick(words_.intrinsics));
    return replace(callee, text_.find("def @") == none ? pick(donor_.callees)
                                                       : dice_.pick(words_.relay_operators));
  }

  std::string change_value() {
    const std::string_view value = pick(dice_.one_in(2) ? own_.items : own_.values);
    return replace(value, any_value());
  }

  std::string change_items() {
    const std::string_view item = pick(own_.items);
    if (item.empty()) return std::string(text_);
    const bool has_comma = text_[item.data() - text_.data() + item.size()] == ',';
    switch (dice_.below(6)) {
      case 0: return replace(item, cat(item, ", ", item));
      case 1: return replace(item, cat(item, ", ", any_value()));
      case 2: {
        const std::string keyword = dice_.pick(words_.keywords);
        return replace(item, cat(item, ", ", keyword, any_value()));
      }
      default: return replace({item.data(), item.size() + has_comma}, "");
    }
  }

  // Now and then to about the limit on nesting.
  std::string wrap() {
    const Views* kinds[]{&own_.numbers, &own_.items, &own_.values};
    const std::string_view piece = pick(*kinds[dice_.below(3)]);
    const std::string wrapper = dice_.pick(words_.wrappers);
    std::string wrapped(piece);
    for (size_t depth = dice_.one_in(30) ? dice_.below(300) + 1 : 1;
         depth > 0 && wrapped.size() < 4000; --depth)
      wrapped = replace_all(wrapper, "$", wrapped);
    return replace(piece, wrapped);
  }

  std::string change_statements() {
    if (own_.statements.empty()) return std::string(text_);
    const size_t index = dice_.below(own_.statements.size());
    const std::string_view statement = own_.statements[index];
    if (dice_.one_in(3)) return replace(statement, "");
    const std::string_view other =
        dice_.one_in(2) ? pick(donor_.statements) : pick_near(own_.statements, index);
    std::string moved = replace_all(cat('\n', other), cat('\n', other.substr(0, indent_of(other))),
                                    cat('\n', statement.substr(0, indent_of(statement))));
    moved = moved.substr(1, moved.find_last_not_of(' '));
    return replace(statement, dice_.one_in(4) ? moved : cat(moved, statement));
  }

  std::string_view text_;
  Pieces own_;
  Pieces donor_;
  Dice& dice_;
  const Dictionary& words_ = dictionary();
};

// Changes a field of a tensor in metadata, which no change to its base64 is likely to hit.
std::string change_tensor(std::string_view text, size_t begin, Dice& dice) {
  const std::string_view encoded = text.substr(begin, text.find('"', begin) - begin);
  std::string bytes = from_base64(encoded).value_or("");
  if (bytes.size() < 32) return std::string(text);
  const size_t at = 24 + dice.below(bytes.size() - 24);
  const int64_t number = std::strtoll(dice.pick(dictionary().numbers).c_str(), nullptr, 10);
  const std::string_view field(reinterpret_cast<const char*>(&number), sizeof number);
  switch (dice.below(5)) {
    case 0: bytes.resize(at); break;
    case 1: bytes.replace(at / 8 * 8, 8, field); break;
    case 2: bytes.insert(at / 8 * 8, field); break;
    default: bytes[at] = dice.one_in(2) ? field[0] : static_cast<char>(dice.below(18));
  }
  return std::string(text).replace(begin, encoded.size(), to_base64(bytes));
}

std::string change_text(std::string_view text, std::string_view donor, Dice& dice) {
  const size_t tensor = text.find("P6G0lvBAXt0", dice.below(text.size() + 1));  // Its magic number.
  if (tensor != none && dice.one_in(3)) return change_tensor(text, tensor, dice);
  std::string result(text);
  for (int attempt = 0; attempt < 8 && result == text; ++attempt)
    result = Mutation(text, donor, dice).apply();
  return result;
}

std::string change_pipeline(const std::string& pipeline, std::string_view donor, Dice& dice) {
  std::string pass = dice.pick(dictionary().passes);
  switch (dice.below(7)) {
    case 0: return pass;
    case 1: return pass + pipeline;
    case 2: return cat(pipeline, '\n', pass);
    case 3: return std::string(donor);
    case 4: return cat(pipeline, '\n', donor);
    default: return change_text(pipeline, donor, dice);
  }
}

}  // namespace

std::string mutate(std::string_view text, std::string_view donor, Dice& dice) {
  const size_t heading = text.find(passes_heading);
  if (heading == none) return change_text(text, donor, dice);
  const size_t donor_heading = std::min(donor.find(passes_heading), donor.size());
  std::string module(text.substr(0, heading));
  std::string pipeline(text.substr(heading + passes_heading.size()));
  if (dice.one_in(3)) {
    const size_t begin = std::min(donor_heading + passes_heading.size(), donor.size());
    pipeline = change_pipeline(pipeline, donor.substr(begin), dice);
  } else {
    if (dice.one_in(2)) module = without_annotations(module);
    module = change_text(module, donor.substr(0, donor_heading), dice);
  }
  return cat(module, passes_heading, pipeline);
}

std::string garble(std::string text, Dice& dice) {
  const size_t at = dice.below(text.size() + 1);
  switch (dice.below(8)) {
    case 0: return text.substr(0, at);
    case 1: return text.substr(at);
    case 2:
    case 3: return text.erase(at, 1 + dice.below(4));
    default: return text.insert(at, dice.pick(dictionary().marks));
  }
}

}  // namespace relax::fuzz
