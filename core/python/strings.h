// Strings are UTF-8, but Python counts and cuts them by letters.
#pragma once

#include "core/python/interpreter.h"

namespace relax::python {

size_t count_letters(std::string_view text);
// Each is empty where `text` is.
std::string_view first_letter(std::string_view text);
std::string_view last_letter(std::string_view text);
// The size of `text` where it has fewer letters.
size_t offset_of_letter(std::string_view text, uint64_t letter);
uint32_t code_point_of(std::string_view letter);
std::string letter_of(int64_t code_point);

bool is_space(std::string_view letter);
std::string_view without_outer_spaces(std::string_view text);

// `text + more`. A loop that builds a long text by `+=` takes linear time.
std::string_view appended(Interpreter& python, std::string_view text, std::string_view more);
// As `count_letters`. A loop that reads a long text by index takes linear time, if it is ASCII.
size_t length_of_text(Interpreter& python, std::string_view text);

// As `find` and `rfind`, which may take quadratic time, and so count against the budget.
size_t find_text(Interpreter& python, std::string_view text, std::string_view part);
size_t find_last_text(Interpreter& python, std::string_view text, std::string_view part);

}  // namespace relax::python
