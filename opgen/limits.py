"""How much input opgen takes. Each limit is checked before the work that it bounds, and docs/limits.md lists them."""

FILE_BYTES = 2 * 1024 * 1024
NESTING = 32
YAML_VALUES = 100_000  # with every alias expanded
SIGNATURES = 4096  # on one chip, after crossing; also the length of any list
TABLE_CELLS = 1_000_000  # signatures x tensors, summed over the chips

INCLUDES = 200
INCLUDED_BYTES = 4 * 1024 * 1024
MACRO_TOKENS = 200_000
CPP_STEPS = 200_000
CPP_CALL_DEPTH = 40
CPP_ITEMS = 65_536  # in one container or string
