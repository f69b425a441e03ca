#include "core/script/read/detect_dialect.h"

#include <array>

#include "core/python/keywords.h"
#include "core/python/letters.h"
#include "core/python/walk.h"
#include "core/script/metadata.h"

namespace relax::script {
namespace {

using python::Node;
using python::Statement;
using Kind = Node::Kind;
using enum Dialect;

struct Marker {
  Kind kind;
  std::string_view text;
  Dialect dialect;
};

constexpr std::array<Marker, 10> markers{{
    {Kind::Name, "TypeVar", V0_27},
    {Kind::String, "ir.GenericConst", V0_27},
    {Kind::Keyword, "out_ty", V0_26},
    {Kind::Keyword, "ty_args", V0_26},
    {Kind::Attribute, "Any", V0_26},
    {Kind::Attribute, "ty", V0_26},
    {Kind::Keyword, "s_tir", V0_25},
    {Kind::Attribute, "let", V0_25},
    {Kind::Attribute, "sblock", V0_24},
    {Kind::Attribute, "block", V0_22},
}};

// What 0.27 spells in another way. Text of 0.26 that has none of it may as well be of 0.27.
constexpr std::array<std::string_view, 8> names_until_0_26{
    "shift_left",  "shift_right", "bitwise_and", "bitwise_or",
    "bitwise_xor", "bitwise_not", "vload",       "vstore"};

bool is_spelled_as_until_0_26(const Node* node) {
  if (node->kind == Kind::String) return node->text == constant_table;
  if (node->kind == Kind::Keyword) return node->text == "is_size_var";
  if (node->kind == Kind::Attribute)
    return node->child(0)->text != "R" && contains(names_until_0_26, node->text);
  // The one point of a block without loops.
  return node->kind == Kind::Call && node->child(0)->text == "spatial" &&
         node->children.size() == 3 && node->child(1)->text == "1" &&
         node->child(2)->kind == Kind::Call;
}

// As `A[0:4]` does, where that is no region of a T.match_buffer.
bool loads_slice(const Node* node) {
  if (!node || (node->kind == Kind::Call && node->child(0)->text == "match_buffer")) return false;
  return node->kind == Kind::Slice || std::ranges::any_of(node->children, loads_slice);
}

bool is_spelled_as_after_0_27(const Node* node) {
  if (node->kind == Kind::Name) return node->text == s_tir_namespace;
  if (node->kind == Kind::Call && node->child(0)->text == "parallel") {
    const Node* annotations = keyword_of(node, "annotations");
    return annotations && std::ranges::any_of(annotations->children, [](const Node* key) {
             return key && key->text == "thread_binding";
           });
  }
  if (node->kind != Kind::Attribute) return false;
  if (node->child(0)->text == "I") return node->text == "dynamic";
  return node->child(0)->text == "T" && (node->text == "dynamic" || node->text == "function" ||
                                         node->text == "Tensor" || node->text.ends_with("_tensor"));
}

// In an import from TVM, as TVM prints it or among other names.
constexpr std::array<std::pair<std::string_view, Dialect>, 3> imported_names{
    {{"Axis", V0_25}, {"tirx", V0_24}, {"tir", V0_22}}};

bool has_word(std::string_view text, std::string_view word) {
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    for (end = at; end < text.size() && python::is_name_letter(text[end]);) ++end;
    if (text.substr(at, end - at) == word) return true;
  }
  return false;
}

// Whether `def` is a Relax function with a parameter such as `n: T.int64`.
bool takes_bare_scalar(const Statement& def) {
  if (def.decorators.empty()) return false;
  const Node* decorator = def.decorators[0];
  if ((decorator->kind == Kind::Call ? decorator->child(0) : decorator)->text != "function")
    return false;
  return std::ranges::any_of(def.parameters, [](const python::Parameter& parameter) {
    const Node* type = parameter.annotation;
    return type && type->kind == Kind::Attribute && type->child(0)->text == "T";
  });
}

class Detector {
 public:
  void note(Dialect dialect) { latest_ = std::max(latest_.value_or(dialect), dialect); }

  void visit(python::Statements statements) {
    for (const Statement* statement : statements) {
      for (const Node* node : {statement->target, statement->annotation, statement->value})
        visit(node);
      for (const Node* decorator : statement->decorators) visit(decorator);
      for (const python::Parameter& parameter : statement->parameters) visit(parameter.annotation);
      if (statement->kind == Statement::Kind::Def && statement->target) note(V0_27);
      if (statement->kind == Statement::Kind::Assign && !is_before_0_27_)
        is_before_0_27_ =
            statement->target->kind == Kind::Subscript && loads_slice(statement->value);
      if (takes_bare_scalar(*statement)) note(V0_26);
      // Anyone may write out_dtype=None; beside an annotation, TVM printed it.
      if (statement->kind == Statement::Kind::Assign && statement->annotation &&
          statement->value->kind == Kind::Call) {
        const Node* dtype = keyword_of(statement->value, "out_dtype");
        if (dtype && dtype->kind == Kind::Name && dtype->text == "None") note(V0_26);
      }
      visit(statement->body);
      visit(statement->otherwise);
    }
  }

