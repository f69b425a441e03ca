// What the printer writes into.
#pragma once

#include <iterator>
#include <string>
#include <vector>

#include "core/script/script.h"

namespace relax::relay {

// Lines that can still be indented, since a node is written before it is known where it goes.
class Text {
 public:
  Text(std::string text = "") { lines_.push_back({std::move(text)}); }

  Text& operator<<(std::string_view text) {
    lines_.back().text += text;
    return *this;
  }
  Text& add(Text other) {
    *this << other.lines_[0].text;
    from(other.lines_[0].origins);
    std::move(other.lines_.begin() + 1, other.lines_.end(), std::back_inserter(lines_));
    return *this;
  }
  Text& end_line() {
    lines_.emplace_back();
    return *this;
  }
  // On lines of its own.
  Text& add_indented(Text other) {
    for (Line& line : other.lines_) {
      line.indent += 2;
      lines_.push_back(std::move(line));
    }
    return end_line();
  }
  // Gives the last line its origins.
  Text& from(Origins origins) {
    if (lines_.back().origins.empty()) lines_.back().origins = origins;
    return *this;
  }

  script::Printed finish() const {
    script::Printed printed;
    std::string& out = printed.text;
    for (const Line& line : lines_) {
      if (&line != lines_.data()) out += '\n';
      out.append(line.indent, ' ');
      if (!line.origins.empty())
        printed.spans.push_back({out.size(), out.size() + line.text.size(), line.origins});
      out += line.text;
    }
    return printed;
  }

 private:
  struct Line {
    std::string text;
    Origins origins{};
    size_t indent = 0;
  };
  std::vector<Line> lines_;
};

}  // namespace relax::relay
