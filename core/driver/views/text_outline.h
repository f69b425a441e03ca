// Where the functions, types and names are in the text of a module, so that a viewer needs no parser.
// It goes by the words alone, and so also serves a text that cannot be read as a module.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace relax {

// Every number is a byte offset in the text, but for `label`.
struct TextOutline {
  struct Function {
    std::string_view name;
    bool is_prim_func;
    uint32_t begin;  // At its first decorator.
    uint32_t end;
    uint32_t parameters_begin;  // Inside the brackets.
    uint32_t parameters_end;
    uint32_t parameter_count;
  };
  struct Type {
    // Where an annotation's `: ` or ` -> ` starts. For a type that is an operand, `begin`.
    uint32_t lead;
    uint32_t begin;
    uint32_t end;
    uint32_t label;
  };
  // Of a variable, a buffer or a function that the text defines.
  struct Mention {
    uint32_t begin;
    uint32_t end;
    uint32_t definition;  // The `begin` of the mention that defines it.
  };

  // Each in the order of the text.
  std::vector<Function> functions;
  std::vector<Type> types;
  std::vector<Mention> mentions;
  std::vector<std::string> labels;  // See `short_type`.
};

TextOutline outline_of_text(std::string_view text, bool is_relay, bool with_mentions);

}  // namespace relax
