#include "core/script/pasted/stage_maker.h"

namespace relax::script {
namespace {

using python::Node;

// Null where the call has it neither by one of the keywords nor at that position.
const Node* argument(const Node* call, const std::vector<std::string_view>& keywords,
                     size_t position) {
  for (size_t i = 1; i < call->children.size(); ++i) {
    const Node* given = call->child(i);
    const bool is_keyword = given->kind == Node::Kind::Keyword;
    if (is_keyword ? contains(keywords, given->text) : i == position + 1)
      return is_keyword ? given->child(0) : given;
  }
  return nullptr;
}

}  // namespace

const Stage* StageMaker::after_pass(const Stage* earlier, const Node* pass,
                                    const Meaning& meaning) {
  const Definition* handed = meaning.is_handed_on ? meaning.definition : nullptr;
  Stage stage{.module = earlier->module,
              .earlier = earlier,
              .pass = handed ? Span{handed->chunk.begin, handed->chunk.end} : span_of(pass),
              .needs = handed ? handed->needs : names_.needs_of(span_of(pass)),
              .passes = earlier->passes + 1};
  if (names_.text_of(stage.pass).starts_with("getattr(") ||
      std::ranges::any_of(stage.needs, &Definition::is_unknown)) {
    trace_.lost.push_back(span_of(pass));
    return earlier;
  }
  return add(std::move(stage));
}

const Stage* StageMaker::built(const Stage* earlier, const Node* call) {
  const Node* pipeline = argument(call, {"relax_pipeline", "pipeline"}, 3);
  if (pipeline && names_.text_of(span_of(names_.as_written(pipeline))) == "None") return earlier;
  const bool is_named = pipeline && names_.as_written(pipeline)->kind == Node::Kind::String;
  // A target's own pipeline is one that we lack, so the default stands in for it.
  const bool is_own =
      pipeline && names_.is_pass(pipeline) &&
      last_part(names_.callee_of(names_.as_written(pipeline))) != "get_default_pipeline";
  if (pipeline && !is_named && !is_own) trace_.lost.push_back(span_of(pipeline));
  const Stage* stage = is_own ? after_pass(earlier, pipeline, {})
                              : add({.module = earlier->module,
                                     .earlier = earlier,
                                     .pass = span_of(call),
                                     .is_build = true,
                                     .passes = earlier->passes});
  if (stage == earlier) return stage;
  if (is_named) trace_.stages.back().pipeline_name = span_of(names_.as_written(pipeline));
  const Node* params = argument(call, {"params"}, 2);
  if (params && names_.as_written(params)->text != "None")
    trace_.stages.back().params = span_of(params);
  return stage;
}

const Stage* StageMaker::add(Stage stage) {
  if (context) {
    stage.context = span_of(context);
    for (const Node* option : context->children) {
      if (option->kind == Node::Kind::Keyword && option->text == "instruments") {
        stage.instruments = span_of(option->child(0));
      } else {
        std::ranges::copy(names_.needs_of(span_of(option)), std::back_inserter(stage.needs));
      }
    }
  }
  return &trace_.stages.emplace_back(std::move(stage));
}

}  // namespace relax::script
