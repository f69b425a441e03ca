// The names that users' programs and scripts rely on. Add to these lists, and never take away.

export const valueNames = ["DIALECTS", "loadCore"];

export const typeNames = [
  "ArgumentType",
  "CheckOptions",
  "CheckedState",
  "Core",
  "Definition",
  "Diagnostic",
  "Dialect",
  "Expression",
  "Figures",
  "Graph",
  "GraphGroup",
  "GraphNode",
  "Language",
  "LoadOptions",
  "OperatorInfo",
  "PassArgument",
  "PassInfo",
  "PassOptions",
  "PatternMatch",
  "PrintOptions",
  "PrintedModule",
  "PrintedSpan",
  "Range",
  "ReduceCondition",
  "Reduction",
  "Run",
  "RunOptions",
  "RunSummary",
  "ScriptFindings",
  "Step",
  "Storage",
  "StoredTensor",
  "ValueCheck",
];

export const members = {
  Core: ["maxInputBytes", "operators", "passes", "run"],
  Run: [
    "check",
    "diagnostics",
    "dialect",
    "dispose",
    "figures",
    "graph",
    "language",
    "ok",
    "print",
    "reduce",
    "script",
    "steps",
  ],
};

/** Each flag in use, and a part of what is then printed. */
export const flags: [args: string, expected: string][] = [
  ["- --passes LegalizeOps --time < model.py", "parse="],
  ["model.py --passes-file lower.passes --print-after-all", "# After LegalizeOps:"],
  ["model.py --passes LegalizeOps --dialect 0.27", "out_ty="],
  ["model.py --module Other || true", "no module named Other"],
  ["model.py --show-meta", "R.nn.relu"],
  ["model.py --passes FuseOps --all-notes", "note: FuseOps changed nothing"],
  ["model.py --run --entry main --seed 1 --values x=-1,2,3,4", "[0.0, 2.0, 3.0, 4.0]"],
  ["model.py --run --sizes n=2 || true", "size named n"],
  ["model.py --passes LegalizeOps --check", "1 of 1 steps compared"],
  ["model.py --reduce --test 'grep -qs relu'", "relu"],
  ["model.py --link --site https://site.example/", "https://site.example/#v1."],
  ["--list-passes", "FuseOps("],
  ["--help", "usage: relax-opt"],
];