  // Those that are comments count too.
  void visit_imports(std::string_view text) {
    for (const std::string_view opening :
         {"from tvm.script", "import tvm.script", "from tvm.tirx.layout"}) {
      for (size_t at = 0; (at = text.find(opening, at)) != std::string_view::npos;) {
        const size_t begin = at;
        at = text.find_first_of("(#\r\n", at);
        if (at != std::string_view::npos && text[at] == '(') at = text.find(')', at);
        for (const auto& [name, dialect] : imported_names) {
          if (!has_word(text.substr(begin, at - begin), name)) continue;
          // TVM prints the import of Axis beside this one from 0.25 on, but people do not write it.
          const bool is_written = begin < 2 || text.substr(begin - 2, 2) != "# ";
          if (dialect != V0_24 || !is_written) note(dialect);
        }
      }
    }
  }

  std::optional<SourceRange> first_newer_spelling;

  Dialect result() const {
    if (first_newer_spelling || (latest_ == V0_26 && !is_before_0_27_)) return V0_27;
    return latest_ == V0_22 && has_memory_scopes_ ? since::memory_scopes : latest_.value_or(V0_25);
  }

 private:
  void visit(const Node* node) {
    if (!node || node->is_repeat()) return;
    for (const Marker& marker : markers) {
      if (node->kind == marker.kind && node->text == marker.text) note(marker.dialect);
    }
    if (node->kind == Kind::String && node->text.starts_with("tirx.")) note(V0_24);
    if (node->kind == Kind::String && node->text.starts_with("tir.")) note(V0_22);
    if (node->kind == Kind::Call) visit_call(node);
    is_before_0_27_ = is_before_0_27_ || is_spelled_as_until_0_26(node);
    if (!first_newer_spelling && is_spelled_as_after_0_27(node)) first_newer_spelling = node->range;
    for (const Node* child : node->children) visit(child);
  }

  void visit_call(const Node* call) {
    const Node* callee = call->child(0);
    if (callee->kind != Kind::Attribute || call->children.size() < 2) return;
    if (contains(std::array{"Buffer", "Tensor", "Shape"}, callee->text) &&
        call->child(1)->kind != Kind::Keyword) {
      for (const Node* size : call->child(1)->children) {
        if (!size || size->kind != Kind::String) continue;
        is_before_0_27_ = true;
        if (callee->text == "Buffer") note(V0_26);
      }
    }
    const Node* device = keyword_of(call, "vdevice");
    has_memory_scopes_ = has_memory_scopes_ ||
                         (device && std::ranges::count(device->text, ':') == 2) ||
                         (callee->text == "alloc_tensor" &&
                          (keyword_of(call, "sinfo_args") ||
                           (callee->child(0)->text == "memory" && call->children.size() == 6)));
  }

  std::optional<Dialect> latest_;
  bool has_memory_scopes_ = false;
  bool is_before_0_27_ = false;
};

}  // namespace

bool is_tvmscript(const Statement& statement) {
  return std::ranges::any_of(statement.decorators, [&](const Node* decorator) {
    if (decorator->kind == Kind::Call) decorator = decorator->child(0);
    if (contains(std::array{"ir_module", "function", "prim_func", "macro", "inline"},
                 decorator->text))
      return true;
    // A module's decorator may be imported under any name.
    return statement.kind == Statement::Kind::Class && decorator->text != "rewriter" &&
           !statement.body.empty() && is_tvmscript(*statement.body.back());
  });
}

Dialect detect_dialect(std::string_view text, python::Statements script,
                       std::vector<Diagnostic>& notes) {
  Detector detector;
  const char* last_definition = text.data() + text.size();
  for (const Statement* outer : script) {
    // The rest of a script is any Python, in which `self.block` says nothing.
    for_each_statement(*outer, [&](const Statement& statement) {
      const bool is_definition = is_tvmscript(statement);
      const bool declares =
          statement.kind == Statement::Kind::Assign && statement.value->kind == Kind::Call &&
          contains(std::array{"TypeVar", "dynamic"}, statement.value->child(0)->text);
      if (is_definition || declares) detector.visit({&statement});
      if (is_definition && !statement.text.empty()) last_definition = statement.text.data();
      return !is_definition;
    });
  }
  detector.visit_imports(text.substr(0, last_definition - text.data()));
  if (detector.first_newer_spelling) {
    notes.emplace_back(Severity::Note, detector.first_newer_spelling,
                       "this spelling is newer than TVM 0.27, so the module is taken as 0.27 "
                       "would write it");
  }
  return detector.result();
}

}  // namespace relax::script
