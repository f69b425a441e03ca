#include "core/passes/rewriting/several_results.h"

#include <set>

#include "core/ir/walk.h"
#include "core/support/limits.h"
#include "core/support/scoped_map.h"

namespace relax::dpl {
namespace {

class Search {
 public:
  Search(List<Pattern> fields, Matcher& matcher, FunctionRef<void(Origins)> give_up,
         bool inputs_may_follow)
      : fields_(fields),
        matcher_(matcher),
        give_up_(give_up),
        inputs_may_follow_(inputs_may_follow),
        candidates_(fields.size()) {}

  void add(const Binding& binding) {
    const size_t position = bindings_.size();
    bindings_.push_back(&binding);
    defined_after_[binding.var] = position + 1;
    if (binding.cast || binding.value->is_leaf()) return;
    for (size_t field = fields_.size(); field-- > 0;) {
      const std::optional<Match> match = matcher_.match(fields_[field], binding.value);
      if (!match) continue;
      chosen_.assign(fields_.size(), unchosen);
      chosen_[field] = position;
      attempts_ = 0;
      if (complete(*match)) return;
      if (attempts_ > limits::joint_match_attempts) give_up_(binding.origins);
      candidates_[field].insert(position);
    }
  }

  std::vector<JointMatch> found;

 private:
  static constexpr size_t unchosen = SIZE_MAX;

  bool complete(const Match& so_far) {
    const auto field = static_cast<size_t>(std::ranges::find(chosen_, unchosen) - chosen_.begin());
    if (field == fields_.size()) return accept(so_far);
    for (const size_t position : candidates_[field]) {
      if (contains(chosen_, position)) continue;
      // This keeps the search linear in the length of the scope.
      if (++attempts_ > limits::joint_match_attempts) break;
      const auto match = matcher_.match(fields_[field], bindings_[position]->value, so_far);
      const ScopedValue trying(chosen_[field], position);
      if (match && complete(*match)) return true;
    }
    return false;
  }

  bool accept(const Match& match) {
    const size_t first = std::ranges::min(chosen_);
    bool is_ready = true;
    for (const Capture& capture : match.captures) {
      if (capture.pattern->kind != PatternKind::Wildcard || !capture.value) continue;
      for_each_use(capture.value, [&](const Var* var) {
        is_ready = is_ready && value_or(defined_after_, var) <= first;
      });
    }
    if (!is_ready && !inputs_may_follow_) return false;
    found.push_back(
        {match, map_each(chosen_, [&](size_t i) { return bindings_[i]; }), bindings_[first]});
    for (auto& candidates : candidates_) {
      for (const size_t position : chosen_) candidates.erase(position);
    }
    return true;
  }

  List<Pattern> fields_;
  Matcher& matcher_;
  FunctionRef<void(Origins)> give_up_;
  bool inputs_may_follow_;
  std::vector<const Binding*> bindings_;
  std::unordered_map<const Var*, size_t> defined_after_;      // So many bindings.
  std::vector<std::set<size_t, std::greater<>>> candidates_;  // For each field.
  std::vector<size_t> chosen_;
  size_t attempts_ = 0;
};

}  // namespace

std::vector<JointMatch> match_several(List<Pattern> fields, const Seq* seq, Matcher& matcher,
                                      FunctionRef<void(Origins)> give_up, bool inputs_may_follow) {
  Search search(fields, matcher, give_up, inputs_may_follow);
  for (const BindingBlock& block : seq->blocks) {
    for (const Binding& binding : block.bindings) search.add(binding);
  }
  return std::move(search.found);
}

}  // namespace relax::dpl
