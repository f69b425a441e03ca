// The structure of a pipeline's text and of a module's, which need no run.

#include <emscripten/bind.h>

#include "core/driver/pipeline/listing.h"
#include "core/driver/views/text_outline.h"
#include "core/library/error_of.h"
#include "wasm/json.h"

namespace relax {
namespace {

using emscripten::val;

json call_json(const ListedCall& call) {
  const auto arguments = map_each(call.arguments, [](const ListedArgument& argument) {
    return json{{"keyword", argument.keyword},
                {"code", argument.code},
                {"literal", argument.string ? json(*argument.string) : or_null(argument.strings)}};
  });
  return {{"pass", call.pass}, {"writtenName", call.written_name}, {"arguments", arguments}};
}

json listing_json(const PipelineListing& listing, const SourceText& source) {
  json entries = json::array();
  for (const ListedEntry& entry : listing.entries) {
    entries.push_back(range_in(source, entry.range.begin, entry.range.end));
    entries.back().update({{"code", entry.code},
                           {"isEnabled", entry.is_enabled},
                           {"above", entry.above},
                           {"remark", entry.remark},
                           {"callee", entry.callee},
                           {"target", entry.target},
                           {"isUnknownName", entry.is_unknown_name},
                           {"call", entry.call ? call_json(*entry.call) : json()},
                           {"body", entry.body ? listing_json(*entry.body, source) : json()}});
  }
  return {{"entries", entries},
          {"below", listing.below},
          {"head", listing.head},
          {"tail", listing.tail}};
}

std::string list_pipeline_text(const std::string& text) {
  const SourceText source(text);
  json listing;
  const auto error = error_of({.source = Source::Pipeline},
                              [&] { listing = listing_json(list_pipeline(text), source); });
  return to_text(error ? json{{"error", diagnostics_in(source, source, {*error})[0]}}
                       : json{{"listing", listing}});
}

// A model has tens of thousands of types and names, too many for JSON.
val numbers(const std::vector<uint32_t>& all) {
  return val(emscripten::typed_memory_view(all.size(), all.data())).call<val>("slice");
}

val outline_text(const std::string& text, bool is_ascii, bool is_relay, bool with_mentions) {
  const TextOutline outline = outline_of_text(text, is_relay, with_mentions);
  const SourceText source(is_ascii ? std::string_view() : text);
  const auto at = [&](uint32_t offset) {
    return is_ascii ? offset : static_cast<uint32_t>(source.utf16_offset(offset));
  };
  std::vector<std::string_view> names;
  std::vector<uint32_t> functions;
  for (const TextOutline::Function& each : outline.functions) {
    names.push_back(each.name);
    functions.insert(functions.end(),
                     {at(each.begin), at(each.end), at(each.parameters_begin),
                      at(each.parameters_end), each.parameter_count, each.is_prim_func ? 1U : 0U});
  }
  std::vector<uint32_t> types;
  for (const auto& [lead, begin, end, label] : outline.types)
    types.insert(types.end(), {at(lead), at(begin), at(end), label});
  std::vector<uint32_t> mentions;
  for (const auto& [begin, end, definition] : outline.mentions)
    mentions.insert(mentions.end(), {at(begin), at(end), at(definition)});

  val result = val::object();
  result.set("texts", to_text({{"names", names}, {"labels", outline.labels}}));
  result.set("functions", numbers(functions));
  result.set("types", numbers(types));
  result.set("mentions", numbers(mentions));
  return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(outlines) {
  emscripten::function("listPipeline", &list_pipeline_text);
  emscripten::function("outline", &outline_text);
}

}  // namespace relax
