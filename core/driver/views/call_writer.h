// A primitive's call as a person would write it, after the lines that find its loops.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/tir/tree.h"

namespace relax {

struct PipelineNames {
  std::string schedule = "sch";
  std::set<std::string> taken{};  // Later lines use these, so they must keep their meaning.
};

class CallWriter {
 public:
  explicit CallWriter(const PipelineNames& names);

  // Of a loop that has a block in it: its variable. Of a block: its name, or else the way to it.
  std::string mention(const tir::Place& place);
  // `results` are the loops that the call gives.
  std::vector<std::string> finish(std::string_view call, const std::vector<Stmt>& results);

 private:
  std::string variable_for(std::string_view hint);

  std::string schedule_;
  std::set<std::string> taken_;
  std::map<const tir::Place*, std::string> loops_;
  std::vector<std::string> lines_;
};

}  // namespace relax
