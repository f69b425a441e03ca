// Ties each name in a module's text to where it is defined. The printers give different names to
// variables that are in scope together, so the latest definition in the function is the one.
#pragma once

#include <span>

#include "core/driver/views/text_outline.h"
#include "core/driver/views/words.h"
#include "core/support/hash_map.h"

namespace relax {

class MentionFinder {
 public:
  MentionFinder(std::string_view text, bool is_relay) : text_(text), is_relay_(is_relay) {}

  void add(std::span<const Word> line, bool opens_function);
  std::vector<TextOutline::Mention> take();

 private:
  void add_script_line(std::span<const Word> line, size_t first);
  void add_relay_line(std::span<const Word> line, size_t first);
  void use(std::string_view name);
  void use_function(std::string_view name);
  uint32_t mention(std::string_view name, std::optional<uint32_t> definition = {});

  std::string_view text_;
  bool is_relay_;
  bool has_met_function_ = false;
  HashMap<std::string_view, uint32_t> outer_;  // What stands before the first function.
  HashMap<std::string_view, uint32_t> locals_;
  HashMap<std::string_view, uint32_t> functions_;
  std::vector<TextOutline::Mention> mentions_;
  std::vector<size_t> calls_;  // Among the mentions. A function may be defined after its callers.
};

}  // namespace relax
