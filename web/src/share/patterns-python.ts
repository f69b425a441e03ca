// What a script needs before a pipeline that has dataflow patterns.

const IMPORTS = `from tvm.relax import backend, dpl
from tvm.relax.backend import patterns
from tvm.relax.backend.patterns import *
from tvm.relax.dpl import *
from tvm.relax.transform import FusionPattern`;

const OPERATORS = `# The playground's patterns have these operators, and TVM's do not.
DFPattern.__add__ = lambda a, b: is_op("relax.add")(a, b)
DFPattern.__sub__ = lambda a, b: is_op("relax.subtract")(a, b)
DFPattern.__mul__ = lambda a, b: is_op("relax.multiply")(a, b)
DFPattern.__truediv__ = lambda a, b: is_op("relax.divide")(a, b)
DFPattern.__getitem__ = is_tuple_get_item
DFPattern.__iter__ = None`;

const PATTERN_FUNCTION = /\b(wildcard|is_\w+|has_\w+|make_\w+_pattern|[A-Z]\w*Pattern)\s*\(/;
const OPERATOR = /[\w)\]]\s*[-+*/[]/;

/** Sections of the script; none where the pipeline has no pattern. */
export function patternSections(passes: string): string[] {
  if (!PATTERN_FUNCTION.test(passes)) return [];
  return OPERATOR.test(passes) ? [IMPORTS, OPERATORS] : [IMPORTS];
}
