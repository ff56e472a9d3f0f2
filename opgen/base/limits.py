"""Limits on the size of opgen's input.

Each limit is checked before the work that it bounds, and docs/commands.md lists them.
"""

FILE_BYTES = 1024 * 1024
DATA_FILE_BYTES = 32 * 1024 * 1024  # a kernel list, a test CSV or a baseline
NESTING = 32
YAML_VALUES = 50_000  # with every alias expanded
YAML_KEYS = 1024  # in one mapping, and so the number of inputs, outputs or attributes
CHIPS = 256
SIGNATURES = 4096  # on one chip, after combining all lists; also the length of any list
TABLE_CELLS = 1_000_000  # signatures x tensors, summed over the chips

INCLUDES = 200
INCLUDED_BYTES = 4 * 1024 * 1024
MACRO_TOKENS = 40_000
MACRO_CHARACTERS = 1024 * 1024
CPP_BRACKETS = 128  # open at once
CPP_STEPS = 80_000
CPP_CALL_DEPTH = 40
CPP_ITEMS = 65_536  # in one container or string

RULE_CHARACTERS = 16_384
RULE_DEPTH = 48  # of statements and expressions inside one another
RULE_NODES = 4096
RULE_LIST_ITEMS = 1024 * 1024  # also the sum of the ranks in a list of shapes
RULE_LIST_SHAPES = 4096
RULE_STEPS = 5_000_000  # to run it on one call
RULE_STEPS_OF_SPEC = 25_000_000  # for all the rows of the CSV, or for all the generated calls
RANK = 25  # what CANN's shapes can hold

SCHEMA_CHARACTERS = 16_384  # in the PyTorch schema of a spec

TEMPLATE_STEPS = 10_000_000  # to render it for one op
TEMPLATE_VALUE_SIZE = 16 * 1024 * 1024  # characters or items in one string or list
TEMPLATE_INTEGER_BITS = 4096

TEST_ELEMENTS = 16 * 1024 * 1024  # in the inputs and outputs of one call
