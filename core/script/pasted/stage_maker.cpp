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

const Stage* StageMaker::of_class(std::string_view name, const Chunk& chunk) {
  const WrittenModule& module = trace_.modules.emplace_back(
      WrittenModule{std::string(name), {chunk}, names_.needs_of({chunk.begin, chunk.end})});
  return last_written = &trace_.stages.emplace_back(Stage{&module});
}

const Stage* StageMaker::of_loose_function(const Definition& function) {
  if (!loose_) {
    loose_ = &trace_.modules.emplace_back(WrittenModule{std::string(loose_functions)});
    loose_stage_ = &trace_.stages.emplace_back(Stage{loose_});
  }
  if (loose_places_.insert(function.chunk.begin).second) {
    loose_->chunks.push_back(function.chunk);
    loose_->needs.insert(loose_->needs.end(), function.needs.begin(), function.needs.end());
  }
  return last_written = loose_stage_;
}

const Stage* StageMaker::after_call(const Node* call, const Meaning& head, const Stage* inner) {
  const std::string_view callee = names_.callee_of(call);
  if (has(callee, "IRModule") || callee.ends_with(".clone") || last_part(callee) == "deepcopy")
    return inner;
  const Node* pass = call->child(0);
  const bool is_build = callee.ends_with("relax.build") || callee == "tvm.compile";
  // What a call has made, and is then given a module, is taken for a pass.
  const bool is_made =
      pass->kind == Node::Kind::Call || (head.value && head.value->kind == Node::Kind::Call);
  if (!is_build && !names_.is_pass(pass) && !(inner && is_made)) return nullptr;
  // A printed module is often pasted above lines that call it `mod` without saying so.
  const Node* subject = call->children.size() > 1 ? call->child(1) : nullptr;
  if (!inner && subject && subject->kind == Node::Kind::Name && has(subject->text, "mod") &&
      !names_[subject->text].definition)
    inner = last_written;
  if (inner && !names_.is_in_doubt)
    return is_build ? built(inner, call) : after_pass(inner, pass, head);
  if (inner || (head.value && !is_build)) trace_.lost.push_back(span_of(call));
  return inner;
}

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
